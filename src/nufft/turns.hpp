// Turns a coordinate into a fraction of a period, with integers alone. Every finite number has its exact place that
// way, however far outside the period it is, and however many cells the period has.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/precision.hpp"

namespace loomfft::nufft {

// In units of 2^-128, so that it wraps around by itself.
__extension__ using Turn = unsigned __int128;
inline constexpr Turn half_turn = Turn{1} << 127;

// From -1/2 to 1/2.
inline double centred(Turn turn) { return 0x1p-64 * static_cast<double>(static_cast<std::int64_t>(turn >> 64)); }

// A factor, of which all bits are known that can matter to the fraction of its product with any double.
class Rate {
 public:
  Rate() = default;
  // factor / (2 pi).
  static Rate of_angle(double factor);
  // 1 / (spacing cells), for a positive spacing.
  static Rate of_period(double spacing, std::int64_t cells);

  // The fraction of x times the rate. Higher bits of the rate only add whole turns, and lower ones less than 2^-128.
  [[nodiscard]] Turn operator()(double x) const {
    const auto raw = std::bit_cast<std::uint64_t>(x);
    const int field = static_cast<int>(raw >> 52 & 0x7ff);
    const std::uint64_t digits = (raw & ((std::uint64_t{1} << 52) - 1)) | std::uint64_t{field > 0} << 52;
    const int first = field > 0 ? field - 1 : 0;
    const Turn turn = (Turn{digits * word_at(first)} << 64) + Turn{digits} * word_at(first + 64) +
                      (Turn{digits} * word_at(first + 128) >> 64);
    const Turn sign = -Turn{raw >> 63};  // a branch on it would be mispredicted
    return (turn ^ sign) - sign;
  }

  // The bits of the fraction of the rate times that precision's least positive number, the highest first.
  [[nodiscard]] std::vector<std::uint32_t> words(Precision precision, int count) const;

 private:
  struct Exact;
  Rate(const Exact& magnitude, bool is_negative);

  [[nodiscard]] std::uint64_t word_at(unsigned bit) const {
    return bits_[bit / 64] << bit % 64 | bits_[bit / 64 + 1] >> 1 >> (63 - bit % 64);
  }

  std::array<std::uint64_t, 37> bits_{};  // as words(fp64) has them
};

// rate(x) + origin.
struct TurnMap {
  Rate rate{};
  Turn origin = 0;

  [[nodiscard]] Turn operator()(double x) const { return rate(x) + origin; }
  // The one that takes x to that turn.
  static TurnMap through(const Rate& rate, double x, Turn turn) { return {rate, turn - rate(x)}; }
};

}  // namespace loomfft::nufft
