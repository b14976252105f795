// Loads and stores a share by the moves of an access, in whatever memory.
#pragma once

#include <array>
#include <functional>

#include "kernel/exchange.hpp"
#include "kernel/expressions.hpp"

namespace loomfft::kernel {

// The reals of one move for element i of a butterfly, in the order of its parts.
struct Port {
  using Reals = std::array<ir::Real, 2>;
  std::function<Reals(const plan::Move&, const Butterfly&, std::int64_t i, const ir::Condition&)> load;
  std::function<void(const plan::Move&, const Butterfly&, std::int64_t i, const Reals&, const ir::Condition&)> store;
};

// Elements exist only where the condition holds, too. If the load has an expression, the values are still what each
// move of each element read, until finish_load. So only one share at a time needs registers for its extra arrays.
Values load_share(const TileWork& work, const Port& port, const Butterfly& dealt, const ir::Condition& exists,
                  const ir::Index& batch_count);
std::size_t loaded_values(const TileWork& work, const Butterfly& butterfly);

// These are for the threads that have the share.
void finish_load(const TileWork& work, const Expressions& expressions, Share& share);
void store_share(const TileWork& work, const Port& port, const Expressions& expressions, const Share& share,
                 const ir::Index& batch_count);

}  // namespace loomfft::kernel
