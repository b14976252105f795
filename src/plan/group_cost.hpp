// The cost model for work groups.
#pragma once

#include <vector>

#include "core/limits.hpp"
#include "core/problem.hpp"
#include "plan/schedule.hpp"

namespace loomfft::plan {

// How many elements in a row are neighbours in memory, when `order` is walked with its first digit fastest.
std::int64_t contiguous_run(const Schedule& schedule, const Dims& order, const Access& access);

// What one tile asks of one unit.
struct GroupEstimate {
  int resident_groups = 1;
  double registers = 0;
  double spilled = 0;
  double arithmetic = 0;
  double issue = 0;
  double cache = 0;
  double rounds = 0;
  double code = 0;
  double cycles = 0;  // of the whole pass
};

class GroupCost {
 public:
  GroupCost(const Pass& pass, const Schedule& schedule, const Limits& limits, Precision precision);
  [[nodiscard]] GroupEstimate with_threads(int threads) const;

  struct Traffic {
    double bytes;  // of one tile
    double run;    // bytes in a row
    double alignment;
    double lane_run;
  };

  // For one butterfly.
  struct StageWork {
    std::int64_t radix = 1;
    double arithmetic = 0;
    double accesses = 0;     // loads and stores
    double cache_bytes = 0;  // through shared memory and the first-level cache
    double live_elements = 0;
  };

  const Limits& limits_;
  Precision precision_;
  std::int64_t tile_elements_;
  double tiles_;
  Traffic load_;
  Traffic store_;
  std::vector<StageWork> stages_;
};

}  // namespace loomfft::plan
