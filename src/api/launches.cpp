#include "api/launches.hpp"

#include <array>
#include <utility>

#include "core/footprint.hpp"
#include "core/numbers.hpp"

namespace loomfft::api {
namespace {

void check_count(std::int32_t given, std::size_t declared, const char* name) {
  if (std::cmp_equal(given, declared)) return;
  fail(Status::invalid_argument, "{0}_count is {1}, but this launch takes {2}: give one {0} for each that was declared",
       name, given, declared);
}

exec::DirectLaunch::Operands read_operands(const loom_launch& given) {
  return {read_operand(given.input, given.input_offset, "input_offset", given.input_bytes, "input_bytes"),
          read_operand(given.output, given.output_offset, "output_offset", given.output_bytes, "output_bytes"),
          read_operand(given.scratch, given.scratch_offset, "scratch_offset", given.scratch_bytes, "scratch_bytes")};
}

}  // namespace

bool launch_directly(const exec::CompiledPlan& compiled, const loom_launch& given) {
  const auto are_unset = [](auto... fields) { return ((fields == decltype(fields){}) && ...); };
  return compiled.direct() &&
         are_unset(given.batch_count, given.queue, given.recording, given.wait_count, given.done_event,
                   given.input_imaginary, given.input_imaginary_offset, given.input_imaginary_bytes,
                   given.output_imaginary, given.output_imaginary_offset, given.output_imaginary_bytes,
                   given.array_count, given.scalar_count) &&
         compiled.direct()->try_run(read_operands(given));
}

exec::Launch read_launch(const loom_launch& given, const Problem& problem, std::shared_ptr<const void> launched) {
  const auto [input, output, scratch] = read_operands(given);
  exec::Launch launch{input,
                      output,
                      scratch,
                      given.batch_count != nullptr ? read_count(*given.batch_count) : std::nullopt,
                      read_submission(given.queue, given.recording, given.wait_events, given.wait_count,
                                      given.done_event, std::move(launched)),
                      read_operand(given.input_imaginary, given.input_imaginary_offset, "input_imaginary_offset",
                                   given.input_imaginary_bytes, "input_imaginary_bytes"),
                      read_operand(given.output_imaginary, given.output_imaginary_offset, "output_imaginary_offset",
                                   given.output_imaginary_bytes, "output_imaginary_bytes")};

  static_assert(max_extra_arrays == LOOM_MAX_EXTRA_ARRAYS && max_scalars == LOOM_MAX_SCALARS);
  static constexpr std::array<const char*, max_extra_arrays> offsets{"arrays[0].offset", "arrays[1].offset",
                                                                     "arrays[2].offset", "arrays[3].offset"};
  static constexpr std::array<const char*, max_extra_arrays> sizes{"arrays[0].bytes", "arrays[1].bytes",
                                                                   "arrays[2].bytes", "arrays[3].bytes"};
  check_count(given.array_count, problem.arrays.size(), "array");
  check_count(given.scalar_count, problem.scalar_count, "scalar");
  for (int i = 0; i < given.array_count; ++i) {
    const loom_operand& array = (&require(given.arrays, "arrays"))[i];
    launch.arrays[i] = read_operand(array.buffer, array.offset, offsets[i], array.bytes, sizes[i]);
  }
  for (int i = 0; i < given.scalar_count; ++i) launch.scalars[i] = (&require(given.scalars, "scalars"))[i];
  return launch;
}

void describe_array(const exec::CompiledPlan& compiled, Side side, std::int64_t batch_count, loom_array_info* info) {
  const Problem& problem = compiled.plan().problem;
  const std::int64_t count = compiled.batch_count(read_count(batch_count));
  const Format format = problem.format(side);
  loom_array_info result{.size = read_size(info, "info"),
                         .rank = static_cast<std::int32_t>(problem.axes.size()),
                         .storage = static_cast<loom_storage>(store::to_public(format.storage)),
                         .layout = static_cast<loom_layout>(store::to_public(format.layout)),
                         .element_bytes = format.element_bytes()};
  for (std::size_t i = 0; i < problem.axes.size(); ++i) result.shape[i] = problem.extent(side, i);
  if (problem.counted()) result.shape[0] = count;

  std::int64_t before = 0;
  std::int64_t after = 0;
  int largest = 1;
  for (const Side held : {Side::input, Side::output}) {
    if (count == 0 || problem.item_elements() == 0 || (held != side && !problem.in_place)) continue;
    const Footprint footprint(problem, held, count);
    before = std::max(before, -footprint.span().first * footprint.element_bytes());
    after = std::max(after, (footprint.span().last + 1) * footprint.element_bytes());
    largest = std::max(largest, footprint.element_bytes());
  }
  result.offset = round_up(before, largest);
  result.bytes = result.offset + round_up(after, largest);
  *info = result;
}

std::int64_t scratch_bytes(const exec::CompiledPlan& compiled, std::int64_t batch_count) {
  return compiled.plan().scratch_bytes(compiled.batch_count(read_count(batch_count)));
}

}  // namespace loomfft::api
