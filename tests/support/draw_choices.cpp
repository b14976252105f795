// Draws devices' limits, and the planner's choices.
#include <algorithm>
#include <map>

#include "algebra/program.hpp"
#include "algebra/rader.hpp"
#include "algebra/real_recipes.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"
#include "plan/buffers.hpp"
#include "plan/spread.hpp"
#include "plan/tiler.hpp"
#include "support/draw.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

using check::Dice;
using Numbers = std::vector<std::int64_t>;

// A random factoring, in which each factor is a prime or at most `longest`.
Numbers draw_factors(Dice& dice, std::int64_t length, std::int64_t longest) {
  Numbers factors;
  for (const std::int64_t prime : prime_factors(length)) {
    const auto place = factors.begin() + dice.between(0, std::ssize(factors));
    if (place != factors.end() && *place * prime <= longest && !one_in(dice, 4)) {
      *place *= prime;
    } else {
      factors.insert(place, prime);
    }
  }
  return factors;
}

// Each kind of route is as likely as the others, however few tilings it has.
plan::Tiling draw_proposed(Dice& dice, const plan::Pass& pass, const Limits& limits, Precision precision) {
  std::map<plan::Route::Kind, std::vector<plan::Tiling>> by_kind;
  for (const plan::Candidate& candidate : plan::rank_tilings(pass, limits, precision)) {
    by_kind[candidate.tiling.route.kind].push_back(candidate.tiling);
  }
  return pick(dice, std::next(by_kind.begin(), dice.between(0, std::ssize(by_kind) - 1))->second);
}

// Any route that works for the tiling.
void draw_route(Dice& dice, const plan::Pass& pass, const Limits& limits, Precision precision, plan::Tiling& tiling) {
  using enum plan::Route::Kind;
  const plan::Schedule schedule = make_schedule(pass, tiling);
  const plan::ScheduledPhase& phase = schedule.phases.front();
  tiling.route = {};
  if (!tiling.rader.empty()) return;
  const auto lanes = static_cast<int>(dice.between(1, limits.subgroup));
  const std::optional<plan::Spread> spread = plan::spread_over(phase, lanes, limits.subgroup);
  const std::int64_t threads = spread ? spread->subgroups(phase) * limits.subgroup : 0;
  if (limits.has_shuffles && spread && !pass.needs_barrier && threads <= limits.max_threads &&
      spread->held(phase) <= 128 && !one_in(dice, 3)) {
    tiling.route = {shuffled, lanes};
    tiling.threads = static_cast<int>(threads);
    return;
  }
  int slices = pass.coupled().empty() || pass.phases.size() > 1 || dice.coin() ? 1 : dice.coin() ? 2 : 4;
  while (schedule.exchanged_elements() * element_bytes(precision) > slices * limits.tile_bytes) slices *= 2;
  tiling.route = {slices == 1 ? shared : sliced, slices};
}

// Rader's algorithm for the primes that need it and for half of the others, with any radices and padding. Returns
// whether the tile fits.
bool draw_rader(Dice& dice, const plan::Pass& pass, const Limits& limits, Precision precision, plan::Tiling& tiling) {
  tiling.rader.clear();
  for (const Numbers& radices : tiling.radices) {
    for (const std::int64_t radix : radices) {
      if (radix < 3 || prime_factors(radix).size() > 1 || (radix <= limits.max_radix && dice.coin())) continue;
      std::int64_t length = radix - 1;
      if (length == 2 || prime_factors(length).back() > limits.max_radix || one_in(dice, 3)) {
        const std::int64_t least = algebra::shortest_rader_padding(radix);
        const Numbers lengths =
            smooth_numbers(std::max<std::int64_t>(least, 4), 2 * least, std::min(limits.max_radix, 7));
        length = lengths[dice.between(0, std::ssize(lengths) / 3)];
        if (prime_factors(length).size() == 1) ++length;
      }
      tiling.rader[radix] = draw_factors(dice, length, std::min<std::int64_t>(limits.max_radix, length - 1));
    }
  }
  return tiling.rader.empty() ||
         make_schedule(pass, tiling).exchanged_elements() <= plan::rader_capacity(limits, precision);
}

