#include "kernel/stages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/overloaded.hpp"

namespace loomfft::kernel {
namespace {

void look_up(const algebra::Lookup& lookup, Exchange& exchange, Maps& maps, Share& share) {
  const bool is_raders = lookup.table.kind == algebra::Table::Kind::rader_spectrum;
  const Value first =
      is_raders ? exchange.trade_index_zero(share, share.butterfly.position(lookup.index) < 1) : Value{0, 0};
  maps.apply(lookup, share.butterfly, share.values);
  share.values.front() = share.values.front() + first;
}

void apply(const algebra::Step& step, Exchange& exchange, Maps& maps, const Expressions* expressions, Share& share) {
  std::visit(Overloaded{
                 [&](const algebra::Dft& dft) { butterfly(share.values, dft.inverse); },
                 [&](const algebra::Remap&) {},  // phases have none
                 [&](const algebra::Fold&) {},
                 [&](const algebra::Apply& map) { expressions->apply(map, share.butterfly, share.values); },
                 [&](const algebra::Scale& scale) { Maps::apply(scale, share.values); },
                 [&](const algebra::Twiddle& twiddle) { maps.apply(twiddle, share.butterfly, share.values); },
                 [&](const algebra::Lookup& lookup) { look_up(lookup, exchange, maps, share); },
             },
             step);
}

std::string describe(const plan::ScheduledPhase& phase, std::size_t stage) {
  const bool is_last = stage + 1 == phase.stages.size();
  std::vector<std::string> parts{stage > 0                                 ? "Receive"
                                 : phase.load.buffer == plan::Buffer::tile ? "Take over"
                                                                           : "Load"};
  for (const algebra::Step& step : phase.stages[stage].steps) parts.push_back(algebra::describe(step, phase.extents));
  parts.emplace_back(!is_last ? "send." : phase.store.buffer == plan::Buffer::tile ? "hand off." : "store.");
  return fmt::format("{}", fmt::join(parts, ", "));
}

// A compiler moves no load of a table above a store, so each round of a short last stage would wait for its own. These
// many take no more registers than a typical butterfly.
std::size_t rounds_before_a_store(const TileWork& work) {
  constexpr std::int64_t most_elements = 8;
  if (work.phase.load.buffer != plan::Buffer::tile || work.phase.stages.size() > 1) return 1;
  const std::vector<algebra::Step>& steps = work.phase.stages.back().steps;
  if (std::ranges::none_of(steps, algebra::is<algebra::Twiddle>)) return 1;
  return std::max<std::int64_t>(most_elements / work.phase.radix(work.phase.stages.back()), 1);
}

}  // namespace

void where(const TileWork& work, const ir::Condition& condition, std::span<Share> shares,
           const std::function<void()>& body) {
  const auto flattened = [&] {
    std::vector<ir::Real> parts;
    for (const Share& share : shares) {
      for (const Value& value : share.values) parts.insert(parts.end(), {value.re, value.im});
    }
    return parts;
  };
  std::vector<ir::Real> carried = flattened();
  work.builder.when(condition, carried, work.real, [&] {
    body();
    carried = flattened();
  });
  auto part = carried.begin();
  for (Share& share : shares) {
    for (Value& value : share.values) value = {*part++, *part++};
  }
}

void write_stages(const TileWork& work, Exchange& exchange, Maps& maps, const Ends& ends,
                  const Expressions* expressions) {
  const std::vector<plan::Stage>& stages = work.phase.stages;
  Shares previous;
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    work.builder.comment(describe(work.phase, stage));
    Shares shares = exchange.deal(stage);
    if (stage > 0) exchange.move(stage, previous, shares);
    if (stage == 0 && ends.load_all) ends.load_all(shares);

    const auto compute = [&](Share& share) {
      if (stage > 0) exchange.receive(stage, share);
      if (stage == 0 && ends.load) ends.load(share);
      const bool is_set_aside = share.butterfly.digit != stages[stage].digit;
      for (const algebra::Step& step : stages[stage].steps) {
        if (is_set_aside && !std::holds_alternative<algebra::Scale>(step)) continue;
        apply(step, exchange, maps, expressions, share);
      }
    };
    const bool waits = work.phase.waits_in(stage);
    const bool is_last = stage + 1 == stages.size();
    const std::size_t at_once = waits ? shares.size() : is_last ? rounds_before_a_store(work) : 1;
    const bool computes_ahead = waits || at_once > 1;
    for (std::size_t round = 0; round < shares.size(); ++round) {
      if (computes_ahead && round % at_once == 0) {
        for (Share& share : std::span(shares).subspan(round, std::min(at_once, shares.size() - round))) {
          share.values.assign(share.butterfly.size(), {0, 0});
          where(work, share.exists, {&share, 1}, [&] {
            share.values.clear();
            compute(share);
          });
        }
        if (waits) work.builder.barrier();
      }
      Share& share = shares[round];
      where(work, share.exists, {&share, 1}, [&] {
        if (!computes_ahead) compute(share);
        if (!is_last) return exchange.send(share);
        ends.store(share, round, shares.size());
        share.values.clear();
      });
    }
    previous = std::move(shares);
  }
}

}  // namespace loomfft::kernel
