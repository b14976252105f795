// Interpolation without sorting. It pays where the cache holds the grid and a point has few cells, or where the points
// are too sparse to share any. A work group takes a point for each thread, and loads their cells together.
#pragma once

#include "core/limits.hpp"
#include "nufft/gridding.hpp"

namespace loomfft::nufft {

struct Gather {
  Gather(const Gridding& gridding, const Limits& device);

  // In shared memory, each point has a sum for each tap of the last axis, and the weights of the other axes. The counts
  // are odd, so that threads meet different banks.
  int sums;
  int weights;
  int point_bytes;
  int points = 0;  // of a work group; zero if not even one fits
  Limits limits;   // with that many threads
};

}  // namespace loomfft::nufft
