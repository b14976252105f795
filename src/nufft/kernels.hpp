// The GPU's kernels. Each lists its buffers, and then its scalars.
//
// Sorted points are four arrays: `order` has each one's number among the caller's; `places` its key, and its first lane
// plus 256 times its first row in its patch; `offsets` a real for each axis, as Prolate::taps takes it; and `factors`,
// where there are phases, what interpolation multiplies by.
#pragma once

#include "core/limits.hpp"
#include "ir/kernel.hpp"
#include "nufft/gridding.hpp"

namespace loomfft::nufft {

// ---- Kernels with a thread for each item. Their first two scalars are the launch's first group and the items. ----

inline int item_threads(const Limits& limits) { return std::min(limits.max_threads, 256); }
inline std::int64_t most_groups(const Limits& limits) { return std::min<std::int64_t>(limits.max_groups, INT32_MAX); }

// words; words in all. An item is cleared_words of them.
inline constexpr int cleared_words = 8;
ir::Kernel clear_kernel(const Limits& limits);

// Each axis's coordinates, maps, counts, keys, ranks; each axis's stride. A point gets its sorting key, and a rank
// among those with that key by counting them.
ir::Kernel count_kernel(const Gridding& gridding, const Limits& limits);
// Each axis's coordinates, maps, order, places, offsets, and factors if there are any; each axis's stride.
ir::Kernel record_kernel(const Gridding& gridding, const Limits& limits);

// keys, ranks, each key's start, order.
ir::Kernel place_kernel(const Limits& limits);
// source, target; stride. Item i is source[i stride].
ir::Kernel sample_kernel(ir::Type type, const Limits& limits);

// Each axis's coordinates, maps, values, grid; each axis's stride, the vectors. It interpolates at unsorted points. Its
// limits are Gather::limits.
ir::Kernel gather_kernel(const Gridding& gridding, const Limits& limits);

// One pass of a stable sort, whose items are runs of points. The table has each digit's count, or start, for each run.
inline constexpr int digit_bits = 4;
inline constexpr int digit_values = 1 << digit_bits;
inline constexpr int run_points = 64;
// keys, table; points, the digit's lowest bit.
ir::Kernel digit_count_kernel(const Limits& limits);
// keys, table, order, new keys, new order; likewise. The first pass does not read its order.
ir::Kernel digit_place_kernel(const Limits& limits);

// ---- The others. ----

// coordinates, findings; points, stride, groups. A work group finds its least and its greatest coordinate, and the
// number of its first one that is not finite, or INT32_MAX.
struct Findings {
  std::array<std::uint32_t, 2> least;  // a float has only the first word
  std::array<std::uint32_t, 2> greatest;
  std::int32_t first_bad;
};
ir::Kernel survey_kernel(Precision precision, const Limits& limits);

// order, places, offsets, factors if there are any, values, grid, and carries if they spread in colours; the first
// point, the end, the share of a work group, the points in all, the vectors. Neighbouring work groups take one share,
// each for Patch::vectors of Gridding::batch.
inline constexpr int largest_share = 2048;
ir::Kernel spread_kernel(const Gridding& gridding, const Limits& limits);
ir::Kernel interpolate_kernel(const Gridding& gridding, const Limits& limits);
// With colours, a work group leaves its last patch as a carry. This adds those, with a work group for each of their
// planes.
ir::Kernel carry_kernel(const Gridding& gridding, const Limits& limits);

}  // namespace loomfft::nufft
