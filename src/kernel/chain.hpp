// Writes what surrounds the tiles of a chain: drawing a ticket, finding its tile, waiting and signalling.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "kernel/position.hpp"
#include "plan/chain.hpp"

namespace loomfft::kernel {

inline constexpr std::int64_t most_tickets = INT32_MAX - 2 * plan::Chain::first_block_counter;

class ChainWriter {
 public:
  // Declares the counters, the shared memory for the ticket, and a scalar: the rounds that each pass takes.
  ChainWriter(ir::Builder& builder, const plan::Chain& chain, std::span<const plan::Schedule> schedules,
              ir::Index batch_count);

  // In a ring, an item lies that many places before its own in scratch.
  using WriteTile = std::function<void(std::size_t pass, const Position& tile, const ir::Index& items_back)>;
  void write(const WriteTile& write_tile);

 private:
  [[nodiscard]] ir::Index draw_ticket();
  [[nodiscard]] ir::Index known_below(const ir::Index& index, std::int64_t limit, const char* name);
  void wait_for_turn(std::size_t pass, const ir::Index& block);
  void write_pass(std::size_t pass, const ir::Index& block, const ir::Index& tile, const WriteTile& write_tile);

  ir::Builder& builder_;
  const plan::Chain& chain_;
  std::span<const plan::Schedule> schedules_;
  ir::Index batch_count_;
  int counters_;
  int ticket_;
  ir::Index rounds_;
};

}  // namespace loomfft::kernel
