// What a plan computes, bit for bit, and the same plan after a trip through bytes.
#pragma once

#include "check/memory.hpp"
#include "loomfft_planning.hpp"

namespace loomfft::test {

inline loom::Plan imported(const loom::Device& device, const loom::Plan& plan) {
  return loom::import_plan(device, loom::export_plan(plan));
}
inline loom::Convolution imported(const loom::Device& device, const loom::Convolution& convolution) {
  return loom::import_convolution(device, loom::export_convolution(convolution));
}

// Returns what `check` does, given the trial's loom::Plan or loom::Convolution.
template <class Check>
auto with_plan(const loom::Device& device, const check::Trial& trial, const Check& check) {
  return trial.convolution ? check(loom::Convolution(device, *trial.convolution))
                           : check(loom::Plan(device, trial.problem));
}

// All the trial's buffers after one launch.
template <class Plan>
std::vector<check::Bytes> bits_of(const loom::Device& device, Plan plan, check::Trial trial) {
  constexpr bool convolves = std::is_same_v<Plan, loom::Convolution>;
  if constexpr (convolves) {
    const std::vector<std::int64_t> extents = plan.padded_extents();
    for (std::size_t i = 0; i < extents.size(); ++i) trial.convolution->axes[i].padded_extent = extents[i];
  }
  const check::Arrays arrays(trial);
  check::Memory memory(arrays);
  check::Dice dice(trial.seed);
  memory.fill(arrays.input, check::range_of(trial), dice);
  if (arrays.filter) memory.fill(*arrays.filter, {-3, 3}, dice);
  for (const check::Array& array : arrays.extras) memory.fill(array, {-3, 3}, dice);
  const auto run = [&](const check::Uploaded& buffers) {
    if constexpr (convolves) {
      if (arrays.filter) plan.launch_filter(buffers.reading(*arrays.filter));
    }
    loom::Launch launch = buffers.launch(arrays);
    launch.batch_count = trial.batch_count;
    launch.scalars = trial.formulas.scalars;
    plan.launch(launch);
  };
  return memory.after(device, run).buffers;
}

}  // namespace loomfft::test
