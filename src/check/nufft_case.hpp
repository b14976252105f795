// A non-uniform transform with seeded points and data, and its direct sums.
#pragma once

#include <array>
#include <complex>
#include <span>
#include <string>
#include <vector>

#include "loomfft_nufft.hpp"

namespace loomfft::check {

// How points lie.
enum class Scatter {
  uniform,    // in [-pi, pi)
  clustered,  // in a twentieth of that, around 0
  single,     // all at one place
  edges,      // at 0, at the period's ends, next to those, and at simple fractions of it
  far         // of every magnitude that their type has
};
inline constexpr std::array scatter_names{"uniform", "clustered", "at one place", "at the edges", "far away"};

using Complexes = std::vector<std::complex<double>>;
// For each axis.
using PointLists = std::vector<std::vector<double>>;

struct NufftCase {
  loom::NufftProblem problem{};  // with its rank
  std::int64_t points = 0;
  Scatter scatter = Scatter::uniform;
  // Type 3: its targets are uniform within `reach` of `shift`, and its points are moved by as much.
  std::int64_t targets = 0;
  double reach = 0;
  double shift = 0;

  [[nodiscard]] bool is_single() const { return problem.precision == loom::Precision::fp32; }
  [[nodiscard]] bool starts_at_points(bool is_adjoint) const { return (problem.type != 2) != is_adjoint; }
  // Of one vector, at the points or at the other end.
  [[nodiscard]] std::int64_t count(bool is_at_points) const;
  [[nodiscard]] bool is_real(bool is_at_points) const {
    return is_at_points && problem.strength_layout == loom::Layout::real;
  }

  // All these numbers are exact in its precision.
  [[nodiscard]] PointLists coordinates(bool of_targets, std::uint64_t seed) const;
  [[nodiscard]] Complexes values(bool is_at_points, std::int64_t vectors, std::uint64_t seed) const;

  // As they lie in the library's arrays, and back.
  [[nodiscard]] std::vector<char> bytes_of(std::span<const double> reals) const;
  [[nodiscard]] std::vector<char> bytes_of(const Complexes& values, bool is_at_points) const;
  [[nodiscard]] Complexes values_in(std::span<const char> bytes, bool is_at_points) const;
};

std::string describe(const NufftCase& item);

// Its coordinates on a device.
struct PointBuffers {
  PointBuffers(const loom::Device& device, const NufftCase& item, const PointLists& lists);
  std::vector<loom::Buffer<char>> buffers;
  loom::Points points;
};

// Some of one vector's exact results.
struct DirectSums {
  // All of them, or about `most`. It shares no code with the library.
  DirectSums(const NufftCase& item, const PointLists& points, const PointLists& targets,
             std::span<const std::complex<double>> input, bool is_adjoint, std::int64_t most);

  // Their L2 error, relative to their norm or to what that would be for random phases, whichever is larger.
  [[nodiscard]] double error_of(std::span<const std::complex<double>> output) const;

  std::vector<std::int64_t> indices;
  Complexes values;
  double input_norm = 0;
};

}  // namespace loomfft::check
