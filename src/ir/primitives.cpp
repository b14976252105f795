#include "ir/primitives.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace loomfft::ir {
namespace {

// How an f32 or an f64 lies in its top word.
struct Fields {
  int fraction_bits;
  std::int64_t bias;

  [[nodiscard]] std::int64_t infinity() const { return (2 * bias + 1) << fraction_bits; }
};

Fields fields_of(Type type) { return type == Type::f32 ? Fields{23, 127} : Fields{20, 1023}; }
int digits_of(Type type) { return type == Type::f32 ? 24 : 53; }

Number from_top_word(const Number& top, Type type) {
  const std::array words{like(top, 0), top};
  return top.builder().from_words(std::span(words).last(bytes_of(type) / 4), type);
}

Number with_no_low_term(const Number& high) {
  return high.builder().from_terms({high, high.builder().number(Real(), high.type())});
}

DoubleDouble exactly(std::int64_t integer) {
  return DoubleDouble(static_cast<double>(integer & ~0xffffffffLL)) + static_cast<double>(integer & 0xffffffffLL);
}

// For a magnitude below 2^bits. A twofold number is summed from pieces that its terms hold exactly.
Number from_integer(const Number& integer, int bits, Type type) {
  Builder& builder = integer.builder();
  if (!is_twofold(type)) return builder.convert(integer, type);
  const Type term = term_of(type);
  const int digits = digits_of(term);
  if (bits <= digits) return with_no_low_term(builder.convert(integer, term));
  const Number above = from_integer(integer >> like(integer, digits), bits - digits, type);
  const Number below = from_integer(integer & like(integer, (std::int64_t{1} << digits) - 1), digits, type);
  return above * builder.number(Real(std::ldexp(1.0, digits)), type) + below;
}

// Without 64-bit integers, every index fits in 32 bits. Twofold numbers hold at least 46 of their sum's.
Number sum_in_floats(Builder& builder, std::span<const Weighted> terms, std::int64_t constant, Type type) {
  const Type twofold = is_twofold(type) ? type : type == Type::f32 ? Type::two_f32 : Type::two_f64;
  Number sum = builder.number(Real(exactly(constant)), twofold);
  for (const Weighted& term : terms) {
    const Number index = from_integer(builder.number(term.index, Type::i32), 31, twofold);
    sum = sum + index * builder.number(Real(exactly(term.weight)), twofold);
  }
  return type == twofold ? sum : builder.terms(sum).high;
}

}  // namespace

Number real_constant(Builder& builder, DoubleDouble value, Type type) {
  const Type term = is_twofold(type) ? term_of(type) : type;
  // From halfway between the largest float and 2^128 on, numbers round to infinity.
  if (std::abs(value.high) < (term == Type::f32 ? 0x1.ffffffp127 : std::numeric_limits<double>::infinity())) {
    return builder.number(Real(value), type);
  }
  const Fields fields = fields_of(term);
  const std::int64_t rest = std::isnan(value.high) ? 1 << (fields.fraction_bits - 1) : value.high < 0 ? 0x80000000 : 0;
  const Number high = from_top_word(builder.number(Index(fields.infinity() + rest), Type::u32), term);
  return is_twofold(type) ? with_no_low_term(high) : high;
}

// An Index will not do for a large sum: where buffers are small, it may have only 32 bits.
Number real_sum(Builder& builder, std::span<const Weighted> terms, std::int64_t constant, Type type, bool has_int64) {
  double reach = std::abs(static_cast<double>(constant));
  for (const auto& [index, weight] : terms) {
    const Range range = index.range();
    reach += std::abs(static_cast<double>(weight)) * static_cast<double>(std::max(-range.low, range.high));
  }
  if (reach <= INT32_MAX) {
    Index sum = constant;
    for (const Weighted& term : terms) sum = sum + term.index * term.weight;
    if (sum.is_constant()) return builder.number(Real(exactly(sum.range().low)), type);
    return from_integer(builder.number(sum, Type::i32), std::ilogb(reach) + 1, type);
  }
  if (!has_int64) return sum_in_floats(builder, terms, constant, type);
  // Beyond the array's last element the sum may wrap around.
  Number sum = builder.number(Index(constant), Type::u64);
  for (const Weighted& term : terms) sum = builder.number(term.index, Type::u64) * like(sum, term.weight) + sum;
  return from_integer(builder.convert(sum, Type::i64), 63, type);
}

// Vulkan lets a driver assume that a float equals itself.
Condition is_nan(const Number& a) {
  const std::vector<Number> words = a.builder().words(a);
  const Number magnitude = words.back() & like(words.back(), 0x7fffffff);
  const Number infinity = like(magnitude, fields_of(a.type()).infinity());
  if (words.size() == 1) return infinity < magnitude;
  return infinity < select(words[0] != like(magnitude, 0), magnitude | like(magnitude, 1), magnitude);
}

Number exponent_of(const Number& a) {
  Builder& builder = a.builder();
  const auto [fraction_bits, bias] = fields_of(a.type());
  const Number top = builder.words(a).back();
  const Index field = builder.index(top >> like(top, fraction_bits) & like(top, 2 * bias + 1), {0, 2 * bias + 1});
  return builder.convert(builder.number(field - bias, Type::i32), a.type());
}

// Added to a number whose last place is 1, an integer lies in the low bits. Unlike a cast, that is defined for NaN too.
Number power_of_two(const Number& exponent) {
  Builder& builder = exponent.builder();
  const Type type = exponent.type();
  const auto [fraction_bits, bias] = fields_of(type);
  const double offset = std::ldexp(1.0, digits_of(type) - 1) + static_cast<double>(bias);
  const Number field = builder.words(exponent + builder.number(Real(offset), type)).front();
  return from_top_word(field << like(field, fraction_bits), type);
}

}  // namespace loomfft::ir
