#include "plan/convolution.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "algebra/round_trip.hpp"
#include "core/numbers.hpp"
#include "plan/methods.hpp"

namespace loomfft::plan {
namespace {

constexpr int largest_padding_prime = 7;
// Blocks may double the data on each axis. On more axes they cannot pay, and its size in bytes could overflow.
constexpr int most_blocked_axes = 4;

// The `wanted` cheapest by a first guess, and the cheapest power of two.
void add_cheapest(std::vector<std::pair<double, Padding>> ranked, std::size_t wanted, std::vector<Padding>& paddings) {
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  bool has_power_of_two = false;
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    const auto& [work, padding] = ranked[i];
    const bool is_power_of_two = std::has_single_bit(static_cast<std::uint64_t>(padding.extent));
    if (i < wanted || (is_power_of_two && !has_power_of_two && work < 1.5 * ranked.front().first)) {
      paddings.push_back(padding);
    }
    has_power_of_two = has_power_of_two || is_power_of_two;
  }
}

Blocks blocks_for(const Convolution& convolution, const ConvolutionAxis& axis, std::int64_t extent) {
  const bool is_circular = convolution.mode == Mode::circular;
  const std::int64_t overlap = axis.filter_extent - 1;
  const std::int64_t hop = extent - overlap;
  const bool looks_ahead = convolution.conjugates_filter;
  return {ceil_div(axis.output_extent(convolution.mode), hop), hop,
          is_circular && looks_ahead ? 0 : axis.first_output(convolution.mode) - overlap, looks_ahead ? 0 : overlap,
          is_circular};
}

Window window_of(std::int64_t start, std::int64_t count, std::int64_t extent) {
  return start == 0 && count == extent ? Window() : Window{start, count};
}

}  // namespace

std::vector<Padding> propose_paddings(const Convolution& convolution, std::size_t axis, const Limits& limits) {
  const ConvolutionAxis& its = convolution.axes[axis];
  const Mode mode = convolution.mode;
  if (!its.is_transformed()) return {{its.is_summed ? its.input_extent : its.output_extent(mode)}};
  if (its.padded_extent > 0) return {{its.padded_extent}};
  const std::int64_t least = its.least_padded_extent(mode);
  const int largest_prime = std::min(largest_padding_prime, std::max(limits.max_radix, 2));
  // An odd real length cannot pair its reals up.
  const auto work = [&](std::int64_t extent) {
    return rough_work(extent) * (its.kind == AxisKind::real_dft && extent % 2 == 1 ? 2 : 1);
  };

  std::vector<Padding> paddings;
  std::vector<std::pair<double, Padding>> whole;
  if (mode == Mode::circular || least == 1) {
    paddings.push_back({least});
  } else {
    for (const std::int64_t extent : smooth_numbers(least, power_of_two_from(least), largest_prime)) {
      whole.emplace_back(work(extent), Padding{extent});
    }
    add_cheapest(std::move(whole), 2, paddings);
  }

  if (std::ranges::count_if(convolution.axes, &ConvolutionAxis::is_transformed) > most_blocked_axes) return paddings;

  // Blocks, if they keep at least half of what they transform. One long block also spares a circular convolution of an
  // awkward length Bluestein's algorithm.
  std::vector<std::pair<double, Padding>> in_blocks;
  const std::int64_t one_block = its.output_extent(mode) + its.filter_extent - 1;
  const bool is_awkward = mode == Mode::circular && least > 1 && prime_factors(least).back() > 13;
  for (const std::int64_t extent :
       smooth_numbers(std::max<std::int64_t>(its.filter_extent, 8), power_of_two_from(one_block), 3)) {
    const std::int64_t count = blocks_for(convolution, its, extent).count;
    const bool is_short = extent >= 2 * its.filter_extent && 2 * extent <= least;
    if (extent % 9 != 0 && (is_short || (is_awkward && count == 1))) {
      in_blocks.emplace_back(work(extent) * static_cast<double>(count), Padding{extent, true});
    }
  }
  add_cheapest(std::move(in_blocks), 2, paddings);
  // The least arithmetic may mean rows too short for memory.
  constexpr std::int64_t long_row = 128;
  if (paddings.back().in_blocks && paddings.back().extent < long_row && 2 * long_row <= least) {
    paddings.push_back({long_row, true});
  }
  return paddings;
}

