// The benchmark in several processes. Compilers and the peers' planners scale across those, but not across threads.
#pragma once

#include <string>

#include "bench/benchmark.hpp"

namespace loomfft::bench {

// This process must not have opened a device, nor started a thread. The latency suite comes first, in processes of its
// own. Fewer than `jobs` are used if the device's memory is too small for them.
Results run_in_processes(const std::string& device, const Options& options, int jobs, const Progress& progress);

}  // namespace loomfft::bench
