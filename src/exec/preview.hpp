// What a device would run for a problem, without compiling or allocating anything.
#pragma once

#include <string>

#include "core/problem.hpp"
#include "runtime/device.hpp"

namespace loomfft::exec {

std::string preview_plan(const runtime::Device& device, const Problem& problem);
std::string preview_source(const runtime::Gpu& gpu, const Problem& problem);

}  // namespace loomfft::exec
