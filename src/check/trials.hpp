// The self-test's lists of trials. Each holds both precisions.
#pragma once

#include <cstdint>
#include <vector>

#include "check/trial.hpp"

namespace loomfft::check {

// Every kind of algorithm, layout and launch, in little time.
std::vector<Trial> broad_trials(std::uint64_t seed);

// Every length from `first` to `last`, in a small batch.
std::vector<Trial> length_trials(std::int64_t first, std::int64_t last, std::uint64_t seed);

// A sample of powers of two and of smooth, prime and composite lengths, up to 2^26.
std::vector<Trial> long_trials(std::uint64_t seed);

}  // namespace loomfft::check
