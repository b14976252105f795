#include "ir/formats.hpp"

#include <array>

#include "ir/primitives.hpp"

namespace loomfft::ir {
namespace {

constexpr std::uint32_t sign_bit = 0x80000000;
constexpr std::uint32_t f32_infinity = 0x7f800000;
constexpr std::uint32_t f32_leading_bit = 0x00800000;
constexpr std::uint32_t f64_infinity = 0x7ff00000;  // its high word
constexpr std::uint32_t f64_over_f32 = 1023 - 127;  // the difference of their exponents' biases
constexpr std::uint32_t f32_over_f16 = 127 - 15;

// Words mix with plain integers.
Number operator+(const Number& a, std::uint32_t b) { return a + like(a, b); }
Number operator-(const Number& a, std::uint32_t b) { return a - like(a, b); }
Number operator&(const Number& a, std::uint32_t b) { return a & like(a, b); }
Number operator|(const Number& a, std::uint32_t b) { return a | like(a, b); }
Number operator<<(const Number& a, std::uint32_t b) { return b == 0 ? a : a << like(a, b); }
Number operator>>(const Number& a, std::uint32_t b) { return b == 0 ? a : a >> like(a, b); }
Condition operator<(const Number& a, std::uint32_t b) { return a < like(a, b); }
Condition operator>(const Number& a, std::uint32_t b) { return like(a, b) < a; }
Number choose(const Condition& condition, const Number& a, std::uint32_t b) { return select(condition, a, like(a, b)); }
Number at_most(const Number& a, std::uint32_t b) { return choose(a < b, a, b); }
Number at_least(const Number& a, std::uint32_t b) { return choose(a > b, a, b); }
Number one_if_any(const Number& a) { return at_most(a, 1); }

Number word_of(const Number& f32) { return f32.builder().words(f32)[0]; }
Number float_of(const Number& word) { return word.builder().from_words({&word, 1}, Type::f32); }
Number value_of(const Number& word) {
  return word.builder().convert(word.builder().convert(word, Type::i32), Type::f32);
}
Number scaled(const Number& f32, double factor) { return f32 * f32.builder().number(Real(factor), Type::f32); }

// a / 2^places, rounded, for a < 2^30 and 0 < places < 32.
Number rounded_shift(const Number& a, const Number& places) {
  const Number under_half = (like(a, 1) << places >> 1) - 1;
  const Number odd = a >> places & 1;
  return (a + under_half + odd) >> places;
}

// A format that others round to.
struct Narrow {
  std::uint32_t fraction_bits;
  std::uint32_t infinity;
  std::uint32_t least_exponent;  // of a normal number, with the wider format's bias
};

// The bits of a magnitude that is not NaN, from a significand whose leading bit is bit 29. That bit then adds one to
// the exponent, as a carry out of the fraction does; subnormals lose it by shifting further.
Number narrowed(const Number& significand, const Number& exponent, const Narrow& to) {
  const Number normal = at_least(exponent, to.least_exponent);
  const Number places = at_most(normal - exponent + (29 - to.fraction_bits), 31);
  const Number above = at_most(normal - to.least_exponent, to.infinity >> to.fraction_bits) << to.fraction_bits;
  return at_most(above + rounded_shift(significand, places), to.infinity);
}

// Cuts off the low term, and sets the last bit if there was one. What is rounded to odd like this, and then to at
// least two bits fewer, comes out as if it had been rounded once.
Number rounded_to_odd(const Terms& terms) {
  Builder& builder = terms.high.builder();
  std::vector<Number> high = builder.words(terms.high);
  const std::vector<Number> low = builder.words(terms.low);
  const bool is_long = high.size() == 2;
  const Condition is_finite = (high.back() & ~sign_bit) < (is_long ? f64_infinity : f32_infinity);
  const Number magnitude = low.back() & ~sign_bit;
  const Number inexact = choose(is_finite, one_if_any(is_long ? magnitude | low[0] : magnitude), 0);
  const Number down = (high.back() ^ low.back()) >> 31 & inexact;
  if (is_long) high[1] = high[1] - choose(high[0] < 1, down, 0);
  high[0] = (high[0] - down) | inexact;
  return builder.from_words(high, terms.high.type());
}

// A float's magnitude, with a leading bit even if it is subnormal. Then the exponent may have wrapped below zero.
struct Normal {
  Number exponent;
  Number fraction;
};

Normal normalized(const Number& magnitude) {
  const Condition is_subnormal = magnitude < f32_leading_bit;
  const Number bits = select(is_subnormal, word_of(value_of(magnitude)), magnitude);
  return {(bits >> 23) - choose(is_subnormal, like(bits, 149), 0), bits & (f32_leading_bit - 1)};
}

// A float's magnitude as the low and the high word of a double.
std::array<Number, 2> as_double(const Number& magnitude) {
  const auto [exponent, fraction] = normalized(magnitude);
  const Number top = choose(magnitude < f32_infinity, (exponent + f64_over_f32) << 20, f64_infinity);
  return {fraction << 29, choose(magnitude > 0, top | fraction >> 3, 0)};
}

// A low term's magnitude in units of the last place of a double, for a sum with this exponent.
Number last_places(const Number& low, const Number& exponent) {
  const Normal term = normalized(low & ~sign_bit);
  return rounded_shift((term.fraction | f32_leading_bit) << 6, at_most(exponent - term.exponent - 24, 30) + 1);
}

}  // namespace

Number converted(const Number& real, Type type) {
  Builder& builder = real.builder();
  const Type from = real.type();
  if (from == type) return real;
  if (is_float(from) && is_float(type)) return builder.convert(real, type);
  if (type == Type::two_f32 && from != Type::f32) {
    const std::vector<Number> words = builder.words(converted(real, Type::f64));
    return from_fp64_bits(builder.pair(words[0], words[1]), type);
  }
  if (is_float(from)) {
    return builder.from_terms({builder.convert(real, term_of(type)), builder.number(Real(), term_of(type))});
  }
  const Terms terms = builder.terms(real);
  if (type == term_of(from)) return terms.high;
  if (type == Type::f32) return builder.convert(rounded_to_odd(terms), type);
  const Number high = converted(terms.high, type);
  return high + converted(terms.low, type);
}

Number from_fp64_bits(const Number& bits, Type type) {
  Builder& builder = bits.builder();
  const Number low = builder.half(bits, 0);
  const Number high = builder.half(bits, 1);
  const Number exponent = high >> 20 & 0x7ff;
  const Number leading = ((high & 0xfffff) | 0x100000) << 9;
  const Number sticky = one_if_any(low & 0x7fffff);
  const Number finite = narrowed(leading | low >> 23 | sticky, exponent, {23, f32_infinity, f64_over_f32 + 1});
  const Number any_low = one_if_any(low);
  const Condition is_number = ((high & ~sign_bit) | any_low) < f64_infinity + 1;
  const Number magnitude = choose(is_number, finite, 0x7fc00000);
  const Number sign = high & sign_bit;
  const Number first = float_of(magnitude | sign);
  if (type == Type::f32) return first;

  // The 29 bits that were cut off, less a unit of the first term if that was rounded up, as its last bit tells.
  const Number cut = low & 0x1fffffff;
  const Number rest = scaled(value_of(cut - ((magnitude << 29 ^ low) & 0x20000000)), 0x1p-52);
  const Condition is_normal = exponent > f64_over_f32;
  const Number power = (exponent - f64_over_f32) << 23 | sign;
  const Number unit = float_of(choose(is_normal && magnitude < f32_infinity, power, 0));
  return builder.from_terms({first, rest * unit});
}

Number to_fp64_bits(const Number& real) {
  Builder& builder = real.builder();
  const bool has_terms = is_twofold(real.type());
  const Number first = word_of(has_terms ? builder.terms(real).high : real);
  const Number magnitude = first & ~sign_bit;
  auto [low, high] = as_double(magnitude);
  if (has_terms) {
    // Doubles are ordered as their bits are, so the second term is a number of steps. Below a power of two they are
    // half as long.
    const Number second = word_of(builder.terms(real).low);
    const Number opposed = (first ^ second) >> 31;
    const Number places = last_places(second, (magnitude - opposed) >> 23);
    const Number steps = choose(magnitude < f32_infinity, places, 0);
    const Number sum = low + steps;  // it cannot carry, since the last 29 bits were zero
    const Number borrow = choose(low < steps, opposed, 0);
    const Number difference = low - steps;
    low = select(opposed < 1, sum, difference);
    high = high - borrow;
  }
  return builder.pair(low, high | (first & sign_bit));
}

Number before_16_bits(const Number& real) {
  Builder& builder = real.builder();
  const Number one = is_twofold(real.type()) ? rounded_to_odd(builder.terms(real)) : real;
  if (one.type() == Type::f32) return one;
  // Rounded to odd with 15 bits, which even a float that is subnormal holds, down to half the least bf16.
  const std::vector<Number> words = builder.words(one);
  const Number sticky = one_if_any((words[1] & 0x3f) | words[0]) << 6;
  const std::array cut{like(sticky, 0), (words[1] & ~0x3fU) | sticky};
  return builder.convert(builder.from_words(cut, Type::f64), Type::f32);
}

Number from_fp16_bits(const Number& word, int which) {
  const Number magnitude = word >> 16 * which & 0x7fff;
  const Number usual_bias = like(word, f32_over_f16 << 23);
  const Number bias = choose(magnitude < 0x7c00, usual_bias, 2 * f32_over_f16 << 23);
  const Number normal = (magnitude << 13) + bias;
  const Number subnormal = word_of(scaled(value_of(magnitude), 0x1p-24));
  const Number sign = word << 16 * (1 - which) & sign_bit;
  return float_of(select(magnitude < 0x400, subnormal, normal) | sign);
}

Number from_bf16_bits(const Number& word, int which) { return float_of(which == 0 ? word << 16 : word & 0xffff0000); }

Number from_integer_bits(const Number& word, int which, int bits) {
  return value_of(word.builder().convert(word << (32 - bits * (which + 1)), Type::i32) >> (32 - bits));
}

Number to_fp16_bits(const Number& real) {
  const Number word = word_of(real);
  const Number magnitude = word & ~sign_bit;
  const Number significand = ((word & (f32_leading_bit - 1)) | f32_leading_bit) << 6;
  const Number finite = narrowed(significand, magnitude >> 23, {10, 0x7c00, f32_over_f16 + 1});
  const Number sign = word >> 16 & 0x8000;
  return choose(magnitude < f32_infinity + 1, finite, 0x7e00) | sign;
}

Number to_bf16_bits(const Number& real) {
  const Number word = word_of(real);
  const Number odd = word >> 16 & 1;
  const Number rounded = (word + odd + 0x7fff) >> 16;
  return choose((word & ~sign_bit) < f32_infinity + 1, rounded, 0x7fc0);
}

Number side_by_side(const Number& low, const Number& high) { return low | high << 16; }

}  // namespace loomfft::ir
