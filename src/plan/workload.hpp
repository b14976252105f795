// What a work group's tile asks of memory, arithmetic and registers, with any number of threads.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/limits.hpp"
#include "core/precision.hpp"
#include "plan/spread.hpp"

namespace loomfft::plan {

// Of one butterfly. From `global` on, they count elements.
struct StageWork {
  std::int64_t radix = 1;
  std::int64_t butterflies = 0;
  bool looks_up = false;  // indices, in a table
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

struct Workload {
  std::optional<Spread> spread{};  // on the shuffled route
  double tiles = 0;                // of the pass, at the planned count
  std::int64_t tile_elements = 0;
  std::int64_t shared_bytes = 0;  // without padding
  Traffic load{};
  Traffic store{};
  std::vector<StageWork> stages{};
  double table_elements = 0;
  double long_prime_products = 0;  // of one butterfly of each stage, in a tile of one phase
  int spectra = 0;                 // tables and extra arrays with an entry for each element
};

Workload workload_of(const Pass& pass, const Schedule& schedule, Route route, const Limits& limits,
                     Precision precision);

}  // namespace loomfft::plan
