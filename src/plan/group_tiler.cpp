// Tilings for a GPU: radices, how many lines share a work group, its threads, and the route between stages.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>
#include <set>

#include "core/numbers.hpp"
#include "plan/group_cost.hpp"
#include "plan/radices.hpp"
#include "plan/spread.hpp"
#include "plan/tiler.hpp"

namespace loomfft::plan {
namespace {

using Numbers = std::vector<std::int64_t>;

// Up to this prime a butterfly is faster than Rader's algorithm, if it fits in a thread.
int largest_direct_prime(Precision precision) { return precision == Precision::fp64 ? 23 : 31; }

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
    for (const Dim dim : pass.coupled()) {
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

  // Takes in the dimensions that are closest together in memory, until they hold `bytes` for the load and the store.
  void cover(std::int64_t bytes) {
    cover(pass_.phases.front(), pass_.load(), bytes);
    cover(pass_.phases.back(), pass_.store(), bytes);
  }

  // Multiplies the lines, in the order of the load, while the tile stays within `most` elements.
  void fill(std::int64_t most) {
    for (const Dim dim : in_memory_order(pass_.free, pass_.load().order)) {
      along(dim) = std::min(pass_.extents[dim], along(dim) * std::max<std::int64_t>(most / elements(), 1));
    }
  }

  // Shrinks them as far as the same number of tiles allows, where that saves a tenth.
  void balance() {
    for (const Dim dim : pass_.free) {
      const std::int64_t even = ceil_div(pass_.extents[dim], ceil_div(pass_.extents[dim], along(dim)));
      if (dim != pass_.counted && even * 10 <= along(dim) * 9) along(dim) = even;
    }
  }

  [[nodiscard]] std::int64_t elements() const { return pass_.line_elements() * product(lines_); }
  [[nodiscard]] const Numbers& values() const { return lines_; }

 private:
  void cover(const Phase& phase, const Access& access, std::int64_t bytes) {
    Dims dims = pass_.free;
    for (const Dims* whole : {&phase.coupled, &phase.held}) dims.insert(dims.end(), whole->begin(), whole->end());
    const std::int64_t run = ceil_div(bytes, contiguous_run(access, {}, pass_.extents).bytes);
    std::int64_t held = 1;
    for (const Dim dim : in_memory_order(dims, access.order)) {
      if (algebra::contains(pass_.free, dim)) {
        along(dim) = std::max(along(dim), std::min(pass_.extents[dim], ceil_div(run, held)));
        if (along(dim) < pass_.extents[dim]) return;
      }
      held *= pass_.extents[dim];
    }
  }

  std::int64_t& along(Dim dim) { return lines_[std::ranges::find(pass_.free, dim) - pass_.free.begin()]; }

  const Pass& pass_;
  Numbers lines_;
};

std::set<Numbers> line_choices(const Pass& pass, const Limits& limits, Precision precision, std::int64_t radix) {
  std::set<Numbers> choices;
  for (const int run_bytes : {1, 32, 64, 128, 256}) {
    Lines covering(pass);
    covering.cover(run_bytes);
    for (const int subgroups : {0, 1, 2, 3, 4, 8}) {
      Lines lines = covering;
      lines.fill(std::max<std::int64_t>(radix, 8) * subgroups * limits.subgroup);
      if (lines.elements() > tile_capacity(pass, limits, precision)) continue;
      choices.insert(lines.values());
      // Half a spectrum has one bin more than a round number.
      if (pass.store().moves.size() > 1 || pass.load().moves.size() > 1) lines.balance();
      choices.insert(lines.values());
    }
  }
  return choices;
}

// Enough threads for each to have one, two or four butterflies of some stage.
std::set<int> thread_choices(const Schedule& schedule, const Limits& limits) {
  std::set<int> choices;
  const int most =
      limits.max_threads - (limits.max_threads < limits.subgroup ? 0 : limits.max_threads % limits.subgroup);
  std::int64_t longest = 1;
  for (const ScheduledPhase& phase : schedule.phases) {
    for (const Stage& stage : phase.stages) longest = std::max(longest, phase.radix(stage));
  }
  for (const ScheduledPhase& phase : schedule.phases) {
    for (const Stage& stage : phase.stages) {
      // Copies and mirrors have too little work to set the pace.
      if (phase.radix(stage) < std::min<std::int64_t>(longest, schedule.phases.size() > 1 ? 3 : 2)) continue;
      for (const int each : {1, 2, 4}) {
        const std::int64_t threads = round_up(ceil_div(phase.butterflies(stage), each), limits.subgroup);
        choices.insert(static_cast<int>(std::min<std::int64_t>(threads, most)));
      }
    }
  }
  return choices;
}

// Whether a stage's threads touch memory in short pieces where the tile has long ones.
bool worth_staging(const ScheduledPhase& phase, std::size_t stage, const Access& access) {
  const std::int64_t by_lanes = contiguous_run(access, phase.lanes(stage), phase.extents).bytes;
  const std::int64_t by_tile = contiguous_run(access, phase.digits_in(access), phase.extents).bytes;
  return by_lanes < 64 && by_tile >= 2 * by_lanes;
}

// The ways to make exactly two digits of the coupled dimensions.
std::set<std::vector<Numbers>> two_digit_choices(const Pass& pass, std::int64_t longest) {
  std::set<std::vector<Numbers>> choices;
  const Dims coupled = pass.coupled();
  const auto extent = [&](std::size_t i) { return pass.extents[coupled[i]]; };
  if (coupled.size() == 2 && std::max(extent(0), extent(1)) <= longest) {
    choices.insert(std::vector{Numbers{extent(0)}, Numbers{extent(1)}});
  }
  if (coupled.size() != 1 || extent(0) > longest * longest) return choices;
  for (const Numbers& way : even_factorings(extent(0), 2, longest, 2)) {
    if (std::ranges::max(way) <= longest) {
      choices.insert({std::vector(1, way), std::vector(1, Numbers{way[1], way[0]})});
    }
  }
  return choices;
}

// Numbers of lanes that leave few of them idle.
std::set<std::int64_t> lane_choices(std::int64_t a, std::int64_t b, int subgroup) {
  std::set<std::int64_t> choices{a, b, std::gcd(a, b)};
  for (std::int64_t lanes = 4; lanes < std::max(a, b) * 4 / 3; lanes *= 2) choices.insert(lanes);
  std::erase_if(choices, [&](std::int64_t lanes) { return lanes < 2 || lanes > subgroup; });
  return choices;
}

class GroupTiler {
 public:
  GroupTiler(const Pass& pass, const Limits& limits, Precision precision)
      : pass_(pass), limits_(limits), precision_(precision), length_(pass.line_elements()) {}

