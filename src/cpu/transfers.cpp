#include "cpu/transfers.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "core/error.hpp"

namespace loomfft::cpu {
namespace {

using algebra::Bound;
using algebra::Gain;
using plan::Move;

constexpr Gain vanishing{0};

// The same move, as several in which a part is either zero throughout or nowhere.
void add_even_moves(Move move, std::vector<Move>& moves) {
  for (std::size_t i = 0; i < move.parts.size(); ++i) {
    for (const Bound& bound : std::exchange(move.parts[i].is_nonzero, {})) {
      ensure(bound.limit != Bound::launch_count, "what is zero does not depend on the batch count");
      Move outside = move;
      outside.bounds.push_back(algebra::at_least(bound.index, bound.limit));
      outside.parts[i].gain = vanishing;
      add_even_moves(std::move(outside), moves);
      move.bounds.push_back(bound);
    }
  }
  moves.push_back(std::move(move));
}

// One or two reals of each element, which move together.
struct Piece {
  std::vector<Slot> slots;     // of the first
  std::vector<Gain> gains{};   // of each
  std::vector<Copy> copies{};  // several only for an expression of a split array
  std::optional<Evaluation> evaluation{};

  [[nodiscard]] int reals() const { return static_cast<int>(gains.size()); }
  [[nodiscard]] bool is_plain() const {
    return std::ranges::all_of(gains, [](Gain gain) { return gain == Gain(); });
  }
};

std::vector<Slot> shifted(std::vector<Slot> slots, Slot distance) {
  for (Slot& slot : slots) slot += distance;
  return slots;
}

bool are_neighbours(std::span<const Move::Part> parts) {
  return parts.size() == 2 && parts[0].plane == parts[1].plane && parts[1].displacement == parts[0].displacement + 1;
}

Piece piece_of(const plan::Access& access, std::span<const Move::Part> parts, const Positions& positions,
               const Positions::Reached& reached) {
  Piece piece{shifted(reached.slots, parts[0].part)};
  for (const Move::Part& part : parts) piece.gains.push_back(part.gain);
  const int reals = are_neighbours(parts) ? 2 : 1;
  for (int i = 0; i < piece.reals(); i += reals) {
    if (parts[i].plane == Move::Part::absent) continue;
    Copy copy{access.format.storage, parts[i].plane, reals, reached.array, shifted(piece.slots, i)};
    copy.array.offset.grid = copy.array.offset.grid + parts[i].displacement;
    piece.copies.push_back(std::move(copy));
  }
  if (access.apply) {
    piece.evaluation =
        positions.evaluation(*access.apply->expression, parts[0].index, reached, parts[0].part, piece.reals());
  }
  return piece;
}

std::vector<Piece> pieces_of(const plan::Access& access, const Positions& positions, bool is_load) {
  const Expression* expression = access.apply ? access.apply->expression.get() : nullptr;
  const bool needs_both = expression != nullptr && expression->has_complex_side();
  std::vector<Move> moves;
  for (const Move& move : access.moves) add_even_moves(move, moves);
  std::vector<Piece> pieces;
  for (Move& move : moves) {
    std::vector<Move::Part>& parts = move.parts;
    ensure(!needs_both || parts.size() == 2, "a complex expression moves whole elements");
    if (is_load && !needs_both) std::erase_if(parts, [](const Move::Part& part) { return part.gain == vanishing; });
    const Positions::Reached reached = positions.reached(move.offset, move.bounds);
    if (reached.slots.empty()) continue;
    const std::size_t reals = (expression != nullptr ? needs_both : are_neighbours(parts)) ? 2 : 1;
    for (std::size_t i = 0; i < parts.size(); i += reals) {
      pieces.push_back(piece_of(access, std::span(parts).subspan(i, reals), positions, reached));
    }
  }
  return pieces;
}

// Which slots of a phase have a value so far.
class Filled {
 public:
  explicit Filled(const Positions& positions)
      : first_(positions.first()),
        slots_(positions.slots(positions.digits())),
        is_filled_(slots_.back() + 2 - first_) {}

  [[nodiscard]] bool has(Slot slot) const { return is_filled_[slot - first_] != 0; }
  void add(Slot slot) { is_filled_[slot - first_] = 1; }

  void clear_the_rest(Clear& clear) const {
    for (const Slot real : slots_) {
      if (!has(real)) clear.slots.push_back(real);
      if (!has(real + 1)) clear.slots.push_back(real + 1);
    }
  }

