// The scalar IR: a kernel is a list of instructions in SSA form, with structured control flow. It has no pointers:
// memory is named by buffer and index.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace loomfft::ir {

// The 8-bit and 16-bit types exist only in buffers, and load as 32 bits. `wide` is an index that may need 64 bits:
// unlike an i64, it is narrower where a dialect's buffers are too small for that.
enum class Type : std::uint8_t {
  none,
  boolean,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  wide,
  i64,
  u64,
  f32,
  f64,
  // Pairs.
  f32x2,
  f64x2,
  u32x2,
  // Twofold numbers, which are unevaluated sums of two terms, and their pairs. The builder writes out all that is done
  // with them, so no finished kernel has these types.
  two_f32,
  two_f64,
  two_f32x2,
  two_f64x2,
};
inline constexpr int type_count = static_cast<int>(Type::two_f64x2) + 1;

constexpr bool is_integer(Type type) { return type >= Type::i8 && type <= Type::u64; }
constexpr bool is_narrow(Type type) { return type >= Type::i8 && type <= Type::u16; }
constexpr bool is_unsigned(Type type) {
  return type == Type::u8 || type == Type::u16 || type == Type::u32 || type == Type::u64;
}
constexpr Type widened(Type type) { return !is_narrow(type) ? type : is_unsigned(type) ? Type::u32 : Type::i32; }
constexpr bool is_float(Type type) { return type == Type::f32 || type == Type::f64; }
constexpr bool is_twofold(Type type) { return type == Type::two_f32 || type == Type::two_f64; }
constexpr bool is_pair(Type type) { return type >= Type::f32x2 && !is_twofold(type); }
constexpr Type term_of(Type twofold) { return twofold == Type::two_f32 ? Type::f32 : Type::f64; }
constexpr Type pair_of(Type half) {
  using enum Type;
  if (is_twofold(half)) return half == two_f32 ? two_f32x2 : two_f64x2;
  return half == f32 ? f32x2 : half == f64 ? f64x2 : u32x2;
}
constexpr Type half_of(Type pair) {
  using enum Type;
  if (pair >= two_f32x2) return pair == two_f32x2 ? two_f32 : two_f64;
  return pair == f32x2 ? f32 : pair == f64x2 ? f64 : u32;
}
constexpr int bytes_of(Type type) {
  return std::array{0, 4, 1, 1, 2, 2, 4, 4, 8, 8, 8, 4, 8, 8, 16, 8, 8, 16, 16, 32}[static_cast<std::size_t>(type)];
}
constexpr const char* name_of(Type type) {
  return std::array{"none",      "bool",          "i8",           "u8",
                    "i16",       "u16",           "i32",          "u32",
                    "wide",      "i64",           "u64",          "fp32",
                    "fp64",      "fp32x2",        "fp64x2",       "u32x2",
                    "two-float", "double-double", "two-float x2", "double-double x2"}[static_cast<std::size_t>(type)];
}

