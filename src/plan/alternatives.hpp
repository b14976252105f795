// Plans that are worth timing beside the one that the cost model picks.
#pragma once

#include <vector>

#include "plan/planner.hpp"

namespace loomfft::plan {

// At most `count` complete choices, all different; the first is make_plan's.
std::vector<Choices> alternatives(const Problem& problem, const Limits& device, std::size_t count);

}  // namespace loomfft::plan
