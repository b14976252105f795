// Indices that no affine form gives. Each thread loads its own from a table, two to a word.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/constants.hpp"
#include "kernel/exchange.hpp"

namespace loomfft::kernel {

// Gives a stage's butterflies their indices along `dim`. `indices` has one for each index along `lanes` and then
// along the stage's digit, the first fastest. A stage without a digit must have all its lanes there, in its own order.
Locate index_table(const TileWork& work, const Constants& constants, const plan::Stage& stage, const Dims& lanes,
                   Dim dim, const std::vector<std::int64_t>& indices);

}  // namespace loomfft::kernel