// a, b and c are the operands, and n is Instruction::integer. Operands of arithmetic have the result's type. Unsigned
// integers wrap around, and signed ones must not overflow.
enum class Op : std::uint8_t {
  constant,     // n, or Instruction::real
  scalar,       // argument n
  thread,       // the thread's number in its work group
  group,        // the work group's number in its launch
  convert,      // a as another type: an integer as any, or a float as the other
  negate,       // -a
  add,          // a + b
  multiply,     // a * b
  fma,          // a * b + c, rounded once where Limits::fuses_fma
  divide,       // a / b, for indices a >= 0 and b > 0
  remainder,    // a % b, likewise
  quotient,     // a / b for floats, within a few units of the last place
  square_root,  // of a float, likewise
  round,        // the integer nearest to a float; a tie may go either way
  bit_and,      // a & b
  bit_or,       // a | b
  bit_xor,      // a ^ b
  shift_left,   // a << b, for an unsigned a and fewer places than it has bits
  shift_right,  // a >> b, likewise, but a may have a sign
  less,         // a < b
  unequal,      // a != b, which holds for a NaN
  both,         // a && b
  opposite,     // !a
  select,       // a ? b : c
  pair,         // (a, b)
  half,         // component n of the pair a
  word,         // the low (n = 0) or high 32 bits of a, as a u32
  from_words,   // the number whose low bits are the u32 a, and whose high ones, if it has any, are b
  from_fp16,    // the fp16 in the low (n = 0) or high 16 bits of the u32 a, as an f32; needs Limits::converts_fp16
  to_fp16,      // the f32 a and b as the low and high 16 bits of a u32; likewise
  to_bf16,      // the same; needs Limits::rounds_to_bf16
  // The 32-bit a, as thread b of this subgroup has it. The whole subgroup must take part. If there is no such thread,
  // the result must not matter.
  shuffle,
  load,   // buffer n at index a; with a condition b, c where that is false
  store,  // buffer n at index a becomes b; with a condition c, only where that is true
  // Likewise, but the float b is added atomically, in device memory. Within a launch, nothing else may touch that
  // element. It needs Limits::accumulates_fp32 or accumulates_fp64.
  accumulate,
  barrier,  // the work group meets, and its accesses to shared memory before it are ordered against those after it
  // Likewise, and its accesses to device memory too: one thread's signal after it speaks for all that the work group
  // did before, and one thread's await before it covers all that the work group does after.
  device_barrier,
  // Counters are i32 in device memory, here buffer n at index a. Within a launch, only these three may touch them. The
  // last two and device_barrier need Limits::chains_groups.
  draw,      // adds 1 atomically, orders nothing, and gives the old value; with a condition b, c where that is false
  signal,    // adds 1 atomically, and releases the accesses that are ordered before it
  await,     // waits until the counter is at least b, and acquires what its signals released
  begin_if,  // up to the matching end_if, only threads with a take part; values made there end there
  end_if,
  begin_loop,  // threads repeat what lies up to the matching end_loop; values made there end there
  go_on,       // threads without a leave the loop, in which this must lie outside every if
  end_loop,
  variable,  // carries a value out of an if, or around a loop; it starts as a
  assign,    // the variable a becomes b
  read,      // what the variable a is now
  give,      // a function's last instruction: its result is a
  comment,   // Kernel::texts[n]
};

// How a load or a store of device memory treats the caches.
enum class Caching : std::uint8_t {
  usual,
  streamed,  // a hint that the data is touched only once
  coherent,  // needed on both sides where one work group writes what another of the same launch reads
};

// A value is the position of the instruction that makes it.
using Id = std::int32_t;
inline constexpr Id no_value = -1;

struct Instruction {
  Op op = Op::constant;
  Type type = Type::none;
  std::array<Id, 3> operands{no_value, no_value, no_value};
  std::int64_t integer = 0;
  double real = 0;
  int name = -1;  // in Kernel::texts: a hint for people who read the source
  Caching caching = Caching::usual;
};

enum class Space : std::uint8_t {
  read_only,  // device memory, for kernels only
  global,     // likewise
  shared,
  // For functions only.
  own,     // an array in the calling thread's registers
  result,  // one more result, stored at index 0
  fixed,   // Buffer::values, which are part of the source
};

struct Buffer {
  std::string name;
  Type element = Type::none;
  Space space = Space::global;
  std::int64_t size = 0;              // elements, unless it is device memory
  std::vector<double> values{};       // two for each element, which is a pair
  bool keeps_loads_in_place = false;  // a hint: hoisting or sharing its loads would take too many registers
};

struct Scalar {
  std::string name;
  Type type = Type::wide;
};

// A kernel that is launched, or a function for other people's kernels to call.
struct Kernel {
  std::string name;
  std::string summary;  // for people; may have several lines
  int threads = 1;
  int subgroup = 0;                // if it shuffles: among this many neighbouring threads
  int resident_groups = 1;         // how many work groups should fit on one unit, which bounds the registers
  bool rounds_as_written = false;  // it computes rounding errors, and a compiler must not rearrange its arithmetic
  // A launch passes the buffers that are not shared, in this order, and the scalars.
  std::vector<Buffer> buffers;
  std::vector<Scalar> scalars;
  std::vector<Instruction> code;
  std::vector<std::string> texts;

  // Of an element of each buffer that a launch passes.
  [[nodiscard]] std::vector<int> argument_bytes() const {
    std::vector<int> bytes;
    for (const Buffer& buffer : buffers) {
      if (buffer.space != Space::shared) bytes.push_back(bytes_of(buffer.element));
    }
    return bytes;
  }

  [[nodiscard]] std::int64_t shared_bytes() const {
    std::int64_t bytes = 0;
    for (const Buffer& buffer : buffers) {
      bytes += buffer.space == Space::shared ? buffer.size * bytes_of(buffer.element) : 0;
    }
    return bytes;
  }
};

}  // namespace loomfft::ir
