// Writes IR. Generator code computes with Index, Real and Condition as the kernel will; the builder folds constants,
// shares equal values and drops unused ones.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "ir/kernel.hpp"

namespace loomfft::ir {

class Builder;
class Condition;

struct Range {
  std::int64_t low = 0;
  std::int64_t high = 0;  // included
};

constexpr Type type_for(Range range) {
  return range.low >= -INT32_MAX && range.high <= INT32_MAX ? Type::i32 : Type::i64;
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

 private:
  friend class Builder;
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
  Real(double constant = 0) : constant_(constant) {}  // NOLINT(google-explicit-constructor): reads as a number

  friend Real operator-(const Real& a);
  friend Real operator+(const Real& a, const Real& b);
  friend Real operator-(const Real& a, const Real& b) { return a + -b; }
  friend Real operator*(const Real& a, const Real& b);
  friend Real mul_add(const Real& a, const Real& b, const Real& c) { return a * b + c; }
  friend Real neg_mul_add(const Real& a, const Real& b, const Real& c) { return -(a * b) + c; }

 private:
  friend class Builder;
  Real(Builder* builder, Id id, bool negated = false) : builder_(builder), id_(id), negated_(negated) {}
  [[nodiscard]] bool is(double value) const { return id_ == no_value && constant_ == value; }

  Builder* builder_ = nullptr;
  Id id_ = no_value;
  bool negated_ = false;
  double constant_ = 0;
};

using Pair = std::pair<Real, Real>;

class Builder {
 public:
  Builder(std::string name, int threads);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  // Declares a buffer of pairs of `real`, and returns its number.
  int buffer(std::string name, Type real, Space space, std::int64_t shared_size = 0);
  Index scalar(const std::string& name, Range range);
  Index thread();
  Index group(std::int64_t max_groups);

  // Names the value in the source, if it is going to appear there.
  Index named(const Index& index, const std::string& name);

  Pair load(int buffer, const Index& index, const Condition& condition = Condition());
  void store(int buffer, const Index& index, const Pair& value, const Condition& condition = Condition());
  void barrier();
  void comment(const std::string& text);
  // Values made in `body` must not be used after it.
  void when(const Condition& condition, const std::function<void()>& body);

  Kernel finish() &&;

 private:
  friend class Index;
  friend Condition operator<(const Index& a, const Index& b);
  friend Condition operator&&(const Condition& a, const Condition& b);
  friend Real operator+(const Real& a, const Real& b);
  friend Real operator*(const Real& a, const Real& b);
  using Key = std::tuple<Op, Type, std::array<Id, 3>, std::int64_t, double>;

  Id append(const Instruction& instruction);
  // Appends an instruction that has no effect, unless an equal one is in scope.
  Id pure(const Instruction& instruction);
  [[nodiscard]] const Instruction& at(Id id) const { return kernel_.code[id]; }
  int text(const std::string& text);

  Index atom(Id id, Range range);
  Id integer(std::int64_t value, Type type);
  Id converted(Id id, Type type);
  Id sum(const std::vector<Index::Term>& terms, Type type);
  Id value_of(const Index& index);
  Id value_of(const Index& index, Type type) { return converted(value_of(index), type); }
  Id value_of(const Real& real, Type type);

  Kernel kernel_;
  std::map<Id, Range> ranges_;
  std::map<Key, Id> known_;
};

}  // namespace loomfft::ir
