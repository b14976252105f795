#include "exec/compiled_plan.hpp"

#include <algorithm>
#include <array>
#include <future>

#include "cpu/executor.hpp"
#include "cpu/float_mode.hpp"
#include "exec/tables.hpp"
#include "kernel/generate.hpp"

namespace loomfft::exec {
namespace {

using runtime::Address;
using runtime::Reach;

// Scratch that the library supplies for one launch.
class Loan {
 public:
  Loan(runtime::Device& device, std::int64_t bytes, void* queue)
      : device_(device), queue_(queue), buffer_(bytes > 0 ? device.borrow(bytes, queue) : nullptr) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    if (buffer_ != nullptr) device_.give_back(buffer_, queue_);
  }
  [[nodiscard]] Address address() const { return {buffer_}; }

 private:
  runtime::Device& device_;
  void* queue_;
  void* buffer_;
};

Reach checked_reach(const char* name, const Operand& operand, Span span, int element_bytes) {
  if (operand.address.buffer == nullptr)
    fail(Status::invalid_argument, "{} is null: pass a buffer of the plan's device", name);
  const Reach reach{name, operand.address, span.first * element_bytes, (span.last + 1) * element_bytes};
  const std::int64_t first = operand.address.offset + reach.first;
  const std::int64_t end = operand.address.offset + reach.end;
  if (operand.bytes > 0 && (first < 0 || end > operand.bytes)) {
    fail(Status::invalid_argument, "{0}_bytes is {1}, but the launch needs bytes {2} to {3} of {0}: {4}", name,
         operand.bytes, first, end, first < 0 ? "negative strides need an offset" : "pass a larger buffer");
  }
  return reach;
}

std::int64_t distance(Address from, Address to) {
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(pointer_to(to)) -
                                   reinterpret_cast<std::uintptr_t>(pointer_to(from)));
}

}  // namespace

CompiledPlan::CompiledPlan(std::shared_ptr<runtime::Device> device, const Problem& problem, const plan::Choices& forced)
    : device_(std::move(device)) {
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  plan_ = plan::make_plan(problem, device_->info().limits, forced);
  algebra::TableSet tables;
  if (auto* gpu = dynamic_cast<runtime::Gpu*>(device_.get())) {
    while (const std::optional<int> allowed = compile_passes(*gpu, tables)) {
      if (*allowed < 1) fail(Status::device, "the driver of {} allows the kernel no threads", device_->info().name);
      Limits limits = plan_.limits;
      limits.max_threads = *allowed;
      plan_ = plan::make_plan(problem, limits, {.methods = forced.methods, .ends = forced.ends});
      passes_.clear();
      tables = {};
    }
  } else {
    prepare_passes(tables);
  }
  tables_ = upload_tables(device_, tables, problem.precision);
  table_bytes_ = tables.size() * element_bytes(problem.precision);
}

std::optional<int> CompiledPlan::compile_passes(runtime::Gpu& gpu, algebra::TableSet& tables) {
  std::vector<std::future<std::shared_ptr<const runtime::Kernel>>> kernels;
  for (std::size_t pass = 0; pass < plan_.passes.size(); ++pass) {
    // This thread compiles the first kernel, and any for which no other thread can be had.
    const std::launch policy = pass == 0 ? std::launch::deferred : std::launch::async | std::launch::deferred;
    kernels.push_back(std::async(policy, [&gpu, code = std::make_shared<ir::Kernel>(kernel::generate(
                                                    plan_, pass, tables))] { return gpu.compile(*code); }));
  }
  for (std::size_t pass = 0; pass < plan_.passes.size(); ++pass) {
    const std::shared_ptr<const runtime::Kernel> compiled = kernels[pass].get();
    if (compiled->allowed_threads() < plan_.choices.tilings[pass].threads) return compiled->allowed_threads();
    passes_.emplace_back([compiled, schedule = plan_.schedules[pass],
                          most = kernel::groups_per_launch(plan_.limits)](const PassArguments& arguments) {
      const std::int64_t tiles = schedule.tiles(arguments.batch_count);
      for (std::int64_t first = 0; first < tiles; first += most) {
        compiled->launch(arguments.queue, std::min(most, tiles - first),
                         std::array{arguments.source, arguments.target, arguments.tables},
                         kernel::launch_scalars(schedule, first, arguments.batch_count));
      }
    });
  }
  return std::nullopt;
}

