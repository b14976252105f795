// Integer arithmetic for lengths.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace loomfft {

__extension__ using Wide = __int128;

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
constexpr std::int64_t round_up(std::int64_t a, std::int64_t b) { return ceil_div(a, b) * b; }

constexpr std::int64_t power_of_two_from(std::int64_t least) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

// Unlike std::abs, it takes INT64_MIN, which a stride that is never used may be.
constexpr Wide magnitude(Wide a) { return a < 0 ? -a : a; }

// Rounds towards minus infinity, for b > 0.
constexpr std::int64_t floor_div(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

constexpr std::int64_t multiply_mod(std::int64_t a, std::int64_t b, std::int64_t modulus) {
  std::int64_t product = 0;
  if (!__builtin_mul_overflow(a, b, &product)) return product % modulus;
  return static_cast<std::int64_t>(Wide{a} * b % modulus);
}

constexpr int smallest_factor(int n) {
  for (int p = 2; p * p <= n; ++p) {
    if (n % p == 0) return p;
  }
  return n;
}

// How a butterfly of length n is split: its first factor, or n itself for 4 and for primes. A coprime split saves the
// twiddles, so it is preferred.
constexpr int first_butterfly_factor(int n) {
  const int prime = smallest_factor(n);
  int power = prime;
  while (n % (power * prime) == 0) power *= prime;
  if (power < n) return power;
  return prime == 2 && n >= 4 ? 4 : prime;
}

template <class Numbers>
constexpr std::int64_t product(const Numbers& numbers) {
  std::int64_t result = 1;
  for (const auto n : numbers) result *= n;
  return result;
}

// All three ascend. Prime factors repeat.
std::vector<std::int64_t> prime_factors(std::int64_t n);
std::vector<std::int64_t> divisors(std::int64_t n);
// The numbers in [low, high] that have no prime factor above `largest_prime`.
std::vector<std::int64_t> smooth_numbers(std::int64_t low, std::int64_t high, int largest_prime);

// Ways to write n as a product of `count` factors, each in [2, largest] or prime. Factors descend within a way, and the
// most even ways come first. At most `wanted` are returned.
std::vector<std::vector<std::int64_t>> even_factorings(std::int64_t n, int count, std::int64_t largest, int wanted);

}  // namespace loomfft
