// Runs trials on a device, and writes the report that an owner of other hardware can send us.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "check/trial.hpp"

namespace loomfft::check {

struct Report {
  bool passed = false;  // at least one trial ran, and none failed
  std::string text;
};

// Runs as many trials at once as the cores and the memory allow. One that would not fit alone is listed as skipped.
// `progress` is told how many are finished, by one thread at a time.
Report selftest(const loom::Device& device, const std::vector<Trial>& trials,
                const std::function<void(std::size_t)>& progress = {});

}  // namespace loomfft::check
