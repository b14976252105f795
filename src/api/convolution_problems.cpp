#include "api/convolution_problems.hpp"

#include "api/expressions.hpp"
#include "api/problems.hpp"
#include "core/convolution_checks.hpp"
#include "cpu/float_mode.hpp"
#include "plan/fast_lengths.hpp"

namespace loomfft::api {
namespace {

bool has(const Convolution& convolution, AxisKind kind) {
  return std::ranges::find(convolution.axes, kind, &ConvolutionAxis::kind) != convolution.axes.end();
}

ConvolutionAxis read_axis(const loom_convolution_axis& given, const std::string& name, bool has_filter) {
  if (!has_filter && given.filter_extent != 0 && given.filter_extent != 1) {
    fail(Status::invalid_argument, "{}.filter_extent is {}, but there is no filter: give zero, or another filter_form",
         name, given.filter_extent);
  }
  const bool is_sum = given.kind == LOOM_AXIS_SUM;
  return {.kind = is_sum ? AxisKind::batch : read_kind(given.kind, name + ".kind"),
          // One channel needs no sum.
          .is_summed = is_sum && (given.input_extent != 1 || given.filter_extent != 1),
          .input_extent = given.input_extent,
          .filter_extent = has_filter ? given.filter_extent : 1,
          .input_stride = given.input_stride,
          .filter_stride = has_filter ? given.filter_stride : 0,
          .output_stride = given.output_stride,
          .padded_extent = given.padded_extent};
}

Layout default_input_layout(const Convolution& convolution) {
  const bool has_only_real_kinds = !has(convolution, AxisKind::dft) &&
                                   std::ranges::any_of(convolution.axes, is_cosine_or_sine, &ConvolutionAxis::kind);
  return has(convolution, AxisKind::real_dft) || has_only_real_kinds ? Layout::real : Layout::interleaved;
}

GivenFormat read_filter_format(const loom_convolution_problem& given) {
  const GivenFormat format{read_storage(given.filter_storage, "filter_storage"),
                           read_layout(given.filter_layout, "filter_layout")};
  if (given.filter_form == LOOM_FILTER_NONE && format != GivenFormat()) {
    fail(Status::invalid_argument,
         "filter_{} is set, but there is no filter: leave it out, or give another filter_form",
         format.storage ? "storage" : "layout");
  }
  return format;
}

// Settles the filter's format and the halved axis, given the load. Returns whether the result is complex.
bool settle_types(Convolution& convolution, const GivenFormat& filter, const GivenExpressions& expressions) {
  const Problem& common = convolution.common;
  const bool is_taps = convolution.filter_form == FilterForm::taps;
  const bool is_halved = has(convolution, AxisKind::real_dft);
  convolution.filter = {filter.storage.value_or(default_storage(common.precision)),
                        filter.layout.value_or(is_taps && is_halved ? Layout::real : Layout::interleaved)};
  if (is_halved) return false;
  if (common.is_complex(Side::input)) return true;

  const bool is_spectrum = convolution.filter_form == FilterForm::spectrum;
  // `between` may break a real spectrum's symmetry, as for an analytic signal. A complex output says that it does.
  const bool may_lose_symmetry = !expressions.between.empty() && expressions.store.empty() && !is_spectrum &&
                                 common.output.layout.value_or(Layout::real) != Layout::real;
  if (may_lose_symmetry) return true;
  if (is_spectrum ? !filter.layout : !filter_is_complex(convolution)) {
    const auto last =
        std::ranges::find(convolution.axes.rbegin(), convolution.axes.rend(), AxisKind::dft, &ConvolutionAxis::kind);
    if (last != convolution.axes.rend()) last->kind = AxisKind::real_dft;
  }
  return filter_is_complex(convolution);
}

void settle_padding(Convolution& convolution, const Limits& limits) {
  for (ConvolutionAxis& axis : convolution.axes) {
    if (axis.kind == AxisKind::batch || axis.padded_extent != 0) continue;
    axis.padded_extent =
        convolution.mode == Mode::circular
            ? axis.input_extent
            : plan::next_fast_length(limits, axis.output_extent(Mode::full), axis.kind, convolution.common.precision);
  }
}

// The plan may choose the padding, so on load and store n0, n1, ... are the array's own extents.
Scope scope_of(const Convolution& convolution, Side side, bool x_is_complex) {
  const Strided array = strided(convolution, side);
  const std::vector extents(array.extents.begin(), array.extents.begin() + array.rank);
  return {.x_is_complex = x_is_complex, .extents = extents, .periods = extents, .is_counted = is_counted(convolution)};
}

Scope scope_of_bins(const Convolution& convolution, bool result_is_complex) {
  Scope scope{.x_is_complex = result_is_complex || convolution.filter_form != FilterForm::none ||
                              has(convolution, AxisKind::real_dft),
              .is_counted = is_counted(convolution)};
  for (const ConvolutionAxis& axis : convolution.axes) {
    scope.extents.push_back(bins_of(axis, convolution.mode));
    scope.periods.push_back(axis.kind == AxisKind::batch ? scope.extents.back() : axis.padded_extent);
  }
  return scope;
}

}  // namespace

Convolution read_convolution_axes(const loom_convolution_axis* axes, std::int32_t rank, const char* name,
                                  loom_convolution_mode mode, loom_filter_form filter_form) {
  static_assert(static_cast<int>(Mode::circular) == LOOM_MODE_CIRCULAR);
  static_assert(static_cast<int>(FilterForm::none) == LOOM_FILTER_NONE && max_summed == LOOM_MAX_SUMMED);
  check_rank(rank);
  Convolution result{.mode = static_cast<Mode>(read_choice(mode, LOOM_MODE_CIRCULAR, "mode", "one of LOOM_MODE_*")),
                     .filter_form = static_cast<FilterForm>(
                         read_choice(filter_form, LOOM_FILTER_NONE, "filter_form", "one of LOOM_FILTER_*"))};
  read_list(axes, rank, name, "axes", [&](const loom_convolution_axis& axis, const std::string& item) {
    result.axes.push_back(read_axis(axis, item, result.filter_form != FilterForm::none));
  });
  check_extents(result);
  return result;
}

Convolution read_convolution(const loom_convolution_problem* problem, const Limits& limits) {
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  const loom_convolution_problem& given = read_struct(problem, "problem");
  Convolution result = read_convolution_axes(given.axes, given.rank, "problem.axes", given.mode, given.filter_form);
  read_choice(given.conjugation, LOOM_CONJUGATE_BOTH, "conjugation", "one of LOOM_CONJUGATE_*");
  result.conjugates_input = (given.conjugation & LOOM_CONJUGATE_INPUT) != 0;
  result.conjugates_filter = (given.conjugation & LOOM_CONJUGATE_FILTER) != 0;
  result.normalizes = given.normalize != 0;
  result.forward_scale = given.forward_factor != 0 ? given.forward_factor : 1;
  Problem& common = result.common = read_common(given);
  common.scale = given.inverse_factor != 0 ? given.inverse_factor : 1;
  check_axes(result);

  // Each type follows from the one before: the input, the load's value, the result, the store's value.
  const GivenExpressions expressions = read_expressions(given.expressions, common.precision);
  expressions.declare_in(common);
  common.input.layout = common.input.layout.value_or(default_input_layout(result));
  common.load =
      expressions.parse("load", expressions.load, scope_of(result, Side::input, common.is_complex(Side::input)));
  const bool is_complex = settle_types(result, read_filter_format(given), expressions);
  if (result.filter_form == FilterForm::spectrum || result.normalizes || !expressions.between.empty()) {
    settle_padding(result, limits);
  }
  result.between = expressions.parse("between", expressions.between, scope_of_bins(result, is_complex));
  common.store = expressions.parse("store", expressions.store, scope_of(result, Side::output, is_complex));
  const bool stores_complex = common.store ? common.store->gives_complex : is_complex;
  common.output.layout = common.output.layout.value_or(stores_complex ? Layout::interleaved : Layout::real);
  validate(result);
  for (const double factor : {result.forward_scale.high, common.scale.high}) {
    keep_fp16_in_range(common, factor, 0x1p-48, 0x1p48);
  }
  return result;
}

}  // namespace loomfft::api
