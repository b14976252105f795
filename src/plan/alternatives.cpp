// The cost model errs least between plans that are alike. So these differ as much as they can: first in their methods
// and in whether they chain, and then in the size of their work groups and tiles.
#include "plan/alternatives.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "plan/search.hpp"

namespace loomfft::plan {
namespace {

constexpr double slowest_worth_timing = 1.5;  // times the fastest estimate
// What an estimate is multiplied by, for each plan with the same passes that comes before it.
constexpr double per_sibling = 1.03;

struct Ranked {
  double cycles;
  Choices choices;
};

// For one kernel: tilings, and how much slower than the first each is.
struct Variant {
  std::vector<Tiling> tilings;
  int slack;
  double extra_cycles;
};

template <class AnyCandidate, class Convert>
std::vector<Variant> distinct(std::span<const AnyCandidate> ranked, std::size_t count, const Convert& convert) {
  std::vector<Variant> variants;
  std::set<std::tuple<int, int, std::size_t, Route::Kind, int>> seen;
  for (const AnyCandidate& candidate : ranked) {
    Variant variant = convert(candidate);
    variant.extra_cycles = candidate.cycles - ranked.front().cycles;
    const Tiling& tiling = variant.tilings.front();
    std::size_t stages = 0;
    for (const auto& radices : tiling.radices) stages += radices.size();
    for (const auto& [prime, radices] : tiling.rader) stages += 2 * radices.size();
    if (seen.emplace(tiling.threads, tiling.resident_groups, stages, tiling.route.kind, variant.slack).second) {
      variants.push_back(std::move(variant));
    }
    if (variants.size() == count) break;
  }
  return variants;
}

// Many methods only name the digits of the same tiles differently.
std::vector<std::int64_t> outline_of(const Plan& plan) {
  std::vector<std::int64_t> outline{std::ssize(plan.kernels)};
  for (const Pass& pass : plan.passes) {
    outline.insert(outline.end(), {pass.line_elements(), std::ssize(pass.phases)});
  }
  return outline;
}

// The n-th has the n-th variant of every kernel that has so many.
void add_tilings(const Plan& plan, double cycles, Search& search, std::size_t count, std::vector<Ranked>& found) {
  const Assignment assignment = search.buffers_for(plan.choices.methods).assign(plan.choices.ends, plan.choices.chains);
  std::vector<Ranked> siblings(count, {cycles, plan.choices});
  const auto vary = [&](std::size_t first, const std::vector<Variant>& variants) {
    for (std::size_t n = 0; n < variants.size(); ++n) {
      std::ranges::copy(variants[n].tilings, &siblings[n].choices.tilings[first]);
      siblings[n].cycles += variants[n].extra_cycles;
    }
  };
  for (const Job& job : plan.kernels) {
    if (job.kind == Job::Kind::clear_counters) continue;
    const auto [first, passes] = plan.passes_of(job);
    if (job.kind == Job::Kind::chain && plan.limits.worker == TileWorker::work_group) {
      const auto convert = [](const ChainCandidate& its) { return Variant{its.tilings, its.slack}; };
      const std::vector variants = distinct(search.tilings(assignment.links[job.which].value()), count, convert);
      vary(first, variants);
      for (std::size_t n = 0; n < variants.size(); ++n) siblings[n].choices.chains[job.which].slack = variants[n].slack;
      continue;
    }
    const auto convert = [](const Candidate& its) { return Variant{{its.tiling}}; };
    for (std::size_t pass = first; pass < first + passes; ++pass) {
      vary(pass, distinct(search.tilings(plan.passes[pass]), count, convert));
    }
  }
  double handicap = 1;
  for (Ranked& sibling : siblings) {
    found.push_back({sibling.cycles * handicap, std::move(sibling.choices)});
    handicap *= per_sibling;
  }
}

}  // namespace

std::vector<Choices> alternatives(const Problem& problem, const Limits& device, std::size_t count) {
  const Plan best = make_plan(problem, device);
  std::vector<Choices> result{best.choices};
  if (best.passes.empty()) return result;

  Search search(problem, best.limits);
  std::vector<std::vector<algebra::Method>> trials{best.choices.methods};
  const std::vector<std::vector<algebra::Method>> proposals = search.proposals();
  for (std::size_t axis = 0; axis < proposals.size(); ++axis) {
    for (const algebra::Method& method : proposals[axis]) {
      if (method != best.choices.methods[axis]) trials.emplace_back(best.choices.methods)[axis] = method;
    }
  }

  const double limit = slowest_worth_timing * best.cycles;
  std::vector<std::pair<Path, const std::vector<algebra::Method>*>> paths;
  for (const std::vector<algebra::Method>& trial : trials) {
    const Buffers buffers = search.buffers_for(trial);
    const Path path = search.best_path(buffers, limit);
    paths.emplace_back(path, &trial);
    if (!path.chains.empty()) paths.emplace_back(search.best_path(buffers, limit, false), &trial);
  }
  std::ranges::stable_sort(paths, {}, [](const auto& entry) { return entry.first.cycles; });

  std::vector<Ranked> found;
  std::set<std::vector<std::int64_t>> outlines;
  for (const auto& [path, its_methods] : paths) {
    if (path.cycles >= limit || outlines.size() == count) break;
    const Plan plan = make_plan(problem, device, {*its_methods, path.ends, {}, path.chains});
    if (outlines.insert(outline_of(plan)).second) add_tilings(plan, path.cycles, search, count, found);
  }
  std::ranges::stable_sort(found, {}, &Ranked::cycles);
  for (Ranked& entry : found) {
    if (result.size() < count && std::ranges::count(result, entry.choices) == 0) {
      result.push_back(std::move(entry.choices));
    }
  }
  return result;
}

}  // namespace loomfft::plan
