// Tilings for a CPU: the lanes of a vector are neighbours along one free dimension, and every butterfly works on whole
// vectors. The costs are rough counts of instructions; they only have to fill the lanes and stay in the cache.
#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "plan/tiler.hpp"

namespace loomfft::plan {
namespace {

// Eights, since sixteen vector registers hold no more; then what is left of the twos; then each odd prime.
std::vector<std::int64_t> vector_radices(std::int64_t length, int max_radix) {
  std::vector<std::int64_t> radices;
  while (length % 4 == 0 && max_radix >= 4) {
    const bool sixteen_left = length % 32 == 16;  // 4 x 4 beats 8 x 2
    radices.push_back(length % 8 == 0 && !sixteen_left && max_radix >= 8 ? 8 : 4);
    length /= radices.back();
  }
  for (const std::int64_t prime : prime_factors(length)) radices.push_back(prime);
  return radices;
}

double cycles(const Pass& pass, const Tiling& tiling, std::optional<Dim> lane_dim, std::int64_t lanes,
              const Limits& limits) {
  const auto per_access = [&](const Access& access) {
    if (access.buffer == Buffer::tile) return 2.0 * static_cast<double>(access.moves.size());
    return lane_dim && contiguous_run(access, {*lane_dim}, pass.extents).elements > 1 ? 2.0 + lanes : 2.0 + 2.0 * lanes;
  };
  double work = 0;
  auto first_radices = tiling.radices.begin();
  for (const Phase& phase : pass.phases) {
    double per_element = per_access(phase.load) + per_access(phase.store);
    for (const Step& step : phase.steps) {
      if (const auto* dft = std::get_if<algebra::Dft>(&step)) {
        const auto place = std::ranges::find(phase.coupled, dft->dim) - phase.coupled.begin();
        for (const std::int64_t radix : first_radices[place]) per_element += 3 + (radix > 8 ? 0.8 : 0.3) * radix;
      } else {
        per_element += lane_dim && touches(step, *lane_dim) ? 4.0 + 3.0 * lanes : 3;
      }
    }
    work += per_element * algebra::size_of(phase.coupled, pass.extents) * algebra::size_of(phase.held, pass.extents);
    first_radices += std::ssize(phase.coupled);
  }
  const std::int64_t elements = pass.line_elements();
  const double fullness = 2.0 * limits.vector_bytes * elements / limits.tile_bytes;
  const double cycles_per_tile = 100 + work * (1 + 0.5 * fullness);
  double tiles = 1;
  for (std::size_t i = 0; i < pass.free.size(); ++i) tiles *= ceil_div(pass.extents[pass.free[i]], tiling.lines[i]);
  return 200 + cycles_per_tile * std::ceil(tiles / limits.units);
}

}  // namespace

std::vector<Candidate> vector_tilings(const Pass& pass, const Limits& limits, Precision precision) {
  Tiling single{.lines = std::vector<std::int64_t>(pass.free.size(), 1)};
  for (const Dim dim : pass.coupled()) single.radices.push_back(vector_radices(pass.extents[dim], limits.max_radix));
  std::vector<Candidate> candidates{{single, cycles(pass, single, std::nullopt, 1, limits)}};
  for (std::size_t i = 0; i < pass.free.size(); ++i) {
    Tiling tiling = single;
    tiling.lines[i] = std::max(limits.vector_bytes / (needs_fp64(precision) ? 8 : 4), 1);
    const std::int64_t filled = std::min(tiling.lines[i], pass.extents[pass.free[i]]);
    if (pass.free[i] != pass.counted) tiling.lines[i] = filled;
    // Among equals, lanes that could serve a larger batch are better than none.
    candidates.push_back({tiling, cycles(pass, tiling, pass.free[i], filled, limits) - 1});
  }
  return candidates;
}

}  // namespace loomfft::plan
