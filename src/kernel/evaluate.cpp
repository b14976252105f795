#include "kernel/evaluate.hpp"

#include <cmath>

#include "core/expression_code.hpp"
#include "ir/primitives.hpp"
#include "ir/reals.hpp"

namespace loomfft::kernel {
namespace {

using ir::Condition;
using ir::Number;
using Instruction = ExpressionCode::Instruction;
using Op = ExpressionCode::Op;

// It computes with Numbers, since Reals would fold constants in another precision, and lose a NaN times zero.
class Evaluation {
 public:
  Evaluation(ir::Builder& builder, const Expression& expression, const Inputs& inputs, const Limits& limits)
      : builder_(builder),
        code_(*expression.code),
        inputs_(inputs),
        limits_(limits),
        type_(ir::real_type(expression.scope.precision)) {
    for (const Instruction& instruction : code_.instructions) {
      const bool is_boolean = ExpressionCode::gives_boolean(instruction.op);
      conditions_.push_back(is_boolean ? condition(instruction) : Condition());
      numbers_.push_back(is_boolean ? Number() : number(instruction));
    }
  }

  [[nodiscard]] Value result() const {
    return {builder_.real(numbers_[code_.real]),
            code_.imaginary < 0 ? ir::Real() : builder_.real(numbers_[code_.imaginary])};
  }

 private:
  [[nodiscard]] Number leading(int id) const {
    return is_twofold(type_) ? builder_.terms(numbers_[id]).high : numbers_[id];
  }

  [[nodiscard]] Number part_of(const Value& value, int part) const {
    return builder_.number(part == 0 ? value.re : value.im, type_);
  }

  [[nodiscard]] Number index(const ExpressionCode::Sum& sum) const {
    std::vector<ir::Weighted> terms;
    for (std::size_t i = 0; i < sum.weights.size(); ++i) {
      if (sum.weights[i] != 0) terms.push_back({inputs_.indices[i], sum.weights[i]});
    }
    return real_sum(builder_, terms, sum.constant, type_, limits_.has_int64);
  }

  // A twofold product is much shorter if its second factor is a constant power of two.
  [[nodiscard]] Number product(int a, int b) const {
    if (code_.instructions[a].op == Op::constant) std::swap(a, b);
    return numbers_[a] * numbers_[b];
  }

  // A driver that is loose about fma may also turn a comparison and its select into a minimum, which drops a NaN.
  [[nodiscard]] Condition less(const Number& a, const Number& b) const {
    return limits_.fuses_fma || a.type() != ir::Type::f32 ? a < b : a < b && !is_nan(a) && !is_nan(b);
  }

  [[nodiscard]] Number number(const Instruction& instruction) const {
    const auto [a, b, c] = instruction.operands;
    switch (instruction.op) {
      case Op::constant:
        return real_constant(builder_, instruction.number, type_);
      case Op::x:
        return part_of(inputs_.x, instruction.part);
      case Op::index:
        return index(code_.sums[instruction.which]);
      case Op::scalar:
        return inputs_.scalars[instruction.which];
      case Op::reference:
        return part_of(inputs_.references[instruction.which], instruction.part);
      case Op::negate:
        return -numbers_[a];
      case Op::add:
        return numbers_[a] + numbers_[b];
      case Op::multiply:
        return product(a, b);
      case Op::multiply_add:
        // GLSL's `precise` does not reach into an fma: a driver that takes one apart may then regroup the parts.
        if (is_twofold(type_) || !limits_.fuses_fma) return product(a, b) + numbers_[c];
        return fma(numbers_[a], numbers_[b], numbers_[c]);
      case Op::select:
        return select(conditions_[a], numbers_[b], numbers_[c]);
      default:
        // Functions are made of these, and depend on the order of their sums.
        builder_.round_as_written();
        const Number high = of_leading_terms(instruction);
        return is_twofold(type_) ? builder_.from_terms({high, builder_.number(ir::Real(), high.type())}) : high;
    }
  }

  [[nodiscard]] Number of_leading_terms(const Instruction& instruction) const {
    const Number a = leading(instruction.operands[0]);
    switch (instruction.op) {
      case Op::divide:
        return a / leading(instruction.operands[1]);
      case Op::square_root:
        return square_root(a);
      case Op::round:
        return nearest_integer(a);
      case Op::exponent:
        return exponent_of(a);
      default:
        return power_of_two(a);
    }
  }

  [[nodiscard]] Condition condition(const Instruction& instruction) const {
    const auto [a, b, c] = instruction.operands;
    switch (instruction.op) {
      case Op::less:
        return less(leading(a), leading(b));
      case Op::equal:
        return !(a == b ? is_nan(leading(a)) : leading(a) != leading(b));
      case Op::both:
        return conditions_[a] && conditions_[b];
      case Op::either:
        return conditions_[a] || conditions_[b];
      default:
        return !conditions_[a];
    }
  }

  ir::Builder& builder_;
  const ExpressionCode& code_;
  const Inputs& inputs_;
  const Limits& limits_;
  ir::Type type_;
  // For each instruction, one of the two.
  std::vector<Number> numbers_;
  std::vector<Condition> conditions_;
};

}  // namespace

Value evaluate(ir::Builder& builder, const Expression& expression, const Inputs& inputs, const Limits& limits) {
  return Evaluation(builder, expression, inputs, limits).result();
}

// A scalar may be infinite, so zero times it need not be zero.
bool keeps_zero(const Expression& expression) {
  const ExpressionCode& code = *expression.code;
  std::vector<bool> is_zero;
  const auto is_finite = [&](int id) {
    const Instruction& made = code.instructions[id];
    return is_zero[id] || made.op == Op::index || (made.op == Op::constant && std::abs(made.number.high) < 0x1p127);
  };
  const auto vanishes = [&](int a, int b) { return (is_zero[a] && is_finite(b)) || (is_zero[b] && is_finite(a)); };
  for (const auto& [op, operands, which, part, number] : code.instructions) {
    const auto [a, b, c] = operands;
    is_zero.push_back(op == Op::x || op == Op::reference || (op == Op::constant && number.high == 0) ||
                      (op == Op::negate && is_zero[a]) || (op == Op::add && is_zero[a] && is_zero[b]) ||
                      (op == Op::multiply && vanishes(a, b)) ||
                      (op == Op::multiply_add && vanishes(a, b) && is_zero[c]) ||
                      (op == Op::select && is_zero[b] && is_zero[c]));
  }
  return is_zero[code.real] && (code.imaginary < 0 || is_zero[code.imaginary]);
}

}  // namespace loomfft::kernel
