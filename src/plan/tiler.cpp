#include "plan/tiler.hpp"

#include <algorithm>

namespace loomfft::plan {

std::int64_t tile_capacity(const Limits& limits, Precision precision) {
  // A vector loop keeps a vector of real parts and one of imaginary parts for each coupled element.
  return limits.tile_bytes /
         (limits.worker == TileWorker::work_group ? element_bytes(precision) : 2 * limits.vector_bytes);
}

std::vector<Candidate> rank_tilings(const Pass& pass, const Limits& limits, Precision precision) {
  if (algebra::size_of(pass.coupled, pass.extents) > tile_capacity(limits, precision)) return {};
  std::vector<Candidate> candidates = limits.worker == TileWorker::work_group ? group_tilings(pass, limits, precision)
                                                                              : vector_tilings(pass, limits, precision);
  std::ranges::stable_sort(candidates, {}, &Candidate::cycles);
  return candidates;
}

}  // namespace loomfft::plan
