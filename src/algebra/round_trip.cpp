#include "algebra/round_trip.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "algebra/axis_steps.hpp"
#include "algebra/frame.hpp"
#include "algebra/real_recipes.hpp"
#include "core/numbers.hpp"

namespace loomfft::algebra {
namespace {

// The dimensions of an axis's bins, in the order in which the tensor has them when it was never put in order.
Dims bins_of(const AxisSteps& core, AxisKind kind) { return kind == AxisKind::dft ? core.before : core.after; }

bool has_real_axis(const Problem& problem, const std::vector<int>& order) {
  return std::ranges::any_of(order, [&](int axis) { return problem.axes[axis].kind == AxisKind::real_dft; });
}

class RoundTripWriter {
 public:
  RoundTripWriter(const Problem& problem, const std::vector<Method>& methods, const std::vector<int>& order)
      : problem_(problem),
        trip_(*problem.round_trip),
        methods_(methods),
        order_(order),
        frame_(problem),
        extents_(frame_.extents()),
        forward_scale_(trip_.forward_scale * factor_of_single_points(problem, false)),
        inverse_scale_(problem.scale * factor_of_single_points(problem, true) * reciprocal(problem.period())) {
    for (Dim axis = 0; axis < std::ssize(problem.axes); ++axis) cores_.push_back({{axis}, {axis}, axis, axis});
    forward();
    lay_out_filter();
  }

  [[nodiscard]] const FilterLayout& layout() const { return layout_; }

  Program finish() && {
    frame_.scale(forward_scale_);
    if (problem_.has_filter()) multiply();
    if (trip_.between) {
      std::vector<Form> bins;
      bins.reserve(cores_.size());
      for (std::size_t axis = 0; axis < cores_.size(); ++axis) {
        bins.push_back(is_summed(axis) ? Form() : Form::of_digits(cores_[axis].after, extents_));
      }
      frame_.append({make_apply(*trip_.between, bins)});
    }
    backward();
    if (problem_.has(AxisKind::real_dft)) frame_.become(false);  // even if it has only one point
    frame_.scale(inverse_scale_);
    return std::move(frame_).finish();
  }

 private:
  [[nodiscard]] bool is_summed(std::size_t axis) const {
    return problem_.axes[axis].kind == AxisKind::batch && problem_.axes[axis].output_window.count == 1;
  }

  void forward() {
    if (trip_.conjugates_input && frame_.is_complex()) frame_.append({conjugated()});
    const bool has_spectrum = problem_.has_filter() || problem_.has(AxisKind::dft) ||
                              problem_.has(AxisKind::real_dft) || problem_.is_complex(Side::output);
    if (has_spectrum && !has_real_axis(problem_, order_)) frame_.become(true);
    for (const int axis : order_) {
      const Axis& its = problem_.axes[axis];
      // A product is the same for a bin and for its conjugate, so a lone real axis need not sort them out.
      layout_.has_raw_bins = its.kind == AxisKind::real_dft && order_.size() == 1 && !trip_.between;
      const AxisSteps& core = cores_[axis] = transform_axis(
          {axis, its.kind, methods_[axis], false, frame_.is_complex(), false, layout_.has_raw_bins}, extents_);
      set_openings(axis);
      frame_.open(axis);
      frame_.append(core.steps);
      if (its.kind == AxisKind::real_dft) frame_.has_become(true);
      forward_scale_ = forward_scale_ * core.factor;
    }
  }

  void set_openings(int axis) {
    const Axis& its = problem_.axes[axis];
    const Dims& digits = cores_[axis].before;
    const std::optional<Blocks>& blocks = trip_.blocks[axis];
    const Dim block = new_dim(extents_, blocks ? blocks->count : 1);
    const auto count = [&](Side side) { return problem_.extent(side, axis); };
    frame_.set_opening(
        Side::input, axis,
        blocks ? open_input_blocks(*blocks, trip_.conjugates_input, count(Side::input), block, digits, extents_)
               : open_window(its.input_window, axis, digits, extents_));
    frame_.set_opening(Side::output, axis,
                       blocks && blocks->hop > 0
                           ? open_output_blocks(*blocks, count(Side::output), block, digits, extents_)
                           : open_window(its.output_window, axis, digits, extents_));
  }

  // Its axes are nested as the data's are.
  void lay_out_filter() {
    if (!problem_.has_filter()) return;
    std::vector<std::size_t> axes(cores_.size());
    std::iota(axes.rbegin(), axes.rend(), 0);
    std::ranges::stable_sort(axes, {}, [&](std::size_t axis) {
      const Side side = problem_.extent(Side::output, axis) > 1 ? Side::output : Side::input;
      return problem_.extent(side, axis) > 1 ? magnitude(problem_.axes[axis].stride(side)) : max_elements;
    });
    layout_.counts = layout_.strides = std::vector<std::int64_t>(axes.size());
    for (const std::size_t axis : axes) {
      const Dims bins = trip_.filter_varies[axis] ? bins_of(cores_[axis], problem_.axes[axis].kind) : Dims();
      layout_.counts[axis] = size_of(bins, extents_);
      layout_.strides[axis] = filter_size_;
      filter_index_ = filter_index_ + filter_size_ * Form::of_digits(bins, extents_);
      filter_size_ *= layout_.counts[axis];
    }
    layout_.factor = std::exchange(forward_scale_, 1);
    if (!trip_.between && !trip_.normalizes) layout_.factor = layout_.factor * std::exchange(inverse_scale_, 1);
  }

