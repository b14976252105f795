// Writes a plan's kernels, in which each work group transforms one tile.
#pragma once

#include <cstddef>

#include "algebra/tables.hpp"
#include "ir/kernel.hpp"
#include "plan/planner.hpp"

namespace loomfft::kernel {

// Its arguments are signature_of(plan, kernel). It adds the constants that it reads to the tables.
ir::Kernel generate(const plan::Plan& plan, std::size_t kernel, algebra::TableSet& tables);

}  // namespace loomfft::kernel
