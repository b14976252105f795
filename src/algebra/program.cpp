#include "algebra/program.hpp"

#include <algorithm>

#include "algebra/axis_steps.hpp"
#include "algebra/frame.hpp"
#include "algebra/real_recipes.hpp"
#include "algebra/round_trip.hpp"

namespace loomfft::algebra {

Program make_program(const Problem& problem, const std::vector<Method>& methods, const std::vector<int>& order) {
  if (problem.round_trip) return make_round_trip(problem, methods, order);
  if (problem.purpose != Purpose::transform) return make_filter(problem, methods, order);

  Frame frame(problem);
  const auto is_real = [&](int axis) { return problem.axes[axis].kind == AxisKind::real_dft; };
  if (problem.is_complex(Side::output) && std::ranges::none_of(order, is_real)) frame.become(true);
  DoubleDouble scale = problem.scale * factor_of_single_points(problem, problem.inverse);
  for (const int axis : order) {
    const Axis& its = problem.axes[axis];
    Extents& extents = frame.extents();
    const AxisSteps core = transform_axis(
        {axis, its.kind, methods[axis], problem.inverse, frame.is_complex(), problem.orthogonal}, extents);
    frame.set_opening(Side::input, axis, open_window(its.input_window, core.whole_before, core.before, extents));
    frame.set_opening(Side::output, axis, open_window(its.output_window, core.whole_after, core.after, extents));
    frame.open(axis);
    frame.append(core.steps);
    frame.close(axis);
    if (is_real(axis)) frame.has_become(!problem.inverse);
    scale = scale * core.factor;
  }
  // A single point's L2 bound is u. Rounding the factor may take all of that, and rounding the products less than half.
  order.empty() ? frame.scale_closely(scale) : frame.scale(scale);
  return std::move(frame).finish();
}

}  // namespace loomfft::algebra
