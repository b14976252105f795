// A trial in words.
#include <fmt/format.h>

#include "check/convolution.hpp"
#include "check/trial.hpp"

namespace loomfft::check {
namespace {

template <class Enum>
const char* name_in(const std::vector<const char*>& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

template <class Problem, class Which>
std::string describe_format(const char* word, const Problem& problem, Which array) {
  return fmt::format(" {} {} {}", word, short_name(layout_of(problem, array)), short_name(storage_of(problem, array)));
}

template <class Problem, class Which>
std::string describe_common(const Problem& problem, const std::string& what, Which input, Which output) {
  std::string text = fmt::format("{} {} {}{}{}", short_name(problem.precision), what,
                                 name_in({"out of place", "in place"}, problem.placement),
                                 describe_format("from", problem, input), describe_format("to", problem, output));
  if (problem.intermediate_storage == loom::Storage::by_default) return text;
  return text + fmt::format(" by way of {}", short_name(problem.intermediate_storage));
}

std::string describe(const char* side, const loom::Window& window) {
  if (window.start == 0 && window.count == 0) return "";
  return fmt::format(", {} window {} + {} {}", side, window.start, window.count,
                     name_in({"from its start", "closed up", "in full"}, window.packing));
}

std::string describe(const loom::Problem& problem) {
  std::string text =
      describe_common(problem, name_in({"forward", "inverse"}, problem.direction), Side::input, Side::output);
  if (problem.may_overwrite_input) text += ", may overwrite input";
  text += fmt::format(", scaling {}", name_in({"backward", "ortho", "forward", "none", "factor"}, problem.scaling));
  if (problem.scaling == loom::Scaling::factor) text += fmt::format(" {}", problem.factor);
  text += ", axes";
  for (const loom::Axis& axis : problem.axes) {
    text +=
        fmt::format(" [{} {}, strides {} {}{}{}]", short_name(axis.kind), axis.extent, axis.input_stride,
                    axis.output_stride, describe("input", axis.input_window), describe("output", axis.output_window));
  }
  return text;
}

std::string describe(const loom::ConvolutionProblem& problem) {
  const std::string mode = name_in({"full", "same", "valid", "causal", "circular"}, problem.mode);
  std::string text = describe_common(problem, mode + " convolution", Role::input, Role::output);
  text += problem.filter_form == loom::FilterForm::none
              ? " with no filter"
              : describe_format(name_in({"with taps of", "with a spectrum of"}, problem.filter_form), problem,
                                Role::filter);
  text += name_in({"", ", filter conjugated", ", input conjugated", ", both conjugated"}, problem.conjugation);
  text += fmt::format("{}, factors {} and {}, axes", problem.normalize ? ", normalized" : "", problem.forward_factor,
                      problem.inverse_factor);
  for (const loom::ConvolutionAxis& axis : problem.axes) {
    text += fmt::format(" [{} {} by {}, strides {} {} {}{}]", short_name(axis.kind), axis.input_extent,
                        axis.filter_extent, axis.input_stride, axis.filter_stride, axis.output_stride,
                        axis.padded_extent > 0 ? fmt::format(", padded to {}", axis.padded_extent) : "");
  }
  return text;
}

std::string describe(const loom::Expressions& expressions, const std::vector<double>& scalars) {
  std::string text;
  if (!expressions.load.empty()) text += fmt::format(", load \"{}\"", expressions.load);
  if (!expressions.between.empty()) text += fmt::format(", between \"{}\"", expressions.between);
  if (!expressions.store.empty()) text += fmt::format(", store \"{}\"", expressions.store);
  for (const loom::ExtraArray& array : expressions.arrays) {
    text += fmt::format(", {} of {} {} [shape {}{}{}]", array.name, short_name(array.layout), short_name(array.storage),
                        fmt::join(array.shape, " "), array.strides.empty() ? "" : ", strides ",
                        fmt::join(array.strides, " "));
  }
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    text += fmt::format(", {} = {}", expressions.scalar_names.at(i), scalars[i]);
  }
  return text;
}

}  // namespace

std::string describe(const Trial& trial) {
  std::string text = trial.nufft         ? describe(*trial.nufft)
                     : trial.convolution ? describe(*trial.convolution)
                                         : describe(trial.problem);
  text += describe(trial.expressions(), trial.formulas.scalars);
  if (trial.batch_count) text += fmt::format(", launched with {} items", *trial.batch_count);
  text += name_in({"", ", aligned margins", ", no margins"}, trial.margin);
  text += name_in({"", ", planes real first", ", planes imaginary first", ", planes alternating"}, trial.planes);
  if (trial.range) text += fmt::format(", values from {} to {}", trial.range->first, trial.range->second);
  if (trial.ignored) text += fmt::format(", {} in the ignored parts", *trial.ignored);
  return text + fmt::format(", data seed {}", trial.seed);
}

}  // namespace loomfft::check
