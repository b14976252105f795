// The figures that a report gives of each case, and their sums by suite.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/benchmark.hpp"

namespace loomfft::bench {

using Figure = std::optional<double>;

Figure microseconds_of(const Case& item);

// Whether there is a time that does not count.
inline bool is_timed_but_wrong(const Timing& timing) { return !timing.failure.empty() && timing.seconds > 0; }

// The table's columns: each library's time in floors, our speed-up over each peer, and then over the faster peer.
std::vector<Figure> figures_of(const Case& item, bool with_wrong = false);

// loomfft's time for an element, over that of the suite's fp32 transform of the same shape and kind.
Figure share_of_fp32(const Case& item, const Results& results);

// loomfft's time with a window and the power, over that of the transform alone.
Figure share_of_plain(const Case& item);

struct Summary {
  std::string suite;
  std::string group;  // empty for the whole suite
  Numbers numbers;
  std::vector<const Case*> cases;
  Figure microseconds;
  std::vector<Figure> means;             // of each column
  std::vector<Figure> means_with_wrong;  // the same, as if the peers' wrong results were right
  Figure of_fp32;
  Figure of_plain;
  // One outlier can carry a small suite, so its speed-up is also given without the case that has the largest.
  const Case* best = nullptr;
  Figure without_best;
};

std::vector<Summary> summaries_of(const Results& results);

// The medians of loomfft's plans of transforms, in milliseconds.
struct Planning {
  Figure cold;
  Figure repeated;
  Figure cached;
};

Planning planning_ms(const Results& results);

}  // namespace loomfft::bench
