// The recipes by themselves, run by the naive evaluator.
#include <gtest/gtest.h>

#include "algebra/evaluate.hpp"
#include "algebra/program.hpp"
#include "algebra/real_recipes.hpp"
#include "check/compare.hpp"
#include "support/devices.hpp"
#include "support/draw.hpp"

namespace loomfft::test {
namespace {

using algebra::Number;

TEST(Recipes, ComputeTheTransformHoweverTheyAreNested) {
  for_seeds(1500, [](check::Dice& dice) {
    // Only in this precision does a program keep all the digits of its factor.
    loom::Problem given{.precision = loom::Precision::double_double,
                        .direction = dice.coin() ? loom::Direction::forward : loom::Direction::inverse,
                        .scaling = dice.coin() ? loom::Scaling::ortho : loom::Scaling::backward};
    for (std::int64_t room = 100, rank = dice.between(1, 3); rank > 0; --rank) {
      loom::Axis axis{.extent = dice.between(1, room),
                      .kind = static_cast<loom::AxisKind>(dice.between(0, LOOM_AXIS_DST4))};
      const bool is_second_real = axis.kind == loom::AxisKind::real_dft && check::real_axis_of(given);
      if (is_second_real || one_in(dice, 4) || (axis.kind == loom::AxisKind::dct1 && axis.extent == 1)) {
        axis.kind = loom::AxisKind::dft;
      }
      room /= axis.extent;
      given.axes.push_back(axis);
    }
    std::int64_t stride = 1;
    for (loom::Axis& axis : given.axes) {
      axis.input_stride = dice.between(1, 4);  // which only orders the axes
      axis.output_stride = std::exchange(stride, stride * axis.extent);
    }
    if (!check::real_axis_of(given) && dice.coin()) {
      given.input_layout = dice.coin() ? loom::Layout::real : loom::Layout::interleaved;
    }

    const Problem problem = inner(given);
    std::vector<algebra::Method> methods;
    methods.reserve(problem.axes.size());
    for (const Axis& axis : problem.axes) methods.push_back(draw_method(dice, algebra::method_length(axis), 12, 5));
    const algebra::Program program = algebra::make_program(problem, methods, plan::axis_order(problem));

    std::vector<Number> input(check::product_of(check::shape_of(given, Side::input)));
    const bool is_real = check::layout_of(given, Side::input) == loom::Layout::real;
    for (Number& value : input) value = {dice.between(-999, 999) + 0.5L, is_real ? 0 : dice.between(-999, 999) + 0.5L};
    const double error = check::relative_error(evaluate(program, input), check::reference_transform(given, input));
    return error < 1e-17 ? "" : fmt::format("error {} in {}", error, describe(problem));
  });
}

TEST(Remap, PadsPermutesAndCropsByNumber) {
  using algebra::Remap;
  // 5 elements, padded to 2 x 3, read as 3 x 2, and cropped to 5 again.
  const algebra::Program program{algebra::first_extents({5, 2, 3}), {0}, {0}, {Remap{{0}, {1, 2}}, Remap{{2, 1}, {0}}}};
  EXPECT_EQ(evaluate(program, {1, 2, 3, 4, 5}), (std::vector<Number>{1, 4, 2, 5, 3}));
}

}  // namespace
}  // namespace loomfft::test
