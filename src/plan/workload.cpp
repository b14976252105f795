#include "plan/workload.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/numbers.hpp"
#include "core/overloaded.hpp"
#include "plan/group_fit.hpp"
#include "plan/radices.hpp"

namespace loomfft::plan {
namespace {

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

class WorkCounter {
 public:
  WorkCounter(const Pass& pass, const Schedule& schedule, Route route, const Limits& limits, Precision precision)
      : limits_(limits),
        route_(route),
        precision_(precision),
        element_bytes_(element_bytes(precision)),
        moves_single_reals_(schedule.hands_off_single_reals()) {
    const ScheduledPhase& first = schedule.phases.front();
    const ScheduledPhase& last = schedule.phases.back();
    if (route.kind == Route::Kind::shuffled) all_.spread = spread_over(first, route.parts, limits.subgroup);
    all_.tiles = static_cast<double>(schedule.tiles(pass.planned_count()));
    all_.tile_elements = schedule.tile_elements();
    all_.shared_bytes = all_.spread ? 0 : schedule.exchanged_elements() * element_bytes_ / route.parts;
    all_.load = traffic(first, 0, first.load);
    all_.store = traffic(last, last.stages.size() - 1, last.store);
    for (const ScheduledPhase& phase : schedule.phases) {
      for (std::size_t stage = 0; stage < phase.stages.size(); ++stage) all_.stages.push_back(stage_work(phase, stage));
    }
    if (schedule.phases.size() == 1) all_.long_prime_products = long_prime_products();
  }

  Workload result() && { return std::move(all_); }

 private:
  [[nodiscard]] double long_prime_products() const {
    double products = 0;
    int dominant = 0;
    for (const StageWork& stage : all_.stages) {
      const std::int64_t prime = stage.radix > longest_short_prime ? prime_factors(stage.radix).back() : 1;
      if (prime > longest_short_prime) products += static_cast<double>(prime * stage.radix);
      dominant += prime >= shortest_dominant_prime ? 1 : 0;
    }
    return dominant < 2 ? products : 0;
  }

  StageWork stage_work(const ScheduledPhase& phase, std::size_t stage) {
    const Stage& its = phase.stages[stage];
    const auto radix = static_cast<double>(phase.radix(its));
    StageWork work{.radix = phase.radix(its), .butterflies = phase.butterflies(its), .live = radix};
    const bool is_first = stage == 0;
    const bool is_last = stage + 1 == phase.stages.size();
    double extra_moves = 0;
    for (const auto& [is_end, access, side] :
         {std::tuple(is_first, &phase.load, all_.load), std::tuple(is_last, &phase.store, all_.store)}) {
      if (is_end && access->buffer != Buffer::tile) {
        work.global += radix * side.accesses / static_cast<double>(phase.elements());
      } else {
        const bool is_real =
            is_end && access->format.layout == Layout::real && its.steps.empty() && !is_first == !is_last;
        work.shared += is_real ? radix / 2 : radix;
        extra_moves += moves_single_reals_ && !is_real ? radix : 0;
      }
      if (is_end && access->apply) {
        add_expression(*access->apply->expression, radix * side.accesses / static_cast<double>(phase.elements()), work);
      }
      if (is_end && access->looked_up) extra_moves += add_index_table(phase, *access, work);
      if (is_end) extra_moves += per_piece * static_cast<double>(access->moves.size() - 1);
    }
    add_exchange(phase, stage, work);
    work.moves += extra_moves;
    if (is_last && !is_first && !its.digit && phase.store.buffer != Buffer::tile) {
      work.conflicts += staged_store_conflicts;
    }
    work.waits = phase.waits_in(stage);
    work.holds_all_rounds =
        route_.kind != Route::Kind::shared || (is_first && phase.load.buffer != Buffer::tile) || work.waits;
    for (const Step& step : its.steps) add_step(step, phase.extents, its, work);
    if (work.looks_up) work.live += radix * registers_per_index * 4 / element_bytes_;
    if (is_twofold(precision_)) work.arithmetic *= per_twofold_operation * (limits_.fuses_fma ? 1 : 1.6);
    if (work.radix > 8 && smallest_factor(static_cast<int>(work.radix)) == work.radix) {
      work.live += radix * prime_temporaries * (precision_ == Precision::fp32 ? 1 : wide_temporaries);
    }
    return work;
  }

  [[nodiscard]] Traffic traffic(const ScheduledPhase& phase, std::size_t stage, const Access& access) const {
    const auto run_along = [&](const Dims& dims, std::int64_t most) {
      Run run = contiguous_run(access, dims, phase.extents);
      run.bytes = run.bytes / run.elements * std::min(run.elements, most);
      return run;
    };
    const std::int64_t run = run_along(phase.digits_in(access), max_elements).bytes;
    Run lanes = run_along(phase.lanes(stage), max_elements);
    std::int64_t request = run_along(phase.lanes(stage), limits_.subgroup).bytes;
    if (all_.spread) {
      const Run across = run_along({all_.spread->across(stage)}, all_.spread->lanes);
      const Run along = run_along(all_.spread->lines, all_.spread->lines_per_subgroup);
      lanes = across.bytes > along.bytes ? across : along;
      request = lanes.bytes;
    }
    const std::int64_t request_alignment = run_alignment(phase.extents, access, lanes.bytes);
    const double bytes = access.bytes() / all_.tiles;
    const auto spacing = static_cast<double>(lanes.spacing);
    const double waste = access.looked_up ? scattered_waste : all_.spread ? shuffled_sector_waste : 1;
    return {bytes,
            bytes / static_cast<double>(run_along({}, 1).bytes),
            bytes * overfetch(run, run_alignment(phase.extents, access, run), line_bytes),
            bytes * spacing * overfetch(request, request_alignment, line_bytes) *
                (access.looked_up ? gathered_requests : 1),
            static_cast<double>(run),
            (spacing * overfetch(request, request_alignment, sector_bytes) - 1) * waste};
  }

