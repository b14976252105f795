// The types, problems and launches that a collective takes, and those that it refuses.
#include <gmock/gmock.h>

#include "loomfft_collectives.hpp"
#include "support/devices.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

using loom::Buffer;
using loom::Collective;
using loom::Type;
using Kind = loom::CollectiveKind;
using Op = loom::Operator;
using Problem = loom::CollectiveProblem;
using Bytes = std::vector<std::uint8_t>;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Buffers, TypedBuffersAreCheckedAndWidenedByDefault) {
  const loom::Device cpu("cpu");
  const Buffer<std::uint8_t> flags(cpu, {200, 0, 100});
  Buffer<std::uint32_t> sums(cpu, 3);
  Collective(cpu, {.input_type = loom::type_of<std::uint8_t>()}).execute(flags, sums);
  EXPECT_THAT(sums.to_vector(), ElementsAre(200, 200, 300));
  Buffer<std::int32_t> counts(cpu, 3);
  const Collective count(cpu, {.input_type = Type::boolean});
  count.execute(flags, counts);
  EXPECT_THAT(counts.to_vector(), ElementsAre(1, 1, 2));
  EXPECT_THAT(error_of([&] { count.execute(flags, sums); }), HasSubstr("output_type"));

  Buffer<std::uint32_t> kept(cpu, {0, 0, 0});
  Buffer<std::uint64_t> kept_count(cpu, 1);
  const Collective compact(cpu, {.kind = Kind::compact, .input_type = Type::u32});
  compact.execute(sums, flags, kept, kept_count);
  EXPECT_THAT(kept.to_vector(), ElementsAre(200, 300, 0));
  EXPECT_THAT(kept_count.to_vector(), ElementsAre(2));
  EXPECT_THAT(error_of([&] { compact.execute(sums, Buffer<bool>(cpu, 2), kept, kept_count); }),
              HasSubstr("flags_bytes is 2"));
}

TEST(Buffers, WrongProblemsAreRefused) {
  const auto error = [](const Problem& problem, const loom::Device& device = loom::Device("cpu")) {
    return error_of([&] { Collective(device, problem); });
  };
  EXPECT_THAT(error({}), StartsWith("invalid_argument: input_type is 0"));
  EXPECT_THAT(error({Kind{4}, Op::add, Type::i32}), HasSubstr("kind is 4"));
  EXPECT_THAT(error({Kind::reduce, Op{3}, Type::i32}), HasSubstr("op is 3"));
  EXPECT_THAT(error({Kind::reduce, Op::add, Type::i32, Type::i32, Type::u8}), HasSubstr("flag_type is 3"));
  for (const auto& [from, to] : {std::pair(Type::i64, Type::i32),
                                 {Type::i32, Type::u64},
                                 {Type::u32, Type::i32},
                                 {Type::fp64, Type::fp32},
                                 {Type::i32, Type::fp32},
                                 {Type::u8, Type::u8}}) {
    EXPECT_THAT(error({Kind::reduce, Op::add, from, to}), StartsWith("invalid_argument: output_type is LOOM_TYPE_"));
  }
  EXPECT_THAT(error({Kind::compact, Op::min, Type::i32}), HasSubstr("op is 1"));
  EXPECT_THAT(error({Kind::compact, Op::add, Type::i32, Type::i64}), HasSubstr("output_type is LOOM_TYPE_I64"));
  EXPECT_THAT(error({Kind::compact, Op::add, Type::i32, Type::i32, Type::fp32}),
              HasSubstr("flag_type is LOOM_TYPE_FP32"));

  Limits limits = large_gpu();
  limits.has_fp64 = limits.has_int64 = limits.has_narrow_storage = false;
  const loom::Device plain = pretend_gpu(limits);
  EXPECT_THAT(error({.input_type = Type::fp64}, plain), StartsWith("unsupported: input_type has 64 bits"));
  EXPECT_THAT(error({.input_type = Type::i32, .output_type = Type::i64}, plain),
              StartsWith("unsupported: output_type"));
  EXPECT_THAT(error({Kind::compact, Op::add, Type::i32}, plain), StartsWith("unsupported: flag_type has 8 bits"));
}

TEST(Buffers, WrongLaunchesAreRefusedBeforeAnythingIsWritten) {
  for (const loom::Device& device : {loom::Device("cpu"), pretend_gpu(large_gpu())}) {
    constexpr std::uint64_t count = 40000;
    const Bytes start(20 * count, 1);
    const Buffer<std::uint8_t> memory(device, start);
    void* const all = memory.handle();
    using Arguments = loom::CollectiveArguments;
    const auto error = [&](const Problem& problem, const std::function<void(Arguments&)>& change) {
      const bool compacts = problem.kind == Kind::compact;
      Arguments arguments{count,
                          all,
                          0,
                          0,
                          all,
                          4 * count,
                          0,
                          compacts ? all : nullptr,
                          12 * count,
                          0,
                          compacts ? all : nullptr,
                          16 * count,
                          0,
                          all,
                          17 * count,
                          20 * count};
      change(arguments);
      return error_of([&] { Collective(device, problem).launch(arguments); });
    };
    const Problem scan{Kind::exclusive_scan, Op::add, Type::fp32, Type::fp32};
    const Problem compact{Kind::compact, Op::add, Type::i32, Type::i32, Type::u32};
    const std::vector<std::pair<std::string, const char*>> errors{
        {error(scan, [](Arguments& a) { a.input = nullptr; }), "input is null"},
        {error(scan, [](Arguments& a) { a.count = -1; }), "count is 18446744073709551615"},
        {error(scan, [](Arguments& a) { a.output_bytes = 8 * count - 1; }), "output_bytes is 319999"},
        {error(scan, [](Arguments& a) { a.output_offset = 4; }), "output is 4 bytes from input and overlaps it"},
        {error(scan, [](Arguments& a) { a.output_offset += 2; }), "aligned to 4 bytes"},
        {error(scan, [](Arguments& a) { a.scratch_bytes = a.scratch_offset + 4; }), "scratch_bytes is"},
        {error(scan, [](Arguments& a) { a.scratch_offset = 8 * count - 8; }), "scratch is 159992 bytes from output"},
        {error(scan, [&](Arguments& a) { a.flags = all; }), "flags is set"},
        {error(scan, [](Arguments& a) { a.done_event = &a.queue; }), "done_event is set"},
        {error({Kind::reduce, Op::min, Type::fp32, Type::fp32}, [](Arguments& a) { a.output_offset = 0; }),
         "output is 0 bytes from input"},
        {error({Kind::inclusive_scan, Op::max, Type::i16, Type::i64}, [](Arguments& a) { a.output_offset = 0; }),
         "output is 0 bytes from input"},
        {error(compact, [](Arguments& a) { a.output_offset = 0; }), "output is 0 bytes from input"},
        {error(compact, [](Arguments& a) { a.flags = nullptr; }), "flags is null"},
        {error(compact, [](Arguments& a) { a.kept_count = nullptr, a.count = 0; }), "kept_count is null"},
        {error(compact, [](Arguments& a) { a.kept_count_offset = 12 * count - 4; }),
         "kept_count is -4 bytes from flags"}};
    for (const auto& [message, part] : errors) {
      EXPECT_THAT(message, ::testing::AllOf(StartsWith("invalid_argument"), HasSubstr(part)));
    }
    EXPECT_TRUE(memory.to_vector() == start);
    EXPECT_EQ(error(compact, [](Arguments& a) { a.flags_offset = 0; }), "no error");
  }
}

// ---- On the device that LOOMFFT_DEVICE names ----

}  // namespace
}  // namespace loomfft::test
