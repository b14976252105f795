// Lengths, one by one, against the promised error. `loomfft selftest --lengths` and `--long` do the same for a GPU.
#include <gmock/gmock.h>

#include <bit>
#include <iostream>

#include "check/host.hpp"
#include "check/random.hpp"
#include "check/selftest.hpp"
#include "check/trials.hpp"
#include "support/devices.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

TEST(Accuracy, EveryLengthTo4096OnTheCpu) {
  const loom::Device cpu("cpu");
  check::parallel_for(4096, [&](std::int64_t i) {
    for (const loom::Precision precision : {loom::Precision::fp32, loom::Precision::fp64}) {
      EXPECT_EQ(failure_of(cpu, batched(1 + i % 3, {i + 1}, precision)), "");
    }
  });
}

// Every length in long tests. Otherwise the short ones, and of the rest a different share for each kind.
TEST(Accuracy, RealCosineAndSineLengthsTo4096OnTheCpu) {
  std::vector<check::Trial> trials;
  const auto add = [&](const check::TrialChoice& choice) {
    for (const check::Trial& trial : check::choose_trials(choice)) trials.push_back(trial);
  };
  std::int64_t first = 71;
  for (const char* kind : {"r2c", "c2r", "dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"}) {
    add({.first_length = 1, .last_length = 70, .kinds = {kind}});
    add({.first_length = long_tests() ? 71 : first += 15,
         .last_length = 4096,
         .length_step = long_tests() ? 1 : 157,
         .kinds = {kind}});
  }
  const check::Report report = check::selftest(loom::Device("cpu"), trials);
  std::cout << report.text;
  EXPECT_THAT(report.text, ::testing::EndsWith(fmt::format("PASSED: {} passed, 0 failed, 0 skipped\n", trials.size())));
}

// The short forms of these two lose three digits by then.
TEST(Accuracy, TheFirstCosineAndSineKindsKeepItAt16384PointsAndBeyond) {
  const loom::Device cpu("cpu");
  for (const loom::AxisKind kind : {loom::AxisKind::dct1, loom::AxisKind::dst1}) {
    for (const std::int64_t length : {16383, 16384, 16385, kind == loom::AxisKind::dct1 ? 131073 : 131071}) {
      loom::Problem problem = check::batched_kinds(1, {length}, {kind});
      for (const loom::Precision precision : {loom::Precision::fp32, loom::Precision::fp64}) {
        problem.precision = precision;
        EXPECT_EQ(failure_of(cpu, problem), "");
      }
    }
  }
}

TEST(Accuracy, ASampleOfLongLengthsOnTheCpu) {
  const loom::Device cpu("cpu");
  check::Dice dice(1);
  for (int bits = 13; bits <= (long_tests() ? 26 : 19); ++bits) {
    const std::int64_t top = std::int64_t{1} << bits;
    for (const std::int64_t length : {top, top / 32 * 15, dice.between(top / 2, top)}) {
      EXPECT_EQ(failure_of(cpu, batched(1, {length}, bits % 2 == 0 ? loom::Precision::fp64 : loom::Precision::fp32)),
                "");
    }
  }
}

// The interpreter rounds exactly as the kernels do, and these are the kernels that a large batch gets.
TEST(Accuracy, LengthsTo4096InALargeGpusKernels) {
  const std::int64_t step = long_tests() ? 1 : 29;
  check::parallel_for(4096, [&](std::int64_t i) {
    if (i >= 150 && i % step != 0) return;
    for (const loom::Precision precision : {loom::Precision::fp32, loom::Precision::fp64}) {
      const check::Trial trial{.problem = batched(100000, {i + 1}, precision), .batch_count = 2, .seed = 2};
      EXPECT_EQ(failure_of(pretend_gpu(large_gpu()), trial), "");
    }
  });
}

// Just above 1, a rounded factor alone can take nearly all of the bound.
TEST(Accuracy, ASinglePointKeepsItWithAnyFactor) {
  Limits unfused = small_limits(2048);
  unfused.fuses_fma = false;
  for (const loom::Device& device : {loom::Device("cpu"), pretend_gpu(small_limits(2048)), pretend_gpu(unfused)}) {
    for (const loom::AxisKind kind : {loom::AxisKind::dft, loom::AxisKind::real_dft, loom::AxisKind::dct4}) {
      for (const loom::Precision precision : {loom::Precision::fp32, loom::Precision::fp64}) {
        for (const double factor : {0.1, 0.75, -0.75, 1 + 0x1.fcp-25, 1 + 0x1.02p-24}) {
          loom::Problem problem = check::batched_kinds(500, {1}, {kind});
          problem.precision = precision;
          problem.scaling = loom::Scaling::factor;
          problem.factor = factor;
          EXPECT_EQ(failure_of(device, problem), "");
        }
      }
    }
  }
}

TEST(Accuracy, EveryRadixAsOneButterfly) {
  const loom::Device device = pretend_gpu(small_limits(1024));
  for (std::int64_t radix = 2; radix <= 64; ++radix) {
    for (const loom::Direction direction : {loom::Direction::forward, loom::Direction::inverse}) {
      loom::Problem problem = batched(8, {radix}, loom::Precision::fp64);
      problem.direction = direction;
      force(device, problem, {{{}, {{radix}}}, {1}, {{.radices = {{radix}}, .lines = {1}}}});
      EXPECT_EQ(failure_of(device, problem), "");
    }
  }
}

}  // namespace
}  // namespace loomfft::test
