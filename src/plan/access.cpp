#include "plan/access.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/numbers.hpp"

namespace loomfft::plan {
namespace {

using algebra::part;

// So 2 m < 8 and 2 m + 1 < 8 are seen to be the same, and the two reals of a pair can share a move.
void divide_by_common_weight(Bound& bound) {
  std::int64_t common = 0;
  for (const Form::Term& term : bound.index.terms()) common = std::gcd(common, term.weight);
  if (common <= 1) return;
  Form index = Form::of_constant(floor_div(bound.index.constant() - bound.limit, common));
  for (const Form::Term& term : bound.index.terms()) index.add(term.dim, term.weight / common);
  bound = {index};
}

// Returns false, and keeps that bound alone, if one never holds.
bool simplify(Bounds& bounds, const Extents& extents) {
  const auto never_holds = [&](const Bound& bound) { return bound.index.smallest(extents) >= bound.limit; };
  if (std::ranges::any_of(bounds, never_holds)) {
    bounds = {algebra::never()};
    return false;
  }
  std::erase_if(bounds, [&](const Bound& bound) { return bound.index.largest(extents) < bound.limit; });
  for (Bound& bound : bounds) divide_by_common_weight(bound);
  return true;
}

// The imaginary part joins the real part's move, if they differ only by a displacement.
void add_move(Move move, std::vector<Move>& moves) {
  const auto partner = std::ranges::find_if(moves, [&](const Move& other) {
    return other.parts.size() == 1 && other.parts.front().part < move.parts.front().part &&
           other.offset.terms() == move.offset.terms() && other.row == move.row && other.bounds == move.bounds;
  });
  if (partner == moves.end()) return moves.push_back(std::move(move));
  partner->parts.push_back(move.parts.front());
  partner->parts.back().displacement = move.offset.constant() - partner->offset.constant();
}

Access lower(const Array& array, const Form& row, const std::vector<Piece>& pieces, const Dims& dims,
             const Extents& extents) {
  Access access{array.buffer, array.format};
  if (array.apply) access.apply = {array.apply->expression};
  const bool lacks_part = array.format.layout == Layout::real && algebra::contains(array.dims, part);
  for (int which = 0; which < (algebra::contains(dims, part) ? 2 : 1); ++which) {
    const Form constant = Form::of_constant(which);
    for (const Piece& whole : pieces) {
      for (int plane = 0; plane < (array.format.layout == Layout::split ? 2 : 1); ++plane) {
        Piece piece = whole;
        if (array.format.layout == Layout::split) {
          piece.where.push_back(plane == 0 ? below(piece.index.at(part), 1) : at_least(piece.index.at(part), 1));
        }
        for (auto& [dim, index] : piece.index) index.substitute(part, constant);
        for (Bound& bound : piece.where) bound.index.substitute(part, constant);
        for (Bound& bound : piece.is_nonzero) bound.index.substitute(part, constant);
        if (!piece.simplify(extents)) continue;
        Move move{array.offset, row, piece.where, {{which, plane, 0, piece.gain, piece.is_nonzero}}};
        move.offset.substitute(piece.index);
        move.row.substitute(piece.index);
        Move::Part& its = move.parts.front();
        if (lacks_part && which == 1) its.plane = Move::Part::absent;
        if (array.apply) its.index = array.apply->index;
        for (Form& index : its.index) index.substitute(piece.index);
        add_move(std::move(move), access.moves);
      }
    }
  }
  access.order = access.moves.front().offset;
  access.reals = algebra::size_of(array.dims, extents) / (lacks_part ? 2 : 1);
  return access;
}

}  // namespace

bool Move::is_aligned_pair() const {
  return parts.size() == 2 && parts[0].plane == parts[1].plane && parts[1].displacement == 1 &&
         offset.constant() % 2 == 0 &&
         std::ranges::all_of(offset.terms(), [](const Form::Term& term) { return term.weight % 2 == 0; });
}

std::vector<Form*> Access::forms() {
  std::vector<Form*> all{&order};
  for (Move& move : moves) {
    all.insert(all.end(), {&move.offset, &move.row});
    for (Bound& bound : move.bounds) all.push_back(&bound.index);
    for (Move::Part& its : move.parts) {
      for (Bound& bound : its.is_nonzero) all.push_back(&bound.index);
      for (Form& index : its.index) all.push_back(&index);
    }
  }
  return all;
}

void Access::substitute(Dim dim, const Form& value) {
  for (Form* form : forms()) form->substitute(dim, value);
}

Piece Piece::identity(const Dims& dims) {
  Piece piece;
  for (const Dim dim : dims) piece.index[dim] = Form(dim);
  return piece;
}

bool Piece::simplify(const Extents& extents) {
  plan::simplify(is_nonzero, extents);
  return plan::simplify(where, extents);
}

Access access_to(const Array& array, const std::vector<Piece>& pieces, const Dims& dims, const Extents& extents) {
  return lower(array, {}, pieces, dims, extents);
}

Access access_to_handoff(const Dims& held, const std::vector<Piece>& pieces, const Dims& dims, const Extents& extents) {
  Array array{Buffer::tile, {.layout = algebra::contains(held, part) ? Layout::split : Layout::real}};
  std::ranges::copy_if(held, std::back_inserter(array.dims), [&](Dim dim) { return dim != part && extents[dim] > 1; });
  array.offset = Form::of_digits(array.dims, extents);
  Dims outer = array.dims;
  if (!outer.empty()) outer.pop_back();
  Access access = lower(array, Form::of_digits(outer, extents), pieces, dims, extents);
  access.row_length = access.reals / algebra::size_of(outer, extents);
  return access;
}

Run contiguous_run(const Access& access, const Dims& dims, const Extents& extents) {
  constexpr std::int64_t widest_turn = 4;  // reals
  const Move& first = access.moves.front();
  const std::int64_t width = first.parts.size() == 2 && first.parts.back().displacement == 1 ? 2 : 1;
  const std::int64_t step = dims.empty() ? 0 : std::abs(access.order.weight(dims.front()));
  const bool takes_turns = (access.moves.size() > 1 || first.parts.back().displacement != 0) && step > width &&
                           step <= widest_turn && first.parts.back().displacement != 1;
  const std::int64_t unit = takes_turns ? step : width;
  std::int64_t elements = 1;
  for (const Dim dim : dims) {
    if (std::abs(access.order.weight(dim)) != elements * unit) break;
    elements *= extents[dim];
  }
  return {elements * unit * bytes_of(access.format.storage), elements, unit / width};
}

Dims in_memory_order(Dims dims, const Form& offset) {
  std::ranges::sort(
      dims, {}, [&](Dim dim) { return std::pair(static_cast<std::uint64_t>(std::abs(offset.weight(dim))) - 1, dim); });
  return dims;
}

}  // namespace loomfft::plan
