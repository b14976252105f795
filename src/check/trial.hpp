// One transform or convolution on a device, held to the reference and to the promise that other memory stays as it was.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "check/formulas.hpp"
#include "check/nufft_case.hpp"
#include "loomfft_convolution.hpp"

namespace loomfft::check {

// `count` packed arrays of this shape.
inline loom::Problem batched(std::int64_t count, std::vector<std::int64_t> shape,
                             loom::Precision precision = loom::Precision::fp32) {
  shape.insert(shape.begin(), count);
  loom::Problem problem{.axes = loom::row_major(shape), .precision = precision};
  problem.axes.front().kind = loom::AxisKind::batch;
  return problem;
}

// The same with these kinds, one for each extent of the shape. In place, the real side's rows are padded to the length
// of the complex side's, and a real DFT must be the last axis.
loom::Problem batched_kinds(std::int64_t count, const std::vector<std::int64_t>& shape,
                            const std::vector<loom::AxisKind>& kinds,
                            loom::Direction direction = loom::Direction::forward,
                            loom::Placement placement = loom::Placement::out_of_place);

// What lies on both sides of an array.
enum class Margin {
  odd,      // an odd multiple of the least alignment that is allowed
  aligned,  // enough to align it as an allocator would
  none
};

// Where a split array's imaginary parts lie.
enum class Planes {
  apart,  // in a buffer of their own
  real_first,
  imaginary_first,
  alternating  // each after its real part, if the transform is out of place and all strides are even; else apart
};

struct Trial {
  std::string group;
  loom::Problem problem;
  std::optional<std::int64_t> batch_count;  // at launch, if not as planned
  std::uint64_t seed = 0;
  Margin margin = Margin::odd;
  Planes planes = Planes::apart;
  // The input is uniform between these. By default they are opposite, and such that the result fits its type.
  std::optional<std::pair<double, double>> range{};
  // For C2R with no other transformed axis and no overlapping input: put this into the imaginary parts that it ignores.
  std::optional<double> ignored{};
  // If there is one, it takes the place of `problem`. Its filter is uniform in [-1, 1), or as the input if it has a
  // range.
  std::optional<loom::ConvolutionProblem> convolution{};
  Formulas formulas{};
  // Likewise. Only the batch count and the seed apply to it.
  std::optional<NufftCase> nufft{};

  [[nodiscard]] loom::Precision precision() const {
    return nufft ? nufft->problem.precision : convolution ? convolution->precision : problem.precision;
  }
  [[nodiscard]] const loom::Expressions& expressions() const {
    return convolution ? convolution->expressions : problem.expressions;
  }
};

inline Trial trial_of(const loom::ConvolutionProblem& convolution, std::uint64_t seed = 1) {
  return {.seed = seed, .convolution = convolution};
}

// Adds an expression from the catalogue. Call it last, but before any strides for working in place, and in the order of
// the stages. A load or
// a store may make that side's array real or complex.
void add_expression(Trial& trial, Site::Stage stage, Dice& dice, bool has_fp64 = true);

// The input is uniform between these.
std::pair<double, double> range_of(const Trial& trial);
// About the magnitude of the result, before any store expression.
double result_size(const Trial& trial);

struct Verdict {
  double error = 0;
  double bound = 0;
  std::string failure;         // empty if the trial passed
  bool out_of_memory = false;  // whether that is why it failed
};

// The most that a trial holds at one time.
struct Footprint {
  std::int64_t host_bytes = 0;
  std::int64_t device_bytes = 0;
};

// Errors from the library become the verdict's failure. The bound is for random input, and a few outputs say little
// about that, so a tiny problem runs on several inputs, and its error is that of all their results together.
Verdict run_trial(const loom::Device& device, const Trial& trial);

Footprint footprint_of(const Trial& trial);

// Everything that it takes to repeat the trial.
std::string describe(const Trial& trial);

}  // namespace loomfft::check
