#include "api/problems.hpp"

#include <cmath>

#include "api/expressions.hpp"
#include "api/handles.hpp"
#include "core/checks.hpp"
#include "cpu/float_mode.hpp"

namespace loomfft::api {
namespace {

Window read_window(const loom_window& window, const std::string& name) {
  static_assert(static_cast<int>(Packing::in_full) == LOOM_PACKING_IN_FULL);
  check_reserved(window.reserved, name.c_str());
  const auto packing = read_choice(window.packing, LOOM_PACKING_IN_FULL, name + ".packing", "one of LOOM_PACKING_*");
  return {window.start, window.count, static_cast<Packing>(packing)};
}

void normalise_windows(Problem& problem) {
  for (std::size_t i = 0; i < problem.axes.size(); ++i) {
    Axis& axis = problem.axes[i];
    axis.input_window = normalised(axis.input_window, problem.whole_extent(Side::input, i));
    axis.output_window = normalised(axis.output_window, problem.whole_extent(Side::output, i));
  }
}

Scope scope_of(const Problem& problem, Side side, bool x_is_complex) {
  Scope scope{.x_is_complex = x_is_complex, .is_counted = problem.counted()};
  for (std::size_t i = 0; i < problem.axes.size(); ++i) {
    scope.extents.push_back(problem.extent(side, i));
    scope.periods.push_back(problem.axes[i].extent);
  }
  return scope;
}

// The axes must be valid.
void add_expressions(Problem& problem, const GivenExpressions& given) {
  if (!given.between.empty()) {
    fail(Status::invalid_argument,
         "expressions.between is set, but a plan has only one transform: use load or store, or make a convolution");
  }
  given.declare_in(problem);
  if (given.load.empty() && given.store.empty()) return;
  // The load's x needs the input's layout, whose default ignores the output's once there is an expression.
  problem.input.layout =
      Problem{.axes = problem.axes, .inverse = problem.inverse, .input = problem.input}.format(Side::input).layout;
  problem.load = given.parse("load", given.load, scope_of(problem, Side::input, problem.is_complex(Side::input)));
  problem.store = given.parse("store", given.store, scope_of(problem, Side::output, result_is_complex(problem)));
}

// One, unless the caller gives the factor.
double read_factor(const loom_problem& given) {
  if (read_choice(given.scaling, LOOM_SCALING_FACTOR, "scaling", "one of LOOM_SCALING_*") == LOOM_SCALING_FACTOR) {
    return given.factor;
  }
  if (given.factor != 0) {
    fail(Status::invalid_argument, "factor is {}, which only counts with LOOM_SCALING_FACTOR: set that, or zero",
         given.factor);
  }
  return 1;
}

// The problem must be valid.
void normalise(Problem& problem, loom_scaling scaling) {
  if (scaling == LOOM_SCALING_ORTHO) {
    problem.scale = reciprocal(square_root(problem.period()));
    problem.orthogonal = std::ranges::any_of(problem.axes, is_cosine_or_sine, &Axis::kind);
  } else if (scaling == (problem.inverse ? LOOM_SCALING_BACKWARD : LOOM_SCALING_FORWARD)) {
    problem.scale = reciprocal(problem.period());
  }
}

}  // namespace

void check_rank(std::int32_t rank) {
  if (rank < 1 || rank > max_rank) fail(Status::invalid_argument, "rank is {}: give 1 to {} axes", rank, max_rank);
}

AxisKind read_kind(loom_axis_kind kind, const std::string& name) {
  if (kind == LOOM_AXIS_SUM) {
    fail(Status::invalid_argument, "{} is {}, LOOM_AXIS_SUM, which only convolutions have: give another of LOOM_AXIS_*",
         name, kind);
  }
  static_assert(static_cast<int>(AxisKind::dst4) == LOOM_AXIS_DST4);
  return static_cast<AxisKind>(read_choice(kind, LOOM_AXIS_DST4, name, "one of LOOM_AXIS_*"));
}

std::vector<Axis> read_axes(const loom_axis* axes, std::int32_t rank, const char* name) {
  check_rank(rank);
  std::vector<Axis> result;
  read_list(axes, rank, name, "axes", [&](const loom_axis& axis, const std::string& item) {
    result.push_back({axis.extent, axis.input_stride, axis.output_stride, read_kind(axis.kind, item + ".kind"),
                      read_window(axis.input_window, item + ".input_window"),
                      read_window(axis.output_window, item + ".output_window")});
  });
  return result;
}

std::optional<Storage> read_storage(loom_storage storage, const std::string& name) {
  if (read_choice(storage, LOOM_STORAGE_INT16, name, "one of LOOM_STORAGE_*") == LOOM_STORAGE_DEFAULT) return {};
  return store::from_public(loom::Storage{storage});
}

std::optional<Layout> read_layout(loom_layout layout, const std::string& name) {
  if (read_choice(layout, LOOM_LAYOUT_SPLIT, name, "one of LOOM_LAYOUT_*") == LOOM_LAYOUT_DEFAULT) return {};
  return store::from_public(loom::Layout{layout});
}

bool read_is_inverse(loom_direction direction) {
  return read_choice(direction, LOOM_INVERSE, "direction", "LOOM_FORWARD or LOOM_INVERSE") == LOOM_INVERSE;
}

bool read_is_in_place(loom_placement placement) {
  return read_choice(placement, LOOM_IN_PLACE, "placement", "LOOM_OUT_OF_PLACE or LOOM_IN_PLACE") == LOOM_IN_PLACE;
}

void keep_fp16_in_range(Problem& problem, double factor, double least, double most) {
  const bool is_usual = std::abs(factor) >= least && std::abs(factor) <= most;
  if (problem.intermediate == Storage::fp16 && !is_usual) problem.intermediate.reset();
}

Problem read_problem(const loom_problem* problem) {
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  const loom_problem& given = read_struct(problem, "problem");
  std::vector<Axis> axes = read_axes(given.axes, given.rank, "problem.axes");
  Problem result = read_common(given);
  result.axes = std::move(axes);
  result.inverse = read_is_inverse(given.direction);
  result.scale = read_factor(given);
  result.may_overwrite_input = given.may_overwrite_input != 0 && !result.in_place;
  check_axes(result);
  normalise_windows(result);
  add_expressions(result, read_expressions(given.expressions, result.precision));
  validate(result);
  normalise(result, given.scaling);
  keep_fp16_in_range(result, result.scale.high, 0x1p-16 / result.period().high, 0x1p16);
  return result;
}

}  // namespace loomfft::api
