// A library may offer several ways to do a job. Each starts from fresh arrays, and the fastest right one counts.
#include "bench/fused.hpp"

#include <algorithm>

#include "api/handles.hpp"
#include "bench/own_fused.hpp"
#include "check/host.hpp"

namespace loomfft::bench {
namespace {

using Bytes = std::vector<std::byte>;

// One case on the device.
class Stand {
 public:
  Stand(std::shared_ptr<runtime::Device> device, const Case& item, const FusedSpecimen& specimen, Rig& rig)
      : device_(std::move(device)), item_(item), specimen_(specimen), rig_(rig) {}

  Timing run(FusedRunner& way, bool is_peer) {
    const std::pair<Items, Items> arrays = arrays_of(way.in_place());
    const Items& output = arrays.second;
    if (arrays.first.room != drawn_room_) drawn_ = draw_input(arrays.first);
    drawn_room_ = arrays.first.room;
    const runtime::Memory from = uploaded(drawn_);
    const runtime::Memory to = way.in_place() ? from : poisoned(output);
    const runtime::Memory operand = uploaded(specimen_.operand());
    const runtime::Memory scratch(device_, std::max<std::int64_t>(way.scratch_bytes(), 1));
    const Buffers buffers{from.address().buffer, to.address().buffer, scratch.address().buffer,
                          operand.address().buffer};

    way.prepare(buffers);
    way.launch(buffers, nullptr);
    Timing timing{.scratch_bytes = way.scratch_bytes(), .way = way.name()};
    timing.error = specimen_.error_of(output, [&](std::int64_t item) {
      Bytes bytes(output.item_bytes());
      device_->download(to.address(item * output.item_bytes()), bytes.data(), output.item_bytes(), nullptr);
      return bytes;
    });
    timing.failure = verdict_on(timing.error, item_.error_bound, is_peer);
    if (is_peer || timing.failure.empty()) {
      timing.seconds = rig_.median_seconds([&](void* queue) { way.launch(buffers, queue); });
    }
    return timing;
  }

 private:
  [[nodiscard]] std::pair<Items, Items> arrays_of(bool in_place) const {
    if (const auto* job = std::get_if<WindowJob>(&item_.job)) return {job->input(), job->output()};
    const auto& job = std::get<ConvolutionJob>(item_.job);
    return {job.input(in_place), job.output(in_place)};
  }

  runtime::Memory uploaded(const Bytes& bytes) {
    runtime::Memory memory(device_, std::ssize(bytes));
    device_->upload(memory.address(), bytes.data(), std::ssize(bytes), nullptr);
    return memory;
  }

  // The memory may be what the way before left its result in.
  runtime::Memory poisoned(const Items& output) {
    runtime::Memory memory(device_, output.bytes());
    const Bytes poison(output.item_bytes(), std::byte{0xff});  // NaN in every storage
    for (const std::int64_t item : checked_items(output.count)) {
      device_->upload(memory.address(item * output.item_bytes()), poison.data(), output.item_bytes(), nullptr);
    }
    return memory;
  }

  std::shared_ptr<runtime::Device> device_;
  const Case& item_;
  const FusedSpecimen& specimen_;
  Rig& rig_;
  Bytes drawn_;
  Shape drawn_room_;
};

// A peer needs one right way, and loomfft must be right in all.
Timing best_of(const Ways& ways, bool is_peer, Stand& stand) {
  std::vector<Timing> timings(ways.size());
  std::vector<std::pair<std::string, double>> right;
  for (std::size_t i = 0; i < ways.size(); ++i) {
    attempt(timings[i], [&] { timings[i] = stand.run(*ways[i], is_peer); });
    if (timings[i].failure.empty()) {
      right.emplace_back(timings[i].way, timings[i].seconds);
    } else {
      timings[i].failure += fmt::format(" ({})", ways[i]->name());
    }
  }
  Timing best = std::ranges::min(timings, {}, [&](const Timing& timing) {
    return std::tuple(timing.failure.empty() != is_peer, timing.seconds == 0, timing.seconds);
  });
  best.ways = std::move(right);
  return best;
}

}  // namespace

FusedCase::FusedCase(const loom::Device& device, const Libraries& libraries, Case& item)
    : device_(api::device_behind(device.handle())), item_(item) {
  std::vector<std::function<void()>> tasks;
  const auto add_plan = [&](Timing& timing, const std::function<void()>& plan) {
    tasks.emplace_back([&timing, plan] { attempt(timing, [&] { timing.plan_seconds = seconds_taken(plan); }); });
  };
  item.timings.assign(libraries.size(), {.failure = "it has no expressions", .declined = true});
  prepared_.ways.resize(libraries.size());
  if (const auto* window = std::get_if<WindowJob>(&item.job)) {
    tasks.emplace_back([this, window] { prepared_.specimen.emplace(*window); });
    add_plan(item.timings.front() = {}, [&, window] {
      prepared_.ways.front().push_back(plan_own_window(device, *window));
      prepared_.plain.push_back(libraries.front()->plan(window->plain));
    });
  } else {
    const ConvolutionJob* job = &std::get<ConvolutionJob>(item.job);
    tasks.emplace_back([this, job] { prepared_.specimen.emplace(*job); });
    for (std::size_t j = 0; j < libraries.size(); ++j) {
      const std::string objection = libraries[j]->objection_to_convolution(*job);
      item.timings[j] = {.failure = objection, .declined = !objection.empty()};
      add_plan(item.timings[j], [&, j, job] { prepared_.ways[j] = libraries[j]->plan_convolution(*job); });
    }
  }
  check::parallel_for(std::ssize(tasks), [&](std::int64_t i) { tasks[i](); });
}

void FusedCase::measure(Rig& rig) {
  const Prepared prepared = std::move(prepared_);
  Stand stand(device_, item_, prepared.specimen.value(), rig);
  for (std::size_t j = 0; j < item_.timings.size(); ++j) {
    Timing& timing = item_.timings[j];
    if (!timing.failure.empty()) continue;
    const double plan_seconds = timing.plan_seconds;
    timing = best_of(prepared.ways[j], j > 0, stand);
    timing.plan_seconds = plan_seconds;
  }
  if (const auto* window = std::get_if<WindowJob>(&item_.job)) {
    attempt(item_.timings.front(), [&] {
      const double error = rig.error_of(prepared.plain, window->plain, Specimen(window->plain));
      const std::string verdict = verdict_on(error, error_bound(window->plain), false);
      if (!verdict.empty()) throw std::runtime_error(verdict + " (the plain transform)");
      item_.plain_seconds = rig.seconds_of(prepared.plain, window->plain);
    });
  }
  device_->synchronize(nullptr);  // throws if a kernel has left the device unusable
}

}  // namespace loomfft::bench
