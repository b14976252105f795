#include "nufft/method.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "nufft/gridder.hpp"
#include "plan/fast_lengths.hpp"

namespace loomfft::nufft {
namespace {

// What the grids of one batch may take, unless it has only a few.
constexpr double batch_bytes = 128 << 20;
constexpr double few_vectors = 4;
// Points are taken to serve four launches.
constexpr double sorting_share = 0.25;

// Up, to so many significant bits.
double rounded_up(double x, int bits) {
  if (std::isinf(x)) return x;
  const double step = std::max(std::ldexp(1.0, std::ilogb(std::max(x, 1.0)) + 1 - bits), 1.0);
  return std::ceil(x / step) * step;
}

// Of type 3's first grid, in the points' units. The targets are then within the band that its bell serves.
double spacing_of(const Interval& points, const Interval& targets, double upsampling) {
  return std::min(std::numbers::pi / upsampling / targets.radius(), std::max(points.radius(), 0x1p-500));
}

// What a bell must reach, so that every term of every sum is within twice the tolerance. Points on a lattice or in a
// cluster have the same errors, so nothing is left to averaging.
struct Goal {
  const Problem& problem;

  // The errors of the axes add up, and so do those of type 3's two steps.
  [[nodiscard]] double tolerance_of(const Bell& bell) const {
    const double unit = problem.skips_fft ? 0 : problem.precision == Precision::fp32 ? 0x1p-24 : 0x1p-53;
    const double steps = problem.type == 3 ? 2 : 1;
    return steps * std::max(problem.rank * bell.aliasing() / 2, 2 * unit * std::pow(bell.gain(), problem.rank));
  }
  [[nodiscard]] bool is_met_by(const Bell& bell) const { return tolerance_of(bell) <= problem.tolerance; }

  // Zero if it is to be chosen.
  [[nodiscard]] double given_upsampling() const {
    return problem.upsampling == 0 && problem.skips_fft ? 2 : problem.upsampling;
  }

