#include "cpu/tile_code.hpp"

#include <algorithm>

#include "cpu/pairs.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/rows.hpp"
#include "cpu/step_loops.hpp"
#include "cpu/transfers.hpp"

namespace loomfft::cpu {
namespace {

using algebra::Step;

// A butterfly takes only a part of each cache line of a row. So the lines must stay in the first-level cache for the
// next ones, which they cannot if too many fall into one set.
bool is_crowded(const Walk& offset, std::int64_t step, int radix, const TileCode& code) {
  std::array<int, cache_way_bytes / cache_line_bytes> lines{};
  for (int lane = 0; lane < code.lines; ++lane) {
    for (int j = 0; j < radix; ++j) {
      const std::int64_t bytes = (lane * offset.per_lane + j * step) * element_bytes(code.precision) / 2;
      const bool is_new = j == 0 || std::abs(step) * element_bytes(code.precision) / 2 >= cache_line_bytes;
      lines[(bytes & (cache_way_bytes - 1)) / cache_line_bytes] += is_new ? 1 : 0;
    }
  }
  return offset.per_lane != 2 && std::ranges::max(lines) > cache_ways;
}

// Whether butterflies can do the copy for their own elements: it moves them all, as complex numbers in every lane.
bool suits_butterflies(const Copy& copy, const Positions& positions, const TileCode& code) {
  return !is_twofold(code.precision) && code.lines == code.lanes && code.lines > 1 &&
         copy.storage == native_storage(code.precision) && copy.reals == 2 &&
         std::ssize(copy.slots) == positions.count() && std::ranges::min(copy.slots) == positions.first();
}

template <class Kind>
std::optional<Fused<Kind>> fused(const Kind& copy, const Butterflies& butterflies, const TileCode& code) {
  const Walk& offset = copy.array.offset;
  std::vector<std::int64_t> by_slot(std::ranges::max(copy.slots) + 1);
  for (std::size_t i = 0; i < copy.slots.size(); ++i) by_slot[copy.slots[i]] = offset.within[i];
  const Slot first = butterflies.slots.front();
  Fused<Kind> result{{offset.grid, {}, offset.per_lane}, by_slot[first + butterflies.step] - by_slot[first]};
  if (is_crowded(offset, result.step, butterflies.radix, code)) return std::nullopt;
  result.first.within.reserve(butterflies.slots.size());
  for (const Slot slot : butterflies.slots) result.first.within.push_back(by_slot[slot]);
  result.apart = copy;
  return result;
}

// The first and the last butterflies take in a lone copy beside them.
void fuse_ends(const Positions& first, const Positions& last, bool may_store_early, TileCode& code) {
  std::vector<Loop>& loops = code.loops;
  auto* store = std::get_if<Store>(&loops.back());
  auto* before = loops.size() > 1 ? std::get_if<Butterflies>(&loops.end()[-2]) : nullptr;
  if (store != nullptr && before != nullptr && suits_butterflies(*store, last, code)) {
    before->store = fused(*store, *before, code);
    if (before->store) loops.pop_back();
  }
  auto* load = std::get_if<Load>(&loops.front());
  auto* after = loops.size() > 1 ? std::get_if<Butterflies>(&loops[1]) : nullptr;
  if (load == nullptr || after == nullptr || load->gains != Gains{1, 1} || !suits_butterflies(*load, first, code)) {
    return;
  }
  // In place, a butterfly must not store before the others have loaded, unless each writes just what it has read.
  std::optional<Fused<Load>> loaded = fused(*load, *after, code);
  if (!loaded) return;
  const Fused<Load>& both = *loaded;
  const auto& stored = after->store;
  if (stored && after->slots.size() > 1 && !may_store_early &&
      (both.first.per_lane != stored->first.per_lane || both.first.grid != stored->first.grid ||
       both.first.within != stored->first.within || both.step != stored->step)) {
    return;
  }
  after->load = std::move(loaded);
  loops.erase(loops.begin());
}

}  // namespace

// The phases take turns in two halves of the workspace. The half that a phase leaves free is its spare.
TileCode prepare(const plan::Schedule& whole, const plan::Raders& raders, Precision precision, bool shares_memory,
                 algebra::TableSet& tables) {
  const int lanes = lanes_for(whole, precision);
  const plan::Schedule schedule = with_one_vector(whole, lanes);
  const auto lines = static_cast<int>(algebra::size_of(schedule.lines, schedule.extents));
  TileCode code{precision, lanes, lines, schedule.tile_elements() / lines, lanes * element_bytes(precision) / 2};
  const Slot half = Positions::room_for(schedule);
  const std::vector<plan::ScheduledPhase>& phases = schedule.phases;
  std::vector<Positions> positions;
  positions.reserve(phases.size());
  for (std::size_t i = 0; i < phases.size(); ++i) positions.emplace_back(schedule, phases[i], i % 2 == 0 ? 0 : half);

  code.registers = 2 * half;
  add_load(schedule.load(), positions.front(), half, code);
  std::vector<PhaseLoops> loops(phases.size());
  DoubleDouble scale = 1;
  for (std::size_t i = 0; i < phases.size(); ++i) {
    if (i > 0) add_hand_off(phases[i - 1].store, positions[i - 1], phases[i].load, positions[i], loops[i].hand_off);
    std::vector<Step> steps;
    for (const plan::Stage& stage : phases[i].stages) steps.insert(steps.end(), stage.steps.begin(), stage.steps.end());
    algebra::Dims order = positions[i].digits();
    if (const plan::Access& store = phases[i].store; i + 1 == phases.size() && has_gains(store, precision)) {
      for (; !steps.empty() && std::holds_alternative<algebra::Scale>(steps.back()); steps.pop_back()) {
        scale = scale * std::get<algebra::Scale>(steps.back()).factor;
      }
      if (store.moves.size() == 1) order = plan::in_memory_order(order, store.moves[0].offset);
    }
    loops[i].steps = loops_of(steps, {schedule, raders, positions[i]}, order, tables, code);
  }
  if (!is_twofold(precision)) join_pairs(loops);
  for (PhaseLoops& phase : loops) {
    std::ranges::move(phase.hand_off, std::back_inserter(code.loops));
    std::ranges::move(phase.steps, std::back_inserter(code.loops));
  }
  add_store(schedule.store(), scale, positions.back(), phases.size() % 2 == 1 ? half : -half, code);
  code.slots = std::max<std::int64_t>(code.slots, code.registers);
  for (const Loop& loop : code.loops) {
    const auto* evaluation = std::get_if<Evaluation>(&loop);  // a fused one is a product, and has no registers
    if (evaluation != nullptr) {
      code.slots = std::max<std::int64_t>(code.slots, code.registers + evaluation->routine.slots);
    }
  }
  if (!code.loops.empty()) fuse_ends(positions.front(), positions.back(), !shares_memory, code);
  move_in_chunks(code);
  return code;
}

}  // namespace loomfft::cpu
