#include "cpu/rows.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "cpu/positions.hpp"

namespace loomfft::cpu {
namespace {

const Copy* copy_in(const Loop& loop) {
  const Copy* load = std::get_if<Load>(&loop);
  return load != nullptr ? load : std::get_if<Store>(&loop);
}

// Whether the two differ only by a constant, and from position to position.
bool are_parallel(const Walk& a, const Walk& b) { return a.grid.terms() == b.grid.terms() && a.per_lane == b.per_lane; }

bool can_join(const Copy& a, const Copy& b) {
  const auto are_alike = [](const Limit& one, const Limit& other) {
    return one.limit == other.limit && one.index.grid == other.index.grid && are_parallel(one.index, other.index);
  };
  return a.plane == b.plane && are_parallel(a.array.offset, b.array.offset) &&
         std::ranges::equal(a.array.limits, b.array.limits, are_alike);
}

// One real of a copy.
struct Real {
  std::int64_t offset;
  std::int32_t position;
  std::int16_t copy;
  std::int16_t part;
};

std::vector<Real> reals_in_order(std::span<const Copy* const> copies) {
  std::vector<Real> reals;
  for (std::int16_t number = 0; number < static_cast<std::int16_t>(copies.size()); ++number) {
    const Copy& copy = *copies[number];
    const auto earlier = std::ssize(reals);
    reals.reserve(earlier + copy.reals * copy.slots.size());
    for (std::int32_t i = 0; i < std::ssize(copy.slots); ++i) {
      const std::int64_t offset = copy.array.offset.grid.constant() + copy.array.offset.within[i];
      for (std::int16_t part = 0; part < static_cast<std::int16_t>(copy.reals); ++part) {
        reals.push_back({offset + part, i, number, part});
      }
    }
    const std::span added = std::span(reals).subspan(earlier);
    if (!std::ranges::is_sorted(added, {}, &Real::offset)) std::ranges::stable_sort(added, {}, &Real::offset);
    std::ranges::inplace_merge(reals, reals.begin() + earlier, {}, &Real::offset);
  }
  return reals;
}

// An Array like the copy's, with no places yet.
Array emptied(const Array& array) {
  Array result{{array.offset.grid - array.offset.grid.constant(), {}, array.offset.per_lane}};
  for (const Limit& limit : array.limits) {
    result.limits.push_back({{limit.index.grid, {}, limit.index.per_lane}, limit.limit, 0});
  }
  return result;
}

std::int64_t limit_index(const Copy& copy, std::size_t limit, const Real& real) {
  const std::vector<std::int64_t>& within = copy.array.limits[limit].index.within;
  return within.empty() ? 0 : within[real.position];
}

void add_place(const Copy& copy, const Real& real, Array& array) {
  array.offset.within.push_back(real.offset);
  for (std::size_t j = 0; j < array.limits.size(); ++j) {
    Limit& limit = array.limits[j];
    const std::int64_t index = limit.index.within.emplace_back(limit_index(copy, j, real));
    limit.largest = limit.index.within.size() == 1 ? index : std::max(limit.largest, index);
  }
}

template <class Whole, class Single>
void add_rows(std::span<const Copy* const> copies, TileCode& code) {
  const Copy& first = *copies.front();
  const std::vector<Real> reals = reals_in_order(copies);
  const std::size_t per_chunk = Rows::chunk_bytes / bytes_of(first.storage);
  const auto starts_chunk = [&](std::size_t i) {
    if (i + per_chunk > reals.size()) return false;
    for (std::size_t k = i + 1; k < i + per_chunk; ++k) {
      if (reals[k].offset != reals[k - 1].offset + 1) return false;
      for (std::size_t j = 0; j < first.array.limits.size(); ++j) {
        if (limit_index(*copies[reals[k].copy], j, reals[k]) != limit_index(*copies[reals[i].copy], j, reals[i])) {
          return false;
        }
      }
    }
    return true;
  };

  Whole rows{{first.plane, emptied(first.array)}};
  rows.slots.reserve(reals.size());
  const bool has_gains = std::ranges::any_of(copies, [](const Copy* copy) { return copy->gains != Gains{1, 1}; });
  std::vector<double> gains;
  std::vector<Single> rest;  // a copy for each gain
  for (std::size_t i = 0; i < reals.size();) {
    const bool is_chunk = starts_chunk(i);
    if (is_chunk) add_place(*copies[reals[i].copy], reals[i], rows.chunks);
    for (const std::size_t end = i + (is_chunk ? per_chunk : 1); i < end; ++i) {
      const Copy& copy = *copies[reals[i].copy];
      const Slot slot = copy.slots[reals[i].position] + reals[i].part;
      const double gain = copy.gains[reals[i].part];
      if (is_chunk) {
        rows.slots.push_back(slot);
        if (has_gains) gains.push_back(gain);
        continue;
      }
      auto single = std::ranges::find(rest, gain, [](const Single& one) { return one.gains[0]; });
      if (single == rest.end()) {
        single = rest.insert(single, {{first.storage, first.plane, 1, emptied(first.array), {}, {gain, 1}}});
      }
      add_place(copy, reals[i], single->array);
      single->slots.push_back(slot);
    }
  }
  if (2 * rows.slots.size() < reals.size()) {  // elements are quicker to move whole
    for (const Copy* copy : copies) code.loops.emplace_back(Single{*copy});
    return;
  }
  if (has_gains) rows.gains = code.constants.add_reals(gains);
  code.loops.emplace_back(std::move(rows));
  for (Single& single : rest) code.loops.emplace_back(std::move(single));
}

}  // namespace

void move_in_chunks(TileCode& code) {
  std::vector<Loop> loops = std::exchange(code.loops, {});
  const bool has_chunks = !is_twofold(code.precision) && code.lanes > 1;
  for (auto next = loops.begin(); next != loops.end();) {
    const Copy* first = copy_in(*next);
    if (!has_chunks || first == nullptr || first->storage != native_storage(code.precision) ||
        std::abs(first->array.offset.per_lane) <= first->reals) {
      code.loops.push_back(std::move(*next++));
      continue;
    }
    const std::size_t kind = next->index();
    const bool is_load = std::holds_alternative<Load>(*next);
    std::vector<const Copy*> copies;
    for (; next != loops.end() && next->index() == kind && can_join(*first, *copy_in(*next)); ++next) {
      copies.push_back(copy_in(*next));
    }
    is_load ? add_rows<RowLoad, Load>(copies, code) : add_rows<RowStore, Store>(copies, code);
  }
}

}  // namespace loomfft::cpu
