#include "plan/schedule.hpp"

#include <algorithm>

#include "algebra/recipes.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"
#include "plan/rader_phases.hpp"

namespace loomfft::plan {
namespace {

using algebra::Dft;

void substitute(std::span<Step> steps, Dim dim, const Form& value) {
  for (Step& step : steps) {
    for (Form* form : forms_of(step)) form->substitute(dim, value);
  }
}

// Replaces each Dft along `dim` by Cooley-Tukey over its radices, and returns their digits.
Dims split_coupled(Phase& phase, Extents& extents, Dim dim, const std::vector<std::int64_t>& radices) {
  ensure(product(radices) == extents[dim], "radices make up their length");
  Dims digits = algebra::new_dims(extents, radices);
  const Form in_order = Form::of_digits(digits, extents);
  const Form in_reverse = Form::of_digits(algebra::reversed(digits), extents);

  phase.load.substitute(dim, in_order);
  bool is_reversed = false;
  std::vector<Step> result;
  for (Step& step : phase.steps) {
    if (const auto* dft = std::get_if<Dft>(&step); dft != nullptr && dft->dim == dim) {
      algebra::cooley_tukey(digits, extents, dft->inverse, is_reversed, result);
      is_reversed = !is_reversed;
    } else {
      substitute({&step, 1}, dim, is_reversed ? in_reverse : in_order);
      result.push_back(std::move(step));
    }
  }
  phase.store.substitute(dim, is_reversed ? in_reverse : in_order);
  phase.steps = std::move(result);
  return digits;
}

// Gives a tile `lines` steps of a free dimension, and the grid the rest.
void split_free(Schedule& schedule, std::vector<Phase>& phases, Dim dim, std::int64_t lines, bool counted) {
  const std::int64_t extent = schedule.extents[dim];
  if (!counted && lines == extent) return schedule.lines.push_back(dim);
  Dim block = dim;
  if (lines > 1) {
    const Dims parts = algebra::new_dims(schedule.extents, {ceil_div(extent, lines), lines});
    const Form number = Form::of_digits(parts, schedule.extents);
    block = parts.front();
    schedule.lines.push_back(parts.back());
    const bool is_ragged = counted || extent % lines != 0;
    const Bound exists{number, counted ? Bound::launch_count : extent};
    for (Phase& phase : phases) {
      for (Step& step : phase.steps) {
        auto* apply = std::get_if<algebra::Apply>(&step);
        if (apply != nullptr && is_ragged && touches(step, dim)) apply->bounds.push_back(exists);
      }
      substitute(phase.steps, dim, number);
    }
    for (Access* access : {&phases.front().load, &phases.back().store}) {
      access->substitute(dim, number);
      if (!is_ragged) continue;
      for (Move& move : access->moves) move.bounds.push_back(exists);
    }
  }
  schedule.grid_along[dim] = block;
  if (counted) {
    schedule.counted = block;
    schedule.items_per_tile = lines;
  } else {
    schedule.grid.push_back(block);
  }
}

// A new digit starts a new stage. Maps stay in the stage before them, but for a twiddle that belongs to the next digit.
std::vector<Stage> into_stages(std::vector<Step> steps) {
  std::vector<Stage> stages(1);
  const auto enter = [&](Dim digit) {
    if (stages.back().digit.value_or(digit) != digit) stages.emplace_back();
    stages.back().digit = digit;
  };
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto* twiddle = std::get_if<algebra::Twiddle>(&steps[i]);
    const auto* next = i + 1 < steps.size() ? std::get_if<Dft>(&steps[i + 1]) : nullptr;
    if (twiddle != nullptr && next != nullptr && twiddle->a == Form(next->dim)) enter(next->dim);
    if (const auto* dft = std::get_if<Dft>(&steps[i])) enter(dft->dim);
    stages.back().steps.push_back(std::move(steps[i]));
  }
  return stages;
}

}  // namespace

std::int64_t Schedule::tiles(std::int64_t batch_count) const {
  return inner_tiles() * (counted ? ceil_div(batch_count, items_per_tile) : 1);
}

std::int64_t Schedule::tile_elements() const {
  std::int64_t most = 0;
  for (const ScheduledPhase& phase : phases) most = std::max(most, phase.elements());
  return most;
}

std::int64_t Schedule::exchanged_elements() const {
  std::int64_t most = 0;
  for (const ScheduledPhase& phase : phases) {
    if (phase.stages.size() > 1) most = std::max(most, phase.elements() + phase.set_aside());
    if (phase.store.buffer != Buffer::tile) continue;
    const std::int64_t reals = phase.store.reals * algebra::size_of(lines, extents);
    most = std::max(most, phase.store.format.layout == Layout::real ? ceil_div(reals, 2) : reals);
  }
  return most;
}

