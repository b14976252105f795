// The cost model for work groups: how long a pass takes, from the workload of its tiles.
#pragma once

#include <initializer_list>

#include "core/limits.hpp"
#include "core/problem.hpp"
#include "plan/workload.hpp"

namespace loomfft::plan {

struct GroupEstimate {
  int resident_groups;
  double cycles;  // of the whole pass
};

// What one tile takes, in cycles of its unit.
struct TileCost {
  double load;   // at the memory's pace
  double store;  // likewise
  double extra;  // likewise, for spills and for the tables that do not stay in the cache
  double work;   // its instructions and its shared memory
  double life;   // from its start to its end; resident tiles spend theirs side by side
};

class GroupCost {
 public:
  GroupCost(const Pass& pass, const Schedule& schedule, Route route, const Limits& limits, Precision precision);
  [[nodiscard]] GroupEstimate with_threads(int threads) const;
  // In a kernel that holds that many passes like this one.
  [[nodiscard]] TileCost of_tile(int threads, int resident, int passes) const {
    return of_tile(demand_of(threads), resident, passes);
  }
  [[nodiscard]] double tiles() const { return workload_.tiles; }

 private:
  // Of one tile, with every subgroup counted as full.
  struct Demand {
    int threads;
    double code = 0;  // instructions of one thread
    double registers = 0;
    double instructions = 0;
    StageWork sum{};
    bool has_odd_radix = false;
    double wanted_registers = 0;  // with those for addresses, which a compiler short of them works out again
  };

  [[nodiscard]] int resident_groups(int threads, double registers) const;
  [[nodiscard]] TileCost memory_cost(double first_level_bytes, double slowness) const;
  [[nodiscard]] Demand demand_of(int threads) const;
  [[nodiscard]] double long_prime_latency(int threads) const;
  [[nodiscard]] TileCost of_tile(const Demand& demand, int resident, int passes) const;
  [[nodiscard]] double cycles(const Demand& demand, int resident) const;

  const Limits& limits_;
  Route route_;
  int element_bytes_;
  double arithmetic_per_cycle_;
  Workload workload_;
};

// The time for several things that overlap, though not perfectly.
double overlapped(std::initializer_list<double> times);

}  // namespace loomfft::plan
