// Deals a stage's butterflies out to the threads, and moves their elements on to the next stage. Only an exchange knows
// of shared memory, barriers and shuffles. There is one for each plan::Route.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/limits.hpp"
#include "kernel/butterfly.hpp"
#include "kernel/position.hpp"
#include "kernel/tile_memory.hpp"
#include "plan/schedule.hpp"

namespace loomfft::kernel {

// Adds the indices that an access looks up, in the threads where the condition holds.
using Locate = std::function<Butterfly(Butterfly, const ir::Condition&)>;

// One phase of a tile's work, and where its code goes.
struct TileWork {
  ir::Builder& builder;
  const plan::ScheduledPhase& phase;
  const plan::Tiling& tiling;
  const Limits& limits;
  ir::Type real;
  ir::Index thread;
  Position tile;
  TileMemory& shared;
  // For a load and a store that look indices up.
  Locate locate_load{};
  Locate locate_store{};
};

// A thread's butterfly in one round of a stage.
struct Share {
  Butterfly butterfly;
  ir::Condition exists;
  Values values{};  // while they are in registers
};
using Shares = std::vector<Share>;

class Exchange {
 public:
  virtual ~Exchange() = default;

  // For each round, without values.
  [[nodiscard]] virtual Shares deal(std::size_t stage) const = 0;

  // All threads come here between two stages. `next` is what `stage` was dealt.
  virtual void move(std::size_t stage, const Shares& previous, Shares& next) = 0;

  // Only the threads that have the butterfly come here, before and after they compute it. What send() leaves in the
  // share stays in registers.
  virtual void receive(std::size_t /*stage*/, Share& /*share*/) {}
  virtual void send(Share& /*share*/) {}

  // Rader's algorithm: where the share's first value is the correlation's first bin, adds it to the element at index 0,
  // and returns what that was. Elsewhere it returns zero.
  virtual Value trade_index_zero(const Share& /*share*/, const ir::Condition& /*has_first_bin*/) { return {0, 0}; }
};

std::unique_ptr<Exchange> make_exchange(const TileWork& work);
std::unique_ptr<Exchange> make_sliced_exchange(const TileWork& work);
std::unique_ptr<Exchange> make_shuffled_exchange(const TileWork& work);

// Butterfly number thread + round * threads, counted along `lanes`, is that thread's in that round.
Shares deal_in_order(const TileWork& work, std::optional<Dim> digit, const Dims& lanes);

}  // namespace loomfft::kernel
