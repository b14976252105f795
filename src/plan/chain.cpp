#include "plan/chain.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/error.hpp"
#include "core/numbers.hpp"

namespace loomfft::plan {
namespace {

std::int64_t lines_along(Dim dim, const Pass& pass, const Tiling& tiling) {
  return tiling.lines[std::ranges::find(pass.free, dim) - pass.free.begin()];
}

// A block is as narrow as whole tiles of every pass allow.
std::vector<Chain::Side> sides_of(const Links& links, std::span<const Tiling> tilings) {
  std::vector<Chain::Side> sides;
  const Pass& first = links.passes.front();
  for (const Dim dim : algebra::reversed(links.divided)) {
    std::int64_t width = 1;
    for (std::size_t i = 0; i < tilings.size(); ++i) {
      width = std::lcm(width, lines_along(dim, links.passes[i], tilings[i]));
    }
    const std::int64_t blocks = ceil_div(first.extents[dim], width);
    if (dim == first.counted || blocks > 1) sides.push_back({dim, width, dim == first.counted ? 1 : blocks});
  }
  return sides;
}

// Short rounds mix the passes well, but leave tickets without a tile where they do not divide a block.
std::int64_t best_rounds_per_block(const std::vector<Chain::Member>& members, int slack) {
  constexpr double per_idle_ticket = 0.3;  // of the time for a tile
  constexpr double per_long_round = 0.1;   // of the whole time, for one as long as the slack
  constexpr std::int64_t most_tickets = 64;
  std::int64_t best = 1;
  double least = std::numeric_limits<double>::infinity();
  for (std::int64_t each = std::min(most_tickets, members.front().tiles); each > 0; --each) {
    const std::int64_t rounds = ceil_div(members.front().tiles, each);
    double tiles = 0;
    double tickets = 0;
    for (const Chain::Member& member : members) {
      tiles += static_cast<double>(member.tiles);
      tickets += static_cast<double>(ceil_div(member.tiles, rounds));
    }
    const double loss =
        per_idle_ticket * (tickets * static_cast<double>(rounds) / tiles - 1) + per_long_round * tickets / (slack + 1);
    if (loss < least) std::tie(least, best) = std::pair(loss, rounds);
  }
  return best;
}

}  // namespace

bool Links::has_ring() const {
  return passes.front().counted && passes.front().load().buffer != Buffer::scratch && !passes.back().fills_scratch() &&
         std::ranges::any_of(passes, &Pass::fills_scratch);
}

double Links::least_block_bytes() const {
  double bytes = 0;
  for (const Pass& pass : std::span(passes).subspan(1)) bytes = std::max(bytes, pass.load().bytes());
  return bytes / static_cast<double>(algebra::size_of(divided, passes.front().extents));
}

std::int64_t Chain::blocks_per_step() const {
  std::int64_t count = 1;
  for (const Side& side : sides) count *= side.blocks;
  return count;
}

std::int64_t Chain::blocks(std::int64_t batch_count) const {
  return blocks_per_step() * (is_counted ? ceil_div(batch_count, sides.back().width) : 1);
}

std::int64_t Chain::tickets_per_round() const {
  std::int64_t count = 0;
  for (const Member& member : members) count += member.tickets;
  return count;
}

std::int64_t Chain::tickets(std::int64_t batch_count) const {
  return (blocks(batch_count) * rounds_per_block + members.back().lag) * tickets_per_round();
}

Chain make_chain(const Chaining& chaining, const Links& links, std::span<const Tiling> tilings,
                 std::span<const Schedule> schedules) {
  ensure(chaining.slack >= 0, "a pass does not overtake the one before it");
  Chain chain{static_cast<std::size_t>(chaining.first), sides_of(links, tilings),
              links.passes.front().counted.has_value()};
  for (std::size_t i = 0; i < schedules.size(); ++i) {
    const Schedule& schedule = schedules[i];
    Chain::Member member{schedule.inner_tiles()};
    for (const Chain::Side& side : chain.sides) {
      const Dim grid = schedule.grid_along.at(side.dim);
      member.across.push_back(side.width / lines_along(side.dim, links.passes[i], tilings[i]));
      member.tiles = member.tiles / (grid == schedule.counted ? 1 : schedule.extents[grid]) * member.across.back();
    }
    chain.members.push_back(std::move(member));
  }
  chain.rounds_per_block = best_rounds_per_block(chain.members, chaining.slack);
  for (Chain::Member& member : chain.members) member.tickets = ceil_div(member.tiles, chain.rounds_per_block);
  const std::int64_t distance = chain.rounds_per_block + ceil_div(chaining.slack, chain.tickets_per_round());
  for (std::int64_t i = 0; i < std::ssize(chain.members); ++i) chain.members[i].lag = i * distance;
  if (links.has_ring()) {
    chain.ring = ceil_div(chain.members.back().lag + distance, chain.rounds_per_block * chain.blocks_per_step());
  }
  return chain;
}

Limits within_chain(Limits limits) {
  limits.tile_bytes -= ticket_bytes;
  limits.shared_overhead += ticket_bytes;
  return limits;
}

bool fits_in_chain(const Tiling& tiling, const Schedule& schedule, const Limits& limits, Precision precision) {
  return tiling.route.kind == Route::Kind::shuffled || schedule.exchanged_elements() * element_bytes(precision) <=
                                                           tiling.route.parts * within_chain(limits).tile_bytes;
}

}  // namespace loomfft::plan
