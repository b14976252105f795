#include "runtime/cuda/kernel.hpp"

namespace loomfft::runtime::cuda {
namespace {

// A programmatic dependent launch: the kernel may start before the stream's previous kernel has ended.
Result launch_early(Handle function, unsigned groups, unsigned /*y*/, unsigned /*z*/, unsigned threads, unsigned /*y*/,
                    unsigned /*z*/, unsigned shared_bytes, Handle stream, void** arguments, void** extra) {
  LaunchAttribute attribute;
  const LaunchConfig config{{groups, 1, 1}, {threads, 1, 1}, shared_bytes, stream, &attribute, 1};
  return driver().launch_with_attributes(&config, function, arguments, extra);
}

// Every kernel has the wait, unless an old compiler left it out.
bool awaits_earlier_kernels(Handle function) {
  int architecture = 0;
  check(driver().function_get_attribute(&architecture, FunctionAttribute::ptx_architecture, function),
        "asking for a kernel's architecture");
  return architecture >= 90;
}

}  // namespace

std::shared_ptr<const Kernel> load_kernel(Handle context, const ir::Kernel& kernel,
                                          std::shared_ptr<const streams::Binary> binary) {
  const Driver& api = driver();
  auto loaded = std::make_shared<streams::LoadedKernel>(api, context, kernel, std::move(binary));
  const streams::Scope scope(api, context);
  check(api.function_set_attribute(loaded->function(), FunctionAttribute::max_dynamic_shared,
                                   static_cast<int>(kernel.shared_bytes())),
        "reserving shared memory");
  if (api.launch_with_attributes != nullptr && awaits_earlier_kernels(loaded->function())) {
    loaded->launch_with(launch_early);
  }
  return loaded;
}

}  // namespace loomfft::runtime::cuda
