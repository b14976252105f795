// Scans, reductions and stream compaction in C++: an owner and exceptions over loomfft_collectives.h, which documents
// the meaning of each argument.
#pragma once

#include "loomfft.hpp"
#include "loomfft_collectives.h"

namespace loom {

enum class Type : loom_type {
  by_default = LOOM_TYPE_DEFAULT,
  boolean = LOOM_TYPE_BOOL,
  i8 = LOOM_TYPE_I8,
  u8 = LOOM_TYPE_U8,
  i16 = LOOM_TYPE_I16,
  u16 = LOOM_TYPE_U16,
  i32 = LOOM_TYPE_I32,
  u32 = LOOM_TYPE_U32,
  i64 = LOOM_TYPE_I64,
  u64 = LOOM_TYPE_U64,
  fp32 = LOOM_TYPE_FP32,
  fp64 = LOOM_TYPE_FP64,
};

template <class T>
constexpr Type type_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "elements are numbers of up to 64 bits");
  if (std::is_same_v<T, bool>) return Type::boolean;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::fp32 : Type::fp64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? Type::i8 : Type::u8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? Type::i16 : Type::u16;
  if (sizeof(T) == 4) return std::is_signed_v<T> ? Type::i32 : Type::u32;
  return std::is_signed_v<T> ? Type::i64 : Type::u64;
}

enum class Operator : loom_operator { add = LOOM_OPERATOR_ADD, min = LOOM_OPERATOR_MIN, max = LOOM_OPERATOR_MAX };

enum class CollectiveKind : loom_collective_kind {
  inclusive_scan = LOOM_COLLECTIVE_INCLUSIVE_SCAN,
  exclusive_scan = LOOM_COLLECTIVE_EXCLUSIVE_SCAN,
  reduce = LOOM_COLLECTIVE_REDUCE,
  compact = LOOM_COLLECTIVE_COMPACT,
};

struct CollectiveProblem {
  CollectiveKind kind = CollectiveKind::inclusive_scan;
  Operator op = Operator::add;
  Type input_type = Type::by_default;
  Type output_type = Type::by_default;
  Type flag_type = Type::by_default;
};

struct CollectiveArguments {
  std::uint64_t count = 0;
  const void* input = nullptr;
  std::uint64_t input_offset = 0;
  std::uint64_t input_bytes = 0;
  void* output = nullptr;
  std::uint64_t output_offset = 0;
  std::uint64_t output_bytes = 0;
  const void* flags = nullptr;
  std::uint64_t flags_offset = 0;
  std::uint64_t flags_bytes = 0;
  void* kept_count = nullptr;
  std::uint64_t kept_count_offset = 0;
  std::uint64_t kept_count_bytes = 0;
  void* scratch = nullptr;
  std::uint64_t scratch_offset = 0;
  std::uint64_t scratch_bytes = 0;
  void* queue = nullptr;
  Recording* recording = nullptr;
  std::span<void* const> wait_events{};
  void** done_event = nullptr;
};

// Copies share one collective.
class Collective {
 public:
  Collective(const Device& device, const CollectiveProblem& problem) : problem_(problem) {
    loom_collective_problem plain{};
    plain.size = sizeof plain;
    plain.kind = static_cast<loom_collective_kind>(problem.kind);
    plain.op = static_cast<loom_operator>(problem.op);
    plain.input_type = static_cast<loom_type>(problem.input_type);
    plain.output_type = static_cast<loom_type>(problem.output_type);
    plain.flag_type = static_cast<loom_type>(problem.flag_type);
    loom_collective* handle = nullptr;
    detail::check(loom_collective_create(device.handle(), &plain, &handle));
    handle_.reset(handle, loom_collective_release);

    if (problem.flag_type == Type::by_default) problem_.flag_type = Type::boolean;
    if (problem.output_type != Type::by_default) return;
    const Type input = problem.input_type;
    const bool is_widened = problem.kind != CollectiveKind::compact && input < Type::i32;
    problem_.output_type = !is_widened ? input : input == Type::u8 || input == Type::u16 ? Type::u32 : Type::i32;
  }

