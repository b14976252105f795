// How one set of points meets one periodic grid: what a Gridder is compiled for.
#pragma once

#include <optional>

#include "core/numbers.hpp"
#include "nufft/problem.hpp"
#include "nufft/prolate.hpp"
#include "nufft/turns.hpp"

namespace loomfft::nufft {

// The cells that a work group holds in its registers. A thread has one part of one lane, and of that `rows` rows, the
// whole depth, and `vectors` vectors.
struct Patch {
  int lanes = 1;
  int row_groups = 1;
  int rows = 1;
  int vectors = 1;
  // Patches add to the grid with plain loads and stores, one colour at a time. Otherwise with atomics.
  bool is_coloured = false;
  // Points are sorted within runs of `chunk_points`, whose values the cache holds. Runs that are `chunks` apart mix.
  std::int64_t chunk_points = 1;
  int chunks = 1;
  bool operator==(const Patch&) const = default;
};

struct Gridding {
  Precision precision = Precision::fp32;
  int rank = 1;
  Extents extents{1, 1, 1};
  Bell bell{};
  bool has_real_values = false;
  // Interpolation multiplies each point's value by a phase, and spreading by its conjugate. Both also correct for
  // another bell, if there is one, at the point's place as a frequency.
  bool has_phases = false;
  std::optional<Bell> corrected{};
  bool is_reproducible = false;
  // The transform's direction. Its adjoint has the other.
  bool spreads = true;
  bool has_adjoint = true;
  std::int64_t batch = 1;  // the most vectors at a time
  // On a GPU, a patch follows the sorted points. Or they stay as they are, and each gathers its own cells.
  Patch patch{};
  bool gathers = false;
  bool operator==(const Gridding&) const = default;

  [[nodiscard]] bool may_spread() const { return spreads || has_adjoint; }
  [[nodiscard]] bool may_interpolate() const { return !spreads || has_adjoint; }

  [[nodiscard]] int real_bytes() const { return bytes_of(native_storage(precision)); }
  // The reals of a cell, and the bytes of a cell and of a point's value.
  [[nodiscard]] int parts() const { return has_real_values && !has_phases ? 1 : 2; }
  [[nodiscard]] int cell_bytes() const { return parts() * real_bytes(); }
  [[nodiscard]] int value_bytes() const { return (has_real_values ? 1 : 2) * real_bytes(); }
  [[nodiscard]] std::int64_t cells() const { return product(extents); }

  // From a point's place to that of its bell's start, plus one cell: its first cell is the whole part of that.
  [[nodiscard]] Turn lead(int axis) const { return -(half_turn / extents[axis] * (bell.width - 2)); }
};

// What a coordinate means: a place on the grid, and with Gridding::has_phases a part of the point's phase.
struct AxisMap {
  TurnMap place{};
  TurnMap phase{};
};
using AxisMaps = std::array<AxisMap, most_axes>;

}  // namespace loomfft::nufft
