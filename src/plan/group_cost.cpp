// A unit works on several tiles at once, and goes at the pace of the slowest of three things: its share of the memory's
// bandwidth, its own instructions, and the latency that the other tiles fail to hide.
#include "plan/group_cost.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "plan/group_fit.hpp"

namespace loomfft::plan {
namespace {

double fourth_power(double x) { return x * x * x * x; }

}  // namespace

double overlapped(std::initializer_list<double> times) {
  double sum = 0;
  for (const double time : times) sum += fourth_power(time);
  return std::sqrt(std::sqrt(sum));
}

GroupCost::GroupCost(const Pass& pass, const Schedule& schedule, Route route, const Limits& limits, Precision precision)
    : limits_(limits),
      route_(route),
      element_bytes_(element_bytes(precision)),
      arithmetic_per_cycle_(needs_fp64(precision) ? limits.fp64_per_cycle : limits.fp32_per_cycle),
      workload_(workload_of(pass, schedule, route, limits, precision)) {}

// A unit's registers come in four banks, each for whole subgroups, and are given out in eights.
int GroupCost::resident_groups(int threads, double registers) const {
  const std::int64_t held = round_up(std::min<std::int64_t>(std::llround(registers), limits_.max_registers), 8);
  const std::int64_t subgroups = limits_.registers_per_unit / 4 / (held * limits_.subgroup) * 4;
  const std::int64_t shared = std::max<std::int64_t>(workload_.shared_bytes * 103 / 100, 1);  // with padding
  const std::int64_t groups = std::min<std::int64_t>({limits_.groups_per_unit, limits_.threads_per_unit / threads,
                                                      subgroups / ceil_div(threads, limits_.subgroup),
                                                      limits_.shared_per_unit / (shared + limits_.shared_overhead)});
  return static_cast<int>(std::max<std::int64_t>(groups, 1));
}

TileCost GroupCost::memory_cost(double first_level_bytes, double slowness) const {
  const Traffic& load = workload_.load;
  const Traffic& store = workload_.store;
  const auto with_waste = [](const Traffic& side) {
    return side.bytes + per_wasted_line * (side.line_bytes - side.bytes);
  };
  const double loads = with_waste(load) + load.bytes * per_full_first_level * load.line_bytes / first_level_bytes;
  const double stores = with_waste(store) +
                        store.bytes * (bytes_per_stored_run / store.run_bytes + per_wasted_sector * store.sector_waste);
  // A spectrum competes with the data for the last-level cache.
  const double missed =
      std::min(1.0, 2 * workload_.table_elements * element_bytes_ / static_cast<double>(limits_.cache_bytes));
  const double spectra = missed * workload_.spectra * static_cast<double>(workload_.tile_elements) * element_bytes_;
  const double per_byte = slowness * (workload_.spread ? shuffled_memory : 1) / limits_.bytes_per_cycle;
  return {.load = loads * per_byte, .store = stores * per_byte, .extra = spectra * per_byte};
}

GroupCost::Demand GroupCost::demand_of(int threads) const {
  Demand demand{threads};
  StageWork& sum = demand.sum;
  double live = 0;
  double wanted = 0;
  double most_rounds = 0;
  for (const StageWork& stage : workload_.stages) {
    const std::int64_t butterflies = stage.butterflies;
    const auto rounds = static_cast<double>(workload_.spread ? stage.rounds : ceil_div(butterflies, threads));
    const double busy =
        workload_.spread ? rounds * threads : static_cast<double>(round_up(butterflies, limits_.subgroup));
    const double each = stage.arithmetic + stage.global + stage.moves + stage.tabled + per_butterfly;
    demand.code += rounds * each;
    most_rounds = std::max(most_rounds, rounds);
    const double held = stage.live + (stage.holds_all_rounds ? (rounds - 1) * static_cast<double>(stage.radix) : 0);
    live = std::max(live, held);
    if (stage.waits) wanted = std::max(wanted, held * element_bytes_ / 4 + registers_per_waiting_round * rounds);
    sum.shuffles += busy * stage.shuffles;
    demand.instructions += busy * each;
    sum.arithmetic += busy * stage.arithmetic;
    sum.shared += busy * (stage.shared + stage.conflicts);
    sum.tabled += busy * stage.tabled;
    demand.has_odd_radix = demand.has_odd_radix || (stage.radix & (stage.radix - 1)) != 0;
  }
  demand.registers = base_registers + live * element_bytes_ / 4;
  if (route_.kind == Route::Kind::sliced) demand.registers += registers_per_round * most_rounds;
  demand.wanted_registers = std::max(demand.registers, base_registers + wanted);
  return demand;
}

double GroupCost::long_prime_latency(int threads) const {
  if (workload_.long_prime_products == 0) return 0;
  const StageWork& first = workload_.stages.front();
  const bool is_ragged =
      !workload_.spread && first.tabled > 0 && first.butterflies > threads && first.butterflies % threads > 0;
  return (is_ragged ? ragged_start : 0) + per_prime_product * workload_.long_prime_products * element_bytes_ / 8;
}

TileCost GroupCost::of_tile(const Demand& demand, int resident, int passes) const {
  const auto& [threads, code, registers, instructions, sum, has_odd_radix, wanted] = demand;
  const bool is_sliced = route_.kind == Route::Kind::sliced;
  const std::int64_t lanes = round_up(resident * ceil_div(threads, limits_.subgroup), 4) * limits_.subgroup;
  const std::int64_t allowed =
      std::min<std::int64_t>(limits_.max_registers, limits_.registers_per_unit / lanes / 8 * 8);
  const std::int64_t shared = workload_.shared_bytes + limits_.shared_overhead;
  const double first_level =
      static_cast<double>(limits_.cache_beside_shared + limits_.shared_per_unit - resident * shared);

  const double table_overflow = std::min(workload_.table_elements * element_bytes_ / first_level, 2.0);
  const bool is_unpadded = workload_.shared_bytes * 33 / 32 > limits_.tile_bytes && workload_.tile_elements % 64 == 0;
  const double conflicts = is_unpadded ? unpadded_conflicts : has_odd_radix ? odd_radix_conflicts : 1;
  const double cached_elements = sum.shared * conflicts * limits_.shared_slowness + sum.shuffles * 4 / element_bytes_ +
                                 sum.tabled * (1 + per_table_overflow * table_overflow);
  const double cache =
      (cached_elements * element_bytes_ + workload_.load.request_bytes + workload_.store.request_bytes) / line_bytes *
      cycles_per_cache_line;
  const double issue =
      std::max(instructions / limits_.fp32_per_cycle, arithmetic_stalls * sum.arithmetic / arithmetic_per_cycle_);
  const double spills = threads * std::max(0.0, registers - static_cast<double>(allowed));
  const double fetches = code / (1 + fourth_power(cached_instructions / (passes * code)));

  const double starved = starved_subgroups * limits_.subgroup / (threads * resident);
  TileCost cost = memory_cost(first_level, 1 + starved * starved);
  cost.extra += bytes_per_spill * spills / limits_.bytes_per_cycle;
  cost.work = std::hypot(issue, cache) + cycles_per_fetch * fetches +
              cycles_per_spill * (is_sliced ? sliced_spills : 1) * spills;
  const double crowding = std::max(0.0, wanted / static_cast<double>(allowed) - crowded_share);
  const StageWork& last = workload_.stages.back();
  const auto storing_rounds = static_cast<double>(last.tabled > 0 ? ceil_div(last.butterflies, threads) - 1 : 0);
  cost.life = long_prime_latency(threads) + per_storing_round * storing_rounds + per_tile +
              (per_stage + (is_sliced ? per_slice * route_.parts : 0)) * static_cast<double>(workload_.stages.size()) +
              per_index_stage * static_cast<double>(std::ranges::count(workload_.stages, true, &StageWork::looks_up)) +
              per_instruction * code + per_crowded_instruction * std::min(crowding * code, most_crowded_instructions) +
              exposed_memory * (cost.load + cost.store + cost.extra) + exposed_work * cost.work;
  return cost;
}

double GroupCost::cycles(const Demand& demand, int resident) const {
  const auto [load, store, extra, work, life] = of_tile(demand, resident, 1);
  const double per_unit = std::ceil(workload_.tiles / limits_.units);
  const double memory = (load + store + extra) * std::max(workload_.tiles / limits_.units, lone_unit_time * per_unit);
  return limits_.launch_cycles + overlapped({memory, per_unit * work, life * std::max(per_unit / resident, 1.0)});
}

GroupEstimate GroupCost::with_threads(int threads) const {
  const Demand demand = demand_of(threads);
  if (limits_.bounds_registers) {
    const int resident = resident_groups(threads, demand.wanted_registers);
    return {resident, cycles(demand, resident)};
  }
  const int hoped = resident_groups(threads, demand.wanted_registers * fewest_unbounded_registers);
  const int feared = resident_groups(threads, demand.wanted_registers * most_unbounded_registers);
  return {hoped, (cycles(demand, hoped) + cycles(demand, feared)) / 2};
}

}  // namespace loomfft::plan
