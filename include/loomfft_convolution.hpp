// The C++ interface to convolutions, over loomfft_convolution.h, which documents the meaning of each argument.
#pragma once

#include "loomfft.hpp"
#include "loomfft_convolution.h"

namespace loom {

enum class Mode : loom_convolution_mode {
  full = LOOM_MODE_FULL,
  same = LOOM_MODE_SAME,
  valid = LOOM_MODE_VALID,
  causal = LOOM_MODE_CAUSAL,
  circular = LOOM_MODE_CIRCULAR,
};
enum class FilterForm : loom_filter_form {
  taps = LOOM_FILTER_TAPS,
  spectrum = LOOM_FILTER_SPECTRUM,
  none = LOOM_FILTER_NONE,
};
enum class Conjugation : loom_conjugation {
  none = LOOM_CONJUGATE_NONE,
  filter = LOOM_CONJUGATE_FILTER,
  input = LOOM_CONJUGATE_INPUT,
  both = LOOM_CONJUGATE_BOTH,
};

struct ConvolutionAxis {
  std::int64_t input_extent = 1;
  std::int64_t filter_extent = 0;  // zero if there is no filter
  std::int64_t input_stride = 1;
  std::int64_t filter_stride = 1;
  std::int64_t output_stride = 1;
  std::int64_t padded_extent = 0;
  AxisKind kind = AxisKind::dft;
};

struct ConvolutionProblem {
  std::vector<ConvolutionAxis> axes{};
  Mode mode = Mode::full;
  Precision precision = Precision::fp32;
  Placement placement = Placement::out_of_place;
  FilterForm filter_form = FilterForm::taps;
  Conjugation conjugation = Conjugation::none;
  bool normalize = false;
  Storage input_storage = Storage::by_default;
  Storage filter_storage = Storage::by_default;
  Storage output_storage = Storage::by_default;
  Storage intermediate_storage = Storage::by_default;
  Layout input_layout = Layout::by_default;
  Layout filter_layout = Layout::by_default;
  Layout output_layout = Layout::by_default;
  double forward_factor = 1;  // as in C, zero also stands for 1
  double inverse_factor = 1;
  Expressions expressions{};

  // Gives the axes the strides of packed row-major arrays. Call it again after changing the mode or the filter's form.
  void set_row_major();

  // Packed row-major arrays, with a kind for each axis. An empty filter_shape means no filter.
  static ConvolutionProblem row_major(const std::vector<std::int64_t>& input_shape,
                                      const std::vector<std::int64_t>& filter_shape, const std::vector<AxisKind>& kinds,
                                      Mode mode = Mode::full, Precision precision = Precision::fp32);

  // The same for SciPy's convolve, along every axis of arrays that are all real, or all complex.
  static ConvolutionProblem real(const std::vector<std::int64_t>& input_shape,
                                 const std::vector<std::int64_t>& filter_shape, Mode mode = Mode::full,
                                 Precision precision = Precision::fp32) {
    std::vector kinds(input_shape.size(), AxisKind::dft);
    if (!kinds.empty()) kinds.back() = AxisKind::real_dft;
    return row_major(input_shape, filter_shape, kinds, mode, precision);
  }
  static ConvolutionProblem complex(const std::vector<std::int64_t>& input_shape,
                                    const std::vector<std::int64_t>& filter_shape, Mode mode = Mode::full,
                                    Precision precision = Precision::fp32) {
    return row_major(input_shape, filter_shape, std::vector(input_shape.size(), AxisKind::dft), mode, precision);
  }
};

namespace detail {
// The C form of a convolution's problem, which points into it.
class PlainConvolution {
 public:
  explicit PlainConvolution(const ConvolutionProblem& problem) : expressions_(problem.expressions) {
    for (const ConvolutionAxis& axis : problem.axes) {
      loom_convolution_axis& plain = axes_.emplace_back();
      plain.size = sizeof plain;
      plain.input_extent = axis.input_extent;
      plain.filter_extent = axis.filter_extent;
      plain.input_stride = axis.input_stride;
      plain.filter_stride = axis.filter_stride;
      plain.output_stride = axis.output_stride;
      plain.padded_extent = axis.padded_extent;
      plain.kind = static_cast<loom_axis_kind>(axis.kind);
    }
    plain_.size = sizeof plain_;
    plain_.axes = axes_.data();
    plain_.rank = static_cast<std::int32_t>(axes_.size());
    plain_.mode = static_cast<loom_convolution_mode>(problem.mode);
    plain_.precision = static_cast<loom_precision>(problem.precision);
    plain_.placement = static_cast<loom_placement>(problem.placement);
    plain_.filter_form = static_cast<loom_filter_form>(problem.filter_form);
    plain_.conjugation = static_cast<loom_conjugation>(problem.conjugation);
    plain_.normalize = problem.normalize ? 1 : 0;
    plain_.input_storage = static_cast<loom_storage>(problem.input_storage);
    plain_.filter_storage = static_cast<loom_storage>(problem.filter_storage);
    plain_.output_storage = static_cast<loom_storage>(problem.output_storage);
    plain_.intermediate_storage = static_cast<loom_storage>(problem.intermediate_storage);
    plain_.input_layout = static_cast<loom_layout>(problem.input_layout);
    plain_.filter_layout = static_cast<loom_layout>(problem.filter_layout);
    plain_.output_layout = static_cast<loom_layout>(problem.output_layout);
    plain_.forward_factor = problem.forward_factor;
    plain_.inverse_factor = problem.inverse_factor;
    plain_.expressions = expressions_.get();
  }

