// Tilings for a GPU: radices, how many lines share a work group, and how many threads it has.
#include <algorithm>
#include <cstdlib>
#include <set>

#include "core/numbers.hpp"
#include "plan/group_cost.hpp"
#include "plan/tiler.hpp"

namespace loomfft::plan {
namespace {

using Numbers = std::vector<std::int64_t>;

// The most even radices in the fewest stages, if no composite radix is above `largest`.
std::vector<Numbers> fewest_stages(std::int64_t length, std::int64_t largest, int wanted) {
  for (int stages = 1;; ++stages) {
    std::vector<Numbers> ways = even_factorings(length, stages, largest, wanted);
    if (!ways.empty()) return ways;
  }
}

// Each choice has radices for every coupled dimension.
std::set<std::vector<Numbers>> radix_choices(const Pass& pass, const Limits& limits) {
  constexpr int ways_per_length = 2;
  std::set<std::vector<Numbers>> choices;
  for (const int largest : {8, 12, 16, 20, 25, 32}) {
    std::vector<std::vector<Numbers>> ways;
    for (const Dim dim : pass.coupled) {
      ways.push_back(fewest_stages(pass.extents[dim], std::min(largest, limits.max_radix), ways_per_length));
    }
    for (std::size_t way = 0; way < ways_per_length; ++way) {
      std::vector<Numbers> choice;
      choice.reserve(ways.size());
      for (const std::vector<Numbers>& list : ways) choice.push_back(list[std::min(way, list.size() - 1)]);
      choices.insert(choice);
      for (Numbers& radices : choice) std::ranges::reverse(radices);
      choices.insert(choice);
    }
  }
  return choices;
}

// Builds up the lines of a tile.
class Lines {
 public:
  explicit Lines(const Pass& pass) : pass_(pass), lines_(pass.free.size(), 1) {}

  // Takes in the dimensions that are closest together in memory, until they hold `run` elements.
  void cover(const Access& access, std::int64_t run) {
    Dims dims = pass_.free;
    dims.insert(dims.end(), pass_.coupled.begin(), pass_.coupled.end());
    std::int64_t held = 1;
    for (const Dim dim : in_memory_order(dims, access.offset)) {
      if (algebra::contains(pass_.free, dim)) {
        along(dim) = std::max(along(dim), std::min(pass_.extents[dim], ceil_div(run, held)));
        if (along(dim) < pass_.extents[dim]) return;
      }
      held *= pass_.extents[dim];
    }
  }

  // Multiplies the lines, in the order of the load, while the tile stays within `most` elements.
  void fill(std::int64_t most) {
    for (const Dim dim : in_memory_order(pass_.free, pass_.load.offset)) {
      along(dim) = std::min(pass_.extents[dim], along(dim) * std::max<std::int64_t>(most / elements(), 1));
    }
  }

  [[nodiscard]] std::int64_t elements() const {
    return algebra::size_of(pass_.coupled, pass_.extents) * product(lines_);
  }
  [[nodiscard]] const Numbers& values() const { return lines_; }

 private:
  std::int64_t& along(Dim dim) { return lines_[std::ranges::find(pass_.free, dim) - pass_.free.begin()]; }

  const Pass& pass_;
  Numbers lines_;
};

std::set<Numbers> line_choices(const Pass& pass, const Limits& limits, Precision precision, std::int64_t radix) {
  std::set<Numbers> choices;
  for (const int run_bytes : {8, 32, 64, 128, 256}) {
    Lines covering(pass);
    for (const Access* access : {&pass.load, &pass.store}) {
      covering.cover(*access, ceil_div(run_bytes, element_bytes(precision)));
    }
    for (const int subgroups : {0, 1, 2, 3, 4, 8}) {
      Lines lines = covering;
      lines.fill(std::max<std::int64_t>(radix, 8) * subgroups * limits.subgroup);
      if (lines.elements() <= tile_capacity(limits, precision)) choices.insert(lines.values());
    }
  }
  return choices;
}

// Enough threads for each to have one, two or four butterflies of some stage.
std::set<int> thread_choices(const Schedule& schedule, const Limits& limits) {
  std::set<int> choices;
  const int most = std::max(limits.max_threads / limits.subgroup * limits.subgroup, 1);
  for (const Stage& stage : schedule.stages) {
    if (!stage.digit && schedule.stages.size() > 1) continue;
    for (const int each : {1, 2, 4}) {
      const std::int64_t threads =
          round_up(ceil_div(schedule.tile_elements(), schedule.radix(stage) * each), limits.subgroup);
      choices.insert(static_cast<int>(std::min<std::int64_t>(threads, most)));
    }
  }
  return choices;
}

// Whether a stage's threads touch memory in short pieces where the tile has long ones.
bool worth_staging(const Schedule& schedule, std::size_t stage, const Access& access, Precision precision) {
  const std::int64_t by_lanes = contiguous_run(schedule, schedule.lanes(stage), access);
  const std::int64_t by_tile = contiguous_run(schedule, in_memory_order(schedule.digits, access.offset), access);
  return by_lanes * element_bytes(precision) < 64 && by_tile >= 2 * by_lanes;
}

}  // namespace

std::vector<Candidate> group_tilings(const Pass& pass, const Limits& limits, Precision precision) {
  std::vector<Candidate> candidates;
  const auto propose = [&](Tiling tiling, const Schedule& schedule) {
    const GroupCost cost(pass, schedule, limits, precision);
    for (const int threads : thread_choices(schedule, limits)) {
      const GroupEstimate estimate = cost.with_threads(threads);
      tiling.threads = threads;
      tiling.resident_groups = estimate.resident_groups;
      candidates.push_back({tiling, estimate.cycles});
    }
  };
  for (const std::vector<Numbers>& radices : radix_choices(pass, limits)) {
    std::int64_t largest = 1;
    for (const Numbers& list : radices) largest = std::max(largest, std::ranges::max(list));
    for (const Numbers& lines : line_choices(pass, limits, precision, largest)) {
      const Tiling direct{radices, lines};
      const Schedule schedule = make_schedule(pass, direct);
      propose(direct, schedule);
      const bool load = worth_staging(schedule, 0, schedule.load, precision);
      const bool store = worth_staging(schedule, schedule.stages.size() - 1, schedule.store, precision);
      for (const Tiling& staged : {Tiling{radices, lines, load, store}, Tiling{radices, lines, false, load && store}}) {
        if (staged != direct) propose(staged, make_schedule(pass, staged));
      }
    }
  }
  return candidates;
}

}  // namespace loomfft::plan
