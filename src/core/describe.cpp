// A problem in words.
#include <fmt/core.h>

#include <array>

#include "core/problem.hpp"
#include "core/words.hpp"

namespace loomfft {
namespace {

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
    text += fmt::format("; {} with a hop of {}", how_many(blocks->count, "block"), blocks->hop);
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
