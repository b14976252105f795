#include "kernel/handoff.hpp"

#include <limits>

#include "kernel/banks.hpp"

namespace loomfft::kernel {
namespace {

using plan::Move;

struct Padding {
  Form line;  // its number in the tile
  std::int64_t per_row = 0;
  std::int64_t pitch = 0;  // from one line to the next

  [[nodiscard]] Form slot(const Move& move) const { return move.offset + per_row * move.row + pitch * line; }
};

Padding best_padding(const TileWork& writer, const TileWork& reader, const plan::Schedule& schedule) {
  const plan::Access& array = reader.phase.load;
  const std::int64_t lines = algebra::size_of(schedule.lines, schedule.extents);
  const std::int64_t rows = array.reals / array.row_length;
  const int banks = row_elements(reader.limits, reader.shared.slot_bytes());
  const std::int64_t room = room_for(schedule.exchanged_elements(), bytes_of(pair_of(reader.real)),
                                     reader.tiling.resident_groups, reader.limits) *
                            (array.format.layout == Layout::real ? 2 : 1);
  const Dims written = writer.phase.lanes(writer.phase.stages.size() - 1);
  const Dims read = reader.phase.lanes(0);

  Padding trial{Form::of_digits(algebra::reversed(schedule.lines), schedule.extents)};
  Padding best;
  double fewest = std::numeric_limits<double>::infinity();
  for (trial.per_row = 0; trial.per_row < (rows > 1 ? banks : 1) && fewest > 2; ++trial.per_row) {
    for (int per_line = 0; per_line < (lines > 1 ? banks : 1) && fewest > 2; ++per_line) {
      trial.pitch = array.reals + trial.per_row * (rows - 1) + per_line;
      if (trial.pitch * lines > room) break;
      const double turns = bank_turns(schedule.extents, written, trial.slot(writer.phase.store.moves.front()), banks) +
                           bank_turns(schedule.extents, read, trial.slot(array.moves.front()), banks);
      if (turns < fewest) std::tie(fewest, best) = std::pair(turns, trial);
    }
  }
  return best;
}

}  // namespace

Port make_handoff(const TileWork& writer, const TileWork& reader, const plan::Schedule& schedule) {
  const Padding padding = best_padding(writer, reader, schedule);
  const std::int64_t plane = padding.pitch * algebra::size_of(schedule.lines, schedule.extents);
  TileMemory& shared = reader.shared;
  shared.reserve(plane, reader.phase.load.format.layout == Layout::real ? 1 : 2);
  const auto place_of = [plane](const Move::Part& part) { return part.displacement + part.plane * plane; };

  const auto load = [=, &shared](const Move& move, const Butterfly& butterfly, std::int64_t i,
                                 const ir::Condition& exists) {
    const ir::Index slot = butterfly.at(padding.slot(move), i);
    if (shared.holds_pairs()) {
      const Value value = shared.load(slot, plane, exists);
      return Port::Reals{value.re, value.im};
    }
    Port::Reals reals;
    for (std::size_t j = 0; j < move.parts.size(); ++j) {
      reals[j] = shared.load_real(slot + place_of(move.parts[j]), exists);
    }
    return reals;
  };
  const auto store = [=, &shared](const Move& move, const Butterfly& butterfly, std::int64_t i,
                                  const Port::Reals& reals, const ir::Condition& exists) {
    const ir::Index slot = butterfly.at(padding.slot(move), i);
    if (shared.holds_pairs()) return shared.store(slot, plane, {reals[0], reals[1]}, exists);
    for (std::size_t j = 0; j < move.parts.size(); ++j) {
      shared.store_real(slot + place_of(move.parts[j]), reals[j], exists);
    }
  };
  return {load, store};
}

}  // namespace loomfft::kernel
