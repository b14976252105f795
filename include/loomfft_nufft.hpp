// Non-uniform FFTs in C++: an owner and exceptions over loomfft_nufft.h, which documents the meaning of each argument.
#pragma once

#include "loomfft.hpp"
#include "loomfft_nufft.h"

namespace loom {

enum class ModeOrder : loom_mode_order { centred = LOOM_MODES_CENTRED, as_fft = LOOM_MODES_AS_FFT };

struct NufftProblem {
  int type = 1;
  std::vector<std::int64_t> modes{};
  int rank = 0;  // zero: that of the modes
  double tolerance = 1e-6;
  Precision precision = Precision::fp32;
  int sign = 0;
  ModeOrder mode_order = ModeOrder::centred;
  Layout strength_layout = Layout::by_default;
  bool is_reproducible = false;
  bool skips_fft = false;
  bool skips_adjoint = false;
  double upsampling = 0;
  std::int64_t batch_count = 1;
  std::int64_t expected_points = 0;
};

struct Coordinates {
  Operand reals{};
  std::int64_t stride = 1;
};

// Points or targets, with an entry for each axis.
struct Points {
  std::int64_t count = 0;
  std::vector<Coordinates> axes{};
  Precision precision = Precision::fp32;

  // From a buffer for each axis.
  template <class Real, class... Others>
  static Points of(const Buffer<Real>& first, const Others&... others) {
    static_assert((std::is_same_v<Buffer<Real>, Others> && ...), "all coordinates have one type");
    if (((others.size() != first.size()) || ...)) {
      throw Error(StatusCode::invalid_argument, "the coordinates differ in length: give each axis one for every point");
    }
    return {static_cast<std::int64_t>(first.size()), {{first}, {others}...}, precision_of<Real>()};
  }

  // From one buffer in which each point's coordinates lie together.
  template <class Real>
  static Points interleaved(const Buffer<Real>& all, int rank) {
    if (rank < 1 || rank > LOOM_NUFFT_MAX_RANK || all.size() % static_cast<std::size_t>(rank) != 0) {
      throw Error(StatusCode::invalid_argument, std::to_string(all.size()) +
                                                    " coordinates are not those of points of rank " +
                                                    std::to_string(rank) + ": give 1, 2 or 3 for every point");
    }
    Points points{static_cast<std::int64_t>(all.size()) / rank, {}, precision_of<Real>()};
    for (int axis = 0; axis < rank; ++axis) {
      points.axes.push_back({{all.handle(), static_cast<std::uint64_t>(axis) * sizeof(Real), all.size_bytes()}, rank});
    }
    return points;
  }

 private:
  template <class Real>
  static constexpr Precision precision_of() {
    static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>, "coordinates are floats or doubles");
    return std::is_same_v<Real, float> ? Precision::fp32 : Precision::fp64;
  }
};

struct NufftInfo {
  std::int64_t point_count;
  std::int64_t target_count;
  std::vector<std::int64_t> grid;
  double upsampling;
  int width;
  std::int64_t batch_count;
  std::uint64_t point_bytes;
};

// Copies share one transform, and so its points.
class Nufft {
 public:
  Nufft(const Device& device, const NufftProblem& problem) : problem_(problem) {
    if (problem.rank == 0 || problem.modes.size() > LOOM_NUFFT_MAX_RANK) {
      problem_.rank = static_cast<int>(problem.modes.size());
    }
    loom_nufft_problem plain{};
    plain.size = sizeof plain;
    plain.type = problem.type;
    plain.rank = problem_.rank;
    std::copy_n(problem.modes.begin(), std::min<std::size_t>(problem.modes.size(), LOOM_NUFFT_MAX_RANK), plain.modes);
    plain.tolerance = problem.tolerance;
    plain.precision = static_cast<loom_precision>(problem.precision);
    plain.sign = problem.sign;
    plain.mode_order = static_cast<loom_mode_order>(problem.mode_order);
    plain.strength_layout = static_cast<loom_layout>(problem.strength_layout);
    plain.is_reproducible = problem.is_reproducible ? 1 : 0;
    plain.skips_fft = problem.skips_fft ? 1 : 0;
    plain.skips_adjoint = problem.skips_adjoint ? 1 : 0;
    plain.upsampling = problem.upsampling;
    plain.batch_count = problem.batch_count;
    plain.expected_points = problem.expected_points;
    loom_nufft* handle = nullptr;
    detail::check(loom_nufft_create(device.handle(), &plain, &handle));
    handle_.reset(handle, loom_nufft_release);
  }

