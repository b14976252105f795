#include "plan/fast_lengths.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "plan/tiler.hpp"

namespace loomfft::plan {
namespace {

// The work of a prime butterfly, for each element, grows with the prime. A GPU hides that of 11 and 13 behind its
// memory, unless its arithmetic is slow in this precision. On a CPU they no longer fit the vector registers.
int largest_fast_prime(const Limits& limits, Precision precision) {
  if (limits.worker == TileWorker::vector_loop) return std::min(7, limits.max_radix);
  const bool waits_for_memory = precision == Precision::fp32 ||
                                (precision == Precision::fp64 && 4 * limits.fp64_per_cycle >= limits.fp32_per_cycle);
  return static_cast<int>(
      std::min<std::int64_t>({waits_for_memory ? 13 : 7, limits.max_radix, thread_capacity(limits, precision),
                              tile_capacity(limits, precision)}));
}

// The least number from `least` on that has no prime factor above `prime`.
std::int64_t next_smooth(std::int64_t least, int prime) {
  if (prime <= 2) return power_of_two_from(least);
  std::int64_t best = next_smooth(least, prime - 1);
  if (smallest_factor(prime) != prime) return best;
  for (std::int64_t power = prime; power < best; power *= prime) {
    best = std::min(best, power * next_smooth(ceil_div(least, power), prime - 1));
  }
  return best;
}

}  // namespace

std::int64_t next_fast_length(const Limits& limits, std::int64_t length, AxisKind kind, Precision precision) {
  const int prime = largest_fast_prime(limits, precision);
  switch (kind) {
    case AxisKind::batch:
      return length;
    case AxisKind::dft:
      return next_smooth(length, prime);
    // These two are real transforms of 2 (n - 1) and 2 (n + 1) points.
    case AxisKind::dct1:
      return next_smooth(std::max<std::int64_t>(length - 1, 1), prime) + 1;
    case AxisKind::dst1:
      return next_smooth(length + 1, prime) - 1;
    // The others pair their reals into a complex transform of half the length, which an odd length does not allow.
    default:
      return length == 1 ? 1 : 2 * next_smooth(ceil_div(length, 2), prime);
  }
}

}  // namespace loomfft::plan
