// Times candidate plans on their device.
#pragma once

#include <memory>
#include <vector>

#include "plan/planner.hpp"
#include "runtime/device.hpp"

namespace loomfft::exec {

// The seconds of one launch of each, at the planned batch count, on arrays of its own. The problem must not be empty.
// Any but the first takes for ever if the device refuses it.
std::vector<double> measure(const std::shared_ptr<runtime::Device>& device, const Problem& problem,
                            const std::vector<plan::Choices>& candidates);

// The first, unless another is faster by more than the noise.
std::size_t fastest(const std::vector<double>& seconds);

}  // namespace loomfft::exec
