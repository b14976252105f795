// What a transform is to do, and its C form. Include it through loomfft.hpp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "device.hpp"

namespace loom {

enum class Precision : loom_precision {
  fp32 = LOOM_FP32,
  fp64 = LOOM_FP64,
  two_float = LOOM_TWO_FLOAT,
  double_double = LOOM_DOUBLE_DOUBLE,
};
enum class Storage : loom_storage {
  by_default = LOOM_STORAGE_DEFAULT,
  fp16 = LOOM_STORAGE_FP16,
  bf16 = LOOM_STORAGE_BF16,
  fp32 = LOOM_STORAGE_FP32,
  fp64 = LOOM_STORAGE_FP64,
  double_double = LOOM_STORAGE_DOUBLE_DOUBLE,
  int8 = LOOM_STORAGE_INT8,
  int16 = LOOM_STORAGE_INT16,
};
enum class Layout : loom_layout {
  by_default = LOOM_LAYOUT_DEFAULT,
  real = LOOM_LAYOUT_REAL,
  interleaved = LOOM_LAYOUT_INTERLEAVED,
  split = LOOM_LAYOUT_SPLIT,
};
enum class Direction : loom_direction { forward = LOOM_FORWARD, inverse = LOOM_INVERSE };
enum class Placement : loom_placement { out_of_place = LOOM_OUT_OF_PLACE, in_place = LOOM_IN_PLACE };
enum class AxisKind : loom_axis_kind {
  dft = LOOM_AXIS_DFT,
  batch = LOOM_AXIS_BATCH,
  real_dft = LOOM_AXIS_REAL_DFT,
  dct1 = LOOM_AXIS_DCT1,
  dct2 = LOOM_AXIS_DCT2,
  dct3 = LOOM_AXIS_DCT3,
  dct4 = LOOM_AXIS_DCT4,
  dst1 = LOOM_AXIS_DST1,
  dst2 = LOOM_AXIS_DST2,
  dst3 = LOOM_AXIS_DST3,
  dst4 = LOOM_AXIS_DST4,
  sum = LOOM_AXIS_SUM,
};
enum class Scaling : loom_scaling {
  backward = LOOM_SCALING_BACKWARD,
  ortho = LOOM_SCALING_ORTHO,
  forward = LOOM_SCALING_FORWARD,
  none = LOOM_SCALING_NONE,
  factor = LOOM_SCALING_FACTOR,
};

enum class Packing : loom_packing {
  from_start = LOOM_PACKING_FROM_START,
  closed_up = LOOM_PACKING_CLOSED_UP,
  in_full = LOOM_PACKING_IN_FULL,
};

struct Window {
  std::int64_t start = 0;
  std::int64_t count = 0;  // zero: the whole axis
  Packing packing = Packing::from_start;

  // A whole axis with index 0 in the middle, as after NumPy's fftshift.
  static constexpr Window centred(std::int64_t extent) { return {.start = extent > 1 ? extent - extent / 2 : 0}; }
};

struct Axis {
  std::int64_t extent = 1;
  std::int64_t input_stride = 1;
  std::int64_t output_stride = 1;
  AxisKind kind = AxisKind::dft;
  Window input_window{};
  Window output_window{};
};

struct ExtraArray {
  std::string name{};
  std::vector<std::int64_t> shape{};
  std::vector<std::int64_t> strides{};  // empty: packed and row-major
  Storage storage = Storage::by_default;
  Layout layout = Layout::by_default;  // real
};

// An empty text is no expression.
struct Expressions {
  std::string load{};
  std::string store{};
  std::string between{};
  std::vector<ExtraArray> arrays{};
  std::vector<std::string> scalar_names{};
};

struct Problem {
  std::vector<Axis> axes{};
  Precision precision = Precision::fp32;
  Direction direction = Direction::forward;
  Placement placement = Placement::out_of_place;
  Scaling scaling = Scaling::backward;
  double factor = 0;  // for Scaling::factor
  Storage input_storage = Storage::by_default;
  Storage output_storage = Storage::by_default;
  Layout input_layout = Layout::by_default;
  Layout output_layout = Layout::by_default;
  Storage intermediate_storage = Storage::by_default;
  bool may_overwrite_input = false;
  Expressions expressions{};

  // Gives the axes the strides of packed row-major arrays. Call it again after changing a window.
  void set_row_major();

  // Packed row-major arrays, with a kind for each axis. In place, a real axis is padded to 2 (extent / 2 + 1) reals.
  // The strides of a real axis suit only this direction and placement.
  static Problem row_major(const std::vector<std::int64_t>& shape, const std::vector<AxisKind>& kinds,
                           Precision precision = Precision::fp32, Direction direction = Direction::forward,
                           Placement placement = Placement::out_of_place);

