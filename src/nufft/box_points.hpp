// How the CPU keeps its points: sorted by the box of cells that they are spread into.
#pragma once

#include "nufft/gridder.hpp"

namespace loomfft::nufft {

// A box's sides. Each has `bin` first cells of points, and the rest of their width.
struct Boxes {
  explicit Boxes(const Gridding& gridding) {
    static constexpr std::array<std::array<int, most_axes>, most_axes> usual{{{0, 0, 10}, {0, 5, 5}, {5, 4, 4}}};
    bin_bits = usual[gridding.rank - 1];
    for (int side = 0; side < most_axes; ++side) {
      const int axis = side - most_axes + gridding.rank;
      extents[side] = axis < 0 ? 1 : gridding.extents[axis];
      widths[side] = axis < 0 ? 1 : gridding.bell.width;
      bins[side] = std::min<std::int64_t>(1 << bin_bits[side], extents[side]);
      sizes[side] = bins[side] + widths[side] - 1;
      counts[side] = ceil_div(extents[side], bins[side]);
    }
  }

  std::array<int, most_axes> bin_bits;
  Extents extents;
  Extents widths;
  Extents bins;
  Extents sizes;
  Extents counts;
};

// Its reals follow it: an offset for each axis, and with Gridding::has_phases its factor.
struct BoxPoint {
  std::int32_t number;  // among the caller's
  // Its first cell in its box.
  std::uint8_t plane;
  std::uint8_t row;
  std::uint16_t cell;

  template <class Real>
  Real* reals() {
    return reinterpret_cast<Real*>(this + 1);
  }

  // From one to the next.
  static std::int64_t bytes(const Gridding& gridding) {
    return std::int64_t{sizeof(BoxPoint)} + gridding.real_bytes() * (gridding.rank + (gridding.has_phases ? 2 : 0));
  }
  static BoxPoint& at(const Sorted& sorted, std::int64_t byte) {
    return *reinterpret_cast<BoxPoint*>(pointer_to(sorted.memory.address(byte)));
  }
};

// As Gridder::sort. Within a box, points go by plane.
void sort_by_box(const Gridding& gridding, const Coordinates& points, const AxisMaps& maps, Sorted& sorted);

}  // namespace loomfft::nufft
