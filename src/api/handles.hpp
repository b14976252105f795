// What lies behind the C interface's handles, for the parts of the project that need more than that interface gives.
#pragma once

#include <memory>

#include "core/problem.hpp"
#include "loomfft.hpp"
#include "runtime/device.hpp"

namespace loomfft::api {

// A new handle for a device that was made some other way. The caller releases it.
loom_device* handle_for(const std::shared_ptr<runtime::Device>& device);

std::shared_ptr<runtime::Device> device_behind(const loom_device* handle);

// Checks a caller's problem, and resolves its scaling into a factor.
Problem read_problem(const loom_problem* problem);
inline Problem read_problem(const loom::Problem& problem) {
  return read_problem(loom::detail::PlainProblem(problem).get());
}

}  // namespace loomfft::api