  // The same for NumPy's fftn and rfftn, and SciPy's dctn and dstn. The shape of a real DFT is that of its real array.
  static Problem dft(const std::vector<std::int64_t>& shape, Precision precision = Precision::fp32,
                     Direction direction = Direction::forward, Placement placement = Placement::out_of_place) {
    return row_major(shape, std::vector(shape.size(), AxisKind::dft), precision, direction, placement);
  }
  static Problem real_dft(const std::vector<std::int64_t>& shape, Precision precision = Precision::fp32,
                          Direction direction = Direction::forward, Placement placement = Placement::out_of_place) {
    std::vector kinds(shape.size(), AxisKind::dft);
    if (!kinds.empty()) kinds.back() = AxisKind::real_dft;
    return row_major(shape, kinds, precision, direction, placement);
  }
  static Problem dct(const std::vector<std::int64_t>& shape, int type = 2, Precision precision = Precision::fp32,
                     Direction direction = Direction::forward, Placement placement = Placement::out_of_place) {
    return row_major(shape, std::vector(shape.size(), of_type(AxisKind::dct1, type)), precision, direction, placement);
  }
  static Problem dst(const std::vector<std::int64_t>& shape, int type = 2, Precision precision = Precision::fp32,
                     Direction direction = Direction::forward, Placement placement = Placement::out_of_place) {
    return row_major(shape, std::vector(shape.size(), of_type(AxisKind::dst1, type)), precision, direction, placement);
  }

 private:
  static AxisKind of_type(AxisKind first, int type) {
    if (type < 1 || type > 4)
      throw Error(StatusCode::invalid_argument, "type is " + std::to_string(type) + ": give 1 to 4");
    return static_cast<AxisKind>(static_cast<int>(first) + type - 1);
  }
};

// The axes of a packed row-major array, all transformed.
inline std::vector<Axis> row_major(const std::vector<std::int64_t>& shape) {
  std::vector<Axis> axes(shape.size());
  std::uint64_t stride = 1;  // may wrap around for an impossible shape, which planning then refuses
  for (std::size_t i = shape.size(); i-- > 0;) {
    axes[i] = {shape[i], static_cast<std::int64_t>(stride), static_cast<std::int64_t>(stride)};
    stride *= static_cast<std::uint64_t>(std::max<std::int64_t>(shape[i], 1));
  }
  return axes;
}

// The same, with only the listed axes transformed and the others batch. Negative numbers count from the end.
inline std::vector<Axis> row_major(const std::vector<std::int64_t>& shape, const std::vector<int>& transformed) {
  std::vector<Axis> axes = row_major(shape);
  for (Axis& axis : axes) axis.kind = AxisKind::batch;
  const int rank = static_cast<int>(axes.size());
  for (const int number : transformed) {
    const std::string name = "axis " + std::to_string(number);
    if (number < -rank || number >= rank) {
      throw Error(StatusCode::invalid_argument, name + " is out of range for an array of rank " + std::to_string(rank));
    }
    Axis& axis = axes[static_cast<std::size_t>(number < 0 ? number + rank : number)];
    if (axis.kind == AxisKind::dft)
      throw Error(StatusCode::invalid_argument, name + " is listed twice: list each once");
    axis.kind = AxisKind::dft;
  }
  return axes;
}

namespace detail {
// The C form of expressions, which points into them.
class PlainExpressions {
 public:
  explicit PlainExpressions(const Expressions& given) {
    for (const ExtraArray& array : given.arrays) {
      if (!array.strides.empty() && array.strides.size() != array.shape.size()) {
        throw Error(StatusCode::invalid_argument, "the array " + array.name + " has " +
                                                      std::to_string(array.strides.size()) + " strides for a rank of " +
                                                      std::to_string(array.shape.size()) + ": give one each, or none");
      }
      loom_extra_array& plain = arrays_.emplace_back();
      plain.size = sizeof plain;
      plain.name = text(array.name, "an array's name");
      plain.shape = array.shape.data();
      plain.strides = array.strides.empty() ? nullptr : array.strides.data();
      plain.rank = static_cast<std::int32_t>(array.shape.size());
      plain.storage = static_cast<loom_storage>(array.storage);
      plain.layout = static_cast<loom_layout>(array.layout);
    }
    for (const std::string& name : given.scalar_names) names_.push_back(text(name, "a scalar's name"));
    plain_.size = sizeof plain_;
    plain_.load = text(given.load, "load");
    plain_.store = text(given.store, "store");
    plain_.between = text(given.between, "between");
    plain_.arrays = arrays_.data();
    plain_.scalar_names = names_.data();
    plain_.array_count = static_cast<std::int32_t>(arrays_.size());
    plain_.scalar_count = static_cast<std::int32_t>(names_.size());
  }
  PlainExpressions(const PlainExpressions&) = delete;
  PlainExpressions& operator=(const PlainExpressions&) = delete;

