// What generator code computes with, as the kernel will. Each operation goes to the Builder that made its operands.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/double_double.hpp"
#include "ir/kernel.hpp"

namespace loomfft::ir {

class Builder;
class Condition;
class Number;

struct Range {
  std::int64_t low = 0;
  std::int64_t high = 0;  // included
};

constexpr Type type_for(Range range) {
  return range.low >= -INT32_MAX && range.high <= INT32_MAX ? Type::i32 : Type::wide;
}

// An integer, kept as a constant plus a weighted sum of values whose ranges are known. Hence addresses come out as one
// base plus a constant, most divisions vanish, and the range picks the type: 32 bits where they provably suffice.
class Index {
 public:
  Index(std::int64_t constant = 0) : constant_(constant) {}  // NOLINT(google-explicit-constructor): reads as a number

  [[nodiscard]] Range range() const;
  [[nodiscard]] bool is_constant() const { return terms_.empty(); }

  friend Index operator+(const Index& a, const Index& b);
  friend Index operator-(const Index& a, const Index& b) { return a + b * -1; }
  friend Index operator*(const Index& a, const Index& b);
  // For a >= 0 and divisor > 0.
  friend Index operator/(const Index& a, std::int64_t divisor);
  friend Index operator%(const Index& a, std::int64_t divisor);
  friend Index min(const Index& a, const Index& b);
  friend Condition operator<(const Index& a, const Index& b);

 private:
  friend class Builder;
  struct Term {
    Id value;
    std::int64_t weight;
  };

  [[nodiscard]] Index scaled(std::int64_t factor) const;
  [[nodiscard]] std::pair<Index, Index> split(std::int64_t divisor) const;
  [[nodiscard]] std::int64_t common_step(std::int64_t divisor) const;
  static Index combine(Op op, const Index& a, const Index& b, Range range);

  Builder* builder_ = nullptr;
  std::vector<Term> terms_;  // sorted by value
  std::int64_t constant_ = 0;
};

class Condition {
 public:
  explicit Condition(bool constant = true) : constant_(constant) {}
  [[nodiscard]] bool always() const { return id_ == no_value && constant_; }
  [[nodiscard]] bool never() const { return id_ == no_value && !constant_; }
  friend Condition operator&&(const Condition& a, const Condition& b);
  friend Condition operator!(const Condition& a);
  friend Condition operator||(const Condition& a, const Condition& b) { return !(!a && !b); }

 private:
  friend class Builder;
  friend class Number;
  friend Number select(const Condition& condition, const Number& a, const Number& b);
  friend Condition operator<(const Index& a, const Index& b);
  Condition(Builder* builder, Id id) : builder_(builder), id_(id) {}

  Builder* builder_ = nullptr;
  Id id_ = no_value;
  bool constant_ = true;
};

// A floating-point number. Products fuse into the sums that use them here, and not in the device's compiler, so that
// equal code rounds equally everywhere. Multiplying by a constant 0 gives 0, even for NaN.
class Real {
 public:
  Real(double constant = 0) : constant_(constant) {}    // NOLINT(google-explicit-constructor): reads as a number
  Real(DoubleDouble constant) : constant_(constant) {}  // NOLINT(google-explicit-constructor): likewise

  friend Real operator-(const Real& a);
  friend Real operator+(const Real& a, const Real& b);
  friend Real operator-(const Real& a, const Real& b) { return a + -b; }
  friend Real operator*(const Real& a, const Real& b);
  friend Real mul_add(const Real& a, const Real& b, const Real& c) { return a * b + c; }
  friend Real neg_mul_add(const Real& a, const Real& b, const Real& c) { return -(a * b) + c; }

 private:
  friend class Builder;
  Real(Builder* builder, Id id, bool negated = false) : builder_(builder), id_(id), negated_(negated) {}
  [[nodiscard]] bool is(double value) const { return id_ == no_value && constant_ == DoubleDouble(value); }

  Builder* builder_ = nullptr;
  Id id_ = no_value;
  bool negated_ = false;
  DoubleDouble constant_;
};

using Pair = std::pair<Real, Real>;

// A value of any scalar type, about which nothing is known. Both operands of an operation have one type.
class Number {
 public:
  Number() = default;
  [[nodiscard]] Type type() const;
  [[nodiscard]] Builder& builder() const { return *builder_; }
  // The value of an f32 or f64 that is known already.
  [[nodiscard]] std::optional<double> constant() const;

  // Integers wrap around, signed ones too.
  friend Number operator+(const Number& a, const Number& b) { return sum(a, b); }
  // For floats and unsigned integers. Unlike those of Reals, products stay apart from sums.
  Number operator-() const;
  friend Number operator-(const Number& a, const Number& b) { return a + -b; }
  friend Number operator*(const Number& a, const Number& b) { return binary(Op::multiply, a, b); }
  friend Number fma(const Number& a, const Number& b, const Number& c) { return fused(a, b, c); }
  // For f32 and f64.
  friend Number operator/(const Number& a, const Number& b) { return binary(Op::quotient, a, b); }
  friend Number square_root(const Number& a) { return unary(Op::square_root, a); }
  friend Number nearest_integer(const Number& a) { return unary(Op::round, a); }
  // For integers.
  friend Number operator<<(const Number& a, const Number& b) { return binary(Op::shift_left, a, b); }
  friend Number operator>>(const Number& a, const Number& b) { return binary(Op::shift_right, a, b); }
  friend Number operator|(const Number& a, const Number& b) { return binary(Op::bit_or, a, b); }
  friend Number operator&(const Number& a, const Number& b) { return binary(Op::bit_and, a, b); }
  friend Number operator^(const Number& a, const Number& b) { return binary(Op::bit_xor, a, b); }

  friend Condition operator<(const Number& a, const Number& b) { return compare(Op::less, a, b); }
  friend Condition operator!=(const Number& a, const Number& b) { return compare(Op::unequal, a, b); }
  friend Number select(const Condition& condition, const Number& a, const Number& b);

 private:
  friend class Builder;
  friend class Variable;
  Number(Builder* builder, Id id) : builder_(builder), id_(id) {}
  static Number sum(const Number& a, const Number& b);
  static Number fused(const Number& a, const Number& b, const Number& c);
  static Number unary(Op op, const Number& a);
  static Number binary(Op op, const Number& a, const Number& b);
  static Condition compare(Op op, const Number& a, const Number& b);

  Builder* builder_ = nullptr;
  Id id_ = no_value;
};

// A value that changes. Its type is not twofold.
class Variable {
 public:
  Variable() = default;
  [[nodiscard]] Number get() const;
  void set(const Number& value) const;
  // For one that was made from an Index.
  [[nodiscard]] Index index() const;
  void set(const Index& value) const;

 private:
  friend class Builder;
  Builder* builder_ = nullptr;
  Id id_ = no_value;
  Range range_;
};

// The terms of a twofold number. The low one is at most about half a unit in the high one's last place.
struct Terms {
  Number high;
  Number low;
};

}  // namespace loomfft::ir
