#include "core/expression_builder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace loomfft::language {
namespace {

using Op = Builder::Op;

Builder* builder_of(const Real& a, const Real& b) { return a.is_constant() ? b.builder : a.builder; }

DoubleDouble rounded(DoubleDouble number, Precision precision) {
  if (std::isnan(number.high)) return not_a_number;
  const double high = needs_fp64(precision) ? number.high : static_cast<float>(number.high);
  if (high == 0) return 0;
  if (!is_twofold(precision) || std::isinf(high)) return high;
  return DoubleDouble(high) + (needs_fp64(precision) ? number.low : static_cast<float>((number + -high).high));
}

// Whether `a` is a constant that the builder's precision cannot tell from this one.
bool acts_as(const Real& a, double number, const Builder& builder) {
  return a.is_constant() && rounded(a.constant, builder.precision()) == DoubleDouble(number);
}

// Double-double arithmetic makes NaN of every infinity, and plain arithmetic does not.
DoubleDouble finite_or(DoubleDouble exact, double plain) { return std::isfinite(exact.high) ? exact : plain; }

Truth known(bool holds) { return {holds ? 1.0 : 0.0}; }

// A GPU's instructions in fp32.
double cost_of(Op op) {
  if (op == Op::divide || op == Op::square_root) return 8;
  if (op == Op::index || op == Op::reference || op == Op::exponent || op == Op::power_of_two) return 3;
  return op == Op::constant || op == Op::x || op == Op::scalar || op == Op::negate || op == Op::opposite ? 0 : 1;
}

// The place of `item` in `items`, at whose end it is put if need be.
template <class Item>
int place_in(std::vector<Item>& items, const Item& item) {
  const auto place = static_cast<int>(std::ranges::find(items, item) - items.begin());
  if (place == std::ssize(items)) items.push_back(item);
  return place;
}

}  // namespace

Digits digits_of(const Real& a, const Real& b) {
  const Builder* builder = builder_of(a, b);
  const Precision precision = builder != nullptr ? builder->precision() : Precision::double_double;
  return needs_fp64(precision) ? Digits{53, 1023, is_twofold(precision)} : Digits{24, 127, is_twofold(precision)};
}

Real operator-(const Real& a) {
  if (a.is_constant()) return a.is(0) ? a : -a.constant;
  return a.builder->op_of(a) == Op::negate ? a.builder->operand_of(a, 0) : a.builder->make(Op::negate, {a});
}

Real operator+(const Real& a, const Real& b) {
  Builder* builder = builder_of(a, b);
  if (builder == nullptr) return finite_or(a.constant + b.constant, a.constant.high + b.constant.high);
  if (acts_as(a, 0, *builder)) return b;
  if (acts_as(b, 0, *builder)) return a;
  // Fusing would repeat a shared product, which is free only in plain precisions.
  if (!is_twofold(builder->precision())) {
    for (const auto& [term, other] : {std::pair(a, b), std::pair(b, a)}) {
      const bool is_negated = builder->op_of(term) == Op::negate;
      const Real product = is_negated ? -term : term;
      if (builder->op_of(product) != Op::multiply) continue;
      const Real factor = builder->operand_of(product, 1);
      return builder->make(Op::multiply_add, {builder->operand_of(product, 0), is_negated ? -factor : factor, other});
    }
  }
  return a.id < b.id ? builder->make(Op::add, {b, a}) : builder->make(Op::add, {a, b});
}

Real operator*(const Real& a, const Real& b) {
  if (a.is(0) || b.is(0)) return 0;
  Builder* builder = builder_of(a, b);
  if (builder == nullptr) return finite_or(a.constant * b.constant, a.constant.high * b.constant.high);
  const auto& [first, second] = a.id < b.id ? std::pair(b, a) : std::pair(a, b);  // a constant comes second
  if (acts_as(second, 0, *builder)) return 0;
  if (acts_as(second, 1, *builder)) return first;
  if (acts_as(second, -1, *builder)) return -first;
  return builder->make(Op::multiply, {first, second});
}

Real select(const Truth& condition, const Real& a, const Real& b) {
  const Real& held = condition.held;
  if (held.is_constant()) return held.is(0) ? b : a;
  if (a.id == b.id && a.constant == b.constant) return a;
  if (held.builder->op_of(held) == Op::opposite) return select(!condition, b, a);
  return held.builder->make(Op::select, {held, a, b});
}

Truth operator&&(const Truth& a, const Truth& b) {
  if (a.held.is(0) || b.held.is(1)) return a;
  if (b.held.is(0) || a.held.is(1)) return b;
  return {a.held.builder->make(Op::both, {a.held, b.held})};
}

Truth operator||(const Truth& a, const Truth& b) {
  if (a.held.is(1) || b.held.is(0)) return a;
  if (b.held.is(1) || a.held.is(0)) return b;
  return {a.held.builder->make(Op::either, {a.held, b.held})};
}