 private:
  Slot first_;
  std::vector<Slot> slots_;
  std::vector<char> is_filled_;
};

// Leaves the piece's gains, times `scale`, to its copy.
void move_gains(Piece& piece, DoubleDouble scale) {
  for (int real = 0; real < piece.reals(); ++real) {
    piece.copies.front().gains[real] = (std::exchange(piece.gains[real], Gain()).value() * scale).high;
  }
}

bool vanishes(const Piece& piece) { return std::ranges::count(piece.gains, vanishing) > 0; }

// Calls visit(place, slot, gain) for each real of a hand-off's access. Places number the reals of both planes.
template <class Visit>
void for_each_real(const plan::Access& access, const Positions& positions, bool is_load, const Visit& visit) {
  ensure(!access.apply, "a hand-off has no expression");
  for (const Piece& piece : pieces_of(access, positions, is_load)) {
    const Copy& copy = piece.copies.front();
    const Walk& offset = copy.array.offset;
    ensure(copy.array.limits.empty() && offset.grid.terms().empty() && offset.per_lane == 0,
           "a hand-off is the same in every lane and tile");
    for (std::size_t i = 0; i < copy.slots.size(); ++i) {
      for (int real = 0; real < copy.reals; ++real) {
        const std::int64_t index = offset.grid.constant() + offset.within[i] + real;
        ensure(index >= 0, "a hand-off starts at zero");
        visit(static_cast<std::size_t>(2 * index + copy.plane), copy.slots[i] + real, piece.gains[real]);
      }
    }
  }
}

}  // namespace

bool has_gains(const plan::Access& access, Precision precision) {
  return !is_twofold(precision) && !access.apply && access.format.storage == native_storage(precision);
}

void add_load(const plan::Access& load, const Positions& positions, Slot spare, TileCode& code) {
  Filled filled(positions);
  Clear clear;
  std::vector<Loop> loops;
  for (Piece& piece : pieces_of(load, positions, true)) {
    const bool adds = std::ranges::any_of(
        piece.slots, [&, last = piece.reals() - 1](Slot slot) { return filled.has(slot) || filled.has(slot + last); });
    // A real that only the expression needs must not reach the tile.
    const Slot shift = adds || vanishes(piece) ? spare : 0;
    if (has_gains(load, code.precision)) move_gains(piece, 1);
    for (Copy& copy : piece.copies) {
      copy.slots = shifted(std::move(copy.slots), shift);
      loops.emplace_back(Load{std::move(copy)});
    }
    if (piece.evaluation) {
      piece.evaluation->slots = shifted(piece.slots, shift);
      loops.emplace_back(std::move(*piece.evaluation));
    }
    for (int real = 0; real < piece.reals(); ++real) {
      const Gain gain = piece.gains[real];
      if (gain == vanishing) continue;
      const std::vector<Slot> to = shifted(piece.slots, real);
      for (const Slot slot : to) {
        if (adds && !filled.has(slot)) clear.slots.push_back(slot);
        filled.add(slot);
      }
      if (shift != 0 || gain != Gain()) loops.emplace_back(Forward{shifted(to, shift), to, gain.value(), adds});
    }
  }
  filled.clear_the_rest(clear);
  if (!clear.slots.empty()) code.loops.emplace_back(std::move(clear));
  std::ranges::move(loops, std::back_inserter(code.loops));
}

void add_store(const plan::Access& store, DoubleDouble scale, const Positions& positions, Slot spare, TileCode& code) {
  std::vector<Piece> pieces = pieces_of(store, positions, false);
  std::stable_partition(pieces.begin(), pieces.end(), vanishes);  // so that the others' copies are side by side
  std::vector<Loop> loops;
  for (Piece& piece : pieces) {
    if (has_gains(store, code.precision) && !vanishes(piece)) move_gains(piece, scale);
    // The tile stays as it is, since another piece may store the same elements.
    const Slot shift = !piece.is_plain() || piece.evaluation ? spare : 0;
    if (!piece.is_plain()) {
      for (int real = 0; real < piece.reals(); ++real) {
        const std::vector<Slot> to = shifted(piece.slots, spare + real);
        const Gain gain = piece.gains[real];
        loops.push_back(gain == vanishing ? Loop(Clear{to})
                                          : Forward{shifted(piece.slots, real), to, gain.value() * scale});
      }
    }
    if (piece.evaluation) {
      if (piece.is_plain()) {
        piece.evaluation->distance = spare;
      } else {
        piece.evaluation->slots = shifted(piece.slots, spare);
      }
      loops.emplace_back(std::move(*piece.evaluation));
    }
    for (Copy& copy : piece.copies) {
      copy.slots = shifted(std::move(copy.slots), shift);
      loops.emplace_back(Store{std::move(copy)});
    }
  }
  std::ranges::move(loops, std::back_inserter(code.loops));
}

void add_hand_off(const plan::Access& store, const Positions& from, const plan::Access& load, const Positions& to,
                  std::vector<Loop>& loops) {
  struct Source {
    Slot slot = -1;
    Gain gain{};
  };
  std::vector<Source> sources;
  for_each_real(store, from, false, [&](std::size_t place, Slot slot, Gain gain) {
    if (place >= sources.size()) sources.resize(2 * place + 1);
    sources[place] = {slot, gain};
  });

  Filled filled(to);
  std::map<std::tuple<bool, int, int>, Forward> forwards;  // those that add come last
  for_each_real(load, to, true, [&](std::size_t place, Slot slot, Gain load_gain) {
    ensure(place < sources.size() && sources[place].slot >= 0, "a hand-off is stored before it is loaded");
    if (sources[place].gain == vanishing) return;
    const Gain gain = sources[place].gain * load_gain;
    const bool adds = filled.has(slot);
    Forward& forward = forwards[{adds, gain.sign, gain.root_twos}];
    if (forward.to.empty()) forward = {.gain = gain.value(), .adds = adds};
    forward.from.push_back(sources[place].slot);
    forward.to.push_back(slot);
    filled.add(slot);
  });
  for (auto& [key, forward] : forwards) loops.emplace_back(std::move(forward));
  Clear clear;
  filled.clear_the_rest(clear);
  if (!clear.slots.empty()) loops.emplace_back(std::move(clear));
}

}  // namespace loomfft::cpu
