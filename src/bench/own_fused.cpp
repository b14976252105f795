// States the fused jobs as loomfft's problems.
#include "bench/own_fused.hpp"

#include <algorithm>

#include "bench/libraries.hpp"
#include "loomfft_convolution.hpp"
#include "store/public_terms.hpp"

namespace loomfft::bench {
namespace {

loom::ConvolutionProblem problem_of(const ConvolutionJob& job, loom::Placement placement) {
  const loom::Layout layout = store::to_public(job.format.layout);
  loom::ConvolutionProblem problem{.mode = static_cast<loom::Mode>(job.mode),
                                   .placement = placement,
                                   .input_storage = store::to_public(job.format.storage),
                                   .output_storage = store::to_public(job.format.storage),
                                   .input_layout = layout,
                                   .filter_layout = layout};
  const Shape filter_room = job.filters().room;
  // From the last axis to the first, with the strides of the next.
  loom::ConvolutionAxis axis;
  for (std::size_t i = job.shape.size(); i-- > 0;) {
    axis.input_extent = job.shape[i];
    axis.filter_extent = job.taps[i];
    axis.padded_extent = job.fixes_padding ? job.padded()[i] : 0;
    problem.axes.push_back(axis);
    axis.input_stride *= job.shape[i];
    axis.filter_stride *= filter_room[i];
    axis.output_stride *= job.output_shape()[i];
  }
  const auto add_batch = [&](std::int64_t items, std::int64_t filters) {
    if (items == 1) return;
    problem.axes.push_back(
        {items, filters, axis.input_stride, axis.filter_stride, axis.output_stride, 0, loom::AxisKind::batch});
    axis.input_stride *= items;
    axis.output_stride *= items;
  };
  add_batch(job.channels, job.channels);
  add_batch(job.batch, 1);
  std::reverse(problem.axes.begin(), problem.axes.end());
  return problem;
}

loom::Problem problem_of(const WindowJob& job) {
  loom::Problem problem = bench::problem_of(job.plain);
  problem.expressions = {.load = "x * w[i1]", .store = "norm(x)", .arrays = {{.name = "w", .shape = job.plain.shape}}};
  problem.output_layout = loom::Layout::real;
  return problem;
}

class OwnConvolution final : public FusedRunner {
 public:
  OwnConvolution(const loom::Device& device, const ConvolutionJob& job, loom::Placement placement)
      : convolution_(device, problem_of(job, placement)),
        launcher_(device, convolution_.scratch_bytes()),
        in_place_(placement == loom::Placement::in_place) {}

  [[nodiscard]] std::string name() const override { return in_place_ ? "in place" : "out of place"; }
  [[nodiscard]] bool in_place() const override { return in_place_; }
  [[nodiscard]] std::int64_t scratch_bytes() const override { return launcher_.scratch_bytes(); }

  void prepare(const Buffers& buffers) override {
    convolution_.launch_filter(launcher_.launch_of({.input = buffers.operand, .scratch = buffers.scratch}, nullptr));
  }
  void launch(const Buffers& buffers, void* queue) override {
    convolution_.launch(launcher_.launch_of(buffers, queue));
  }

 private:
  loom::Convolution convolution_;
  Launcher launcher_;
  bool in_place_;
};

class OwnWindow final : public FusedRunner {
 public:
  OwnWindow(const loom::Device& device, const WindowJob& job)
      : plan_(device, problem_of(job)), launcher_(device, plan_.scratch_bytes()) {}

  [[nodiscard]] std::string name() const override { return "out of place"; }
  [[nodiscard]] bool in_place() const override { return false; }
  [[nodiscard]] std::int64_t scratch_bytes() const override { return launcher_.scratch_bytes(); }

  void prepare(const Buffers& /*buffers*/) override {}
  void launch(const Buffers& buffers, void* queue) override {
    loom::Launch launch = launcher_.launch_of(buffers, queue);
    launch.arrays.push_back(buffers.operand);
    plan_.launch(launch);
  }

 private:
  loom::Plan plan_;
  Launcher launcher_;
};

}  // namespace

Ways plan_own_convolution(const loom::Device& device, const ConvolutionJob& job) {
  Ways ways;
  ways.push_back(std::make_unique<OwnConvolution>(device, job, loom::Placement::out_of_place));
  if (job.mode == Mode::circular)
    ways.push_back(std::make_unique<OwnConvolution>(device, job, loom::Placement::in_place));
  return ways;
}

std::unique_ptr<FusedRunner> plan_own_window(const loom::Device& device, const WindowJob& job) {
  return std::make_unique<OwnWindow>(device, job);
}

}  // namespace loomfft::bench
