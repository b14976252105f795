// Scans, reductions and compactions of buffers against plain loops, through the public interface. The tests called
// Named.* run on the device that LOOMFFT_DEVICE names.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cfenv>
#include <cmath>
#include <cstring>

#include "api/handles.hpp"
#include "check/host.hpp"
#include "check/random.hpp"
#include "collectives/named.hpp"
#include "collectives/toolchain.hpp"
#include "cpu/threads.hpp"
#include "kernel/sweeps.hpp"
#include "loomfft_collectives.hpp"
#include "support/devices.hpp"
#include "support/pretend.hpp"
#ifdef LOOMFFT_HAS_VULKAN
#include "vulkan/application.hpp"
#endif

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
using ::testing::StartsWith;

int size_of(Type type) { return std::array{0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8}[static_cast<int>(type)]; }
bool is_real(Type type) { return type >= Type::fp32; }
bool is_signed(Type type) { return !is_real(type) && static_cast<int>(type) % 2 == 0; }

// A long double holds every value of every type.
long double from_bits(Type type, std::uint64_t bits) {
  const int unused = 64 - 8 * size_of(type);
  if (type == Type::fp32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (type == Type::fp64) return std::bit_cast<double>(bits);
  if (type == Type::boolean) return (bits & 0xff) != 0 ? 1 : 0;
  if (is_signed(type)) return static_cast<std::int64_t>(bits << unused) >> unused;
  return bits << unused >> unused;
}

long double element(const Bytes& bytes, Type type, std::size_t index) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * size_of(type)], size_of(type));
  return from_bits(type, bits);
}

long double combined(Op op, Type type, long double a, long double b) {
  const auto bits = [](long double x) {
    return x < 0 ? -static_cast<std::uint64_t>(-x) : static_cast<std::uint64_t>(x);
  };
  if (op == Op::add) return is_real(type) ? a + b : from_bits(type, bits(a) + bits(b));
  return std::isnan(a) || std::isnan(b) ? NAN : op == Op::min ? std::min(a, b) : std::max(a, b);
}

long double identity_of(Op op, Type type) {
  if (op == Op::add) return 0;
  if (is_real(type)) return op == Op::min ? INFINITY : -INFINITY;
  const std::uint64_t smallest = is_signed(type) ? std::uint64_t{1} << (8 * size_of(type) - 1) : 0;
  return from_bits(type, op == Op::max ? smallest : ~smallest);
}

// Integers have any bits, and are often zero. Reals are whole, so that sums are exact in any order; for min and max
// they drift, so that records keep falling. Some arrays have a NaN.
Bytes draw(check::Dice& dice, Type type, Op op, std::int64_t count) {
  Bytes bytes(count * size_of(type));
  const std::int64_t zeros = dice.between(0, 4);
  const std::int64_t nan_at = dice.between(count / 2, 2 * count);
  for (std::int64_t i = 0; i < count; ++i) {
    std::uint64_t bits = dice.between(0, 3) < zeros ? 0 : dice.bits() << dice.between(0, 8 * size_of(type) - 1);
    const std::int64_t drift = op == Op::add ? 0 : op == Op::min ? -i / 50 : i / 50;
    const double real = i == nan_at ? NAN : dice.between(-9, 9) + drift;
    if (type == Type::fp32) bits = std::bit_cast<std::uint32_t>(static_cast<float>(real));
    if (type == Type::fp64) bits = std::bit_cast<std::uint64_t>(real * 0x4000001);
    std::memcpy(&bytes[i * size_of(type)], &bits, size_of(type));
  }
  return bytes;
}

// An array between margins, which must stay as they are.
class Guarded {
 public:
  Guarded(const loom::Device& device, check::Dice& dice, Bytes content, int element_bytes)
      : offset(dice.between(1, 5) * element_bytes), content_(std::move(content)), buffer_(device, size()) {
    Bytes all(size(), 0xa5);
    std::ranges::copy(content_, all.begin() + offset);
    buffer_.upload(all);
  }
  [[nodiscard]] void* handle() const { return buffer_.handle(); }
  [[nodiscard]] std::size_t size() const { return offset + content_.size() + margin; }
  [[nodiscard]] const Bytes& before() const { return content_; }
  [[nodiscard]] Bytes now() const {
    const Bytes all = buffer_.to_vector();
    EXPECT_EQ(std::count(all.begin(), all.begin() + offset, 0xa5) + std::count(all.end() - margin, all.end(), 0xa5),
              offset + margin);
    return {all.begin() + offset, all.end() - margin};
  }

