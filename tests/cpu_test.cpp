// The CPU's instruction sets, its interpreter of expressions and its threads.
#include "cpu/targets.hpp"
// Highway's headers come after that one.
#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <cfenv>
#include <csignal>
#include <filesystem>
#include <numeric>
#include <set>
#include <thread>

#include "check/random.hpp"
#include "core/storage.hpp"
#include "cpu/simd.hpp"
#include "cpu/threads.hpp"
#include "loomfft_convolution.hpp"
#include "support/devices.hpp"
#include "support/draw.hpp"

namespace loomfft::test {
namespace {

using Element = std::complex<float>;

// Calls `test` with a fresh device for each instruction set of this processor.
void for_instruction_sets(std::int64_t tile_bytes, const std::function<void(const loom::Device&)>& test) {
  std::set<std::string> tested;
  const std::int64_t supported = hwy::SupportedTargets();
  for (std::int64_t rest = supported; rest != 0; rest &= rest - 1) {
    hwy::SetSupportedTargetsForTest(rest);
    if (!tested.insert(cpu::vector_unit().name).second) continue;
    SCOPED_TRACE(cpu::vector_unit().name);
    test(small_cpu(tile_bytes));
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_GE(tested.size(), HWY_TARGETS == HWY_STATIC_TARGET ? 1 : 2);
}

constexpr std::array precisions{loom::Precision::fp32, loom::Precision::fp64, loom::Precision::two_float,
                                loom::Precision::double_double};

TEST(Cpu, EveryInstructionSetOfThisProcessorMatchesTheReference) {
  for_instruction_sets(1 << 14, [](const loom::Device& device) {
    for_seeds(150, [&](check::Dice& dice) { return failure_of(device, draw_trial(dice, 10000)); });
  });
}

TEST(Cpu, ConvolutionsMatchTheReferenceOnEveryInstructionSet) {
  for_instruction_sets(1 << 14, [](const loom::Device& device) {
    for_seeds(60, [&](check::Dice& dice) { return failure_of(device, draw_convolution(dice, 3000)); });
  });
}

// 19 columns fill the widest vector, and leave a ragged one.
TEST(Cpu, LanesMayBeNeighboursInEitherDirection) {
  using enum loom::AxisKind;
  for_instruction_sets(1 << 16, [](const loom::Device& device) {
    for (const loom::AxisKind kind : {dft, real_dft, dct2, dst3}) {
      for (const loom::Precision precision : precisions) {
        for (const std::int64_t step : {1, -1}) {
          const loom::Problem problem{.axes = {{12, 19, 19, kind}, {19, step, -step, batch}}, .precision = precision};
          EXPECT_EQ(failure_of(device, problem), "");
        }
      }
    }
  });
}

// In a small tile the lanes lie along the transform itself, so a fold's bounds cut through vectors.
TEST(Cpu, EveryKindTakesSeveralPassesOnEveryInstructionSet) {
  using enum loom::AxisKind;
  for_instruction_sets(1 << 12, [](const loom::Device& device) {
    for (const loom::AxisKind kind : {real_dft, dct1, dct2, dct4, dst1, dst2, dst4}) {
      for (const loom::Direction direction : {loom::Direction::forward, loom::Direction::inverse}) {
        for (const std::int64_t length : {1000, 1001}) {
          EXPECT_EQ(failure_of(device, check::batched_kinds(1, {length}, {kind}, direction)), "");
        }
      }
    }
  });
}

TEST(Cpu, EveryStorageGoesWithEveryPrecision) {
  using enum loom::Storage;
  for_instruction_sets(1 << 16, [](const loom::Device& device) {
    for (const loom::Precision precision : precisions) {
      for (const loom::Storage storage : {fp16, bf16, fp32, fp64, double_double, int8, int16}) {
        loom::Problem problem = batched(19, {10}, precision);
        problem.input_storage = storage;
        EXPECT_EQ(failure_of(device, problem), "");
        if (storage == int8 || storage == int16) continue;
        std::swap(problem.input_storage, problem.output_storage);
        problem.output_layout = loom::Layout::split;
        EXPECT_EQ(failure_of(device, problem), "");
      }
    }
  });
}

// A transform of one point only converts.
template <class To, class From>
std::vector<To> converted(const loom::Device& device, const std::vector<From>& values, loom::Storage from,
                          loom::Storage to) {
  loom::Problem problem = batched(std::ssize(values) / 2, {1});
  problem.input_storage = from;
  problem.output_storage = to;
  std::vector<To> result(values.size());
  loom::Plan(device, problem).launch({.input = values.data(), .output = result.data()});
  return result;
}

TEST(Cpu, VectorsOfHalvesConvertAsSingleNumbersDo) {
  std::vector<std::uint16_t> halves(1 << 16);
  std::iota(halves.begin(), halves.end(), 0);
  // Every tie of both formats, and its neighbours.
  std::vector<float> floats;
  for (std::uint32_t i = 0; i < 1U << 20; ++i) {
    for (const std::uint32_t bits : {(i << 12) - 1, i << 12, (i << 12) + 1})
      floats.push_back(std::bit_cast<float>(bits));
  }
  const auto same = [](float a, float b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  };
  for_instruction_sets(1 << 16, [&](const loom::Device& device) {
    for (const auto& [storage, widen, narrow] :
         {std::tuple{loom::Storage::fp16, &from_fp16, &to_fp16}, {loom::Storage::bf16, &from_bf16, &to_bf16}}) {
      const std::vector<float> wide = converted<float>(device, halves, storage, loom::Storage::fp32);
      for (const std::uint16_t half : halves) ASSERT_TRUE(same(wide[half], widen(half))) << half;
      const auto brief = converted<std::uint16_t>(device, floats, loom::Storage::fp32, storage);
      for (std::size_t i = 0; i < floats.size(); ++i) {
        ASSERT_TRUE(same(widen(brief[i]), widen(narrow(floats[i])))) << floats[i];
      }
    }
  });
}

// Some sets have no fused multiply-add. Splitting a float by a product would overflow at 1e35.
TEST(Cpu, TwofoldArithmeticKeepsItsDigitsAndItsRangeOnEveryInstructionSet) {
  for_instruction_sets(1 << 16, [](const loom::Device& device) {
    for (const auto& [precision, large] :
         {std::pair{loom::Precision::two_float, 1e36}, {loom::Precision::double_double, 1e100}}) {
      for (const std::int64_t length : {61 * 64, 2003}) {
        EXPECT_EQ(failure_of(device, batched(1, {length}, precision)), "");
      }
      EXPECT_EQ(failure_of(device, {.problem = batched(3, {60}, precision), .range = {{-large, large}}}), "");
    }
  });
}

TEST(Cpu, TwofoldArithmeticKeepsItsDigitsInLongTransforms) {
  for (const loom::Precision precision : {loom::Precision::two_float, loom::Precision::double_double}) {
    for (const std::int64_t length : long_tests() ? std::vector{1 << 22, 2000003} : std::vector{1 << 16, 30011}) {
      EXPECT_EQ(failure_of(loom::Device("cpu"), batched(1, {length}, precision)), "");
    }
  }
}

// With both arrays in fp64, and a transform of one point, so that only the expression is at work.
loom::Problem pointwise(std::int64_t rows, std::int64_t columns, loom::Precision precision,
                        const loom::Expressions& expressions) {
  using enum loom::AxisKind;
  loom::Problem problem = loom::Problem::row_major({rows, columns, 1}, {batch, batch, dft}, precision);
  problem.input_storage = problem.output_storage = loom::Storage::fp64;
  problem.expressions = expressions;
  return problem;
}

using Wide = std::complex<double>;

// Between them, they use every primitive.
TEST(Cpu, ExpressionsGiveTheSameOnEveryInstructionSet) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<std::pair<std::string, Wide (*)(Wide, double, double)>> cases{
      {"x * (2 * i0 - i1) + s * s", [](Wide x, double i, double j) { return x * (2 * i - j) + 0.0625; }},
      {"exp(x) / (3 + x)", [](Wide x, double, double) { return std::exp(x) / (3.0 + x); }},
      {"log(1 + norm(x) * 1e20)", [](Wide x, double, double) { return Wide(std::log(1 + std::norm(x) * 1e20)); }},
      {"complex(abs(x), arg(x))", [](Wide x, double, double) { return Wide(std::abs(x), std::arg(x)); }},
      {"floor(8 * re(x)) * cis(i1)",
       [](Wide x, double, double j) { return std::floor(8 * x.real()) * std::polar(1.0, j); }},
      {"re(x) < im(x) && !(i1 == 3) || i0 == 1 ? x : s",
       [](Wide x, double i, double j) { return (x.real() < x.imag() && j != 3) || i == 1 ? x : 0.25; }},
      {"1 / (s - 0.25) > 1e30 ? x : x / (s - 0.25)", [](Wide x, double, double) { return x; }},
      {"min(re(x), t)", [](Wide x, double, double) { return Wide(x.real()); }}};
  constexpr std::int64_t rows = 5;
  constexpr std::int64_t columns = 19;
  const std::vector<Element> narrow = check::random_input<float>(1, rows * columns);
  const std::vector<Wide> input(narrow.begin(), narrow.end());
  for_instruction_sets(1 << 16, [&](const loom::Device& device) {
    for (std::size_t p = 0; p < precisions.size(); ++p) {
      for (const auto& [text, value] : cases) {
        std::vector<Wide> output(input.size());
        loom::Plan(device, pointwise(rows, columns, precisions[p], {.load = text, .scalar_names = {"s", "t"}}))
            .launch({.input = input.data(), .output = output.data(), .scalars = {0.25, infinity}});
        for (std::int64_t i = 0; i < rows * columns; ++i) {
          const std::int64_t row = i / columns;
          const Wide expected = value(input[i], row, i % columns);
          ASSERT_LE(std::abs(output[i] - expected),
                    (std::array{1e-6, 2e-15, 2e-13, 2e-15}[p]) * (1 + std::abs(expected)))
              << text << ", precision " << p << ", element " << i;
        }
      }
    }
  });
}

TEST(Cpu, LargeIndicesKeepTheirDigitsInTwoFloats) {
  const std::vector<Wide> input(3 * 19);
  for_instruction_sets(1 << 16, [&](const loom::Device& device) {
    std::vector<Wide> output(input.size());
    loom::Plan(device, pointwise(3, 19, loom::Precision::two_float, {.load = "x + (16777217 * i1 - 33554435 * i0)"}))
        .execute(input.data(), output.data());
    for (int i = 0; i < 3 * 19; ++i) {
      const int expected = 16777217 * (i % 19) - 33554435 * (i / 19);
      ASSERT_EQ(output[i], Wide(expected)) << i;
    }
  });
}

// Memory that ends where a page without access begins.
class Fenced {
 public:
  Fenced()
      : pages_(static_cast<char*>(mmap(nullptr, 2 * page_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0))) {
    EXPECT_EQ(mprotect(pages_ + page_, page_, PROT_NONE), 0);
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(pages_, 2 * page_); }

