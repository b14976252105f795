// What plans promise, apart from their results: passes, scratch, and working within what a device allows.
#include <gmock/gmock.h>

#include "core/numbers.hpp"
#include "cpu/processor.hpp"
#include "exec/preview.hpp"
#include "kernel/generate.hpp"
#include "plan/tiler.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"
#include "support/draw.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

using Shape = std::vector<std::int64_t>;
using ::testing::HasSubstr;

plan::Plan plan_for(const Shape& shape, const Limits& limits,
                    loom::Placement placement = loom::Placement::out_of_place) {
  loom::Problem problem = batched(256, shape);
  problem.placement = placement;
  return plan::make_plan(inner(problem), limits);
}

TEST(Planner, AxesThatFitInOneWorkGroupTakeOnePass) {
  for (const Shape& shape : {Shape{16384}, {4093}, {64, 64}, {128, 128}, {16, 16, 16}, {20, 24, 18}, {4, 4, 4, 4, 4}}) {
    EXPECT_EQ(plan_for(shape, large_gpu()).passes.size(), 1) << ::testing::PrintToString(shape);
  }
  for (const Shape& shape : {Shape{1 << 20}, {1024, 1024}, {64, 64, 64}, {256, 256, 256}}) {
    EXPECT_EQ(plan_for(shape, large_gpu()).passes.size(), 2) << ::testing::PrintToString(shape);
  }
}

TEST(Planner, NeedsNoScratchWhereItCanWorkInTheOutput) {
  for (const Limits& limits : {large_gpu(), cpu::limits()}) {
    for (const Shape& shape : {Shape{1 << 26}, {1000000}, {4093}, {64 * 1021}, {1021 * 1031}, {1 << 16, 1 << 16}}) {
      EXPECT_EQ(plan_for(shape, limits).scratch.item_bytes, 0) << ::testing::PrintToString(shape);
    }
    for (const Shape& shape : {Shape{4093}, {4096, 4096}, {256, 256, 256}, {1021, 1031}}) {
      EXPECT_EQ(plan_for(shape, limits, loom::Placement::in_place).scratch.item_bytes, 0)
          << ::testing::PrintToString(shape);
    }
  }
  EXPECT_EQ(plan_for({8192}, large_gpu(), loom::Placement::in_place).scratch.item_bytes, 0);
}

// In one pass, it would fill a single lane.
TEST(Planner, ALoneLineInPlaceOnTheCpuTakesItsSizeInScratch) {
  EXPECT_EQ(plan_for({8192}, cpu::limits(), loom::Placement::in_place).scratch.item_bytes, 8 * 8192);
}

TEST(Planner, ScratchIsOneArrayOrOnePaddedArray) {
  EXPECT_EQ(plan_for({1 << 20}, large_gpu(), loom::Placement::in_place).scratch.item_bytes, 8 << 20);
  for (const loom::Placement placement : {loom::Placement::out_of_place, loom::Placement::in_place}) {
    const plan::Plan plan = plan_for({65537}, large_gpu(), placement);
    EXPECT_EQ(plan.scratch.item_bytes, 8 * 131072);
    EXPECT_EQ(plan.scratch.counters_offset(3), 3 * 131072 * 8);
  }
}

TEST(Planner, FourStepAndBluesteinNestToAnyDepth) {
  const Limits tiny = small_limits(256);
  for (const std::int64_t length : {1009, 2 * 3 * 101, 4096, 37 * 41}) {
    const loom::Problem problem = batched(2, {length}, loom::Precision::fp64);
    EXPECT_GE(plan::make_plan(inner(problem), tiny).passes.size(), 3);
    EXPECT_EQ(failure_of(pretend_gpu(tiny), problem), "");
  }
}

TEST(Planner, PlansSizesFarBeyond32Bits) {
  const auto gpu = runtime::nominal_gpu("sm_90");
  for (const Shape& shape : {Shape{std::int64_t{1} << 40}, {1 << 20, 1 << 20}, {std::int64_t{3} << 33, 5}}) {
    const Problem problem = inner(batched(1, shape));
    const auto elements = static_cast<double>(problem.item_elements());
    for (const plan::Pass& pass : plan::make_plan(problem, gpu->info().limits).passes) {
      EXPECT_EQ(pass.store().bytes(), 8 * elements);
    }
    EXPECT_THAT(exec::preview_source(*gpu, problem), HasSubstr("long long"));
  }
}

TEST(Planner, ItsOwnChoicesReproduceAPlan) {
  for (std::uint64_t seed = 0; seed < (long_tests() ? 1000 : 30); ++seed) {
    check::Dice dice(seed);
    const Problem problem = inner(draw_trial(dice, 1 << 22).problem);
    const plan::Plan plan = plan::make_plan(problem, large_gpu());
    EXPECT_EQ(explain(plan::make_plan(problem, large_gpu(), plan.choices)), explain(plan)) << "seed " << seed;
  }
}

