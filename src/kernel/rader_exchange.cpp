#include "kernel/rader_exchange.hpp"

#include "kernel/colouring.hpp"
#include "kernel/index_table.hpp"

namespace loomfft::kernel {
namespace {

using Indices = std::vector<std::int64_t>;

// Goes through a stage's elements in the order of an index table, and numbers the accesses of `banks` threads.
template <class Visit>
void walk(const plan::ScheduledPhase& phase, std::size_t stage, Dims lanes, int banks, const Visit& visit) {
  const std::int64_t butterflies = algebra::size_of(lanes, phase.extents);
  if (const std::optional<Dim> digit = phase.stages[stage].digit) lanes.push_back(*digit);
  Indices index(phase.extents.size());
  std::int64_t i = 0;
  do {
    visit(index, i / butterflies * ceil_div(butterflies, banks) + i % butterflies / banks);
    ++i;
  } while (algebra::advance(index, lanes, phase.extents));
}

}  // namespace

RaderExchange::RaderExchange(const TileWork& work, const Constants& constants)
    : SharedExchange(work),
      constants_(constants),
      rader_(*work.phase.rader),
      prime_(work.phase.extents[rader_.prime]),
      length_(algebra::size_of(rader_.digits, work.phase.extents)),
      powers_(algebra::generator_powers(prime_)),
      line_(Form::of_digits(algebra::reversed(work.phase.beside_rader()), work.phase.extents)) {}

Shares RaderExchange::deal(std::size_t stage) const {
  const plan::ScheduledPhase& phase = work().phase;
  Shares shares = SharedExchange::deal(stage);
  const bool is_last = stage + 1 == phase.stages.size();
  if ((stage == 0 && !phase.load.permutes) || (is_last && !phase.store.permutes)) {
    for (Share& share : deal_in_order(work(), std::nullopt, phase.beside_rader())) shares.push_back(std::move(share));
  }
  return shares;
}

void RaderExchange::receive(std::size_t stage, Share& share) {
  if (share.butterfly.digit) return SharedExchange::receive(stage, share);
  share.values = {work().shared.load(slots() + share.butterfly.position(line_), plane())};
}

void RaderExchange::send(Share& share) {
  if (share.butterfly.digit) return SharedExchange::send(share);
  work().shared.store(slots() + share.butterfly.position(line_), plane(), share.values.front());
  share.values.clear();
}

Value RaderExchange::trade_index_zero(const Share& share, const ir::Condition& has_first_bin) {
  const ir::Index slot = slots() + share.butterfly.position(line_);
  const Value first = work().shared.load(slot, plane(), has_first_bin);
  work().shared.store(slot, plane(), first + share.values.front(), has_first_bin);
  return first;
}

std::int64_t RaderExchange::index_at(const Indices& index_by_dim) const {
  const std::int64_t exponent = rader_.exponent.at(index_by_dim) % length_;
  return exponent < prime_ - 1 ? powers_[exponent] : prime_;
}

Locate RaderExchange::along_prime(std::size_t stage) const {
  const plan::ScheduledPhase& phase = work().phase;
  Dims lanes = phase.lanes(stage);
  std::erase_if(lanes, [&](Dim dim) { return !algebra::contains(rader_.digits, dim); });
  Indices indices;
  walk(phase, stage, lanes, 1, [&](const Indices& at, std::int64_t /*access*/) { indices.push_back(index_at(at)); });
  return [locate = index_table(work(), constants_, phase.stages[stage], lanes, rader_.prime, indices)](
             const Butterfly& butterfly, const ir::Condition& exists) {
    return butterfly.digit ? locate(butterfly, exists) : butterfly;
  };
}

RaderExchange::Handoff RaderExchange::meet(std::size_t stage, const TileWork& neighbour, std::size_t its_stage) const {
  const plan::ScheduledPhase& phase = work().phase;
  const int banks = row_elements(work().limits, work().shared.slot_bytes());
  const auto element = [&](const Indices& at, std::int64_t index) { return line_.at(at) * (prime_ - 1) + index - 1; };
  const auto for_own = [&](const auto& visit) { walk(phase, stage, phase.lanes(stage), banks, visit); };
  const auto for_neighbours = [&](const auto& visit) {
    walk(neighbour.phase, its_stage, neighbour.phase.lanes(its_stage), banks, visit);
  };

  std::vector<Accesses> elements(phase.set_aside() * (prime_ - 1));
  std::vector<Pinned> pinned;
  for_neighbours([&](const Indices& at, std::int64_t access) {
    if (at[rader_.prime] == 0) return pinned.push_back({access, slots() + line_.at(at)});
    elements[element(at, at[rader_.prime])].first = access;
  });
  for_own([&](const Indices& at, std::int64_t access) {
    if (const std::int64_t index = index_at(at); index < prime_) elements[element(at, index)].second = access;
  });
  const Indices slot_of = colour_slots(elements, pinned, banks, slots());
  const auto slot_at = [&](const Indices& at, std::int64_t index) {
    if (index == prime_) return plan::most_looked_up;
    return index == 0 ? slots() + line_.at(at) : slot_of[element(at, index)];
  };
  Indices own;
  Indices neighbours;
  for_own([&](const Indices& at, std::int64_t /*access*/) { own.push_back(slot_at(at, index_at(at))); });
  for_neighbours(
      [&](const Indices& at, std::int64_t /*access*/) { neighbours.push_back(slot_at(at, at[rader_.prime])); });

  const auto load = [this](const plan::Move& move, const Butterfly& butterfly, std::int64_t i,
                           const ir::Condition& exists) {
    const Value value = work().shared.load(butterfly.at(move.offset, i), plane(), exists);
    return Port::Reals{value.re, value.im};
  };
  const auto store = [this](const plan::Move& move, const Butterfly& butterfly, std::int64_t i,
                            const Port::Reals& reals, const ir::Condition& exists) {
    work().shared.store(butterfly.at(move.offset, i), plane(), {reals[0], reals[1]}, exists);
  };
  const Dim slot = *(stage == 0 ? phase.load : phase.store).looked_up;
  return {Port{load, store}, index_table(work(), constants_, phase.stages[stage], phase.lanes(stage), slot, own),
          index_table(neighbour, constants_, neighbour.phase.stages[its_stage], neighbour.phase.lanes(its_stage), slot,
                      neighbours)};
}

}  // namespace loomfft::kernel
