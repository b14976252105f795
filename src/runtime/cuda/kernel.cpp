#include "runtime/cuda/kernel.hpp"

namespace loomfft::runtime::cuda {

std::shared_ptr<const Kernel> load_kernel(Handle context, const ir::Kernel& kernel,
                                          std::shared_ptr<const streams::Binary> binary) {
  const Driver& api = driver();
  auto loaded = std::make_shared<const streams::LoadedKernel>(api, context, kernel, std::move(binary));
  const streams::Scope scope(api, context);
  check(api.function_set_attribute(loaded->function(), FunctionAttribute::max_dynamic_shared,
                                   static_cast<int>(kernel.shared_bytes())),
        "reserving shared memory");
  return loaded;
}

}  // namespace loomfft::runtime::cuda
