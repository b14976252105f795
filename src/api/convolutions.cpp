// The C interface to convolutions.
#include <array>
#include <atomic>

#include "api/convolution_problems.hpp"
#include "api/launches.hpp"
#include "api/planning.hpp"
#include "api/problems.hpp"
#include "core/convolution_checks.hpp"
#include "exec/preview.hpp"

namespace loomfft::api {

// All that a launch uses, and so all that a recording must keep.
struct Filtered {
  std::shared_ptr<const exec::CompiledConvolution> compiled;
  runtime::Memory memory;
  std::int64_t bytes;

  [[nodiscard]] exec::Operand spectrum() const { return {memory.address(), bytes}; }

  [[nodiscard]] const exec::CompiledPlan& filter() const {
    if (compiled->filter() == nullptr) {
      fail(Status::invalid_argument, "the convolution has no filter: create it with another filter_form");
    }
    return *compiled->filter();
  }
};

namespace {

std::shared_ptr<const Filtered> with_room_for_filter(OpenDevice& open,
                                                     const std::shared_ptr<const exec::CompiledConvolution>& compiled) {
  const std::int64_t bytes = compiled->spectrum_bytes();
  const auto allocate = [&] { return bytes > 0 ? runtime::Memory(open.device, bytes) : runtime::Memory(); };
  return std::make_shared<const Filtered>(Filtered{compiled, making_room(open, allocate), bytes});
}

void check_has_only_input(const loom_launch& launch) {
  const char* extra = launch.output != nullptr || launch.output_imaginary != nullptr ? "output"
                      : launch.batch_count != nullptr                                ? "batch_count"
                      : launch.array_count != 0                                      ? "array_count"
                      : launch.scalar_count != 0                                     ? "scalar_count"
                                                                                     : nullptr;
  if (extra == nullptr) return;
  fail(Status::invalid_argument, "{} is set, but a filter's launch has only the filter, as its input: leave it out",
       extra);
}

// They may wrap around for an impossible shape, which planning then refuses.
std::int64_t row_major_stride(const Strided& array, std::size_t axis) {
  std::uint64_t stride = 1;
  for (std::size_t i = axis + 1; i < array.rank; ++i) stride *= std::max<std::uint64_t>(array.extents[i], 1);
  return static_cast<std::int64_t>(stride);
}

loom_status create_row_major(loom_device* device, int32_t rank, const int64_t* input_shape, const int64_t* filter_shape,
                             loom_axis_kind last_kind, loom_convolution_mode mode, loom_precision precision,
                             loom_convolution** convolution) {
  std::array<loom_convolution_axis, max_rank> axes{};
  loom_status status = guarded([&] {
    require(convolution, "convolution") = nullptr;
    check_rank(rank);
    require(input_shape, "input_shape");
    require(filter_shape, "filter_shape");
    for (int i = 0; i < rank; ++i) axes[i] = {sizeof(loom_convolution_axis), input_shape[i], filter_shape[i]};
    axes[rank - 1].kind = last_kind;
  });
  if (status == LOOM_SUCCESS) status = loom_convolution_axes_set_row_major(axes.data(), rank, mode, LOOM_FILTER_TAPS);
  const loom_convolution_problem problem{sizeof problem, axes.data(), rank, mode, precision};
  return status == LOOM_SUCCESS ? loom_convolution_create(device, &problem, convolution) : status;
}

}  // namespace
}  // namespace loomfft::api

using namespace loomfft;       // NOLINT(google-build-using-namespace)
using namespace loomfft::api;  // NOLINT(google-build-using-namespace)

struct loom_convolution {  // NOLINT(readability-identifier-naming)
  std::shared_ptr<OpenDevice> open;
  store::ConvolutionRequest request;
  std::shared_ptr<const Filtered> filtered;
  std::atomic<bool> has_filter = false;
  LazyText explanation{};
  LazyText source{};
};

static const exec::CompiledPlan& round_trip_of(const loom_convolution* convolution) {
  return require(convolution, "convolution").filtered->compiled->round_trip();
}

