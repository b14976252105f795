// Small problems of every sort that a chain can hold, and a device on which the planner chains them.
#pragma once

#include <vector>

#include "check/trial.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {

// With a slow memory, and so little shared memory and cache that a few hundred elements overflow both. Only what
// it can compute with is the device's, so the plans are the same on all.
inline Limits eager_to_chain(const Limits& device) {
  Limits limits = small_limits(400);
  limits.max_groups = device.max_groups;
  limits.has_shuffles = device.has_shuffles && device.subgroup == limits.subgroup;
  limits.has_fp64 = device.has_fp64;
  limits.has_int64 = device.has_int64;
  limits.fuses_fma = device.fuses_fma;
  limits.units = 1;
  limits.groups_per_unit = 2;
  limits.max_radix = 16;
  limits.chains_groups = limits.has_streaming = true;
  limits.cache_bytes = 32768;
  limits.launch_cycles = 0;
  limits.bytes_per_cycle = 0.01;
  return limits;
}

struct Chained {
  check::Trial trial;
  bool has_ring;
};

// Some launches have more items than were planned for, and some fewer.
inline std::vector<Chained> chained_trials() {
  using enum loom::AxisKind;
  using check::batched;
  using check::batched_kinds;
  loom::Problem in_place = batched(64, {120});
  in_place.placement = loom::Placement::in_place;
  const loom::ConvolutionProblem convolution{.axes = {{64, 1, 100, 0, 100, 0, batch}, {100, 30, 1, 1, 1}},
                                             .mode = loom::Mode::causal};
  return {
      {{.problem = batched(64, {12, 10}), .batch_count = 7}, false},
      {{.problem = batched(64, {120}), .batch_count = 67}, false},
      {{.problem = batched(1, {48, 12, 10})}, false},
      {{.problem = batched_kinds(128, {12, 16}, {dct2, dct2}), .batch_count = 9}, false},
      {{.problem = in_place, .batch_count = 67}, true},
      {{.problem = batched(64, {59}), .batch_count = 41}, true},
      {{.problem = batched_kinds(64, {12, 20}, {dft, real_dft}, loom::Direction::inverse), .batch_count = 45}, true},
      {check::trial_of(convolution), true},
  };
}

}  // namespace loomfft::test
