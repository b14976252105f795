// The cost model for work groups: how long a pass takes, from what a tile asks of memory, arithmetic and registers.
#pragma once

#include <vector>

#include "core/limits.hpp"
#include "core/problem.hpp"
#include "plan/spread.hpp"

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
  [[nodiscard]] double tiles() const { return tiles_; }

 private:
  // Of one butterfly. From `global` on, they count elements.
  struct StageWork {
    std::int64_t radix = 1;
    std::int64_t butterflies = 0;
    bool takes_over = false;  // a hand-off
    bool looks_up = false;    // indices, in a table
    bool waits = false;
    bool holds_all_rounds = false;  // in registers at once
    std::int64_t rounds = 0;        // of each thread, if the route fixes them
    double arithmetic = 0;
    double moves = 0;  // the exchange's instructions
    double shuffles = 0;
    double global = 0;
    double shared = 0;
    double conflicts = 0;  // further turns in shared memory
    double tabled = 0;
    double live = 0;
  };

  // Of one tile's load or store.
  struct Traffic {
    double bytes = 0;
    double accesses = 0;
    double line_bytes = 0;     // of the cache lines that the tile touches
    double request_bytes = 0;  // of the cache lines that each subgroup's requests touch
    double run_bytes = 0;      // in a row
    double sector_waste = 0;   // the share of partly used sectors, in each subgroup's requests
  };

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

  [[nodiscard]] Traffic traffic(const ScheduledPhase& phase, std::size_t stage, const Access& access) const;
  [[nodiscard]] StageWork stage_work(const ScheduledPhase& phase, std::size_t stage);
  void add_step(const Step& step, const Extents& extents, const Stage& stage, StageWork& work);
  double add_index_table(const ScheduledPhase& phase, const Access& access, StageWork& work);
  void add_expression(const Expression& expression, double elements, StageWork& work);
  void add_exchange(const ScheduledPhase& phase, std::size_t stage, StageWork& work) const;
  [[nodiscard]] int resident_groups(int threads, double registers) const;
  [[nodiscard]] TileCost memory_cost(double first_level_bytes, double slowness) const;
  [[nodiscard]] Demand demand_of(int threads) const;
  [[nodiscard]] double long_prime_products() const;
  [[nodiscard]] double long_prime_latency(int threads) const;
  [[nodiscard]] TileCost of_tile(const Demand& demand, int resident, int passes) const;
  [[nodiscard]] double cycles(const Demand& demand, int resident) const;

  const Limits& limits_;
  Route route_;
  std::optional<Spread> spread_;
  Precision precision_;
  int element_bytes_;
  bool moves_single_reals_;  // through shared memory
  double arithmetic_per_cycle_;
  std::int64_t tile_elements_;
  std::int64_t shared_bytes_;  // without padding
  double tiles_;
  Traffic load_;
  Traffic store_;
  double table_elements_ = 0;
  double long_prime_products_ = 0;  // of one butterfly of each stage, in a tile of one phase
  int spectra_ = 0;
  std::vector<StageWork> stages_;
};

// The time for several things that overlap, though not perfectly.
double overlapped(std::initializer_list<double> times);

}  // namespace loomfft::plan
