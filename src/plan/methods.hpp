// Proposes algorithms for the length of one axis.
#pragma once

#include <vector>

#include "algebra/recipes.hpp"
#include "core/limits.hpp"

namespace loomfft::plan {

// There is always at least one, and every Dft of each fits in a tile. With `has_neighbours`, uneven splits are proposed
// too: their parts may fill up the passes of other axes.
std::vector<algebra::Method> propose_methods(std::int64_t length, bool has_neighbours, const Limits& limits,
                                             Precision precision);

}  // namespace loomfft::plan
