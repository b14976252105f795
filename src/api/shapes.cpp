// The C interface's help with shapes: row-major strides, plans that take only a shape, and fast lengths.
#include <array>

#include "api/edge.hpp"
#include "api/problems.hpp"
#include "plan/fast_lengths.hpp"

namespace loomfft::api {
namespace {

template <class KindOf>
loom_status create_row_major(loom_device* device, int32_t rank, const int64_t* shape, const KindOf& kind_of,
                             loom_precision precision, loom_direction direction, loom_plan** plan) {
  std::array<loom_axis, max_rank> axes{};
  loom_status status = guarded([&] {
    require(plan, "plan") = nullptr;
    check_rank(rank);
    require(shape, "shape");
    for (int i = 0; i < rank; ++i) axes[i] = {.size = sizeof(loom_axis), .extent = shape[i], .kind = kind_of(i)};
  });
  if (status == LOOM_SUCCESS) status = loom_axes_set_row_major(axes.data(), rank, direction, LOOM_OUT_OF_PLACE);
  const loom_problem problem{sizeof problem, axes.data(), rank, precision, direction};
  return status == LOOM_SUCCESS ? loom_plan_create(device, &problem, plan) : status;
}

// The places along an axis of a row-major array, counted in that array's elements.
std::uint64_t room(const Problem& problem, Side side, std::size_t axis) {
  const auto own = [&](Side of) {
    const Window& window = problem.axes[axis].window(of);
    const bool is_whole = window.count == 0 || window.packing == Packing::in_full;
    return static_cast<std::uint64_t>(
        std::max<std::int64_t>(is_whole ? problem.whole_extent(of, axis) : window.count, 1));
  };
  if (!problem.in_place) return own(side);
  if (problem.axes[axis].kind != AxisKind::real_dft) return std::max(own(Side::input), own(Side::output));
  const Side real = problem.inverse ? Side::output : Side::input;
  const std::uint64_t pairs = std::max((own(real) + 1) / 2, own(problem.inverse ? Side::input : Side::output));
  return side == real ? 2 * pairs : pairs;
}

auto kind_of_type(loom_axis_kind first, std::int32_t type) {
  return [=](int /*axis*/) {
    if (type < 1 || type > 4) fail(Status::invalid_argument, "type is {}: give 1 to 4", type);
    return first + type - 1;
  };
}

}  // namespace
}  // namespace loomfft::api

using namespace loomfft;       // NOLINT(google-build-using-namespace)
using namespace loomfft::api;  // NOLINT(google-build-using-namespace)

loom_status loom_axes_set_row_major(loom_axis* axes, int32_t rank, loom_direction direction, loom_placement placement) {
  return guarded([&] {
    const Problem problem{.axes = read_axes(axes, rank, "axes"),
                          .inverse = read_is_inverse(direction),
                          .in_place = read_is_in_place(placement)};
    // These may wrap around for an impossible shape, which planning then refuses.
    std::uint64_t input_stride = 1;
    std::uint64_t output_stride = 1;
    for (int i = rank - 1; i >= 0; --i) {
      loom_axis& axis = store::item_of(axes, i);
      axis.input_stride = static_cast<std::int64_t>(input_stride);
      axis.output_stride = static_cast<std::int64_t>(output_stride);
      input_stride *= room(problem, Side::input, i);
      output_stride *= room(problem, Side::output, i);
    }
  });
}

loom_status loom_plan_create_dft(loom_device* device, int32_t rank, const int64_t* shape, loom_precision precision,
                                 loom_direction direction, loom_plan** plan) {
  const auto kind_of = [](int /*axis*/) { return LOOM_AXIS_DFT; };
  return create_row_major(device, rank, shape, kind_of, precision, direction, plan);
}

loom_status loom_plan_create_real_dft(loom_device* device, int32_t rank, const int64_t* shape, loom_precision precision,
                                      loom_direction direction, loom_plan** plan) {
  const auto kind_of = [&](int axis) { return axis == rank - 1 ? LOOM_AXIS_REAL_DFT : LOOM_AXIS_DFT; };
  return create_row_major(device, rank, shape, kind_of, precision, direction, plan);
}

loom_status loom_plan_create_dct(loom_device* device, int32_t rank, const int64_t* shape, int32_t type,
                                 loom_precision precision, loom_direction direction, loom_plan** plan) {
  return create_row_major(device, rank, shape, kind_of_type(LOOM_AXIS_DCT1, type), precision, direction, plan);
}

loom_status loom_plan_create_dst(loom_device* device, int32_t rank, const int64_t* shape, int32_t type,
                                 loom_precision precision, loom_direction direction, loom_plan** plan) {
  return create_row_major(device, rank, shape, kind_of_type(LOOM_AXIS_DST1, type), precision, direction, plan);
}

loom_status loom_plan_create_row_major(loom_device* device, int32_t rank, const int64_t* shape,
                                       const loom_axis_kind* kinds, loom_precision precision, loom_direction direction,
                                       loom_plan** plan) {
  const auto kind_of = [&](int axis) { return (&require(kinds, "kinds"))[axis]; };
  return create_row_major(device, rank, shape, kind_of, precision, direction, plan);
}

loom_status loom_next_fast_length(const loom_device* device, int64_t length, loom_axis_kind kind,
                                  loom_precision precision, int64_t* fast_length) {
  return guarded([&] {
    const Limits& limits = require(device, "device").open->device->info().limits;
    if (length < 1 || length > max_elements) fail(Status::invalid_argument, "length is {}: give 1 to 2^48", length);
    require(fast_length, "fast_length") =
        plan::next_fast_length(limits, length, read_kind(kind, "kind"), read_precision(precision));
  });
}
