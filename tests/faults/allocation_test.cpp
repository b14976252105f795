// That a launch leaves the heap alone.
#include <gtest/gtest.h>

#include "faults/heap.hpp"
#include "loomfft_convolution.hpp"
#include "loomfft_nufft.hpp"

namespace loomfft::test {
namespace {

TEST(Allocations, ALaunchWithArraysScalarsAndAnotherCountMakesNone) {
  const loom::Device cpu("cpu");
  auto problem =
      loom::ConvolutionProblem::row_major({1, 20}, {1, 5}, {loom::AxisKind::batch, loom::AxisKind::real_dft});
  problem.expressions = {.load = "x * window * gain", .arrays = {{"window", {20}}}, .scalar_names = {"gain"}};
  loom::Convolution convolution(cpu, problem);
  const loom::Buffer ones(cpu, std::vector<float>(40, 1));
  loom::Buffer<float> output(cpu, 48);
  const auto launch = [&] {
    convolution.set_filter(ones);
    convolution.execute(ones, output, {.batch_count = 2, .arrays = {ones}, .scalars = {3}});
  };
  launch();  // the thread makes its workspace
  const std::int64_t before = heap.allocations;
  ASSERT_GT(before, 0);
  launch();
  EXPECT_EQ(heap.allocations, before);
  EXPECT_NEAR(output.to_vector()[36], 15, 1e-4);
}

TEST(Allocations, ANonUniformLaunchThatIsGivenScratchMakesNone) {
  const loom::Device cpu("cpu");
  loom::Nufft nufft(cpu, {.modes = {8}});
  nufft.set_points(loom::Points::of(loom::Buffer(cpu, std::vector{0.0F})));
  loom::Buffer strength(cpu, std::vector<std::complex<float>>{1});
  loom::Buffer<std::complex<float>> modes(cpu, 8);
  const loom::Buffer<char> scratch(cpu, nufft.scratch_bytes());
  const auto launch = [&] {
    nufft.execute(strength, modes, {.scratch = scratch.handle(), .scratch_bytes = scratch.size()});
    nufft.execute_adjoint(modes, strength, {.scratch = scratch.handle(), .scratch_bytes = scratch.size()});
  };
  launch();
  const std::int64_t before = heap.allocations;
  launch();
  EXPECT_EQ(heap.allocations, before);
  EXPECT_NEAR(strength.to_vector()[0].real(), 64, 1e-3);
}

}  // namespace
}  // namespace loomfft::test
