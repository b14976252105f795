#include "plan/search.hpp"

#include <algorithm>
#include <utility>

#include "algebra/program.hpp"
#include "plan/methods.hpp"

namespace loomfft::plan {
namespace {

using algebra::Method;

// For one choice of methods. It bounds the time to plan a convolution, which has very many cuts.
constexpr int most_chains_tried = 24;

// A plan that needs scratch must be this much faster than one that does not. A plain complex transform can lie in its
// output between passes, so it takes scratch only if it must. For the others, doing without may mean one tile for
// everything, which on a CPU leaves all lanes but one empty.
double price_of_scratch(const Problem& problem, const Limits& limits) {
  const auto is_complex = [](const Axis& axis) {
    return (axis.kind == AxisKind::dft || axis.kind == AxisKind::batch) && axis.input_window.count == 0 &&
           axis.output_window.count == 0;
  };
  if (problem.round_trip || problem.store || limits.worker == TileWorker::vector_loop) return 1.25;
  const bool is_narrowed = bytes_of(problem.format(Side::output).storage) < bytes_of(problem.scratch_storage());
  return std::ranges::all_of(problem.axes, is_complex) && !is_narrowed ? 1e9 : 1.25;
}

double end_bytes(std::span<const Pass* const> passes) {
  return passes.front()->load().bytes() + passes.back()->store().bytes();
}

double all_bytes(std::span<const Pass* const> passes) {
  double bytes = 0;
  for (const Pass* pass : passes) bytes += pass->load().bytes() + pass->store().bytes();
  return bytes;
}

}  // namespace

bool Path::beats(const Path& other) const {
  constexpr double margin = 1.003;  // among equals, the simpler method was proposed first
  return cycles * margin < other.cycles;
}

Search::Search(const Problem& problem, const Limits& limits)
    : problem_(problem), limits_(limits), order_(axis_order(problem)) {}

Buffers Search::buffers_for(const std::vector<Method>& methods) const {
  return {problem_, algebra::make_program(problem_, methods, order_), limits_};
}

std::vector<std::vector<Method>> Search::proposals() const {
  std::vector<std::vector<Method>> all(problem_.axes.size(), {Method()});
  for (const int axis : order_) {
    const std::int64_t lines = problem_.item_elements() / problem_.axes[axis].extent * problem_.planned_count();
    all[axis] = propose_methods(problem_.axes[axis], {order_.size() > 1, lines}, limits_, problem_.precision);
  }
  return all;
}

// Each axis in turn takes the method that makes the whole plan fastest.
std::vector<Method> Search::best_methods(double to_beat) {
  const std::vector<std::vector<Method>> all = proposals();
  std::vector<Method> methods;
  methods.reserve(all.size());
  for (const std::vector<Method>& its : all) methods.push_back(its.front());
  Path best = best_path(buffers_for(methods), to_beat);
  for (const int axis : order_) {
    std::vector<Method> trial = methods;
    for (std::size_t i = 1; i < all[axis].size(); ++i) {
      trial[axis] = all[axis][i];
      if (Path path = best_path(buffers_for(trial), std::min(best.cycles, to_beat)); path.beats(best)) {
        best = std::move(path);
        methods = trial;
      }
    }
  }
  return methods;
}

Path Search::best_path(const Buffers& buffers, double to_beat, bool may_chain) {
  chains_left_ = most_chains_tried;
  std::deque<Pass> passes;
  const std::vector<Leg> legs = passes_of(buffers, passes);
  Path plain = best_path(buffers, legs, to_beat);
  if (!may_chain || !limits_.chains_groups) return plain;
  to_beat = std::min(to_beat, plain.cycles);
  const std::vector<Leg> all = with_chains(buffers, legs, to_beat);
  if (all.size() == legs.size()) return plain;
  Path chained = best_path(buffers, all, to_beat);
  return chained.beats(plain) ? chained : plain;
}

Path Search::best_path(const Buffers& buffers, const std::vector<Leg>& legs, double to_beat) {
  std::vector<Leg> lean_legs = legs;
  std::erase_if(lean_legs, [](const Leg& leg) { return leg.detours || leg.needs_scratch; });
  Path lean = shortest_path(buffers, lean_legs, to_beat);
  if (lean_legs.size() == legs.size()) return lean;
  const double price = price_of_scratch(problem_, limits_);
  Path any = shortest_path(buffers, legs, std::min(to_beat, lean.cycles) / price);
  any.cycles *= price;
  return any.beats(lean) ? any : lean;
}

std::span<const Candidate> Search::tilings(const Pass& pass) {
  for (const auto& [known, ranked] : tiled_) {
    if (known == pass) return ranked;
  }
  return tiled_.emplace_back(pass, rank_tilings(pass, limits_, problem_.precision)).second;
}

std::span<const ChainCandidate> Search::tilings(const Links& links) {
  for (const auto& [known, ranked] : chained_) {
    if (known == links) return ranked;
  }
  std::vector<std::span<const Candidate>> each;
  each.reserve(links.passes.size());
  for (const Pass& pass : links.passes) each.push_back(tilings(pass));
  return chained_.emplace_back(links, rank_chain_tilings(links, each, limits_, problem_.precision)).second;
}

// In the order of their starts.
std::vector<Search::Leg> Search::passes_of(const Buffers& buffers, std::deque<Pass>& passes) const {
  std::vector<Leg> legs;
  for (int from = 0; from < buffers.cut_count(); ++from) {
    for (int to = from + 1; to < buffers.cut_count(); ++to) {
      Pass& pass = passes.emplace_back(buffers.pass(from, to));
      if (pass.line_elements() > tile_capacity(pass, limits_, problem_.precision)) break;
      const bool detours = !std::exchange(pass.is_safe, true);
      legs.push_back({{from, to}, {&pass}, least_cycles(pass, limits_), detours, buffers.needs_scratch(to)});
    }
  }
  return legs;
}

// In the order of their starts, and the shorter first, since they set the time to beat sooner.
std::vector<Search::Leg> Search::with_chains(const Buffers& buffers, const std::vector<Leg>& passes,
                                             double to_beat) const {
  // Longer chains seldom win, and neither do two passes that would be a small tile together. Both are very many.
  constexpr int most_passes = 3;
  const auto are_better_fused = [&](const Leg& leg, const Leg& next) {
    return std::ranges::any_of(passes, [&](const Leg& both) {
      return both.cuts.front() == leg.cuts.end()[-2] && both.cuts.back() == next.cuts.back() &&
             4 * both.passes[0]->line_elements() <= tile_capacity(*both.passes[0], limits_, problem_.precision);
    });
  };
  std::vector<Leg> legs = passes;
  for (std::size_t i = 0; i < legs.size(); ++i) {
    if (std::ssize(legs[i].cuts) > most_passes || !overflows_cache(*legs[i].passes.back(), limits_)) continue;
    for (const Leg& next : passes) {
      if (next.cuts.front() != legs[i].cuts.back() || are_better_fused(legs[i], next)) continue;
      Leg leg = legs[i];
      leg.cuts.push_back(next.cuts.back());
      leg.passes.push_back(next.passes[0]);
      leg.least = least_chain_cycles(end_bytes(leg.passes), all_bytes(leg.passes), limits_);
      leg.detours = leg.detours || next.detours;
      leg.needs_scratch = leg.needs_scratch || next.needs_scratch;
      if (leg.least < to_beat && may_have_cached_blocks(buffers, leg)) legs.push_back(std::move(leg));
    }
  }
  std::ranges::stable_sort(legs, {}, [](const Leg& leg) { return leg.cuts.front(); });
  return legs;
}

// Blocks can divide only what every pass has whole slabs of.
bool Search::may_have_cached_blocks(const Buffers& buffers, const Leg& leg) const {
  Dims slabs = leg.passes[0]->slabs;
  double bytes = 0;
  for (const Pass* pass : std::span(leg.passes).subspan(1)) {
    std::erase_if(slabs, [&](Dim dim) { return !algebra::contains(pass->slabs, dim); });
    bytes = std::max(bytes, pass->load().bytes());
  }
  for (const Dim dim : slabs) bytes /= static_cast<double>(buffers.extent(dim));
  return is_worth_chaining(bytes, limits_);
}

// Passes are in many chains, and much quicker to tile. A chain hardly saves them more than their trips through memory.
double Search::least_by_passes(const Leg& leg) {
  double alone = 0;
  for (const Pass* pass : leg.passes) {
    const std::span<const Candidate> ranked = tilings(*pass);
    alone += ranked.empty() ? never : ranked.front().cycles;
  }
  return std::max(leg.least, alone - most_saved_cycles(all_bytes(leg.passes) - end_bytes(leg.passes), limits_));
}

Path Search::along(const Buffers& buffers, const Leg& leg) {
  Path path{never, {leg.cuts.begin() + 1, leg.cuts.end()}};
  if (path.ends.size() == 1) {
    const bool copies_back = leg.detours && leg.cuts.back() - leg.cuts.front() == buffers.cut_count() - 1;
    if (const auto ranked = tilings(*leg.passes[0]); !ranked.empty()) {
      path.cycles = ranked[0].cycles * (copies_back ? 2 : 1);
    }
    return path;
  }
  int depth = 1;
  std::optional<Links> links = buffers.links(leg.cuts, depth);
  while (links && std::ssize(links->divided) == depth && !is_small_block(links->least_block_bytes(), limits_)) {
    links = buffers.links(leg.cuts, ++depth);
  }
  if (!links || !is_worth_chaining(links->least_block_bytes(), limits_)) return path;
  if (const auto ranked = tilings(*links); !ranked.empty()) {
    path.cycles = ranked[0].cycles;
    path.chains = {{0, static_cast<int>(path.ends.size()), depth, ranked[0].slack}};
  }
  return path;
}

// The cheapest way from the first cut to the last, by dynamic programming. Tiling is slow, so a leg is passed over if
// it loses even when it and all after it take the least that any tiling could.
Path Search::shortest_path(const Buffers& buffers, const std::vector<Leg>& legs, double to_beat) {
  std::vector<double> least_left(buffers.cut_count(), never);
  least_left.back() = 0;
  for (std::size_t i = legs.size(); i-- > 0;) {
    double& least = least_left[legs[i].cuts.front()];
    least = std::min(least, legs[i].least + least_left[legs[i].cuts.back()]);
  }
  std::vector<Path> paths(buffers.cut_count());
  paths[0].cycles = 0;
  for (const Leg& leg : legs) {
    const Path& before = paths[leg.cuts.front()];
    Path& after = paths[leg.cuts.back()];
    const auto loses_at = [&](double cycles) {
      const double least = before.cycles + cycles;
      return least >= after.cycles || least + least_left[leg.cuts.back()] >= std::min(to_beat, paths.back().cycles);
    };
    if (loses_at(leg.least)) continue;
    if (leg.passes.size() > 1 && (loses_at(least_by_passes(leg)) || chains_left_-- <= 0)) continue;
    const Path its = along(buffers, leg);
    if (before.cycles + its.cycles >= after.cycles) continue;
    after = before;
    after.cycles += its.cycles;
    for (Chaining chain : its.chains) {
      chain.first = static_cast<int>(before.ends.size());
      after.chains.push_back(chain);
    }
    after.ends.insert(after.ends.end(), its.ends.begin(), its.ends.end());
  }
  return paths.back();
}

}  // namespace loomfft::plan
