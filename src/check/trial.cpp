// Lays a trial's arrays out, launches it, and judges all that memory.
#include "check/trial.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "check/convolution.hpp"
#include "check/expected.hpp"
#include "check/memory.hpp"
#include "check/nufft_trial.hpp"
#include "check/stored.hpp"

namespace loomfft::check {
namespace {

using loom::Storage;

std::pair<double, double> whole_range(Storage storage) {
  const double radius = storage == Storage::int8 ? 128 : storage == Storage::int16 ? 32768 : 1;
  return {-radius, radius};
}

void fill_ignored_parts(Memory& memory, const loom::Problem& problem, Array ends, double value) {
  const std::size_t axis = real_axis_of(problem).value();
  const std::int64_t n = problem.axes[axis].extent;
  const Span window = ends.spans[axis];
  ends.spans[axis] = {1};
  for (std::int64_t j = 0; j < window.count; ++j) {
    if (2 * window.index(j) % n != 0) continue;
    std::byte* line = memory[ends.origins[1]] + window.place(j) * ends.strides[axis];
    ends.for_each(
        [&](std::int64_t offset, std::int64_t /*position*/) { store_real(ends.storage, value, line + offset); });
  }
}

Memory filled(const Trial& trial, const Arrays& arrays, Dice& dice) {
  Memory memory(arrays);
  memory.fill(arrays.input, range_of(trial), dice);
  if (trial.ignored) fill_ignored_parts(memory, trial.problem, arrays.input, *trial.ignored);
  if (arrays.filter) memory.fill(*arrays.filter, trial.range.value_or(whole_range(arrays.filter->storage)), dice);
  for (const Array& array : arrays.extras) {
    memory.fill(array, is_integer(array.storage) ? std::pair(-3.0, 3.0) : std::pair(-1.0, 1.0), dice);
  }
  return memory;
}

// The error of 64 numbers is within about a tenth of its mean. Batch items that share their input count once, and so do
// the outputs that a shorter input is spread over.
std::int64_t rounds_for(const Arrays& arrays) {
  std::int64_t inputs = 1;
  for (std::size_t i = 0; i < arrays.input.spans.size(); ++i) {
    if (arrays.input.strides[i] != 0) inputs *= arrays.input.spans[i].count;
  }
  const std::int64_t outputs = arrays.output.elements();
  if (outputs == 0) return 1;
  std::int64_t work = 1;
  for (std::size_t i = 0; i < arrays.input.spans.size(); ++i) {
    work *= std::max(arrays.input.spans[i].whole, arrays.output.spans[i].whole);
  }
  const std::int64_t distinct = std::min(inputs * arrays.input.parts(), outputs * arrays.output.parts());
  return std::min(63 / distinct, (1 << 16) / work) + 1;
}

int pass_count(const std::string& explanation) {
  const std::string label = "\npasses: ";
  const std::size_t place = explanation.find(label);
  if (place == std::string::npos) throw std::runtime_error("the plan's explanation does not count its passes");
  return std::stoi(explanation.substr(place + label.size()));
}

double bound_of(const Trial& trial, int passes) {
  const loom::Expressions& texts = trial.expressions();
  const int expressions =
      (texts.load.empty() ? 0 : 1) + (texts.between.empty() ? 0 : 1) + (texts.store.empty() ? 0 : 1);
  return (trial.convolution ? error_bound(*trial.convolution, passes) : error_bound(trial.problem, passes)) +
         expressions * expression_bound(trial.precision());
}

// The bound and the meaning of a spectrum go by the plan's padding, which must be what the header promises.
Trial with_padding(Trial trial, const loom::Device& device, const Shape& extents) {
  loom::ConvolutionProblem& problem = trial.convolution.value();
  const loom::Problem least = padded_transform(as_loaded(problem, trial.formulas));
  for (std::size_t i = 0; i < extents.size(); ++i) {
    loom::ConvolutionAxis& axis = problem.axes[i];
    if (!is_transformed(axis.kind)) continue;
    if (axis.padded_extent > 0 || is_defined_by_spectra(problem)) {
      const loom::Axis& whole = least.axes[i];
      const std::int64_t promised = axis.padded_extent > 0 || problem.mode == loom::Mode::circular
                                        ? whole.extent
                                        : loom::next_fast_length(device, whole.extent, whole.kind, problem.precision);
      if (extents[i] != promised) {
        throw std::runtime_error(fmt::format("axis {} is padded to {}, and not to {}", i, extents[i], promised));
      }
    }
    axis.padded_extent = extents[i];
  }
  return trial;
}

template <class Plan>
void measure(const loom::Device& device, Plan& plan, const Trial& trial, Verdict& verdict) {
  const Storage intermediate =
      trial.convolution ? trial.convolution->intermediate_storage : trial.problem.intermediate_storage;
  verdict.bound = bound_of(trial, intermediate == Storage::by_default ? 1 : pass_count(plan.explain()));
  const Arrays arrays(trial);
  const Trial launched = as_launched(trial);
  Dice dice(trial.seed);
  ErrorSum sum;
  for (std::int64_t round = rounds_for(arrays); round > 0; --round) {
    Memory before = filled(trial, arrays, dice);
    Memory after = before.after(device, [&](const Uploaded& buffers) {
      if constexpr (std::is_same_v<Plan, loom::Convolution>) {
        if (arrays.filter) plan.launch_filter(buffers.reading(*arrays.filter));
      }
      loom::Launch launch = buffers.launch(arrays);
      launch.batch_count = trial.batch_count;
      launch.scalars = trial.formulas.scalars;
      plan.launch(launch);
    });
    const Bytes result = result_of(arrays, before, std::move(after));
    sum.add(error_of(launched, arrays, std::move(before), result, verdict.bound));
  }
  verdict.error = sum.relative();
}

}  // namespace

loom::Problem batched_kinds(std::int64_t count, const std::vector<std::int64_t>& shape,
                            const std::vector<loom::AxisKind>& kinds, loom::Direction direction,
                            loom::Placement placement) {
  loom::Problem problem = batched(count, shape);
  problem.direction = direction;
  problem.placement = placement;
  for (std::size_t i = 0; i < shape.size(); ++i) problem.axes[i + 1].kind = kinds.at(i);
  for (const Side side : {Side::input, Side::output}) {
    std::vector<std::int64_t> room = shape_of(problem, side);
    if (placement == loom::Placement::in_place && real_axis_of(problem) &&
        layout_of(problem, side) == loom::Layout::real) {
      room.back() = 2 * (room.back() / 2 + 1);
    }
    const std::vector<loom::Axis> packed = loom::row_major(room);
    for (std::size_t i = 0; i < room.size(); ++i) {
      (side == Side::input ? problem.axes[i].input_stride : problem.axes[i].output_stride) = packed[i].input_stride;
    }
  }
  return problem;
}

std::pair<double, double> range_of(const Trial& trial) {
  if (trial.range) return *trial.range;
  if (trial.convolution) return whole_range(trial.convolution->input_storage);
  const Storage input = trial.problem.input_storage;
  // Results near 1 are far from both ends of fp16's range, even if the input is constant and they gather in one bin.
  if (trial.problem.output_storage == Storage::fp16 || trial.problem.intermediate_storage == Storage::fp16) {
    const double wanted = std::exp2(std::round(-std::log2(gain_of(trial.problem))));
    const double radius =
        is_integer(input) ? std::clamp(wanted, 2.0, whole_range(input).second) : std::clamp(wanted, 0x1p-10, 0x1p10);
    return {-radius, radius};
  }
  return whole_range(input);
}

double result_size(const Trial& trial) {
  if (!trial.convolution) return range_of(trial).second * gain_of(trial.problem);
  const loom::ConvolutionProblem& problem = *trial.convolution;
  return gain_of(problem) *
         (problem.normalize ? 1 : range_of(trial).second * whole_range(problem.filter_storage).second);
}

Verdict run_trial(const loom::Device& device, const Trial& trial) {
  Verdict verdict{.bound = trial.nufft ? 2 * trial.nufft->problem.tolerance : bound_of(trial, 1)};
  try {
    if (trial.nufft) {
      loom::Nufft nufft(device, trial.nufft->problem);
      verdict.error = nufft_error(device, nufft, trial);
    } else if (trial.convolution) {
      loom::Convolution convolution(device, *trial.convolution);
      measure(device, convolution, with_padding(trial, device, convolution.padded_extents()), verdict);
    } else {
      const loom::Plan plan(device, trial.problem);
      measure(device, plan, trial, verdict);
    }
    if (verdict.error > verdict.bound) {
      verdict.failure = fmt::format("the error is {:.3g}, and the bound {:.3g}", verdict.error, verdict.bound);
    }
  } catch (const loom::Error& error) {
    verdict.failure = error.what();
    verdict.out_of_memory = error.status() == loom::StatusCode::out_of_memory;
  } catch (const std::exception& error) {
    verdict.failure = error.what();
  }
  return verdict;
}

Footprint footprint_of(const Trial& trial) {
  if (trial.nufft) return footprint_of(*trial.nufft);
  std::int64_t buffers = 0;
  const Arrays arrays(trial);
  for (const Arrays::Buffer& buffer : arrays.buffers) buffers += buffer.bytes;
  const Trial launched = as_launched(trial);
  const loom::Problem whole =
      launched.convolution ? padded_transform(*launched.convolution) : without_windows(launched.problem);
  // A convolution holds two spectra and their product.
  const std::int64_t elements =
      std::max(product_of(shape_of(whole, Side::input)), product_of(shape_of(whole, Side::output))) *
      (trial.convolution ? 3 : 1);
  // Both the library and the reference may extend a line to its period, pad that to 8/3 of its length, and then hold a
  // filter of that size too.
  const bool is_extended = std::ranges::any_of(whole.axes, is_cosine_or_sine, &loom::Axis::kind);
  const std::int64_t growth = (has_smooth_extents(whole) ? 1 : 6) * (is_extended ? 2 : 1);
  const std::int64_t array = elements * element_bytes(static_cast<Precision>(whole.precision));
  const std::int64_t on_device = buffers + growth * array;
  const std::int64_t reference = elements * reference_bytes * (growth + (is_extended ? 5 : 1));
  return {.host_bytes = on_device + std::max(3 * buffers, reference), .device_bytes = on_device};
}

}  // namespace loomfft::check
