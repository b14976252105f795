#include "print/expression.hpp"

#include <algorithm>
#include <array>

namespace loomfft::print {
namespace {

using fmt::arg;
using ir::Op;
using ir::Type;

// Brackets keep the IR's order of operations, which decides the rounding.
Expression binary(const Expression& a, std::string_view symbol, const Expression& b, Binding binding) {
  const auto tighter = static_cast<Binding>(static_cast<int>(binding) + 1);
  return {fmt::format("{} {} {}", a.at_least(binding), symbol, b.at_least(tighter)), binding};
}

Expression bitwise(const Expression& a, std::string_view symbol, const Expression& b) {
  return {fmt::format("{} {} {}", a.at_least(Binding::prefix), symbol, b.at_least(Binding::prefix)), Binding::loosest};
}

Expression literal(const ir::Instruction& constant, const Dialect& dialect) {
  const Type type = constant.type;
  const std::string_view suffix = dialect.literal_suffixes[static_cast<std::size_t>(type)];
  if (type == Type::boolean) return {constant.integer != 0 ? "true" : "false"};
  if (is_unsigned(type)) return {fmt::format("{}{}", static_cast<std::uint64_t>(constant.integer), suffix)};
  // An index that fits in 32 bits comes out right when its sums and products wrap around.
  const bool is_short = type == Type::i32 || (type == Type::wide && !dialect.has_wide_indices);
  const std::int64_t value = is_short ? static_cast<std::int32_t>(constant.integer) : constant.integer;
  if (value == (is_short ? INT32_MIN : INT64_MIN)) return {fmt::format("({0}{1} - 1{1})", value + 1, suffix)};
  const std::string text =
      is_integer(type) ? fmt::format("{}{}", value, suffix) : real_literal(constant.real, type, dialect);
  return {text, text.front() == '-' ? Binding::prefix : Binding::atom};
}

// Unsigned division is the cheaper one.
Expression division(const Expression& a, std::string_view symbol, const Expression& b, Type type,
                    const Dialect& dialect) {
  const Type plain = type == Type::wide && dialect.has_wide_indices ? Type::u64 : Type::u32;
  return cast(type, binary(cast(plain, a, dialect), symbol, cast(plain, b, dialect), Binding::product), dialect);
}

Expression word(const Expression& a, Type type, std::int64_t which, const Dialect& dialect) {
  if (type == Type::u64) return cast(Type::u32, which == 0 ? a : bitwise(a, ">>", {"32"}), dialect);
  return filled(type == Type::f32 ? dialect.word_of_f32 : dialect.words_of_f64.at(which), arg("a", a.text));
}

Expression from_words(const ir::Instruction& instruction, std::span<const Expression> values, const Dialect& dialect) {
  const Expression& low = values[instruction.operands[0]];
  if (instruction.type == Type::f32) return filled(dialect.f32_of_word, arg("a", low.text));
  const Expression& high = values[instruction.operands[1]];
  if (instruction.type == Type::f64) return filled(dialect.f64_of_words, arg("a", low.text), arg("b", high.text));
  return bitwise(bitwise(cast(Type::u64, high, dialect), "<<", {"32"}), "|", cast(Type::u64, low, dialect));
}

}  // namespace

Expression expression_for(const ir::Instruction& instruction, std::span<const Expression> values,
                          const ir::Kernel& kernel, const Dialect& dialect) {
  const auto operand = [&](int i) -> const Expression& { return values[instruction.operands[i]]; };
  const Type type = instruction.type;
  const int width = type == Type::f64 ? 1 : 0;
  switch (instruction.op) {
    case Op::constant:
      return literal(instruction, dialect);
    case Op::scalar:
      return {identifier(kernel.scalars[instruction.integer].name)};
    case Op::thread: {
      const bool by_subgroup = kernel.subgroup > 0 && !dialect.thread_by_subgroup.empty();
      return {std::string(by_subgroup ? dialect.thread_by_subgroup : dialect.thread), Binding::prefix};
    }
    case Op::group:
      return {std::string(dialect.group), Binding::prefix};
    case Op::convert:
      return cast(type, operand(0), dialect);
    case Op::negate:
    case Op::opposite:
      return {(instruction.op == Op::negate ? "-" : "!") + operand(0).at_least(Binding::atom), Binding::prefix};
    case Op::add:
      if (operand(1).binding == Binding::prefix && operand(1).text.front() == '-') {
        return binary(operand(0), "-", {operand(1).text.substr(1)}, Binding::sum);
      }
      return binary(operand(0), "+", operand(1), Binding::sum);
    case Op::multiply:
      return binary(operand(0), "*", operand(1), Binding::product);
    case Op::fma:
      return {fmt::format("{}({}, {}, {})", dialect.fma[width], operand(0).text, operand(1).text, operand(2).text)};
    case Op::divide:
    case Op::remainder:
      return division(operand(0), instruction.op == Op::divide ? "/" : "%", operand(1), type, dialect);
    case Op::quotient:
      if (dialect.quotient[width].empty()) return binary(operand(0), "/", operand(1), Binding::product);
      return {fmt::format("{}({}, {})", dialect.quotient[width], operand(0).text, operand(1).text)};
    case Op::square_root:
      return {fmt::format("{}({})", dialect.square_root[width], operand(0).text)};
    case Op::round:
      return {fmt::format("{}({})", dialect.round[width], operand(0).text)};
    case Op::bit_and:
      return bitwise(operand(0), "&", operand(1));
    case Op::bit_or:
    case Op::bit_xor:
      return bitwise(operand(0), instruction.op == Op::bit_or ? "|" : "^", operand(1));
    case Op::shift_left:
    case Op::shift_right:
      return bitwise(operand(0), instruction.op == Op::shift_left ? "<<" : ">>", operand(1));
    case Op::less:
    case Op::unequal:
      return binary(operand(0), instruction.op == Op::less ? "<" : "!=", operand(1), Binding::comparison);
    case Op::both:
      return binary(operand(0), "&&", operand(1), Binding::logic);
    case Op::select:
      return {fmt::format("{} ? {} : {}", operand(0).at_least(Binding::logic), operand(1).at_least(Binding::logic),
                          operand(2).at_least(Binding::logic)),
              Binding::loosest};
    case Op::pair:
      return filled(dialect.make_pair, arg("type", dialect.type(type)), arg("a", operand(0).text),
                    arg("b", operand(1).text));
    case Op::half:
      return {operand(0).at_least(Binding::atom) + (instruction.integer == 0 ? ".x" : ".y")};
    case Op::word:
      return word(operand(0), kernel.code[instruction.operands[0]].type, instruction.integer, dialect);
    case Op::from_words:
      return from_words(instruction, values, dialect);
    case Op::from_fp16:
      return filled(dialect.from_fp16.at(instruction.integer), arg("a", operand(0).text));
    case Op::to_fp16:
    case Op::to_bf16:
      return filled(instruction.op == Op::to_fp16 ? dialect.to_fp16 : dialect.to_bf16, arg("a", operand(0).text),
                    arg("b", operand(1).text));
    case Op::shuffle:
      return filled(dialect.shuffle, arg("a", operand(0).text), arg("lane", operand(1).text),
                    arg("subgroup", kernel.subgroup));
    default:
      ensure(instruction.op == Op::read, "every value has an expression");
      return operand(0);
  }
}

Expression cast(Type type, const Expression& value, const Dialect& dialect) {
  return filled(dialect.cast, arg("type", dialect.type(type)), arg("value", value.text));
}

std::string identifier(const std::string& name) {
  static constexpr std::array keywords{"active", "buffer", "common",  "constant",  "device", "filter",
                                       "global", "half",   "in",      "input",     "kernel", "line",
                                       "local",  "out",    "output",  "partition", "point",  "sample",
                                       "shared", "thread", "uniform", "vector"};
  return std::ranges::count(keywords, name) > 0 ? "the_" + name : name;
}

std::string real_literal(double value, ir::Type type, const Dialect& dialect) {
  std::string text = type == Type::f32 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text.append(dialect.literal_suffixes[static_cast<std::size_t>(type)]);
}

}  // namespace loomfft::print
