#include "exec/compiled_plan.hpp"

#include <algorithm>
#include <array>
#include <future>

#include "cpu/float_mode.hpp"
#include "exec/compiled_image.hpp"
#include "exec/tables.hpp"
#include "kernel/generate.hpp"

namespace loomfft::exec {

using runtime::Reach;

CompiledPlan::CompiledPlan(std::shared_ptr<runtime::Device> device, const Problem& problem, const plan::Choices& forced)
    : device_(std::move(device)) {
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  plan_ = plan::make_plan(problem, device_->info().limits, forced);
  algebra::TableSet tables;
  while (const std::optional<Limits> allowed = prepare_passes(tables, {})) {
    // A filter's bins must stay in the order that its round trip reads them in.
    plan_ = plan::make_plan(problem, *allowed,
                            problem.purpose == Purpose::transform ? plan::Choices() : plan::Choices{forced.methods});
    kernels_.clear();
    passes_.clear();
    tables = {};
  }
  prepare_tables(tables, {});
  prepare_checks();
}

CompiledPlan::CompiledPlan(const PlanImage& image, std::shared_ptr<runtime::Device> device, const Problem& problem)
    : device_(std::move(device)) {
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  plan_ = plan::make_plan(problem, image.limits, image.choices);
  algebra::TableSet tables;
  if (prepare_passes(tables, image)) fail(Status::device, "the driver cannot run a kernel that it once could");
  prepare_tables(tables, image);
  prepare_checks();
}

PlanImage CompiledPlan::image(std::int64_t most_table_bytes) const {
  PlanImage image{plan_.limits, plan_.choices};
  for (const auto& kernel : kernels_) {
    image.kernels.push_back(static_cast<const runtime::Gpu&>(*device_).images().of(*kernel));
  }
  if (table_bytes_ <= most_table_bytes) {
    std::string bytes(table_bytes_, '\0');
    device_->download(tables_.address(), bytes.data(), table_bytes_, device_->own_queue());
    image.tables = Blob(std::move(bytes));
  }
  return image;
}

void CompiledPlan::prepare_tables(algebra::TableSet& tables, const PlanImage& stored) {
  if (stored.tables.empty()) {
    // An API may need something bound to every argument, even one that is never read.
    if (tables.size() == 0) tables.place(algebra::TableView::roots(1, 0, 1));
    tables_ = upload_tables(device_, tables, plan_.problem.precision);
    table_bytes_ = tables.size() * element_bytes(plan_.problem.precision);
  } else {
    table_bytes_ = std::ssize(stored.tables.view());
    tables_ = runtime::Memory(device_, table_bytes_);
    device_->upload(tables_.address(), stored.tables.view().data(), table_bytes_, device_->own_queue());
  }
  device_->check(std::array{tables_reach()}, device_->own_queue());
}

void CompiledPlan::prepare_checks() {
  const std::int64_t count = plan_.problem.planned_count();
  if (count == 0 || passes_.empty()) return;
  planned_ = needs_at(count);
  if (!executors_.empty()) {
    direct_ = DirectLaunch::of(plan_.problem, *planned_, executors_, pointer_to(tables_.address()));
  }
}

Needs CompiledPlan::needs_at(std::int64_t count) const { return {plan_.problem, count, plan_.scratch_bytes(count)}; }

Reach CompiledPlan::tables_reach() const {
  return {"the plan's table", tables_.address(), 0, table_bytes_, element_bytes(plan_.problem.precision)};
}

std::optional<Limits> CompiledPlan::prepare_passes(algebra::TableSet& tables, const PlanImage& stored) {
  auto* gpu = dynamic_cast<runtime::Gpu*>(device_.get());
  if (gpu == nullptr) {
    for (std::size_t i = 0; i < plan_.kernels.size(); ++i) {
      const auto& executor = executors_.emplace_back(std::make_shared<cpu::Executor>(plan_, i, tables));
      constant_bytes_ += executor->constant_bytes();
      passes_.push_back(cpu_runner(executor));
    }
    return std::nullopt;
  }
  const auto is_missing = [](const runtime::KernelImage& image) { return image.bytes.empty(); };
  const bool has_images = !stored.kernels.empty() && std::ranges::none_of(stored.kernels, is_missing);
  std::vector<std::future<std::shared_ptr<const runtime::Kernel>>> kernels;
  for (std::size_t i = 0; i < plan_.kernels.size(); ++i) {
    // Writing a kernel also tells which tables it reads.
    const auto code = std::make_shared<ir::Kernel>();
    if (!has_images || stored.tables.empty()) *code = kernel::generate(plan_, i, tables);
    // This thread compiles the last kernel, and any for which no other thread can be had.
    // It also loads all images: that is quick, and with CUDA 13 each new thread that loads one leaves 288 bytes behind.
    const bool is_own = has_images || i + 1 == plan_.kernels.size();
    const std::launch policy = is_own ? std::launch::deferred : std::launch::async | std::launch::deferred;
    kernels.push_back(std::async(policy, [gpu, code, image = has_images ? &stored.kernels.at(i) : nullptr] {
      return image != nullptr ? gpu->images().restore(*image) : gpu->compile(*code);
    }));
  }
  if (!kernels.empty()) kernels.back().wait();
  for (std::size_t i = 0; i < plan_.kernels.size(); ++i) {
    const std::shared_ptr<const runtime::Kernel>& compiled = kernels_.emplace_back(kernels[i].get());
    if (auto allowed = runtime::limits_that_suit(*gpu, *compiled, plan_.threads_of(plan_.kernels[i]), plan_.limits)) {
      return allowed;
    }
    passes_.push_back(gpu_runner(*gpu, compiled, plan_, i));
  }
  return std::nullopt;
}

std::int64_t CompiledPlan::batch_count(std::optional<std::int64_t> wanted) const {
  return checked_count(plan_.problem, wanted);
}

void CompiledPlan::run(runtime::Commands& commands, Arrays& arrays, std::int64_t count) const {
  Reach& scratch = arrays[plan::Buffer::scratch][0];
  if (scratch.end > 0 && scratch.address.buffer == nullptr) scratch.address = commands.borrow(scratch.end);
  for (const PassRunner& pass : passes_) pass(commands, arrays, tables_reach(), count);
}

void CompiledPlan::launch(const Launch& launch) const {
  check_submission(*device_, launch.submission);
  const std::int64_t count = batch_count(launch.batch_count);
  // An empty launch is submitted too, for its events.
  if (count == 0 || passes_.empty()) return device_->submit(launch.submission, [](runtime::Commands&) {});
  const auto checked = [&](const Needs& needs) { return checked_arrays(*device_, plan_.problem, needs, launch); };
  Arrays arrays = planned_ && count == plan_.problem.planned_count() ? checked(*planned_) : checked(needs_at(count));
  const auto work = [&](runtime::Commands& commands) { run(commands, arrays, count); };
  // A reference fits in a std::function without allocating.
  device_->submit(launch.submission, std::cref(work));
}

}  // namespace loomfft::exec
