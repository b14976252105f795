// Opens devices by name, the CPU among them.
#pragma once

#include <memory>
#include <string>

#include "runtime/device.hpp"

namespace loomfft::exec {

std::shared_ptr<runtime::Device> open_device(const std::string& name);

}  // namespace loomfft::exec
