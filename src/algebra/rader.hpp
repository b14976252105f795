// Rader's algorithm. With g a generator modulo the prime p, and w(k, p) = exp(-2 pi i k / p),
//
//   X[g^r] = x[0] + sum over q < p - 1 of x[g^q] w(g^(q + r), p),   and X[0] is the sum of all x.
//
// The sum is a cyclic correlation of length p - 1. It may also be padded with zeros, to at least 2 p - 3.
#pragma once

#include <cstdint>
#include <vector>

#include "algebra/steps.hpp"

namespace loomfft::algebra {

// The correlation along one dimension, seen as a tensor over `digits`.
struct Rader {
  Dim prime;
  Dims digits;
  // The element at these digits is x[g^q] before the steps, and X[g^q] after them. q is this form modulo the
  // correlation's length, and from p - 1 on it is padding.
  Form exponent;
};

constexpr std::int64_t shortest_rader_padding(std::int64_t prime) { return 2 * prime - 3; }

// Sorts radices into groups that share no factor with one another, and otherwise keeps their order.
std::vector<std::vector<std::int64_t>> coprime_groups(const std::vector<std::int64_t>& radices);

// Appends the correlation's steps: Dfts along the radices, a Lookup of Table::Kind::rader_spectrum, and the same Dfts
// backwards. Index 0 lies outside the tensor, so whoever runs the Lookup must also add the first bin to x[0] before
// it, which gives X[0], and x[0] to the first bin after it.
Rader rader(const Dft& dft, const std::vector<std::int64_t>& radices, Extents& extents, std::vector<Step>& steps);

// g^q modulo the prime, for q < prime - 1.
std::vector<std::int64_t> generator_powers(std::int64_t prime);

}  // namespace loomfft::algebra
