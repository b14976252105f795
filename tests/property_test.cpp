// Whole problems from a seed, on every kind of device, with the planner's choices and with forced ones.
#include <gtest/gtest.h>

#include <cstdlib>

#include "api/handles.hpp"
#include "check/host.hpp"
#include "support/devices.hpp"
#include "support/draw.hpp"

namespace loomfft::test {
namespace {

using check::Dice;

// LOOMFFT_SEED repeats one failure.
void for_seeds(int count, const std::function<std::string(Dice&)>& failure) {
  const char* only = std::getenv("LOOMFFT_SEED");
  check::parallel_for(only != nullptr ? 1 : count * (long_tests() ? 20 : 1), [&](std::int64_t i) {
    const std::uint64_t seed = only != nullptr ? std::stoull(only) : i;
    SCOPED_TRACE(fmt::format("LOOMFFT_SEED={}", seed));
    Dice dice(seed);
    if (!::testing::Test::HasFailure()) {
      EXPECT_NO_THROW(EXPECT_EQ(failure(dice), ""));
    }
  });
}

std::string failure_with_drawn_choices(Dice& dice, const loom::Device& device, std::int64_t most_elements) {
  const check::Trial trial = draw_trial(dice, most_elements);
  const Limits& limits = api::device_behind(device.handle())->info().limits;
  force(device, trial.problem, draw_choices(dice, inner(trial.problem), limits));
  return failure_of(device, trial);
}

loom::Device draw_cpu(Dice& dice) {
  return small_cpu(std::int64_t{1024} << dice.between(0, 10), dice.coin() ? 64 : static_cast<int>(dice.between(2, 9)));
}

TEST(Property, PlansMatchTheReferenceOnPretendGpus) {
  for_seeds(600, [](Dice& dice) {
    const loom::Device device = pretend_gpu(draw_gpu_limits(dice));
    return failure_of(device, draw_trial(dice, 2000));
  });
}

TEST(Property, PlansForALargeGpuMatchTheReference) {
  for_seeds(200, [](Dice& dice) { return failure_of(pretend_gpu(large_gpu()), draw_trial(dice, 40000)); });
}

TEST(Property, ForcedAlgorithmsMatchTheReferenceOnPretendGpus) {
  for_seeds(1500, [](Dice& dice) {
    const loom::Device device = pretend_gpu(draw_gpu_limits(dice));
    return failure_with_drawn_choices(dice, device, 1200);
  });
}

TEST(Property, PlansMatchTheReferenceOnTheCpu) {
  for_seeds(1500, [](Dice& dice) {
    const loom::Device device = dice.coin() ? loom::Device("cpu") : draw_cpu(dice);
    return failure_of(device, draw_trial(dice, 50000));
  });
}

TEST(Property, ForcedAlgorithmsMatchTheReferenceOnTheCpu) {
  for_seeds(3000, [](Dice& dice) {
    const loom::Device device = draw_cpu(dice);
    return failure_with_drawn_choices(dice, device, 5000);
  });
}

TEST(Property, PlansAndForcedAlgorithmsMatchTheReferenceOnCuda) {
  const std::optional<loom::Device> gpu = cuda_gpu();
  if (!gpu) GTEST_SKIP() << "no NVIDIA GPU";
  for_seeds(120, [&](Dice& dice) {
    // A handle of its own, so that threads do not clear one another's forced plans.
    const loom::Device device = as_device(api::device_behind(gpu->handle()));
    if (dice.coin()) return failure_with_drawn_choices(dice, device, 3000);
    return failure_of(device, draw_trial(dice, 1 << 20));
  });
}

}  // namespace
}  // namespace loomfft::test
