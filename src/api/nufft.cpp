// The C interface to non-uniform transforms.
#include "api/nufft.hpp"

#include "api/handles.hpp"
#include "api/planning.hpp"
#include "api/problems.hpp"
#include "cpu/float_mode.hpp"
#include "runtime/kernel_images.hpp"

namespace loomfft::api {
namespace {

nufft::Problem read_nufft(const loom_nufft_problem* problem) {
  const loom_nufft_problem& given = read_struct(problem, "problem");
  const std::optional<Layout> layout = read_layout(given.strength_layout, "strength_layout");
  if (layout == Layout::split)
    fail(Status::unsupported, "strength_layout is split: give interleaved or real strengths");
  nufft::Problem result{
      .type = given.type,
      .rank = given.rank,
      .precision = read_precision(given.precision),
      .tolerance = given.tolerance != 0 ? given.tolerance : 1e-6,
      .sign = given.sign != 0   ? given.sign
              : given.type == 2 ? -1
                                : 1,
      .has_fft_order = read_choice(given.mode_order, LOOM_MODES_AS_FFT, "mode_order", "one of LOOM_MODES_*") != 0,
      .has_real_strengths = layout == Layout::real,
      .is_reproducible = given.is_reproducible != 0,
      .skips_fft = given.skips_fft != 0,
      .skips_adjoint = given.skips_adjoint != 0,
      .upsampling = given.upsampling,
      .batch_count = given.batch_count != 0 ? given.batch_count : 1,
      .expected_points = given.expected_points};
  const int used = given.type == 3 ? 0 : std::clamp(given.rank, 0, nufft::most_axes);
  std::copy_n(given.modes, used, result.modes.begin());
  validate(result);
  for (int axis = used; axis < nufft::most_axes; ++axis) {
    if (given.modes[axis] == 0) continue;
    fail(Status::invalid_argument, "modes[{}] is {}, but {}: leave it zero", axis, given.modes[axis],
         given.type == 3 ? "type 3 has no modes" : fmt::format("the rank is {}", given.rank));
  }
  return result;
}

nufft::Workshop workshop_of(OpenDevice& open) {
  const auto plan = [&open](const loom::Problem& problem) {
    return find_or_compile(open, {problem, read_problem(problem)});
  };
  const auto compile = [&open](const ir::Kernel& code) {
    const std::string key = static_cast<const runtime::Gpu&>(*open.device).images().key_of(code);
    return open.kernels.get(
        key, [&] { return open.planning->compile_kernel(code); }, [](const runtime::Kernel&) { return 0; });
  };
  return {open.device, plan, compile};
}

nufft::GivenPoints read_points(std::int64_t count, const loom_coordinates* axes, const char* name) {
  nufft::GivenPoints points{count};
  for (int axis = 0; axis < nufft::most_axes; ++axis) {
    const auto& [buffer, offset, bytes, stride] = axes[axis];
    const auto field = [&](const char* which) { return fmt::format("{}[{}].{}", name, axis, which); };
    points.axes[axis] = {read_operand(buffer, offset, field("offset").c_str(), bytes, field("bytes").c_str()),
                         stride != 0 ? stride : 1};
  }
  return points;
}

loom_status launch_nufft(const loom_nufft* nufft, const loom_launch* launch, bool is_adjoint) {
  return guarded([&] {
    const nufft::Transform& transform = require(nufft, "nufft").transform;
    const loom_launch& given = read_struct(launch, "launch");
    const cpu::ThreadLimit limit = limit_threads(given);
    if (given.input_imaginary != nullptr || given.output_imaginary != nullptr) {
      fail(Status::invalid_argument,
           "{}_imaginary is set, but a non-uniform transform has no split arrays: leave it null",
           given.input_imaginary != nullptr ? "input" : "output");
    }
    transform.launch(read_launch(given, {}, transform.prepared()), is_adjoint);
  });
}

}  // namespace
}  // namespace loomfft::api

using namespace loomfft;       // NOLINT(google-build-using-namespace)
using namespace loomfft::api;  // NOLINT(google-build-using-namespace)

loom_status loom_nufft_create(loom_device* device, const loom_nufft_problem* problem, loom_nufft** nufft) {
  return guarded([&] {
    require(nufft, "nufft") = nullptr;
    const std::shared_ptr<OpenDevice>& open = require(device, "device").open;
    const nufft::Problem wanted = read_nufft(problem);
    *nufft = making_room(*open, [&] { return new loom_nufft{open, {workshop_of(*open), wanted}}; });
  });
}

