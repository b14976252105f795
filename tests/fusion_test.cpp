// What real transforms, windows, expressions and convolutions cost in passes, bytes and scratch.
#include <gmock/gmock.h>

#include "api/convolution_problems.hpp"
#include "plan/convolution.hpp"
#include "support/devices.hpp"

namespace loomfft::test {
namespace {

using Shape = std::vector<std::int64_t>;
using loom::ConvolutionProblem;
using loom::Direction;

loom::Problem many(Shape shape, loom::AxisKind kind, Direction direction = Direction::forward,
                   loom::Placement placement = loom::Placement::out_of_place) {
  std::vector kinds(shape.size() + 1, kind == loom::AxisKind::real_dft ? loom::AxisKind::dft : kind);
  kinds.front() = loom::AxisKind::batch;
  kinds.back() = kind;
  shape.insert(shape.begin(), 256);
  return loom::Problem::row_major(shape, kinds, loom::Precision::fp32, direction, placement);
}

plan::Plan plan_of(const loom::Problem& problem) { return plan::make_plan(inner(problem), large_gpu()); }
plan::Plan plan_of(const ConvolutionProblem& problem) {
  return plan::plan_convolution(api::read_convolution(problem, large_gpu()), large_gpu());
}

double bytes_moved(const plan::Plan& plan) {
  double bytes = 0;
  for (const plan::Pass& pass : plan.passes) bytes += pass.load().bytes() + pass.store().bytes();
  return bytes;
}

TEST(Fusion, RealKindsTakeNoMorePassesThanComplexOnes) {
  for (const auto& [shape, passes] :
       {std::pair(Shape{1000}, 1), {{1021}, 1}, {{32, 48}, 1}, {{1 << 20}, 2}, {{64, 64, 64}, 2}}) {
    for (const loom::AxisKind kind : {loom::AxisKind::real_dft, loom::AxisKind::dct2, loom::AxisKind::dst4}) {
      for (const Direction direction : {Direction::forward, Direction::inverse}) {
        const plan::Plan plan = plan_of(many(shape, kind, direction));
        EXPECT_EQ(plan.passes.size(), passes) << explain(plan);
      }
    }
  }
}

TEST(Fusion, AMeshNeedsScratchOnlyToKeepTheInputOfItsC2r) {
  const Shape mesh{96, 96, 96};
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    EXPECT_EQ(plan_of(many(mesh, loom::AxisKind::real_dft, direction, loom::Placement::in_place)).scratch.item_bytes,
              0);
    loom::Problem problem = many(mesh, loom::AxisKind::real_dft, direction);
    EXPECT_EQ(plan_of(problem).scratch.item_bytes, direction == Direction::inverse ? 8 * 96 * 96 * 49 : 0);
    problem.may_overwrite_input = true;
    EXPECT_EQ(plan_of(problem).scratch.item_bytes, 0);
  }
}

// Only an eighth of the rows hold data, and the first pass must not write the others.
TEST(Fusion, LinesOfZerosAreSkippedEvenAlongASplitAxis) {
  for (const std::int64_t rows : {512, 1 << 20}) {
    loom::Problem problem = loom::Problem::dft({rows, 16384});
    problem.axes[0].input_window = {rows - rows / 16, rows / 8};
    const plan::Plan plan = plan_of(problem);
    EXPECT_EQ(plan.passes.front().store().bytes(), plan.passes.back().store().bytes() / 8) << explain(plan);
  }
}

TEST(Fusion, AConvolutionSharesItsMiddlePass) {
  for (const auto& [shape, passes] : {std::pair(Shape{64, 64}, 1), {{1 << 22}, 3}, {{2048, 2048}, 3}}) {
    for (const auto make : {ConvolutionProblem::real, ConvolutionProblem::complex}) {
      ConvolutionProblem problem = make(shape, shape, loom::Mode::circular, loom::Precision::fp32);
      problem.axes.insert(problem.axes.begin(),
                          {.input_extent = 256, .filter_extent = 1, .kind = loom::AxisKind::batch});
      problem.set_row_major();
      EXPECT_EQ(plan_of(problem).passes.size(), passes) << explain(plan_of(problem));
    }
  }
}

TEST(Fusion, ALongSignalWithAShortFilterTakesOnePassOfBlocks) {
  for (const loom::Mode mode : {loom::Mode::full, loom::Mode::causal, loom::Mode::circular}) {
    const plan::Plan plan = plan_of(ConvolutionProblem::real({10000019}, {129}, mode));
    EXPECT_EQ(plan.passes.size(), 1) << explain(plan);
    EXPECT_LT(bytes_moved(plan), 8.01 * 10000019);
    EXPECT_EQ(plan.scratch.item_bytes, 0);
  }
}

TEST(Fusion, AnImageWithASmallFilterTakesOnePassOfBlocks) {
  EXPECT_EQ(plan_of(ConvolutionProblem::real({4096, 4096}, {3, 3}, loom::Mode::same)).passes.size(), 1);
}

TEST(Fusion, TheMovesOfManyCentredAxesDoNotMultiply) {
  loom::Problem problem = loom::Problem::dft(Shape(max_rank, 2));
  for (loom::Axis& axis : problem.axes) axis.input_window.start = axis.output_window.start = 1;
  for (const plan::Pass& pass : plan_of(problem).passes) {
    EXPECT_LE(std::max(pass.load().moves.size(), pass.store().moves.size()), 16);
  }
}

TEST(Fusion, OneInputIsTransformedOnceForManyFilters) {
  const plan::Plan plan = plan_of(ConvolutionProblem::row_major(
      {1, 1 << 20}, {64, 1 << 20}, {loom::AxisKind::batch, loom::AxisKind::dft}, loom::Mode::circular));
  EXPECT_EQ(plan.passes.front().store().bytes(), 8 << 20) << explain(plan);
  EXPECT_LT(bytes_moved(plan), 3.1 * 64 * (8 << 20));
}

TEST(Fusion, DimensionsOfOneElementLeaveNoTraceInAHandOff) {
  ConvolutionProblem problem = ConvolutionProblem::real({1, 31}, {1, 2}, loom::Mode::circular);
  problem.conjugation = loom::Conjugation::filter;
  problem.output_layout = loom::Layout::split;
  EXPECT_NO_THROW(loom::Convolution(loom::Device("cpu"), problem));
}

}  // namespace
}  // namespace loomfft::test
