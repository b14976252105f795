// The dialect of CUDA, and HIP's as its differences from that.
#include "print/dialect.hpp"

namespace loomfft::print {
namespace {

// Run-time compilers have no headers for 16-bit floats. Several kernels may share a file, hence the guards.
constexpr std::string_view cuda_fp16 = R"(#ifndef LOOM_FP16
#define LOOM_FP16
__device__ __forceinline__ float loom_low_fp16(unsigned bits) {
  float x;
  asm("{ .reg .b16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, l; }" : "=f"(x) : "r"(bits));
  return x;
}
__device__ __forceinline__ float loom_high_fp16(unsigned bits) {
  float x;
  asm("{ .reg .b16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, h; }" : "=f"(x) : "r"(bits));
  return x;
}
__device__ __forceinline__ unsigned loom_to_fp16(float low, float high) {
  unsigned bits;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(bits) : "f"(low), "f"(high));
#else
  asm("{ .reg .b16 l, h; cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h}; }"
      : "=r"(bits) : "f"(low), "f"(high));
#endif
  return bits;
}
#endif
)";

constexpr std::string_view cuda_bf16 = R"(#ifndef LOOM_BF16
#define LOOM_BF16
__device__ __forceinline__ unsigned loom_to_bf16(float low, float high) {
  unsigned bits;
  asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(bits) : "f"(low), "f"(high));
  return bits;
}
#endif
)";

// These are within two units of the last place over the whole range. The correctly rounded ones call a subroutine.
constexpr std::string_view cuda_functions = R"(#ifndef LOOM_DIVIDE
#define LOOM_DIVIDE
__device__ __forceinline__ float loom_divide(float a, float b) {
  float x;
  asm("div.full.f32 %0, %1, %2;" : "=f"(x) : "f"(a), "f"(b));
  return x;
}
__device__ __forceinline__ float loom_sqrt(float a) {
  float x;
  asm("sqrt.approx.f32 %0, %1;" : "=f"(x) : "f"(a));
  return x;
}
#endif
)";

constexpr std::string_view cuda_counters = R"(#ifndef LOOM_COUNTERS
#define LOOM_COUNTERS
__device__ __forceinline__ void loom_signal(int* counter) {
  asm volatile("red.release.gpu.global.add.s32 [%0], 1;" : : "l"(counter) : "memory");
}
__device__ __forceinline__ void loom_await(const int* counter, int least) {
  int seen;
  do asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  while (seen < least);
}
#endif
)";

// The next kernel may start once all of this one's work groups have come here. It then waits here for this one's end.
constexpr std::string_view cuda_dependent_launch = R"(#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
)";

// An acquire empties caches, so the loop goes without.
constexpr std::string_view hip_counters = R"(#ifndef LOOM_COUNTERS
#define LOOM_COUNTERS
static __device__ inline void loom_signal(int* counter) {
  __hip_atomic_fetch_add(counter, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}
static __device__ inline void loom_await(int* counter, int least) {
  while (__hip_atomic_load(counter, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) < least) __builtin_amdgcn_s_sleep(1);
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
}
#endif
)";

// The built-in functions take the compiler's own vectors, and HIP's pairs are classes.
constexpr std::string_view hip_streaming = R"(#ifndef LOOM_STREAMING
#define LOOM_STREAMING
template <class T> struct loom_native { typedef T type; };
template <> struct loom_native<float2> { typedef float type __attribute__((vector_size(8))); };
template <> struct loom_native<double2> { typedef double type __attribute__((vector_size(16))); };
template <> struct loom_native<uint2> { typedef unsigned type __attribute__((vector_size(8))); };
template <class T> static __device__ inline T loom_load_streamed(const T* at) {
  typedef typename loom_native<T>::type native;
  const native loaded = __builtin_nontemporal_load((const native*)at);
  T value;
  __builtin_memcpy(&value, &loaded, sizeof value);
  return value;
}
template <class T> static __device__ inline void loom_store_streamed(T* at, T value) {
  typedef typename loom_native<T>::type native;
  native stored;
  __builtin_memcpy(&stored, &value, sizeof stored);
  __builtin_nontemporal_store(stored, (native*)at);
}
#endif
)";

