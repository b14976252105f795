// A chain goes at the pace of the slowest of four things: the memory, for what enters and leaves it; the last-level
// cache, for all that its passes move; the units' instructions; and the latency that other tiles fail to hide.
// The constants are fitted together with those of group_fit.hpp.
#include "plan/chain_tiler.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "plan/group_cost.hpp"

namespace loomfft::plan {
namespace {

// As shares of the last-level cache: up to the first, nothing between two passes leaves it, and from the second on all.
constexpr double surely_cached = 0.341;
constexpr double never_cached = 0.993;

// What lies between the passes counts that many times, if what enters and leaves cannot be streamed past it. This one
// is an estimate from a dozen shapes through OpenCL.
constexpr double unstreamed_crowding = 1.5;
// A ring counts that many times, since all of it must stay to be of use.
constexpr double ring_crowding = 1.31;

// Even what stays in the cache takes this share of the time that it would in memory.
constexpr double cached_share = 0.197;

// Slacks, as shares of the work groups that are resident at once: those that are tried, and one at which none waits.
constexpr std::array slacks{1.0, 0.4};
constexpr double enough_slack = 0.78;
// Tiles wait once for each block, so long blocks hide it.
constexpr double stalls_hidden_by_block = 0.242;
constexpr double per_stall = 0.831;
constexpr double stalls_per_ring = 3;  // a late last pass holds up the first, and so all the others

// What the counters take of the cache's time, in cycles for a ticket.
constexpr double per_ticket = 300;
// Times the work of the same tiles in kernels of their own.
constexpr double chained_work = 1.21;

// Latency, in cycles.
constexpr double per_chained_tile = 3360;
constexpr double per_idle_ticket = 1050;

// A pass's tilings that are tried, for each number of threads to within a factor of sqrt(2).
constexpr int tilings_per_size = 3;
constexpr double slowest_tried = 1.6;  // times the pass's fastest

struct Option {
  Tiling tiling;
  Schedule schedule;
  GroupCost cost;
};

std::vector<Option> options_for(const Pass& pass, std::span<const Candidate> ranked, const Limits& limits,
                                Precision precision, std::set<int>& threads) {
  std::vector<Option> options;
  std::map<int, int> taken;
  for (const Candidate& candidate : ranked) {
    if (candidate.cycles > slowest_tried * ranked.front().cycles) break;
    const Tiling& tiling = candidate.tiling;
    if (tiling.route.kind == Route::Kind::shuffled) continue;  // it takes only its own number of threads
    int& count = taken[static_cast<int>(std::lround(2 * std::log2(tiling.threads)))];
    if (count == tilings_per_size) continue;
    const bool is_known = std::ranges::any_of(options, [&](const Option& option) {
      Tiling other = option.tiling;
      other.threads = tiling.threads;
      other.resident_groups = tiling.resident_groups;
      return other == tiling;
    });
    if (!is_known) {
      Schedule schedule = make_schedule(pass, tiling);
      if (!fits_in_chain(tiling, schedule, limits, precision)) continue;
      const GroupCost cost(pass, schedule, tiling.route, limits, precision);
      options.push_back({tiling, std::move(schedule), cost});
    }
    threads.insert(tiling.threads);
    ++count;
  }
  return options;
}

class ChainTiler {
 public:
  ChainTiler(const Links& links, std::span<const std::span<const Candidate>> ranked, const Limits& limits,
             Precision precision)
      : links_(links), limits_(limits) {
    for (std::size_t i = 0; i < ranked.size(); ++i) {
      options_.push_back(options_for(links.passes[i], ranked[i], limits, precision, threads_));
    }
  }

  std::vector<ChainCandidate> run() && {
    for (const int threads : threads_) {
      std::vector<std::vector<int>> most(options_.size());
      std::set<int> residents;
      for (std::size_t i = 0; i < options_.size(); ++i) {
        for (const Option& option : options_[i]) most[i].push_back(option.cost.with_threads(threads).resident_groups);
        residents.insert(most[i].begin(), most[i].end());
      }
      for (const int resident : residents) propose(threads, resident, most);
    }
    std::ranges::stable_sort(found_, {}, &ChainCandidate::cycles);
    return std::move(found_);
  }

 private:
  // Adds what a pass costs.
  void add(std::size_t pass, const Option& option, int threads, int resident, ChainCost& sum) const {
    const auto [load, store, extra, work, life] =
        option.cost.of_tile(threads, resident, static_cast<int>(links_.passes.size()));
    const double tiles = option.cost.tiles() / limits_.units;
    const Buffer target = links_.passes[pass].store().buffer;
    const bool is_overwritten = (target == Buffer::scratch && links_.has_ring()) ||
                                std::ranges::any_of(std::span(links_.passes).subspan(pass + 1),
                                                    [&](const Pass& later) { return later.store().buffer == target; });
    (pass == 0 ? sum.memory : sum.missed) += tiles * load;
    (is_overwritten ? sum.missed : sum.memory) += tiles * store;
    sum.memory += tiles * extra;
    sum.cache += tiles * (load + store + extra) * limits_.bytes_per_cycle / limits_.cache_bytes_per_cycle;
    sum.work += tiles * work;
    sum.life += tiles * life / resident;
    sum.tiles += tiles;
  }

