#include "nufft/box.hpp"

#include <algorithm>

#include "cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nufft/box.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace loomfft::nufft::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

#define LOOM_UNROLL _Pragma("GCC unroll 8")

template <class Real>
class Loops {
 public:
  static void spread(const BoxShape<Real>& shape, const Block<Real>& block, Real* box) {
    Loops loops(shape, block);
    loops.in_strips(loops.span_,
                    [&](auto count, int first) HWY_ATTR { loops.template spread_strip<count>(first, box); });
  }

  static void interpolate(const BoxShape<Real>& shape, Block<Real>& block, const Real* box) {
    Loops loops(shape, block);
    for (int vector = 0; vector < block.vectors; ++vector) {
      HWY_ALIGN std::array<std::array<Real, sum_lanes>, block_points> sums{};
      loops.in_strips(loops.span_, [&](auto count, int first) HWY_ATTR {
        loops.template interpolate_strip<count>(first, box + vector * shape.vector_stride, sums.data());
      });
      for (int point = 0; point < block.points; ++point) {
        std::array<Real, 2> parts{};
        for (int lane = 0; lane < sum_lanes; ++lane) parts[lane % 2] += sums[point][lane];
        block.values[vector][point] = shape.parts == 2 ? parts : std::array<Real, 2>{parts[0] + parts[1]};
      }
    }
  }

  static void add(const Real* from, std::int64_t count, Real* to) {
    std::int64_t i = 0;
    for (; i + lanes <= count; i += lanes) hn::StoreU(hn::Add(hn::LoadU(d, from + i), hn::LoadU(d, to + i)), d, to + i);
    for (; i < count; ++i) to[i] += from[i];
  }

 private:
  static constexpr hn::CappedTag<Real, most_lanes> d{};
  static constexpr int lanes = hn::MaxLanes(d);
  static constexpr int sum_lanes = std::max(lanes, 2);
  // A strip is as much of a row as stays in registers.
  static constexpr int longest_strip = std::min(8, 2 * most_width / lanes);
  using Vector = hn::Vec<decltype(d)>;

  template <int count = longest_strip, class Body>
  static HWY_INLINE void in_strips(int vectors, const Body& body, int first = 0) {
    for (; vectors - first >= count; first += count) body(std::integral_constant<int, count>(), first);
    if constexpr (count > 1) in_strips<count - 1>(vectors, body, first);
  }

  // Rows start at an aligned place if that takes no more vectors.
  Loops(const BoxShape<Real>& shape, const Block<Real>& block)
      : shape_(shape), block_(block), span_((shape.row_taps.reals + lanes - 1) / lanes) {
    const bool aligns = shape.row_taps.reals + lanes - shape.parts <= span_ * lanes;
    for (int point = 0; point < block.points; ++point) {
      const auto [plane, row, cell] = block.starts[point];
      shifts_[point] = aligns ? cell * shape.parts % lanes : 0;
      origins_[point] = row * shape.row_stride + cell * shape.parts - shifts_[point];
      first_plane_ = std::min<int>(first_plane_, plane);
      end_plane_ = std::max(end_plane_, plane + planes_);
    }
    in_strips(span_, [&](auto count, int first) HWY_ATTR { evaluate<count>(shape.row_taps, 2, first); });
    for (int side = most_axes - shape.rank; side < 2; ++side) {
      in_strips((shape.width + lanes - 1) / lanes,
                [&](auto count, int first) HWY_ATTR { evaluate<count>(shape.taps, side, first); });
    }
    for (int side = 0; side < most_axes - shape.rank; ++side) {
      for (int point = 0; point < block.points; ++point) weights_of(side, point)[0] = 1;
    }
  }

  Real* weights_of(int side, int point) { return side == 2 ? along_rows_[point].data() : across_[side][point].data(); }

  template <int count>
  HWY_NOINLINE void evaluate(const TapTable<Real>& table, int side, int first) {
    for (int point = 0; point < block_.points; ++point) {
      const Vector offset = hn::Set(d, block_.offsets[side][point]);
      const Real* row = table.rows.data() + most_lanes + first * lanes - (side == 2 ? shifts_[point] : 0);
      Vector sums[count];
      LOOM_UNROLL for (int i = 0; i < count; ++i) sums[i] = hn::LoadU(d, row + i * lanes);
      for (int term = 1; term < table.terms; ++term) {
        row += TapTable<Real>::stride;
        LOOM_UNROLL for (int i = 0; i < count; ++i) sums[i] =
            hn::MulAdd(sums[i], offset, hn::LoadU(d, row + i * lanes));
      }
      LOOM_UNROLL for (int i = 0; i < count; ++i) hn::Store(sums[i], d, weights_of(side, point) + (first + i) * lanes);
    }
  }

