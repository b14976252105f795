// Whole problems from a seed, on the CPU and on GPUs of any limits, with the planner's choices and with forced ones.
#include <gmock/gmock.h>

#include "cpu/processor.hpp"
#include "support/devices.hpp"
#include "support/draw.hpp"

namespace loomfft::test {
namespace {

using check::Dice;

loom::Device draw_cpu(Dice& dice) {
  // A sum over channels needs room for 8 twofold elements.
  const std::int64_t least = 32 * std::int64_t{cpu::limits().vector_bytes};
  return small_cpu(std::max(std::int64_t{1024} << dice.between(0, 10), least),
                   dice.coin() ? 64 : static_cast<int>(dice.between(2, 9)));
}

TEST(Differential, DrawnProblemsMatchOnTheCpu) {
  for_seeds({2000, 78000}, [](Dice& dice) {
    if (one_in(dice, 7)) return failure_of_drawn(dice, loom::Device("cpu"), {50000});
    return failure_of_drawn(dice, draw_cpu(dice), {30000, 5000});
  });
}

TEST(Differential, DrawnProblemsMatchInTheInterpreter) {
  for_seeds({800, 40000}, [](Dice& dice) {
    if (one_in(dice, 18)) return failure_of_drawn(dice, pretend_gpu(large_gpu()), {40000});
    const loom::Device device = pretend_gpu(draw_gpu_limits(dice));
    return failure_of_drawn(dice, device, {2000, 1200});
  });
}

// A fault that needs two features and a long axis, among all the others that are drawn.
TEST(Differential, AFailureShrinksToWhatItNeeds) {
  const auto is_long_and_cosine = [](const loom::Axis& axis) {
    return axis.extent > 20 && axis.kind == loom::AxisKind::dct2;
  };
  check::Trial trial;
  const Property property = [&](Dice& dice) {
    trial = draw_trial(dice, 50000);
    const bool is_faulty = trial.problem.placement == loom::Placement::in_place &&
                           std::ranges::any_of(trial.problem.axes, is_long_and_cosine);
    return is_faulty ? "the fault shows in " + describe(trial) : "";
  };
  int shrunk = 0;
  for (std::uint64_t seed = 0; shrunk < 3; ++seed) {
    const Outcome found = outcome_of(property, seed);
    if (found.failure.empty() || trial.problem.axes.size() < 3) continue;
    const Outcome least = shrink(property, found);
    EXPECT_EQ(outcome_of(property, 0, least.rolls).failure, least.failure);
    EXPECT_LT(least.rolls.size(), found.rolls.size());
    EXPECT_EQ(inner(trial.problem).item_elements(), 21) << least.failure;
    EXPECT_EQ(trial.expressions().load + trial.expressions().store, "");
    EXPECT_THAT(least.failure, ::testing::Not(::testing::HasSubstr("window")));
    ++shrunk;
  }
}

}  // namespace
}  // namespace loomfft::test