Truth operator!(const Truth& a) {
  Builder* builder = a.held.builder;
  if (builder == nullptr) return known(a.held.is(0));
  return {builder->op_of(a.held) == Op::opposite ? builder->operand_of(a.held, 0)
                                                 : builder->make(Op::opposite, {a.held})};
}

namespace rough {

Real divide(const Real& a, const Real& b) {
  Builder* builder = builder_of(a, b);
  return builder != nullptr ? builder->make(Op::divide, {a, b}) : a.constant.high / b.constant.high;
}

Real square_root(const Real& a) {
  return a.is_constant() ? std::sqrt(a.constant.high) : a.builder->make(Op::square_root, {a});
}

Real round(const Real& a) { return a.is_constant() ? std::round(a.constant.high) : a.builder->make(Op::round, {a}); }

Real exponent(const Real& a) {
  if (!a.is_constant()) return a.builder->make(Op::exponent, {a});
  return static_cast<double>(std::bit_cast<std::uint64_t>(a.constant.high) >> 52 & 0x7ff) - 1023;
}

Real power_of_two(const Real& a) {
  if (!a.is_constant()) return a.builder->make(Op::power_of_two, {a});
  return std::abs(a.constant.high) < 1024 ? std::ldexp(1.0, static_cast<int>(a.constant.high)) : not_a_number;
}

Truth less(const Real& a, const Real& b) {
  Builder* builder = builder_of(a, b);
  return builder != nullptr ? Truth{builder->make(Op::less, {a, b})} : known(a.constant.high < b.constant.high);
}

Truth equal(const Real& a, const Real& b) {
  Builder* builder = builder_of(a, b);
  return builder != nullptr ? Truth{builder->make(Op::equal, {a, b})} : known(a.constant.high == b.constant.high);
}

}  // namespace rough

Real Builder::operand_of(const Real& a, int which) {
  const int id = code_.instructions[a.id].operands.at(which);
  return code_.instructions[id].op == Op::constant ? Real(code_.instructions[id].number) : Real(this, id);
}

Real Builder::index(const ExpressionCode::Sum& sum) {
  return shared({.op = Op::index, .which = place_in(code_.sums, sum)});
}

Real Builder::reference(const Expression::Reference& reference, int part) {
  return shared({.op = Op::reference, .which = place_in(references_, reference), .part = part});
}

Real Builder::make(Op op, std::initializer_list<Real> operands) {
  Instruction instruction{.op = op};
  int count = 0;
  for (const Real& operand : operands) instruction.operands.at(count++) = id_of(operand);
  return shared(instruction);
}

Real Builder::shared(const Instruction& instruction) {
  const auto& [op, operands, which, part, number] = instruction;
  const auto [place, is_new] = known_.try_emplace(
      {op, operands, which, part, std::bit_cast<std::uint64_t>(number.high), std::bit_cast<std::uint64_t>(number.low)},
      size());
  if (is_new) code_.instructions.push_back(instruction);
  return {this, place->second};
}

int Builder::id_of(const Real& a) {
  return a.is_constant() ? shared({.op = Op::constant, .number = rounded(a.constant, precision_)}).id : a.id;
}

void Builder::finish(const Real& real, const Real& imaginary, Expression& expression) {
  const int first = id_of(real);
  const int second = expression.gives_complex ? id_of(imaginary) : first;
  std::vector<bool> is_needed(size());
  is_needed[first] = is_needed[second] = true;
  for (int id = size() - 1; id >= 0; --id) {
    for (const int operand : code_.instructions[id].operands) {
      if (is_needed[id] && operand >= 0) is_needed[operand] = true;
    }
  }

  ExpressionCode code;
  std::vector<int> new_id(size());
  for (int id = 0; id < size(); ++id) {
    if (!is_needed[id]) continue;
    Instruction kept = code_.instructions[id];
    for (int& operand : kept.operands) operand = operand < 0 ? operand : new_id[operand];
    if (kept.op == Op::index) kept.which = place_in(code.sums, code_.sums[kept.which]);
    if (kept.op == Op::reference) kept.which = place_in(expression.references, references_[kept.which]);
    expression.instructions += cost_of(kept.op);
    new_id[id] = static_cast<int>(code.instructions.size());
    code.instructions.push_back(kept);
  }
  code.real = new_id[first];
  if (expression.gives_complex) code.imaginary = new_id[second];

  expression.uses_index.assign(expression.scope.extents.size(), false);
  for (const ExpressionCode::Sum& sum : code.sums) {
    for (std::size_t i = 0; i < sum.weights.size(); ++i) {
      if (sum.weights[i] != 0) expression.uses_index[i] = true;
    }
  }
  expression.code = std::make_shared<const ExpressionCode>(std::move(code));
}

}  // namespace loomfft::language
