// Turns a convolution into a round trip, by choosing its padding and blocks, and into the problem of its filter.
#pragma once

#include <cstdint>
#include <vector>

#include "core/convolution.hpp"
#include "plan/planner.hpp"

namespace loomfft::plan {

// How one axis is convolved: the length of the transforms, and whether it takes overlap-save.
struct Padding {
  std::int64_t extent;
  bool in_blocks = false;
  bool operator==(const Padding&) const = default;
};

// The choices that work for an axis, the most promising first.
std::vector<Padding> propose_paddings(const Convolution& convolution, std::size_t axis, const Limits& limits);

// With a padding for each axis. The filter is left out of `arrays`, since its shape depends on the methods.
Problem round_trip_for(const Convolution& convolution, const std::vector<Padding>& paddings);
std::vector<Padding> paddings_of(const Problem& round_trip);

// The fastest by the cost model.
Plan plan_convolution(const Convolution& convolution, const Limits& device);

// Its plan must have the round trip's methods.
Problem filter_problem(const Convolution& convolution, const Plan& round_trip);

}  // namespace loomfft::plan
