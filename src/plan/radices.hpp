// What butterflies cost, and promising radices for Rader's correlation.
#pragma once

#include <cstdint>
#include <vector>

namespace loomfft::plan {

// The instructions of the butterflies in algebra/butterflies-inl.hpp.
double butterfly_arithmetic(int n);

// A few choices, the most promising first, each of at least two radices up to `longest`. Composite ones above
// `comfortable` count as dearer. No correlation is longer than `most_elements`.
std::vector<std::vector<std::int64_t>> rader_radices(std::int64_t prime, std::int64_t longest, std::int64_t comfortable,
                                                     std::int64_t most_elements);

}  // namespace loomfft::plan
