// A non-uniform transform as the user states it, and the rules that make it valid.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/precision.hpp"

namespace loomfft::nufft {

inline constexpr int most_axes = 3;
// Kernels number points, keys and the cells of an axis in 32 bits, and need some room beyond the last.
inline constexpr std::int64_t most_numbered = (std::int64_t{1} << 31) - (1 << 20);

// 1 beyond the rank.
using Extents = std::array<std::int64_t, most_axes>;

// loom_nufft_problem documents the fields.
struct Problem {
  int type = 1;
  int rank = 1;
  Extents modes{1, 1, 1};
  Precision precision = Precision::fp32;
  double tolerance = 1e-6;
  int sign = 1;
  bool has_fft_order = false;
  bool has_real_strengths = false;
  bool is_reproducible = false;
  bool skips_fft = false;
  bool skips_adjoint = false;
  double upsampling = 0;
  std::int64_t batch_count = 1;
  std::int64_t expected_points = 0;
};

inline constexpr double least_upsampling = 1.2;
inline constexpr double most_upsampling = 4;

// Below it, rounding would decide the error.
constexpr double least_tolerance(Precision precision) { return precision == Precision::fp32 ? 1e-6 : 1e-14; }

// The axes that matter, in order: along one with a single mode, every term is 1. There is at least one.
std::vector<int> axes_of(const Problem& problem);
// The problem along those alone.
Problem reduced(const Problem& problem);

void validate(const Problem& problem);

std::string describe(const Problem& problem);
// Such as "256x256".
std::string describe(const Extents& extents, int rank);

}  // namespace loomfft::nufft
