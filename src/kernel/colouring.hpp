// Slots in shared memory for a permutation, such that neither its writers nor its readers meet in a bank.
#pragma once

#include <cstdint>
#include <vector>

namespace loomfft::kernel {

// An element takes part in one access on each side: that of as many neighbouring threads as the banks serve together.
struct Accesses {
  std::int64_t first;
  std::int64_t second;
};

// An element that has its slot already, and takes part only in an access of the first side.
struct Pinned {
  std::int64_t access;
  std::int64_t slot;
};

// A different slot below `slots` for each element, with no access of more than `banks` elements. Slot s is in bank
// s % banks. Conflicts remain only where a bank runs out of slots, and with a few of the pinned elements.
std::vector<std::int64_t> colour_slots(const std::vector<Accesses>& elements, const std::vector<Pinned>& pinned,
                                       int banks, std::int64_t slots);

}  // namespace loomfft::kernel