  // One plane at a time, which the first-level cache holds.
  template <class Visit>
  HWY_INLINE void for_planes(int first, const Visit& visit) {
    for (int plane = first_plane_; plane < end_plane_; ++plane) {
      for (int point = 0; point < block_.points; ++point) {
        const int tap = plane - block_.starts[point][0];
        if (tap < 0 || tap >= planes_) continue;
        visit(point, across_[0][point][tap], plane * shape_.plane_stride + origins_[point] + first * lanes);
      }
    }
  }

  static HWY_INLINE Vector repeated(const std::array<Real, 2>& value, int parts, int first) {
    if constexpr (lanes == 1) return hn::Set(d, value[first % parts]);
    return hn::OddEven(hn::Set(d, value[parts - 1]), hn::Set(d, value[0]));
  }

  template <int count>
  HWY_NOINLINE void spread_strip(int first, Real* box) {
    const std::int64_t stride = shape_.row_stride;
    const int rows = rows_;
    for (int vector = 0; vector < block_.vectors; ++vector, box += shape_.vector_stride) {
      for_planes(first, [&](int point, Real weight, std::int64_t start) HWY_ATTR {
        Vector weights[count];
        LOOM_UNROLL for (int i = 0; i < count; ++i) {
          const Vector value = repeated(block_.values[vector][point], shape_.parts, lanes == 1 ? first + i : 0);
          weights[i] =
              hn::Mul(hn::Mul(value, hn::Set(d, weight)), hn::Load(d, &along_rows_[point][(first + i) * lanes]));
        }
        Real* cells = box + start;
        for (int row = 0; row < rows; ++row, cells += stride) {
          const Vector factor = hn::Set(d, across_[1][point][row]);
          LOOM_UNROLL for (int i = 0; i < count; ++i) {
            hn::StoreU(hn::MulAdd(weights[i], factor, hn::LoadU(d, cells + i * lanes)), d, cells + i * lanes);
          }
        }
      });
    }
  }

  template <int count>
  HWY_NOINLINE void interpolate_strip(int first, const Real* box, std::array<Real, sum_lanes>* totals) {
    const std::int64_t stride = shape_.row_stride;
    const int rows = rows_;
    for_planes(first, [&](int point, Real weight, std::int64_t start) HWY_ATTR {
      Vector sums[count];
      LOOM_UNROLL for (int i = 0; i < count; ++i) sums[i] = hn::Zero(d);
      const Real* cells = box + start;
      for (int row = 0; row < rows; ++row, cells += stride) {
        const Vector factor = hn::Set(d, across_[1][point][row]);
        LOOM_UNROLL for (int i = 0; i < count; ++i) sums[i] =
            hn::MulAdd(hn::LoadU(d, cells + i * lanes), factor, sums[i]);
      }
      LOOM_UNROLL for (int i = 0; i < count; ++i) {
        sums[i] = hn::Mul(sums[i], hn::Load(d, &along_rows_[point][(first + i) * lanes]));
        if (lanes > 1 && i > 0) sums[i] = hn::Add(sums[i], sums[i - 1]);
        if (lanes > 1 && i + 1 < count) continue;
        Real* total = &totals[point][lanes == 1 ? (first + i) % 2 : 0];
        hn::Store(hn::MulAdd(sums[i], hn::Set(d, weight), hn::Load(d, total)), d, total);
      }
    });
  }

  const BoxShape<Real>& shape_;
  const Block<Real>& block_;
  int span_;  // the vectors that a point covers of a row
  int planes_ = shape_.rank > 2 ? shape_.width : 1;
  int rows_ = shape_.rank > 1 ? shape_.width : 1;
  int first_plane_ = INT32_MAX;
  int end_plane_ = 0;
  std::array<int, block_points> shifts_;
  std::array<std::int64_t, block_points> origins_;  // within a plane
  HWY_ALIGN std::array<std::array<Real, 2 * most_width>, block_points> along_rows_;
  HWY_ALIGN std::array<std::array<std::array<Real, most_width>, block_points>, 2> across_;
};

#undef LOOM_UNROLL

}  // namespace

BoxLoops<float> float_loops() { return {Loops<float>::spread, Loops<float>::interpolate, Loops<float>::add}; }
BoxLoops<double> double_loops() { return {Loops<double>::spread, Loops<double>::interpolate, Loops<double>::add}; }

}  // namespace loomfft::nufft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loomfft::nufft {

HWY_EXPORT(float_loops);
HWY_EXPORT(double_loops);

template <>
BoxLoops<float> box_loops() {
  return HWY_DYNAMIC_DISPATCH(float_loops)();
}
template <>
BoxLoops<double> box_loops() {
  return HWY_DYNAMIC_DISPATCH(double_loops)();
}

}  // namespace loomfft::nufft
#endif