void loom_nufft_release(loom_nufft* nufft) { delete nufft; }

loom_status loom_nufft_set_points(loom_nufft* nufft, const loom_nufft_points* points) {
  return guarded([&] {
    loom_nufft& whole = require(nufft, "nufft");
    const loom_nufft_points& given = read_struct(points, "points");
    const cpu::ThreadLimit limit = limit_threads(given);
    whole.explanation = {};
    making_room(*whole.open, [&] {
      whole.transform.set_points(read_points(given.point_count, given.points, "points"),
                                 read_points(given.target_count, given.targets, "targets"), given.queue);
    });
  });
}

loom_status loom_nufft_scratch_bytes(const loom_nufft* nufft, int64_t batch_count, uint64_t* bytes) {
  return guarded(
      [&] { require(bytes, "bytes") = require(nufft, "nufft").transform.scratch_bytes(read_count(batch_count)); });
}

loom_status loom_nufft_launch(const loom_nufft* nufft, const loom_launch* launch) {
  return launch_nufft(nufft, launch, false);
}

loom_status loom_nufft_launch_adjoint(const loom_nufft* nufft, const loom_launch* launch) {
  return launch_nufft(nufft, launch, true);
}

loom_status loom_nufft_execute(const loom_nufft* nufft, const void* input, void* output, void* queue) {
  const loom_launch launch{.size = sizeof launch, .input = input, .output = output, .queue = queue};
  return loom_nufft_launch(nufft, &launch);
}

loom_status loom_nufft_execute_adjoint(const loom_nufft* nufft, const void* input, void* output, void* queue) {
  const loom_launch launch{.size = sizeof launch, .input = input, .output = output, .queue = queue};
  return loom_nufft_launch_adjoint(nufft, &launch);
}

loom_status loom_nufft_get_info(const loom_nufft* nufft, loom_nufft_info* info) {
  return guarded([&] {
    const nufft::Prepared* prepared = require(nufft, "nufft").transform.points();
    *info = {.size = read_size(info, "info")};
    if (prepared == nullptr) return;
    const nufft::Gridding& gridding = prepared->pipeline->method().points;
    const auto& [points, targets] = prepared->sorted;
    *info = {.size = info->size,
             .point_count = points.count,
             .target_count = targets.count,
             .upsampling = gridding.bell.upsampling,
             .width = gridding.bell.width,
             .batch_count = gridding.batch,
             .point_bytes = static_cast<std::uint64_t>(points.bytes + targets.bytes)};
    const nufft::Problem& problem = nufft->transform.problem();
    std::fill_n(info->grid, problem.rank, 1);
    auto extent = gridding.extents.begin();
    for (const int axis : axes_of(problem)) info->grid[axis] = *extent++;
  });
}

loom_status loom_nufft_explain(const loom_nufft* nufft, const char** text) {
  return guarded([&] {
    const nufft::Transform& transform = require(nufft, "nufft").transform;
    require(text, "text") = nufft->explanation.get([&] {
      const nufft::Pipeline* pipeline = transform.pipeline();
      return describe(transform.problem()) + '\n' + (pipeline != nullptr ? pipeline->explain() : "no points yet\n");
    });
  });
}

loom_status loom_nufft_get_corrections(const loom_nufft* nufft, int32_t axis, int64_t count, double* corrections) {
  return guarded([&] {
    const nufft::Problem& problem = require(nufft, "nufft").transform.problem();
    if (!problem.skips_fft) {
      fail(Status::invalid_argument, "the transform makes its own corrections: they are given only with skips_fft");
    }
    read_choice(axis, problem.rank - 1, "axis", "an axis of the grid");
    const cpu::FloatMode exact_constants(FE_DFL_ENV);
    const nufft::Bell bell = nufft::choose_method(problem, {}, nufft->open->device->info()).points.bell;
    const auto extent = static_cast<double>(problem.modes[axis]);
    if (const auto most = static_cast<std::int64_t>(extent / (2 * bell.upsampling)) + 1; count < 0 || count > most) {
      fail(Status::invalid_argument, "count is {}, but only {} modes of that axis can be corrected: give 0 to that",
           count, most);
    }
    const nufft::Prolate prolate(bell);
    for (std::int64_t k = 0; k < count; ++k) {
      (&require(corrections, "corrections"))[k] = prolate.correction(static_cast<double>(k) / extent);
    }
  });
}
