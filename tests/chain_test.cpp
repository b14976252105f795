// Passes that run chained in one kernel: when the planner takes them, and that no order of work groups breaks them.
#include <gmock/gmock.h>

#include "support/chained.hpp"
#include "support/devices.hpp"
#include "support/draw.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

using Shape = std::vector<std::int64_t>;
using ::testing::HasSubstr;

TEST(Chain, HoldsThePassesOfItemsThatFitInTheCacheButNotInATile) {
  for (const Shape& shape : {Shape{65536}, {1000000}, {65537}, {256, 256}, {1080, 1920}, {64, 64, 64}, {45, 48, 45}}) {
    const plan::Plan plan = plan::make_plan(inner(batched(1024, shape)), large_gpu());
    ASSERT_EQ(plan.chains.size(), 1) << explain(plan);
    EXPECT_EQ(plan.chains.front().members.size(), plan.passes.size()) << explain(plan);
  }
}

TEST(Chain, HoldsThePlanesOfAVolumeThatOverflowsTheCache) {
  const plan::Plan plan = plan::make_plan(inner(batched(1, {512, 512, 512})), large_gpu());
  ASSERT_EQ(plan.chains.size(), 1) << explain(plan);
  EXPECT_GT(plan.chains.front().blocks(1), 16);
}

TEST(Chain, IsNotMadeWhereAllFitsInTheCacheOrWorkGroupsCannotWait) {
  EXPECT_THAT(plan::make_plan(inner(batched(2, {64, 64, 64})), large_gpu()).chains, ::testing::IsEmpty());
  Limits limits = large_gpu();
  limits.chains_groups = false;
  const plan::Plan plan = plan::make_plan(inner(batched(1024, {256, 256})), limits);
  EXPECT_THAT(plan.chains, ::testing::IsEmpty());
  EXPECT_EQ(plan.scratch_bytes(1024), 0);
}

TEST(Chain, ARingKeepsScratchWithinTheCacheForAnyBatch) {
  loom::Problem problem = batched(1024, {65536});
  problem.placement = loom::Placement::in_place;
  const plan::Plan plan = plan::make_plan(inner(problem), large_gpu());
  EXPECT_LT(plan.scratch_bytes(100000), large_gpu().cache_bytes);
  EXPECT_LT(plan.scratch_bytes(2), 2 * 65536 * 8 + 1024);
}

TEST(Chain, MatchesTheReferenceInEveryOrderOfWorkGroups) {
  for (const auto& [trial, has_ring] : chained_trials()) {
    const auto gpu = std::make_shared<PretendGpu>(eager_to_chain(small_limits(0)));
    const loom::Device device = as_device(gpu);
    const std::string text = trial.convolution ? loom::Convolution(device, *trial.convolution).explain()
                                               : loom::Plan(device, trial.problem).explain();
    EXPECT_THAT(text, HasSubstr("chained through the cache"));
    EXPECT_TRUE(!has_ring || text.find("ring of scratch") != std::string::npos) << text;
    for (const Scheduling scheduling : {Scheduling{1},
                                        {3, Scheduling::latest},
                                        {1000, Scheduling::latest},
                                        {1000, Scheduling::earliest},
                                        {20, Scheduling::any, 7}}) {
      gpu->scheduling = scheduling;
      EXPECT_EQ(failure_of(device, trial), "") << scheduling.resident << " resident";
    }
  }
}

// Few drawn plans have a ring, and fewer have the items to go round it.
TEST(Chain, DrawnPlansThatGoRoundTheirRingMatchTheReference) {
  for_seeds(40, [](check::Dice& dice) {
    while (true) {
      const Limits limits = draw_gpu_limits(dice);
      const check::Trial trial = draw_trial(dice, 600);
      const Problem problem = inner(trial.problem);
      const std::int64_t count = trial.batch_count.value_or(problem.planned_count());
      if (!limits.chains_groups || count < 4) continue;
      const plan::Plan plan = plan::make_plan(problem, limits, draw_choices(dice, problem, limits));
      const auto goes_round = [&](const plan::Chain& chain) { return chain.ring > 0 && chain.ring_items() < count; };
      if (std::ranges::none_of(plan.chains, goes_round)) continue;
      const loom::Device device = pretend_gpu(limits);
      force(device, trial.problem, plan.choices);
      return failure_of(device, trial);
    }
  });
}

// Otherwise the properties would pass without having tried them.
TEST(Chain, DrawnChoicesOftenHaveChainsAndRadersAlgorithm) {
  int chains = 0;
  int raders = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    check::Dice dice(seed);
    const Limits limits = draw_gpu_limits(dice);
    const Problem problem = inner(draw_trial(dice, 1200).problem);
    const plan::Plan plan = plan::make_plan(problem, limits, draw_choices(dice, problem, limits));
    chains += plan.chains.empty() ? 0 : 1;
    raders += explain(plan).find("Rader") != std::string::npos ? 1 : 0;
  }
  EXPECT_GT(chains, 50);
  EXPECT_GT(raders, 30);
}

}  // namespace
}  // namespace loomfft::test
