// Where a non-uniform transform's plans and kernels come from, so that they are cached as all others are.
#pragma once

#include <functional>
#include <memory>

#include "exec/compiled_plan.hpp"
#include "loomfft.hpp"

namespace loomfft::nufft {

// Is thrown if the driver cannot run a kernel as it is, with the limits to try again with.
struct Unsuited : std::exception {
  explicit Unsuited(const Limits& allowed) : limits(allowed) {}
  Limits limits;
};

struct Workshop {
  std::shared_ptr<runtime::Device> device;
  std::function<std::shared_ptr<const exec::CompiledPlan>(const loom::Problem&)> plan;
  runtime::Compile compile;

  [[nodiscard]] bool is_gpu() const { return device->info().limits.worker == TileWorker::work_group; }

  // Throws Unsuited.
  [[nodiscard]] std::shared_ptr<const runtime::Kernel> suited(const ir::Kernel& code, const Limits& limits) const {
    std::shared_ptr<const runtime::Kernel> kernel = compile(code);
    const auto& gpu = static_cast<const runtime::Gpu&>(*device);
    if (const auto allowed = runtime::limits_that_suit(gpu, *kernel, code.threads, limits)) throw Unsuited(*allowed);
    return kernel;
  }
};

}  // namespace loomfft::nufft
