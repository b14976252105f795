#include "core/problem.hpp"

#include <algorithm>
#include <array>

namespace loomfft {
namespace {

Layout default_layout(const Problem& problem, Side side) {
  const auto layout_if = [](bool is_complex) { return is_complex ? Layout::interleaved : Layout::real; };
  if (side == Side::output && problem.store) return layout_if(problem.store->gives_complex);
  if (problem.has(AxisKind::real_dft)) return layout_if((side == Side::output) != problem.inverse);
  if (problem.has(AxisKind::dft)) return Layout::interleaved;
  if (side == Side::output && problem.load) return layout_if(problem.load->gives_complex);
  // Across an expression, one side says nothing of the other.
  const GivenFormat& other = side == Side::input ? problem.output : problem.input;
  if (other.layout && !problem.load && !problem.store) return *other.layout;
  return layout_if(std::ranges::none_of(problem.axes, is_cosine_or_sine, &Axis::kind));
}

}  // namespace

std::int64_t Problem::item_elements() const {
  std::int64_t elements = 1;
  for (std::size_t i = counted() ? 1 : 0; i < axes.size(); ++i) {
    const std::optional<Blocks> blocks = round_trip ? round_trip->blocks[i] : std::nullopt;
    elements *= axes[i].extent * (blocks ? blocks->count : 1);
  }
  return elements;
}

const char* name_of(AxisKind kind) {
  return std::array{"DFT",    "batch", "real DFT", "DCT-I",   "DCT-II", "DCT-III",
                    "DCT-IV", "DST-I", "DST-II",   "DST-III", "DST-IV"}[static_cast<std::size_t>(kind)];
}

std::int64_t Axis::period() const {
  if (!is_cosine_or_sine(kind)) return kind == AxisKind::batch ? 1 : extent;
  return 2 * (extent + (kind == AxisKind::dct1 ? -1 : kind == AxisKind::dst1 ? 1 : 0));
}

DoubleDouble Problem::period() const {
  DoubleDouble result = 1;
  for (const Axis& axis : axes) result = result * static_cast<double>(axis.period());
  return result;
}

bool Problem::has(AxisKind kind) const { return std::ranges::find(axes, kind, &Axis::kind) != axes.end(); }

Format Problem::format(Side side) const {
  const GivenFormat& given = side == Side::input ? input : output;
  return {given.storage.value_or(default_storage(precision)),
          given.layout ? *given.layout : default_layout(*this, side)};
}

bool Problem::counted() const {
  const Axis& first = axes.front();
  const bool has_own_filters = has_filter() && round_trip->filter_varies.front();
  return first.kind == AxisKind::batch && !has_own_filters && first.input_window.count == 0 &&
         first.output_window.count == 0;
}

bool Problem::is_complex(Side side) const {
  if (side == Side::input && load) return load->gives_complex;
  if (side == Side::output && store) return store->scope.x_is_complex;
  return format(side).layout != Layout::real;
}

std::int64_t Problem::whole_extent(Side side, std::size_t axis) const {
  const bool is_spectrum =
      purpose == Purpose::filter_from_spectrum || (!round_trip && (side == Side::input) == inverse);
  return axes[axis].kind == AxisKind::real_dft && is_spectrum ? axes[axis].extent / 2 + 1 : axes[axis].extent;
}

std::int64_t Problem::extent(Side side, std::size_t axis) const {
  const Window& window = axes[axis].window(side);
  const std::int64_t whole = whole_extent(side, axis);
  if (window.count == 0) return whole;
  return window.packing == Packing::in_full ? std::min(window.start + window.count, whole) : window.count;
}

}  // namespace loomfft
