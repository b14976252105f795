// The structs of libloomfft's C interface.
#include <span>

#include "fuzz/edits.hpp"
#include "loomfft_collectives.h"
#include "loomfft_convolution.h"
#include "loomfft_emit.h"
#include "loomfft_nufft.h"

namespace loomfft::test {
namespace {

template <class Handle, class Problem>
Owned<Handle> created(loom_status (*create)(loom_device*, const Problem*, Handle**), void (*release)(Handle*),
                      const loom::Device& device, const Problem& problem) {
  Handle* handle = nullptr;
  loom::detail::check(create(device.handle(), &problem, &handle));
  return {handle, release};
}

loom_launch launch_in(Room& room, Editor& editor, const loom_array_info& input, const loom_array_info* output,
                      bool in_place, std::uint64_t scratch) {
  loom_launch its{.size = sizeof its, .input_offset = input.offset};
  its.input = room.take(input.bytes, its.input_bytes);
  its.scratch = room.take(scratch, its.scratch_bytes);
  if (input.layout == LOOM_LAYOUT_SPLIT) its.input_imaginary = room.take(input.bytes, its.input_imaginary_bytes);
  its.input_imaginary_offset = its.input_imaginary != nullptr ? input.offset : 0;
  if (output != nullptr) {
    its.output_offset = output->offset;
    its.output_bytes = its.input_bytes;
    its.output = in_place ? const_cast<void*>(its.input) : room.take(output->bytes, its.output_bytes);
    if (output->layout == LOOM_LAYOUT_SPLIT) {
      its.output_imaginary = room.take(output->bytes, its.output_imaginary_bytes);
    }
    its.output_imaginary_offset = its.output_imaginary != nullptr ? output->offset : 0;
  }
  editor.offer(its.input_offset, its.output_offset, its.scratch_offset, its.max_threads, its.reserved);
  return its;
}

// One array, which `load` reads if the fuzzer turns it on.
struct Extras {
  explicit Extras(Editor& editor) {
    editor.offer(is_on, shape[0], strides[0], array.rank, array.storage, array.layout);
  }
  Extras(const Extras&) = delete;
  Extras& operator=(const Extras&) = delete;
  [[nodiscard]] const loom_expressions* get() const { return is_on == 1 ? &expressions : nullptr; }

