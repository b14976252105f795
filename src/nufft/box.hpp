// The CPU spreads into a box of cells that the cache holds, and interpolates from a copy of one. These are the SIMD
// loops over one box. Its three sides are the grid's last axes, with a side of one cell for each axis that is lacking.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "nufft/gridding.hpp"

namespace loomfft::nufft {

// The most points and vectors that a call takes, and the most reals of a SIMD vector.
inline constexpr int block_points = 64;
inline constexpr int box_vectors = 4;
inline constexpr int most_lanes = 16;

// Prolate::taps, as a row for each power from the highest down. A row has each tap `copies` times, amid zeros.
template <class Real>
struct TapTable {
  static constexpr int stride = 2 * most_width + 2 * most_lanes;

  TapTable(const std::vector<Polynomial>& taps, int copies)
      : terms(static_cast<int>(taps.front().size())),
        reals(static_cast<int>(taps.size()) * copies),
        rows(terms * stride) {
    for (int term = 0; term < terms; ++term) {
      for (int i = 0; i < reals; ++i)
        rows[term * stride + most_lanes + i] = static_cast<Real>(taps[i / copies].end()[-1 - term]);
    }
  }

  int terms;
  int reals;
  std::vector<Real> rows;
};

template <class Real>
struct BoxShape {
  int rank;
  int width;
  int parts;
  // In reals. Rows are aligned, and have room for a SIMD vector beyond their cells.
  std::int64_t row_stride;
  std::int64_t plane_stride;
  std::int64_t vector_stride;
  TapTable<Real> taps;
  TapTable<Real> row_taps;  // for each part
};

template <class Real>
struct Block {
  int points;
  int vectors;
  std::array<std::array<std::uint16_t, most_axes>, block_points> starts;  // each one's first cell in the box
  std::array<std::array<Real, block_points>, most_axes> offsets;
  std::array<std::array<std::array<Real, 2>, block_points>, box_vectors> values;
};

template <class Real>
struct BoxLoops {
  void (*spread)(const BoxShape<Real>& shape, const Block<Real>& block, Real* box);
  void (*interpolate)(const BoxShape<Real>& shape, Block<Real>& block, const Real* box);
  void (*add)(const Real* from, std::int64_t count, Real* to);
};

// Those for this processor.
template <class Real>
BoxLoops<Real> box_loops();

}  // namespace loomfft::nufft
