#include "exec/collective.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "cpu/collectives.hpp"
#include "kernel/sweeps.hpp"

namespace loomfft::exec {
namespace {

using runtime::Reach;

std::int64_t tiles_in(std::int64_t count, std::int64_t tile) {
  return std::max<std::int64_t>(ceil_div(count, tile), 1);
}

void check_support(const runtime::DeviceInfo& device, Element element, const char* name) {
  const Limits& limits = device.limits;
  const auto need = [&](bool has, const char* feature, const char* remedy) {
    if (has) return;
    fail(Status::unsupported, "{} has {} bits, and {} has no {}: {}, or choose another device", name, element.bytes * 8,
         device.name, feature, remedy);
  };
  if (element.bytes < 4) need(limits.has_narrow_storage, "buffers of 8-bit and 16-bit integers", "use 32-bit ones");
  if (element.bytes == 8 && element.kind == Element::real) need(limits.has_fp64, "fp64", "use LOOM_TYPE_FP32");
  if (element.bytes == 8 && element.kind != Element::real) need(limits.has_int64, "64-bit integers", "use 32-bit ones");
}

}  // namespace

Collective::Collective(std::shared_ptr<runtime::Device> device, const CollectiveProblem& problem,
                       runtime::Compile compile)
    : device_(std::move(device)),
      problem_(problem),
      max_count_(kernel::max_swept),
      total_{Element::unsigned_integer, cpu::collective_scratch_element} {
  auto* gpu = dynamic_cast<runtime::Gpu*>(device_.get());
  if (gpu == nullptr) return;
  is_on_gpu_ = true;
  const runtime::DeviceInfo& info = gpu->info();
  const bool compacts = problem.kind == CollectiveKind::compact;
  check_support(info, problem.input, "input_type");
  check_support(info, problem.output, "output_type");
  if (compacts) check_support(info, problem.flags, "flag_type");

  const bool counts_far = info.limits.has_int64 && gpu->dialect().has_wide_indices;
  total_ = compacts ? Element{Element::unsigned_integer, counts_far ? 8 : 4} : problem.output;
  if (!compile) compile = std::bind_front(&runtime::Gpu::compile, gpu);
  for (std::optional<Limits> limits = info.limits; limits;) limits = prepare(*gpu, compile, *limits);
  // The last tile's indices must fit too, though they are not used.
  if (!counts_far) max_count_ = INT32_MAX - elements_.tile;
}

std::optional<Limits> Collective::prepare(const runtime::Gpu& gpu, const runtime::Compile& compile,
                                          const Limits& limits) {
  std::optional<Limits> allowed;
  const auto load = [&](const ir::Kernel& code) {
    std::shared_ptr<const runtime::Kernel> kernel = allowed ? nullptr : compile(code);
    if (kernel) allowed = runtime::limits_that_suit(gpu, *kernel, code.threads, limits);
    return kernel;
  };
  const auto& [kind, op, input, output, flags] = problem_;
  const bool compacts = kind == CollectiveKind::compact;
  const kernel::SweepShape upper = kernel::sweep_shape(limits, total_.bytes);
  totals_ = {upper.tile(), load(kernel::totals_sweep(upper, op, total_, total_))};
  if (kind != CollectiveKind::reduce) totals_.finish = load(kernel::scan_sweep(upper, op, total_, total_, true));

  elements_ = totals_;
  if (compacts) {
    const kernel::SweepShape shape = kernel::sweep_shape(limits, sizeof(std::int32_t));
    elements_ = {shape.tile(), load(kernel::totals_sweep(shape, op, flags, total_)),
                 load(kernel::compaction_sweep(shape, input, flags, total_))};
    return allowed;
  }
  if (input != output) elements_.totals = load(kernel::totals_sweep(upper, op, input, output));
  const bool is_inclusive = kind == CollectiveKind::inclusive_scan;
  if (kind == CollectiveKind::exclusive_scan || (is_inclusive && input != output)) {
    elements_.finish = load(kernel::scan_sweep(upper, op, input, output, is_inclusive));
  }
  return allowed;
}

std::int64_t Collective::scratch_bytes(std::uint64_t count) const {
  if (count > static_cast<std::uint64_t>(kernel::max_swept)) {
    fail(Status::invalid_argument, "count is {}, which is beyond any memory: it cannot be negative", count);
  }
  const auto elements = static_cast<std::int64_t>(count);
  if (elements > max_count_) {
    fail(Status::unsupported, "count is {}, and {} has only 32-bit indices: launch at most {} elements at a time",
         count, device_->info().name, max_count_);
  }
  if (!is_on_gpu_) return cpu::collective_scratch_bytes(elements);
  std::int64_t totals = 0;
  for (std::int64_t tiles = tiles_in(elements, elements_.tile); tiles > 1; tiles = tiles_in(tiles, totals_.tile)) {
    totals += tiles;
  }
  return totals * total_.bytes;
}

Collective::Arrays Collective::check(const CollectiveLaunch& launch) const {
  const std::int64_t needed = scratch_bytes(launch.count);
  const auto count = static_cast<std::int64_t>(launch.count);
  const bool compacts = problem_.kind == CollectiveKind::compact;
  const bool reduces = problem_.kind == CollectiveKind::reduce;
  if (!compacts && (launch.flags.address.buffer != nullptr || launch.kept_count.address.buffer != nullptr)) {
    fail(Status::invalid_argument, "{} is set, but this is not a compaction: leave it null",
         launch.flags.address.buffer != nullptr ? "flags" : "kept_count");
  }

  std::array<Reach, 5> used{};
  std::size_t used_count = 0;
  const auto use = [&](const char* name, const Operand& operand, std::int64_t elements, int bytes) {
    if (elements == 0) return Reach{name, {}, 0, 0, bytes};
    return used[used_count++] = checked_reach(name, operand, 0, elements, bytes);
  };
  Arrays arrays{count};
  arrays.input = use("input", launch.input, count, problem_.input.bytes);
  arrays.flags = use("flags", launch.flags, compacts ? count : 0, problem_.flags.bytes);
  const std::size_t first_written = used_count;
  arrays.output = use("output", launch.output, reduces ? 1 : count, problem_.output.bytes);
  arrays.kept_count = use("kept_count", launch.kept_count, compacts ? 2 : 0, sizeof(std::uint32_t));
  arrays.scratch = {"scratch", {}, 0, needed, total_.bytes};
  if (needed > 0 && launch.scratch.address.buffer != nullptr) {
    arrays.scratch = used[used_count++] = checked_scratch(launch.scratch, needed, total_.bytes);
  }

  const bool may_be_in_place = !compacts && !reduces && problem_.input.bytes == problem_.output.bytes;
  for (std::size_t written = first_written; written < used_count; ++written) {
    for (std::size_t other = 0; other < written; ++other) {
      const bool is_scanned = may_be_in_place && written == first_written;
      if (is_scanned && device_->distance(used[other].address, used[written].address) == 0) continue;
      check_apart(*device_, used[written], used[other],
                  is_scanned ? "pass separate arrays, or the very same one" : "give it memory of its own");
    }
  }
  for (std::size_t i = 0; i < used_count && !is_on_gpu_; ++i) check_alignment(used[i], used[i].element_bytes);
  if (used_count > 0) device_->check(std::span(used).first(used_count), launch.submission.queue);
  return arrays;
}

void Collective::sweep(runtime::Commands& commands, const runtime::Kernel& kernel, std::int64_t tiles,
                       std::int64_t count, std::initializer_list<Reach> buffers) const {
  const std::int64_t most = std::min<std::int64_t>(device_->info().limits.max_groups, INT32_MAX);
  for (std::int64_t first = 0; first < tiles; first += most) {
    commands.run(kernel, std::min(most, tiles - first), buffers, std::array{first, count});
  }
}

void Collective::run(runtime::Commands& commands, const Level& level, const Arrays& arrays) const {
  const bool reduces = problem_.kind == CollectiveKind::reduce;
  const bool compacts = arrays.kept_count.end > 0;
  // An API may need something bound to every argument, even one that is never read.
  const auto bound = [&](const Reach& reach) {
    return reach.end > 0 ? reach : compacts ? arrays.kept_count : arrays.output;
  };
  const std::int64_t tiles = tiles_in(arrays.count, level.tile);
  if (reduces && tiles == 1) {
    return sweep(commands, *level.totals, 1, arrays.count, {bound(arrays.input), arrays.output});
  }

  // No tile starts from the last one's total.
  const std::int64_t count = reduces ? tiles : tiles - 1;
  const Reach totals{"scratch", arrays.scratch.address, 0, count * total_.bytes, total_.bytes};
  if (count > 0) {
    sweep(commands, *level.totals, count, arrays.count, {compacts ? arrays.flags : arrays.input, totals});
    Arrays upper{.count = count, .input = totals, .output = reduces ? arrays.output : totals, .scratch = totals};
    upper.scratch.address.offset += totals.end;
    run(commands, totals_, upper);
  }
  if (reduces) return;
  if (!compacts) {
    return sweep(commands, *level.finish, tiles, arrays.count, {arrays.input, bound(totals), arrays.output});
  }
  sweep(commands, *level.finish, tiles, arrays.count,
        {bound(arrays.input), bound(arrays.flags), bound(totals), bound(arrays.output), arrays.kept_count});
}

void Collective::run_on_cpu(const Arrays& arrays) const {
  cpu::run_collective(problem_, {arrays.count, pointer_to(arrays.input.address), pointer_to(arrays.output.address),
                                 pointer_to(arrays.flags.address), pointer_to(arrays.kept_count.address),
                                 pointer_to(arrays.scratch.address)});
}

void Collective::launch(const CollectiveLaunch& launch) const {
  check_submission(*device_, launch.submission);
  Arrays arrays = check(launch);
  // An empty launch is submitted too, for its events.
  device_->submit(launch.submission, [this, &arrays](runtime::Commands& commands) {
    if (arrays.output.end == 0 && arrays.kept_count.end == 0) return;
    Reach& scratch = arrays.scratch;
    if (scratch.end > 0 && scratch.address.buffer == nullptr) scratch.address = commands.borrow(scratch.end);
    if (!is_on_gpu_) return run_on_cpu(arrays);
    // The identity of no elements is the output type's, whatever the input's is.
    run(commands, arrays.count == 0 && problem_.kind == CollectiveKind::reduce ? totals_ : elements_, arrays);
  });
}

}  // namespace loomfft::exec
