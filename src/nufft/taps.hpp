// A bell's taps in a kernel: their weights, and their cells on a periodic axis.
#pragma once

#include "ir/builder.hpp"
#include "nufft/prolate.hpp"

namespace loomfft::nufft {

// A tap and its mirror image share their even and their odd part.
inline std::vector<ir::Real> values_at(const std::vector<Polynomial>& taps, const ir::Real& offset) {
  std::vector<ir::Real> values(taps.size());
  const ir::Real square = offset * offset;
  for (std::size_t tap = 0; 2 * tap < taps.size(); ++tap) {
    std::array<ir::Real, 2> parts;
    for (std::size_t power = taps[tap].size(); power-- > 0;) {
      parts[power % 2] = parts[power % 2] * square + taps[tap][power];
    }
    values[taps.size() - 1 - tap] = neg_mul_add(parts[1], offset, parts[0]);
    values[tap] = mul_add(parts[1], offset, parts[0]);
  }
  return values;
}

// index % period, for an index below twice that.
inline ir::Index wrapped(ir::Builder& builder, const ir::Index& index, std::int64_t period) {
  if (index.is_constant()) return index % period;
  const ir::Number own = builder.number(index, ir::Type::i32);
  return builder.index(select(index < period, own, builder.number(index - period, ir::Type::i32)), {0, period - 1});
}

}  // namespace loomfft::nufft
