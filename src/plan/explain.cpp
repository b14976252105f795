// A plan in words.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "plan/planner.hpp"

namespace loomfft::plan {
namespace {

double bytes_moved(const Plan& plan, const Pass& pass) {
  if (plan.problem.planned_count() == 0) return 0;
  return pass.load().bytes() + pass.store().bytes();
}

}  // namespace

std::string outline(const Plan& plan, std::size_t pass) {
  const Pass& whole = plan.passes[pass];
  const Tiling& tiling = plan.choices.tilings[pass];
  std::vector<std::string> phases;
  for (const Phase& phase : whole.phases) {
    std::vector<std::string> steps;
    if (phase.load.apply) steps.emplace_back("load expression");
    for (const Step& step : phase.steps) steps.push_back(describe(step, whole.extents));
    if (phase.store.apply) steps.emplace_back("store expression");
    phases.push_back(steps.empty() ? "copy" : fmt::format("{}", fmt::join(steps, ", ")));
  }
  std::vector<std::string> radices;
  radices.reserve(tiling.radices.size());
  for (const auto& list : tiling.radices) radices.push_back(fmt::format("{}", fmt::join(list, " x ")));

  std::string text =
      fmt::format("pass {} of {}, {} to {}: {}\n", pass + 1, plan.passes.size(), name_of(whole.load().buffer),
                  name_of(whole.store().buffer), fmt::join(phases, "; then "));
  if (!radices.empty()) {
    text += fmt::format("  radices: {}{}{}\n", fmt::join(radices, "; "), tiling.staged_load ? ", staged load" : "",
                        tiling.staged_store ? ", staged store" : "");
  }
  for (const auto& [prime, list] : tiling.rader) {
    text += fmt::format("  {} by Rader's algorithm, in {}\n", prime, fmt::join(list, " x "));
  }
  text += fmt::format("  tile: {} elements", plan.schedules[pass].tile_elements());
  if (plan.limits.worker == TileWorker::work_group) {
    text += fmt::format(", {} threads", tiling.threads);
    if (tiling.route.kind == Route::Kind::sliced) text += fmt::format(", exchanged in {} slices", tiling.route.parts);
    if (tiling.route.kind == Route::Kind::shuffled) {
      text += fmt::format(", shuffled among {} lanes", tiling.route.parts);
    }
  }
  return text + "\n";
}

std::string outline(const Chain& chain) {
  std::vector<std::int64_t> tiles;
  tiles.reserve(chain.members.size());
  for (const Chain::Member& member : chain.members) tiles.push_back(member.tiles);
  return fmt::format("passes {} to {} are chained through the cache, in one kernel\n  tiles of a block: {}\n",
                     chain.first + 1, chain.first + chain.members.size(), fmt::join(tiles, ", then "));
}

std::string explain(const Plan& plan) {
  std::string text = describe(plan.problem);
  for (std::size_t axis = 0; axis < plan.choices.methods.size(); ++axis) {
    const algebra::Method& method = plan.choices.methods[axis];
    if (!method.empty()) text += fmt::format("  method for axis {}: {}\n", axis, algebra::describe(method));
  }
  double bytes = 0;
  for (std::size_t pass = 0; pass < plan.passes.size(); ++pass) {
    const double moved = bytes_moved(plan, plan.passes[pass]);
    text += outline(plan, pass) + fmt::format("  tiles: {}\n  bytes moved: {:.0f}\n",
                                              plan.schedules[pass].tiles(plan.problem.planned_count()), moved);
    bytes += moved;
  }
  for (const Chain& chain : plan.chains) {
    text += outline(chain) + fmt::format("  blocks: {}\n", chain.blocks(plan.problem.planned_count()));
    if (chain.ring > 0) text += fmt::format("  items in its ring of scratch: {}\n", chain.ring_items());
  }
  return text + fmt::format("passes: {}\nbytes moved: {:.0f}\nscratch bytes: {}\n", plan.passes.size(), bytes,
                            plan.scratch_bytes(plan.problem.planned_count()));
}

}  // namespace loomfft::plan