  const std::size_t offset;

 private:
  static constexpr int margin = 64;
  Bytes content_;
  Buffer<std::uint8_t> buffer_;
};

// The problem names all its types. The seed picks the data, the offsets, the placement and who supplies scratch.
void try_launch(const loom::Device& device, const Problem& problem, const Collective& collective, std::int64_t count,
                std::uint64_t seed) {
  const auto [kind, op, from, to, flag] = problem;
  SCOPED_TRACE(fmt::format("{}: kind {}, op {}, types {} {} {}, count {}, seed {}", device.name(), int(kind), int(op),
                           int(from), int(to), int(flag), count, seed));
  check::Dice dice(seed);
  const bool compacts = kind == Kind::compact;
  const bool in_place = kind <= Kind::exclusive_scan && size_of(from) == size_of(to) && dice.coin();
  const Guarded input(device, dice, draw(dice, from, op, count), size_of(from));
  const Guarded separate(device, dice, Bytes((kind == Kind::reduce ? 1 : count) * size_of(to), 0x77), size_of(to));
  const Guarded& output = in_place ? input : separate;
  const Guarded flags(device, dice, compacts ? draw(dice, flag, op, count) : Bytes(), 8);
  const Guarded kept(device, dice, Bytes(8, 0x77), 8);
  const Guarded scratch(device, dice, Bytes(collective.scratch_bytes(count), 0x77), 8);
  collective.launch({static_cast<std::uint64_t>(count), input.handle(), input.offset, input.size(), output.handle(),
                     output.offset, output.size(), compacts ? flags.handle() : nullptr, flags.offset, flags.size(),
                     compacts ? kept.handle() : nullptr, kept.offset, kept.size(),
                     dice.coin() ? scratch.handle() : nullptr, scratch.offset,
                     scratch.offset + scratch.before().size()});
  const Bytes result = output.now();
  EXPECT_EQ(scratch.now().size(), scratch.before().size());
  EXPECT_TRUE(in_place || input.now() == input.before());
  EXPECT_TRUE(flags.now() == flags.before());

  if (compacts) {
    Bytes expected = output.before();
    std::int64_t place = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      if (element(flags.before(), flag, i) == 0) continue;
      std::memcpy(&expected[place++ * size_of(to)], &input.before()[i * size_of(to)], size_of(to));
    }
    EXPECT_EQ(element(kept.now(), Type::u64, 0), place);
    EXPECT_TRUE(result == expected);
    return;
  }
  const auto holds = [&, to = to](std::int64_t i, long double expected) {
    return element(result, to, i) == expected || (std::isnan(expected) && std::isnan(element(result, to, i)));
  };
  long double running = identity_of(op, to);
  for (std::int64_t i = 0; i < count; ++i) {
    const long double before = std::exchange(running, combined(op, to, running, element(input.before(), from, i)));
    const long double expected = kind == Kind::inclusive_scan ? running : before;
    if (kind != Kind::reduce && !holds(i, expected))
      FAIL() << i << ": " << element(result, to, i) << ", not " << expected;
  }
  EXPECT_TRUE(kind != Kind::reduce || holds(0, running)) << element(result, to, 0) << ", not " << running;
}

void try_counts(const loom::Device& device, const Problem& problem, const std::vector<std::int64_t>& counts) {
  static std::uint64_t seed = 0;
  const Collective collective(device, problem);
  for (const std::int64_t count : counts) try_launch(device, problem, collective, count, ++seed);
}

