// Shapes that nobody chose. The seeds are fixed, so they are the same in every run and on every platform.
#pragma once

#include <vector>

#include "bench/suites.hpp"

namespace loomfft::bench {

// The groups of the suite "random". None of its shapes is in `others`.
std::vector<Suite> random_suite(const std::vector<Suite>& others);

// In their order.
std::vector<Shape> random_tenth(std::vector<Shape> shapes);

}  // namespace loomfft::bench
