#include "nufft/problem.hpp"

#include <fmt/format.h>

#include <span>

#include "core/error.hpp"
#include "core/problem.hpp"

namespace loomfft::nufft {
namespace {

void check_modes(const Problem& problem) {
  double all = 1;
  for (int axis = 0; axis < problem.rank && problem.type != 3; ++axis) {
    const std::int64_t count = problem.modes[axis];
    all *= static_cast<double>(count);
    if (count >= 1 && all <= static_cast<double>(max_elements)) continue;
    fail(Status::invalid_argument, "modes[{}] is {}: give at least 1, and at most 2^48 modes in all", axis, count);
  }
}

void check_tolerance(const Problem& problem) {
  if (!(problem.tolerance > 0 && problem.tolerance < 1)) {
    fail(Status::invalid_argument, "tolerance is {}: give a relative error between 0 and 1", problem.tolerance);
  }
  // The caller's number may have been a float.
  if (const double least = least_tolerance(problem.precision); problem.tolerance < 0.999 * least) {
    fail(Status::invalid_argument, "tolerance is {}, which rounding puts out of reach in {}: give at least {}{}",
         problem.tolerance, name_of(problem.precision), least,
         problem.precision == Precision::fp32 ? ", or use fp64" : "");
  }
}

}  // namespace

void validate(const Problem& problem) {
  if (problem.type < 1 || problem.type > 3) fail(Status::invalid_argument, "type is {}: give 1, 2 or 3", problem.type);
  if (problem.rank < 1 || problem.rank > most_axes) {
    fail(Status::invalid_argument, "rank is {}: give 1, 2 or 3", problem.rank);
  }
  if (is_twofold(problem.precision)) {
    fail(Status::unsupported, "precision is {}: a non-uniform transform takes fp32 or fp64",
         name_of(problem.precision));
  }
  if (problem.sign != 1 && problem.sign != -1) {
    fail(Status::invalid_argument, "sign is {}: give 1, -1, or zero for the default", problem.sign);
  }
  check_modes(problem);
  check_tolerance(problem);
  if (problem.upsampling != 0 && !(problem.upsampling >= least_upsampling && problem.upsampling <= most_upsampling)) {
    fail(Status::invalid_argument, "upsampling is {}: give {} to {}, or zero to have it chosen", problem.upsampling,
         least_upsampling, most_upsampling);
  }
  if (problem.type == 3 && problem.skips_fft) {
    fail(Status::invalid_argument, "skips_fft is set, but type 3 has no grid of its own: give type 1 or 2");
  }
  if (problem.has_fft_order && (problem.type == 3 || problem.skips_fft)) {
    fail(Status::invalid_argument, "mode_order is set, but {} there are no modes: leave it zero",
         problem.skips_fft ? "with skips_fft" : "in type 3");
  }
  if (problem.batch_count < 1 || problem.batch_count > max_elements) {
    fail(Status::invalid_argument, "batch_count is {}: give 1 to 2^48, or zero for 1", problem.batch_count);
  }
  if (problem.expected_points < 0 || problem.expected_points > most_numbered) {
    fail(Status::invalid_argument, "expected_points is {}: give 0 to {}", problem.expected_points, most_numbered);
  }
  if (problem.type == 3 && problem.expected_points != 0) {
    fail(Status::invalid_argument, "expected_points is {}, but type 3 is planned for the points themselves: give zero",
         problem.expected_points);
  }
}

std::vector<int> axes_of(const Problem& problem) {
  std::vector<int> axes;
  for (int axis = 0; axis < problem.rank; ++axis) {
    if (problem.type == 3 || problem.skips_fft || problem.modes[axis] > 1) axes.push_back(axis);
  }
  return axes.empty() ? std::vector{0} : axes;
}

Problem reduced(const Problem& problem) {
  Problem fewer = problem;
  fewer.rank = 0;
  fewer.modes = {1, 1, 1};
  for (const int axis : axes_of(problem)) fewer.modes[fewer.rank++] = problem.modes[axis];
  return fewer;
}

std::string describe(const Extents& extents, int rank) {
  return fmt::format("{}", fmt::join(std::span(extents).first(rank), "x"));
}

std::string describe(const Problem& problem) {
  const std::string shape = describe(problem.modes, problem.rank);
  const std::string what =
      problem.skips_fft
          ? fmt::format("{} a grid of {}", problem.type == 1 ? "spreading to" : "interpolation from", shape)
      : problem.type == 3 ? fmt::format("type 3 in {}-D, sign {:+}", problem.rank, problem.sign)
                          : fmt::format("type {} with {} modes, sign {:+}", problem.type, shape, problem.sign);
  return fmt::format("{}, {}, tolerance {:g}{}{}", what, name_of(problem.precision), problem.tolerance,
                     problem.has_real_strengths ? ", real strengths" : "",
                     problem.is_reproducible ? ", reproducible" : "");
}

}  // namespace loomfft::nufft
