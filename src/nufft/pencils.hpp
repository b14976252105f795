// The geometry of a GPU's patches. A patch's lanes lie along the last axis, and its rows along the middle one of three.
// Its depth is the bell's width, along the first axis of two or three, where it slides. The points whose bells fit in
// it all along that axis are a pencil.
#pragma once

#include "nufft/gridding.hpp"

namespace loomfft::nufft {

// The lanes, the rows or the depth. One that the grid lacks has one cell.
struct PatchSide {
  int axis = -1;
  std::int64_t extent = 1;
  int width = 1;  // of the bell
  int size = 1;   // of the patch

  // How many first cells the points of a pencil may have, and how many pencils lie side by side.
  [[nodiscard]] int bin() const { return size - width + 1; }
  [[nodiscard]] std::int64_t pencils() const { return ceil_div(extent, bin()); }

  // The patches of pencils a period apart do not overlap. Each pencil after the last whole period has its own colour.
  [[nodiscard]] int period() const { return static_cast<int>(ceil_div(size, bin())); }
  [[nodiscard]] std::int64_t periods() const { return std::max<std::int64_t>(extent / bin() / period(), 1); }
  [[nodiscard]] int colours() const { return static_cast<int>(pencils() - (periods() - 1) * period()); }
};

struct Pencils {
  explicit Pencils(const Gridding& gridding) : patch(gridding.patch), parts(gridding.parts()) {
    const auto side = [&](int axis, int size) {
      return PatchSide{axis, gridding.extents[axis], gridding.bell.width, size};
    };
    lanes = side(gridding.rank - 1, patch.lanes);
    if (gridding.rank > 2) rows = side(1, patch.row_groups * patch.rows);
    if (gridding.rank > 1) depth = side(0, gridding.bell.width);
  }

  [[nodiscard]] int threads() const { return parts * patch.lanes * patch.row_groups; }
  // Of one thread, while it spreads.
  [[nodiscard]] int sums() const { return patch.vectors * patch.rows * depth.size; }

  // A point's key is its pencil times the pitch, plus its first plane. So the keys of two pencils are never near.
  [[nodiscard]] std::int64_t pitch() const { return depth.extent + depth.size; }
  [[nodiscard]] std::int64_t keys() const { return lanes.pencils() * rows.pencils() * pitch(); }

  // Points are sorted by their chunk or their colour first. Those whose bells wrap around in depth have other colours.
  [[nodiscard]] int colours() const {
    return patch.is_coloured ? lanes.colours() * rows.colours() * std::min(depth.size, 2) : 1;
  }
  [[nodiscard]] std::int64_t keys_of_colour() const {
    return depth.extent * (patch.is_coloured ? lanes.periods() * rows.periods() : lanes.pencils() * rows.pencils());
  }
  [[nodiscard]] std::int64_t sorting_keys() const { return keys_of_colour() * colours() * patch.chunks; }

  Patch patch;
  int parts;
  PatchSide lanes;
  PatchSide rows;
  PatchSide depth;
};

}  // namespace loomfft::nufft
