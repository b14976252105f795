// Seeded random numbers that are the same on every platform, and can be had in any order.
#pragma once

#include <complex>
#include <cstdint>
#include <limits>
#include <vector>

namespace loomfft::check {

// Number `index` of a SplitMix64 sequence.
constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  const auto mix = [](std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  };
  return mix(mix(seed) + (index + 1) * 0x9e3779b97f4a7c15);
}

// Both parts are uniform in [-1, 1), and use all of Real's digits.
template <class Real>
std::complex<Real> random_element(std::uint64_t seed, std::int64_t index) {
  constexpr int digits = std::numeric_limits<Real>::digits;
  const auto part = [&](std::uint64_t number) {
    const std::int64_t whole = static_cast<std::int64_t>(random_bits(seed, number)) >> (63 - digits);
    return static_cast<Real>(whole) / static_cast<Real>(std::int64_t{1} << digits);
  };
  return {part(2 * index), part(2 * index + 1)};
}

template <class Real>
std::vector<std::complex<Real>> random_input(std::uint64_t seed, std::int64_t count) {
  std::vector<std::complex<Real>> values(count);
  for (std::int64_t i = 0; i < count; ++i) values[i] = random_element<Real>(seed, i);
  return values;
}

// One choice after another.
class Dice {
 public:
  // Each choice, counted from the least that it could have been.
  using Rolls = std::vector<std::uint64_t>;

  // Given `rolls`, it repeats those as far as they go, and then adds its own to them.
  explicit Dice(std::uint64_t seed, Rolls* rolls = nullptr) : seed_(seed), rolls_(rolls) {}

  std::uint64_t bits() { return up_to(UINT64_MAX); }
  // Both ends are included.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(up_to(high - low));
  }
  bool coin() { return between(0, 1) == 1; }
  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  std::uint64_t up_to(std::uint64_t most) {
    const std::size_t place = count_++;
    std::uint64_t roll = rolls_ != nullptr && place < rolls_->size() ? (*rolls_)[place] : random_bits(seed_, place);
    if (most < UINT64_MAX) roll %= most + 1;
    if (rolls_ != nullptr) (place < rolls_->size() ? (*rolls_)[place] : rolls_->emplace_back()) = roll;
    return roll;
  }

  std::uint64_t seed_;
  Rolls* rolls_;
  std::size_t count_ = 0;
};

}  // namespace loomfft::check