  [[nodiscard]] const loom_expressions* get() const { return &plain_; }

 private:
  static const char* text(const std::string& given, const std::string& name) {
    const std::size_t end = given.find('\0');
    if (end == std::string::npos) return given.c_str();
    throw Error(StatusCode::invalid_argument,
                name + " has a null character in column " + std::to_string(end + 1) + ": remove it");
  }

  std::vector<loom_extra_array> arrays_;
  std::vector<const char*> names_;
  loom_expressions plain_{};
};

inline loom_window to_plain(const Window& window) {
  return {window.start, window.count, static_cast<loom_packing>(window.packing), 0};
}

// The C form of a problem, which points into it.
class PlainProblem {
 public:
  explicit PlainProblem(const Problem& problem) : expressions_(problem.expressions) {
    for (const Axis& axis : problem.axes) {
      loom_axis& plain = axes_.emplace_back();
      plain.size = sizeof plain;
      plain.extent = axis.extent;
      plain.input_stride = axis.input_stride;
      plain.output_stride = axis.output_stride;
      plain.kind = static_cast<loom_axis_kind>(axis.kind);
      plain.input_window = to_plain(axis.input_window);
      plain.output_window = to_plain(axis.output_window);
    }
    plain_.size = sizeof plain_;
    plain_.axes = axes_.data();
    plain_.rank = static_cast<std::int32_t>(axes_.size());
    plain_.precision = static_cast<loom_precision>(problem.precision);
    plain_.direction = static_cast<loom_direction>(problem.direction);
    plain_.placement = static_cast<loom_placement>(problem.placement);
    plain_.scaling = static_cast<loom_scaling>(problem.scaling);
    plain_.factor = problem.factor;
    plain_.input_storage = static_cast<loom_storage>(problem.input_storage);
    plain_.output_storage = static_cast<loom_storage>(problem.output_storage);
    plain_.input_layout = static_cast<loom_layout>(problem.input_layout);
    plain_.output_layout = static_cast<loom_layout>(problem.output_layout);
    plain_.intermediate_storage = static_cast<loom_storage>(problem.intermediate_storage);
    plain_.may_overwrite_input = problem.may_overwrite_input ? 1 : 0;
    plain_.expressions = expressions_.get();
  }

  [[nodiscard]] const loom_problem* get() const { return &plain_; }
  [[nodiscard]] loom_axis* axes() { return axes_.data(); }

 private:
  std::vector<loom_axis> axes_;
  PlainExpressions expressions_;
  loom_problem plain_{};
};
}  // namespace detail

inline void Problem::set_row_major() {
  detail::PlainProblem plain(*this);
  detail::check(
      loom_axes_set_row_major(plain.axes(), plain.get()->rank, plain.get()->direction, plain.get()->placement));
  for (std::size_t i = 0; i < axes.size(); ++i) {
    axes[i].input_stride = plain.axes()[i].input_stride;
    axes[i].output_stride = plain.axes()[i].output_stride;
  }
}

inline Problem Problem::row_major(const std::vector<std::int64_t>& shape, const std::vector<AxisKind>& kinds,
                                  Precision precision, Direction direction, Placement placement) {
  if (kinds.size() != shape.size()) {
    throw Error(StatusCode::invalid_argument, "there are " + std::to_string(kinds.size()) +
                                                  " kinds for a shape of rank " + std::to_string(shape.size()) +
                                                  ": give one for each axis");
  }
  Problem problem{.precision = precision, .direction = direction, .placement = placement};
  for (std::size_t i = 0; i < shape.size(); ++i) problem.axes.push_back({.extent = shape[i], .kind = kinds[i]});
  problem.set_row_major();
  return problem;
}

// The least extent from `length` on that the device transforms quickly.
inline std::int64_t next_fast_length(const Device& device, std::int64_t length, AxisKind kind = AxisKind::dft,
                                     Precision precision = Precision::fp32) {
  std::int64_t result = 0;
  detail::check(loom_next_fast_length(device.handle(), length, static_cast<loom_axis_kind>(kind),
                                      static_cast<loom_precision>(precision), &result));
  return result;
}

}  // namespace loom
