#include "nufft/turns.hpp"

#include <cmath>

#include "core/numbers.hpp"

namespace loomfft::nufft {

// A positive number: an integer, whose lowest limb comes first, times 2^exponent.
struct Rate::Exact {
  static constexpr int fraction_limbs = 37;

  // The limbs start as a fraction, and two more for whole numbers.
  std::vector<std::uint64_t> limbs = std::vector<std::uint64_t>(fraction_limbs + 2);
  int exponent = -64 * fraction_limbs;

  void multiply(std::uint64_t factor) {
    Turn carry = 0;
    for (std::uint64_t& limb : limbs) {
      carry = (carry >> 64) + Turn{limb} * factor;
      limb = static_cast<std::uint64_t>(carry);
    }
  }

  void divide(std::uint64_t divisor) {
    Turn rest = 0;
    for (std::size_t i = limbs.size(); i-- > 0;) {
      rest = rest << 64 | limbs[i];
      limbs[i] = static_cast<std::uint64_t>(rest / divisor);
      rest %= divisor;
    }
  }

  // The 64 bits from that of 2^power up.
  [[nodiscard]] std::uint64_t bits_from(int power) const {
    const std::int64_t first = floor_div(power - exponent, 64);
    const auto limb = [&](std::int64_t i) { return i >= 0 && i < std::ssize(limbs) ? limbs[i] : 0; };
    return static_cast<std::uint64_t>((Turn{limb(first + 1)} << 64 | limb(first)) >> (power - exponent - 64 * first));
  }

  // Ramanujan's 1 / pi = the sum of C(2n, n)^3 (42 n + 5) / 2^(12 n + 4), from its last term on. Each adds six bits.
  static Exact inverse_of_two_pi() {
    Exact sum;
    for (std::uint64_t n = 64 * fraction_limbs / 6 + 2; n-- > 0;) {
      sum.multiply((2 * n + 1) * (2 * n + 1) * (2 * n + 1));
      sum.divide(512 * (n + 1) * (n + 1) * (n + 1));
      sum.limbs[fraction_limbs] += 42 * n + 5;
    }
    sum.exponent -= 5;
    return sum;
  }
};

namespace {

constexpr int least_power(Precision precision) { return precision == Precision::fp32 ? -149 : -1074; }

// |x| = digits 2^exponent.
std::uint64_t digits_of(double x, int& exponent) {
  const double fraction = std::frexp(std::abs(x), &exponent);
  exponent -= 53;
  return static_cast<std::uint64_t>(std::ldexp(fraction, 53));
}

}  // namespace

Rate::Rate(const Exact& magnitude, bool is_negative) {
  int power = -least_power(Precision::fp64);
  for (std::uint64_t& word : bits_) word = magnitude.bits_from(power -= 64) ^ (is_negative ? UINT64_MAX : 0);
}

Rate Rate::of_angle(double factor) {
  static const Exact& inverse = *new Exact(Exact::inverse_of_two_pi());
  Exact rate = inverse;
  int exponent = 0;
  rate.multiply(digits_of(factor, exponent));
  rate.exponent += exponent;
  return {rate, factor < 0};
}

Rate Rate::of_period(double spacing, std::int64_t cells) {
  Exact rate;
  rate.limbs.back() = 1;
  int exponent = 0;
  rate.divide(digits_of(spacing, exponent));
  rate.divide(cells);
  rate.exponent -= 64 + exponent;
  return {rate, false};
}

std::vector<std::uint32_t> Rate::words(Precision precision, int count) const {
  std::vector<std::uint32_t> words(count);
  for (int i = 0; i < count; ++i)
    words[i] = word_at(least_power(precision) - least_power(Precision::fp64) + 32 * i) >> 32;
  return words;
}

}  // namespace loomfft::nufft
