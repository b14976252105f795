// The host's cores and memory, for checks and benchmarks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

namespace loomfft::check {

// The cores that this process may use.
int core_count();

// The memory that this process can still take, which in a container may be far less than the machine has.
std::int64_t available_bytes();

// Calls `task` for 0 to count - 1 on all cores, starting them in that order. The first exception ends the loop, and is
// thrown again here.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task);

// Covers [0, count) with calls of block(first, end): on all cores if the items, of `weight` elements each, make enough
// work to pay for the threads.
template <class Block>
void for_blocks(std::int64_t count, std::int64_t weight, const Block& block) {
  constexpr std::int64_t serial_elements = 1 << 20;
  if (count * weight <= serial_elements) return block(0, count);
  const std::int64_t blocks = std::min<std::int64_t>(count, core_count());
  parallel_for(blocks, [&](std::int64_t i) { block(count * i / blocks, count * (i + 1) / blocks); });
}

}  // namespace loomfft::check
