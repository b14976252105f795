// Makes compiled code into a kernel that one context can launch.
#pragma once

#include "runtime/cuda/driver.hpp"
#include "runtime/streams/kernel.hpp"

namespace loomfft::runtime::cuda {

std::shared_ptr<const Kernel> load_kernel(Handle context, const ir::Kernel& kernel,
                                          std::shared_ptr<const streams::Binary> binary);

}  // namespace loomfft::runtime::cuda