  [[nodiscard]] void* last(std::int64_t bytes) const { return pages_ + page_ - bytes; }

 private:
  std::int64_t page_ = sysconf(_SC_PAGESIZE);
  char* pages_;
};

// The round trip of one point only multiplies.
TEST(Cpu, LanesThatDoNotExistReadNothingOfAnExtraArray) {
  using enum loom::AxisKind;
  constexpr std::int64_t rows = 19;
  const Fenced fenced;
  const std::vector<Wide> input(rows, {1, 2});
  const auto expect_products = [&](const loom::Device& device, loom::Precision precision, loom::Storage storage,
                                   Format format, std::string loom::Expressions::*place) {
    void* array = fenced.last(rows * format.element_bytes());
    for (int i = 0; i < rows * format.reals(); ++i) store_real(i, format.storage, array, i);
    auto problem = loom::ConvolutionProblem::row_major({rows, 1}, {}, {batch, dft}, loom::Mode::circular, precision);
    problem.input_storage = problem.output_storage = loom::Storage::fp64;
    const loom::Layout layout = format.reals() == 1 ? loom::Layout::real : loom::Layout::interleaved;
    problem.expressions = {.between = "x",
                           .arrays = {{.name = "a", .shape = {rows}, .storage = storage, .layout = layout}}};
    problem.expressions.*place = "x * a[i0]";
    std::vector<Wide> output(rows);
    loom::Convolution(device, problem).launch({.input = input.data(), .output = output.data(), .arrays = {array}});
    for (int i = 0; i < rows; ++i) {
      ASSERT_EQ(output[i], input[i] * (format.reals() == 1 ? Wide(i) : Wide(2 * i, 2 * i + 1)))
          << name_of(format.storage) << ", row " << i;
    }
  };
  for_instruction_sets(1 << 16, [&](const loom::Device& device) {
    for (const loom::Precision precision : precisions) {
      for (const auto& [storage, inner] : {std::pair{loom::Storage::bf16, Storage::bf16},
                                           {loom::Storage::fp32, Storage::fp32},
                                           {loom::Storage::fp64, Storage::fp64},
                                           {loom::Storage::double_double, Storage::double_double},
                                           {loom::Storage::int8, Storage::int8}}) {
        for (const auto place : {&loom::Expressions::load, &loom::Expressions::between, &loom::Expressions::store}) {
          expect_products(device, precision, storage, {inner, Layout::real}, place);
          expect_products(device, precision, storage, {inner, Layout::interleaved}, place);
        }
      }
    }
  });
}

TEST(Cpu, OnlyPlainComplexProductsPassTheInterpreterBy) {
  using enum cpu::Routine::Product;
  const Scope scope{.extents = {4}, .periods = {4}, .arrays = {{"h", {}, {4}, {1}}}};
  for (const auto& [text, product] : {std::pair{"x * h[i0]", plain},
                                      {"h * x", plain},
                                      {"x * conj(h[i0])", conjugate},
                                      {"conj(x) * h", none},
                                      {"-x * h", none},
                                      {"x * h + x", none},
                                      {"x * re(h)", none},
                                      {"x * x", none},
                                      {"complex(re(x * h), im(x * h[3 - i0]))", none},
                                      {"unit(x * h)", none}}) {
    EXPECT_EQ(cpu::routine_of(parse_expression(text, scope)).product, product) << text;
  }
}

TEST(Cpu, TheAlignmentOfOneRealIsEnough) {
  const loom::Plan plan(loom::Device("cpu"), batched(16, {16}));
  std::vector<float> input(513);
  std::vector<float> output(513);
  for (int row = 0; row < 16; ++row) input[1 + 32 * row] = 1;
  plan.launch({.input = &input[1], .output = &output[1]});
  for (int i = 0; i < 513; ++i) ASSERT_EQ(output[i], i % 2) << i;
}

// How many threads a loop gets, if each range waits a while for the others.
std::size_t threads_at_work() {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  const std::size_t wanted = std::min(cpu::core_count(), 2);
  cpu::parallel_for(2000, 1, [&](std::int64_t, std::int64_t) {
    std::unique_lock lock(mutex);
    seen.insert(std::this_thread::get_id());
    if (seen.size() >= wanted) return;
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  });
  return std::min(seen.size(), wanted);
}

// Zero if `succeeds` does, in a forked child and in good time.
int status_of_child(const std::function<bool()>& succeeds) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(succeeds() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

TEST(Cpu, ThreadsStillWorkAfterFork) {
  const loom::Device cpu("cpu");
  const std::size_t threads = threads_at_work();
  ASSERT_EQ(threads, std::min(cpu::core_count(), 2));
  EXPECT_EQ(
      status_of_child([&] { return threads_at_work() == threads && failure_of(cpu, batched(64, {4096})).empty(); }), 0);
  EXPECT_EQ(failure_of(cpu, batched(64, {4096})), "");
}

TEST(Cpu, ALaunchUsesNoMoreThreadsThanItsLimit) {
  const auto threads = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
  const auto stays_alone = [&] {
    const loom::Device cpu("cpu");
    const loom::Plan plan(cpu, batched(256, {512}));
    std::vector<Element> input(256 * 512, 1);
    std::vector<Element> output(input.size());
    plan.launch({.input = input.data(), .output = output.data(), .max_threads = 1});
    const bool was_alone = threads() == 1 && output[255 * 512] == Element(512);
    plan.launch({.input = input.data(), .output = output.data(), .max_threads = 2});
    return was_alone && threads() == std::min(cpu::core_count(), 2);
  };
  EXPECT_EQ(status_of_child(stays_alone), 0);
  EXPECT_THROW(loom::Plan(loom::Device("cpu"), batched(0, {8})).launch({.max_threads = -1}), loom::Error);
}

TEST(Cpu, AChildCanPlanWhateverOtherThreadsWereDoingAtTheFork) {
  const auto plan = [] { return loom::Plan(loom::Device("cpu"), {64}).explain(); };
  const loom::Device kept("cpu");
  const std::string expected = plan();
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) plan();
  });
  for (int i = 0; i < 200; ++i) ASSERT_EQ(status_of_child([&] { return plan() == expected; }), 0);
}

