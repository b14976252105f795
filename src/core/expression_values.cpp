#include "core/expression_values.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "core/problem.hpp"

namespace loomfft::language {
namespace {

// Weights and constants stay below this, so that doubles hold them.
constexpr std::int64_t max_integer = std::int64_t{1} << 53;
// Powers up to this are products.
constexpr int max_small_power = 64;

// Folding may leave something like n / 3 * 3 a last digit of 106 away from its integer.
std::optional<std::int64_t> integer_of(const Value& a) {
  const auto [high, low] = a.parts.re.constant;
  if (a.type != Value::Type::real || !a.parts.re.is_constant() || !(std::abs(high) < max_integer)) return std::nullopt;
  if (high != std::round(high) || std::abs(low) > std::abs(high) * 0x1p-100) return std::nullopt;
  return static_cast<std::int64_t>(high);
}

// Complex if either operand is.
Value typed_like(const Complex& result, const Value& a, const Value& b) {
  return a.is_complex() || b.is_complex() ? Value(result) : Value(result.re);
}

Value divided(const Value& a, const Value& b) {
  if (a.is_complex() || b.is_complex()) return a.number() / b.number();
  return quotient(a.real(), b.real());
}

Value power(const Value& a, const Value& b) {
  const Complex& base = a.number();
  if (const std::optional<std::int64_t> n = integer_of(b); n && std::abs(*n) <= max_small_power) {
    const Complex product = raised(base, static_cast<int>(std::abs(*n)));
    return typed_like(*n < 0 ? Complex{1} / product : product, a, a);
  }
  if (!b.is_complex() && b.real().is(0.5)) return a.is_complex() ? Value(sqrt(base)) : sqrt(base.re);
  return a.is_complex() || b.is_complex() ? Value(pow(base, b.number())) : pow(base.re, b.real());
}

Truth related(std::string_view symbol, const Real& a, const Real& b) {
  if (symbol == "==") return equal(a, b);
  if (symbol == "!=") return !equal(a, b);
  if (symbol == "<") return a < b;
  if (symbol == ">") return b < a;
  return symbol == "<=" ? a <= b : b <= a;
}

// An integer compares with a constant between n and n + 1 as it does with n + 1/2. The sign of a difference of
// integers survives rounding.
Truth compared(std::string_view symbol, const Value& a, const Value& b, const Integers& integers) {
  const Real left = a.real();
  const Real right = b.real();
  if (!a.sum && !b.sum) return related(symbol, left, right);
  const auto doubled = [&](const Value& side) -> std::pair<Value, int> {
    const double high = side.parts.re.constant.high;
    if (!side.parts.re.is_constant()) return {side, 2};
    return {Real(std::floor(high) + std::ceil(high)), 1};
  };
  const auto [first, p] = doubled(a);
  const auto [second, q] = doubled(b);
  const Value difference = integers.combined(first, p, second, -q, not_a_number);
  const bool is_exact = !std::isnan(difference.parts.re.constant.high);
  return is_exact ? related(symbol, difference.parts.re, 0) : related(symbol, left, right);
}

using Argument = const Value&;

template <Real (*Of)(const Real&)>
Value of_real(Argument a, Argument /*same*/) {
  return Of(a.real());
}

template <Real (*Of)(const Real&, const Real&)>
Value of_reals(Argument a, Argument b) {
  const Real& first = a.real();
  return Of(first, b.real());
}

// For functions whose real case is what the complex one folds to.
template <Complex (*Of)(const Complex&)>
Value of_number(Argument a, Argument /*same*/) {
  return typed_like(Of(a.number()), a, a);
}

constexpr Function all_functions[] = {
    {"re", 1, [](Argument a, Argument) -> Value { return a.number().re; }},
    {"im", 1, [](Argument a, Argument) -> Value { return a.number().im; }},
    {"complex", 2,
     [](Argument a, Argument b) -> Value {
       return Complex{a.real(), b.real()};
     }},
    {"conj", 1, of_number<conj>},
    {"norm", 1, [](Argument a, Argument) -> Value { return norm(a.number()); }},
    {"abs", 1, [](Argument a, Argument) -> Value { return abs(a.number()); }},
    {"arg", 1, [](Argument a, Argument) -> Value { return atan2(a.number().im, a.number().re); }},
    {"unit", 1, of_number<unit>},
    {"sqrt", 1, [](Argument a, Argument) { return a.is_complex() ? Value(sqrt(a.number())) : sqrt(a.real()); }},
    {"pow", 2, power},
    {"exp", 1, of_number<exp>},
    {"log", 1, [](Argument a, Argument) { return a.is_complex() ? Value(log(a.number())) : log(a.real()); }},
    {"log2", 1, of_real<log2>},
    {"log10", 1, of_real<log10>},
    {"sin", 1, of_number<sin>},
    {"cos", 1, of_number<cos>},
    {"tan", 1,
     [](Argument a, Argument) -> Value {
       const Complex turn = cis(a.real());
       return turn.im / turn.re;
     }},
    {"cis", 1, [](Argument a, Argument) -> Value { return cis(a.real()); }},
    {"sinpi", 1, [](Argument a, Argument) -> Value { return cispi(a.real()).im; }},
    {"cospi", 1, [](Argument a, Argument) -> Value { return cispi(a.real()).re; }},
    {"cispi", 1, [](Argument a, Argument) -> Value { return cispi(a.real()); }},
    {"atan", 1, [](Argument a, Argument) -> Value { return atan2(a.real(), 1); }},
    {"atan2", 2, of_reals<atan2>},
    {"sinh", 1, of_real<sinh>},
    {"cosh", 1, of_real<cosh>},
    {"tanh", 1, of_real<tanh>},
    {"min", 2, of_reals<min>},
    {"max", 2, of_reals<max>},
    {"floor", 1, of_real<floor>},
    {"ceil", 1, [](Argument a, Argument) -> Value { return -floor(-a.real()); }},
    {"round", 1, of_real<round>},
    {"mod", 2, of_reals<mod>},
};

}  // namespace

const Real& Value::real() const {
  if (is_complex()) place.refuse("this is complex, and a real number is needed; take its re, im, abs or norm");
  return number().re;
}

const Complex& Value::number() const {
  if (type == Type::boolean) place.refuse("this is a condition, and a number is needed; write (condition ? 1 : 0)");
  return parts;
}

Truth Value::truth() const {
  if (type != Type::boolean) place.refuse("this is a number, and a condition is needed; compare it, as in a != 0");
  return {parts.re};
}

Value Integers::index(std::size_t axis, std::int64_t offset) const {
  if (scope_.extents[axis] == 1 && !(axis == 0 && scope_.is_counted)) return Real(static_cast<double>(offset));
  Sum sum{std::vector<std::int64_t>(scope_.extents.size()), offset};
  sum.weights[axis] = 1;
  Value result = builder_.index(sum);
  result.sum = sum;
  return result;
}

std::optional<Sum> Integers::sum_of(const Value& a) const {
  const std::optional<std::int64_t> constant = integer_of(a);
  return constant ? Sum{std::vector<std::int64_t>(scope_.extents.size()), *constant} : a.sum;
}

Value Integers::combined(const Value& a, std::int64_t p, const Value& b, std::int64_t q, const Real& rounded) const {
  const std::optional<Sum> first = sum_of(a);
  const std::optional<Sum> second = sum_of(b);
  if (!first || !second || (!a.sum && !b.sum)) return rounded;
  bool fits = true;
  const auto mixed = [&](Wide of_a, Wide of_b) {
    const Wide exact = of_a * p + of_b * q;
    fits = fits && magnitude(exact) < max_integer;
    return fits ? static_cast<std::int64_t>(exact) : 0;
  };
  Sum sum{.constant = mixed(first->constant, second->constant)};
  Wide reach = 0;
  for (std::size_t i = 0; i < scope_.extents.size(); ++i) {
    sum.weights.push_back(mixed(first->weights[i], second->weights[i]));
    reach += magnitude(sum.weights[i]) * (i == 0 && scope_.is_counted ? max_elements : scope_.extents[i]);
  }
  if (!fits) return rounded;
  if (reach == 0) return Real(static_cast<double>(sum.constant));
  Value result = reach + magnitude(sum.constant) < Wide{1} << 62 ? builder_.index(sum) : rounded;
  result.sum = sum;
  return result;
}

Value apply(std::string_view symbol, const Value& a, const Value& b, const Integers& integers) {
  if (symbol == "&&" || symbol == "||") {
    const Truth first = a.truth();
    return symbol == "&&" ? first && b.truth() : first || b.truth();
  }
  const Complex& left = a.number();
  const Complex& right = b.number();
  const bool is_complex = a.is_complex() || b.is_complex();
  if (symbol == "+" || symbol == "-") {
    const int sign = symbol == "+" ? 1 : -1;
    const Complex sum = left + right * Real(sign);
    return is_complex ? sum : integers.combined(a, 1, b, sign, sum.re);
  }
  if (symbol == "*") {
    const Complex product = left * right;
    if (is_complex) return product;
    const std::optional<std::int64_t> factor = integer_of(a.sum ? b : a);
    return factor ? integers.combined(a.sum ? a : b, *factor, Real(0), 0, product.re) : product.re;
  }
  if (symbol == "/") return divided(a, b);
  if (symbol == "^" || symbol == "**") return power(a, b);
  return compared(symbol, a, b, integers);
}

Value choose(const Value& condition, const Value& a, const Value& b) {
  const Truth holds = condition.truth();
  if (a.type == Value::Type::boolean) return (holds && a.truth()) || (!holds && b.truth());
  return typed_like(select(holds, a.number(), b.number()), a, b);
}

std::span<const Function> functions() { return all_functions; }

const Function* function_named(std::string_view name) {
  const auto* found = std::find_if(std::begin(all_functions), std::end(all_functions),
                                   [&](const Function& function) { return function.name == name; });
  return found == std::end(all_functions) ? nullptr : found;
}

}  // namespace loomfft::language