  // For each width that can, the bell with the least upsampling; or the narrowest with the given one.
  [[nodiscard]] std::vector<Bell> bells() const {
    const double upsampling = given_upsampling();
    std::vector<Bell> bells;
    for (int width = least_width; width <= most_width; ++width) {
      Bell enough{width, upsampling > 0 ? upsampling : most_upsampling};
      if (!is_met_by(enough)) continue;
      if (upsampling > 0) return {enough};
      for (double step = 2; step >= 1.0 / 64; step /= 2) {
        const Bell less{width, enough.upsampling - step};
        if (less.upsampling >= least_upsampling && is_met_by(less)) enough = less;
      }
      bells.push_back(enough);
      if (enough.upsampling < least_upsampling + 0.02) break;
    }
    return bells;
  }
};

using Sizes = std::array<double, most_axes>;  // like Extents, but they may be beyond any integer

double product_of(const Sizes& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

class Chooser {
 public:
  Chooser(const Problem& problem, const Outline& outline, const runtime::DeviceInfo& device)
      : problem_(problem), goal_{problem}, outline_(outline), device_(device), limits_(device.limits) {}

  Method choose() {
    Sizes modes{};
    std::ranges::copy(problem_.modes, modes.begin());
    if (problem_.skips_fft) {
      try_given_grid(modes);
    } else if (problem_.type == 3) {
      try_type3();
    } else {
      for (const Bell& bell : goal_.bells()) {
        const Grid grid = fine_grid(modes, bell);
        consider({&grid, 1});
      }
    }
    if (best_cycles_ == never) refuse();
    return best_;
  }

 private:
  struct Grid {
    Sizes sizes;
    Bell bell;
  };

  // Its bell makes use of what the fast lengths add.
  [[nodiscard]] Grid fine_grid(const Sizes& modes, const Bell& bell) const {
    Grid grid{modes, {bell.width, most_upsampling}};
    for (int axis = 0; axis < problem_.rank; ++axis) {
      double& size = grid.sizes[axis] = std::max(std::ceil(bell.upsampling * modes[axis]), 2.0 * bell.width);
      if (size <= most_numbered) {
        size = static_cast<double>(
            plan::next_fast_length(limits_, static_cast<std::int64_t>(size), AxisKind::real_dft, problem_.precision));
      }
      grid.bell.upsampling = std::min(grid.bell.upsampling, size / modes[axis]);
    }
    return grid;
  }

  // The caller corrects for this bell, so it must not depend on the points.
  void try_given_grid(const Sizes& sizes) {
    for (const Bell& bell : goal_.bells()) {
      for (int axis = 0; axis < problem_.rank; ++axis) {
        if (sizes[axis] >= 2 * bell.width) continue;
        fail(Status::invalid_argument,
             "modes[{}] is {}, but at this tolerance a point covers {} cells: give a grid of at least twice that", axis,
             problem_.modes[axis], bell.width);
      }
      const Grid grid{sizes, bell};
      consider({&grid, 1});
    }
  }

  void try_type3() {
    const std::vector<Bell> bells = goal_.bells();
    for (const Bell& first : bells) {
      Sizes sizes{1, 1, 1};
      for (int axis = 0; axis < problem_.rank; ++axis) {
        const double reach = std::max(outline_.phases[axis] * first.upsampling / std::numbers::pi, 1.0);  // in cells
        sizes[axis] = 2 * std::max<double>(std::ceil(reach + first.width / 2.0 + 1), first.width);
      }
      for (const Bell& second : bells) consider(std::array{Grid{sizes, first}, fine_grid(sizes, second)});
    }
  }

  // The points' grid, and for type 3 the targets'.
  void consider(std::span<const Grid> grids) {
    Gridding gridding{.precision = problem_.precision,
                      .rank = problem_.rank,
                      .has_real_values = problem_.has_real_strengths,
                      .has_phases = problem_.type == 3,
                      .has_adjoint = !problem_.skips_adjoint};
    double bytes = 0;
    for (const Grid& grid : grids) bytes += product_of(grid.sizes) * gridding.cell_bytes();
    if (!(bytes >= least_bytes_) || !smallest_)
      std::tie(least_bytes_, smallest_) = std::pair(bytes, grids.back().sizes);
    const auto memory = static_cast<double>(device_.memory_bytes);
    if (bytes > memory || std::ranges::max(grids.back().sizes) > most_numbered) return;
    const double fitting = std::max({batch_bytes / bytes, std::min(few_vectors, memory / 8 / bytes), 1.0});
    gridding.batch = std::min(problem_.batch_count, static_cast<std::int64_t>(std::min(fitting, 1024.0)));

    Method method{gridding};
    double cycles = problem_.skips_fft ? 0 : fft_cycles(grids.back());
    if (cycles < best_cycles_) cycles += price(method.points, grids.front(), outline_.points, problem_.type != 2);
    if (cycles < best_cycles_ && grids.size() > 1) {
      gridding.has_real_values = false;
      gridding.corrected = grids.front().bell;
      cycles += price(method.targets.emplace(gridding), grids.back(), outline_.targets, false);
    }
    // The transform's scratch and the caller's arrays need room too.
    cycles *= 1 + std::pow(3 * bytes / memory, 4);
    if (cycles < best_cycles_) std::tie(best_cycles_, best_) = std::pair(cycles, method);
  }

  // For one vector.
  double price(Gridding& gridding, const Grid& grid, double points, bool spreads) {
    std::ranges::copy(grid.sizes, gridding.extents.begin());
    gridding.bell = grid.bell;
    gridding.spreads = spreads;
    // Interpolation sums in one order anyway.
    gridding.is_reproducible = problem_.is_reproducible && gridding.may_spread();
    if (limits_.worker == TileWorker::vector_loop) return cpu_cycles(gridding, points, limits_);
    const Priced sorted = cheapest_patch(gridding, points, limits_);
    const double unsorted = gridding.may_spread() ? never : gather_cycles(gridding, points, limits_);
    const double sorting =
        sorting_share * sorting_cycles(gridding, points, limits_) / static_cast<double>(gridding.batch);
    gridding.gathers = unsorted < sorted.cycles + sorting;
    gridding.patch = gridding.gathers ? Patch() : sorted.patch;
    return std::min(unsorted, sorted.cycles + sorting);
  }

  // Each axis has fewer lines to transform than the one before. A long one takes two passes.
  [[nodiscard]] double fft_cycles(const Grid& grid) const {
    const bool is_gpu = limits_.worker == TileWorker::work_group;
    const double bytes = element_bytes(problem_.precision);
    const double rate = problem_.precision == Precision::fp32 ? limits_.fp32_per_cycle : limits_.fp64_per_cycle;
    double cells = product_of(grid.sizes);
    double cycles = 0;
    for (int axis = 0; axis < problem_.rank; ++axis) {
      const double stages = std::log2(grid.sizes[axis]);
      const double passes = (stages > 13 ? 2 : 0) + 1 + 1 / grid.bell.upsampling;
      cycles += cells * (is_gpu ? std::max(1.2 * passes * bytes / limits_.bytes_per_cycle, 4 * stages / rate)
                                : bytes * (0.4 * passes + 2 * stages / limits_.vector_bytes));
      cells /= grid.bell.upsampling;
    }
    return cycles / limits_.units;
  }

  [[noreturn]] void refuse() const {
    if (!smallest_) {
      const double upsampling = goal_.given_upsampling() > 0 ? goal_.given_upsampling() : most_upsampling;
      double least = never;
      for (int width = least_width; width <= most_width; ++width)
        least = std::min(least, goal_.tolerance_of({width, upsampling}));
      fail(Status::invalid_argument,
           "tolerance is {:g}, which is out of reach in {} with an upsampling of {}: give at least {:.1e}, or more "
           "upsampling",
           problem_.tolerance, name_of(problem_.precision), upsampling, 1.05 * least);
    }
    const std::string shape = fmt::format("{:.10g}", fmt::join(std::span(*smallest_).first(problem_.rank), "x"));
    const char* remedy =
        problem_.type == 3 ? "split the points or the targets into narrower ranges" : "ask for fewer modes";
    if (!std::isfinite(least_bytes_))
      fail(Status::out_of_memory, "the fine grid needs more than 1e308 bytes: {}", remedy);
    if (!(least_bytes_ <= static_cast<double>(device_.memory_bytes))) {
      fail(Status::out_of_memory, "the fine grid needs at least {} cells and {:.3g} bytes, and {} has {}: {}", shape,
           least_bytes_, device_.name, device_.memory_bytes, remedy);
    }
    fail(Status::unsupported, "{} cannot number or hold the cells of a fine grid of {}: {}, or choose another device",
         device_.name, shape, remedy);
  }

  const Problem& problem_;
  Goal goal_;
  const Outline& outline_;
  const runtime::DeviceInfo& device_;
  const Limits& limits_;
  Method best_;
  double best_cycles_ = never;
  std::optional<Sizes> smallest_;  // of the grids that were considered
  double least_bytes_ = never;
};

}  // namespace

Outline outline_of(const Cloud& points, const Cloud& targets) {
  Outline outline{rounded_up(static_cast<double>(points.count), 3), rounded_up(static_cast<double>(targets.count), 3)};
  for (int axis = 0; axis < most_axes; ++axis) {
    outline.phases[axis] = rounded_up(points.bounds[axis].radius() * targets.bounds[axis].radius(), 5);
  }
  return outline;
}

Method choose_method(const Problem& problem, const Outline& outline, const runtime::DeviceInfo& device) {
  return Chooser(problem, outline, device).choose();
}

// With the middles C of the points and D of the targets, s x = D x + (s - D) (x - C) + (s - D) C. The second term is
// the transform's, and the others are phases.
std::array<AxisMaps, 2> maps_of(const Problem& problem, const Method& method, const Cloud& points,
                                const Cloud& targets) {
  std::array<AxisMaps, 2> maps;
  for (int axis = 0; axis < problem.rank; ++axis) {
    if (problem.type != 3) {
      maps[0][axis].place = {Rate::of_angle(1), problem.skips_fft ? half_turn : 0};
      continue;
    }
    const double c = points.bounds[axis].middle();
    const double d = targets.bounds[axis].middle();
    const double spacing = spacing_of(points.bounds[axis], targets.bounds[axis], method.points.bell.upsampling);
    maps[0][axis] = {TurnMap::through(Rate::of_period(spacing, method.points.extents[axis]), c, half_turn),
                     {Rate::of_angle(-problem.sign * d)}};
    maps[1][axis] = {TurnMap::through(Rate::of_angle(spacing), d, 0),
                     TurnMap::through(Rate::of_angle(problem.sign * c), d, 0)};
  }
  return maps;
}

}  // namespace loomfft::nufft
