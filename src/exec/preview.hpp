// What a device would run for a problem, without compiling or allocating anything.
#pragma once

#include <string>

#include "core/problem.hpp"
#include "plan/planner.hpp"
#include "runtime/device.hpp"

namespace loomfft::exec {

std::string preview_plan(const runtime::Device& device, const Problem& problem, const plan::Choices& forced = {});
std::string preview_source(const runtime::Gpu& gpu, const Problem& problem, const plan::Choices& forced = {});

// The source of a plan's kernels. Throws if the device runs none.
std::string source_of(const runtime::Device& device, const plan::Plan& plan);

}  // namespace loomfft::exec