Problem round_trip_for(const Convolution& convolution, const std::vector<Padding>& paddings) {
  Problem problem = convolution.common;
  RoundTrip trip{.conjugates_input = convolution.conjugates_input,
                 .conjugates_filter = convolution.conjugates_filter,
                 .normalizes = convolution.normalizes,
                 .forward_scale = convolution.forward_scale,
                 .between = convolution.between};
  const Mode mode = convolution.mode;
  for (std::size_t i = 0; i < convolution.axes.size(); ++i) {
    const ConvolutionAxis& its = convolution.axes[i];
    const auto [extent, in_blocks] = paddings[i];
    Axis axis{extent,
              its.input_stride,
              its.output_stride,
              its.kind,
              window_of(0, its.input_extent, extent),
              window_of(0, its.output_extent(mode), extent)};
    std::optional<Blocks> blocks;
    if (in_blocks) {
      blocks = blocks_for(convolution, its, extent);
    } else if (its.is_transformed()) {
      // With the conjugate spectrum, lag 0 comes first, and the negative lags last.
      const std::int64_t lead = convolution.conjugates_filter && mode != Mode::circular ? its.filter_extent - 1 : 0;
      axis.output_window =
          window_of((its.first_output(mode) - lead + extent) % extent, its.output_extent(mode), extent);
      if (convolution.conjugates_input) blocks = Blocks{.is_periodic = mode == Mode::circular};
    }
    problem.axes.push_back(axis);
    trip.blocks.push_back(blocks);
    if (convolution.filter_form != FilterForm::none) {
      trip.filter_varies.push_back(its.is_transformed() || its.filter_extent != 1);
    }
  }
  problem.round_trip = std::move(trip);
  return problem;
}

std::vector<Padding> paddings_of(const Problem& round_trip) {
  std::vector<Padding> paddings;
  for (std::size_t i = 0; round_trip.round_trip && i < round_trip.axes.size(); ++i) {
    const std::optional<Blocks>& blocks = round_trip.round_trip->blocks[i];
    paddings.push_back({round_trip.axes[i].extent, blocks && blocks->hop > 0});
  }
  return paddings;
}

// Blocks may pay only if every axis has them, so that is tried first. Then each axis in turn takes the padding that
// makes the whole plan fastest. Looking for chains takes long, so only the best two are planned with them.
Plan plan_convolution(const Convolution& convolution, const Limits& device) {
  Limits unchained = device;
  unchained.chains_groups = false;
  std::vector<std::vector<Padding>> proposals;
  std::vector<Padding> chosen;
  std::vector<Padding> whole;
  for (std::size_t axis = 0; axis < convolution.axes.size(); ++axis) {
    const std::vector<Padding>& its = proposals.emplace_back(propose_paddings(convolution, axis, unchained));
    const auto in_blocks = std::ranges::find(its, true, &Padding::in_blocks);
    chosen.push_back(in_blocks != its.end() ? *in_blocks : its.front());
    whole.push_back(its.front());
  }
  Plan best = make_plan(round_trip_for(convolution, chosen), unchained);
  const auto attempt = [&](const std::vector<Padding>& paddings, const Limits& limits) {
    if (std::optional<Plan> plan = plan_faster_than(best.cycles, round_trip_for(convolution, paddings), limits)) {
      best = std::move(*plan);
      chosen = paddings;
    }
  };
  if (best.passes.empty()) return make_plan(best.problem, device);
  std::vector<std::vector<Padding>> tried{chosen};
  const auto attempt_once = [&](const std::vector<Padding>& paddings) {
    if (std::ranges::find(tried, paddings) == tried.end()) attempt(tried.emplace_back(paddings), unchained);
  };
  attempt_once(whole);
  for (std::size_t axis = chosen.size(); axis-- > 0;) {
    for (const Padding& padding : proposals[axis]) {
      std::vector<Padding> trial = chosen;
      trial[axis] = padding;
      attempt_once(trial);
    }
  }
  if (!device.chains_groups) return best;
  best = make_plan(best.problem, device);
  if (whole != chosen) attempt(whole, device);
  return best;
}

Problem filter_problem(const Convolution& convolution, const Plan& round_trip) {
  const Problem& main = round_trip.problem;
  const algebra::FilterLayout layout = algebra::filter_layout(main, round_trip.choices.methods, axis_order(main));
  const bool is_taps = convolution.filter_form == FilterForm::taps;
  Problem problem{.precision = main.precision,
                  .scale = layout.factor,
                  .input = {convolution.filter.storage, convolution.filter.layout},
                  .output = {native_storage(main.precision), Layout::interleaved},
                  .purpose = is_taps ? Purpose::filter_from_taps : Purpose::filter_from_spectrum};
  for (std::size_t i = 0; i < main.axes.size(); ++i) {
    const ConvolutionAxis& its = convolution.axes[i];
    Axis axis{its.is_transformed() ? main.axes[i].extent : its.filter_extent, its.filter_stride, layout.strides[i],
              its.kind};
    if (its.is_transformed() && is_taps) axis.input_window = window_of(0, its.filter_extent, axis.extent);
    if (its.kind == AxisKind::real_dft && layout.has_raw_bins) axis.output_window.count = layout.counts[i];
    problem.axes.push_back(axis);
  }
  return problem;
}

}  // namespace loomfft::plan