TEST(Planner, ExplainsPassesRadicesBytesAndScratch) {
  Limits limits = large_gpu();
  limits.chains_groups = false;
  const std::string text = explain(plan_for({1 << 20}, limits, loom::Placement::in_place));
  for (const char* part : {"pass 1 of 2, input to scratch", "pass 2 of 2, scratch to output",
                           "radices: ", "\nbytes moved: 8589934592\n", "\nscratch bytes: 2147483648\n"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST(Planner, SharedMemoryIsLaidOutAgainstBankConflicts) {
  for (const auto& [shape, most] : {std::pair(Shape{4096}, 1.0), {{16384}, 1.0}, {{64, 64}, 1.2}, {{3000}, 1.4}}) {
    const auto gpu = std::make_shared<PretendGpu>(large_gpu());
    ASSERT_EQ(failure_of(as_device(gpu), {.problem = batched(4096, shape), .batch_count = 1}), "");
    EXPECT_LE(gpu->statistics.shared_turns, most * gpu->statistics.shared_accesses) << shape[0];
  }
}

TEST(Planner, PlansAgainWhenTheDriverAllowsFewerThreads) {
  for (const int allowed : {96, 50, 3}) {
    const auto gpu = std::make_shared<PretendGpu>(large_gpu());
    gpu->allowed_threads = allowed;
    EXPECT_EQ(failure_of(as_device(gpu), batched(2, {allowed > 3 ? 4096 : 256})), "");
    EXPECT_GT(gpu->compilations, 1);
  }
}

TEST(Planner, PlansAgainWithoutShufflesWhenTheSubgroupsDoNotSuit) {
  const auto gpu = std::make_shared<PretendGpu>(runtime::nominal_gpu("apple")->info().limits);
  gpu->has_other_subgroups = true;
  EXPECT_EQ(failure_of(as_device(gpu), batched(3, {256})), "");
  EXPECT_EQ(gpu->statistics.shuffles, 0);
  EXPECT_GT(gpu->compilations, 1);
}

TEST(Planner, OnAppleGpusNoSmoothLengthUpTo256UsesSharedMemory) {
  const Limits apple = runtime::nominal_gpu("apple")->info().limits;
  for (const std::int64_t length : smooth_numbers(2, 256, 13)) {
    const loom::Problem columns{loom::row_major({length, 1000}, {0})};
    for (const loom::Problem& problem :
         {batched(1, {length}), batched(3, {length}), batched(1 << 18, {length}), columns}) {
      const plan::Plan plan = plan::make_plan(inner(problem), apple);
      algebra::TableSet tables;
      ASSERT_EQ(plan.passes.size(), 1) << explain(plan);
      ASSERT_EQ(kernel::generate(plan, 0, tables).shared_bytes(), 0) << explain(plan);
    }
    EXPECT_EQ(failure_of(pretend_gpu(apple), {.problem = batched(1 << 18, {length}), .batch_count = 5}), "");
  }
}

TEST(Planner, SmallSharedMemoryStillHoldsLongLinesInOnePass) {
  for (const auto& [target, length] :
       {std::pair("apple", 4096), {"apple", 8192}, {"vulkan", 8192}, {"opencl", 16384}}) {
    const Limits limits = runtime::nominal_gpu(target)->info().limits;
    EXPECT_EQ(plan_for({length}, limits).passes.size(), 1) << target;
    if (length == 4096 || (length == 8192 && limits.tile_bytes > 32768)) {
      EXPECT_EQ(plan::make_plan(inner(batched(1, {length})), limits).passes.size(), 1) << target;
    }
    const auto gpu = std::make_shared<PretendGpu>(limits);
    ASSERT_EQ(failure_of(as_device(gpu), {.problem = batched(4096, {length}), .batch_count = 1}), "");
    EXPECT_LE(gpu->statistics.shared_turns, 1.3 * gpu->statistics.shared_accesses) << target << " " << length;
  }
}

TEST(Planner, ATileWithRadersAlgorithmIsNeverSliced) {
  Limits limits = large_gpu();
  limits.shared_per_unit = limits.tile_bytes = 32 << 10;
  const plan::Plan plan = plan::make_plan(inner(batched(256, {257})), limits, {{{}, {{257}}}});
  const std::vector<plan::Candidate> ranked = plan::rank_tilings(plan.passes.at(0), limits, Precision::fp32);
  ASSERT_FALSE(ranked.empty());
  for (const plan::Candidate& candidate : ranked) EXPECT_EQ(candidate.tiling.route.kind, plan::Route::Kind::shared);
}

TEST(Planner, Fp64IsRefusedWhereThereIsNone) {
  const loom::Device apple = pretend_gpu(runtime::nominal_gpu("apple")->info().limits);
  EXPECT_THAT(error_of([&] { loom::Plan(apple, {8}, loom::Precision::fp64); }),
              HasSubstr("unsupported: precision is fp64"));
}

TEST(Planner, AKernelThatTheDriverRefusesIsAnError) {
  const auto gpu = std::make_shared<PretendGpu>(large_gpu());
  const auto plan = [&] { loom::Plan(as_device(gpu), {64}); };
  gpu->allowed_threads = 0;
  EXPECT_THAT(error_of(plan), HasSubstr("device: the driver of pretend allows the kernel no threads"));
  gpu->refuses_kernels = true;
  EXPECT_EQ(error_of(plan), "device: pretend refuses the kernel");
}

}  // namespace
}  // namespace loomfft::test
