#include "plan/cuts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/footprint.hpp"
#include "core/numbers.hpp"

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
    exponent = std::ranges::any_of(steps.first(cut), algebra::is<algebra::Apply>) ? after.scaled
                                                                                  : -before.transformed - before.scaled;
  }
  return static_cast<int>(std::lround(exponent));
}

// `cuts` has only the start so far.
void add_inner_cuts(const Problem& problem, const algebra::Program& program, std::vector<Array> homes,
                    std::vector<Cut>& cuts) {
  const std::vector<Step>& steps = program.steps;
  const Extents& extents = program.extents;
  std::erase_if(homes, [&](const Array& home) {
    return !holds(home.format.storage, problem.scratch_storage()) ||
           algebra::contains(home.dims, part) == (home.format.layout == Layout::real);
  });

  // Between two Dfts the cut follows the last Fold that folds, and any Scale after it. Without one, it comes as late as
  // it can.
  Dims dims = cuts.front().dims;
  std::optional<Cut> cut;
  bool is_settled = false;
  for (std::ptrdiff_t i = cuts.front().step; i < std::ssize(steps); ++i) {
    if (std::holds_alternative<Dft>(steps[i])) {
      if (cut) cuts.push_back(*cut);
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
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    cuts[i].exponent = exponent_at(cuts[i].step, steps, extents, problem.round_trip.has_value());
    for (const Array& whole : homes) {
      const Array home = narrowed(whole, cuts[i].dims, steps, extents);
      if (std::ranges::is_permutation(home.dims, cuts[i].dims)) cuts[i].homes.push_back(home);
    }
  }
}

}  // namespace

// The splits that come first, and the merges that come last, only say where each digit lies in the two arrays. In
// between the digits have the output's order. But a C2R keeps the input's, since it is its last pass that holds whole
// rows.
std::vector<Cut> find_cuts(const Problem& problem, const algebra::Program& program) {
  Array input = caller_array(problem, Side::input, program.input);
  Array output = caller_array(problem, Side::output, program.output);
  const std::span<const Step> steps = program.steps;
  const bool is_reversed = !problem.round_trip && problem.purpose != Purpose::filter_from_taps && !problem.is_c2r();
  Dims dims = input.dims;
  for (const Step& step : steps.first(program.splits)) {
    const auto& [axis, digits] = std::get<Remap>(step);
    split(input, axis.front(), digits, program.extents);
    dims = algebra::dims_after(dims, Remap{axis, is_reversed ? algebra::reversed(digits) : digits});
  }
  for (const Step& step : steps.last(program.merges)) {
    const auto& [digits, axis] = std::get<Remap>(step);
    split(output, axis.front(), digits, program.extents);
  }
  const std::vector homes = may_work_in_input(problem) ? std::vector{output, input} : std::vector{output};
  input.apply = program.load;
  output.apply = program.store;
  std::vector<Cut> cuts{{program.splits, dims, {input}}};
  add_inner_cuts(problem, program, homes, cuts);
  cuts.push_back({std::ssize(steps) - program.merges, output.dims, {output}});
  return cuts;
}

Cut cut_before_crops(const Cut& last, const algebra::Program& program) {
  Cut cut{last.step - program.crops, last.dims};
  const auto steps = program.steps.begin();
  for (const Step& step : algebra::inverted({steps + cut.step, steps + last.step})) {
    cut.dims = algebra::dims_after(cut.dims, step);
  }
  return cut;
}

}  // namespace loomfft::plan
