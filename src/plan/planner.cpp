#include "plan/planner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "plan/search.hpp"
#include "plan/vector_chains.hpp"

namespace loomfft::plan {
namespace {

// Every operation in a twofold precision is some twenty instructions, so long butterflies take too long to compile.
constexpr int longest_twofold_radix = 13;

constexpr int clearing_threads = 256;

void add_pass(Plan& plan, Search& search) {
  const std::size_t pass = plan.schedules.size();
  std::vector<Tiling>& tilings = plan.choices.tilings;
  if (pass == tilings.size()) {
    const std::span<const Candidate> ranked = search.tilings(plan.passes[pass]);
    ensure(!ranked.empty(), "every pass fits in a tile");
    tilings.push_back(ranked.front().tiling);
  }
  Tiling tiling = tilings[pass];
  // A vector loop runs Rader's algorithm within a stage, and needs no phases for it.
  if (plan.limits.worker == TileWorker::vector_loop) tiling.rader.clear();
  plan.schedules.push_back(make_schedule(plan.passes[pass], tiling));
}

// Returns false, and adds nothing, if its passes have no tilings in common.
bool add_shared_passes(Plan& plan, Search& search, const Chaining& chaining, const Links& links) {
  ensure(plan.limits.chains_groups, "passes are chained only where work groups may wait for one another");
  std::vector<Tiling>& all = plan.choices.tilings;
  if (std::ssize(all) == chaining.first) {
    const std::span<const ChainCandidate> ranked = search.tilings(links);
    if (ranked.empty()) return false;
    all.insert(all.end(), ranked.front().tilings.begin(), ranked.front().tilings.end());
  }
  for (int i = 0; i < chaining.passes; ++i) {
    add_pass(plan, search);
    const Tiling& tiling = all[chaining.first + i];
    ensure(tiling.threads == all[chaining.first].threads &&
               tiling.resident_groups == all[chaining.first].resident_groups &&
               fits_in_chain(tiling, plan.schedules.back(), plan.limits, plan.problem.precision),
           "one work group can do any pass of a chain");
  }
  plan.kernels.push_back({Job::Kind::clear_counters, plan.chains.size()});
  return true;
}

bool add_chain(Plan& plan, Search& search, const Chaining& chaining, const Links& links) {
  const bool is_vector_loop = plan.limits.worker == TileWorker::vector_loop;
  if (is_vector_loop) {
    for (int i = 0; i < chaining.passes; ++i) add_pass(plan, search);
  } else if (!add_shared_passes(plan, search, chaining, links)) {
    return false;
  }
  plan.kernels.push_back({Job::Kind::chain, plan.chains.size()});
  Chain& chain = plan.chains.emplace_back(
      make_chain(chaining, links, std::span(plan.choices.tilings).subspan(chaining.first, chaining.passes),
                 std::span(plan.schedules).subspan(chaining.first)));
  if (is_vector_loop && chain.ring > 0) chain.ring = std::int64_t{blocks_per_thread} * plan.limits.units;
  plan.choices.chains.push_back(chaining);
  return true;
}

std::int64_t most_scratch_items(const Plan& plan) {
  std::int64_t most = 0;
  for (const Job& job : plan.kernels) {
    const auto [first, count] = plan.passes_of(job);
    if (std::ranges::none_of(std::span(plan.passes).subspan(first, count), &Pass::fills_scratch)) continue;
    if (job.kind == Job::Kind::pass || plan.chains[job.which].ring == 0) return INT64_MAX;
    most = std::max(most, plan.chains[job.which].ring_items());
  }
  return most;
}

// The passes of a chain that cannot be had run by themselves.
void add_kernels(Plan& plan, Search& search, const Buffers& buffers) {
  const std::vector<Chaining> wanted = std::exchange(plan.choices.chains, {});
  Assignment assignment = buffers.assign(plan.choices.ends, wanted);
  plan.passes = std::move(assignment.passes);
  while (plan.schedules.size() < plan.passes.size()) {
    const auto chain = std::ranges::find(wanted, std::ssize(plan.schedules), &Chaining::first);
    if (chain != wanted.end()) {
      const std::optional<Links>& links = assignment.links[chain - wanted.begin()];
      if (links && add_chain(plan, search, *chain, *links)) continue;
    }
    plan.kernels.push_back({Job::Kind::pass, plan.schedules.size()});
    add_pass(plan, search);
  }
  plan.scratch = {assignment.scratch_per_item * 2 * bytes_of(plan.problem.scratch_storage()), most_scratch_items(plan)};
}

}  // namespace

std::int64_t Plan::scratch_bytes(std::int64_t batch_count) const {
  std::int64_t counters = 0;
  const bool has_counters = batch_count > 0 && limits.worker == TileWorker::work_group;
  for (const Chain& chain : chains) counters = std::max(counters, has_counters ? chain.counters(batch_count) : 0);
  return scratch.counters_offset(batch_count) + round_up(counters * 4, 2 * bytes_of(problem.scratch_storage()));
}

std::pair<std::size_t, std::size_t> Plan::passes_of(const Job& job) const {
  if (job.kind == Job::Kind::pass) return {job.which, 1};
  const Chain& chain = chains[job.which];
  return {chain.first, job.kind == Job::Kind::chain ? chain.members.size() : 0};
}

int Plan::threads_of(const Job& job) const {
  if (job.kind == Job::Kind::clear_counters) return std::min(clearing_threads, limits.max_threads);
  return choices.tilings[passes_of(job).first].threads;
}

// The innermost first: the first pass reorders, which costs least when its tiles hold the contiguous axis. A real axis
// must come before the DFT axes. A C2R goes the opposite way.
std::vector<int> axis_order(const Problem& problem) {
  const auto kind = [&](int axis) { return problem.axes[axis].kind; };
  std::vector<int> order;
  for (int axis = static_cast<int>(problem.axes.size()) - 1; axis >= 0; --axis) {
    if (kind(axis) != AxisKind::batch && problem.axes[axis].extent > 1) order.push_back(axis);
  }
  const Side side = problem.is_c2r() ? Side::output : Side::input;
  std::ranges::stable_sort(order, {}, [&](int axis) { return magnitude(problem.axes[axis].stride(side)); });
  const auto real = std::ranges::find(order, AxisKind::real_dft, kind);
  if (real != order.end()) std::rotate(std::ranges::find(order.begin(), real, AxisKind::dft, kind), real, real + 1);
  if (problem.is_c2r()) std::ranges::reverse(order);
  return order;
}

std::optional<Plan> plan_faster_than(double cycles, const Problem& problem, const Limits& device,
                                     const Choices& forced) {
  Plan plan{problem, device, forced};
  Limits& limits = plan.limits;
  if (needs_fp64(problem.precision) && !limits.has_fp64) {
    fail(Status::unsupported,
         R"(precision is {}, but this device has no fp64: choose fp32, two-float, or the device "cpu")",
         name_of(problem.precision));
  }
  if (is_twofold(problem.precision) && limits.worker == TileWorker::work_group) {
    limits.max_radix = std::min(limits.max_radix, longest_twofold_radix);
  }
  if (tile_capacity(limits, problem.precision) < 2 || limits.max_radix < 2) {
    fail(Status::unsupported, "the device has {} bytes for a tile, too few for any transform", limits.tile_bytes);
  }
  Search search(problem, limits);
  Choices& choices = plan.choices;
  if (choices.methods.empty()) choices.methods = search.best_methods(cycles);
  ensure(choices.methods.size() == problem.axes.size(), "each axis has a method");
  if (problem.item_elements() == 0) return plan;
  const Buffers buffers = search.buffers_for(choices.methods);
  if (choices.ends.empty()) {
    Path path = search.best_path(buffers, cycles);
    if (path.cycles >= cycles) return std::nullopt;
    choices.ends = std::move(path.ends);
    choices.chains =
        limits.worker == TileWorker::vector_loop ? vector_chains(buffers, choices.ends, limits) : path.chains;
    plan.cycles = path.cycles;
  }
  add_kernels(plan, search, buffers);
  return plan;
}

Plan make_plan(const Problem& problem, const Limits& device, const Choices& forced) {
  std::optional<Plan> plan = plan_faster_than(never, problem, device, forced);
  ensure(plan.has_value(), "every Dft fits in a tile");
  return std::move(*plan);
}

}  // namespace loomfft::plan
