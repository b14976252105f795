// `loomfft devices`, `explain`, `emit` and `tune`: what there is, and what it would run.
#include <algorithm>
#include <utility>

#include "api/convolution_problems.hpp"
#include "api/handles.hpp"
#include "cli/arguments.hpp"
#include "cli/cache.hpp"
#include "cli/commands.hpp"
#include "cli/problems.hpp"
#include "core/error.hpp"
#include "exec/devices.hpp"
#include "exec/preview.hpp"
#include "mpi/explain.hpp"
#include "plan/convolution.hpp"
#include "runtime/registry.hpp"
#include "store/planning.hpp"

namespace loomfft::cli {
namespace {

// SHAPE[:LAYOUT][:STORAGE], the last two in either order.
Outline parse_outline(const std::string& text) {
  std::size_t colon = text.find(':');
  Outline array{parse_shape(text.substr(0, colon))};
  while (colon != std::string::npos) {
    const std::size_t start = colon + 1;
    colon = text.find(':', start);
    const std::string word = text.substr(start, colon - start);
    if (std::ranges::count(layout_names, word) > 0) {
      array.layout = chosen_or_default<loom::Layout>(word, layout_names);
    } else if (std::ranges::count(storage_names, word) > 0) {
      array.storage = chosen_or_default<loom::Storage>(word, storage_names);
    } else {
      fail(Status::invalid_argument, "'{}' in {} is no layout or storage: write as in 64x33:interleaved:fp16", word,
           text);
    }
  }
  return array;
}

Inputs inputs_of(const PlanArguments& arguments) {
  const ProblemArguments& options = arguments.problem;
  Inputs inputs{
      .input = {parse_shape(arguments.shape), chosen_or_default<loom::Storage>(options.input_storage, storage_names),
                chosen_or_default<loom::Layout>(options.input_layout, layout_names)},
      .has_batch = arguments.batch > 0};
  if (inputs.has_batch) inputs.input.shape.insert(inputs.input.shape.begin(), arguments.batch);
  for (const std::string& text : options.arrays) inputs.arrays.push_back(parse_outline(parse_array(text).value));
  if (options.filter.empty() || options.filter == no_filter) return inputs;
  loom::Layout& layout = inputs.filter.emplace(parse_outline(options.filter)).layout;
  if (layout == loom::Layout::by_default && inputs.input.layout == loom::Layout::real)
    layout = options.spectrum ? loom::Layout::interleaved : loom::Layout::real;
  return inputs;
}

loom::Placement placement_of(const PlanArguments& arguments) {
  return arguments.in_place ? loom::Placement::in_place : loom::Placement::out_of_place;
}

loom::ConvolutionProblem stated_convolution(const PlanArguments& arguments) {
  loom::ConvolutionProblem problem = convolution_of(arguments.problem, inputs_of(arguments));
  problem.placement = placement_of(arguments);
  return problem;
}

loom::Problem stated_transform(const PlanArguments& arguments) {
  const ProblemArguments& options = arguments.problem;
  Inputs inputs = inputs_of(arguments);
  std::int64_t real_length = 0;
  if (const std::optional<std::size_t> axis = real_axis_of(options, inputs); axis && options.inverse) {
    real_length = std::exchange(inputs.input.shape[*axis], inputs.input.shape[*axis] / 2 + 1);
  }
  loom::Problem problem = transform_of(options, inputs, placement_of(arguments), real_length);
  problem.may_overwrite_input = arguments.overwrite_input;
  return problem;
}

struct Previewed {
  Problem problem;  // of a convolution it is the round trip, whose padding depends on the device
  std::optional<plan::Choices> tuned;
};

Previewed preview(const PlanArguments& arguments, const std::shared_ptr<runtime::Device>& device) {
  const store::Planning planning(device, planning_of(arguments.cache));
  if (arguments.problem.filter.empty()) {
    const loom::Problem stated = stated_transform(arguments);
    const store::PlanRequest request{stated, api::read_problem(stated)};
    if (const auto tuned = planning.tuned(request)) return {tuned->problem, tuned->choices};
    return {request.wanted, std::nullopt};
  }
  const Limits& limits = device->info().limits;
  const loom::ConvolutionProblem stated = stated_convolution(arguments);
  const store::ConvolutionRequest request{stated, api::read_convolution(stated, limits)};
  if (const auto tuned = planning.tuned(request)) return {tuned->problem, tuned->choices};
  return {plan::plan_convolution(request.wanted, limits).problem, std::nullopt};
}

std::shared_ptr<runtime::Device> device_for(const std::string& name, const PlanArguments& arguments) {
  if (arguments.target.empty()) return exec::open_device(name);
  if (!name.empty()) fail(Status::invalid_argument, "--target takes the place of --device: give one of them");
  return runtime::nominal_gpu(arguments.target);
}

void print_lines(const std::string& text) { fmt::print("{}{}", text, text.ends_with('\n') ? "" : "\n"); }

void explain_ranks(const std::string& device_name, const ExplainArguments& arguments) {
  const loom::Problem local = stated_transform(arguments.plan);
  mpi::Problem stated{.precision = local.precision, .direction = local.direction, .placement = local.placement};
  for (const loom::Axis& axis : local.axes) {
    stated.shape.push_back(axis.extent);
    stated.kinds.push_back(axis.kind);
  }
  const mpi::Problem problem = mpi::completed(stated);

  const int last = static_cast<int>(problem.shape.size()) - 1;
  if (arguments.transposed && last == 0)
    fail(Status::invalid_argument, "one axis cannot be transposed: leave --transposed out");
  const auto boxes = [&](const mpi::Shape& shape, bool is_transposed) {
    mpi::Boxes all(arguments.ranks);
    for (int rank = 0; rank < arguments.ranks; ++rank) {
      all[rank] = arguments.pencils ? mpi::pencil(shape, is_transposed ? 0 : last, arguments.ranks, rank)
                                    : mpi::slab(shape, is_transposed ? 1 : 0, arguments.ranks, rank);
    }
    return all;
  };
  // It is the spectrum that stays transposed.
  const mpi::Route route =
      mpi::make_route(problem, boxes(problem.input_shape(), arguments.transposed && !problem.is_forward()),
                      boxes(problem.output_shape(), arguments.transposed && problem.is_forward()),
                      mpi::Tuning::of(device_name != "cpu"));
  fmt::print("{}", mpi::explain(route));
}

}  // namespace

void devices() {
  for (const std::string& name : runtime::device_names()) {
    try {
      const loom::Device device(name);
      fmt::print("{:<9} {}, {:.1f} GiB\n", name, device.description(),
                 static_cast<double>(device.memory_bytes()) / (1 << 30));
    } catch (const loom::Error& error) {
      fmt::print("{:<9} cannot be opened: {}\n", name, error.what());
    }
  }
  for (const std::string& reason : runtime::missing_back_ends()) fmt::print("missing {}\n", reason);
}

void explain(const std::string& device_name, const ExplainArguments& arguments) {
  if (arguments.ranks > 0) return explain_ranks(device_name, arguments);
  const std::shared_ptr<runtime::Device> device = device_for(device_name, arguments.plan);
  const auto [problem, tuned] = preview(arguments.plan, device);
  print_lines(exec::preview_plan(*device, problem, tuned.value_or(plan::Choices())));
  if (tuned) fmt::print("choices: from the tuning file\n");
}

void tune(const std::string& device_name, const TuneArguments& arguments) {
  loom::Planning planning = planning_of(arguments.plan.cache);
  if (!planning.tuning_file && planning.cache_folder->empty()) {
    fail(Status::invalid_argument,
         "there is no cache folder to keep the winner in: give --tuning-file or --cache-folder");
  }
  // Named, so that a failure to write it is reported.
  if (!planning.tuning_file) planning.tuning_file = *planning.cache_folder + "/" + store::default_tuning_file;
  planning.measuring = loom::Measuring::always;
  planning.candidates = arguments.candidates;
  const loom::Device device = loom::with_planning(loom::Device(device_name), planning);
  const auto report = [&](const auto& plan) {
    const loom_plan_info info = loom::info_of(plan);
    if (info.is_tuned == 0) fail(Status::invalid_argument, "the array is empty: there is nothing to tune");
    print_lines(plan.explain());
    fmt::print("untuned: {:.1f} us\ntuned: {:.1f} us\nkept in: {}\n", 1e6 * info.untuned_seconds, 1e6 * info.seconds,
               *planning.tuning_file);
  };
  arguments.plan.problem.filter.empty() ? report(loom::Plan(device, stated_transform(arguments.plan)))
                                        : report(loom::Convolution(device, stated_convolution(arguments.plan)));
}

void emit(const std::string& device_name, const EmitArguments& arguments) {
  if (!arguments.dialect.empty()) {
    if (!device_name.empty())
      fail(Status::invalid_argument, "a header is for no device in particular: leave --device out");
    return emit_header(arguments);
  }
  const auto gpu = std::dynamic_pointer_cast<runtime::Gpu>(device_for(device_name, arguments.plan));
  if (!gpu) fail(Status::unsupported, "the CPU runs no generated source: name a GPU, or give --target sm_90");
  const auto [problem, tuned] = preview(arguments.plan, gpu);
  print_lines(exec::preview_source(*gpu, problem, tuned.value_or(plan::Choices())));
}

}  // namespace loomfft::cli