  std::vector<Candidate> run() && {
    for (const std::vector<Numbers>& radices : radix_choices(pass_, limits_)) {
      for (const Raders& rader : rader_choices(radices)) {
        propose_through_shared({.radices = radices, .lines = {}, .rader = rader});
      }
    }
    if (limits_.has_shuffles && pass_.phases.size() == 1 && !pass_.needs_barrier) {
      const std::int64_t longest = longest_butterfly(limits_, precision_);
      for (const std::vector<Numbers>& radices : two_digit_choices(pass_, longest)) propose_shuffled(radices);
    }
    if (length_ > 1 && length_ <= limits_.longest_unshared && !std::ranges::all_of(found_, &Candidate::uses_shared)) {
      std::erase_if(found_, [](const Candidate& candidate) { return candidate.uses_shared; });
    }
    return std::move(found_);
  }

 private:
  void propose(Tiling tiling, const Schedule& schedule, const std::set<int>& thread_counts) {
    const GroupCost cost(pass_, schedule, tiling.route, limits_, precision_);
    const bool uses_shared = schedule.exchanged_elements() > 0 && tiling.route.kind != Route::Kind::shuffled;
    for (const int threads : thread_counts) {
      const GroupEstimate estimate = cost.with_threads(threads);
      tiling.threads = threads;
      tiling.resident_groups = estimate.resident_groups;
      found_.push_back({tiling, estimate.cycles, uses_shared});
    }
  }

  // Slices are for tiles that leave shared memory little room for padding, and for units that have much less of it than
  // of registers.
  void propose_routes(Tiling tiling, const Schedule& schedule) {
    const std::int64_t bytes = schedule.exchanged_elements() * element_bytes(precision_);
    const std::set<int> threads = thread_choices(schedule, limits_);
    if (!tiling.rader.empty() && schedule.exchanged_elements() > rader_capacity(limits_, precision_)) return;
    if (bytes <= limits_.tile_bytes) propose(tiling, schedule, threads);
    if (length_ == 1 || schedule.phases.size() > 1 || !tiling.rader.empty()) return;  // these stay in shared memory
    for (int slices = 2; slices <= limits_.max_slices; slices *= 2) {
      const bool is_tight = bytes / slices * 2 > limits_.tile_bytes * 7 / 8;
      const bool is_scarce = limits_.shared_per_unit * slices / 2 < limits_.registers_per_unit * 4 / 2;
      if (bytes == 0 || bytes > slices * limits_.tile_bytes || !(is_tight || is_scarce)) continue;
      tiling.route = {Route::Kind::sliced, slices};
      propose(tiling, schedule, threads);
    }
  }