  void launch(const CollectiveArguments& arguments) const {
    loom_collective_arguments plain{};
    plain.size = sizeof plain;
    plain.count = arguments.count;
    plain.input = arguments.input;
    plain.input_offset = arguments.input_offset;
    plain.input_bytes = arguments.input_bytes;
    plain.output = arguments.output;
    plain.output_offset = arguments.output_offset;
    plain.output_bytes = arguments.output_bytes;
    plain.flags = arguments.flags;
    plain.flags_offset = arguments.flags_offset;
    plain.flags_bytes = arguments.flags_bytes;
    plain.kept_count = arguments.kept_count;
    plain.kept_count_offset = arguments.kept_count_offset;
    plain.kept_count_bytes = arguments.kept_count_bytes;
    plain.scratch = arguments.scratch;
    plain.scratch_offset = arguments.scratch_offset;
    plain.scratch_bytes = arguments.scratch_bytes;
    plain.queue = arguments.queue;
    plain.recording = arguments.recording != nullptr ? arguments.recording->handle() : nullptr;
    plain.wait_events = arguments.wait_events.data();
    plain.wait_count = arguments.wait_events.size();
    plain.done_event = arguments.done_event;
    detail::check(loom_collective_launch(handle(), &plain));
  }

  // A scan or a reduction of all of `input`. This and the next also check the types and the sizes.
  template <class Input, class Output>
  void execute(const Buffer<Input>& input, Buffer<Output>& output, void* queue = nullptr) const {
    launch(arguments_for(input, output, queue));
  }

  // A compaction of all of `input`.
  template <class T, class Flag>
  void execute(const Buffer<T>& input, const Buffer<Flag>& flags, Buffer<T>& output, Buffer<std::uint64_t>& kept_count,
               void* queue = nullptr) const {
    CollectiveArguments arguments = arguments_for(input, output, queue);
    arguments.flags = checked_handle(flags, problem_.flag_type, "flag_type");
    arguments.flags_bytes = flags.size_bytes();
    arguments.kept_count = checked_handle(kept_count, Type::u64, "kept_count");
    arguments.kept_count_bytes = kept_count.size_bytes();
    launch(arguments);
  }

  [[nodiscard]] std::uint64_t scratch_bytes(std::uint64_t count) const {
    std::uint64_t bytes = 0;
    detail::check(loom_collective_scratch_bytes(handle(), count, &bytes));
    return bytes;
  }
  [[nodiscard]] loom_collective* handle() const noexcept { return handle_.get(); }

 private:
  // Bytes may stand for bools, since there is no std::vector of those. An empty buffer is passed as null, since a size
  // of zero would mean unknown.
  template <class T>
  static void* checked_handle(const Buffer<T>& buffer, Type type, const char* field) {
    if (type_of<T>() != type && !(type == Type::boolean && sizeof(T) == 1)) {
      throw Error(StatusCode::invalid_argument, std::string("a buffer's elements are not of the collective's ") +
                                                    field + ": set that to loom::type_of<T>(), or pass another buffer");
    }
    return buffer.size() > 0 ? buffer.handle() : nullptr;
  }

  template <class Input, class Output>
  CollectiveArguments arguments_for(const Buffer<Input>& input, Buffer<Output>& output, void* queue) const {
    return {.count = input.size(),
            .input = checked_handle(input, problem_.input_type, "input_type"),
            .input_bytes = input.size_bytes(),
            .output = checked_handle(output, problem_.output_type, "output_type"),
            .output_bytes = output.size_bytes(),
            .queue = queue};
  }

  std::shared_ptr<loom_collective> handle_;
  CollectiveProblem problem_;  // with its defaults filled in
};

}  // namespace loom
