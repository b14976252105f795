// The self-test's lists of trials. Each holds fp32 and fp64, and the quick and the broad one the other types too.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "check/trial.hpp"

namespace loomfft::check {

// With no list chosen, the broad one. Chosen lists are joined.
struct TrialChoice {
  bool quick = false;
  bool long_lengths = false;
  std::int64_t first_length = 0;  // both zero: no range of lengths
  std::int64_t last_length = 0;
  std::int64_t length_step = 1;
  // For the range, where the default is c2c, and for the long list, where it is all: c2c, r2c, c2r, dct1 to dst4, all.
  std::vector<std::string> kinds{};
  std::uint64_t seed = 1;
};
std::vector<Trial> choose_trials(const TrialChoice& choice);

// About fifty kernels, for drivers that take seconds to compile one.
std::vector<Trial> quick_trials(std::uint64_t seed);

// Every kind of algorithm, layout and launch, in little time.
std::vector<Trial> broad_trials(std::uint64_t seed);

}  // namespace loomfft::check
