// This processor, as a device.
#pragma once

#include <string>

#include "core/limits.hpp"

namespace loomfft::cpu {

Limits limits();
std::string description();

}  // namespace loomfft::cpu
