#include "plan/group_cost.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/numbers.hpp"
#include "core/overloaded.hpp"

namespace loomfft::plan {
namespace {

constexpr int line_bytes = 128;
constexpr int sector_bytes = 32;

// The instructions of the butterflies in algebra/butterflies-inl.hpp.
double butterfly_arithmetic(int n) {
  const int first = first_butterfly_factor(n);
  if (n == 2 || n == 4) return n * n;
  if (first == n) return (n - 1.0) * (n + 4.0);
  const int second = n / first;
  const double twiddles = std::gcd(first, second) == 1 ? 0 : (first - 1.0) * (second - 1.0) * (n % 2 == 0 ? 2.5 : 4);
  return second * butterfly_arithmetic(first) + first * butterfly_arithmetic(second) + twiddles;
}

// The largest power of two, up to a cache line, that divides the byte offset of every run.
std::int64_t run_alignment(const Schedule& schedule, const Access& access, std::int64_t run, int bytes) {
  std::int64_t alignment = line_bytes;
  for (const Form::Term& term : access.offset.terms()) {
    const bool moves = schedule.extents[term.dim] > 1;
    if (moves && std::abs(term.weight) >= run) alignment = std::gcd(alignment, term.weight * bytes);
  }
  return alignment;
}

// The bytes of all the blocks that a run touches, on average, over its own bytes.
double overfetch(double run, double alignment, double block) {
  const double step = std::min(alignment, block);
  return (block + step * (std::ceil(run / step) - 1)) / run;
}

}  // namespace

std::int64_t contiguous_run(const Schedule& schedule, const Dims& order, const Access& access) {
  std::int64_t run = 1;
  for (const Dim digit : order) {
    if (std::abs(access.offset.weight(digit)) != run) break;
    run *= schedule.extents[digit];
  }
  return run;
}

GroupCost::GroupCost(const Pass& pass, const Schedule& schedule, const Limits& limits, Precision precision)
    : limits_(limits),
      precision_(precision),
      tile_elements_(schedule.tile_elements()),
      tiles_(static_cast<double>(schedule.tiles(pass.counted ? pass.extents[*pass.counted] : 1))) {
  const int bytes = element_bytes(precision);
  const std::size_t last = schedule.stages.size() - 1;
  const auto traffic = [&](const Access& whole, const Access& access) {
    const std::int64_t run = contiguous_run(schedule, in_memory_order(schedule.digits, access.offset), access);
    return Traffic{elements_moved(pass, whole) * bytes / tiles_, static_cast<double>(run * bytes),
                   static_cast<double>(run_alignment(schedule, access, run, bytes))};
  };
  load_ = traffic(pass.load, schedule.load);
  store_ = traffic(pass.store, schedule.store);

  for (std::size_t i = 0; i <= last; ++i) {
    const Stage& stage = schedule.stages[i];
    const auto radix = static_cast<double>(schedule.radix(stage));
    StageWork work{.radix = schedule.radix(stage), .live_elements = radix};
    const auto access = [&](double count, double overhead = 1) {
      work.accesses += count;
      work.cache_bytes += count * bytes * overhead;
    };
    const auto global_access = [&](const Access& where, Traffic& side) {
      const std::int64_t run = contiguous_run(schedule, schedule.lanes(i), where);
      const double piece = static_cast<double>(std::min<std::int64_t>(run, limits.subgroup) * bytes);
      side.lane_run = piece;
      const double present = side.bytes / bytes / static_cast<double>(tile_elements_);
      access(radix * present, overfetch(piece, run_alignment(schedule, where, run, bytes), line_bytes));
    };
    i == 0 ? global_access(schedule.load, load_) : access(radix);
    i == last ? global_access(schedule.store, store_) : access(radix);
    const double tabled = std::min(radix - 1, 2 * std::sqrt(radix) - 2);
    for (const Step& step : stage.steps) {
      std::visit(Overloaded{
                     [&](const algebra::Dft&) { work.arithmetic += butterfly_arithmetic(static_cast<int>(radix)); },
                     [&](const algebra::Remap&) {},
                     [&](const algebra::Scale&) { work.arithmetic += 2 * radix; },
                     [&](const algebra::Twiddle& twiddle) {
                       const bool own = stage.digit && twiddle.a == Form(*stage.digit);
                       work.arithmetic += 4 * (2 * radix - 2 - tabled) + (own ? 0 : 4 * std::sqrt(radix) + 12);
                       access(tabled);
                       if (!own) access(2, 8);
                       work.live_elements = std::max(work.live_elements, radix + tabled);
                     },
                     [&](const algebra::Lookup& lookup) {
                       const double size = static_cast<double>(lookup.index.largest(schedule.extents) + 1);
                       const double used = lookup.table.padded > 0 ? radix : radix * lookup.table.length / size;
                       work.arithmetic += 4 * used;
                       access(used);
                       work.live_elements = std::max(work.live_elements, 1.5 * radix);
                     },
                 },
                 step);
    }
    stages_.push_back(work);
  }
}

GroupEstimate GroupCost::with_threads(int threads) const {
  const int bytes = element_bytes(precision_);
  GroupEstimate e;
  double live = 0;
  for (const StageWork& stage : stages_) {
    const std::int64_t butterflies = tile_elements_ / stage.radix;
    const auto rounds = static_cast<double>(ceil_div(butterflies, threads));
    const auto busy = static_cast<double>(round_up(butterflies, limits_.subgroup));
    const double instructions = stage.arithmetic + stage.accesses + 12;
    e.arithmetic +=
        busy * stage.arithmetic / (precision_ == Precision::fp32 ? limits_.fp32_per_cycle : limits_.fp64_per_cycle);
    e.issue += busy * instructions / limits_.fp32_per_cycle;
    e.cache += busy * stage.cache_bytes / line_bytes;
    e.rounds += rounds;
    e.code += rounds * instructions;
    live = std::max(live, stage.live_elements + (&stage == stages_.data() ? (rounds - 1) * stage.radix : 0));
  }
  e.registers = live * bytes / 4 + 18;
  const auto available = static_cast<double>(
      std::min(limits_.max_registers,
               limits_.registers_per_unit / static_cast<int>(round_up(threads, 4 * limits_.subgroup)) / 8 * 8));
  e.spilled = std::max(0.0, e.registers - available);
  const std::int64_t shared = stages_.size() > 1 ? tile_elements_ * bytes * 103 / 100 : 0;
  const auto held = round_up(static_cast<std::int64_t>(std::min(e.registers, available)), 8);
  const std::int64_t subgroups = limits_.registers_per_unit / 4 / (held * limits_.subgroup) * 4;
  e.resident_groups = static_cast<int>(std::max<std::int64_t>(
      1, std::min<std::int64_t>({limits_.groups_per_unit, limits_.threads_per_unit / threads,
                                 subgroups / ceil_div(threads, limits_.subgroup),
                                 limits_.shared_per_unit / (shared + limits_.shared_overhead + 1)})));

  const auto memory_cycles = [&](const Traffic& t) {
    return t.bytes / limits_.bytes_per_cycle * (1 + 12 / t.run) *
           std::sqrt(overfetch(t.run, t.alignment, sector_bytes));
  };
  const double memory = memory_cycles(load_) + memory_cycles(store_);
  const double cache = e.cache + e.spilled * threads * 16 / line_bytes;
  const double compute =
      std::pow(std::pow(std::max(e.arithmetic, e.issue) * 1.15, 3) + std::pow(cache * 1.15, 3), 1 / 3.0);
  const double per_unit = std::ceil(tiles_ / limits_.units);
  const double together = std::min<double>(e.resident_groups, per_unit);
  const double latency = (1200 + 100 * e.rounds + 1.5 * e.code + 0.5 * memory + 0.5 * compute) / together;
  const double per_tile = std::pow(std::pow(memory, 6) + std::pow(compute, 6) + std::pow(latency, 6), 1 / 6.0);
  e.cycles = 3000 + per_unit * per_tile;
  return e;
}

}  // namespace loomfft::plan
