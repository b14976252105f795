// Cuts a phase at the primes that Rader's algorithm transforms. Each gets a phase of its own, whose load and store
// permute.
#pragma once

#include <vector>

#include "plan/schedule.hpp"

namespace loomfft::plan {

// A phase whose Dfts are along `digits`, and which is not yet in stages.
struct SplitPhase {
  Dims digits;
  Access load;
  std::vector<Step> steps;
  Access store;
  std::optional<algebra::Rader> rader{};
};

// Where nothing else lies between, Rader's phase takes over the load or the store, and gathers or scatters there; but
// not at an end in memory that the tiling stages. Otherwise it meets its neighbour in a permuting hand-off.
std::vector<SplitPhase> cut_at_rader(SplitPhase phase, const Tiling& tiling, Extents& extents);

}  // namespace loomfft::plan