loom_status loom_convolution_axes_set_row_major(loom_convolution_axis* axes, int32_t rank, loom_convolution_mode mode,
                                                loom_filter_form filter_form) {
  return guarded([&] {
    Convolution given = read_convolution_axes(axes, rank, "axes", mode, filter_form);
    for (int i = 0; i < rank; ++i) {
      ConvolutionAxis& axis = given.axes[i];
      if (given.filter_form != FilterForm::spectrum || axis.kind == AxisKind::batch || axis.padded_extent > 0) continue;
      if (given.mode != Mode::circular) {
        fail(Status::invalid_argument,
             "axes[{}].padded_extent is 0, but a spectrum's strides depend on it: give at least {}", i,
             axis.least_padded_extent(given.mode));
      }
      axis.padded_extent = axis.input_extent;
    }
    for (int i = 0; i < rank; ++i) {
      loom_convolution_axis& axis = store::item_of(axes, i);
      axis.input_stride = row_major_stride(strided(given, Side::input), i);
      axis.filter_stride = row_major_stride(strided_filter(given), i);
      axis.output_stride = row_major_stride(strided(given, Side::output), i);
    }
  });
}

loom_status loom_convolution_create(loom_device* device, const loom_convolution_problem* problem,
                                    loom_convolution** convolution) {
  return guarded([&] {
    require(convolution, "convolution") = nullptr;
    const std::shared_ptr<OpenDevice>& open = require(device, "device").open;
    Convolution wanted = read_convolution(problem, open->device->info().limits);
    const store::ConvolutionRequest request = store::request_for(*problem, std::move(wanted));
    *convolution = new loom_convolution{open, request, with_room_for_filter(*open, find_or_compile(*open, request))};
  });
}

loom_status loom_convolution_export(const loom_convolution* convolution, void** data, uint64_t* bytes) {
  return export_bytes(data, bytes, [&] {
    const loom_convolution& whole = require(convolution, "convolution");
    return store::export_plan(whole.request, *whole.filtered->compiled, *whole.open->device);
  });
}

loom_status loom_convolution_import(loom_device* device, const void* data, uint64_t bytes,
                                    loom_convolution** convolution) {
  return guarded([&] {
    require(convolution, "convolution") = nullptr;
    const std::shared_ptr<OpenDevice>& open = require(device, "device").open;
    const auto [request, restored] = store::import_plan<loom::ConvolutionProblem, Convolution>(
        read_data(data, bytes), open->device,
        [&](const loom::ConvolutionProblem& stated) { return read_convolution(stated, open->device->info().limits); });
    const auto compiled = restored ? restored : find_or_compile(*open, request);
    *convolution = new loom_convolution{open, request, with_room_for_filter(*open, compiled)};
  });
}

loom_status loom_convolution_get_info(const loom_convolution* convolution, loom_plan_info* info) {
  return guarded([&] {
    const Problem& problem = round_trip_of(convolution).plan().problem;
    describe_plan(problem, convolution->filtered->compiled->origin, info);
  });
}

loom_status loom_convolution_create_real(loom_device* device, int32_t rank, const int64_t* input_shape,
                                         const int64_t* filter_shape, loom_convolution_mode mode,
                                         loom_precision precision, loom_convolution** convolution) {
  return create_row_major(device, rank, input_shape, filter_shape, LOOM_AXIS_REAL_DFT, mode, precision, convolution);
}

loom_status loom_convolution_create_complex(loom_device* device, int32_t rank, const int64_t* input_shape,
                                            const int64_t* filter_shape, loom_convolution_mode mode,
                                            loom_precision precision, loom_convolution** convolution) {
  return create_row_major(device, rank, input_shape, filter_shape, LOOM_AXIS_DFT, mode, precision, convolution);
}

loom_status loom_convolution_launch_filter(loom_convolution* convolution, const loom_launch* launch) {
  return guarded([&] {
    const Filtered& filtered = *require(convolution, "convolution").filtered;
    const exec::CompiledPlan& filter = filtered.filter();
    const cpu::ThreadLimit limit = limit_threads(read_struct(launch, "launch"));
    check_has_only_input(*launch);
    exec::Launch wanted = read_launch(*launch, filter.plan().problem, convolution->filtered);
    wanted.output = filtered.spectrum();
    filter.launch(wanted);
    convolution->has_filter = true;
  });
}

