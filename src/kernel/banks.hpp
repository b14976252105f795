// Lays a tile out in shared memory, so that the threads of a subgroup meet in as few banks as possible.
#pragma once

#include <vector>

#include "core/limits.hpp"
#include "kernel/position.hpp"
#include "plan/schedule.hpp"

namespace loomfft::kernel {

struct SharedLayout {
  Form slot;                // of each element
  std::int64_t size = 0;    // in elements, with padding
  std::vector<Dims> lanes;  // for each stage: the digits that number its butterflies, the fastest first
  double conflicts = 1;     // the turns that an access takes, on average; 1 is the least
};

// The layout has at most `most_elements`, which must be at least the tile's.
SharedLayout lay_out(const plan::Schedule& schedule, const Limits& limits, int element_bytes,
                     std::int64_t most_elements);

}  // namespace loomfft::kernel
