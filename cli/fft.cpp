// `loomfft fft`: from one .npy file to another.
#include <map>

#include "api/handles.hpp"
#include "cli/commands.hpp"
#include "cli/npy.hpp"
#include "cli/output_file.hpp"
#include "core/error.hpp"
#include "loomfft.hpp"

namespace loomfft::cli {
namespace {

// A file in Fortran order differs only in its input strides. The output is always row-major.
loom::Problem problem_of(const Array& array, const FftArguments& arguments) {
  static const std::map<std::string, loom::Scaling> norms{
      {"backward", loom::Scaling::backward}, {"ortho", loom::Scaling::ortho}, {"forward", loom::Scaling::forward}};
  loom::Problem problem{
      .axes = arguments.axes.empty() ? loom::row_major(array.shape) : loom::row_major(array.shape, arguments.axes),
      .precision = array.values.index() == 0 ? loom::Precision::fp32 : loom::Precision::fp64,
      .direction = arguments.inverse ? loom::Direction::inverse : loom::Direction::forward,
      .placement = array.fortran_order ? loom::Placement::out_of_place : loom::Placement::in_place,
      .scaling = norms.at(arguments.norm)};
  if (array.fortran_order) {
    std::int64_t stride = 1;
    for (loom::Axis& axis : problem.axes) {
      axis.input_stride = stride;
      stride *= std::max<std::int64_t>(axis.extent, 1);
    }
  }
  return problem;
}

template <class Element>
void transform(const loom::Device& device, const loom::Problem& problem, std::vector<Element>& values) {
  if (values.empty()) {  // a plan would still make tables, which may be huge
    api::read_problem(problem);
    return;
  }
  const loom::Plan plan(device, problem);
  loom::Buffer<Element> input(device, values);
  std::optional<loom::Buffer<Element>> separate;
  if (problem.placement == loom::Placement::out_of_place) separate.emplace(device, values.size());
  loom::Buffer<Element>& output = separate ? *separate : input;
  plan.execute(input, output);
  output.download(values);
}

}  // namespace

void fft(const std::string& device_name, const FftArguments& arguments) {
  check_writable(arguments.output);
  const loom::Device device(device_name);
  Array array = read_npy(arguments.input);
  if (array.shape.empty()) {
    fail(Status::invalid_argument, "{} holds a single number, with no axis to transform", arguments.input);
  }
  const loom::Problem problem = problem_of(array, arguments);
  std::visit([&](auto& values) { transform(device, problem, values); }, array.values);
  array.fortran_order = false;
  write_npy(arguments.output, array);
}

}  // namespace loomfft::cli
