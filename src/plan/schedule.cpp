#include "plan/schedule.hpp"

#include <algorithm>

#include "algebra/recipes.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"

namespace loomfft::plan {
namespace {

using algebra::Dft;

void substitute(std::span<Step> steps, Dim dim, const Form& value) {
  for (Step& step : steps) {
    for (Form* form : forms_of(step)) form->substitute(dim, value);
  }
}

// Replaces each Dft along `dim` by Cooley-Tukey over its radices.
void split_coupled(Schedule& schedule, std::vector<Step>& steps, Dim dim, const std::vector<std::int64_t>& radices) {
  ensure(product(radices) == schedule.extents[dim], "radices make up their length");
  const Dims digits = algebra::new_dims(schedule.extents, radices);
  schedule.digits.insert(schedule.digits.end(), digits.begin(), digits.end());
  const Form in_order = Form::of_digits(digits, schedule.extents);
  const Form in_reverse = Form::of_digits(algebra::reversed(digits), schedule.extents);

  schedule.load.substitute(dim, in_order);
  bool is_reversed = false;
  std::vector<Step> result;
  for (Step& step : steps) {
    if (const auto* dft = std::get_if<Dft>(&step); dft != nullptr && dft->dim == dim) {
      algebra::cooley_tukey(digits, schedule.extents, dft->inverse, is_reversed, result);
      is_reversed = !is_reversed;
    } else {
      substitute({&step, 1}, dim, is_reversed ? in_reverse : in_order);
      result.push_back(std::move(step));
    }
  }
  schedule.store.substitute(dim, is_reversed ? in_reverse : in_order);
  steps = std::move(result);
}

// Gives a tile `lines` steps of a free dimension, and the grid the rest.
void split_free(Schedule& schedule, std::vector<Step>& steps, Dim dim, std::int64_t lines, bool counted) {
  const std::int64_t extent = schedule.extents[dim];
  if (!counted && lines == extent) return schedule.digits.push_back(dim);
  Dim block = dim;
  if (lines > 1) {
    const Dims parts = algebra::new_dims(schedule.extents, {ceil_div(extent, lines), lines});
    const Form number = Form::of_digits(parts, schedule.extents);
    block = parts.front();
    schedule.digits.push_back(parts.back());
    substitute(steps, dim, number);
    for (Access* access : {&schedule.load, &schedule.store}) {
      access->substitute(dim, number);
      if (counted || extent % lines != 0) access->bounds.push_back({number, counted ? Bound::launch_count : extent});
    }
  }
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

Dims Schedule::lanes(std::size_t stage) const {
  Dims order = stage > 0 && stage + 1 == stages.size() ? in_memory_order(digits, store.offset) : digits;
  std::erase(order, stages[stage].digit);
  return order;
}

Schedule make_schedule(const Pass& pass, const Tiling& tiling) {
  ensure(tiling.radices.size() == pass.coupled.size() && tiling.lines.size() == pass.free.size(),
         "a tiling has a choice for each dimension");
  Schedule schedule{.extents = pass.extents, .load = pass.load, .store = pass.store};
  std::vector<Step> steps = pass.steps;
  for (std::size_t i = 0; i < pass.free.size(); ++i) {
    split_free(schedule, steps, pass.free[i], tiling.lines[i], pass.free[i] == pass.counted);
  }
  for (std::size_t i = 0; i < pass.coupled.size(); ++i)
    split_coupled(schedule, steps, pass.coupled[i], tiling.radices[i]);
  schedule.digits = in_memory_order(schedule.digits, schedule.load.offset);

  // Tiles that run at about the same time should be neighbours in memory, on whichever side they are closer.
  std::ranges::sort(schedule.grid, {}, [&](Dim dim) {
    return std::pair(std::min(std::abs(schedule.load.offset.weight(dim)), std::abs(schedule.store.offset.weight(dim))),
                     dim);
  });

  schedule.stages = into_stages(std::move(steps));
  if (tiling.staged_load) schedule.stages.emplace(schedule.stages.begin());
  if (tiling.staged_store) schedule.stages.emplace_back();
  return schedule;
}

}  // namespace loomfft::plan