// Pointers are not __restrict__: input and output may be one array, and without it the compiler cannot hoist every
// table load to the top, which spills registers.
constexpr Dialect make_cuda() {
  return {
      .name = "cuda",
      .for_fp16 = cuda_fp16,
      .for_bf16 = cuda_bf16,
      .for_functions = {cuda_functions},
      .types = {"void", "bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned",
                "long long", "long long", "unsigned long long", "float", "double", "float2", "double2", "uint2"},
      .literal_suffixes = {"", "", "", "", "", "", "", "u", "LL", "LL", "ULL", "f"},
      .make_pair = "make_{type}({a}, {b})",
      .fma = {"fmaf", "fma"},
      .quotient = {"loom_divide"},
      .square_root = {"loom_sqrt", "sqrt"},
      .round = {"rintf", "rint"},
      .word_of_f32 = "__float_as_uint({a})",
      .words_of_f64 = {"(unsigned)__double2loint({a})", "(unsigned)__double2hiint({a})"},
      .f32_of_word = "__uint_as_float({a})",
      .f64_of_words = "__hiloint2double((int)({b}), (int)({a}))",
      .from_fp16 = {"loom_low_fp16({a})", "loom_high_fp16({a})"},
      .to_fp16 = "loom_to_fp16({a}, {b})",
      .to_bf16 = "loom_to_bf16({a}, {b})",
      .shuffle = "__shfl_sync(0xffffffffu, {a}, {lane}, {subgroup})",
      .barrier = "__syncthreads()",
      .signature = "extern \"C\" __global__ void __launch_bounds__({threads}, {groups})\n{name}({parameters})",
      .buffer = {.parameter = "{const}{type}* {name}"},
      .scalar = {.parameter = "{type} {name}"},
      .shared_memory = "  extern __shared__ __align__(16) char shared_memory[];\n",
      .shared = {.prologue = "  {type}* const {name} = ({type}*)(shared_memory + {offset});  // {size} elements\n"},
      .streamed = {"__ldcs(&{element})", "__stcs(&{element}, {value})"},
      .coherent = {"__ldcg(&{element})", "__stcg(&{element}, {value})"},
      .draw = "atomicAdd(&{element}, 1)",
      .accumulate = {"atomicAdd(&{element}, {value})", "atomicAdd(&{element}, {value})"},
      .chaining = {cuda_counters, "loom_signal(&{element})", "loom_await(&{element}, {least})", "__syncthreads()"},
      .awaits_earlier_kernels = cuda_dependent_launch,
      .thread = "(int)threadIdx.x",
      .group = "(int)blockIdx.x",
      .function = "static __device__ __forceinline__ ",
      .own_array = {.parameter = "{type} {name}[{size}]"},
      .result = {.parameter = "{type}& {name}"},
      .callers_shared = {.parameter = "{type}* {name}"},
      .fixed_array = "static __device__ const {type} {name}[{size}] = {{{values}}};\n",
      .fixed_pair = "{{{a}, {b}}}",
  };
}

// The second launch bound means something else here: wavefronts on each SIMD unit.
constexpr Dialect make_hip() {
  Dialect dialect = make_cuda();
  dialect.name = "hip";
  dialect.for_fp16 = dialect.for_bf16 = dialect.to_bf16 = "";
  dialect.for_functions = dialect.quotient = {};
  dialect.square_root = {"sqrtf", "sqrt"};
  dialect.from_fp16 = {"(float)__builtin_bit_cast(_Float16, (unsigned short)({a}))",
                       "(float)__builtin_bit_cast(_Float16, (unsigned short)(({a}) >> 16))"};
  dialect.to_fp16 =
      "((unsigned)__builtin_bit_cast(unsigned short, (_Float16)({a})) | "
      "(unsigned)__builtin_bit_cast(unsigned short, (_Float16)({b})) << 16)";
  dialect.shuffle = "__shfl({a}, {lane}, {subgroup})";
  dialect.signature = "extern \"C\" __global__ void __launch_bounds__({threads})\n{name}({parameters})";
  dialect.shared_memory = "  extern __shared__ __attribute__((aligned(16))) char shared_memory[];\n";
  dialect.streamed = {"loom_load_streamed(&{element})", "loom_store_streamed(&{element}, {value})", hip_streaming};
  dialect.coherent = {};  // the release and the acquire see to the caches
  dialect.awaits_earlier_kernels = "";
  dialect.chaining.needs = hip_counters;
  dialect.draw = "__hip_atomic_fetch_add(&{element}, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)";
  dialect.accumulate = {};  // unless a compiler may assume a kind of memory, it loops over compare-and-swap
  dialect.function = "static __device__ inline __attribute__((always_inline)) ";
  return dialect;
}

}  // namespace

constinit const Dialect cuda = make_cuda();
constinit const Dialect hip = make_hip();

}  // namespace loomfft::print
