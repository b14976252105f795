#include "nufft/patch_cost.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "nufft/gridder.hpp"

namespace loomfft::nufft {
namespace {

constexpr int longest_side = 32;
constexpr int most_staged = 32;

// With these estimates, the chosen patch was within 6% of the fastest of those that were timed on an H100.

// As a share of the memory's bandwidth: adding to the grid.
constexpr double atomic_speed = 0.45;
// What a value costs that is loaded or stored at a random place beyond the cache, in bytes.
constexpr double stray_load = 80;
constexpr double stray_store = 200;
// The share of the last-level cache that a chunk's values may take.
constexpr double chunk_share = 0.4;
// Of a load from device memory, in cycles.
constexpr double latency = 700;
// The other direction is taken to run this often.
constexpr double adjoint_share = 0.2;

int registers_of(const Pencils& pencils, int real_bytes, bool spreads) {
  const Patch& patch = pencils.patch;
  const int ahead = spreads || pencils.depth.size == 1 ? 0 : patch.vectors * patch.rows;
  return (pencils.sums() + ahead + pencils.depth.size / 2 + patch.rows + patch.vectors) * real_bytes / 4 + patch.rows +
         32;
}

double hypotenuse(std::initializer_list<double> sides) {
  double sum = 0;
  for (const double side : sides) sum += side * side;
  return std::sqrt(sum);
}

// For one vector.
double cycles_of(const Gridding& gridding, double points, bool spreads, const Limits& limits) {
  const Staging staging = staging_of(gridding, spreads, limits);
  if (staging.points == 0) return never;
  const Pencils pencils(gridding);
  const Patch& patch = gridding.patch;
  const double words = gridding.real_bytes() / 4.0;
  const double rate = gridding.precision == Precision::fp32 ? limits.fp32_per_cycle : limits.fp64_per_cycle;
  const auto threads = static_cast<double>(round_up(pencils.threads(), limits.subgroup));
  const double depth = pencils.depth.size;
  const double columns = patch.vectors * patch.rows;

  // All that follows is for one point. A step is a plane that enters or leaves the patch.
  const double crowd = std::max(points, 1.0) * depth / static_cast<double>(pencils.keys()) / patch.chunks;
  const double steps = depth * (-std::expm1(-crowd) / crowd + 1.0 / 1024);
  const double products = pencils.sums() + (gridding.rank > 2 ? columns : 0) + patch.vectors;
  const double taps = gridding.rank * gridding.bell.width * (gridding.bell.usual_degree() / 2.0 + 2) *
                      std::max(1.0, 1.0 * limits.subgroup / staging.points);
  const double math = (threads * products + taps) / rate;
  const double loads = 2 + (depth + patch.rows) * words / 4 + patch.vectors * (spreads ? 1 : 3);
  const double moves = steps * (columns * 8 + 40);
  const double issue = (threads * (products + loads + 8 + moves) + taps + 200) / limits.fp32_per_cycle;
  const double shared = threads / limits.banks * limits.shared_slowness *
                        (2 + (depth + patch.rows) * words / 2 + patch.vectors * (spreads ? 1 : 2 * words));

  // Spreading passes over cells that stayed zero.
  const double area = pencils.lanes.size * pencils.rows.size;
  const double unused = spreads ? (1 - pencils.lanes.width * pencils.rows.width / area) / std::sqrt(1 + crowd) : 0;
  const double row_bytes = patch.lanes * gridding.cell_bytes() + 24;
  const double step_bytes = patch.vectors * pencils.rows.size * row_bytes * (1 - unused);
  const double grid =
      steps * step_bytes / (spreads ? atomic_speed * limits.bytes_per_cycle : limits.cache_bytes_per_cycle / 2);
  const double all_values = static_cast<double>(gridding.batch) * gridding.value_bytes() * points / patch.chunks;
  const double missed = std::max(1 - chunk_share * static_cast<double>(limits.cache_bytes) / all_values, 0.0);
  const double value_bytes = std::lerp<double>(gridding.value_bytes(), spreads ? stray_load : stray_store, missed);
  const double memory = (12 + 4 * words * gridding.rank + patch.vectors * value_bytes) / limits.bytes_per_cycle;

  const double waits = 3 * latency / staging.points + (spreads && !patch.is_coloured ? 0 : steps * latency);
  const double life = (words * products + moves + 60 + waits) / staging.resident_groups;

  const auto blocks = static_cast<double>(ceil_div(gridding.batch, patch.vectors));
  const double clearing = spreads ? static_cast<double>(gridding.cells()) * gridding.cell_bytes() : 0;
  const double launches = (spreads && patch.is_coloured ? 2 * pencils.colours() : 1) * limits.launch_cycles;
  return (blocks * points * hypotenuse({math, issue, shared, grid + memory, life}) / limits.units + launches) /
             static_cast<double>(gridding.batch) +
         clearing / limits.bytes_per_cycle / limits.units;
}

// Their vectors, colours and chunks are still to be set.
std::vector<Patch> shapes_of(const Gridding& gridding, const Limits& limits) {
  const int width = gridding.bell.width;
  const auto longest = [&](int axis) {
    return static_cast<int>(std::min<std::int64_t>(longest_side, gridding.extents[axis]));
  };
  std::vector<Patch> shapes;
  for (int lanes = width; lanes <= longest(gridding.rank - 1); ++lanes) {
    if (gridding.rank < 3) shapes.push_back({lanes});
    for (int rows = 1; gridding.rank == 3 && rows <= most_width; ++rows) {
      for (auto groups = static_cast<int>(ceil_div(width, rows)); groups * rows <= longest(1); ++groups) {
        shapes.push_back({lanes, groups, rows});
      }
    }
  }
  // With as many subgroups, one more lane would cost next to nothing.
  std::erase_if(shapes, [&](const Patch& shape) {
    const int threads = gridding.parts() * shape.row_groups * shape.lanes;
    const auto room = std::min<std::int64_t>(round_up(threads, limits.subgroup), limits.max_threads);
    return threads > room || (shape.lanes < longest(gridding.rank - 1) && threads + threads / shape.lanes <= room);
  });
  return shapes;
}

}  // namespace

Staging staging_of(const Gridding& gridding, bool spreads, const Limits& limits) {
  const Pencils pencils(gridding);
  const int threads = pencils.threads();
  const int bytes = gridding.real_bytes();
  const int vectors = gridding.patch.vectors;
  // Rows that are read in wide pieces are an odd number of those, and others an odd number of reals. So threads that
  // each write a row meet different banks.
  const auto in_pieces = [&](int reals) { return static_cast<int>(ceil_div(reals * bytes, 16) | 1) * 16 / bytes; };
  Staging staging{.lanes = pencils.lanes.size | 1,
                  .rows = gridding.rank > 2 ? in_pieces(pencils.rows.size) : 0,
                  .depth = gridding.rank > 1 ? in_pieces(pencils.depth.size) : 0,
                  .values = spreads ? (vectors * pencils.parts) | 1 : vectors * (threads | 1)};
  const int registers = static_cast<int>(round_up(registers_of(pencils, bytes, spreads), 8));
  const auto all_threads = static_cast<int>(round_up(threads, limits.subgroup));
  // Each quarter of a unit has its own registers.
  const int fitting = limits.registers_per_unit / 4 / (registers * limits.subgroup) * 4 * limits.subgroup;
  const int wanted = std::min(std::min(fitting, limits.threads_per_unit) / all_threads, limits.groups_per_unit);
  if (registers > limits.max_registers || wanted == 0) return staging;

  for (int points = std::bit_floor<unsigned>(std::min(threads, most_staged)); points > 0; points /= 2) {
    int team = spreads ? 1 : std::clamp(threads / (points * vectors), 1, 8);
    while (threads / pencils.parts % team != 0) --team;
    const int reals =
        staging.lanes + staging.rows + staging.depth + staging.values + (team > 1 ? 2 * team * vectors : 0);
    const std::int64_t shared = points * (reals * bytes + 4) + 6 * 16;
    if (shared > limits.tile_bytes) continue;
    staging.points = points;
    staging.team = team;
    staging.resident_groups = static_cast<int>(
        std::clamp<std::int64_t>(limits.shared_per_unit / (shared + limits.shared_overhead), 1, wanted));
    if (4 * staging.resident_groups >= 3 * wanted || points <= most_staged / 2) break;
  }
  return staging;
}

// On an H100, 10^7 points took 0.8 to 2 ms more than a copy of them, nearly all in accesses to random places.
double sorting_cycles(const Gridding& gridding, double points, const Limits& limits) {
  return 10 * limits.launch_cycles + points * (130 + 130 * gridding.rank) / limits.bytes_per_cycle / limits.units;
}

Priced cheapest_patch(const Gridding& gridding, double points, const Limits& limits) {
  const bool has_atomics = gridding.precision == Precision::fp32 ? limits.accumulates_fp32 : limits.accumulates_fp64;
  const double chunk_points = std::max(chunk_share * static_cast<double>(limits.cache_bytes) /
                                           static_cast<double>(gridding.batch * gridding.value_bytes()),
                                       1.0);
  Priced best{never};
  Gridding tried = gridding;
  const auto consider = [&](const Patch& patch) {
    tried.patch = patch;
    const Pencils pencils(tried);
    if (std::max(pencils.keys(), pencils.sorting_keys()) > most_numbered) return;
    const double own = cycles_of(tried, points, gridding.spreads, limits);
    if (own >= best.cycles) return;
    const double both =
        gridding.has_adjoint ? std::lerp(own, cycles_of(tried, points, !gridding.spreads, limits), adjoint_share) : own;
    if (both < best.cycles) best = {both, patch};
  };
  for (Patch patch : shapes_of(gridding, limits)) {
    patch.is_coloured = gridding.may_spread() && (gridding.is_reproducible || !has_atomics);
    for (patch.vectors = 1; patch.vectors <= std::min<std::int64_t>(gridding.batch, 8); ++patch.vectors) {
      consider(patch);
      if (patch.is_coloured || points <= chunk_points || points > 64 * chunk_points) continue;
      Patch chunked = patch;
      chunked.chunk_points = static_cast<std::int64_t>(chunk_points);
      chunked.chunks = static_cast<int>(std::ceil(points / chunk_points));
      consider(chunked);
    }
  }
  return best;
}

}  // namespace loomfft::nufft