  void set_points(const Points& points, const Points& targets = {}, void* queue = nullptr, int max_threads = 0) {
    loom_nufft_points plain{};
    plain.size = sizeof plain;
    plain.point_count = fill(points, plain.points);
    plain.target_count = fill(targets, plain.targets);
    plain.queue = queue;
    plain.max_threads = max_threads;
    detail::check(loom_nufft_set_points(handle(), &plain));
  }

  void launch(const Launch& launch) const { detail::launch_with(loom_nufft_launch, handle(), launch); }
  void launch_adjoint(const Launch& launch) const { detail::launch_with(loom_nufft_launch_adjoint, handle(), launch); }

  // These also check the element types and the sizes.
  template <class In, class Out>
  void execute(const Buffer<In>& input, Buffer<Out>& output, const Launch& rest = {}) const {
    launch(between(input, output, rest, problem_.type != 2));
  }
  template <class In, class Out>
  void execute_adjoint(const Buffer<In>& input, Buffer<Out>& output, const Launch& rest = {}) const {
    launch_adjoint(between(input, output, rest, problem_.type == 2));
  }

  [[nodiscard]] std::uint64_t scratch_bytes(std::int64_t batch_count = LOOM_PLANNED_BATCH) const {
    std::uint64_t bytes = 0;
    detail::check(loom_nufft_scratch_bytes(handle(), batch_count, &bytes));
    return bytes;
  }

  [[nodiscard]] NufftInfo info() const {
    loom_nufft_info plain{};
    plain.size = sizeof plain;
    detail::check(loom_nufft_get_info(handle(), &plain));
    return {plain.point_count, plain.target_count, {plain.grid, plain.grid + problem_.rank},
            plain.upsampling,  plain.width,        plain.batch_count,
            plain.point_bytes};
  }

  [[nodiscard]] std::string explain() const {
    const char* text = nullptr;
    detail::check(loom_nufft_explain(handle(), &text));
    return text;
  }

  [[nodiscard]] std::vector<double> corrections(int axis, std::size_t count) const {
    std::vector<double> values(count);
    detail::check(loom_nufft_get_corrections(handle(), axis, static_cast<std::int64_t>(count), values.data()));
    return values;
  }

  [[nodiscard]] loom_nufft* handle() const noexcept { return handle_.get(); }

 private:
  std::int64_t fill(const Points& points, loom_coordinates* plain) const {
    if (points.axes.size() > LOOM_NUFFT_MAX_RANK || (!points.axes.empty() && points.precision != problem_.precision)) {
      throw Error(StatusCode::invalid_argument,
                  "the points do not suit the transform: give a coordinate for each of its axes, in its precision");
    }
    for (const auto& [reals, stride] : points.axes) *plain++ = {reals.buffer, reals.offset, reals.bytes, stride};
    return points.count;
  }

  template <class T>
  void check_type(const std::string& array, bool is_at_points) const {
    const bool is_real = problem_.strength_layout == Layout::real && (is_at_points || problem_.skips_fft);
    const bool is_single = problem_.precision == Precision::fp32;
    const detail::Element planned{is_single ? Storage::fp32 : Storage::fp64, !is_real,
                                  (is_single ? sizeof(float) : sizeof(double)) * (is_real ? 1 : 2)};
    if (planned.is<T>()) return;
    throw Error(StatusCode::invalid_argument, array + " holds " + detail::Element::of<T>().name() +
                                                  ", but it must be " + planned.name() +
                                                  ": pass that type, or plan another precision or strength_layout");
  }

  template <class In, class Out>
  [[nodiscard]] Launch between(const Buffer<In>& input, Buffer<Out>& output, Launch rest, bool starts_at_points) const {
    check_type<In>("input", starts_at_points);
    check_type<Out>("output", !starts_at_points);
    rest.input = input.handle();
    rest.input_bytes = Operand(input).bytes;
    rest.output = output.handle();
    rest.output_bytes = Operand(output).bytes;
    return rest;
  }

  std::shared_ptr<loom_nufft> handle_;
  NufftProblem problem_;  // with its rank
};

}  // namespace loom
