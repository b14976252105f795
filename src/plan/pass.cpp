#include "plan/pass.hpp"

#include <algorithm>

#include "plan/draft.hpp"
#include "plan/in_place.hpp"

namespace loomfft::plan {
namespace {

using algebra::contains;
using algebra::part;

Dims without(Dims dims, const Dims& others) {
  std::erase_if(dims, [&](Dim dim) { return contains(others, dim); });
  return dims;
}

Dims common(Dims dims, const Dims& others) {
  std::erase_if(dims, [&](Dim dim) { return !contains(others, dim); });
  return dims;
}

std::vector<Form*> all_forms(Phase& phase) {
  std::vector<Form*> forms;
  for (Access* access : {&phase.load, &phase.store}) std::ranges::copy(access->forms(), std::back_inserter(forms));
  for (Step& step : phase.steps) std::ranges::copy(forms_of(step), std::back_inserter(forms));
  return forms;
}

// Those that pass through every phase untouched.
Dims free_dims(const std::vector<Draft>& drafts) {
  Dims free = without(drafts.front().loose, {part});
  for (const Draft& draft : drafts) free = common(free, draft.loose);
  // Digits that one phase merges and the next splits again are not in the hand-off.
  for (std::size_t i = 1; i < drafts.size(); ++i) free = common(free, drafts[i].before);
  return free;
}

Dims slab_dims(const std::vector<Draft>& drafts, const Dims& free) {
  Dims dims = common(common(free, drafts.front().before), drafts.back().after);
  std::erase_if(dims, [&](Dim dim) {
    const auto moves = [&](const Piece& piece) { return piece.index.at(dim) != Form(dim); };
    return std::ranges::any_of(drafts.front().load, moves) || std::ranges::any_of(drafts.back().store, moves);
  });
  return dims;
}

// Whether the last phase would store less than a cache line in a row, where one more phase could store much more.
bool stores_scraps(const Draft& last, const Dims& free, const Extents& extents, const Array& target) {
  constexpr std::int64_t long_run = 128;
  if (!last.folds || !without(free, last.after).empty()) return false;
  const auto run_of = [&](const Draft& draft) {
    const Access store = access_to(target, draft.store, draft.loose, extents);
    Dims dims = without(draft.loose, {part});
    dims.insert(dims.end(), draft.coupled.begin(), draft.coupled.end());
    std::erase_if(dims, [&](Dim dim) { return extents[dim] == 1; });
    const Run run = contiguous_run(store, in_memory_order(dims, store.order), extents);
    return run.spacing > 1 ? 1 : run.bytes;
  };
  const std::int64_t direct = run_of(last);
  return direct < long_run && run_of(Draft(last.after)) >= 4 * direct;
}

Pass assemble(const std::vector<Draft>& drafts, const Extents& extents, const Dims& free, std::optional<Dim> counted,
              const Ends& ends) {
  Pass pass{extents, free, counted};
  for (const Draft& draft : drafts) {
    const auto access = [&](bool is_end, const Array& array, const Dims& dims, const std::vector<Piece>& pieces) {
      return is_end ? access_to(array, pieces, draft.loose, extents)
                    : access_to_handoff(without(dims, pass.free), pieces, draft.loose, extents);
    };
    Phase phase{draft.coupled, without(without(draft.loose, pass.free), {part}),
                access(&draft == &drafts.front(), ends.source, draft.before, draft.load), draft.steps,
                access(&draft == &drafts.back(), ends.target, draft.after, draft.store)};
    for (const Dim dim : phase.held) {
      if (extents[dim] > 1) continue;
      for (Form* form : all_forms(phase)) form->substitute(dim, {});
    }
    std::erase_if(phase.held, [&](Dim dim) { return extents[dim] == 1; });
    pass.phases.push_back(std::move(phase));
  }
  return pass;
}

// Two free dimensions that every index map reads as one number become one, which gives tiles longer runs to cut from.
void merge_free_dims(Pass& pass, const Dims& unmerged) {
  std::vector<Form*> forms;
  for (Phase& phase : pass.phases) std::ranges::copy(all_forms(phase), std::back_inserter(forms));
  const auto remove = [&](Dim dim) {
    for (Form* form : forms) form->substitute(dim, {});
    std::erase(pass.free, dim);
  };
  const auto stays = [&](Dim dim) { return dim == pass.counted || contains(unmerged, dim); };
  const Dims candidates = in_memory_order(pass.free, pass.store().order);
  for (const Dim high : candidates) {
    if (stays(high)) continue;
    const auto low = std::ranges::find_if(pass.free, [&](Dim dim) {
      return dim != high && !stays(dim) && std::ranges::all_of(forms, [&](const Form* form) {
               return form->weight(high) == form->weight(dim) * pass.extents[dim];
             });
    });
    if (low != pass.free.end()) pass.extents[*low] *= pass.extents[high];
    if (low != pass.free.end() || pass.extents[high] == 1) remove(high);
  }
}

}  // namespace

Dims Pass::coupled() const {
  Dims dims;
  for (const Phase& phase : phases) dims.insert(dims.end(), phase.coupled.begin(), phase.coupled.end());
  return dims;
}

// A last phase that only copies a hand-off needs no room of its own.
std::int64_t Pass::line_elements() const {
  std::int64_t most = 1;
  for (const Phase& phase : phases) {
    if (const Access& load = phase.load; load.buffer == Buffer::tile) {
      most = std::max(most, load.format.layout == Layout::real ? (load.reals + 1) / 2 : load.reals);
    }
    if (phases.size() > 1 && &phase == &phases.back() && phase.steps.empty()) continue;
    most = std::max(most, algebra::size_of(phase.coupled, extents) * algebra::size_of(phase.held, extents));
  }
  return most;
}

Pass fuse(std::span<const Step> steps, const Extents& extents, std::optional<Dim> counted, const Ends& ends) {
  std::vector<Draft> drafts = draft_phases(steps, ends.source.dims, extents);
  Pass pass = assemble(drafts, extents, free_dims(drafts), counted, ends);
  if (pass.line_elements() <= ends.longest_reordered && stores_scraps(drafts.back(), pass.free, extents, ends.target)) {
    const Dims handed = drafts.back().after;
    drafts.emplace_back(handed);
    Pass reordered = assemble(drafts, extents, pass.free, counted, ends);
    if (reordered.line_elements() <= ends.longest_reordered) {
      pass = std::move(reordered);
    } else {
      drafts.pop_back();
    }
  }
  if (ends.share_memory) {
    pass.is_safe = is_safe_in_place({ends.source, drafts.front().load}, {ends.target, drafts.back().store}, pass.free,
                                    counted, extents);
    const bool is_irregular =
        drafts.front().unfolds || drafts.front().folds || ends.source.offset != ends.target.offset;
    pass.needs_barrier = drafts.size() == 1 && is_irregular && !pass.coupled().empty();
  }
  pass.slabs = slab_dims(drafts, pass.free);
  merge_free_dims(pass, ends.unmerged);
  return pass;
}

}  // namespace loomfft::plan
