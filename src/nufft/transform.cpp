#include "nufft/transform.hpp"

#include "cpu/float_mode.hpp"

namespace loomfft::nufft {
namespace {

using runtime::Reach;

constexpr std::array<std::array<const char*, most_axes>, 2> axis_names{
    {{"points[0]", "points[1]", "points[2]"}, {"targets[0]", "targets[1]", "targets[2]"}}};

const Workshop& suitable(const Workshop& workshop, const Problem& problem) {
  const runtime::DeviceInfo& device = workshop.device->info();
  if (problem.precision == Precision::fp64 && !device.limits.has_fp64) {
    fail(Status::unsupported, "precision is fp64, which {} lacks: use fp32, or choose another device", device.name);
  }
  return workshop;
}

Coordinates along(const Coordinates& points, const std::vector<int>& axes) {
  Coordinates fewer{points.count};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    std::tie(fewer.axes[i], fewer.strides[i]) = std::tie(points.axes[axes[i]], points.strides[axes[i]]);
  }
  return fewer;
}

// The CPU reads single reals, and a GPU whole elements.
void check_memory(const Workshop& workshop, std::span<const Reach> reaches, int real_bytes, void* queue) {
  workshop.device->check(reaches, queue);
  for (const Reach& reach : reaches) {
    if (!workshop.is_gpu()) check_alignment(reach, real_bytes);
  }
}

}  // namespace

Transform::Transform(Workshop workshop, const Problem& problem)
    : workshop_(std::move(workshop)),
      problem_(problem),
      device_(workshop_.device->info()),
      surveyor_(suitable(workshop_, problem), problem.precision) {
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  if (problem.expected_points > 0) {
    pipeline_ = pipeline_for(outline_of({problem.expected_points}));
  } else if (problem.type != 3) {
    choose_method(reduced(problem), {}, device_);  // what no points would make possible is refused now
  }
}

std::shared_ptr<const Pipeline> Transform::pipeline_for(const Outline& outline) {
  const bool is_settled = problem_.expected_points > 0 || chosen_for_ == outline;
  if (pipeline_ && is_settled && !amend) return pipeline_;
  while (true) {
    Method method = choose_method(reduced(problem_), outline, device_);
    if (amend) amend(method);
    if (pipeline_ && pipeline_->method() == method) return pipeline_;
    try {
      return std::make_shared<Pipeline>(workshop_, reduced(problem_), method, device_.limits);
    } catch (const Unsuited& unsuited) {
      device_.limits = unsuited.limits;
    }
  }
}

Coordinates Transform::checked(const GivenPoints& given, int side, void* queue) const {
  const char* count_name = side == 0 ? "point_count" : "target_count";
  if (given.count < 0 || given.count > most_numbered) {
    fail(given.count < 0 ? Status::invalid_argument : Status::unsupported, "{} is {}: give 0 to {}", count_name,
         given.count, most_numbered);
  }
  const int rank = side == 0 || problem_.type == 3 ? problem_.rank : 0;
  if (rank == 0 && given.count > 0) {
    fail(Status::invalid_argument, "target_count is {}, but only type 3 has targets: leave it zero", given.count);
  }
  const int real = bytes_of(native_storage(problem_.precision));
  Coordinates points{given.count};
  for (int axis = 0; axis < most_axes && given.count > 0; ++axis) {
    const char* name = axis_names[side][axis];
    const auto& [operand, stride] = given.axes[axis];
    if (axis >= rank && operand.address.buffer != nullptr) {
      fail(Status::invalid_argument, "{} is set, but the rank is {}: leave it null", name, rank);
    }
    if (axis >= rank) continue;
    if (stride < 1 || stride > max_elements / given.count) {
      fail(Status::invalid_argument, "{}.stride is {}: give the reals from one point to the next, or zero for 1", name,
           stride);
    }
    points.axes[axis] = exec::checked_reach(name, operand, 0, (given.count - 1) * stride + 1, real);
    points.strides[axis] = stride;
  }
  check_memory(workshop_, std::span(points.axes).first(given.count > 0 ? rank : 0), real, queue);
  return points;
}

