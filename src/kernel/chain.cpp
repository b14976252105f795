#include "kernel/chain.hpp"

#include <fmt/format.h>

#include <map>

namespace loomfft::kernel {

using ir::Condition;
using ir::Index;
using ir::Type;
using plan::Chain;

ChainWriter::ChainWriter(ir::Builder& builder, const Chain& chain, std::span<const plan::Schedule> schedules,
                         Index batch_count)
    : builder_(builder),
      chain_(chain),
      schedules_(schedules),
      batch_count_(std::move(batch_count)),
      counters_(builder.buffer("counters", Type::i32, ir::Space::global)),
      ticket_(builder.buffer("drawn", Type::i32, ir::Space::shared, plan::ticket_bytes / bytes_of(Type::i32))),
      rounds_(builder.scalar("rounds", {1, most_tickets / chain.tickets_per_round()})) {}

Index ChainWriter::draw_ticket() {
  builder_.comment("Draw a ticket.");
  const ir::Range range{0, most_tickets - 1};
  builder_.when(builder_.thread() < 1, [&] {
    builder_.store(ticket_, 0, builder_.number(builder_.draw(counters_, 0, range, Condition()), Type::i32));
  });
  builder_.barrier();
  return builder_.named(builder_.index(builder_.load_number(ticket_, 0), range), "ticket");
}

// For an index that the conditions around it keep from 0 to the limit.
Index ChainWriter::known_below(const Index& index, std::int64_t limit, const char* name) {
  if (const ir::Range range = index.range(); range.low >= 0 && range.high < limit) return builder_.named(index, name);
  return builder_.named(builder_.index(builder_.number(index, Type::i32), {0, limit - 1}), name);
}

void ChainWriter::write(const WriteTile& write_tile) {
  const Index ticket = draw_ticket();
  const Index round = ticket / chain_.tickets_per_round();
  const Index turn = ticket % chain_.tickets_per_round();
  // Without a counted dimension, the ranges of the blocks' indices are known.
  const std::int64_t most_rounds =
      chain_.is_counted ? rounds_.range().high : chain_.blocks(1) * chain_.rounds_per_block;
  std::int64_t first_turn = 0;
  for (std::size_t pass = 0; pass < chain_.members.size(); ++pass) {
    const Chain::Member& member = chain_.members[pass];
    builder_.comment(fmt::format("Pass {}.", chain_.first + pass + 1));
    const Condition has_turn = !(turn < first_turn) && turn < first_turn + member.tickets;
    builder_.when(has_turn && !(round < member.lag) && round - member.lag < rounds_, [&] {
      const Index own_round = known_below(round - member.lag, most_rounds, "own_round");
      const Index tile = own_round % chain_.rounds_per_block * member.tickets +
                         known_below(turn - first_turn, member.tickets, "own_turn");
      builder_.when(tile < member.tiles, [&] {
        write_pass(pass, builder_.named(own_round / chain_.rounds_per_block, "block"),
                   known_below(tile, member.tiles, "tile_in_block"), write_tile);
      });
    });
    first_turn += member.tickets;
  }
}

void ChainWriter::wait_for_turn(std::size_t pass, const Index& block) {
  if (pass == 0 && chain_.ring == 0) return;
  const std::int64_t blocks_back = pass == 0 ? chain_.ring * chain_.blocks_per_step() : 0;
  std::int64_t tiles = 0;
  for (const Chain::Member& member : std::span(chain_.members).first(pass == 0 ? chain_.members.size() : pass)) {
    tiles += member.tiles;
  }
  builder_.when(builder_.thread() < 1 && !(block < blocks_back),
                [&] { builder_.await(counters_, block + (Chain::first_block_counter - blocks_back), tiles); });
  builder_.device_barrier();
}

void ChainWriter::write_pass(std::size_t pass, const Index& block, const Index& tile, const WriteTile& write_tile) {
  const plan::Schedule& schedule = schedules_[pass];
  const Chain::Member& member = chain_.members[pass];

  // Along each dimension of the grid: the block's first tile, and how many it has.
  std::map<Dim, std::pair<Index, std::int64_t>> spans;
  for (const Dim dim : schedule.grid) spans[dim] = {0, schedule.extents[dim]};
  Index rest = block;
  for (std::size_t i = 0; i < chain_.sides.size(); ++i) {
    const Chain::Side& side = chain_.sides[i];
    const Index along = i + 1 < chain_.sides.size() ? rest % side.blocks : rest;
    spans[schedule.grid_along.at(side.dim)] = {along * member.across[i], member.across[i]};
    rest = rest / side.blocks;
  }
  Dims grid = schedule.grid;
  if (schedule.counted) grid.push_back(*schedule.counted);
  Position position(schedule.extents);
  Condition exists;
  rest = tile;
  for (const Dim dim : grid) {
    const auto& [first, count] = spans.at(dim);
    const Index along = first + rest % count;
    rest = rest / count;
    position = position.with({dim}, along);
    // The last block may be ragged.
    if (dim == schedule.counted && count > 1) exists = exists && along * schedule.items_per_tile < batch_count_;
    if (dim != schedule.counted && schedule.extents[dim] % count != 0) exists = exists && along < schedule.extents[dim];
  }

  Index items_back = 0;
  if (chain_.ring > 0) {
    items_back = builder_.named(block / (chain_.ring * chain_.blocks_per_step()), "lap") * chain_.ring_items();
  }
  wait_for_turn(pass, block);
  builder_.when(exists, [&] { write_tile(pass, position, items_back); });
  if (pass + 1 < chain_.members.size() || chain_.ring > 0) {
    builder_.device_barrier();
    builder_.when(builder_.thread() < 1, [&] { builder_.signal(counters_, block + Chain::first_block_counter); });
  }
}

}  // namespace loomfft::kernel
