// Moves a tile's elements from the threads of one stage to those of the next. It alone knows of shared memory, its
// padding and its barriers.
#pragma once

#include "kernel/banks.hpp"
#include "kernel/butterfly.hpp"
#include "kernel/position.hpp"

namespace loomfft::kernel {

// Every element has one slot for the whole pass, and a butterfly sends its results to the slots that it received from.
// So nobody overwrites what another thread has yet to read, and one barrier between two stages is enough.
class Exchange {
 public:
  Exchange(ir::Builder& builder, const plan::Schedule& schedule, const plan::Tiling& tiling, const Limits& limits,
           ir::Type real);

  // The order in which a stage should deal its butterflies out to the threads.
  [[nodiscard]] const Dims& lanes(std::size_t stage) const { return layout_.lanes[stage]; }

  void send(const Butterfly& butterfly, const Values& x);
  void next_stage() { builder_.barrier(); }
  Values receive(const Butterfly& butterfly, std::int64_t radix);

 private:
  ir::Builder& builder_;
  SharedLayout layout_;
  int buffer_ = -1;
};

}  // namespace loomfft::kernel
