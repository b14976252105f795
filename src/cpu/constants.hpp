// The twiddles and gains of one pass, in the order in which its loops read them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/precision.hpp"

namespace loomfft::cpu {

class Constants {
 public:
  explicit Constants(Precision precision) : precision_(precision) {}

  // These return where they start, in reals. The first adds w(exponent, order) for each, or its conjugate.
  std::int64_t add_roots(std::span<const std::int64_t> exponents, std::int64_t order, bool conjugate);
  std::int64_t add_reals(std::span<const double> values);

  [[nodiscard]] const void* data() const { return lines_.data(); }
  [[nodiscard]] std::int64_t bytes() const { return std::ssize(lines_) * std::int64_t{sizeof(Line)}; }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  // Returns where so many more reals start.
  std::int64_t grow(std::int64_t reals);

  Precision precision_;
  std::vector<Line> lines_;
};

}  // namespace loomfft::cpu