TEST(Cpu, ThreadsLeaveSignalsToTheApplication) {
  EXPECT_EQ(status_of_child([] {
              threads_at_work();
              sigset_t term;
              sigemptyset(&term);
              sigaddset(&term, SIGTERM);
              pthread_sigmask(SIG_BLOCK, &term, nullptr);
              kill(getpid(), SIGTERM);
              int received = 0;
              return sigwait(&term, &received) == 0;
            }),
            0);
}

TEST(Cpu, ALaunchFromAnExitHandlerWorks) {
  static const auto works = [] { return failure_of(loom::Device("cpu"), batched(8, {512})).empty(); };
  EXPECT_EQ(status_of_child([]() -> bool {
              std::atexit([] { _exit(works() ? 0 : 1); });
              if (works()) std::exit(2);
              return false;
            }),
            0);
}

TEST(Cpu, EveryThreadRoundsAsTheCallerDoesAndPlanningIgnoresThat) {
  const std::vector<Element> input = check::random_input<float>(5, 512 * 1021);
  const auto spectrum = [&](int planning_mode, int running_mode) {
    std::vector<Element> output(input.size());
    loom::Problem problem = batched(512, {1021});
    problem.scaling = loom::Scaling::ortho;
    problem.expressions.store = "x * (1 / 7 + 0.7)";
    std::fesetround(planning_mode);
    const loom::Plan plan(small_cpu(1 << 20), problem);
    EXPECT_EQ(std::fegetround(), planning_mode);
    std::fesetround(running_mode);
    plan.execute(input.data(), output.data());
    std::fesetround(FE_TONEAREST);
    return output;
  };
  const std::vector<Element> usual = spectrum(FE_TONEAREST, FE_TONEAREST);
  EXPECT_TRUE(spectrum(FE_UPWARD, FE_TONEAREST) == usual);
  const std::vector<Element> upward = spectrum(FE_TONEAREST, FE_UPWARD);
  for (std::size_t row = 0; row < input.size(); row += 1021) {
    ASSERT_FALSE(std::equal(&usual[row], &usual[row + 1020], &upward[row])) << row;
  }
}

