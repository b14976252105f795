// What expressions need beyond sums and products. ExpressionCode says how exact each must be.
#pragma once

#include <cstdint>
#include <span>

#include "ir/builder.hpp"

namespace loomfft::ir {

// A constant of that integer's type.
inline Number like(const Number& integer, std::int64_t value) {
  return integer.builder().number(Index(value), integer.type());
}

// Of any real type. Unlike Builder::number, it also takes NaN and what is too large for the type.
Number real_constant(Builder& builder, DoubleDouble value, Type type);

// constant + the sum of weight * index, in any real type.
struct Weighted {
  Index index;
  std::int64_t weight;
};
Number real_sum(Builder& builder, std::span<const Weighted> terms, std::int64_t constant, Type type, bool has_int64);

// These are for f32 and f64, and work on bits.
Condition is_nan(const Number& a);
Number exponent_of(const Number& a);
Number power_of_two(const Number& exponent);

}  // namespace loomfft::ir