  [[nodiscard]] const loom_convolution_problem* get() const { return &plain_; }
  [[nodiscard]] loom_convolution_axis* axes() { return axes_.data(); }

 private:
  std::vector<loom_convolution_axis> axes_;
  PlainExpressions expressions_;
  loom_convolution_problem plain_{};
};

struct ConvolutionCalls {
  using Handle = loom_convolution;
  static constexpr auto create = loom_convolution_create;
  static constexpr auto release = loom_convolution_release;
  static constexpr auto launch = loom_convolution_launch;
  static constexpr auto input_info = loom_convolution_get_input_info;
  static constexpr auto output_info = loom_convolution_get_output_info;
  static constexpr auto scratch_bytes = loom_convolution_scratch_bytes;
  static constexpr auto explain = loom_convolution_explain;
  static constexpr auto source = loom_convolution_source;
};
}  // namespace detail

inline void ConvolutionProblem::set_row_major() {
  detail::PlainConvolution plain(*this);
  detail::check(loom_convolution_axes_set_row_major(plain.axes(), plain.get()->rank, plain.get()->mode,
                                                    plain.get()->filter_form));
  for (std::size_t i = 0; i < axes.size(); ++i) {
    axes[i].input_stride = plain.axes()[i].input_stride;
    axes[i].filter_stride = plain.axes()[i].filter_stride;
    axes[i].output_stride = plain.axes()[i].output_stride;
  }
}

inline ConvolutionProblem ConvolutionProblem::row_major(const std::vector<std::int64_t>& input_shape,
                                                        const std::vector<std::int64_t>& filter_shape,
                                                        const std::vector<AxisKind>& kinds, Mode mode,
                                                        Precision precision) {
  const std::size_t rank = input_shape.size();
  if (kinds.size() != rank) {
    throw Error(StatusCode::invalid_argument, "there are " + std::to_string(kinds.size()) +
                                                  " kinds for a shape of rank " + std::to_string(rank) +
                                                  ": give one for each axis");
  }
  if (!filter_shape.empty() && filter_shape.size() != rank) {
    throw Error(StatusCode::invalid_argument, "the filter has rank " + std::to_string(filter_shape.size()) +
                                                  " and the input " + std::to_string(rank) +
                                                  ": give the smaller more extents of 1");
  }
  ConvolutionProblem problem{
      .mode = mode, .precision = precision, .filter_form = filter_shape.empty() ? FilterForm::none : FilterForm::taps};
  for (std::size_t i = 0; i < rank; ++i) {
    problem.axes.push_back({.input_extent = input_shape[i],
                            .filter_extent = filter_shape.empty() ? 0 : filter_shape[i],
                            .kind = kinds[i]});
  }
  problem.set_row_major();
  return problem;
}

// It is launched and described as a Plan is. Copies share one convolution, and so one filter.
class Convolution : public detail::Launchable<detail::ConvolutionCalls> {
 public:
  Convolution(const Device& device, const ConvolutionProblem& problem)
      : Launchable(device, detail::PlainConvolution(problem).get()) {
    if (problem.filter_form != FilterForm::none) filter_ = detail::Element::in(filter_info());
  }
  Convolution(detail::Adopt /*tag*/, loom_convolution* owned, loom_placement placement, bool has_filter)
      : Launchable(owned, placement) {
    if (has_filter) filter_ = detail::Element::in(filter_info());
  }

  // The filter is the launch's input.
  void launch_filter(const Launch& launch) { detail::launch_with(loom_convolution_launch_filter, handle(), launch); }

  // These check what the forms of `execute` do.
  void set_filter(const void* filter, void* queue = nullptr) { launch_filter({.input = filter, .queue = queue}); }
  template <detail::Number T>
  void set_filter(const T* filter, void* queue = nullptr) {
    check_type<T>();
    launch_filter({.input = filter, .queue = queue});
  }
  template <class T>
  void set_filter(const Buffer<T>& filter, void* queue = nullptr) {
    check_type<T>();
    launch_filter({.input = filter.handle(), .input_bytes = Operand(filter).bytes, .queue = queue});
  }

  [[nodiscard]] ArrayInfo filter_info() const { return detail::array_info(loom_convolution_get_filter_info, handle()); }
  [[nodiscard]] std::vector<std::int64_t> padded_extents() const {
    std::vector<std::int64_t> extents(input_info().shape.size());
    detail::check(loom_convolution_get_padded_extents(handle(), extents.data()));
    return extents;
  }

 private:
  template <class T>
  void check_type() const {
    if (filter_ && !filter_->is<T>()) detail::refuse_type("filter", detail::Element::of<T>(), *filter_);
  }

  std::optional<detail::Element> filter_;
};

}  // namespace loom