TEST(Cpu, ALoopVisitsEachIndexOnceAndPassesOnAnException) {
  std::vector<std::atomic<int>> visits(1001);
  cpu::parallel_for(1001, 7, [&](std::int64_t begin, std::int64_t end) {
    cpu::parallel_for(end - begin, 1, [&](std::int64_t i, std::int64_t) { ++visits[begin + i]; });
  });
  for (const std::atomic<int>& count : visits) ASSERT_EQ(count, 1);
  EXPECT_THROW(cpu::parallel_for(100, 1, [](std::int64_t, std::int64_t) { throw std::bad_alloc(); }), std::bad_alloc);
}

TEST(Cpu, ThreadsThatShareAPlanGetTheSameBits) {
  const loom::Device cpu("cpu");
  const loom::Plan plan(cpu, batched(3, {16411}));
  ASSERT_GT(plan.scratch_bytes(), 0);
  const std::vector<Element> input = check::random_input<float>(4, 3 * 16411);
  std::vector<Element> expected(input.size());
  plan.execute(input.data(), expected.data());
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      std::vector<Element> output(input.size());
      for (int i = 0; i < 5; ++i) {
        (i % 2 == 0 ? plan : loom::Plan(cpu, batched(3, {16411}))).execute(input.data(), output.data());
        EXPECT_EQ(output, expected);
      }
    });
  }
}

}  // namespace
}  // namespace loomfft::test
