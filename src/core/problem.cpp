#include "core/problem.hpp"

#include <algorithm>

#include "core/checks.hpp"
#include "core/error.hpp"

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

// Nothing where both arrays are what the precision alone implies.
std::string describe_formats(const Problem& problem) {
  const Format input = problem.format(Side::input);
  const Format output = problem.format(Side::output);
  const Format usual{native_storage(problem.precision), Layout::interleaved};
  if (input == usual && output == usual && !problem.intermediate && !problem.may_overwrite_input) return "";
  return fmt::format(
      "  from {} {}{} to {} {}{}\n", name_of(input.layout), name_of(input.storage),
      problem.may_overwrite_input ? ", which may be overwritten," : "", name_of(output.layout), name_of(output.storage),
      problem.intermediate ? fmt::format(", with {} between passes", name_of(*problem.intermediate)) : "");
}

std::string describe_window(const Window& window, Side side) {
  if (window.count == 0) return "";
  constexpr std::array packings{"", ", closed up", ", in full"};
  return fmt::format("; {} of {} from {}{}", name_of(side), window.count, window.start,
                     packings[static_cast<std::size_t>(window.packing)]);
}

std::string describe_axis(const Problem& problem, std::size_t i) {
  const Axis& axis = problem.axes[i];
  std::string text = fmt::format("  axis {}: {} of {}, strides {} in and {} out", i, name_of(axis.kind), axis.extent,
                                 axis.input_stride, axis.output_stride);
  if (problem.round_trip && axis.kind == AxisKind::batch) {
    if (axis.input_window.count == 1) text += "; one input for all";
    if (axis.output_window.count == 1) text += "; summed";
    return text + '\n';
  }
  text += describe_window(axis.input_window, Side::input) + describe_window(axis.output_window, Side::output);
  if (!problem.round_trip) return text + '\n';
  if (const std::optional<Blocks>& blocks = problem.round_trip->blocks[i]; blocks && blocks->hop > 0) {
    text +=
        fmt::format("; {} {} with a hop of {}", blocks->count, blocks->count == 1 ? "block" : "blocks", blocks->hop);
  }
  return text + '\n';
}

const char* what_it_makes(const Problem& problem) {
  if (problem.round_trip) return "round trip";
  if (problem.purpose == Purpose::filter_from_taps) return "filter from taps";
  if (problem.purpose == Purpose::filter_from_spectrum) return "filter from a spectrum";
  return problem.inverse ? "inverse transform" : "forward transform";
}

std::string describe_expression(const std::optional<Expression>& expression) {
  return expression ? fmt::format("  {}: {}\n", expression->scope.argument, expression->text) : "";
}

std::string describe_product(const RoundTrip& trip) {
  std::string text = fmt::format("  the spectrum is scaled by {}", trip.forward_scale.high);
  if (trip.conjugates_input) text += ", conjugated";
  if (!trip.filter_varies.empty()) {
    text += trip.conjugates_filter ? ", multiplied by the conjugate of the filter's" : ", multiplied by the filter's";
  }
  return text + (trip.normalizes ? ", normalised\n" : "\n") + describe_expression(trip.between);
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

std::string describe(const Problem& problem) {
  std::string text = fmt::format("{} {}, {}, scaled by {}{}\n", name_of(problem.precision), what_it_makes(problem),
                                 problem.in_place ? "in place" : "out of place", problem.scale.high,
                                 problem.orthogonal ? ", with orthogonal end points" : "");
  text += describe_formats(problem);
  for (std::size_t i = 0; i < problem.axes.size(); ++i) text += describe_axis(problem, i);
  text += describe_expression(problem.load);
  if (problem.round_trip) text += describe_product(*problem.round_trip);
  return text + describe_expression(problem.store);
}

}  // namespace loomfft
