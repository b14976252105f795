// A unit works on several tiles at once, and goes at the pace of the slowest of three things: its share of the memory's
// bandwidth, its own instructions, and the latency that the other tiles fail to hide.
//
// The constants are fitted to the times of some 5,000 plans on an H100: several for each of the benchmark's shapes and
// of hundreds of random ones, chained or not, mostly on 512 MiB. An estimate that is too low counted double, since the
// planner seeks those out. The median error is 5%, and the plan that is picked is 1 to 3% slower than the best one
// timed.
#include "plan/group_cost.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/numbers.hpp"
#include "core/overloaded.hpp"
#include "plan/radices.hpp"

namespace loomfft::plan {
namespace {

constexpr int line_bytes = 128;
constexpr int sector_bytes = 32;

// Memory, as shares of the time for the useful bytes.
constexpr double per_wasted_line = 0.161;
constexpr double per_wasted_sector = 0.584;  // of a store
constexpr double bytes_per_stored_run = 2.5;
constexpr double per_full_first_level = 0.136;  // loads in flight need room there
constexpr double starved_subgroups = 2.3;       // so few on a unit keep too few loads in flight
constexpr double lone_unit_time = 0.334;        // for a unit that need not share the bandwidth

// Instructions.
constexpr double per_butterfly = 4;         // for its addresses
constexpr double arithmetic_stalls = 1.05;  // cycles for each one at the peak rate
constexpr double cycles_per_cache_line = 0.765;
constexpr double odd_radix_conflicts = 1.23;
constexpr double per_table_overflow = 1.34;      // of table loads, when the tables are as large as the cache
constexpr double staged_store_conflicts = 6.17;  // further turns in shared memory

// Longer code than this misses the instruction cache. A work group's subgroups run close enough together to share a
// fetch, so that costs small groups the most.
constexpr double cached_instructions = 8500;
constexpr double cycles_per_fetch = 2.87;

// Registers.
constexpr double base_registers = 18;
constexpr double cycles_per_spill = 0.24;
constexpr double bytes_per_spill = 3.33;    // of memory traffic, since the first-level cache has no room for them
constexpr double prime_temporaries = 0.25;  // for each element of a long prime butterfly
constexpr double wide_temporaries = 2;      // times that beyond fp32, where the constants take registers too

// Latency, in cycles.
constexpr double per_tile = 300;
constexpr double per_stage = 50;
constexpr double per_instruction = 1.5;
constexpr double crowded_share = 0.828;  // of the allowed registers, beyond which a compiler cannot load ahead
constexpr double per_crowded_instruction = 2.49;
constexpr double most_crowded_instructions = 3000;  // or the longest kernels would seem slower than they are
constexpr double exposed_memory = 0.191;
constexpr double exposed_work = 0.917;

// Tiles of one phase with a long prime. These are fitted to 2,200 more kernels, for 200 lengths that have one up to 61.
constexpr int longest_short_prime = 7;
constexpr int shortest_dominant_prime = 29;  // two of these have enough arithmetic to hide both latencies below
constexpr double ragged_start = 2000;        // cycles of latency, where a branch holds back a first stage's table loads
constexpr double per_prime_product = 2;      // likewise, for each of a butterfly's p x p, and each word of a real
constexpr double shuffled_sector_waste = 0.65;  // as a share, since one subgroup soon fills the rest of a sector

// Sliced tiles. These are fitted to 3,100 kernels on that card, through Vulkan and OpenCL, for some 70 lengths.
constexpr double registers_per_round = 7.8;
constexpr double sliced_spills = 6.3;
constexpr double sliced_conflicts = 1.8;
constexpr double per_sliced_move = 0.4;
constexpr double per_slice = 65;  // cycles of latency in each stage

// Tiles of several phases.
constexpr double registers_per_waiting_round = 7;
constexpr double per_storing_round = 208;  // cycles of latency, where a last stage reads tables
constexpr double per_piece = 6;            // instructions of a butterfly, for each further move of an access

// Rader's algorithm.
constexpr double registers_per_index = 0.375;
constexpr double per_index_stage = 764;     // cycles of latency
constexpr double gathered_requests = 3.48;  // times those of single elements in order
constexpr double scattered_waste = 6.22;    // likewise, of sectors
constexpr double per_looked_up = 2;         // instructions of an element
constexpr double gather_conflicts = 3;      // in a hand-off that has no colouring

// A compiler that takes no bound on the registers uses somewhere between these multiples of the estimate. One more may
// cost a resident work group, so a tiling must be good at both ends.
constexpr double fewest_unbounded_registers = 1.1;
constexpr double most_unbounded_registers = 1.4;

// These are estimates. Where shuffles and shared memory both reach the memory's limit, shuffles measured 1% slower.
constexpr double unpadded_conflicts = 4;  // of a tile that fills shared memory, and has strides of whole rows of banks
constexpr double per_select = 1.5;
constexpr double shuffled_memory = 1.01;
constexpr double per_twofold_operation = 12;

// The largest power of two, up to a cache line, that divides the byte offset of every run.
std::int64_t run_alignment(const Extents& extents, const Access& access, std::int64_t run_bytes) {
  std::int64_t alignment = line_bytes;
  for (const Form::Term& term : access.order.terms()) {
    const std::int64_t step = term.weight * bytes_of(access.format.storage);
    if (extents[term.dim] > 1 && std::abs(step) >= run_bytes) alignment = std::gcd(alignment, step % line_bytes);
  }
  return alignment;
}

// The bytes of all the blocks that a run touches, on average, over its own bytes.
double overfetch(std::int64_t run_bytes, std::int64_t alignment, std::int64_t block) {
  const std::int64_t step = std::min(alignment, block);
  return static_cast<double>(block + round_up(run_bytes, step) - step) / static_cast<double>(run_bytes);
}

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
      spread_(route.kind == Route::Kind::shuffled ? spread_over(schedule.phases.front(), route.parts, limits.subgroup)
                                                  : std::nullopt),
      precision_(precision),
      element_bytes_(element_bytes(precision)),
      moves_single_reals_(schedule.hands_off_single_reals()),
      arithmetic_per_cycle_(needs_fp64(precision) ? limits.fp64_per_cycle : limits.fp32_per_cycle),
      tile_elements_(schedule.tile_elements()),
      shared_bytes_(spread_ ? 0 : schedule.exchanged_elements() * element_bytes_ / route.parts),
      tiles_(static_cast<double>(schedule.tiles(pass.planned_count()))),
      load_(traffic(schedule.phases.front(), 0, schedule.load())),
      store_(traffic(schedule.phases.back(), schedule.phases.back().stages.size() - 1, schedule.store())) {
  for (const ScheduledPhase& phase : schedule.phases) {
    for (std::size_t stage = 0; stage < phase.stages.size(); ++stage) stages_.push_back(stage_work(phase, stage));
  }
  if (schedule.phases.size() == 1) long_prime_products_ = long_prime_products();
}

double GroupCost::long_prime_products() const {
  double products = 0;
  int dominant = 0;
  for (const StageWork& stage : stages_) {
    const std::int64_t prime = stage.radix > longest_short_prime ? prime_factors(stage.radix).back() : 1;
    if (prime > longest_short_prime) products += static_cast<double>(prime * stage.radix);
    dominant += prime >= shortest_dominant_prime ? 1 : 0;
  }
  return dominant < 2 ? products : 0;
}

GroupCost::StageWork GroupCost::stage_work(const ScheduledPhase& phase, std::size_t stage) {
  const Stage& its = phase.stages[stage];
  const auto radix = static_cast<double>(phase.radix(its));
  StageWork work{.radix = phase.radix(its), .butterflies = phase.butterflies(its), .live = radix};
  const bool is_first = stage == 0;
  const bool is_last = stage + 1 == phase.stages.size();
  double extra_moves = 0;
  for (const auto& [is_end, access, side] :
       {std::tuple(is_first, &phase.load, load_), std::tuple(is_last, &phase.store, store_)}) {
    if (is_end && access->buffer != Buffer::tile) {
      work.global += radix * side.accesses / static_cast<double>(phase.elements());
    } else {
      const bool is_real =
          is_end && access->format.layout == Layout::real && its.steps.empty() && !is_first == !is_last;
      work.shared += is_real ? radix / 2 : radix;
      extra_moves += moves_single_reals_ && !is_real ? radix : 0;
    }
    if (is_end && access->apply)
      add_expression(*access->apply->expression, radix * side.accesses / static_cast<double>(phase.elements()), work);
    if (is_end && access->looked_up) extra_moves += add_index_table(phase, *access, work);
    if (is_end) extra_moves += per_piece * static_cast<double>(access->moves.size() - 1);
  }
  add_exchange(phase, stage, work);
  work.moves += extra_moves;
  work.takes_over = is_first && phase.load.buffer == Buffer::tile;
  if (is_last && !is_first && !its.digit && phase.store.buffer != Buffer::tile)
    work.conflicts += staged_store_conflicts;
  work.waits = phase.waits_in(stage);
  work.holds_all_rounds = route_.kind != Route::Kind::shared || (is_first && !work.takes_over) || work.waits;
  for (const Step& step : its.steps) add_step(step, phase.extents, its, work);
  if (work.looks_up) work.live += radix * registers_per_index * 4 / element_bytes_;
  if (is_twofold(precision_)) work.arithmetic *= per_twofold_operation * (limits_.fuses_fma ? 1 : 1.6);
  if (work.radix > 8 && smallest_factor(static_cast<int>(work.radix)) == work.radix) {
    work.live += radix * prime_temporaries * (precision_ == Precision::fp32 ? 1 : wide_temporaries);
  }
  return work;
}

GroupCost::Traffic GroupCost::traffic(const ScheduledPhase& phase, std::size_t stage, const Access& access) const {
  const auto run_along = [&](const Dims& dims, std::int64_t most) {
    Run run = contiguous_run(access, dims, phase.extents);
    run.bytes = run.bytes / run.elements * std::min(run.elements, most);
    return run;
  };
  const std::int64_t run = run_along(phase.digits_in(access), max_elements).bytes;
  Run lanes = run_along(phase.lanes(stage), max_elements);
  std::int64_t request = run_along(phase.lanes(stage), limits_.subgroup).bytes;
  if (spread_) {
    const Run across = run_along({spread_->across(stage)}, spread_->lanes);
    const Run along = run_along(spread_->lines, spread_->lines_per_subgroup);
    lanes = across.bytes > along.bytes ? across : along;
    request = lanes.bytes;
  }
  const std::int64_t request_alignment = run_alignment(phase.extents, access, lanes.bytes);
  const double bytes = access.bytes() / tiles_;
  const auto spacing = static_cast<double>(lanes.spacing);
  const double waste = access.looked_up ? scattered_waste : spread_ ? shuffled_sector_waste : 1;
  return {
      bytes,
      bytes / static_cast<double>(run_along({}, 1).bytes),
      bytes * overfetch(run, run_alignment(phase.extents, access, run), line_bytes),
      bytes * spacing * overfetch(request, request_alignment, line_bytes) * (access.looked_up ? gathered_requests : 1),
      static_cast<double>(run),
      (spacing * overfetch(request, request_alignment, sector_bytes) - 1) * waste};
}

// This mirrors the exchanges in src/kernel.
void GroupCost::add_exchange(const ScheduledPhase& phase, std::size_t stage, StageWork& work) const {
  const auto radix = static_cast<double>(work.radix);
  work.moves = work.shared;
  if (route_.kind == Route::Kind::sliced) {
    // Real and imaginary parts go separately, and each slice has its own stores.
    work.moves = (stage > 0 ? 2 * radix : 0) + (stage + 1 < phase.stages.size() ? route_.parts * radix : 0);
    work.moves *= per_sliced_move;
    work.shared *= sliced_conflicts;
  }
  if (!spread_) return;
  work.rounds = spread_->rounds(phase, stage);
  const double lanes = spread_->lanes;
  const double words = stage > 0 ? static_cast<double>(round_up(work.radix, spread_->lanes) * element_bytes_) / 4 : 0;
  work.shared = 0;
  work.shuffles = words * (lanes - 1) / lanes;
  work.moves = work.shuffles + per_select * words * 2 * std::ceil(std::log2(lanes));
}

// This mirrors kernel/index_table.cpp. Returns a butterfly's further instructions.
double GroupCost::add_index_table(const ScheduledPhase& phase, const Access& access, StageWork& work) {
  const auto radix = static_cast<double>(work.radix);
  work.looks_up = true;
  const double index_elements = 2.0 / element_bytes_;
  work.tabled += static_cast<double>(round_up(work.radix, 2)) * index_elements;
  const std::int64_t indices = access.permutes ? phase.elements() : phase.elements() / phase.set_aside();
  table_elements_ += static_cast<double>(indices) * index_elements;
  if (access.buffer == Buffer::tile && !access.permutes) work.conflicts += radix * (gather_conflicts - 1);
  return per_looked_up * radix;
}

void GroupCost::add_expression(const Expression& expression, double elements, StageWork& work) {
  work.arithmetic += elements * expression.instructions;
  for (const Expression::Reference& reference : expression.references) {
    const ExtraArray& array = expression.scope.arrays[reference.array];
    const double size = static_cast<double>(array.format.element_bytes()) / element_bytes_;
    work.tabled += elements * size;
    work.live = std::max(work.live, static_cast<double>(work.radix) * (1 + size / 2));
    table_elements_ += static_cast<double>(product(array.shape)) * size;
  }
}

// This mirrors kernel/maps.cpp.
void GroupCost::add_step(const Step& step, const Extents& extents, const Stage& stage, StageWork& work) {
  const auto radix = static_cast<double>(work.radix);
  const auto add_twiddle = [&](const algebra::Twiddle& twiddle) {
    if (twiddle.b.terms().empty()) {  // one root is loaded, and the others are constants
      if (stage.digit && twiddle.a == Form(*stage.digit)) return;
      work.arithmetic += 8 * radix - 4;
      work.tabled += 1;
      table_elements_ += static_cast<double>(std::min<std::int64_t>(work.butterflies, 4096));
      return;
    }
    const double loaded = std::min(radix - 1, 2 * std::sqrt(radix) - 2);
    const bool along_b = stage.digit && twiddle.b == Form(*stage.digit);
    const bool has_common_factor = !stage.digit || (twiddle.a != Form(*stage.digit) && !along_b);
    work.arithmetic += 4 * (2 * radix - 2 - loaded) + (has_common_factor ? 4 * std::sqrt(radix) + 12 : 0);
    work.tabled += loaded + (has_common_factor ? 2 : 0);
    work.live = std::max(work.live, radix + loaded + (has_common_factor ? 3 : 0));
    // An inverse shares the forward transform's tables.
    const auto entries =
        static_cast<double>(std::min<std::int64_t>((along_b ? twiddle.a : twiddle.b).largest(extents) + 1, 4096));
    if (spectra_ == 0 || has_common_factor) table_elements_ += loaded * entries;
  };
  const auto add_lookup = [&](const algebra::Lookup& lookup) {
    const bool is_spectrum = lookup.table.kind != algebra::Table::Kind::chirp;
    const bool is_periodic = lookup.table.kind == algebra::Table::Kind::rader_spectrum;
    const auto size = static_cast<double>(is_periodic ? lookup.table.padded : lookup.index.largest(extents) + 1);
    const double entries = is_spectrum ? size : static_cast<double>(lookup.table.length);
    work.arithmetic += 4 * radix * entries / size;
    work.tabled += radix * entries / size;
    work.live = std::max(work.live, 1.5 * radix);
    if (spectra_ == 0 || is_spectrum) table_elements_ += entries;
    spectra_ += is_spectrum ? 1 : 0;
  };
  std::visit(Overloaded{
                 [&](const algebra::Dft&) { work.arithmetic += butterfly_arithmetic(static_cast<int>(work.radix)); },
                 [&](const algebra::Remap&) {},
                 [&](const algebra::Fold&) {},
                 [&](const algebra::Apply& apply) {
                   add_expression(*apply.expression, radix, work);
                   spectra_ += static_cast<int>(apply.expression->references.size());
                 },
                 [&](const algebra::Scale&) { work.arithmetic += 2 * radix; },
                 add_twiddle,
                 add_lookup,
             },
             step);
}

// A unit's registers come in four banks, each for whole subgroups, and are given out in eights.
int GroupCost::resident_groups(int threads, double registers) const {
  const std::int64_t held = round_up(std::min<std::int64_t>(std::llround(registers), limits_.max_registers), 8);
  const std::int64_t subgroups = limits_.registers_per_unit / 4 / (held * limits_.subgroup) * 4;
  const std::int64_t shared = std::max<std::int64_t>(shared_bytes_ * 103 / 100, 1);  // with padding
  const std::int64_t groups = std::min<std::int64_t>({limits_.groups_per_unit, limits_.threads_per_unit / threads,
                                                      subgroups / ceil_div(threads, limits_.subgroup),
                                                      limits_.shared_per_unit / (shared + limits_.shared_overhead)});
  return static_cast<int>(std::max<std::int64_t>(groups, 1));
}

TileCost GroupCost::memory_cost(double first_level_bytes, double slowness) const {
  const auto with_waste = [](const Traffic& side) {
    return side.bytes + per_wasted_line * (side.line_bytes - side.bytes);
  };
  const double loads = with_waste(load_) + load_.bytes * per_full_first_level * load_.line_bytes / first_level_bytes;
  const double stores = with_waste(store_) + store_.bytes * (bytes_per_stored_run / store_.run_bytes +
                                                             per_wasted_sector * store_.sector_waste);
  // A spectrum competes with the data for the last-level cache.
  const double missed = std::min(1.0, 2 * table_elements_ * element_bytes_ / static_cast<double>(limits_.cache_bytes));
  const double spectra = missed * spectra_ * static_cast<double>(tile_elements_) * element_bytes_;
  const double per_byte = slowness * (spread_ ? shuffled_memory : 1) / limits_.bytes_per_cycle;
  return {.load = loads * per_byte, .store = stores * per_byte, .extra = spectra * per_byte};
}

GroupCost::Demand GroupCost::demand_of(int threads) const {
  Demand demand{threads};
  StageWork& sum = demand.sum;
  double live = 0;
  double wanted = 0;
  double most_rounds = 0;
  for (const StageWork& stage : stages_) {
    const std::int64_t butterflies = stage.butterflies;
    const auto rounds = static_cast<double>(spread_ ? stage.rounds : ceil_div(butterflies, threads));
    const double busy = spread_ ? rounds * threads : static_cast<double>(round_up(butterflies, limits_.subgroup));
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
  if (long_prime_products_ == 0) return 0;
  const StageWork& first = stages_.front();
  const bool is_ragged = !spread_ && first.tabled > 0 && first.butterflies > threads && first.butterflies % threads > 0;
  return (is_ragged ? ragged_start : 0) + per_prime_product * long_prime_products_ * element_bytes_ / 8;
}

TileCost GroupCost::of_tile(const Demand& demand, int resident, int passes) const {
  const auto& [threads, code, registers, instructions, sum, has_odd_radix, wanted] = demand;
  const bool is_sliced = route_.kind == Route::Kind::sliced;
  const std::int64_t lanes = round_up(resident * ceil_div(threads, limits_.subgroup), 4) * limits_.subgroup;
  const std::int64_t allowed =
      std::min<std::int64_t>(limits_.max_registers, limits_.registers_per_unit / lanes / 8 * 8);
  const std::int64_t shared = shared_bytes_ + limits_.shared_overhead;
  const double first_level =
      static_cast<double>(limits_.cache_beside_shared + limits_.shared_per_unit - resident * shared);

  const double table_overflow = std::min(table_elements_ * element_bytes_ / first_level, 2.0);
  const bool is_unpadded = shared_bytes_ * 33 / 32 > limits_.tile_bytes && tile_elements_ % 64 == 0;
  const double conflicts = is_unpadded ? unpadded_conflicts : has_odd_radix ? odd_radix_conflicts : 1;
  const double cached_elements = sum.shared * conflicts * limits_.shared_slowness + sum.shuffles * 4 / element_bytes_ +
                                 sum.tabled * (1 + per_table_overflow * table_overflow);
  const double cache = (cached_elements * element_bytes_ + load_.request_bytes + store_.request_bytes) / line_bytes *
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
  const StageWork& last = stages_.back();
  const auto storing_rounds = static_cast<double>(last.tabled > 0 ? ceil_div(last.butterflies, threads) - 1 : 0);
  cost.life = long_prime_latency(threads) + per_storing_round * storing_rounds + per_tile +
              (per_stage + (is_sliced ? per_slice * route_.parts : 0)) * static_cast<double>(stages_.size()) +
              per_index_stage * static_cast<double>(std::ranges::count(stages_, true, &StageWork::looks_up)) +
              per_instruction * code + per_crowded_instruction * std::min(crowding * code, most_crowded_instructions) +
              exposed_memory * (cost.load + cost.store + cost.extra) + exposed_work * cost.work;
  return cost;
}

double GroupCost::cycles(const Demand& demand, int resident) const {
  const auto [load, store, extra, work, life] = of_tile(demand, resident, 1);
  const double per_unit = std::ceil(tiles_ / limits_.units);
  const double memory = (load + store + extra) * std::max(tiles_ / limits_.units, lone_unit_time * per_unit);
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
