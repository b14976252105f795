#include "exec/launch_checks.hpp"

#include <algorithm>

#include "core/fixed_list.hpp"
#include "core/numbers.hpp"

namespace loomfft::exec {
namespace {

using plan::Buffer;
using runtime::Reach;

constexpr std::array<const char*, max_extra_arrays> extra_array_names{"arrays[0]", "arrays[1]", "arrays[2]",
                                                                      "arrays[3]"};

bool exists(const Reach& reach) { return reach.address.buffer != nullptr; }

Arrays::Planes checked_planes(const Footprint& footprint, Layout layout, const char* name, const Operand& first,
                              const char* second_name, const Operand& second) {
  const Span span = footprint.span();
  Arrays::Planes planes{checked_reach(name, first, span.first, span.last + 1, footprint.element_bytes()),
                        Reach{second_name, {}, 0, 0, footprint.element_bytes()}};
  if (layout != Layout::split) {
    if (second.address.buffer == nullptr) return planes;
    fail(Status::invalid_argument, "{0} is set, but the plan's {1} is {2}: leave it null, or plan a split {1}_layout",
         second_name, name, name_of(layout));
  }
  if (second.address.buffer == nullptr) {
    fail(Status::invalid_argument, "{} is null, but the plan's {} is split: pass the array of imaginary parts",
         second_name, name);
  }
  planes[1] = checked_reach(second_name, second, span.first, span.last + 1, footprint.element_bytes());
  return planes;
}

void check_same(const runtime::Device& device, const Reach& input, const Reach& output) {
  const std::optional<std::int64_t> apart = device.distance(input.address, output.address);
  if (apart == 0) return;
  fail(Status::invalid_argument,
       "{} is {} {}, but the plan is in place: pass the same array twice, or plan out of place", output.name,
       apart ? fmt::format("{} bytes from", *apart) : "in another buffer than", input.name);
}

void check_apart(const runtime::Device& device, const Reach& first, const Footprint& first_footprint,
                 const Reach& second, const Footprint& second_footprint, const char* remedy) {
  if (!exists(first) || !exists(second)) return;
  const std::optional<std::int64_t> apart = device.distance(first.address, second.address);
  if (!apart || !first_footprint.may_overlap(second_footprint, *apart)) return;
  fail(Status::invalid_argument, "{} is {} bytes from {} and overlaps it, or interleaves too intricately to tell{}",
       second.name, *apart, first.name, remedy);
}

void check_placement(const runtime::Device& device, const Problem& problem, const Arrays& arrays, const Footprint& read,
                     const Footprint& written) {
  const Arrays::Planes& input = arrays[Buffer::input];
  const Arrays::Planes& output = arrays[Buffer::output];
  for (std::size_t i = 0; i < input.size(); ++i) {
    for (std::size_t j = 0; j < output.size(); ++j) {
      if (!problem.in_place) {
        check_apart(device, input[i], read, output[j], written,
                    ", but the plan is out of place: pass separate arrays, or plan in place");
      } else if (i != j) {
        check_apart(device, input[i], read, output[j], written, ": give the imaginary parts memory of their own");
      } else if (exists(input[i]) && exists(output[j])) {
        check_same(device, input[i], output[j]);
      }
    }
  }
  check_apart(device, output[0], written, output[1], written, ": give the imaginary parts memory of their own");
  if (exists(input[1]) && may_work_in_input(problem)) {
    check_apart(device, input[0], read, input[1], read,
                problem.in_place
                    ? ", but the plan may overwrite both: pass separate arrays, or plan out of place"
                    : ", but the plan may overwrite both: pass separate arrays, or plan without may_overwrite_input");
  }
}

void check_scratch_is_apart(const runtime::Device& device, const Reach& scratch, const Arrays::Planes& planes,
                            const Footprint& footprint) {
  const Footprint row(ceil_div(scratch.end, scratch.element_bytes), scratch.element_bytes);
  for (const Reach& plane : planes) {
    const auto apart = exists(plane) ? device.distance(plane.address, scratch.address) : std::nullopt;
    if (!apart || !footprint.may_overlap(row, *apart)) continue;
    fail(Status::invalid_argument, "scratch overlaps {}: give it memory of its own", plane.name);
  }
}

// They are only read, so they may overlap each other, and an input that is only read.
void add_extras(const runtime::Device& device, const Problem& problem, const Launch& launch, Arrays& arrays,
                const Footprint& read, const Footprint& written) {
  const Reach& scratch = arrays[Buffer::scratch][0];
  for (std::size_t i = 0; i < problem.arrays.size(); ++i) {
    const Strided elements = strided(problem.arrays[i]);
    const Footprint footprint(elements, problem.arrays[i].format.element_bytes());
    const Span span = elements.empty() ? Span{0, -1} : footprint.span();
    const Reach& extra = arrays.extras[i] =
        checked_reach(extra_array_names[i], launch.arrays[i], span.first, span.last + 1, footprint.element_bytes());
    if (elements.empty()) continue;
    for (const Reach& plane : arrays[Buffer::output]) {
      check_apart(device, plane, written, extra, footprint, ": give it memory that the launch does not write");
    }
    if (problem.in_place || problem.may_overwrite_input) {
      for (const Reach& plane : arrays[Buffer::input]) {
        check_apart(device, plane, read, extra, footprint, ", but the plan may overwrite that: give it other memory");
      }
    }
    if (exists(scratch)) check_scratch_is_apart(device, scratch, {extra}, footprint);
  }
  if (problem.has_filter()) {
    const Operand& spectrum = launch.arrays[problem.arrays.size()];
    const int bytes = element_bytes(problem.precision);
    arrays.extras[problem.arrays.size()] =
        checked_reach("the filter's spectrum", spectrum, 0, spectrum.bytes / bytes, bytes);
  }
  arrays.scalars = launch.scalars;
}

void check_with_device(runtime::Device& device, const Problem& problem, const Needs& needs, const Arrays& arrays,
                       void* queue) {
  FixedList<Reach, 5 + max_extra_arrays + 1> used;
  for (const Arrays::Planes& planes : arrays.planes) {
    for (const Reach& plane : planes) {
      if (exists(plane)) used.push_back(plane);
    }
  }
  for (const Reach& extra : arrays.extras) {
    if (exists(extra)) used.push_back(extra);
  }
  device.check(used, queue);
  if (device.info().limits.worker != TileWorker::vector_loop) return;
  // The CPU asks for half an element, which is too little where an element is one real.
  const auto check_reals = [](const Reach& reach, Format format) {
    if (exists(reach)) check_alignment(reach, std::min<int>(bytes_of(format.storage), alignof(double)));
  };
  for (const Reach& plane : arrays[Buffer::input]) check_reals(plane, needs.input);
  for (const Reach& plane : arrays[Buffer::output]) check_reals(plane, needs.output);
  for (std::size_t i = 0; i < problem.arrays.size(); ++i) check_reals(arrays.extras[i], problem.arrays[i].format);
}

}  // namespace

std::int64_t checked_count(const Problem& problem, std::optional<std::int64_t> wanted) {
  const std::int64_t count = wanted.value_or(problem.planned_count());
  if (count != 1 && !problem.counted()) {
    fail(Status::invalid_argument,
         "batch_count is {}, but the plan has no count to change: make axes[0] a batch axis{}", count,
         problem.round_trip ? " with a filter_extent of 1" : "");
  }
  if (count < 0 || count > problem.planned_count()) validate_count(problem, count);
  return count;
}

Needs::Needs(const Problem& problem, std::int64_t count, std::int64_t scratch)
    : read(problem, Side::input, count),
      written(problem, Side::output, count),
      input(problem.format(Side::input)),
      output(problem.format(Side::output)),
      scratch_bytes(scratch) {}

Arrays checked_arrays(runtime::Device& device, const Problem& problem, const Needs& needs, const Launch& launch) {
  const auto& [read, written, input, output, scratch_bytes] = needs;
  Arrays arrays;
  arrays[Buffer::input] =
      checked_planes(read, input.layout, "input", launch.input, "input_imaginary", launch.input_imaginary);
  arrays[Buffer::output] =
      checked_planes(written, output.layout, "output", launch.output, "output_imaginary", launch.output_imaginary);
  const int complex_bytes = 2 * bytes_of(problem.scratch_storage());
  arrays[Buffer::scratch] = {{{"scratch", {}, 0, scratch_bytes, complex_bytes}, {"scratch", {}, 0, 0, complex_bytes}}};
  Reach& scratch = arrays[Buffer::scratch][0];
  if (scratch_bytes > 0 && launch.scratch.address.buffer != nullptr) {
    scratch = checked_scratch(launch.scratch, scratch_bytes, complex_bytes);
  }

  check_placement(device, problem, arrays, read, written);
  if (exists(scratch)) {
    check_scratch_is_apart(device, scratch, arrays[Buffer::input], read);
    check_scratch_is_apart(device, scratch, arrays[Buffer::output], written);
  }
  add_extras(device, problem, launch, arrays, read, written);
  check_with_device(device, problem, needs, arrays, launch.submission.queue);
  return arrays;
}

}  // namespace loomfft::exec