  // This mirrors the exchanges in src/kernel.
  void add_exchange(const ScheduledPhase& phase, std::size_t stage, StageWork& work) const {
    const auto radix = static_cast<double>(work.radix);
    work.moves = work.shared;
    if (route_.kind == Route::Kind::sliced) {
      // Real and imaginary parts go separately, and each slice has its own stores.
      work.moves = (stage > 0 ? 2 * radix : 0) + (stage + 1 < phase.stages.size() ? route_.parts * radix : 0);
      work.moves *= per_sliced_move;
      work.shared *= sliced_conflicts;
    }
    if (!all_.spread) return;
    work.rounds = all_.spread->rounds(phase, stage);
    const double lanes = all_.spread->lanes;
    const double words =
        stage > 0 ? static_cast<double>(round_up(work.radix, all_.spread->lanes) * element_bytes_) / 4 : 0;
    work.shared = 0;
    work.shuffles = words * (lanes - 1) / lanes;
    work.moves = work.shuffles + per_select * words * 2 * std::ceil(std::log2(lanes));
  }

  // This mirrors kernel/index_table.cpp. Returns a butterfly's further instructions.
  double add_index_table(const ScheduledPhase& phase, const Access& access, StageWork& work) {
    const auto radix = static_cast<double>(work.radix);
    work.looks_up = true;
    const double index_elements = 2.0 / element_bytes_;
    work.tabled += static_cast<double>(round_up(work.radix, 2)) * index_elements;
    const std::int64_t indices = access.permutes ? phase.elements() : phase.elements() / phase.set_aside();
    all_.table_elements += static_cast<double>(indices) * index_elements;
    if (access.buffer == Buffer::tile && !access.permutes) work.conflicts += radix * (gather_conflicts - 1);
    return per_looked_up * radix;
  }

  void add_expression(const Expression& expression, double elements, StageWork& work) {
    work.arithmetic += elements * expression.instructions;
    for (const Expression::Reference& reference : expression.references) {
      const ExtraArray& array = expression.scope.arrays[reference.array];
      const double size = static_cast<double>(array.format.element_bytes()) / element_bytes_;
      work.tabled += elements * size;
      work.live = std::max(work.live, static_cast<double>(work.radix) * (1 + size / 2));
      all_.table_elements += static_cast<double>(product(array.shape)) * size;
    }
  }

  // This mirrors kernel/maps.cpp.
  void add_step(const Step& step, const Extents& extents, const Stage& stage, StageWork& work) {
    const auto radix = static_cast<double>(work.radix);
    const auto add_twiddle = [&](const algebra::Twiddle& twiddle) {
      if (twiddle.b.terms().empty()) {  // one root is loaded, and the others are constants
        if (stage.digit && twiddle.a == Form(*stage.digit)) return;
        work.arithmetic += 8 * radix - 4;
        work.tabled += 1;
        all_.table_elements += static_cast<double>(std::min<std::int64_t>(work.butterflies, 4096));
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
      if (all_.spectra == 0 || has_common_factor) all_.table_elements += loaded * entries;
    };
    const auto add_lookup = [&](const algebra::Lookup& lookup) {
      const bool is_spectrum = lookup.table.kind != algebra::Table::Kind::chirp;
      const bool is_periodic = lookup.table.kind == algebra::Table::Kind::rader_spectrum;
      const auto size = static_cast<double>(is_periodic ? lookup.table.padded : lookup.index.largest(extents) + 1);
      const double entries = is_spectrum ? size : static_cast<double>(lookup.table.length);
      work.arithmetic += 4 * radix * entries / size;
      work.tabled += radix * entries / size;
      work.live = std::max(work.live, 1.5 * radix);
      if (all_.spectra == 0 || is_spectrum) all_.table_elements += entries;
      all_.spectra += is_spectrum ? 1 : 0;
    };
    std::visit(Overloaded{
                   [&](const algebra::Dft&) { work.arithmetic += butterfly_arithmetic(static_cast<int>(work.radix)); },
                   [&](const algebra::Remap&) {},
                   [&](const algebra::Fold&) {},
                   [&](const algebra::Apply& apply) {
                     add_expression(*apply.expression, radix, work);
                     all_.spectra += static_cast<int>(apply.expression->references.size());
                   },
                   [&](const algebra::Scale&) { work.arithmetic += 2 * radix; },
                   add_twiddle,
                   add_lookup,
               },
               step);
  }

  const Limits& limits_;
  Route route_;
  Precision precision_;
  int element_bytes_;
  bool moves_single_reals_;  // through shared memory
  Workload all_;
};

}  // namespace

Workload workload_of(const Pass& pass, const Schedule& schedule, Route route, const Limits& limits,
                     Precision precision) {
  return WorkCounter(pass, schedule, route, limits, precision).result();
}

}  // namespace loomfft::plan
