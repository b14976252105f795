#include "nufft/box_points.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

#include "cpu/threads.hpp"

namespace loomfft::nufft {
namespace {

// Enough points to pay for clearing and adding their box, and few enough that clustered ones keep all threads busy.
constexpr std::int64_t longest_run = 1 << 13;

template <class Real>
struct Place {
  std::int64_t key;
  BoxPoint point;
  std::array<Real, most_axes> offsets;
};

template <class Real>
class Placer {
 public:
  Placer(const Gridding& gridding, const Boxes& boxes, const Coordinates& points, const AxisMaps& maps)
      : gridding_(gridding), boxes_(boxes), points_(points), maps_(maps) {
    for (int axis = 0; axis < gridding_.rank; ++axis) leads_[axis] = gridding_.lead(axis);
    if (gridding_.corrected) corrections_ = Prolate(*gridding_.corrected).corrections(gridding_.precision);
  }

  [[nodiscard]] Place<Real> place(std::int64_t point) const {
    Place<Real> place{};
    std::array<std::uint32_t, most_axes> starts{};
    for (int axis = 0, side = most_axes - gridding_.rank; side < most_axes; ++axis, ++side) {
      const Turn turn = maps_[axis].place(points_.on_host(gridding_.precision, axis, point)) + leads_[axis];
      const Turn cells = static_cast<std::uint64_t>(boxes_.extents[side]);
      const Turn scaled = (turn >> 64) * cells + (static_cast<std::uint64_t>(turn) * cells >> 64);
      const auto cell = static_cast<std::uint32_t>(scaled >> 64);
      const int bits = boxes_.bin_bits[side];
      place.offsets[side] = static_cast<Real>(2 * centred((scaled << 64) + half_turn));
      place.key = place.key * boxes_.counts[side] + (cell >> bits);
      starts[side] = cell & ((1U << bits) - 1);
    }
    place.key = place.key * boxes_.bins[0] + starts[0];
    place.point = {static_cast<std::int32_t>(point), static_cast<std::uint8_t>(starts[0]),
                   static_cast<std::uint8_t>(starts[1]), static_cast<std::uint16_t>(starts[2])};
    return place;
  }

  [[nodiscard]] std::array<Real, 2> factor(std::int64_t point) const {
    Turn phase = 0;
    double size = 1;
    for (int axis = 0; axis < gridding_.rank; ++axis) {
      const double x = points_.on_host(gridding_.precision, axis, point);
      phase += maps_[axis].phase(x);
      if (!gridding_.corrected) continue;
      const double frequency = centred(maps_[axis].place(x)) * gridding_.corrected->upsampling;
      size *= value_at(corrections_, 8 * frequency * frequency - 1);
    }
    const std::complex<Real> factor(std::polar(size, 2 * std::numbers::pi * centred(phase)));
    return {factor.real(), factor.imag()};
  }

 private:
  const Gridding& gridding_;
  const Boxes& boxes_;
  const Coordinates& points_;
  const AxisMaps& maps_;
  std::array<Turn, most_axes> leads_{};
  Polynomial corrections_;
};

// A counting sort, which keeps the order of equals whatever the number of threads.
template <class Real>
void sort_by_counting(const Gridding& gridding, const Coordinates& points, const AxisMaps& maps, Sorted& sorted) {
  const Boxes boxes(gridding);
  const std::int64_t point_bytes = BoxPoint::bytes(gridding);
  const std::int64_t planes = boxes.bins[0];
  const std::int64_t keys = product(boxes.counts) * planes;
  const std::int64_t slices =
      std::clamp<std::int64_t>(points.count / std::max(keys, longest_run), 1, cpu::core_count());
  const std::int64_t slice = ceil_div(points.count, slices);
  std::vector<std::int32_t> starts(slices * keys);
  const Placer<Real> placer(gridding, boxes, points, maps);
  cpu::parallel_for(points.count, slice, [&](std::int64_t begin, std::int64_t end) {
    std::int32_t* counts = &starts[begin / slice * keys];
    for (std::int64_t point = begin; point < end; ++point) ++counts[placer.place(point).key];
  });
  std::int32_t total = 0;
  for (std::int64_t box = 0; box < keys / planes; ++box) {
    const std::int64_t begin = total;
    for (std::int64_t key = box * planes; key < (box + 1) * planes; ++key) {
      for (std::int64_t i = 0; i < slices; ++i) total += std::exchange(starts[i * keys + key], total);
    }
    const std::int64_t runs = ceil_div(total - begin, longest_run);
    for (std::int64_t i = 0; i < runs; ++i) {
      sorted.runs.push_back({begin + (total - begin) * i / runs, begin + (total - begin) * (i + 1) / runs, box});
    }
  }
  cpu::parallel_for(points.count, slice, [&](std::int64_t begin, std::int64_t end) {
    std::int32_t* next = &starts[begin / slice * keys];
    for (std::int64_t point = begin; point < end; ++point) {
      const Place<Real> place = placer.place(point);
      BoxPoint& record = BoxPoint::at(sorted, next[place.key]++ * point_bytes) = place.point;
      std::copy_n(place.offsets.end() - gridding.rank, gridding.rank, record.reals<Real>());
      if (gridding.has_phases) std::ranges::copy(placer.factor(point), record.reals<Real>() + gridding.rank);
    }
  });
}

}  // namespace

void sort_by_box(const Gridding& gridding, const Coordinates& points, const AxisMaps& maps, Sorted& sorted) {
  const auto sort = gridding.precision == Precision::fp32 ? sort_by_counting<float> : sort_by_counting<double>;
  sort(gridding, points, maps, sorted);
}

}  // namespace loomfft::nufft
