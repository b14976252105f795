#include "core/convolution_checks.hpp"

#include <algorithm>

#include "core/checks.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"

namespace loomfft {
namespace {

void check_batch(const Convolution& convolution, std::size_t i) {
  const ConvolutionAxis& axis = convolution.axes[i];
  const std::int64_t n = axis.input_extent;
  const std::int64_t k = axis.filter_extent;
  if (axis.padded_extent != 0) {
    fail(Status::invalid_argument, "axes[{}].padded_extent is {}, but the axis is not transformed: leave it at zero", i,
         axis.padded_extent);
  }
  if (!axis.is_summed) {
    if (n == k || n == 1 || k == 1) return;
    fail(Status::invalid_argument,
         "axes[{}] is a batch with input_extent {} and filter_extent {}: make them equal, or one of them 1", i, n, k);
  }
  if (convolution.filter_form == FilterForm::none) {
    fail(Status::invalid_argument, "axes[{}] sums products, but there is no filter: give one, or make it a batch", i);
  }
  if (n != k) {
    fail(Status::invalid_argument, "axes[{}] is summed, with input_extent {} and filter_extent {}: make them equal", i,
         n, k);
  }
  if (n > max_summed) {
    fail(Status::unsupported,
         "axes[{}].input_extent is {}, but at most {} channels are summed along one axis: split it in two", i, n,
         max_summed);
  }
}

void check_cosine_or_sine(const Convolution& convolution, std::size_t i) {
  const ConvolutionAxis& axis = convolution.axes[i];
  if (convolution.mode != Mode::circular || convolution.filter_form != FilterForm::none) {
    fail(Status::invalid_argument,
         "axes[{}].kind is {}, which does not turn a convolution into a product: make it a DFT, or use the circular "
         "mode with `between` and no filter",
         i, name_of(axis.kind));
  }
  if (convolution.conjugates_input) {
    fail(Status::invalid_argument,
         "conjugation is set, but axes[{}].kind is {}: leave it out, and write conj(x) in `between`", i,
         name_of(axis.kind));
  }
  if (axis.kind == AxisKind::dct1 && axis.input_extent < 2) {
    fail(Status::invalid_argument, "axes[{}].input_extent is {}: a DCT-I needs at least 2", i, axis.input_extent);
  }
}

void check_transformed(const Convolution& convolution, std::size_t i) {
  const ConvolutionAxis& axis = convolution.axes[i];
  if (is_cosine_or_sine(axis.kind)) check_cosine_or_sine(convolution, i);
  if (convolution.mode != Mode::circular) {
    const std::int64_t least = axis.least_padded_extent(convolution.mode);
    if (axis.padded_extent == 0 || axis.padded_extent >= least) return;
    fail(Status::invalid_argument,
         "axes[{}].padded_extent is {}, so the result would wrap around: give at least {}, or zero", i,
         axis.padded_extent, least);
  }
  if (axis.filter_extent > axis.input_extent) {
    fail(Status::invalid_argument,
         "axes[{}].filter_extent is {}, but in circular mode it is at most the input_extent, {}: wrap the filter "
         "around, or choose another mode",
         i, axis.filter_extent, axis.input_extent);
  }
  if (axis.padded_extent != 0 && axis.padded_extent != axis.input_extent) {
    fail(Status::invalid_argument,
         "axes[{}].padded_extent is {}, but the circular mode does not pad: give the input_extent, {}, or zero", i,
         axis.padded_extent, axis.input_extent);
  }
}

void check_valid_mode(const std::vector<ConvolutionAxis>& axes) {
  std::optional<std::size_t> longer;
  std::optional<std::size_t> shorter;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (!axes[i].is_transformed() || axes[i].filter_extent == axes[i].input_extent) continue;
    (axes[i].filter_extent > axes[i].input_extent ? longer : shorter) = i;
  }
  if (!longer || !shorter) return;
  fail(Status::invalid_argument,
       "the mode is valid, but the filter is longer than the input on axes[{}] ({} > {}) and shorter on axes[{}] "
       "({} < {}): one must cover the other, so pad one, or choose another mode",
       *longer, axes[*longer].filter_extent, axes[*longer].input_extent, *shorter, axes[*shorter].filter_extent,
       axes[*shorter].input_extent);
}

// No padding that a plan may choose is beyond the power of two that holds the full result.
void check_padded_size(const Convolution& convolution) {
  Wide elements = 1;
  for (std::size_t i = 0; i < convolution.axes.size(); ++i) {
    const ConvolutionAxis& axis = convolution.axes[i];
    std::int64_t extent = std::max({axis.input_extent, axis.filter_extent, axis.padded_extent, std::int64_t{1}});
    if (axis.is_transformed() && axis.padded_extent == 0) {
      extent = power_of_two_from(axis.output_extent(Mode::full));
    }
    elements *= extent;
    if (elements <= max_elements) continue;
    fail(Status::invalid_argument,
         "axes[{}] may be padded to {}, which makes more than 2^48 elements: no memory holds that", i, extent);
  }
}

void check_without_filter(const Convolution& convolution) {
  if (!convolution.between) {
    fail(Status::invalid_argument, "there is neither a filter nor a `between` expression: give at least one");
  }
  if (convolution.conjugates_filter) {
    fail(Status::invalid_argument, "conjugation names the filter, but there is none: leave it out, or give a filter");
  }
  if (convolution.normalizes) {
    fail(Status::invalid_argument, "normalize is set, but there is no filter: write unit(x) in `between`");
  }
}

void check_types(const Convolution& convolution) {
  const Problem& common = convolution.common;
  const char* why = nullptr;
  if (common.is_complex(Side::input)) {
    why = common.load ? "load gives a complex number" : "input_layout is complex";
  } else if (filter_is_complex(convolution)) {
    why = convolution.filter_form == FilterForm::taps ? "filter_layout is complex" : "the spectrum is not halved";
  }
  std::optional<std::size_t> halved;
  for (std::size_t i = 0; i < convolution.axes.size(); ++i) {
    if (convolution.axes[i].kind != AxisKind::real_dft) continue;
    if (halved) {
      fail(Status::invalid_argument,
           "axes[{}].kind is a real DFT, as is that of axes[{}]: only one axis is halved, so make the others DFTs", i,
           *halved);
    }
    if (why != nullptr) {
      fail(Status::invalid_argument, "axes[{}].kind is a real DFT, but {}: make that real, or the axis a DFT", i, why);
    }
    halved = i;
  }
  check_output_layout(common, why != nullptr, why);
  if (convolution.between && convolution.between->gives_complex && !convolution.between->scope.x_is_complex) {
    fail(Status::invalid_argument,
         "between gives a complex number, but cosine and sine transforms of real data are real: take re() of it, or "
         "give a complex output_layout");
  }
}

// As for a transform, the strides of an empty batch are checked only if a launch brings items.
void check_strides(const Convolution& convolution) {
  if (const Strided filter = strided_filter(convolution); !filter.empty()) check_span(filter, "filter");
  Strided input = strided(convolution, Side::input);
  Strided output = strided(convolution, Side::output);
  if (is_counted(convolution) && input.extents[0] == 0) input.extents[0] = output.extents[0] = 1;
  if (output.empty()) return;
  check_span(input, "input");
  check_span(output, "output");
  if (convolution.axes.front().input_extent > 0) check_distinct(output, "output");
}

}  // namespace

