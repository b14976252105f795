#include "plan/rader_phases.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/numbers.hpp"

namespace loomfft::plan {
namespace {

Access looking_up(Access access, Dim dim, bool is_padded, const Extents& extents) {
  access.looked_up = dim;
  if (!is_padded) return access;
  for (Move& move : access.moves) move.bounds.push_back({Form(dim), extents[dim]});
  return access;
}

// Each element has the slot that a table gives it. `order` only says how a stage at that end numbers its butterflies.
Access permuting_handoff(Dim slot, const Form& order) {
  const Move whole{Form(slot), {}, {}, {{0, 0, 0, {}, {}}, {1, 1, 0, {}, {}}}};
  return {.buffer = Buffer::tile,
          .format = {.layout = Layout::split},
          .moves = {whole},
          .order = order,
          .looked_up = slot,
          .permutes = true};
}

// The prime's digits come last, since neighbours along them are nowhere near one another in memory.
Dims digits_with(const algebra::Rader& rader, Dims digits) {
  std::erase(digits, rader.prime);
  digits.insert(digits.end(), rader.digits.begin(), rader.digits.end());
  return digits;
}

}  // namespace

std::vector<SplitPhase> cut_at_rader(SplitPhase phase, const Tiling& tiling, Extents& extents) {
  const auto is_rader = [&](const Step& step) {
    const auto* dft = std::get_if<algebra::Dft>(&step);
    return dft != nullptr && tiling.rader.contains(extents[dft->dim]);
  };
  std::vector<SplitPhase> phases;
  for (auto step = phase.steps.begin(); (step = std::ranges::find_if(phase.steps, is_rader)) != phase.steps.end();) {
    const algebra::Dft dft = std::get<algebra::Dft>(*step);
    const std::vector<std::int64_t>& radices = tiling.rader.at(extents[dft.dim]);
    ensure(radices.size() > 1, "a barrier lies on each side of Rader's spectrum");
    const bool is_padded = product(radices) >= extents[dft.dim];
    const bool gathers = step == phase.steps.begin() && !phase.load.permutes &&
                         !(tiling.staged_load && phase.load.buffer != Buffer::tile);
    const bool scatters = std::all_of(step + 1, phase.steps.end(), algebra::is<algebra::Scale>) &&
                          !(tiling.staged_store && phase.store.buffer != Buffer::tile);
    const Dim slot = algebra::new_dim(extents, most_looked_up);

    if (!gathers) {
      phases.push_back(
          {phase.digits, phase.load, {phase.steps.begin(), step}, permuting_handoff(slot, phase.load.order)});
    }
    const Access handoff = permuting_handoff(slot, gathers ? phase.load.order : phase.store.order);
    SplitPhase& own = phases.emplace_back();
    own.rader = algebra::rader(dft, radices, extents, own.steps);
    own.load = looking_up(gathers ? phase.load : handoff, gathers ? dft.dim : slot, is_padded, extents);
    own.store = looking_up(scatters ? phase.store : handoff, scatters ? dft.dim : slot, is_padded, extents);
    own.digits = digits_with(*own.rader, in_memory_order(phase.digits, own.load.order));
    phase.steps.erase(phase.steps.begin(), step + 1);
    if (scatters) {
      own.steps.insert(own.steps.end(), phase.steps.begin(), phase.steps.end());
      return phases;
    }
    phase.load = permuting_handoff(slot, phase.store.order);
    phase.digits = in_memory_order(phase.digits, phase.store.order);
  }
  phases.push_back(std::move(phase));
  return phases;
}

}  // namespace loomfft::plan
