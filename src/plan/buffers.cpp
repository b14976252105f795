#include "plan/buffers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "plan/in_place.hpp"

namespace loomfft::plan {

Buffers::Buffers(const Problem& problem, algebra::Program program, const Limits& limits)
    : program_(std::move(program)),
      counted_(problem.counted() ? std::optional<Dim>(0) : std::nullopt),
      in_place_(problem.in_place),
      scratch_storage_(problem.scratch_storage()),
      longest_reordered_(limits.worker == TileWorker::work_group ? limits.tile_bytes / element_bytes(problem.precision)
                                                                 : 0),
      cuts_(find_cuts(problem, program_)),
      before_crops_(cut_before_crops(cuts_.back(), program_)) {
  // Putting a result in order would also fill its gaps.
  for (const Axis& axis : problem.axes) {
    if (axis.output_window.packing == Packing::in_full) longest_reordered_ = 0;
  }
}

// An even number, so that every item's complex numbers are aligned.
std::int64_t Buffers::item_reals(const Cut& cut) const {
  return round_up(algebra::size_of(cut.dims, program_.extents) / (counted_ ? program_.extents[*counted_] : 1), 2);
}

Array Buffers::array_at(const Place& place, std::int64_t base, std::int64_t item_stride) const {
  if (place.home) return *place.home;
  const Dims& dims = place.cut->dims;
  Array array{Buffer::scratch,
              {scratch_storage_, algebra::contains(dims, algebra::part) ? Layout::interleaved : Layout::real},
              dims,
              Form::of_digits(dims, program_.extents) + base};
  if (counted_) array.offset.add(*counted_, item_stride - array.offset.weight(*counted_));
  return array;
}

bool Buffers::share_memory(const Place& a, const Place& b) const {
  if (a.home && b.home) return in_place_ || a.home->buffer == b.home->buffer;
  return !a.home && !b.home && a.region == b.region;
}

Pass Buffers::pass(const Stop& start, const Stop& end, const Dims& unmerged) const {
  const auto& [from, source] = start;
  const auto& [to, target] = end;
  std::vector<Step> steps(program_.steps.begin() + from.cut->step, program_.steps.begin() + to.cut->step);
  int exponent = source.format.storage == Storage::fp16 ? -from.cut->exponent : 0;
  // An expression must see the true values.
  if (const auto apply = std::ranges::find_if(steps, algebra::is<algebra::Apply>);
      apply != steps.end() && exponent != 0) {
    steps.insert(apply, algebra::Scale{std::ldexp(1, std::exchange(exponent, 0))});
  }
  exponent += target.format.storage == Storage::fp16 ? to.cut->exponent : 0;
  if (exponent != 0) steps.emplace_back(algebra::Scale{std::ldexp(1, exponent)});
  Ends ends{source, target, share_memory(from, to), longest_reordered_, unmerged};
  ends.source.dims = from.cut->dims;
  return fuse(steps, program_.extents, counted_, ends);
}

// Before the size of scratch is known. A larger stride between its items changes nothing.
Pass Buffers::trial_pass(const Place& from, const Place& to) const {
  const std::int64_t stride = std::max(from.home ? 0 : item_reals(*from.cut), to.home ? 0 : item_reals(*to.cut));
  return pass({from, array_at(from, 0, stride)}, {to, array_at(to, 0, stride)});
}

bool Buffers::is_safe(const Place& from, const Place& to) const {
  return !share_memory(from, to) || trial_pass(from, to).is_safe;
}

Buffers::Place Buffers::usual_place(int cut, int region) const {
  const Cut& its = cuts_[cut];
  return {&its, its.homes.empty() ? std::nullopt : std::optional(its.homes.front()), region};
}

Pass Buffers::pass(int from, int to) const { return trial_pass(usual_place(from, 0), usual_place(to, 1)); }

// Scratch has, for each item, both regions in turn.
std::vector<Buffers::Stop> Buffers::stops_at(std::span<const Place> path, std::int64_t& item_stride) const {
  std::array<std::int64_t, 2> region_reals{};
  for (const Place& place : path) {
    if (!place.home) region_reals[place.region] = std::max(region_reals[place.region], item_reals(*place.cut));
  }
  item_stride = region_reals[0] + region_reals[1];
  std::vector<Stop> stops;
  for (const Place& place : path) {
    stops.push_back({place, array_at(place, place.region * region_reals[0], item_stride)});
  }
  return stops;
}

// Blocks are at different passes at one time. So where two of the arrays share memory, no block of one may lie where
// another block of the other does.
bool Buffers::keeps_blocks_apart(std::span<const Stop> stops, const Dims& divided) const {
  const auto whole = [](const Stop& stop) { return std::vector{Piece::identity(stop.array.dims)}; };
  for (std::size_t later = 1; later < stops.size(); ++later) {
    for (const Stop& earlier : stops.first(later)) {
      if (share_memory(earlier.place, stops[later].place) &&
          !is_safe_in_place({earlier.array, whole(earlier)}, {stops[later].array, whole(stops[later])}, divided,
                            counted_, program_.extents)) {
        return false;
      }
    }
  }
  return true;
}

std::optional<Links> Buffers::links(std::span<const Stop> stops, int depth) const {
  Dims candidates = stops[1].array.dims;
  std::erase_if(candidates, [&](Dim dim) { return dim != counted_ && program_.extents[dim] == 1; });
  Links links;
  for (std::size_t i = 1; i < stops.size(); ++i) {
    const Pass& its = links.passes.emplace_back(pass(stops[i - 1], stops[i]));
    std::erase_if(candidates, [&](Dim dim) { return !algebra::contains(its.slabs, dim); });
  }
  for (const Dim dim : candidates) {
    if (std::ssize(links.divided) >= depth && dim != counted_) break;
    links.divided.push_back(dim);
    if (!keeps_blocks_apart(stops, links.divided)) links.divided.pop_back();
  }
  if (counted_ && (links.divided.empty() || links.divided.front() != counted_)) return std::nullopt;
  if (std::ssize(links.divided) > (counted_ ? 1 : 0)) {
    for (std::size_t i = 1; i < stops.size(); ++i) links.passes[i - 1] = pass(stops[i - 1], stops[i], links.divided);
  }
  return links;
}

std::optional<Links> Buffers::links(std::span<const int> cuts, int depth) const {
  std::vector<Place> path;
  for (const int cut : cuts) {
    Place place = usual_place(cut, path.empty() ? 0 : path.back().region);
    // As assign() would, though that may move an end of the chain instead.
    if (!path.empty() && !is_safe(path.back(), place)) place = {place.cut, std::nullopt, 1 - path.back().region};
    path.push_back(place);
  }
  if (!path.back().home && path.back().cut == &cuts_.back()) {
    path.back() = usual_place(cuts.back(), 0);
    path.end()[-2].home.reset();
  }
  std::int64_t item_stride = 0;
  return links(stops_at(path, item_stride), depth);
}

Assignment Buffers::assign(const std::vector<int>& ends, std::span<const Chaining> chains) const {
  ensure(!ends.empty() && ends.front() > 0 && ends.back() == cut_count() - 1 &&
             std::ranges::adjacent_find(ends, std::greater_equal()) == ends.end(),
         "passes follow one another from the first cut to the last");
  const Place start{&cuts_.front(), cuts_.front().homes.front()};
  std::vector<Place> path(ends.size() + 1, {&cuts_.back(), cuts_.back().homes.front()});
  path.front() = start;
  if (ends.size() == 1 && !is_safe(start, path.back())) path.insert(path.begin() + 1, {&before_crops_, std::nullopt});

  // From the end, each cut takes the first place that is safe. Scratch has two regions for each item, so one is.
  for (std::size_t i = ends.size() - 1; i > 0; --i) {
    const Cut& cut = cuts_[ends[i - 1]];
    std::vector<Place> places;
    places.reserve(cut.homes.size());
    for (const Array& home : cut.homes) places.push_back({&cut, home});
    for (const int region : {path[i + 1].region, 1 - path[i + 1].region}) {
      places.push_back({&cut, std::nullopt, region});
    }
    path[i] = *std::ranges::find_if(
        places, [&](const Place& place) { return is_safe(place, path[i + 1]) && (i > 1 || is_safe(start, place)); });
  }

  std::int64_t item_stride = 0;
  const std::vector<Stop> stops = stops_at(path, item_stride);
  Assignment result{.scratch_per_item = item_stride / 2};
  for (std::size_t i = 1; i < stops.size(); ++i) {
    result.passes.push_back(pass(stops[i - 1], stops[i]));
    ensure(result.passes.back().is_safe, "no tile overwrites another's input");
  }
  int unchained = 0;
  for (const Chaining& chain : chains) {
    ensure(chain.first >= unchained && chain.passes > 1 && chain.passes <= longest_chain &&
               chain.first <= std::ssize(result.passes) - chain.passes,
           "chains are in order, and each has passes of its own");
    unchained = chain.first + chain.passes;
    const auto& its =
        result.links.emplace_back(links(std::span(stops).subspan(chain.first, chain.passes + 1), chain.depth));
    if (its) std::ranges::copy(its->passes, result.passes.begin() + chain.first);
  }
  return result;
}

}  // namespace loomfft::plan
