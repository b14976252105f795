#include "cpu/constants.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "core/numbers.hpp"
#include "core/roots.hpp"
#include "core/storage.hpp"

namespace loomfft::cpu {
namespace {

// Roots for plain numbers, from few exact ones. With a coarse root c and a fine one 1 + d, the root is c + c d. As d is
// below a twentieth, its rounding errors add under a tenth of a unit to that of the sum.
class PlainRoots {
 public:
  explicit PlainRoots(std::int64_t order) : order_(order) {
    const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(order)));
    fine_bits_ = std::clamp(bits - 8, 0, bits / 2);
    coarse_.resize(std::min((order >> fine_bits_) + 1, most_kept));
    fine_.resize(std::min(std::int64_t{1} << fine_bits_, most_kept));
  }

  std::array<double, 2> operator()(std::int64_t k) {
    if (k >= order_) k %= order_;
    const std::int64_t low = k & ((std::int64_t{1} << fine_bits_) - 1);
    const ExactRoot c = root(k - low, coarse_, k >> fine_bits_);
    const ExactRoot fine = root(low, fine_, low);
    const double re = fine.re.high - 1 + fine.re.low;
    const double im = fine.im.high;
    return {c.re.high + (c.re.high * re - c.im.high * im + c.re.low),
            c.im.high + (c.re.high * im + c.im.high * re + c.im.low)};
  }

 private:
  using Kept = std::vector<std::optional<ExactRoot>>;

  // Enough for all of an order up to 2^32. A larger one has far more roots than are ever asked for.
  static constexpr std::int64_t most_kept = (1 << 16) + 1;

  ExactRoot root(std::int64_t k, Kept& kept, std::int64_t place) const {
    if (place >= std::ssize(kept)) return exact_root(k, order_);
    if (!kept[place]) kept[place] = exact_root(k, order_);
    return *kept[place];
  }

  std::int64_t order_;
  int fine_bits_;
  Kept coarse_;
  Kept fine_;
};

template <class T>
void write_roots(std::span<const std::int64_t> exponents, std::int64_t order, bool conjugate, T* parts) {
  PlainRoots roots(order);
  for (const std::int64_t exponent : exponents) {
    const auto [re, im] = roots(exponent);
    *parts++ = static_cast<T>(re);
    *parts++ = static_cast<T>(conjugate ? -im : im);
  }
}

}  // namespace

std::int64_t Constants::grow(std::int64_t reals) {
  const int real_bytes = element_bytes(precision_) / 2;
  const std::int64_t start = bytes() / real_bytes;
  lines_.resize(lines_.size() + ceil_div(reals * real_bytes, sizeof(Line)));
  return start;
}

std::int64_t Constants::add_roots(std::span<const std::int64_t> exponents, std::int64_t order, bool conjugate) {
  const std::int64_t start = grow(2 * std::ssize(exponents));
  void* all = lines_.data();
  if (precision_ == Precision::fp32) write_roots(exponents, order, conjugate, static_cast<float*>(all) + start);
  if (precision_ == Precision::fp64) write_roots(exponents, order, conjugate, static_cast<double*>(all) + start);
  if (!is_twofold(precision_)) return start;
  const RootSource roots(order, std::ssize(exponents));
  std::int64_t next = start;
  for (const std::int64_t exponent : exponents) {
    const ExactRoot root = roots(exponent);
    store_real(root.re, native_storage(precision_), all, next++);
    store_real(conjugate ? -root.im : root.im, native_storage(precision_), all, next++);
  }
  return start;
}

std::int64_t Constants::add_reals(std::span<const double> values) {
  const std::int64_t start = grow(std::ssize(values));
  std::int64_t next = start;
  for (const double value : values) store_real(value, native_storage(precision_), lines_.data(), next++);
  return start;
}

}  // namespace loomfft::cpu
