// A seeded order that is the same on every platform, which std::shuffle's is not.
#pragma once

#include <utility>
#include <vector>

#include "check/random.hpp"

namespace loomfft::bench {

template <class Item>
void shuffle(std::vector<Item>& items, std::uint64_t seed) {
  check::Dice dice(seed);
  for (std::int64_t i = std::ssize(items) - 1; i > 0; --i) std::swap(items[i], items[dice.between(0, i)]);
}

}  // namespace loomfft::bench