// Radices in any order, and Rader's algorithm for half of the primes that could do without.
plan::Tiling draw_vector_tiling(Dice& dice, plan::Tiling tiling, const Limits& limits) {
  for (Numbers& radices : tiling.radices) {
    std::rotate(radices.begin(), radices.begin() + dice.between(0, std::ssize(radices)), radices.end());
    for (const std::int64_t radix : radices) {
      if (radix < 3 || prime_factors(radix).size() > 1 || dice.coin()) continue;
      const std::int64_t least = algebra::shortest_rader_padding(radix);
      const bool is_padded = prime_factors(radix - 1).back() > limits.max_radix || dice.coin();
      const Numbers padded = smooth_numbers(least, 2 * least, std::min(limits.max_radix, 7));
      tiling.rader[radix] =
          draw_factors(dice, is_padded ? pick(dice, padded) : radix - 1, std::min(limits.max_radix, 5));
    }
  }
  return tiling;
}

plan::Tiling draw_tiling(Dice& dice, const plan::Pass& pass, const Limits& limits, Precision precision) {
  plan::Tiling proposed = draw_proposed(dice, pass, limits, precision);
  if (dice.coin()) return proposed;
  // Beyond what the tiler would propose.
  if (limits.worker == TileWorker::vector_loop) return draw_vector_tiling(dice, std::move(proposed), limits);
  plan::Tiling tiling = proposed;
  std::int64_t room = plan::tile_capacity(pass, limits, precision) / pass.line_elements();
  const plan::Dims coupled = pass.coupled();
  if (coupled.empty()) room = limits.tile_bytes / element_bytes(precision);
  for (std::size_t i = 0; i < pass.free.size(); ++i) {
    tiling.lines[i] = dice.between(1, std::min({room, pass.extents[pass.free[i]], std::int64_t{9}}));
    room /= tiling.lines[i];
  }
  for (std::size_t i = 0; i < coupled.size(); ++i) {
    tiling.radices[i] = draw_factors(dice, pass.extents[coupled[i]], limits.max_radix);
  }
  tiling.staged_load = one_in(dice, 3);
  tiling.staged_store = one_in(dice, 3);
  tiling.threads = static_cast<int>(dice.between((limits.max_threads + 3) / 4, limits.max_threads));
  tiling.resident_groups = 1;
  if (!draw_rader(dice, pass, limits, precision, tiling)) {
    const auto is_too_long = [&](const auto& entry) { return entry.first > limits.max_radix; };
    if (std::ranges::any_of(tiling.rader, is_too_long)) return proposed;
    tiling.rader.clear();
  }
  draw_route(dice, pass, limits, precision, tiling);
  return tiling;
}

// Chains that are legal, with blocks of any depth, and mostly so little slack that tiles must wait.
std::vector<plan::Chaining> draw_chains(Dice& dice, const plan::Buffers& buffers, const std::vector<int>& ends,
                                        const Limits& limits, Precision precision) {
  std::vector<plan::Chaining> chains;
  const auto passes = static_cast<int>(buffers.assign(ends).passes.size());
  for (int first = 0; first + 1 < passes; ++first) {
    if (one_in(dice, 4)) continue;
    const plan::Chaining chain{first, static_cast<int>(dice.between(2, std::min(passes - first, plan::longest_chain))),
                               static_cast<int>(dice.between(0, 3)), pick(dice, std::vector{0, 0, 3, 40})};
    const std::optional<plan::Links> links = buffers.assign(ends, {&chain, 1}).links.front();
    const auto fits = [&](const plan::Pass& pass) {
      if (limits.worker == TileWorker::vector_loop) return !links->divided.empty();
      return !plan::rank_tilings(pass, plan::within_chain(limits), precision).empty();
    };
    if (!links || !std::ranges::all_of(links->passes, fits)) continue;
    chains.push_back(chain);
    first += chain.passes - 1;
  }
  return chains;
}

