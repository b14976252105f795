#include "exec/preview.hpp"

#include "cpu/float_mode.hpp"
#include "kernel/generate.hpp"

namespace loomfft::exec {

std::string preview_plan(const runtime::Device& device, const Problem& problem, const plan::Choices& forced) {
  return plan::explain(plan::make_plan(problem, device.info().limits, forced));
}

std::string preview_source(const runtime::Gpu& gpu, const Problem& problem, const plan::Choices& forced) {
  return source_of(gpu, plan::make_plan(problem, gpu.info().limits, forced));
}

std::string source_of(const runtime::Device& device, const plan::Plan& plan) {
  const auto* gpu = dynamic_cast<const runtime::Gpu*>(&device);
  if (gpu == nullptr) {
    fail(Status::unsupported, "the plan is for \"{}\", which runs no generated source: plan for a GPU",
         device.info().name);
  }
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  algebra::TableSet tables;
  std::string text;
  for (std::size_t i = 0; i < plan.kernels.size(); ++i) {
    // Every chain's counters are cleared by the same kernel.
    if (plan.kernels[i].kind == plan::Job::Kind::clear_counters && plan.kernels[i].which > 0) continue;
    if (i > 0) text += '\n';
    text += gpu->source(kernel::generate(plan, i, tables));
  }
  return text;
}

}  // namespace loomfft::exec
