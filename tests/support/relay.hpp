// A small kernel whose work groups wait for one another in every way that a chain of passes does.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/precision.hpp"
#include "runtime/device.hpp"

namespace loomfft::test {

// The first stage copies a batch into a ring of two slots. One batch later, the second stage adds the slot's transpose
// to its mirror image, and overwrites the batch with that. A slot is filled again when all have read it.
struct Relay {
  enum class Flaw {
    none,
    no_ticket,            // a group's number stands in for it
    too_few_awaited,      // before the second stage
    too_many_awaited,     // likewise
    slot_reused_early,    // the first stage awaits one reader too few
    weak_barrier_before,  // the signal
    weak_barrier_after,   // the await
    incoherent_store,
    incoherent_load,
    uninitialised_counters,
    counter_loaded,
  };

  int threads = 4;  // and elements in a tile
  std::int64_t tiles = 3;
  std::int64_t batches = 5;
  Storage storage = Storage::fp32;
  bool in_pairs = true;
  Precision precision = Precision::fp32;
  Flaw flaw = Flaw::none;

  [[nodiscard]] ir::Kernel kernel(const Limits& limits) const;
  // How many numbers come out wrong.
  [[nodiscard]] std::int64_t errors_on(const std::shared_ptr<runtime::Gpu>& gpu) const;
};

// One for each type of element that a kernel may write.
std::vector<Relay> relays_of_every_element();

}  // namespace loomfft::test