  int is_on = 0;
  std::array<std::int64_t, LOOM_MAX_RANK> shape{6};
  std::array<std::int64_t, LOOM_MAX_RANK> strides{1};
  loom_extra_array array{sizeof array, "w", shape.data(), strides.data(), 1};
  loom_expressions expressions{.size = sizeof expressions, .load = "x * w[i1]", .arrays = &array, .array_count = 1};
};

void run_problem(std::string_view bytes) {
  Editor editor(bytes);
  const loom::Device device = device_for(editor);
  std::vector<loom_axis> axes(LOOM_MAX_RANK, {sizeof(loom_axis), 2, 1, 1});
  axes[0].kind = LOOM_AXIS_BATCH;
  axes[1].extent = 6;
  loom_problem its{sizeof its, axes.data(), 2};
  editor.offer(its.rank, its.precision, its.direction, its.placement, its.scaling, its.may_overwrite_input, its.factor,
               its.input_storage, its.output_storage, its.input_layout, its.output_layout, its.intermediate_storage);
  for (loom_axis& axis : std::span(axes).first(edited_axes)) {
    editor.offer(axis.extent, axis.kind);
    for (loom_window* window : {&axis.input_window, &axis.output_window}) {
      editor.offer(window->start, window->count, window->packing);
    }
  }
  accepts(loom_axes_set_row_major(axes.data(), its.rank, its.direction, its.placement));
  for (loom_axis& axis : std::span(axes).first(edited_axes)) editor.offer(axis.input_stride, axis.output_stride);
  const Extras extras(editor);
  its.expressions = extras.get();
  const auto plan = created(loom_plan_create, loom_plan_release, device, its);

  std::int64_t count = LOOM_PLANNED_BATCH;
  editor.offer(count);
  loom_array_info input{sizeof input};
  loom_array_info output{sizeof output};
  std::uint64_t scratch = 0;
  const char* text = nullptr;
  loom::detail::check(loom_plan_explain(plan.get(), &text));
  loom::detail::check(loom_plan_get_input_info(plan.get(), count, &input));
  loom::detail::check(loom_plan_get_output_info(plan.get(), count, &output));
  loom::detail::check(loom_plan_scratch_bytes(plan.get(), count, &scratch));
  Room room(device, editor);
  loom_launch launch = launch_in(room, editor, input, &output, its.placement == LOOM_IN_PLACE, scratch);
  if (count != LOOM_PLANNED_BATCH) launch.batch_count = &count;
  loom_operand array{};
  array.buffer = room.take(48, array.bytes);
  editor.offer(array.offset);
  launch.arrays = &array;
  launch.array_count = its.expressions != nullptr ? 1 : 0;
  accepts(loom_plan_launch(plan.get(), &launch));
}

void run_convolution(std::string_view bytes) {
  Editor editor(bytes);
  const loom::Device device = device_for(editor);
  std::vector<loom_convolution_axis> axes(LOOM_MAX_RANK, {sizeof(loom_convolution_axis), 2, 1, 1, 1, 1});
  axes[0].kind = LOOM_AXIS_BATCH;
  axes[1].input_extent = 6;
  loom_convolution_problem its{sizeof its, axes.data(), 2};
  editor.offer(its.rank, its.mode, its.precision, its.placement, its.filter_form, its.conjugation, its.normalize,
               its.input_storage, its.filter_storage, its.output_storage, its.intermediate_storage, its.input_layout,
               its.filter_layout, its.output_layout, its.forward_factor, its.inverse_factor);
  const std::span edited = std::span(axes).first(edited_axes);
  for (auto& axis : edited) editor.offer(axis.input_extent, axis.filter_extent, axis.padded_extent, axis.kind);
  accepts(loom_convolution_axes_set_row_major(axes.data(), its.rank, its.mode, its.filter_form));
  for (auto& axis : edited) editor.offer(axis.input_stride, axis.filter_stride, axis.output_stride);
  const loom_expressions between{.size = sizeof between, .between = "x * k1"};
  int has_between = 0;
  editor.offer(has_between);
  if (has_between == 1) its.expressions = &between;
  const auto plan = created(loom_convolution_create, loom_convolution_release, device, its);

  std::int64_t count = LOOM_PLANNED_BATCH;
  editor.offer(count);
  loom_array_info input{sizeof input};
  loom_array_info filter{sizeof filter};
  loom_array_info output{sizeof output};
  std::uint64_t scratch = 0;
  loom::detail::check(loom_convolution_get_input_info(plan.get(), count, &input));
  loom::detail::check(loom_convolution_get_output_info(plan.get(), count, &output));
  loom::detail::check(loom_convolution_scratch_bytes(plan.get(), count, &scratch));
  Room room(device, editor);
  if (accepts(loom_convolution_get_filter_info(plan.get(), &filter))) {
    const loom_launch launch = launch_in(room, editor, filter, nullptr, false, scratch);
    accepts(loom_convolution_launch_filter(plan.get(), &launch));
  }
  loom_launch launch = launch_in(room, editor, input, &output, its.placement == LOOM_IN_PLACE, scratch);
  if (count != LOOM_PLANNED_BATCH) launch.batch_count = &count;
  accepts(loom_convolution_launch(plan.get(), &launch));
}

void run_nufft(std::string_view bytes) {
  Editor editor(bytes);
  const loom::Device device = device_for(editor);
  loom_nufft_problem its{.size = sizeof its, .type = 1, .rank = 1, .modes = {6}, .tolerance = 0.1};
  editor.offer(its.type, its.rank, its.modes[0], its.modes[1], its.modes[2], its.tolerance, its.precision, its.sign,
               its.mode_order, its.strength_layout, its.is_reproducible, its.skips_fft, its.skips_adjoint,
               its.upsampling, its.batch_count, its.expected_points);
  const auto nufft = created(loom_nufft_create, loom_nufft_release, device, its);

  loom_nufft_points points{.size = sizeof points, .point_count = 3, .target_count = its.type == 3 ? 2 : 0};
  std::vector<double> wide{0.5, -1, 2, 0, 1, 3};
  editor.offer(points.point_count, points.target_count, wide[0], wide[1], wide[2], wide[3], wide[4]);
  const loom::Buffer doubles(device, wide);
  const loom::Buffer floats(device, std::vector<float>(wide.begin(), wide.end()));
  const loom::Operand all = its.precision == LOOM_FP64 ? loom::Operand(doubles) : loom::Operand(floats);
  for (int i = 0; i < its.rank; ++i) {
    points.points[i] = {all.buffer, 0, all.bytes};
    if (its.type == 3) points.targets[i] = {all.buffer, all.bytes / 2, all.bytes};
  }
  editor.offer(points.points[0].offset, points.points[0].stride, points.targets[0].stride, points.max_threads);
  loom::detail::check(loom_nufft_set_points(nufft.get(), &points));

  std::int64_t count = 1;
  std::uint64_t scratch = 0;
  editor.offer(count);
  loom::detail::check(loom_nufft_scratch_bytes(nufft.get(), count, &scratch));
  const loom_array_info array{.bytes = 1024};
  Room room(device, editor);
  loom_launch launch = launch_in(room, editor, array, &array, false, 0);
  launch.scratch = nullptr;
  launch.scratch_bytes = 0;
  launch.batch_count = &count;
  accepts(loom_nufft_launch(nufft.get(), &launch));
  accepts(loom_nufft_launch_adjoint(nufft.get(), &launch));
  std::array<double, 4> corrections{};
  accepts(loom_nufft_get_corrections(nufft.get(), its.sign, std::min<std::int64_t>(count, 4), corrections.data()));
}

void run_collective(std::string_view bytes) {
  Editor editor(bytes);
  const loom::Device device = device_for(editor);
  loom_collective_problem its{.size = sizeof its, .input_type = LOOM_TYPE_I32};
  editor.offer(its.kind, its.op, its.input_type, its.output_type, its.flag_type);
  const auto collective = created(loom_collective_create, loom_collective_release, device, its);
  loom_collective_arguments given{sizeof given, 9};
  editor.offer(given.count, given.input_offset, given.output_offset, given.flags_offset, given.kept_count_offset);
  Room room(device, editor);
  given.input = room.take(100, given.input_bytes);
  given.output = room.take(100, given.output_bytes);
  if (its.kind == LOOM_COLLECTIVE_COMPACT) {
    given.flags = room.take(100, given.flags_bytes);
    given.kept_count = room.take(8, given.kept_count_bytes);
  }
  accepts(loom_collective_launch(collective.get(), &given));
}

void run_header(std::string_view bytes) {
  Editor editor(bytes);
  loom_fft_header fft{.size = sizeof fft, .length = 4, .dialect = LOOM_DIALECT_CUDA};
  editor.offer(fft.length, fft.dialect, fft.level, fft.precision, fft.threads, fft.subgroup_size, fft.shared_bytes);
  loom_type type = LOOM_TYPE_I32;
  loom_collectives_header collectives{sizeof collectives, nullptr,          &type, 1, fft.dialect,
                                      fft.threads,        fft.subgroup_size};
  editor.offer(type);
  char* text = nullptr;
  if (accepts(loom_emit_fft(&fft, &text))) loom_text_free(text);
  if (accepts(loom_emit_collectives(&collectives, &text))) loom_text_free(text);
}

}  // namespace

std::vector<FuzzTarget> struct_targets() {
  return {{"problem", run_problem, no_edits},
          {"convolution", run_convolution, no_edits},
          {"nufft", run_nufft, no_edits},
          {"collective", run_collective, no_edits},
          {"header", run_header, no_edits}};
}

}  // namespace loomfft::test