// Only a shuffled tiling needs its own number of threads, so at most one is.
void draw_chain_tilings(Dice& dice, std::span<const plan::Pass> passes, Limits limits, Precision precision,
                        std::span<plan::Tiling> tilings) {
  limits = plan::within_chain(limits);
  int threads = 0;
  for (std::size_t i = 0; i < passes.size(); ++i) {
    tilings[i] = draw_tiling(dice, passes[i], limits, precision);
    const bool is_shuffled = tilings[i].route.kind == plan::Route::Kind::shuffled;
    if (is_shuffled || i == 0) threads = tilings[i].threads;
    limits.has_shuffles = limits.has_shuffles && !is_shuffled;
  }
  for (plan::Tiling& tiling : tilings) {
    tiling.threads = threads;
    tiling.resident_groups = 1;
  }
}

// Half of the time, the planner then chains even small problems.
void draw_eagerness(Dice& dice, Limits& limits) {
  if (!dice.coin()) return;
  limits.cache_bytes = pick(dice, Numbers{1024, 4096, 16384});
  limits.launch_cycles = 0;
  limits.bytes_per_cycle = 0.01;
}

}  // namespace

Limits draw_gpu_limits(Dice& dice) {
  const int subgroup = pick(dice, std::vector{4, 8, 16, 32, 64});
  Limits limits = small_limits(pick(dice, Numbers{256, 512, 2048, 8192, 32768}), subgroup,
                               subgroup * static_cast<int>(dice.between(1, 4)));
  limits.max_groups = pick(dice, Numbers{1, 3, 65535});
  limits.max_radix = pick(dice, std::vector{4, 7, 16, 64});
  limits.max_slices = pick(dice, std::vector{1, 2, 4});
  limits.has_shuffles = !one_in(dice, 4);
  limits.longest_unshared = one_in(dice, 3) ? 256 : 0;
  limits.chains_groups = !one_in(dice, 4);
  draw_eagerness(dice, limits);
  return limits;
}

Limits draw_lower_limits(Dice& dice, Limits limits) {
  limits.tile_bytes = std::min(limits.tile_bytes, pick(dice, Numbers{512, 2048, 8192, 32768}));
  limits.max_threads = std::min(limits.max_threads, limits.subgroup << dice.between(0, 3));
  limits.max_groups = pick(dice, Numbers{3, 100, limits.max_groups});
  limits.max_radix = std::min(limits.max_radix, pick(dice, std::vector{4, 7, 16, 64}));
  limits.max_slices = std::min(limits.max_slices, pick(dice, std::vector{1, 2, 4}));
  for (bool* ability : {&limits.has_shuffles, &limits.chains_groups, &limits.has_streaming, &limits.fuses_fma,
                        &limits.converts_fp16, &limits.rounds_to_bf16}) {
    if (one_in(dice, 4)) *ability = false;
  }
  draw_eagerness(dice, limits);
  return limits;
}

algebra::Method draw_method(Dice& dice, std::int64_t length, std::int64_t longest, int largest_prime,
                            std::int64_t longest_rader) {
  algebra::Method method;
  for (const std::int64_t factor : draw_factors(dice, length, one_in(dice, 4) ? length : longest)) {
    method.push_back({factor});
    // Each padding doubles the tensor, so only a few factors get one that they do not need.
    if (factor <= longest && prime_factors(factor).back() <= largest_prime && !one_in(dice, 12)) continue;
    if (factor <= longest_rader && prime_factors(factor).back() > largest_prime && dice.coin()) continue;
    const std::int64_t least = algebra::shortest_padding(factor);
    const Numbers lengths = smooth_numbers(least, 2 * least, std::min(largest_prime, 7));
    method.back().padded = draw_factors(dice, lengths[dice.between(0, std::ssize(lengths) / 3)], longest);
  }
  return method;
}