void CompiledPlan::prepare_passes(algebra::TableSet& tables) {
  for (const plan::Schedule& schedule : plan_.schedules) {
    passes_.emplace_back(
        [executor = cpu::PassExecutor(schedule, plan_.problem.precision, tables)](const PassArguments& arguments) {
          executor.run({pointer_to(arguments.source), pointer_to(arguments.target), pointer_to(arguments.tables),
                        arguments.batch_count});
        });
  }
}

std::int64_t CompiledPlan::batch_count(std::optional<std::int64_t> wanted) const {
  const Problem& problem = plan_.problem;
  const std::int64_t count = wanted.value_or(problem.planned_count());
  if (count != 1 && !problem.counted()) {
    fail(Status::invalid_argument, "batch_count is {}, but the plan has no count to change: make axes[0] a batch axis",
         count);
  }
  if (count < 0 || count > problem.planned_count()) validate_count(problem, count);
  return count;
}

void CompiledPlan::check(const Launch& launch, std::int64_t count) const {
  const Problem& problem = plan_.problem;
  const int bytes = element_bytes(problem.precision);
  std::array<Reach, 3> reaches{
      checked_reach("input", launch.input, span_of(problem, &Axis::input_stride, count), bytes),
      checked_reach("output", launch.output, span_of(problem, &Axis::output_stride, count), bytes)};
  const std::int64_t apart = distance(launch.input.address, launch.output.address);
  if (problem.in_place && apart != 0) {
    fail(Status::invalid_argument,
         "output is {} bytes from input, but the plan is in place: pass the same array twice, or plan out of place",
         apart);
  }
  if (!problem.in_place && arrays_overlap(problem, count, apart)) {
    fail(
        Status::invalid_argument,
        "output is {} bytes from input and overlaps it, or interleaves too intricately to tell, but the plan is out of "
        "place: pass separate arrays, or plan in place",
        apart);
  }

  const std::int64_t needed = plan_.scratch_bytes(count);
  const bool uses_scratch = needed > 0 && launch.scratch.address.buffer != nullptr;
  if (uses_scratch) {
    if (launch.scratch.bytes - launch.scratch.address.offset < needed) {
      fail(Status::invalid_argument,
           "scratch_bytes is {} and scratch_offset {}, but the launch needs {} bytes of scratch", launch.scratch.bytes,
           launch.scratch.address.offset, needed);
    }
    reaches[2] = {"scratch", launch.scratch.address, 0, needed};
    for (const auto& [array, stride] :
         {std::pair(reaches[0], &Axis::input_stride), {reaches[1], &Axis::output_stride}}) {
      if (!overlaps_range(problem, stride, count, distance(array.address, launch.scratch.address), needed)) continue;
      fail(Status::invalid_argument, "scratch overlaps {}: give it memory of its own", array.name);
    }
  }
  device_->check(std::span(reaches).first(uses_scratch ? 3 : 2), bytes, launch.queue);
}

void CompiledPlan::launch(const Launch& launch) const {
  const std::int64_t count = batch_count(launch.batch_count);
  if (count == 0 || passes_.empty()) return;
  check(launch, count);
  const bool has_scratch = launch.scratch.address.buffer != nullptr;
  const Loan loan(*device_, has_scratch ? 0 : plan_.scratch_bytes(count), launch.queue);
  // By plan::Buffer.
  const std::array buffers{launch.input.address, launch.output.address,
                           has_scratch ? launch.scratch.address : loan.address()};
  for (std::size_t i = 0; i < passes_.size(); ++i) {
    const plan::Pass& pass = plan_.passes[i];
    passes_[i]({buffers[static_cast<int>(pass.load.buffer)], buffers[static_cast<int>(pass.store.buffer)],
                tables_.address(), count, launch.queue});
  }
}

}  // namespace loomfft::exec
