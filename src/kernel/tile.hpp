// Writes what a work group does with one tile of a pass: its phases, and the hand-offs between them.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "kernel/arrays.hpp"
#include "kernel/constants.hpp"
#include "kernel/exchange.hpp"
#include "kernel/expressions.hpp"

namespace loomfft::kernel {

// What all the passes of a kernel share.
struct KernelScope {
  ir::Builder& builder;
  const Limits& limits;
  ir::Type real;
  const Constants& constants;
  const ExtraArguments& extras;
  TileMemory& shared;
  ir::Index batch_count;
};

// Whether the pass needs a TileMemory that holds single reals.
bool needs_single_reals(const plan::Schedule& schedule, const plan::Tiling& tiling);

class TileWriter {
 public:
  // Reserves shared memory, so all of a kernel's are made before any writes.
  TileWriter(const KernelScope& scope, const plan::Schedule& schedule, const plan::Tiling& tiling);

  void write(const Position& tile, const DeviceArray& source, const DeviceArray& target);

 private:
  // Of phase i. It also makes the permutations on both sides.
  std::unique_ptr<Exchange> make_rader_exchange(std::size_t i);

  const KernelScope& scope_;
  const plan::Schedule& schedule_;
  std::deque<TileWork> phases_;
  std::vector<std::unique_ptr<Exchange>> exchanges_;
  std::vector<Port> handoffs_;
};

}  // namespace loomfft::kernel