exec::CompiledConvolution::Forced draw_convolution_choices(Dice& dice, const Convolution& convolution,
                                                           const Limits& limits) {
  std::vector<plan::Padding> paddings;
  for (std::size_t i = 0; i < convolution.axes.size(); ++i) {
    const ConvolutionAxis& axis = convolution.axes[i];
    plan::Padding padding = pick(dice, plan::propose_paddings(convolution, i, limits));
    // Beyond what the planner would propose: any length, and blocks however short.
    if (axis.kind != AxisKind::batch && axis.padded_extent == 0 && dice.coin()) {
      const std::int64_t least = axis.least_padded_extent(convolution.mode);
      const std::int64_t more = convolution.mode == Mode::circular ? 0 : dice.between(0, 3);
      padding = dice.coin()
                    ? plan::Padding{least + more}
                    : plan::Padding{axis.filter_extent + dice.between(1, least / 2 + 1) + axis.filter_extent / 2, true};
    }
    paddings.push_back(padding);
  }
  const Problem problem = plan::round_trip_for(convolution, paddings);
  return {problem, problem.item_elements() > 0 ? draw_choices(dice, problem, limits) : plan::Choices()};
}

plan::Choices draw_choices(Dice& dice, const Problem& problem, const Limits& device) {
  // The planner keeps twofold butterflies short. One of 59 points is 2 MB of source, which takes minutes to compile.
  const Limits limits = is_twofold(problem.precision) ? plan::make_plan(problem, device).limits : device;
  const std::int64_t capacity = plan::tile_capacity(limits, problem.precision);
  plan::Choices choices;
  for (const Axis& axis : problem.axes) {
    const auto largest_prime = static_cast<int>(std::min<std::int64_t>(limits.max_radix, capacity));
    // Half of the real transforms that can pair their reals up as usual do so.
    const std::int64_t length = algebra::method_length(axis);
    const bool is_halved = algebra::has_real_dft(axis) && length % 2 == 0 && dice.coin();
    // A correlation may need up to four times the room.
    const std::int64_t longest_rader = plan::rader_capacity(limits, problem.precision) / 4;
    choices.methods.push_back(
        draw_method(dice, is_halved ? length / 2 : length, capacity, largest_prime, longest_rader));
    if (is_halved) choices.methods.back().push_back({2});
  }

  const plan::Buffers buffers(problem, algebra::make_program(problem, choices.methods, plan::axis_order(problem)),
                              limits);
  const auto fits = [&](int from, int to) {
    const plan::Pass pass = buffers.pass(from, to);
    const auto needs_rader = [&](plan::Dim dim) { return prime_factors(pass.extents[dim]).back() > limits.max_radix; };
    const std::int64_t room = std::ranges::any_of(pass.coupled(), needs_rader)
                                  ? plan::rader_capacity(limits, problem.precision) / 4
                                  : plan::tile_capacity(pass, limits, problem.precision);
    if (pass.line_elements() > std::min<std::int64_t>(room, 4096)) return false;
    // With few threads, a hand-off may not fit in their registers.
    return pass.phases.size() == 1 || !plan::rank_tilings(pass, limits, problem.precision).empty();
  };
  for (int from = 0; from + 1 < buffers.cut_count(); from = choices.ends.back()) {
    int to = from + 1;
    while (to + 1 < buffers.cut_count() && fits(from, to + 1) && !one_in(dice, 4)) ++to;
    choices.ends.push_back(to);
  }

  if (limits.chains_groups || limits.worker == TileWorker::vector_loop)
    choices.chains = draw_chains(dice, buffers, choices.ends, limits, problem.precision);
  const std::vector<plan::Pass> passes = buffers.assign(choices.ends, choices.chains).passes;
  for (const plan::Pass& pass : passes) {
    if (plan::rank_tilings(pass, limits, problem.precision).empty()) {
      std::string steps;
      for (const plan::Phase& phase : pass.phases) {
        for (const algebra::Step& step : phase.steps) steps += describe(step, pass.extents) + ", ";
        steps += "then ";
      }
      fail(Status::internal, "a pass between neighbouring cuts has no tiling: {}nothing, in {}", steps,
           describe(problem));
    }
    choices.tilings.push_back(draw_tiling(dice, pass, limits, problem.precision));
  }
  if (limits.worker == TileWorker::vector_loop) return choices;
  for (const plan::Chaining& chain : choices.chains) {
    draw_chain_tilings(dice, std::span(passes).subspan(chain.first, chain.passes), limits, problem.precision,
                       std::span(choices.tilings).subspan(chain.first, chain.passes));
  }
  return choices;
}

}  // namespace loomfft::test