std::vector<Problem> all_problems() {
  std::vector<std::pair<Type, Type>> types{
      {Type::boolean, Type::i32}, {Type::boolean, Type::u64}, {Type::i8, Type::i32},  {Type::u8, Type::u32},
      {Type::u8, Type::i64},      {Type::i16, Type::i64},     {Type::u16, Type::i32}, {Type::i32, Type::i64},
      {Type::u32, Type::i64},     {Type::u32, Type::u64}};
  for (const Type type : {Type::i32, Type::u32, Type::i64, Type::u64, Type::fp32, Type::fp64})
    types.emplace_back(type, type);
  std::vector<Problem> problems;
  for (const auto& [from, to] : types) {
    for (const Kind kind : {Kind::inclusive_scan, Kind::exclusive_scan, Kind::reduce}) {
      for (const Op op : {Op::add, Op::min, Op::max}) problems.push_back({kind, op, from, to});
    }
  }
  for (const Type moved : {Type::i8, Type::u16, Type::fp32, Type::fp64}) {
    for (const Type flag : {Type::boolean, Type::i16, Type::u32, Type::i64}) {
      problems.push_back({Kind::compact, Op::add, moved, moved, flag});
    }
  }
  return problems;
}

// Each kernel, each width of element, and both kinds of number. The first two need no optional feature.
constexpr std::array sample{Problem{Kind::exclusive_scan, Op::add, Type::fp32, Type::fp32},
                            Problem{Kind::compact, Op::add, Type::i32, Type::i32, Type::u32},
                            Problem{Kind::compact, Op::add, Type::u64, Type::u64, Type::boolean},
                            Problem{Kind::reduce, Op::min, Type::fp32, Type::fp32},
                            Problem{Kind::inclusive_scan, Op::max, Type::i16, Type::i64},
                            Problem{Kind::reduce, Op::max, Type::fp64, Type::fp64}};

void try_sample(const loom::Device& device, std::size_t how_many = sample.size()) {
  for (const Problem& problem : std::span(sample).first(how_many)) {
    if (problem.input_type != Type::fp64 || device.info().has_fp64 != 0)
      try_counts(device, problem, {0, 1, 3840, 20011});
  }
}

void expect_sums_of_reals(const loom::Device& device, std::size_t count) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = 1 + check::random_element<float>(3, i).real();
  const Buffer<float> input(device, values);
  const auto scanned = [&](Kind kind) {
    Buffer<float> output(device, count);
    Collective(device, {kind, Op::add, Type::fp32}).execute(input, output);
    return output.to_vector();
  };
  const std::vector<float> inclusive = scanned(Kind::inclusive_scan);
  const std::vector<float> exclusive = scanned(Kind::exclusive_scan);
  EXPECT_TRUE(scanned(Kind::inclusive_scan) == inclusive);
  EXPECT_TRUE(std::equal(exclusive.begin() + 1, exclusive.end(), inclusive.begin()));
  double sum = 0;
  double worst = 0;
  for (std::size_t i = 0; i < count; ++i) sum += values[i], worst = std::max(worst, std::abs(inclusive[i] - sum) / sum);
  EXPECT_LT(worst, 1e-6);
  EXPECT_NEAR(scanned(Kind::reduce)[0], sum, 1e-6 * sum);
}

TEST(Buffers, TheCpuMatchesPlainLoops) {
  const loom::Device cpu("cpu");
  for (const Problem& problem : all_problems()) try_counts(cpu, problem, {0, 1, 513, 70001});
  for (const Problem& problem : sample) try_counts(cpu, problem, {32767, 32768, 32769, 65536, 300000});
  expect_sums_of_reals(cpu, 1000003);
}

// Tiles have 9 to 105 elements, so some counts need four levels; and launches are split every 7 work groups.
TEST(Buffers, PretendGpusMatchPlainLoops) {
  check::Dice dice(1);
  for (const Problem& problem : all_problems()) {
    Limits limits = small_limits(dice.coin() ? 128 : 1024, 1 << dice.between(1, 3), dice.between(3, 7));
    limits.has_shuffles = dice.between(0, 2) > 0;
    limits.max_groups = 7;
    const std::int64_t tile =
        kernel::sweep_shape(limits, problem.kind == Kind::compact ? 4 : size_of(problem.output_type)).tile();
    try_counts(pretend_gpu(limits), problem, {0, dice.between(1, tile), tile + 1, 2 * tile, dice.between(1000, 2500)});
  }
  try_sample(pretend_gpu(large_gpu()));
  expect_sums_of_reals(pretend_gpu(small_limits(256, 4, 10)), 5000);
}

