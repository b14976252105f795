#include "exec/compiled_convolution.hpp"

#include "cpu/float_mode.hpp"
#include "exec/compiled_image.hpp"

namespace loomfft::exec {
namespace {

CompiledPlan compile_round_trip(const std::shared_ptr<runtime::Device>& device, const Convolution& convolution,
                                const std::optional<CompiledConvolution::Forced>& forced) {
  if (forced) return {device, forced->problem, forced->choices};
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  const plan::Plan plan = plan::plan_convolution(convolution, device->info().limits);
  return {device, plan.problem, plan.choices};
}

}  // namespace

CompiledConvolution::CompiledConvolution(const std::shared_ptr<runtime::Device>& device, const Convolution& convolution,
                                         const std::optional<Forced>& forced)
    : round_trip_(compile_round_trip(device, convolution, forced)) {
  const plan::Plan& plan = round_trip_.plan();
  if (convolution.filter_form == FilterForm::none) return;
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  filter_.emplace(device, plan::filter_problem(convolution, plan), plan::Choices{plan.choices.methods});
}

CompiledConvolution::CompiledConvolution(const ConvolutionImage& image, const std::shared_ptr<runtime::Device>& device,
                                         const Convolution& convolution)
    : round_trip_(image.plans.at(0), device, plan::round_trip_for(convolution, image.paddings)) {
  if (convolution.filter_form == FilterForm::none) return;
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  filter_.emplace(image.plans.at(1), device, plan::filter_problem(convolution, round_trip_.plan()));
}

ConvolutionImage CompiledConvolution::image(std::int64_t most_table_bytes) const {
  ConvolutionImage image{plan::paddings_of(round_trip_.plan().problem), {round_trip_.image(most_table_bytes)}};
  if (filter_) image.plans.push_back(filter_->image(most_table_bytes));
  return image;
}

std::int64_t CompiledConvolution::spectrum_bytes() const {
  if (!filter_) return 0;
  const Problem& problem = filter_->plan().problem;
  std::int64_t bytes = element_bytes(problem.precision);
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) bytes *= problem.extent(Side::output, axis);
  return bytes;
}

}  // namespace loomfft::exec
