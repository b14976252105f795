// Checks and times loomfft and its peers on lists of shapes.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "bench/library.hpp"
#include "bench/suites.hpp"
#include "bench/timing.hpp"
#include "check/selftest.hpp"
#include "core/problem.hpp"
#include "loomfft.hpp"

namespace loomfft::bench {

struct Case {
  std::string suite;
  std::string group{};
  AnyJob job;
  int replays = 9;
  double floor_seconds = 0;
  double error_bound = 0;
  bool planned_alone = false;      // loomfft's first plan, with nothing else running
  double replan_seconds = 0;       // loomfft's second plan, while the first exists
  double cached_plan_seconds = 0;  // of the latency suite: loomfft's plan from a cache folder, in a new process
  std::vector<Timing> timings{};   // in the order of Results::libraries
  double plain_seconds = 0;        // of a window: loomfft's for the transform alone
};

struct Results {
  struct Name {
    std::string name;
    std::string version;
    bool operator==(const Name&) const = default;
  };

  std::string device;
  std::string description;
  bool has_fp64 = true;
  std::int64_t memory_bytes = 0;
  std::int64_t mib = 0;
  std::vector<Name> libraries;  // loomfft is the first
  std::vector<Case> cases;
  std::vector<std::string> notes;  // absent peers, skipped shapes

  // Whether there is a case, and loomfft was right in all.
  [[nodiscard]] bool passed() const;
};

struct Options {
  std::vector<Suite> suites;
  // The suites' cases in other precisions are left out.
  std::vector<Precision> precisions{Precision::fp32, Precision::fp64, Precision::two_float, Precision::double_double};
  std::int64_t mib = 0;  // of input; zero chooses by the device
  int part = 1;          // takes every `parts`-th shape, starting with this one
  int parts = 1;
  bool peers = true;
  double seconds = 0;      // if not zero, the cases come in a random order, and the run ends after about this long
  std::uint64_t seed = 1;  // of that order
  std::vector<Results> earlier{};              // their cases are kept, and not timed again
  std::function<void(const Results&)> save{};  // is given the results so far, now and then
};

using check::Progress;

// Plans on the threads of this process.
Results run_benchmark(const loom::Device& device, const Options& options, const Progress& progress);

}  // namespace loomfft::bench
