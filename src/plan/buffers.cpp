#include "plan/buffers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/footprint.hpp"
#include "core/numbers.hpp"
#include "plan/in_place.hpp"

namespace loomfft::plan {
namespace {

using algebra::Dft;
using algebra::Fold;
using algebra::part;
using algebra::Remap;

// The dimensions are in the order of the output's strides, with the counted one outermost.
Array caller_array(const Problem& problem, Side side, const Dims& dims) {
  Array array{side == Side::input ? Buffer::input : Buffer::output, problem.format(side)};
  Form nesting;
  Dims axes;
  for (Dim axis = 0; axis < std::ssize(problem.axes); ++axis) {
    // Nothing has checked the strides of an empty array, nor that of an axis that can only have one element.
    const auto step = [&](Side of) {
      const std::int64_t stride = problem.axes[axis].stride(of);
      const std::int64_t last = problem.extent(of, axis) - 1;
      const bool moves = last > 0 || (axis == 0 && problem.counted());
      return moves && magnitude(stride) * std::max<std::int64_t>(last, 1) < max_elements ? stride : 0;
    };
    array.offset.add(dims[axis], step(side) * array.format.reals());
    nesting.add(axis, step(Side::output) != 0 ? step(Side::output) : step(Side::input));
    axes.push_back(axis);
  }
  axes = algebra::reversed(in_memory_order(axes, nesting));
  std::stable_partition(axes.begin(), axes.end(), [&](Dim axis) { return axis == 0 && problem.counted(); });
  for (const Dim axis : axes) array.dims.push_back(dims[axis]);
  if (algebra::contains(dims, part)) array.dims.push_back(part);
  if (array.format.layout == Layout::interleaved) array.offset.add(part, 1);
  return array;
}

// The same array, with a dimension seen as its digits.
void split(Array& array, Dim dim, const Dims& digits, const Extents& extents) {
  array.offset.substitute(dim, Form::of_digits(digits, extents));
  array.dims = algebra::dims_after(array.dims, Remap{{dim}, digits});
}

// A dimension that is not yet padded, or already cropped, fits in the place of the whole one. One that is yet to be
// repeated does too, but then a tile would have to hold all the repeats.
Array narrowed(Array array, const Dims& dims, std::span<const Step> steps, const Extents& extents) {
  for (const Step& step : steps) {
    const auto* fold = std::get_if<Fold>(&step);
    if (fold == nullptr || fold->wide.size() != 1 || fold->narrow.size() != 1) continue;
    const Dim wide = fold->wide.front();
    const Dim narrow = fold->narrow.front();
    const auto repeats = [](const Fold::Piece& piece) { return piece.index.front().terms().empty(); };
    if (std::ranges::any_of(fold->pieces, repeats)) continue;
    if (wide != part && narrow != part && extents[narrow] <= extents[wide] && algebra::contains(dims, narrow) &&
        algebra::contains(array.dims, wide) && !algebra::contains(array.dims, narrow)) {
      split(array, wide, {narrow}, extents);
    }
  }
  return array;
}

// Whether every number of `kept` is one of `storage` too.
bool holds(Storage storage, Storage kept) {
  const auto rank = [](Storage of) { return std::array{1, 1, 2, 4, 5, 0, 0, 3}[static_cast<std::size_t>(of)]; };
  return storage == kept || rank(storage) > rank(kept);
}

// Such a step must start a phase, or is best at the start of one. So a cut before it costs none.
bool opens(const Step& step, const Extents& extents) {
  if (const auto* fold = std::get_if<Fold>(&step)) return fold->unfolds;
  const auto* remap = std::get_if<Remap>(&step);
  return remap != nullptr &&
         (remap->to.size() > 1 || algebra::size_of(remap->to, extents) > algebra::size_of(remap->from, extents));
}

bool is_apply(const Step& step) { return std::holds_alternative<algebra::Apply>(step); }

// The logarithms of what some steps can multiply the largest value by: through their Dfts, and through their Scales.
struct Growth {
  double transformed = 0;
  double scaled = 0;
};

Growth growth_in(std::span<const Step> steps, const Extents& extents) {
  Growth growth;
  for (const Step& step : steps) {
    if (const auto* dft = std::get_if<Dft>(&step)) growth.transformed += std::log2(extents[dft->dim]);
    if (const auto* lookup = std::get_if<algebra::Lookup>(&step); lookup != nullptr && lookup->table.padded > 0) {
      growth.transformed -= std::log2(lookup->table.padded);
    }
    if (const auto* scale = std::get_if<algebra::Scale>(&step); scale != nullptr && scale->factor != 0) {
      growth.scaled += std::log2(std::abs(scale->factor.high));
    }
  }
  return growth;
}

// What a cut in fp16 is scaled by. That of a transform takes its share of the final Scale, so that its values stay
// between the input's and the output's. That of a round trip holds means: before the product of the input, and after it
// of the output.
int exponent_at(std::ptrdiff_t cut, std::span<const Step> steps, const Extents& extents, bool is_round_trip) {
  const Growth before = growth_in(steps.first(cut), extents);
  const Growth after = growth_in(steps.subspan(cut), extents);
  double exponent =
      before.transformed > 0 ? after.scaled * before.transformed / (before.transformed + after.transformed) : 0;
  if (is_round_trip) {
    exponent = std::ranges::any_of(steps.first(cut), is_apply) ? after.scaled : -before.transformed - before.scaled;
  }
  return static_cast<int>(std::lround(exponent));
}

}  // namespace

Buffers::Buffers(const Problem& problem, algebra::Program program, const Limits& limits)
    : program_(std::move(program)),
      counted_(problem.counted() ? std::optional<Dim>(0) : std::nullopt),
      in_place_(problem.in_place),
      scratch_storage_(problem.scratch_storage()),
      longest_reordered_(limits.worker == TileWorker::work_group ? limits.tile_bytes / element_bytes(problem.precision)
                                                                 : 0) {
  // The splits that come first, and the merges that come last, only say where each digit lies in the two arrays. In
  // between the digits have the output's order. But a C2R keeps the input's, since it is its last pass that holds whole
  // rows.
  Array input = caller_array(problem, Side::input, program_.input);
  Array output = caller_array(problem, Side::output, program_.output);
  const std::span<const Step> steps = program_.steps;
  const bool is_reversed = !problem.round_trip && problem.purpose != Purpose::filter_from_taps && !problem.is_c2r();
  Dims dims = input.dims;
  for (const Step& step : steps.first(program_.splits)) {
    const auto& [axis, digits] = std::get<Remap>(step);
    split(input, axis.front(), digits, program_.extents);
    dims = algebra::dims_after(dims, Remap{axis, is_reversed ? algebra::reversed(digits) : digits});
  }
  for (const Step& step : steps.last(program_.merges)) {
    const auto& [digits, axis] = std::get<Remap>(step);
    split(output, axis.front(), digits, program_.extents);
  }
  const std::vector homes = may_work_in_input(problem) ? std::vector{output, input} : std::vector{output};
  input.apply = program_.load;
  output.apply = program_.store;
  cuts_.push_back({program_.splits, dims, {input}});
  add_inner_cuts(homes, problem.round_trip.has_value());
  cuts_.push_back({std::ssize(steps) - program_.merges, output.dims, {output}});

  before_crops_ = {cuts_.back().step - program_.crops, output.dims};
  for (const Step& step : algebra::inverted({steps.begin() + before_crops_.step, steps.end() - program_.merges})) {
    before_crops_.dims = algebra::dims_after(before_crops_.dims, step);
  }
  // Putting a result in order would also fill its gaps.
  for (const Axis& axis : problem.axes) {
    if (axis.output_window.packing == Packing::in_full) longest_reordered_ = 0;
  }
}

void Buffers::add_inner_cuts(std::vector<Array> homes, bool is_round_trip) {
  const std::vector<Step>& steps = program_.steps;
  const Extents& extents = program_.extents;
  std::erase_if(homes, [&](const Array& home) {
    return !holds(home.format.storage, scratch_storage_) ||
           algebra::contains(home.dims, part) == (home.format.layout == Layout::real);
  });

  // Between two Dfts the cut follows the last Fold that folds, and any Scale after it. Without one, it comes as late as
  // it can.
  Dims dims = cuts_.front().dims;
  std::optional<Cut> cut;
  bool is_settled = false;
  for (std::ptrdiff_t i = cuts_.front().step; i < std::ssize(steps); ++i) {
    if (std::holds_alternative<Dft>(steps[i])) {
      if (cut) cuts_.push_back(*cut);
      cut = Cut{};
      is_settled = false;
    }
    dims = algebra::dims_after(dims, steps[i]);
    const bool is_opening = opens(steps[i], extents);
    const bool folds = std::holds_alternative<Fold>(steps[i]) && !is_opening;
    const bool scales = std::holds_alternative<algebra::Scale>(steps[i]) && cut && cut->step == i;
    if (cut && (folds || scales || (!is_settled && !is_opening))) cut = Cut{i + 1, dims};
    is_settled = is_settled || folds || is_opening;
  }
  for (std::size_t i = 1; i < cuts_.size(); ++i) {
    cuts_[i].exponent = exponent_at(cuts_[i].step, steps, extents, is_round_trip);
    for (const Array& whole : homes) {
      const Array home = narrowed(whole, cuts_[i].dims, steps, extents);
      if (std::ranges::is_permutation(home.dims, cuts_[i].dims)) cuts_[i].homes.push_back(home);
    }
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
              {scratch_storage_, algebra::contains(dims, part) ? Layout::interleaved : Layout::real},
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
  if (const auto apply = std::ranges::find_if(steps, is_apply); apply != steps.end() && exponent != 0) {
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
  for (const Place& place : path)
    stops.push_back({place, array_at(place, place.region * region_reals[0], item_stride)});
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
    for (const int region : {path[i + 1].region, 1 - path[i + 1].region})
      places.push_back({&cut, std::nullopt, region});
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
