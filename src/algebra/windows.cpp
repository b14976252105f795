#include "algebra/windows.hpp"

#include "core/numbers.hpp"

namespace loomfft::algebra {
namespace {

Bounds in_range(const Form& index, std::int64_t first, std::int64_t end) {
  return {at_least(index, first), below(index, end)};
}

// Where the array has the window's element number `place`, within `where`.
void add_stored(const Window& window, std::int64_t whole, const Form& place, const Bounds& where, Pieces& pieces) {
  const std::int64_t unwrapped = std::min(window.count, whole - window.start);
  if (window.packing == Packing::from_start) {
    return pieces.push_back({where + in_range(place, 0, window.count), {place}});
  }
  const std::int64_t first = window.packing == Packing::in_full ? window.start : window.count - unwrapped;
  pieces.push_back({where + in_range(place, 0, unwrapped), {place + first}});
  if (unwrapped < window.count) {
    pieces.push_back({where + in_range(place, unwrapped, window.count), {place - unwrapped}});
  }
}

Fold unfolded(const Window& window, Dim stored, const Dims& digits, const Extents& extents) {
  const std::int64_t whole = size_of(digits, extents);
  const Form index = Form::of_digits(digits, extents);
  Pieces pieces;
  add_stored(window, whole, index - window.start, {}, pieces);
  if (window.start + window.count > whole) add_stored(window, whole, index + (whole - window.start), {}, pieces);
  return {digits, {stored}, pieces, true};
}

Dims with_block(Dim block, Dims digits) {
  digits.insert(digits.begin(), block);
  return digits;
}

}  // namespace

// Only the most significant digit can wait, since the others may be free in a pass that transforms it. So the early
// step pads the window to whole steps of that digit.
Opening open_window(const Window& window, Dim whole, const Dims& digits, Extents& extents) {
  if (window.count == 0) return digits.size() > 1 ? Opening{whole, Remap{{whole}, digits}} : Opening{whole};
  const std::int64_t length = extents[whole];
  const bool has_gap = window.packing == Packing::in_full;
  const Dim stored = new_dim(extents, has_gap ? std::min(window.start + window.count, length) : window.count);
  const std::int64_t step = length / extents[digits.front()];
  const std::int64_t lead = window.start % step;
  const Window coarse{window.start / step, ceil_div(lead + window.count, step)};
  if (coarse.count >= extents[digits.front()]) {
    return {stored, unfolded(window, stored, digits, extents), std::nullopt, has_gap && window.count < extents[stored]};
  }
  if (digits.size() == 1 && !has_gap) return {stored, std::nullopt, unfolded(window, stored, digits, extents)};

  Dims few = digits;
  few.front() = new_dim(extents, coarse.count);
  const Fold late = unfolded(coarse, few.front(), {digits.front()}, extents);
  if (window.packing == Packing::from_start && lead == 0 && window.count % step == 0) {
    return {stored, Remap{{stored}, few}, late};
  }
  Pieces pieces;
  add_stored(window, length, Form::of_digits(few, extents) - lead, {}, pieces);
  return {stored, Fold{few, {stored}, pieces, true}, late};
}

// Blocks come early, so that a tile can be one block of every axis.
Opening open_input_blocks(const Blocks& blocks, bool is_reversed, std::int64_t count, Dim block, const Dims& digits,
                          Extents& extents) {
  const Dim stored = new_dim(extents, count);
  Form sample = blocks.hop * Form(block) + Form::of_digits(digits, extents) + blocks.first;
  if (is_reversed) sample = (blocks.is_periodic ? 0 : count - 1) - sample;
  Pieces pieces;
  const int most = blocks.is_periodic ? 2 : 0;  // periods away, since a filter is no longer than one
  for (int turn = -most; turn <= most; ++turn) {
    const Form index = sample + turn * count;
    if (index.largest(extents) >= 0 && index.smallest(extents) < count) {
      pieces.push_back({in_range(index, 0, count), {index}});
    }
  }
  if (blocks.hop == 0) return {stored, std::nullopt, Fold{digits, {stored}, pieces, true}};
  return {stored, Fold{with_block(block, digits), {stored}, pieces, true}};
}

Opening open_output_blocks(const Blocks& blocks, std::int64_t count, Dim block, const Dims& digits, Extents& extents) {
  const Dim stored = new_dim(extents, count);
  const Form place = Form::of_digits(digits, extents) - blocks.kept;
  const Form index = blocks.hop * Form(block) + place;
  const Pieces pieces{{in_range(place, 0, blocks.hop) + Bounds{below(index, count)}, {index}}};
  return {stored, Fold{with_block(block, digits), {stored}, pieces, true}};
}

}  // namespace loomfft::algebra
