#include "exec/measure.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <future>
#include <limits>

#include "algebra/round_trip.hpp"
#include "core/footprint.hpp"
#include "core/numbers.hpp"
#include "exec/compiled_plan.hpp"
#include "runtime/recording.hpp"

namespace loomfft::exec {
namespace {

using DevicePointer = std::shared_ptr<runtime::Device>;

constexpr double never = std::numeric_limits<double>::infinity();

// The candidates take turns, so that a device whose clock changes treats them alike.
constexpr int rounds = 3;
constexpr int runs_per_round = 3;
// A shorter run is mostly the cost of timing it, so it repeats its launch.
constexpr double shortest_run = 2e-4;
constexpr int most_launches_per_run = 32;

// The arrays of a launch. They hold zeros, which stay finite however often they are transformed in place.
class Specimen {
 public:
  Specimen(DevicePointer device, const Problem& problem) : device_(std::move(device)) {
    const auto footprint = [&](Side side) { return Footprint(problem, side, problem.planned_count()); };
    const auto is_split = [&](Side side) { return problem.format(side).layout == Layout::split; };
    const auto array = [&](Side side) {
      return problem.in_place ? zeros({footprint(Side::input), footprint(Side::output)}) : zeros({footprint(side)});
    };
    launch_.input = array(Side::input);
    launch_.output = problem.in_place ? launch_.input : array(Side::output);
    if (is_split(Side::input)) launch_.input_imaginary = array(Side::input);
    if (is_split(Side::output)) {
      const bool is_shared = problem.in_place && is_split(Side::input);
      launch_.output_imaginary = is_shared ? launch_.input_imaginary : array(Side::output);
    }
    for (std::size_t i = 0; i < problem.arrays.size(); ++i) {
      const ExtraArray& extra = problem.arrays[i];
      if (!strided(extra).empty()) launch_.arrays[i] = zeros({Footprint(strided(extra), extra.format.element_bytes())});
    }
    launch_.scalars.fill(1);
  }

  // Each plan has its own needs for scratch, and for a filter's spectrum.
  void make_room(const std::vector<std::unique_ptr<CompiledPlan>>& plans) {
    const Problem& problem = plans.front()->plan().problem;
    std::int64_t scratch = 0;
    std::int64_t bins = 0;
    for (const auto& compiled : plans) {
      if (!compiled) continue;
      scratch = std::max(scratch, compiled->plan().scratch_bytes(problem.planned_count()));
      if (problem.has_filter()) bins = std::max(bins, spectrum_elements(compiled->plan()));
    }
    if (scratch > 0) launch_.scratch = zeros({Footprint(scratch, 1)});
    if (bins > 0) launch_.arrays[problem.arrays.size()] = zeros({Footprint(bins, element_bytes(problem.precision))});
  }

  // The median of a few runs, for each of their launches.
  double time(const CompiledPlan& compiled, int launches) {
    runtime::Recording recording(device_);
    const auto run = [&](void* queue) {
      launch_.submission = {queue, &recording};
      for (int i = 0; i < launches; ++i) compiled.launch(launch_);
    };
    std::vector<double> seconds = device_->time(run, runs_per_round);
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2] / launches;
  }

 private:
  static std::int64_t spectrum_elements(const plan::Plan& plan) {
    const algebra::FilterLayout layout =
        algebra::filter_layout(plan.problem, plan.choices.methods, plan::axis_order(plan.problem));
    return product(layout.counts);
  }

  Operand zeros(std::initializer_list<Footprint> footprints) {
    constexpr int alignment = 256;
    std::int64_t before = 0;
    std::int64_t after = 0;
    for (const Footprint& footprint : footprints) {
      before = std::max(before, round_up(-footprint.span().first * footprint.element_bytes(), alignment));
      after = std::max(after, (footprint.span().last + 1) * footprint.element_bytes());
    }
    const std::int64_t bytes = before + after;
    const runtime::Memory& memory = memory_.emplace_back(device_, bytes);
    const std::vector<std::byte> piece(std::min<std::int64_t>(bytes, 16 << 20));
    for (std::int64_t done = 0; done < bytes; done += std::ssize(piece)) {
      device_->upload(memory.address(done), piece.data(), std::min(std::ssize(piece), bytes - done),
                      device_->own_queue());
    }
    return {memory.address(before), bytes};
  }

  DevicePointer device_;
  std::vector<runtime::Memory> memory_;
  Launch launch_{};
};

// Null for one that the device refuses. A few compile at a time.
std::vector<std::unique_ptr<CompiledPlan>> compile_all(const DevicePointer& device, const Problem& problem,
                                                       const std::vector<plan::Choices>& candidates) {
  const auto compile = [&](std::size_t i) -> std::unique_ptr<CompiledPlan> {
    try {
      auto compiled = std::make_unique<CompiledPlan>(device, problem, candidates[i]);
      return i == 0 || compiled->plan().choices == candidates[i] ? std::move(compiled) : nullptr;
    } catch (const Error& error) {
      if (i == 0 || error.status() == Status::internal) throw;
      return nullptr;
    }
  };
  const std::size_t at_once = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  std::vector<std::unique_ptr<CompiledPlan>> plans;
  std::deque<std::future<std::unique_ptr<CompiledPlan>>> running;
  while (plans.size() < candidates.size()) {
    for (std::size_t next = plans.size() + running.size(); next < candidates.size() && running.size() < at_once;
         ++next) {
      running.push_back(std::async(std::launch::async | std::launch::deferred, compile, next));
    }
    plans.push_back(running.front().get());
    running.pop_front();
  }
  return plans;
}

}  // namespace

std::vector<double> measure(const DevicePointer& device, const Problem& problem,
                            const std::vector<plan::Choices>& candidates) {
  Specimen specimen(device, problem);
  const std::vector<std::unique_ptr<CompiledPlan>> plans = compile_all(device, problem, candidates);
  specimen.make_room(plans);
  const double first_guess = std::max(specimen.time(*plans.front(), 1), shortest_run / most_launches_per_run);
  const auto launches = static_cast<int>(std::ceil(shortest_run / first_guess));
  std::vector<double> seconds(plans.size(), never);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < plans.size(); ++i) {
      const bool has_lost = round > 0 && seconds[i] > 2 * std::ranges::min(seconds);
      if (plans[i] && !has_lost) seconds[i] = std::min(seconds[i], specimen.time(*plans[i], launches));
    }
  }
  return seconds;
}

std::size_t fastest(const std::vector<double>& seconds) {
  constexpr double margin = 1.01;
  const auto best = std::ranges::min_element(seconds);
  return *best * margin < seconds.front() ? best - seconds.begin() : 0;
}

}  // namespace loomfft::exec