  // Each long prime's correlations in both orders, and butterflies for none of the primes, the shortest, or all that
  // can have one.
  std::set<Raders> rader_choices(const std::vector<Numbers>& radices) {
    std::set<std::int64_t> primes;
    for (const Numbers& list : radices) {
      for (const std::int64_t radix : list) {
        const bool is_long = radix > std::min(largest_direct_prime(precision_), limits_.max_radix);
        if (is_long && prime_factors(radix).size() == 1) primes.insert(radix);
      }
    }
    std::size_t ways = 1;
    for (const std::int64_t prime : primes) ways = std::max(ways, correlations(prime).size());
    std::set<Raders> choices;
    const int mixed = std::min(largest_direct_prime(Precision::fp32), limits_.max_radix);
    for (std::size_t variant = 0; variant < 2 * ways; ++variant) {
      const std::size_t way = variant / 2;
      const bool is_reversed = variant % 2 == 1;
      for (const int longest_direct : {0, mixed, limits_.max_radix}) {
        Raders choice;
        for (const std::int64_t prime : primes) {
          const std::vector<Numbers>& list = correlations(prime);
          if (list.empty() && prime > limits_.max_radix) return {};
          if (list.empty() || prime <= longest_direct) continue;
          choice[prime] = list[std::min(way, list.size() - 1)];
          if (is_reversed) std::ranges::reverse(choice[prime]);
        }
        choices.insert(choice);
      }
    }
    return choices;
  }

  const std::vector<Numbers>& correlations(std::int64_t prime) {
    const auto [entry, is_new] = correlations_.try_emplace(prime);
    const std::int64_t room = rader_capacity(limits_, precision_) / ceil_div(length_, prime) - 1;
    if (is_new) entry->second = rader_radices(prime, longest_butterfly(limits_, precision_), comfortable_radix(), room);
    return entry->second;
  }

  // A butterfly of this length leaves a quarter of a unit's threads their registers.
  [[nodiscard]] std::int64_t comfortable_radix() const { return 256 / element_bytes(precision_); }

  void propose_through_shared(Tiling tiling) {
    std::int64_t largest = 1;
    for (const Numbers& list : tiling.radices) {
      for (const std::int64_t radix : list) {
        const auto rader = tiling.rader.find(radix);
        const bool is_direct = rader == tiling.rader.end();
        // With padding, fewer lines keep as many threads busy.
        largest =
            std::max(largest, is_direct ? radix : std::ranges::max(rader->second) * radix / product(rader->second));
      }
    }
    for (const Numbers& lines : line_choices(pass_, limits_, precision_, largest)) {
      tiling.lines = lines;
      const Schedule schedule = make_schedule(pass_, tiling);
      propose_routes(tiling, schedule);
      const bool load = worth_staging(schedule.phases.front(), 0, schedule.load());
      const ScheduledPhase& last = schedule.phases.back();
      const bool store = worth_staging(last, last.stages.size() - 1, last.store);
      for (const auto& ends : {std::pair(load, store), {false, load && store}}) {
        Tiling staged = tiling;
        std::tie(staged.staged_load, staged.staged_store) = ends;
        if (staged != tiling) propose_routes(staged, make_schedule(pass_, staged));
      }
    }
  }

  void propose_shuffled(const std::vector<Numbers>& radices) {
    for (const std::int64_t lanes : lane_choices(radices.front().front(), radices.back().back(), limits_.subgroup)) {
      std::set<Numbers> choices;
      for (const auto& [run_bytes, subgroups] : {std::pair(1, 1), {1, 4}, {128, 4}}) {
        Lines lines(pass_);
        lines.cover(run_bytes);
        lines.fill(length_ * (limits_.subgroup / lanes) * subgroups);
        choices.insert(lines.values());
      }
      for (const Numbers& lines : choices) {
        const Tiling tiling{
            .radices = radices, .lines = lines, .route = {Route::Kind::shuffled, static_cast<int>(lanes)}};
        const Schedule schedule = make_schedule(pass_, tiling);
        const ScheduledPhase& phase = schedule.phases.front();
        const std::optional<Spread> spread = spread_over(phase, tiling.route.parts, limits_.subgroup);
        if (!spread || spread->held(phase) > thread_capacity(limits_, precision_)) break;
        const std::int64_t threads = spread->subgroups(phase) * limits_.subgroup;
        if (threads <= limits_.max_threads) propose(tiling, schedule, {static_cast<int>(threads)});
      }
    }
  }

  const Pass& pass_;
  const Limits& limits_;
  Precision precision_;
  std::int64_t length_;  // of a line: all that is coupled
  std::map<std::int64_t, std::vector<Numbers>> correlations_;
  std::vector<Candidate> found_;
};

}  // namespace

std::vector<Candidate> group_tilings(const Pass& pass, const Limits& limits, Precision precision) {
  return GroupTiler(pass, limits, precision).run();
}

}  // namespace loomfft::plan