void check_extents(const Convolution& convolution) {
  for (std::size_t i = 0; i < convolution.axes.size(); ++i) {
    const ConvolutionAxis& axis = convolution.axes[i];
    const auto check = [&](const char* name, std::int64_t extent, std::int64_t least) {
      if (extent >= least && extent <= max_elements) return;
      fail(Status::invalid_argument, "axes[{}].{}_extent is {}: give {} to 2^48", i, name, extent, least);
    };
    const std::int64_t least = axis.is_transformed() || axis.is_summed ? 1 : 0;
    check("input", axis.input_extent, least);
    check("filter", axis.filter_extent, least);
    check("padded", axis.padded_extent, 0);
  }
}

void check_axes(const Convolution& convolution) {
  check_extents(convolution);
  for (std::size_t i = 0; i < convolution.axes.size(); ++i) {
    (convolution.axes[i].is_transformed() ? check_transformed : check_batch)(convolution, i);
  }
  if (convolution.mode == Mode::valid) check_valid_mode(convolution.axes);
  check_padded_size(convolution);
}

void validate(const Convolution& convolution) {
  check_axes(convolution);
  if (convolution.filter_form == FilterForm::none) check_without_filter(convolution);
  check_types(convolution);
  check_storages(convolution.common);
  check_factor(convolution.forward_scale.high, "forward_factor", convolution.common.precision);
  check_factor(convolution.common.scale.high, "inverse_factor", convolution.common.precision);
  check_strides(convolution);
}

bool is_counted(const Convolution& convolution) {
  const ConvolutionAxis& first = convolution.axes.front();
  return !first.is_transformed() && first.filter_extent == 1;
}

bool filter_is_complex(const Convolution& convolution) {
  const auto& axes = convolution.axes;
  if (convolution.filter_form == FilterForm::none) return false;
  if (convolution.filter_form == FilterForm::spectrum && std::ranges::any_of(axes, &ConvolutionAxis::is_transformed)) {
    return std::ranges::find(axes, AxisKind::real_dft, &ConvolutionAxis::kind) == axes.end();
  }
  return convolution.filter.layout != Layout::real;
}

std::int64_t bins_of(const ConvolutionAxis& axis, Mode mode) {
  if (!axis.is_transformed()) return axis.output_extent(mode);
  return axis.kind == AxisKind::real_dft ? axis.padded_extent / 2 + 1 : axis.padded_extent;
}

Strided strided(const Convolution& convolution, Side side) {
  Strided result;
  for (const ConvolutionAxis& axis : convolution.axes) {
    if (side == Side::input) {
      result.add(axis.input_extent, axis.input_stride);
    } else {
      result.add(axis.output_extent(convolution.mode), axis.output_stride);
    }
  }
  return result;
}

Strided strided_filter(const Convolution& convolution) {
  Strided result;
  for (const ConvolutionAxis& axis : convolution.axes) {
    const bool has_bins = convolution.filter_form == FilterForm::spectrum && axis.is_transformed();
    result.add(has_bins ? bins_of(axis, convolution.mode) : axis.filter_extent, axis.filter_stride);
  }
  return result;
}

}  // namespace loomfft
