#include "cpu/prefetch.hpp"

#include <algorithm>

#include "core/numbers.hpp"

namespace loomfft::cpu {
namespace {

// Sorts them, and joins those that share a line or nearly so.
void join(std::vector<Stretch>& stretches) {
  if (!std::ranges::is_sorted(stretches, {}, &Stretch::begin)) std::ranges::sort(stretches, {}, &Stretch::begin);
  std::size_t count = 0;
  for (const Stretch& stretch : stretches) {
    if (count > 0 && stretch.begin < stretches[count - 1].end + cache_line_bytes) {
      stretches[count - 1].end = std::max(stretches[count - 1].end, stretch.end);
    } else {
      stretches[count++] = stretch;
    }
  }
  stretches.resize(count);
}

void add_footprint(bool is_store, int plane, const Walk& offset, int real_bytes, int bytes, int lines,
                   std::vector<Footprint>& all) {
  Footprint footprint{is_store, plane, real_bytes * (offset.grid - offset.grid.constant())};
  for (const std::int64_t within : offset.within) {
    const std::int64_t begin = real_bytes * (offset.grid.constant() + within);
    footprint.stretches.push_back({begin, begin + bytes});
  }
  const std::int64_t reach = (lines - 1) * offset.per_lane * real_bytes;
  if (std::abs(offset.per_lane * real_bytes) < cache_line_bytes) {
    for (Stretch& stretch : footprint.stretches) (reach < 0 ? stretch.begin : stretch.end) += reach;
    join(footprint.stretches);
  } else {
    join(footprint.stretches);
    std::vector<std::int64_t> lanes(lines);
    for (int lane = 0; lane < lines; ++lane) lanes[lane] = lane * offset.per_lane * real_bytes;
    footprint.repeat(lanes);
  }
  const auto known = std::ranges::find_if(all, [&](const Footprint& other) {
    return other.is_store == is_store && other.plane == plane && other.origin == footprint.origin;
  });
  if (known == all.end()) return all.push_back(std::move(footprint));
  known->stretches.insert(known->stretches.end(), footprint.stretches.begin(), footprint.stretches.end());
  join(known->stretches);
}

}  // namespace

void Footprint::repeat(std::span<const std::int64_t> distances) {
  std::vector<Stretch> all;
  all.reserve(distances.size() * stretches.size());
  for (const std::int64_t distance : distances) {
    for (const auto [begin, end] : stretches) all.push_back({begin + distance, end + distance});
  }
  join(all);
  stretches = std::move(all);
}

std::int64_t Footprint::lines() const {
  std::int64_t count = 0;
  for (const auto [begin, end] : stretches) count += ceil_div(end - begin, cache_line_bytes) + 1;
  return count;
}

std::vector<Footprint> footprints_of(const TileCode& code) {
  std::vector<Footprint> all;
  const auto add_copy = [&](bool is_store, const Copy* copy) {
    if (copy == nullptr) return;
    const int bytes = bytes_of(copy->storage);
    add_footprint(is_store, copy->plane, copy->array.offset, bytes, copy->reals * bytes, code.lines, all);
  };
  const auto add_rows = [&](bool is_store, const Rows* rows) {
    if (rows == nullptr) return;
    const int bytes = element_bytes(code.precision) / 2;
    add_footprint(is_store, rows->plane, rows->chunks.offset, bytes, Rows::chunk_bytes, code.lines, all);
  };
  for (const Loop& loop : code.loops) {
    const auto* stage = std::get_if<Butterflies>(&loop);
    add_copy(false, stage != nullptr && stage->load ? &*stage->load->apart : std::get_if<Load>(&loop));
    add_copy(true, stage != nullptr && stage->store ? &*stage->store->apart : std::get_if<Store>(&loop));
    add_rows(false, std::get_if<RowLoad>(&loop));
    add_rows(true, std::get_if<RowStore>(&loop));
  }
  return all;
}

std::int64_t duration_of(const std::vector<Loop>& loops, const TileCode& code) {
  std::int64_t duration = 1;
  for (const Loop& loop : loops) {
    if (const auto* pairs = std::get_if<Pairs>(&loop)) duration += std::ssize(pairs->from) / 2;
    if (const auto* each = std::get_if<Correlations>(&loop)) {
      duration += std::ssize(each->slots) * duration_of(code.inner[each->loops], code);
    }
    if (const auto* stage = std::get_if<Butterflies>(&loop)) duration += stage->radix * std::ssize(stage->slots);
    if (const auto* rows = std::get_if<RowLoad>(&loop)) duration += std::ssize(rows->chunks.offset.within);
    if (const auto* rows = std::get_if<RowStore>(&loop)) duration += std::ssize(rows->chunks.offset.within);
  }
  return duration;
}

}  // namespace loomfft::cpu