  [[nodiscard]] double cycles(const ChainCost& cost, int resident) const {
    const double share =
        cost.live_bytes * (limits_.has_streaming ? 1 : unstreamed_crowding) / static_cast<double>(limits_.cache_bytes);
    const double misses = std::clamp((share - surely_cached) / (never_cached - surely_cached), 0.0, 1.0);
    const double memory = cost.memory + std::lerp(cached_share, 1.0, misses) * cost.missed;
    const double tickets = cost.tiles + cost.idle_tickets;
    const double waiting = (per_chained_tile * cost.tiles + per_idle_ticket * cost.idle_tickets) / resident;
    const double life = (cost.life + waiting) * (1 + per_stall * cost.stalled);
    return 2 * limits_.launch_cycles +
           overlapped({memory, cost.cache + per_ticket * tickets, chained_work * cost.work, life});
  }

  // Each pass takes the option that would be best if the others were like it.
  void propose(int threads, int resident, const std::vector<std::vector<int>>& most) {
    ChainCandidate candidate{};
    std::vector<Schedule> schedules;
    bool is_tight = false;
    for (std::size_t i = 0; i < options_.size(); ++i) {
      std::optional<std::size_t> best;
      double least = std::numeric_limits<double>::infinity();
      for (std::size_t j = 0; j < options_[i].size(); ++j) {
        if (most[i][j] < resident) continue;
        ChainCost its;
        add(i, options_[i][j], threads, resident, its);
        if (const double time = cycles(its, resident); time < least) std::tie(least, best) = std::pair(time, j);
      }
      if (!best) return;
      const Option& option = options_[i][*best];
      is_tight = is_tight || most[i][*best] == resident;
      add(i, option, threads, resident, candidate.cost);
      Tiling& tiling = candidate.tilings.emplace_back(option.tiling);
      tiling.threads = threads;
      tiling.resident_groups = resident;
      schedules.push_back(option.schedule);
    }
    if (!is_tight) return;  // more would be resident than was reckoned with
    for (const double share : slacks) {
      ChainCandidate& its = found_.emplace_back(candidate);
      its.slack = static_cast<int>(share * limits_.units * resident);
      add_blocks(make_chain({.slack = its.slack}, links_, its.tilings, schedules), resident, its.cost);
      its.cycles = cycles(its.cost, resident);
    }
  }

  void add_blocks(const Chain& chain, int resident, ChainCost& cost) const {
    const std::int64_t count = links_.passes.front().planned_count();
    const auto rounds = static_cast<double>(chain.blocks(count) * chain.rounds_per_block);
    const auto distance = static_cast<double>(chain.members[1].lag);
    double in_ring = 0;
    for (const Pass& pass : std::span(links_.passes).subspan(1)) {
      cost.live_bytes += pass.load().bytes() * std::min(distance / rounds, 1.0);
      if (chain.ring > 0 && pass.load().buffer == Buffer::scratch) in_ring = std::max(in_ring, pass.load().bytes());
    }
    const double ring_share = std::min(static_cast<double>(chain.ring_items()) / static_cast<double>(count), 1.0);
    cost.live_bytes = std::max(cost.live_bytes, ring_crowding * in_ring * ring_share);
    cost.idle_tickets = static_cast<double>(chain.tickets(count)) / limits_.units - cost.tiles;
    // In rounds.
    const double in_flight = limits_.units * resident / static_cast<double>(chain.tickets_per_round());
    const auto block = static_cast<double>(chain.rounds_per_block);
    const auto stalled = [&](double slack) {
      return std::max(0.0, enough_slack * in_flight - slack) / (in_flight + stalls_hidden_by_block * block);
    };
    cost.stalled = static_cast<double>(chain.members.size() - 1) * stalled(distance - block);
    if (chain.ring > 0) {
      const std::int64_t lap = chain.ring * chain.blocks_per_step() * chain.rounds_per_block;
      cost.stalled += stalls_per_ring * stalled(static_cast<double>(lap - chain.members.back().lag) - block);
    }
  }

  const Links& links_;
  const Limits& limits_;
  std::set<int> threads_;
  std::vector<std::vector<Option>> options_;  // for each pass
  std::vector<ChainCandidate> found_;
};

}  // namespace

bool overflows_cache(const Pass& pass, const Limits& limits) {
  return pass.store().bytes() > never_cached * static_cast<double>(limits.cache_bytes);
}

bool is_worth_chaining(double bytes, const Limits& limits) {
  return bytes <= static_cast<double>(limits.cache_bytes) / 2;
}

double most_saved_cycles(double bytes, const Limits& limits) { return bytes / limits.bytes_per_cycle / limits.units; }

bool is_small_block(double bytes, const Limits& limits) {
  return bytes <= surely_cached / 8 * static_cast<double>(limits.cache_bytes);
}

double least_chain_cycles(double end_bytes, double all_bytes, const Limits& limits) {
  const double memory = std::lerp(end_bytes, all_bytes, cached_share) / limits.bytes_per_cycle;
  return 2 * limits.launch_cycles + overlapped({memory, all_bytes / limits.cache_bytes_per_cycle}) / limits.units;
}

std::vector<ChainCandidate> rank_chain_tilings(const Links& links, std::span<const std::span<const Candidate>> ranked,
                                               const Limits& limits, Precision precision) {
  return ChainTiler(links, ranked, limits, precision).run();
}

}  // namespace loomfft::plan
