// What a patch takes of a GPU. gridder.hpp declares the search for the best one.
#pragma once

#include "core/limits.hpp"
#include "nufft/pencils.hpp"

namespace loomfft::nufft {

// A work group stages some points at a time in shared memory. Each has a row in these arrays, of so many reals.
struct Staging {
  int points = 0;  // zero if not even one fits
  int lanes;
  int rows;
  int depth;
  int values;  // its strengths, or each thread's share of its interpolated values
  // Those shares are summed by teams of threads, and then the teams' sums.
  int team = 1;
  int resident_groups = 1;
};

Staging staging_of(const Gridding& gridding, bool spreads, const Limits& limits);

}  // namespace loomfft::nufft
