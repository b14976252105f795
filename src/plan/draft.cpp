#include "plan/draft.hpp"

#include "core/error.hpp"

namespace loomfft::plan {
namespace {

using algebra::contains;
using algebra::Fold;
using algebra::Remap;
using algebra::size_of;
using Values = std::map<Dim, Form>;

Bounds substituted(Bounds bounds, const Values& values) {
  for (Bound& bound : bounds) bound.index.substitute(values);
  return bounds;
}

Piece substituted(Piece piece, const Values& values) {
  for (auto& [dim, index] : piece.index) index.substitute(values);
  piece.where = substituted(std::move(piece.where), values);
  piece.is_nonzero = substituted(std::move(piece.is_nonzero), values);
  return piece;
}

}  // namespace

Draft::Draft(const Dims& dims) : before(dims), after(dims), loose(dims), load{Piece::identity(dims)}, store(load) {}

bool Draft::join(Step step, const Extents& extents) {
  if (const auto* remap = std::get_if<Remap>(&step)) return refine(*remap, extents) || coarsen(*remap, extents);
  if (const auto* its = std::get_if<Fold>(&step)) {
    if (its->unfolds) return unfold(*its, extents);
    fold(*its, extents);
    return true;
  }
  if (folds && !std::holds_alternative<algebra::Scale>(step)) return false;
  if (const auto* dft = std::get_if<algebra::Dft>(&step)) {
    if (extents[dft->dim] == 1) return has_paused_ = true;
    if (!is_own(dft->dim)) return false;
    if (std::erase(loose, dft->dim) > 0) coupled.push_back(dft->dim);
  }
  for (Form* form : forms_of(step)) form->substitute(store.front().index);
  if (auto* apply = std::get_if<algebra::Apply>(&step)) apply->bounds = store.front().where;  // what was cropped
  steps.push_back(std::move(step));
  return true;
}

bool Draft::is_own(Dim dim) const { return !folds && store.front().index.at(dim) == Form(dim); }

// The step replaces some of the phase's own dimensions.
void Draft::rename(const Step& step) {
  const Dims old = after;
  after = dims_after(after, step);
  loose = dims_after(loose, step);
  std::erase_if(store.front().index, [&](const auto& entry) { return !contains(after, entry.first); });
  for (const Dim dim : after) {
    if (!contains(old, dim)) store.front().index[dim] = Form(dim);
  }
}

bool Draft::refine(const Remap& remap, const Extents& extents) {
  const Dim dim = remap.from.front();
  if (remap.from.size() > 1 || !contains(loose, dim) || !is_own(dim) || size_of(remap.to, extents) < extents[dim]) {
    return false;
  }
  const Form number = Form::of_digits(remap.to, extents);
  for (Piece& piece : load) {
    piece = substituted(piece, {{dim, number}});
    if (size_of(remap.to, extents) > extents[dim]) piece.where.push_back({number, extents[dim]});
  }
  for (Step& step : steps) {
    for (Form* form : forms_of(step)) form->substitute(dim, number);
    auto* apply = std::get_if<algebra::Apply>(&step);
    if (apply != nullptr && size_of(remap.to, extents) > extents[dim]) apply->bounds.push_back({number, extents[dim]});
  }
  rename(remap);
  return true;
}

bool Draft::coarsen(const Remap& remap, const Extents& extents) {
  const Dim dim = remap.to.front();
  if (remap.to.size() > 1 || size_of(remap.from, extents) < extents[dim]) return false;
  for (Piece& piece : store) {
    Form number = Form::of_digits(remap.from, extents);
    number.substitute(piece.index);
    if (size_of(remap.from, extents) > extents[dim]) piece.where.push_back({number, extents[dim]});
    for (const Dim old : remap.from) piece.index.erase(old);
    piece.index[dim] = number;
  }
  after = dims_after(after, remap);
  return true;
}

bool Draft::unfold(const Fold& fold, const Extents& extents) {
  if (!steps.empty() || has_paused_ || folds || store.front().index != Piece::identity(after).index) return false;
  std::vector<Piece> pieces;
  for (const Piece& outer : load) {
    for (const Fold::Piece& inner : fold.pieces) {
      Values values;
      for (std::size_t i = 0; i < fold.narrow.size(); ++i) values[fold.narrow[i]] = inner.index[i];
      Piece piece = substituted(outer, values);
      piece = {piece.index, piece.where + inner.where, piece.is_nonzero + inner.is_nonzero, piece.gain * inner.gain};
      if (piece.simplify(extents)) pieces.push_back(std::move(piece));
    }
  }
  load = std::move(pieces);
  rename(fold);
  unfolds = true;
  return true;
}

void Draft::fold(const Fold& fold, const Extents& extents) {
  std::vector<Piece> pieces;
  for (const Piece& inner : store) {
    for (const Fold::Piece& outer : fold.pieces) {
      Piece piece{inner.index, inner.where + substituted(outer.where + outer.is_original, inner.index),
                  inner.is_nonzero + substituted(outer.is_nonzero, inner.index), inner.gain * outer.gain.reciprocal()};
      for (const Dim dim : fold.wide) piece.index.erase(dim);
      for (std::size_t i = 0; i < fold.narrow.size(); ++i) {
        (piece.index[fold.narrow[i]] = outer.index[i]).substitute(inner.index);
      }
      if (piece.simplify(extents)) pieces.push_back(std::move(piece));
    }
  }
  store = std::move(pieces);
  after = dims_after(after, fold);
  folds = true;
}

std::vector<Draft> draft_phases(std::span<const Step> steps, const Dims& dims, const Extents& extents) {
  std::vector<Draft> drafts{Draft(dims)};
  for (const Step& step : steps) {
    if (drafts.back().join(step, extents)) continue;
    const Dims handed = drafts.back().after;
    drafts.emplace_back(handed);
    ensure(drafts.back().join(step, extents), "any step can start a phase");
  }
  return drafts;
}

}  // namespace loomfft::plan
