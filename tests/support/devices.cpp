#include "support/devices.hpp"

#include <cstdlib>
#include <filesystem>

#include "api/convolution_problems.hpp"
#include "api/edge.hpp"
#include "api/handles.hpp"
#include "cpu/processor.hpp"
#include "runtime/host/host.hpp"
#include "runtime/registry.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {

bool long_tests() { return std::getenv("LOOMFFT_LONG_TESTS") != nullptr; }

Limits large_gpu() { return runtime::nominal_gpu("sm_90")->info().limits; }

loom::Device as_device(const std::shared_ptr<runtime::Device>& device) {
  return loom::Device::adopt(api::handle_for(device));
}

loom::Device pretend_gpu(const Limits& limits) { return as_device(std::make_shared<PretendGpu>(limits)); }

loom::Device small_cpu(std::int64_t tile_bytes, int max_radix) {
  Limits limits = cpu::limits();
  limits.tile_bytes = tile_bytes;
  limits.max_radix = max_radix;
  return as_device(runtime::make_host("a small CPU", limits));
}

std::optional<loom::Device> cuda_gpu() {
  if (!std::filesystem::exists("/dev/nvidiactl") && !loom::Device().name().starts_with("cuda")) return std::nullopt;
  return loom::Device("cuda");
}

Problem inner(const loom::Problem& problem) { return api::read_problem(problem); }

void force(const loom::Device& device, const loom::Problem& problem, const plan::Choices& choices) {
  api::OpenDevice& open = *device.handle()->open;
  open.plans.clear();
  open.plans.get(
      inner(problem), [&] { return std::make_shared<const exec::CompiledPlan>(open.device, inner(problem), choices); },
      [](const exec::CompiledPlan&) { return 0; });
}

Convolution inner(const loom::ConvolutionProblem& problem, const Limits& limits) {
  return api::read_convolution(problem, limits);
}

void force(const loom::Device& device, const loom::ConvolutionProblem& problem,
           const exec::CompiledConvolution::Forced& choices) {
  api::OpenDevice& open = *device.handle()->open;
  const Convolution convolution = inner(problem, open.device->info().limits);
  open.convolutions.clear();
  open.convolutions.get(
      convolution, [&] { return std::make_shared<const exec::CompiledConvolution>(open.device, convolution, choices); },
      [](const exec::CompiledConvolution&) { return 0; });
}

std::string failure_of(const loom::Device& device, const check::Trial& trial) {
  const std::string failure = check::run_trial(device, trial).failure;
  if (failure.empty()) return "";
  std::string plan = "there is no plan";
  error_of([&] {
    if (trial.nufft) return;
    plan = trial.convolution ? loom::Convolution(device, *trial.convolution).explain()
                             : loom::Plan(device, trial.problem).explain();
  });
  return fmt::format("{}\n{}\n{}", failure, describe(trial), plan);
}

}  // namespace loomfft::test