loom_status loom_convolution_set_filter(loom_convolution* convolution, const void* filter, void* queue) {
  const loom_status status = guarded([&] {
    if (require(convolution, "convolution").filtered->bytes > 0 && filter == nullptr) {
      fail(Status::invalid_argument, "filter is null: pass a buffer of the convolution's device");
    }
  });
  const loom_launch launch{.size = sizeof launch, .input = filter, .queue = queue};
  return status == LOOM_SUCCESS ? loom_convolution_launch_filter(convolution, &launch) : status;
}

loom_status loom_convolution_launch(const loom_convolution* convolution, const loom_launch* launch) {
  return guarded([&] {
    const exec::CompiledPlan& round_trip = round_trip_of(convolution);
    const Problem& problem = round_trip.plan().problem;
    if (convolution->filtered->bytes > 0 && !convolution->has_filter) {
      fail(Status::invalid_argument, "the convolution's filter has not been set: call set_filter first");
    }
    const cpu::ThreadLimit limit = limit_threads(read_struct(launch, "launch"));
    exec::Launch wanted = read_launch(*launch, problem, convolution->filtered);
    wanted.arrays[problem.arrays.size()] = convolution->filtered->spectrum();
    round_trip.launch(wanted);
  });
}

loom_status loom_convolution_execute(const loom_convolution* convolution, const void* input, void* output,
                                     void* queue) {
  const loom_launch launch{.size = sizeof launch, .input = input, .output = output, .queue = queue};
  return loom_convolution_launch(convolution, &launch);
}

loom_status loom_convolution_scratch_bytes(const loom_convolution* convolution, int64_t batch_count, uint64_t* bytes) {
  return guarded([&] {
    const std::int64_t for_launch = scratch_bytes(round_trip_of(convolution), batch_count);
    const exec::CompiledPlan* filter = convolution->filtered->compiled->filter();
    require(bytes, "bytes") = std::max(for_launch, filter != nullptr ? scratch_bytes(*filter, LOOM_PLANNED_BATCH) : 0);
  });
}

loom_status loom_convolution_get_input_info(const loom_convolution* convolution, int64_t batch_count,
                                            loom_array_info* info) {
  return guarded([&] { describe_array(round_trip_of(convolution), Side::input, batch_count, info); });
}

loom_status loom_convolution_get_output_info(const loom_convolution* convolution, int64_t batch_count,
                                             loom_array_info* info) {
  return guarded([&] { describe_array(round_trip_of(convolution), Side::output, batch_count, info); });
}

loom_status loom_convolution_get_filter_info(const loom_convolution* convolution, loom_array_info* info) {
  return guarded([&] {
    describe_array(require(convolution, "convolution").filtered->filter(), Side::input, LOOM_PLANNED_BATCH, info);
  });
}

loom_status loom_convolution_explain(const loom_convolution* convolution, const char** text) {
  return guarded([&] {
    const exec::CompiledPlan& round_trip = round_trip_of(convolution);
    const exec::CompiledPlan* filter = convolution->filtered->compiled->filter();
    require(text, "text") = convolution->explanation.get(
        [&] { return explain(round_trip.plan()) + (filter != nullptr ? '\n' + explain(filter->plan()) : ""); });
  });
}

loom_status loom_convolution_source(const loom_convolution* convolution, const char** text) {
  return guarded([&] {
    const exec::CompiledPlan& round_trip = round_trip_of(convolution);
    require(text, "text") =
        convolution->source.get([&] { return exec::source_of(round_trip.device(), round_trip.plan()); });
  });
}

loom_status loom_convolution_get_padded_extents(const loom_convolution* convolution, int64_t* extents) {
  return guarded([&] {
    const std::vector<Axis>& axes = round_trip_of(convolution).plan().problem.axes;
    std::ranges::transform(axes, &require(extents, "extents"), &Axis::extent);
  });
}

void loom_convolution_release(loom_convolution* convolution) { delete convolution; }