TEST(Buffers, ADriverThatDisappointsGetsOtherKernels) {
  const auto gpu = std::make_shared<PretendGpu>(large_gpu());
  gpu->allowed_threads = 40;
  gpu->has_other_subgroups = true;
  try_sample(as_device(gpu), 2);
}

// Only the last tile of 2^33 elements runs, on memory that is bound to start far before its first byte.
TEST(Buffers, IndicesAndCountsPass32Bits) {
  const kernel::SweepShape shape = kernel::sweep_shape(large_gpu(), 4);
  const std::int64_t tile = (std::int64_t{1} << 33) / shape.tile();
  const std::int64_t first = tile * shape.tile();
  const auto holding = []<class T>(std::vector<T> values) {
    TrackedMemory memory(values.size() * sizeof(T));
    std::memcpy(memory.bytes.data(), values.data(), memory.bytes.size());
    memory.define(0, std::ssize(memory.bytes));
    return memory;
  };
  TrackedMemory input = holding(std::vector<std::uint32_t>{7, 0, 9});
  TrackedMemory carry = holding(std::vector{first - 1});
  TrackedMemory output(8);
  TrackedMemory kept(8);
  const Element word{Element::unsigned_integer, 4};
  const std::array<BoundBuffer, 5> buffers{
      {{&input, -4 * first}, {&input, -4 * first}, {&carry, -8 * (tile - 1)}, {&output, -4 * (first - 1)}, {&kept}}};
  interpret(kernel::compaction_sweep(shape, word, {Element::flag, 4}, {Element::unsigned_integer, 8}), large_gpu(),
            std::array<std::int64_t, 1>{5}, buffers, std::array{tile - 5, first + 3});
  EXPECT_EQ(output.bytes, holding(std::vector<std::uint32_t>{7, 9}).bytes);
  EXPECT_EQ(kept.bytes, holding(std::vector{first + 1}).bytes);
}