  [[nodiscard]] Apply product(const std::string& text) const {
    Scope scope{
        .argument = "product", .precision = problem_.precision, .extents = {filter_size_}, .periods = {filter_size_}};
    scope.arrays = problem_.arrays;
    for (std::size_t i = 0; i < scope.arrays.size(); ++i) scope.arrays[i].name = "other" + std::to_string(i);
    scope.arrays.push_back({"h", {native_storage(problem_.precision), Layout::interleaved}, {filter_size_}, {1}});
    return make_apply(parse_expression(text, scope), {filter_index_});
  }

  // A sum over channels is bin 0 of their Dft.
  void multiply() {
    std::vector<Step> sums;
    for (Dim axis = 0; axis < std::ssize(cores_); ++axis) {
      const Axis& its = problem_.axes[axis];
      if (its.kind != AxisKind::batch || its.extent == 1) continue;
      const Dim single = new_dim(extents_, 1);
      if (its.input_window.count == 1) {
        frame_.set_opening(Side::input, axis, {single});
        frame_.append({Fold{{axis}, {single}, {{.index = {Form()}}}, true}});
      } else if (is_summed(axis)) {
        frame_.set_opening(Side::output, axis, {single});
        // Many are padded to two short digits, so that each Dft fits in any tile.
        const Dims digits = its.extent > 8 ? new_dims(extents_, {ceil_div(its.extent, 4), 4}) : Dims{axis};
        for (const Dim digit : digits) sums.insert(sums.begin(), Dft{digit, false});
        if (digits.size() > 1) sums.insert(sums.begin(), Remap{{axis}, digits});
        sums.emplace_back(Fold{digits, {single}, {{{below(Form::of_digits(digits, extents_), 1)}, {Form()}}}});
      }
    }
    const std::string text = trip_.conjugates_filter ? "x * conj(h[i0])" : "x * h[i0]";
    frame_.append({product(trip_.normalizes && sums.empty() ? "unit(" + text + ")" : text)});
    frame_.append(sums);
    if (trip_.normalizes && !sums.empty()) frame_.append({product("unit(x)")});
  }

  void backward() {
    if (order_.empty()) frame_.pause();  // no Dft follows, to cut the Maps off from a sum
    for (const int axis : reversed(order_)) {
      const AxisKind kind = problem_.axes[axis].kind;
      std::vector<Step> steps = inverted(cores_[axis].steps);
      if (is_cosine_or_sine(kind)) {
        const AxisSteps core = transform_axis({axis, kind, methods_[axis], true, frame_.is_complex()}, extents_);
        steps = core.steps;
        inverse_scale_ = inverse_scale_ * core.factor;
      }
      // Otherwise the Maps could not be cut off from a Fold that needs a larger tile than they do.
      if (axis == order_.back() && std::holds_alternative<Fold>(steps.front())) frame_.pause();
      frame_.append(steps);
      frame_.close(axis);
      if (kind == AxisKind::real_dft) frame_.has_become(false);
    }
  }

  const Problem& problem_;
  const RoundTrip& trip_;
  const std::vector<Method>& methods_;
  const std::vector<int>& order_;
  Frame frame_;
  Extents& extents_;
  DoubleDouble forward_scale_;
  DoubleDouble inverse_scale_;
  std::vector<AxisSteps> cores_;  // forward, for each axis
  FilterLayout layout_;
  Form filter_index_;
  std::int64_t filter_size_ = 1;
};

}  // namespace

Program make_round_trip(const Problem& problem, const std::vector<Method>& methods, const std::vector<int>& order) {
  return RoundTripWriter(problem, methods, order).finish();
}

FilterLayout filter_layout(const Problem& problem, const std::vector<Method>& methods, const std::vector<int>& order) {
  return RoundTripWriter(problem, methods, order).layout();
}

// A spectrum in natural order is only split into the bins' digits, or unfolded to the raw ones.
Program make_filter(const Problem& problem, const std::vector<Method>& methods, const std::vector<int>& order) {
  Frame frame(problem);
  Extents& extents = frame.extents();
  const bool is_taps = problem.purpose == Purpose::filter_from_taps;
  if (!is_taps || !has_real_axis(problem, order)) frame.become(true);
  DoubleDouble scale = problem.scale;
  for (const int axis : order) {
    const Axis& its = problem.axes[axis];
    const bool is_raw = its.output_window.count > 0;
    Extents unused = extents;
    const AxisSteps sorted = transform_axis({axis, its.kind, methods[axis]}, unused);
    const AxisSteps core = transform_axis({axis, its.kind, methods[axis], false, true, false, is_raw}, extents);
    const Dims bins = bins_of(core, its.kind);
    frame.set_opening(
        Side::output, axis,
        open_window({}, bins.size() > 1 ? new_dim(extents, size_of(bins, extents)) : bins[0], bins, extents));
    if (is_taps) {
      frame.set_opening(Side::input, axis, open_window(its.input_window, axis, core.before, extents));
      frame.open(axis);
      frame.append(core.steps);
      frame.has_become(true);
      scale = scale * core.factor;
    } else {
      frame.set_opening(Side::input, axis, open_window({}, sorted.whole_after, sorted.after, extents));
      if (is_raw) frame.append(inverted({sorted.steps.back()}));
    }
  }
  frame.scale(scale);
  return std::move(frame).finish();
}

}  // namespace loomfft::algebra
