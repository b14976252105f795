#include "exec/compiled_plan.hpp"

#include <algorithm>
#include <array>
#include <future>

#include "cpu/float_mode.hpp"
#include "exec/tables.hpp"
#include "kernel/generate.hpp"

namespace loomfft::exec {

using runtime::Reach;

CompiledPlan::CompiledPlan(std::shared_ptr<runtime::Device> device, const Problem& problem, const plan::Choices& forced)
    : device_(std::move(device)) {
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  plan_ = plan::make_plan(problem, device_->info().limits, forced);
  algebra::TableSet tables;
  if (auto* gpu = dynamic_cast<runtime::Gpu*>(device_.get())) {
    while (const std::optional<Limits> allowed = compile_passes(*gpu, tables)) {
      // A filter's bins must stay in the order that its round trip reads them in.
      plan_ = plan::make_plan(problem, *allowed,
                              problem.purpose == Purpose::transform ? plan::Choices() : plan::Choices{forced.methods});
      passes_.clear();
      tables = {};
    }
  } else {
    for (const plan::Schedule& schedule : plan_.schedules)
      passes_.push_back(cpu_runner(schedule, problem.precision, tables));
  }
  // An API may need something bound to every argument, even one that is never read.
  if (tables.size() == 0) tables.place(algebra::TableView::roots(1, 0, 1));
  tables_ = upload_tables(device_, tables, problem.precision);
  table_bytes_ = tables.size() * element_bytes(problem.precision);
  device_->check(std::array{tables_reach()}, device_->own_queue());
}

Reach CompiledPlan::tables_reach() const {
  return {"the plan's table", tables_.address(), 0, table_bytes_, element_bytes(plan_.problem.precision)};
}

std::optional<Limits> CompiledPlan::compile_passes(runtime::Gpu& gpu, algebra::TableSet& tables) {
  std::vector<std::future<std::shared_ptr<const runtime::Kernel>>> kernels;
  for (std::size_t i = 0; i < plan_.kernels.size(); ++i) {
    // This thread compiles the last kernel, and any for which no other thread can be had.
    const bool is_last = i + 1 == plan_.kernels.size();
    const std::launch policy = is_last ? std::launch::deferred : std::launch::async | std::launch::deferred;
    kernels.push_back(std::async(policy, [&gpu, code = std::make_shared<ir::Kernel>(kernel::generate(
                                                    plan_, i, tables))] { return gpu.compile(*code); }));
  }
  if (!kernels.empty()) kernels.back().wait();
  for (std::size_t i = 0; i < plan_.kernels.size(); ++i) {
    const std::shared_ptr<const runtime::Kernel> compiled = kernels[i].get();
    if (auto allowed = runtime::limits_that_suit(gpu, *compiled, plan_.threads_of(plan_.kernels[i]), plan_.limits)) {
      return allowed;
    }
    passes_.push_back(gpu_runner(gpu, compiled, plan_, i));
  }
  return std::nullopt;
}

std::int64_t CompiledPlan::batch_count(std::optional<std::int64_t> wanted) const {
  return checked_count(plan_.problem, wanted);
}

void CompiledPlan::run(runtime::Commands& commands, Arrays arrays, std::int64_t count) const {
  Reach& scratch = arrays[plan::Buffer::scratch][0];
  if (scratch.end > 0 && scratch.address.buffer == nullptr) scratch.address = commands.borrow(scratch.end);
  for (const PassRunner& pass : passes_) pass(commands, arrays, tables_reach(), count);
}

void CompiledPlan::launch(const Launch& launch) const {
  check_submission(*device_, launch.submission);
  struct {
    std::int64_t count;
    std::optional<Arrays> arrays;
  } checked{batch_count(launch.batch_count)};
  if (checked.count > 0 && !passes_.empty()) {
    checked.arrays = checked_arrays(*device_, plan_.problem, launch, checked.count, plan_.scratch_bytes(checked.count));
  }
  // An empty launch is submitted too, for its events. Two captures fit in a std::function without allocating.
  device_->submit(launch.submission, [this, &checked](runtime::Commands& commands) {
    if (checked.arrays) run(commands, *checked.arrays, checked.count);
  });
}

}  // namespace loomfft::exec