TEST(Buffers, TheCpusBitsDependOnNeitherThreadsNorRounding) {
  const loom::Device cpu("cpu");
  std::vector<double> values(200000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = check::random_element<double>(1, i).real();
  const Collective scan(cpu, {.input_type = Type::fp64});
  const auto scanned = [&] {
    std::vector<double> sums(values.size());
    scan.launch({.count = values.size(), .input = values.data(), .output = sums.data()});
    return sums;
  };
  const std::vector<double> expected = scanned();
  // While the pool is busy, a launch runs on its own thread alone.
  cpu::parallel_for(2, 1, [&](std::int64_t, std::int64_t) {
    std::fesetround(FE_UPWARD);
    EXPECT_TRUE(scanned() == expected);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    std::fesetround(FE_TONEAREST);
  });
}

TEST(Buffers, RunThroughOpenclWithEvents) {
  if (!Toolchain::open("opencl")) GTEST_SKIP() << "there is no OpenCL device";
  const loom::Device device("opencl");
  try_sample(device, 3);
  const Collective scan(device, sample[0]);
  Buffer<float> data(device, std::vector<float>(5000, 1));
  std::array<void*, 2> events{};
  scan.launch({.done_event = events.data()});
  scan.launch({.count = 5000,
               .input = data.handle(),
               .output = data.handle(),
               .wait_events = {events.data(), 1},
               .done_event = &events[1]});
  EXPECT_THAT(events, ::testing::Each(::testing::NotNull()));
  EXPECT_EQ(data.to_vector().back(), 4999);
}

TEST(Buffers, RunThroughCudaWhereThereIsAGpuAndCompileForIt) {
  if (const std::optional<loom::Device> gpu = cuda_gpu()) try_sample(*gpu);
  for (const char* name : {"cuda", "hip"}) {
    const std::optional<Toolchain> toolchain = Toolchain::open(name);
    if (!toolchain) GTEST_SKIP() << name << " is missing";
    const kernel::SweepShape shape = kernel::sweep_shape(toolchain->limits(), 8);
    const Element real{Element::real, 8};
    toolchain->compile(kernel::scan_sweep(shape, Operator::min, real, real, false));
    toolchain->compile(
        kernel::compaction_sweep(shape, {Element::unsigned_integer, 2}, {}, {Element::unsigned_integer, 8}));
  }
}

TEST(Buffers, RunThroughMetal) {
  const std::optional<Toolchain> metal = Toolchain::open("metal");
  if (!metal) GTEST_SKIP() << "there is neither Metal nor its shim";
  try_sample(metal->device(), long_tests() ? 5 : 3);
}

#ifdef LOOMFFT_HAS_VULKAN
TEST(Buffers, RunThroughVulkanWithAddressesAndWithoutAnyFeature) {
  const std::optional<loom::Device> plain = vulkan_gpu({.features = false});
  if (!plain) GTEST_SKIP() << "there is no Vulkan device";
  try_sample(*plain, 2);
  EXPECT_THAT(error_of([&] { return Collective(*plain, sample[0]).scratch_bytes(1U << 31); }),
              StartsWith("unsupported: count is 2147483648"));
  try_sample(vulkan_gpu({.addresses = true}).value());
}

TEST(Buffers, AVulkanRecordingKeepsTheCollectiveAndItsScratch) {
  const std::shared_ptr<Application> application = Application::make({});
  if (!application) GTEST_SKIP() << "there is no Vulkan device";
  const loom::Device device = application->gpu();
  Buffer<std::int32_t> data(device, std::vector<std::int32_t>(10000, 1));
  loom::Recording recording(device);
  VkCommandBuffer commands = application->record([&](VkCommandBuffer queue) {
    const Collective scan(device, {.input_type = Type::i32});
    for (int i = 0; i < 2; ++i) {
      scan.launch(
          {.count = 10000, .input = data.handle(), .output = data.handle(), .queue = queue, .recording = &recording});
    }
  });
  application->run(commands);
  EXPECT_EQ(data.to_vector().back(), 10000 * 10001 / 2);
}
#endif

TEST_F(Named, MatchesPlainLoops) {
  const std::vector<Problem> problems = all_problems();
  for (std::size_t i = 0; i < problems.size(); i += long_tests() ? 1 : 5) {
    if (problems[i].input_type != Type::fp64 || device.info().has_fp64 != 0)
      try_counts(device, problems[i], {0, 77, 100003});
  }
  for (const Problem& problem : std::span(sample).first(5)) try_counts(device, problem, {3840, 15000017});
  expect_sums_of_reals(device, 15000017);
}

TEST_F(Named, CountsPass32Bits) {
  constexpr std::uint64_t piece = 1 << 28;
  constexpr std::uint64_t count = 17 * piece;
  if (device.memory_bytes() < 3 * count) GTEST_SKIP() << "the device has too little memory";
  // Vulkan's buffers usually end at 4 GiB.
  const std::string refusal = error_of([&] { const Buffer<std::uint8_t> trial(device, count); });
  if (refusal.starts_with("out_of_memory")) GTEST_SKIP() << refusal;
  Bytes values(piece);
  for (std::size_t i = 0; i < piece; ++i) values[i] = static_cast<std::uint8_t>(i);
  Buffer<std::uint8_t> input(device, count);
  for (std::uint64_t first = 0; first < count; first += piece) input.upload(values, first);
  Buffer<std::uint64_t> total(device, 1);
  Collective(device, {Kind::reduce, Op::add, Type::u8, Type::u64}).execute(input, total);
  EXPECT_THAT(total.to_vector(), ElementsAre(count / 2 * 255));

  Buffer<std::uint8_t> output(device, count);
  Collective(device, {Kind::compact, Op::add, Type::u8}).execute(input, input, output, total);
  ASSERT_THAT(total.to_vector(), ElementsAre(count / 256 * 255));
  Bytes last(255);
  output.download(last, count / 256 * 255 - 255);
  EXPECT_TRUE(std::equal(last.begin(), last.end(), values.begin() + 1));
}

}  // namespace
}  // namespace loomfft::test
