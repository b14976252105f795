// What the interpreter learns of a kernel before it runs it. The checks throw a Fault.
#pragma once

#include <vector>

#include "core/limits.hpp"
#include "ir/kernel.hpp"

namespace loomfft::test {

void check_scopes(const ir::Kernel& kernel);
void check_abilities(const ir::Kernel& kernel, const Limits& limits);
bool chains_groups(const ir::Kernel& kernel);
// A register for each value, which a later one takes over after its last use. Long kernels would fill the memory.
std::vector<int> registers_of(const ir::Kernel& kernel);

// For each go_on its loop's end, and for each end its loop's beginning.
std::vector<ir::Id> loop_targets(const ir::Kernel& kernel);

}  // namespace loomfft::test
