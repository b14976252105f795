// Fits the benchmark to a device, and takes cases through planning, checking and timing.
#include "bench/station.hpp"

#include <algorithm>

#include "api/handles.hpp"
#include "check/host.hpp"
#include "core/error.hpp"
#include "runtime/registry.hpp"

namespace loomfft::bench {
namespace {

const Job& job_of(const Case& item) { return std::get<Job>(item.job); }

// Listing the devices loads every driver, which the best one is spared.
bool is_software(const std::string& name) {
  if (name == "cpu" || name == runtime::full_name("")) return false;
  const std::vector<std::string>& names = runtime::device_names();
  return std::find(std::ranges::find(names, "cpu"), names.end(), name) != names.end();
}

bool is_real_gpu(const runtime::DeviceInfo& info) {
  return info.limits.worker == TileWorker::work_group && !is_software(info.name);
}

bool grants(const std::shared_ptr<runtime::Device>& device, std::int64_t bytes) {
  try {
    const runtime::Memory buffer(device, bytes);
    return true;
  } catch (const Error& error) {
    if (error.status() != Status::out_of_memory) throw;
    return false;
  }
}

std::int64_t input_mib(const std::shared_ptr<runtime::Device>& device, std::int64_t asked) {
  const runtime::DeviceInfo& info = device->info();
  const std::int64_t memory = info.memory_bytes / mebibyte;
  if (asked > memory / 3) {
    fail(Status::out_of_memory, "{} MiB of input needs three buffers of that size, but {} has {} MiB: ask for less",
         asked, info.name, memory);
  }
  if (asked > 0) return asked;
  const std::int64_t usual = info.limits.worker == TileWorker::vector_loop ? 64 : is_software(info.name) ? 8 : 512;
  // A sixteenth leaves room for two inputs, the output and any library's scratch. They may be the host's memory too.
  std::int64_t mib = std::clamp<std::int64_t>(std::min(memory / 16, check::available_bytes() / mebibyte / 8), 1, usual);
  // Scratch is one buffer of up to four times the input, and a device may limit the size of one.
  while (mib > 1 && !grants(device, 4 * mib * mebibyte)) mib /= 2;
  return mib;
}

// A GPU that idled during planning may have lowered its clock. Through Vulkan, an H100 takes a second or two to raise
// it. A CUDA context keeps it up.
void warm_up(Rig& rig, const runtime::DeviceInfo& info) {
  const double seconds = !is_real_gpu(info) ? 0 : info.name.starts_with("cuda") ? 0.25 : 2.5;
  for (const Stopwatch watch; watch.seconds() < seconds;) rig.floor_per_byte();
}

Runners plan_legs(const Library& library, const Job& job) {
  Runners runners;
  for (const Job& leg : job.legs()) runners.push_back(library.plan(leg));
  return runners;
}

template <class Work>
void blaming(const Case& item, runtime::Device& device, const Work& work) {
  try {
    work();
    device.synchronize(nullptr);  // throws if a kernel has left the device unusable
  } catch (const std::exception& error) {
    throw Fault(error.what(), item);
  }
}

}  // namespace

Station::Station(const loom::Device& device, bool with_peers)
    : device_(device),
      behind_(api::device_behind(device.handle())),
      libraries_(with_peers ? load_peers(device, notes_) : Libraries()) {
  libraries_.insert(libraries_.begin(), own_library(device));
}

Results Station::describe(std::int64_t mib) const {
  Results results{.device = device_.name(),
                  .description = device_.description(),
                  .has_fp64 = behind_->info().limits.has_fp64,
                  .memory_bytes = behind_->info().memory_bytes,
                  .mib = input_mib(behind_, mib),
                  .notes = notes_};
  for (const auto& library : libraries_) results.libraries.push_back({library->name(), library->version()});
  return results;
}

void Station::open(std::int64_t mib) { rig_.emplace(behind_, mib * mebibyte, is_real_gpu(behind_->info())); }

void Station::prepare(const std::vector<Task>& tasks, Threads threads, const std::string& peers_excuse) {
  timed_.clear();
  std::vector<std::optional<Specimen>> specimens(tasks.size());
  std::vector<std::pair<Prepared*, std::size_t>> transforms;  // each with its specimen
  std::vector<std::function<void()>> steps;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (!std::holds_alternative<Job>(tasks[i].front().job)) {
      Prepared& prepared = prepared_.emplace_back(Prepared{tasks[i].front()});
      steps.emplace_back([&] { prepared.fused.emplace(device_, libraries_, prepared.item); });
      continue;
    }
    const Case finest = std::ranges::max(tasks[i], {}, [](const Case& item) { return job_of(item).numbers; });
    steps.emplace_back([&, i, finest] { blaming(finest, *behind_, [&] { specimens[i].emplace(job_of(finest)); }); });
    for (const Case& item : tasks[i]) {
      Prepared& prepared = prepared_.emplace_back(Prepared{item, std::vector<Runners>(libraries_.size())});
      transforms.emplace_back(&prepared, i);
      for (std::size_t j = 0; j < libraries_.size(); ++j) {
        const std::string objection = libraries_[j]->objection(job_of(item).legs().front());
        const bool is_excused = j > 0 && objection.empty();
        prepared.item.timings.push_back(
            {.failure = is_excused ? peers_excuse : objection, .declined = !objection.empty()});
        if (j == 0 && item.planned_alone) {
          plan(prepared, j);
        } else {
          steps.emplace_back([&, j] { plan(prepared, j); });
        }
      }
    }
  }
  if (threads == Threads::all) {
    check::parallel_for(std::ssize(steps), [&](std::int64_t i) { steps[i](); });
  } else {
    for (const auto& step : steps) step();
  }
  for (const auto& transform : transforms) {
    blaming(transform.first->item, *behind_, [&] { check(*transform.first, specimens[transform.second].value()); });
  }
  rig_->shrink();
}