void Transform::set_points(const GivenPoints& points, const GivenPoints& targets, void* queue) {
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  const std::array given{checked(points, 0, queue), checked(targets, 1, queue)};
  // Launches before this one may still use the memory that is about to be replaced.
  if (given[0].count == 0) workshop_.device->synchronize(queue);
  const std::array clouds{surveyor_.survey(given[0], problem_.rank, queue),
                          surveyor_.survey(given[1], problem_.rank, queue)};
  const Outline outline = outline_of(clouds[0], clouds[1]);
  auto prepared = std::make_shared<Prepared>(Prepared{pipeline_for(outline)});
  for (int side = 0; side < 2; ++side) {
    if (given[side].count == 0) continue;
    Sorted& sorted = prepared->sorted[side];
    sorted.count = given[side].count;
    sorted.bytes = prepared->pipeline->gridder(side).sorted_bytes(sorted.count);
    const Sorted* earlier = prepared_.use_count() == 1 ? &prepared_->sorted[side] : nullptr;
    if (earlier != nullptr && earlier->bytes >= sorted.bytes && earlier->bytes - sorted.bytes <= 2 * sorted.count) {
      std::tie(sorted.memory, sorted.bytes) = std::tie(earlier->memory, earlier->bytes);
    } else {
      sorted.memory = runtime::Memory(workshop_.device, sorted.bytes);
    }
  }

  prepared_.reset();
  pipeline_ = prepared->pipeline;
  chosen_for_ = outline;
  const std::array maps = maps_of(reduced(problem_), pipeline_->method(), clouds[0], clouds[1]);
  for (int side = 0; side < 2; ++side) {
    if (given[side].count > 0)
      pipeline_->gridder(side).sort(along(given[side], axes_of(problem_)), maps[side], prepared->sorted[side], queue);
  }
  prepared_ = std::move(prepared);
}

const std::shared_ptr<Prepared>& Transform::prepared() const {
  if (!prepared_) fail(Status::invalid_argument, "the transform has no points: call loom_nufft_set_points first");
  return prepared_;
}

std::int64_t Transform::checked_vectors(std::optional<std::int64_t> wanted) const {
  const auto& [pipeline, sorted] = *prepared();
  const std::int64_t vectors = wanted.value_or(problem_.batch_count);
  const std::int64_t most = max_elements / std::max({sorted[0].count, pipeline->other_bytes(sorted), std::int64_t{1}});
  if (vectors < 0 || vectors > most) fail(Status::invalid_argument, "batch_count is {}: give 0 to {}", vectors, most);
  return vectors;
}

std::int64_t Transform::scratch_bytes(std::optional<std::int64_t> vectors) const {
  const auto& [pipeline, sorted] = *prepared();
  return pipeline->scratch_bytes(sorted, checked_vectors(vectors));
}

void Transform::launch(const exec::Launch& launch, bool is_adjoint) const {
  runtime::Device& device = *workshop_.device;
  check_submission(device, launch.submission);
  if (is_adjoint && problem_.skips_adjoint) {
    fail(Status::invalid_argument, "the transform was made with skips_adjoint: make it without, to launch its adjoint");
  }
  const Pipeline& pipeline = *prepared()->pipeline;
  const std::array<Sorted, 2>& sorted = prepared_->sorted;
  const std::int64_t vectors = checked_vectors(launch.batch_count);
  const Gridding& gridding = pipeline.method().points;
  const bool starts_at_points = (problem_.type != 2) != is_adjoint;

  std::array<Reach, 3> used{};
  std::size_t used_count = 0;
  const auto use = [&](const char* name, const exec::Operand& operand, bool is_at_points) {
    const int element = is_at_points || problem_.skips_fft ? gridding.value_bytes() : 2 * gridding.real_bytes();
    const std::int64_t count = vectors * (is_at_points ? sorted[0].count : pipeline.other_bytes(sorted) / element);
    if (count > 0) used[used_count++] = exec::checked_reach(name, operand, 0, count, element);
    return count;
  };
  const std::size_t first_written = use("input", launch.input, starts_at_points) > 0 ? 1 : 0;
  const bool has_output = use("output", launch.output, !starts_at_points) > 0;
  const std::int64_t needed = has_output ? pipeline.scratch_bytes(sorted, vectors) : 0;
  if (needed > 0 && launch.scratch.address.buffer != nullptr) {
    used[used_count++] = exec::checked_scratch(launch.scratch, needed, 2 * gridding.real_bytes());
  }
  for (std::size_t written = first_written; written < used_count; ++written) {
    for (std::size_t other = 0; other < written; ++other) {
      exec::check_apart(device, used[written], used[other], "give it memory of its own");
    }
  }
  check_memory(workshop_, std::span(used).first(used_count), gridding.real_bytes(), launch.submission.queue);

  const auto run = [&](runtime::Commands& commands) {
    if (!has_output) return;
    const runtime::Address scratch =
        needed > 0 && launch.scratch.address.buffer == nullptr ? commands.borrow(needed) : launch.scratch.address;
    const auto [at_points, other] =
        starts_at_points ? std::pair(launch.input, launch.output) : std::pair(launch.output, launch.input);
    pipeline.run(commands, sorted, {at_points.address, other.address, starts_at_points}, scratch, vectors);
  };
  // An empty launch is submitted too, for its events. A reference fits in a std::function without allocating.
  device.submit(launch.submission, std::cref(run));
}

}  // namespace loomfft::nufft
