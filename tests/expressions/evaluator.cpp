#include "expressions/evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/expression_code.hpp"
#include "core/numbers.hpp"

namespace loomfft::test {
namespace {

using Op = ExpressionCode::Op;

template <class T>
class Evaluator {
 public:
  Evaluator(const Expression& expression, const Element& element, Machine machine)
      : expression_(expression),
        element_(element),
        is_twofold_(is_twofold(expression.scope.precision)),
        is_careless_(machine == Machine::careless) {}

  ExactComplex run() {
    const ExpressionCode& code = *expression_.code;
    values_.reserve(code.instructions.size());
    for (const ExpressionCode::Instruction& instruction : code.instructions) {
      check_operands(instruction);
      const Terms value = result_of(instruction);
      values_.push_back({flushed(value.high), is_twofold_ ? flushed(value.low) : 0});
    }
    ensure((code.imaginary >= 0) == expression_.gives_complex, "only a complex result has an imaginary part");
    return {widened(values_.at(code.real)), code.imaginary < 0 ? 0 : widened(values_.at(code.imaginary))};
  }

 private:
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr T anything = std::numeric_limits<T>::quiet_NaN();

  struct Terms {
    T high = 0;
    T low = 0;
  };

  static DoubleDouble widened(Terms a) { return std::isfinite(a.high) ? DoubleDouble(a.high) + a.low : a.high; }
  static Terms narrowed(DoubleDouble a) {
    const auto high = static_cast<T>(a.high);
    return {high, std::isfinite(high) ? static_cast<T>(a.high - high + a.low) : 0};
  }

  [[nodiscard]] T flushed(T a) const { return is_careless_ && std::fpclassify(a) == FP_SUBNORMAL ? 0 : a; }
  [[nodiscard]] T inexact(T a) const {
    if (!is_careless_ || !std::isnormal(a)) return a;
    const T towards = values_.size() % 2 == 0 ? 0 : std::copysign(std::numeric_limits<T>::max(), a);
    return std::nextafter(std::nextafter(a, towards), towards);
  }

  [[nodiscard]] Terms normalized(T high, T low) const {
    const T sum = high + flushed(low);
    return {sum, low - (sum - high)};
  }
  [[nodiscard]] Terms sum(Terms a, Terms b) const {
    const T high = a.high + b.high;
    const T part = high - a.high;
    return is_twofold_ ? normalized(high, (a.high - (high - part)) + (b.high - part) + (a.low + b.low)) : Terms{high};
  }
  [[nodiscard]] Terms product(Terms a, Terms b) const {
    const T high = flushed(a.high * b.high);
    if (!is_twofold_) return {high};
    return normalized(high, std::fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high));
  }

  [[nodiscard]] std::int64_t affine(const std::vector<std::int64_t>& weights, std::int64_t constant) const {
    ensure(weights.size() == expression_.scope.extents.size(), "each index has a weight");
    Wide total = constant;
    for (std::size_t i = 0; i < weights.size(); ++i) total += Wide{weights[i]} * element_.indices.at(i);
    ensure(total < Wide{1} << 62 && -total < Wide{1} << 62, "sums of indices stay below 2^62");
    return static_cast<std::int64_t>(total);
  }

  void check_operands(const ExpressionCode::Instruction& instruction) const {
    const Op op = instruction.op;
    const bool is_arithmetic = op == Op::add || op == Op::multiply || op == Op::multiply_add;
    for (int i = 0; i < 3 && instruction.operands[i] >= 0; ++i) {
      ensure(instruction.operands[i] < std::ssize(values_), "operands come first");
      const ExpressionCode::Instruction& operand = expression_.code->instructions[instruction.operands[i]];
      ensure(ExpressionCode::gives_boolean(operand.op) == (op >= Op::both || (op == Op::select && i == 0)),
             "operands have their types");
      ensure(!is_arithmetic || operand.op != Op::constant || operand.number.high != 0, "0 is folded");
    }
  }

  // A boolean is 0 or 1.
  [[nodiscard]] Terms result_of(const ExpressionCode::Instruction& instruction) const {
    const auto operand = [&](int i) {
      return instruction.operands[i] < 0 ? Terms() : values_[instruction.operands[i]];
    };
    const auto part_of = [&](const ExactComplex& z) { return narrowed(instruction.part == 0 ? z.re : z.im); };
    const Terms a = operand(0);
    const Terms b = operand(1);
    const Terms c = operand(2);
    switch (instruction.op) {
      case Op::constant:
        return narrowed(instruction.number);
      case Op::x:
        return part_of(element_.x);
      case Op::index: {
        const auto& [weights, constant] = expression_.code->sums.at(instruction.which);
        const std::int64_t total = affine(weights, constant);
        return narrowed(DoubleDouble(static_cast<double>(total - total % 1024)) + static_cast<double>(total % 1024));
      }
      case Op::scalar:
        return narrowed(element_.scalars.at(instruction.which));
      case Op::reference: {
        const auto& [array, weights, constant] = expression_.references.at(instruction.which);
        return part_of(element_.read(array, affine(weights, constant)));
      }
      case Op::negate:
        return {-a.high, -a.low};
      case Op::add:
        return sum(a, b);
      case Op::multiply:
        return product(a, b);
      case Op::multiply_add:
        return is_twofold_ || is_careless_ ? sum(product(a, b), c) : Terms{std::fma(a.high, b.high, c.high)};
      case Op::select:
        return a.high != 0 ? b : c;
      case Op::divide:
        return {inexact(a.high / b.high)};
      case Op::square_root:
        return {a.high < 0 ? 1 : inexact(std::sqrt(a.high))};
      case Op::round:
        return {is_careless_ ? std::round(a.high) : std::nearbyint(a.high)};
      case Op::exponent:
        return {static_cast<T>(std::isnan(a.high) ? bias + 1 : std::clamp(std::ilogb(a.high), -bias, bias + 1))};
      case Op::power_of_two:
        return {a.high == std::floor(a.high) && a.high > -bias && a.high <= bias ? std::exp2(a.high) : anything};
      case Op::less:
        return {T(a.high < b.high)};
      case Op::equal:
        return {T(a.high == b.high)};
      case Op::both:
        return {a.high * b.high};
      case Op::either:
        return {std::max(a.high, b.high)};
      case Op::opposite:
        break;
    }
    return {1 - a.high};
  }

  const Expression& expression_;
  const Element& element_;
  bool is_twofold_;
  bool is_careless_;
  std::vector<Terms> values_;
};

}  // namespace

ExactComplex evaluate(const Expression& expression, const Element& element, Machine machine) {
  return needs_fp64(expression.scope.precision) ? Evaluator<double>(expression, element, machine).run()
                                                : Evaluator<float>(expression, element, machine).run();
}

}  // namespace loomfft::test