void Station::time(bool warms_up, const std::function<void(const Case&)>& take) {
  if (prepared_.empty()) return;
  double floor_per_byte = 0;
  blaming(prepared_.front().item, *behind_, [&] {
    if (warms_up) warm_up(*rig_, behind_->info());
    // Even the wait for other processes lets a GPU slow down for some milliseconds.
    floor_per_byte = rig_->floor_per_byte();
    for (int i = 0; i < 2 && is_real_gpu(behind_->info()); ++i) {
      floor_per_byte = std::min(floor_per_byte, rig_->floor_per_byte());
    }
  });
  for (Prepared& prepared : prepared_) {
    prepared.item.floor_seconds = floor_per_byte * static_cast<double>(label_of(prepared.item.job).moved_bytes);
    blaming(prepared.item, *behind_, [&] { prepared.fused ? prepared.fused->measure(*rig_) : time(prepared); });
    take(prepared.item);
  }
  timed_.splice(timed_.end(), prepared_);
  rig_->shrink();
}

void Station::plan(Prepared& prepared, std::size_t library) {
  Timing& timing = prepared.item.timings[library];
  const auto make = [&] { return plan_legs(*libraries_[library], job_of(prepared.item)); };
  attempt(timing, [&] {
    timing.plan_seconds = seconds_taken([&] { prepared.runners[library] = make(); });
    if (Runners again; library == 0) prepared.item.replan_seconds = seconds_taken([&] { again = make(); });
  });
}

void Station::check(Prepared& prepared, const Specimen& specimen) {
  Case& item = prepared.item;
  for (std::size_t j = 0; j < item.timings.size(); ++j) {
    Timing& timing = item.timings[j];
    attempt(timing, [&] {
      timing.scratch_bytes = scratch_bytes_of(prepared.runners[j]);
      timing.error = rig_->error_of(prepared.runners[j], job_of(item), specimen);
      timing.failure = verdict_on(timing.error, item.error_bound, j > 0);
    });
  }
}

void Station::time(Prepared& prepared) {
  Case& item = prepared.item;
  for (std::size_t j = 0; j < item.timings.size(); ++j) {
    Timing& timing = item.timings[j];
    attempt(timing, [&] {
      timing.seconds = rig_->seconds_of(prepared.runners[j], job_of(item), item.replays);
      if (item.suite == latency_suite) timing.launch_seconds = rig_->launch_seconds(prepared.runners[j], job_of(item));
    });
  }
}

}  // namespace loomfft::bench
