// `loomfft fft` and `convolve`: from .npy files to another.
#include <algorithm>

#include "api/handles.hpp"
#include "cli/arguments.hpp"
#include "cli/cache.hpp"
#include "cli/commands.hpp"
#include "cli/output_file.hpp"
#include "cli/problems.hpp"
#include "cli/stored.hpp"
#include "core/error.hpp"
#include "store/planning.hpp"
#include "store/public_terms.hpp"

namespace loomfft::cli {
namespace {

// As in numpy.fft, where integers count as doubles.
loom::Precision precision_for(Storage storage) {
  if (storage == Storage::double_double) return loom::Precision::double_double;
  const bool is_short = storage == Storage::fp16 || storage == Storage::bf16 || storage == Storage::fp32;
  return is_short ? loom::Precision::fp32 : loom::Precision::fp64;
}

Outline outline_of(const Stored& array) {
  return {array.shape, store::to_public(array.format.storage), store::to_public(array.format.layout),
          array.fortran_order};
}

// The files that a command reads, in formats that its device takes.
struct Files {
  Files(const std::string& device_name, const FileArguments& arguments)
      : device(loom::with_planning(loom::Device(device_name), planning_of(arguments.cache))) {
    check_writable(arguments.output);
    const ProblemArguments& options = arguments.problem;
    for (const std::string& text : options.scalars) scalars.push_back(parse_scalar(text).value);
    for (const std::string& text : options.arrays) arrays.push_back(read(parse_array(text).value, {}, false));
    GivenFormat given;
    if (!options.input_storage.empty())
      given.storage = static_cast<Storage>(number_of(options.input_storage, storage_names));
    if (!options.input_layout.empty())
      given.layout = static_cast<Layout>(number_of(options.input_layout, layout_names));
    input = read(arguments.input, given, true, arguments.raw);
    if (!options.filter.empty() && options.filter != no_filter) filter = read(options.filter, {}, true);
  }

  Stored read(const std::string& path, const GivenFormat& given, bool is_transformed, const RawArguments& raw = {}) {
    Stored array = from_npy(read_array(path, raw), given, path);
    if (array.shape.empty()) {
      fail(Status::invalid_argument, "{} holds a single number, with no axis{}", path,
           is_transformed ? " to transform" : ": give it with --scalar");
    }
    if (is_transformed) precision = std::max(precision, precision_for(array.format.storage));
    const bool is_narrow = bytes_of(array.format.storage) < 4;
    if (is_narrow && !api::device_behind(device.handle())->info().limits.has_narrow_storage) make_floats(array);
    return array;
  }

  [[nodiscard]] Inputs outlines() const {
    Inputs inputs{.input = outline_of(input), .precision = precision};
    if (filter) inputs.filter = outline_of(*filter);
    for (const Stored& array : arrays) inputs.arrays.push_back(outline_of(array));
    return inputs;
  }