bool Schedule::hands_off_single_reals() const {
  const auto is_single = [](const Move& move) {
    return move.parts.size() == 1 || move.parts[0].plane != 0 || move.parts[1].plane != 1 ||
           move.parts[1].displacement != 0;
  };
  for (std::size_t i = 1; i < phases.size(); ++i) {
    if (std::ranges::any_of(phases[i - 1].store.moves, is_single) ||
        std::ranges::any_of(phases[i].load.moves, is_single)) {
      return true;
    }
  }
  return false;
}

Dims ScheduledPhase::beside_rader() const {
  return {digits.begin(), digits.end() - (rader ? std::ssize(rader->digits) : 0)};
}

Dims ScheduledPhase::digits_in(const Access& access) const {
  Dims dims = beside_rader();
  if (rader) dims.push_back(rader->prime);
  return in_memory_order(std::move(dims), access.order);
}

bool ScheduledPhase::waits_in(std::size_t stage) const {
  const bool takes_over = stage == 0 && load.buffer == Buffer::tile;
  const bool hands_off = stage + 1 == stages.size() && store.buffer == Buffer::tile;
  return stages.size() > 1 ? takes_over || hands_off : takes_over && hands_off;
}

std::optional<Form> ScheduledPhase::array_read_in(std::size_t stage) const {
  for (const Step& step : stages[stage].steps) {
    const auto* apply = std::get_if<algebra::Apply>(&step);
    if (apply == nullptr) continue;
    for (const Expression::Reference& reference : apply->expression->references) {
      Form offset = algebra::offset_of(reference, apply->index);
      const auto moves = [&](Dim digit) { return digit != stages[stage].digit && offset.weight(digit) != 0; };
      if (std::ranges::any_of(digits, moves)) return offset;
    }
  }
  return std::nullopt;
}

Dims ScheduledPhase::lanes(std::size_t stage) const {
  const bool follows_store =
      stage + 1 == stages.size() && (stage > 0 || (load.buffer == Buffer::tile && store.buffer != Buffer::tile));
  Dims order = follows_store ? in_memory_order(digits, store.order) : digits;
  const bool meets_memory =
      (stage == 0 && load.buffer != Buffer::tile) || (stage + 1 == stages.size() && store.buffer != Buffer::tile);
  if (const std::optional<Form> array = array_read_in(stage); array && !meets_memory) {
    order = in_memory_order(digits, *array);
  }
  std::erase(order, stages[stage].digit);
  return order;
}

Schedule make_schedule(const Pass& pass, const Tiling& tiling) {
  ensure(tiling.radices.size() == pass.coupled().size() && tiling.lines.size() == pass.free.size(),
         "a tiling has a choice for each dimension");
  Schedule schedule{.extents = pass.extents};
  std::vector<Phase> phases = pass.phases;
  for (std::size_t i = 0; i < pass.free.size(); ++i) {
    split_free(schedule, phases, pass.free[i], tiling.lines[i], pass.free[i] == pass.counted);
  }
  auto radices = tiling.radices.begin();
  for (Phase& phase : phases) {
    Dims digits = schedule.lines;
    digits.insert(digits.end(), phase.held.begin(), phase.held.end());
    for (const Dim dim : phase.coupled) {
      std::ranges::copy(split_coupled(phase, schedule.extents, dim, *radices++), std::back_inserter(digits));
    }
    SplitPhase whole{in_memory_order(digits, phase.load.order), std::move(phase.load), std::move(phase.steps),
                     std::move(phase.store)};
    for (SplitPhase& cut : cut_at_rader(std::move(whole), tiling, schedule.extents)) {
      schedule.phases.push_back({.digits = std::move(cut.digits),
                                 .load = std::move(cut.load),
                                 .stages = into_stages(std::move(cut.steps)),
                                 .store = std::move(cut.store),
                                 .rader = std::move(cut.rader)});
    }
  }
  for (ScheduledPhase& phase : schedule.phases) phase.extents = schedule.extents;
  schedule.lines = in_memory_order(schedule.lines, schedule.load().order);

  // Tiles that run at about the same time should be neighbours in memory, on whichever side they are closer.
  std::ranges::sort(schedule.grid, {}, [&](Dim dim) {
    const auto bytes = [&](const Access& access) {
      return std::abs(access.order.weight(dim)) * bytes_of(access.format.storage);
    };
    return std::pair(std::min(bytes(schedule.load()), bytes(schedule.store())), dim);
  });

  std::vector<Stage>& first = schedule.phases.front().stages;
  std::vector<Stage>& last = schedule.phases.back().stages;
  // A phase that only copies to or from a hand-off already follows memory.
  const bool is_alone = schedule.phases.size() == 1;
  if (tiling.staged_load && (first.front().digit || !schedule.phases.front().store.permutes)) {
    first.emplace(first.begin());
  }
  const bool lacks_barrier = pass.needs_barrier && is_alone && last.size() == 1;
  if ((tiling.staged_store && (is_alone || last.front().digit)) || lacks_barrier) last.emplace_back();
  return schedule;
}

}  // namespace loomfft::plan