  loom::Device device;
  Stored input;
  std::optional<Stored> filter;
  std::vector<Stored> arrays;
  std::vector<double> scalars;
  loom::Precision precision = loom::Precision::fp32;  // the finest that the input or the filter asks for
};

// For a loom::Plan or a loom::Convolution.
template <class Plan>
Stored result_of(const Plan& plan, Files files, bool in_place = false) {
  const loom::ArrayInfo info = plan.output_info();
  Stored output{{store::from_public(info.storage), store::from_public(info.layout)}, info.shape};
  if (std::ranges::count(info.shape, 0) > 0) return output;

  const bool input_is_split = files.input.format.layout == Layout::split;
  const bool output_is_split = output.format.layout == Layout::split;
  const loom::Buffer<char> source(files.device, files.input.data);
  files.input.data = std::vector<char>();  // makes room for the output
  std::optional<loom::Buffer<char>> separate;
  if (!in_place) separate.emplace(files.device, info.bytes * (output_is_split ? 2 : 1));
  const loom::Buffer<char>& target = separate ? *separate : source;
  loom::Launch launch{.input = source.handle(),
                      .input_bytes = source.size_bytes(),
                      .output = target.handle(),
                      .output_bytes = target.size_bytes(),
                      .input_imaginary = input_is_split ? source.handle() : nullptr,
                      .input_imaginary_offset = source.size_bytes() / 2,
                      .input_imaginary_bytes = source.size_bytes(),
                      .output_imaginary = output_is_split ? target.handle() : nullptr,
                      .output_imaginary_offset = info.bytes,
                      .output_imaginary_bytes = target.size_bytes(),
                      .scalars = files.scalars};
  std::vector<loom::Buffer<char>> arrays;
  for (const Stored& array : files.arrays) launch.arrays.push_back(arrays.emplace_back(files.device, array.data));
  plan.launch(launch);
  output.data = target.to_vector();
  return output;
}

// Without a load expression, which may make either from the other, R2C takes reals and C2R complex numbers.
void suit_real_axis(Files& files, const FileArguments& arguments) {
  if (!arguments.problem.load.empty() || !real_axis_of(arguments.problem, files.outlines())) return;
  const bool is_real = files.input.format.layout == Layout::real;
  if (arguments.problem.inverse && is_real) make_interleaved(files.input);
  if (!arguments.problem.inverse && !is_real) {
    fail(Status::invalid_argument,
         "--kind real takes real numbers, but those of {} are complex: add --inverse, or give --kind dft",
         arguments.input);
  }
}

// Whether the result can take the input's place, element for element.
bool is_like_input(const Stored& output, const Stored& input, const Problem& problem) {
  const auto is_plain = [](const Axis& axis) {
    return axis.kind != AxisKind::real_dft && axis.input_window == Window() && axis.output_window == Window();
  };
  return output.format == input.format && output.shape == input.shape && !input.fortran_order &&
         std::ranges::all_of(problem.axes, is_plain);
}

// The file's data may be overwritten, and best is in place. But a winner for another of these forms counts for more.
loom::Problem best_form(loom::Problem problem, bool can_be_in_place, const store::Planning& planning) {
  std::vector forms{problem};
  problem.may_overwrite_input = true;
  forms.push_back(problem);
  problem.placement = loom::Placement::in_place;
  if (can_be_in_place) forms.push_back(problem);
  const auto tuned = std::find_if(forms.rbegin(), forms.rend(), [&](const loom::Problem& form) {
    return planning.tuned(store::PlanRequest{form, api::read_problem(form)}).has_value();
  });
  return tuned != forms.rend() ? *tuned : forms.back();
}

}  // namespace

void fft(const std::string& device_name, const FileArguments& arguments) {
  Files files(device_name, arguments);
  suit_real_axis(files, arguments);
  loom::Problem problem = transform_of(arguments.problem, files.outlines());
  const Problem checked = api::read_problem(problem);
  Stored output{checked.format(Side::output)};
  for (std::size_t i = 0; i < checked.axes.size(); ++i) output.shape.push_back(checked.extent(Side::output, i));
  if (!files.input.data.empty()) {  // a plan for an empty batch would still make tables, which may be huge
    const store::Planning planning(api::device_behind(files.device.handle()), planning_of(arguments.cache));
    problem = best_form(problem, is_like_input(output, files.input, checked), planning);
    const loom::Plan plan(files.device, problem);
    output = result_of(plan, std::move(files), problem.placement == loom::Placement::in_place);
  }
  write_npy(arguments.output, to_npy(std::move(output)));
}

void convolve(const std::string& device_name, const FileArguments& arguments) {
  Files files(device_name, arguments);
  loom::Convolution convolution(files.device, convolution_of(arguments.problem, files.outlines()));
  if (files.filter && !files.filter->data.empty()) {
    const loom::Buffer<char> filter(files.device, files.filter->data);
    convolution.launch_filter({.input = filter.handle(), .input_bytes = filter.size_bytes()});
    files.device.synchronize();  // before the buffer goes
  }
  write_npy(arguments.output, to_npy(result_of(convolution, std::move(files))));
}

}  // namespace loomfft::cli
