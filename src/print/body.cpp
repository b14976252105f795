#include "print/body.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"

namespace loomfft::print {
namespace {

using fmt::arg;
using ir::Id;
using ir::Op;
using ir::Type;

// How tightly an expression holds together.
enum class Binding { loosest, logic, comparison, sum, product, prefix, atom };

struct Expression {
  std::string text;
  Binding binding = Binding::atom;

  [[nodiscard]] std::string at_least(Binding wanted) const {
    return binding < wanted ? fmt::format("({})", text) : text;
  }
};

// Brackets keep the IR's order of operations, which decides the rounding.
Expression binary(const Expression& a, std::string_view symbol, const Expression& b, Binding binding) {
  const auto tighter = static_cast<Binding>(static_cast<int>(binding) + 1);
  return {fmt::format("{} {} {}", a.at_least(binding), symbol, b.at_least(tighter)), binding};
}

Expression bitwise(const Expression& a, std::string_view symbol, const Expression& b) {
  return {fmt::format("{} {} {}", a.at_least(Binding::prefix), symbol, b.at_least(Binding::prefix)), Binding::loosest};
}

// A dialect's pattern is a call, or a cast of one.
template <class... Arguments>
Expression filled(Pattern pattern, const Arguments&... arguments) {
  ensure(!pattern.empty(), "a kernel asks only for what its dialect has");
  return {fmt::format(fmt::runtime(pattern), arguments...), pattern.starts_with('(') ? Binding::prefix : Binding::atom};
}

bool rounds(const ir::Instruction& instruction) {
  const Op op = instruction.op;
  return is_float(instruction.type) && (op == Op::add || op == Op::multiply || op == Op::fma || op == Op::quotient);
}

bool is_in_device_memory(const ir::Buffer& buffer) {
  return buffer.space == ir::Space::global || buffer.space == ir::Space::read_only;
}

// The last instruction that is outside every if and loop, and that no access to device memory precedes. None without an
// access.
Id before_device_memory(const ir::Kernel& kernel) {
  Id outside = ir::no_value;
  int depth = 0;
  for (Id id = 0; id < std::ssize(kernel.code); ++id) {
    const Op op = kernel.code[id].op;
    if (depth == 0) outside = id;
    depth += op == Op::begin_if || op == Op::begin_loop ? 1 : op == Op::end_if || op == Op::end_loop ? -1 : 0;
    const bool accesses = (op >= Op::load && op <= Op::accumulate) || (op >= Op::draw && op <= Op::await);
    if (accesses && is_in_device_memory(kernel.buffers[kernel.code[id].integer])) return outside;
  }
  return ir::no_value;
}

// A value that is used once is written where it is used, while that keeps lines short. The rest get variables.
class Printer {
 public:
  Printer(const ir::Kernel& kernel, const Dialect& dialect)
      : kernel_(kernel), dialect_(dialect), values_(kernel.code.size()), uses_(kernel.code.size()) {
    for (Id id = 0; id < std::ssize(kernel.code); ++id) {
      const ir::Instruction& instruction = kernel.code[id];
      if (instruction.op == Op::assign) uses_[instruction.operands[0]].last_assignment = id;
      for (const Id operand : instruction.operands) {
        if (operand == ir::no_value) continue;
        Uses& uses = uses_[operand];
        // Arithmetic that must round as written has to end in a variable, which can say so.
        const bool is_last = kernel.rounds_as_written && rounds(kernel.code[operand]) && !rounds(instruction);
        uses.needs_variable |= ++uses.count > 1 || is_last;
      }
    }
    for (const ir::Buffer& buffer : kernel.buffers) names_[identifier(buffer.name)] = 1;
    for (const ir::Scalar& scalar : kernel.scalars) names_[identifier(scalar.name)] = 1;
  }

  std::string print() && {
    const Id first = before_device_memory(kernel_);
    for (Id id = 0; id < std::ssize(kernel_.code); ++id) {
      if (id == first) text_ += dialect_.awaits_earlier_kernels;
      print_instruction(id);
    }
    return std::move(text_);
  }

 private:
  static constexpr std::size_t longest_inlined = 48;

  struct Uses {
    int count = 0;
    bool needs_variable = false;
    Id last_assignment = ir::no_value;
  };

  void line(const std::string& statement) { text_ += std::string(depth_ * 2, ' ') + statement + '\n'; }

  // Neighbours with one condition share an if, since some compilers would branch around each.
  void line_if(Id condition, const std::string& statement) {
    if (last_if_ == std::pair(condition, text_.size())) {
      text_.resize(text_.size() - depth_ * 2 - 2);
    } else {
      line("if (" + values_[condition].text + ") {");
    }
    line("  " + statement);
    line("}");
    last_if_ = {condition, text_.size()};
  }

  void print_instruction(Id id) {
    const ir::Instruction& instruction = kernel_.code[id];
    const auto [a, b, c] = instruction.operands;
    switch (instruction.op) {
      case Op::store:
      case Op::accumulate: {
        const Type type = kernel_.buffers[instruction.integer].element;
        const Expression value = is_narrow(type) ? cast(type, values_[b]) : values_[b];
        const Pattern pattern =
            instruction.op == Op::store ? way_of(instruction).store : dialect_.accumulate[type == Type::f64 ? 1 : 0];
        const std::string statement =
            filled(pattern, arg("element", element(instruction)), arg("value", value.text)).text + ';';
        return c == ir::no_value ? line(statement) : line_if(c, statement);
      }
      case Op::load:
      case Op::draw:
        if (b == ir::no_value) return declare(id, "const ", loaded(instruction));
        // Not `?:`, of which older HLSL evaluates both sides.
        declare(id, "", values_[c].text);
        return line(fmt::format("if ({}) {} = {};", values_[b].text, values_[id].text, loaded(instruction)));
      case Op::barrier:
        return line(fmt::format("{};", dialect_.barrier));
      case Op::device_barrier:
        return line(filled(dialect_.chaining.barrier).text + ';');
      case Op::signal:
        return line(filled(dialect_.chaining.signal, arg("element", element(instruction))).text + ';');
      case Op::await:
        return line(filled(dialect_.chaining.await, arg("element", element(instruction)),
                           arg("least", values_[b].at_least(Binding::sum)))
                        .text +
                    ';');
      case Op::begin_if:
        line("if (" + values_[a].text + ") {");
        ++depth_;
        return;
      case Op::begin_loop:
        line("while (true) {");
        ++depth_;
        return;
      case Op::go_on:
        return line(fmt::format("if (!{}) break;", values_[a].at_least(Binding::atom)));
      case Op::end_if:
      case Op::end_loop:
        --depth_;
        return line("}");
      case Op::variable:
        return declare(id, "", values_[a].text);
      case Op::assign:
        return line(fmt::format("{} = {};", values_[a].text, values_[b].text));
      case Op::give:
        return line(fmt::format("return {};", values_[a].text));
      case Op::comment:
        text_ += '\n';
        return line("// " + kernel_.texts[instruction.integer]);
      default:
        return define(id);
    }
  }

  void define(Id id) {
    const ir::Instruction& instruction = kernel_.code[id];
    const Op op = instruction.op;
    values_[id] = expression(instruction);
    if (op == Op::constant || op == Op::scalar || op == Op::half || op == Op::negate || op == Op::pair) return;
    if (op == Op::read && uses_[instruction.operands[0]].last_assignment < id) return;
    // A shuffle must not move under a condition, nor a read past an assignment.
    const bool may_move = op != Op::shuffle && op != Op::read && instruction.name < 0;
    if (may_move && !uses_[id].needs_variable && values_[id].text.size() <= longest_inlined) return;
    const bool is_exact = kernel_.rounds_as_written && rounds(instruction) && !dialect_.as_written.empty();
    declare(id, is_exact ? dialect_.as_written : "const ", values_[id].text);
  }

  void declare(Id id, std::string_view qualifier, const std::string& value) {
    const std::string name = new_name(kernel_.code[id]);
    line(fmt::format("{}{} {} = {};", qualifier, dialect_.type(kernel_.code[id].type), name, value));
    values_[id] = {name};
  }

  std::string new_name(const ir::Instruction& instruction) {
    if (instruction.name >= 0) {
      const std::string hint = identifier(kernel_.texts[instruction.name]);
      const int earlier = names_[hint]++;
      return earlier == 0 ? hint : fmt::format("{}_{}", hint, earlier);
    }
    const char* by_kind = instruction.type == Type::boolean ? "ok" : is_integer(instruction.type) ? "i" : "v";
    const std::string stem = instruction.op == Op::load ? kernel_.buffers[instruction.integer].name + "_" : by_kind;
    return fmt::format("{}{}", stem, names_[stem]++);
  }

  [[nodiscard]] std::string element(const ir::Instruction& access) const {
    const ir::Buffer& buffer = kernel_.buffers[access.integer];
    const std::string name = identifier(buffer.name);
    const Id index = access.operands[0];
    if (buffer.space == ir::Space::result) return filled(dialect_.result_element, arg("name", name)).text;
    if (!is_in_device_memory(buffer)) return fmt::format("{}[{}]", name, values_[index].text);
    const ir::Instruction& sum = kernel_.code[index];
    const bool is_displaced = sum.op == Op::add && kernel_.code[sum.operands[1]].op == Op::constant;
    const std::string whole = values_[index].at_least(Binding::sum);
    const std::int64_t displacement = is_displaced ? kernel_.code[sum.operands[1]].integer : 0;
    const int bytes = bytes_of(buffer.element);
    return filled(dialect_.element, arg("name", name), arg("index", whole),
                  arg("base", values_[is_displaced ? sum.operands[0] : index].text), arg("displacement", displacement),
                  arg("bytes", bytes))
        .text;
  }

  [[nodiscard]] Access way_of(const ir::Instruction& access) const {
    if (access.caching == ir::Caching::usual) return {};
    return access.caching == ir::Caching::streamed ? dialect_.streamed : dialect_.coherent;
  }

  [[nodiscard]] std::string loaded(const ir::Instruction& load) const {
    const Expression value =
        filled(load.op == Op::draw ? dialect_.draw : way_of(load).load, arg("element", element(load)));
    return is_narrow(kernel_.buffers[load.integer].element) ? cast(load.type, value).text : value.text;
  }

  [[nodiscard]] Expression literal(const ir::Instruction& constant) const {
    const Type type = constant.type;
    const std::string_view suffix = dialect_.literal_suffixes[static_cast<std::size_t>(type)];
    if (type == Type::boolean) return {constant.integer != 0 ? "true" : "false"};
    if (is_unsigned(type)) return {fmt::format("{}{}", static_cast<std::uint64_t>(constant.integer), suffix)};
    // An index that fits in 32 bits comes out right when its sums and products wrap around.
    const bool is_short = type == Type::i32 || (type == Type::wide && !dialect_.has_wide_indices);
    const std::int64_t value = is_short ? static_cast<std::int32_t>(constant.integer) : constant.integer;
    if (value == (is_short ? INT32_MIN : INT64_MIN)) return {fmt::format("({0}{1} - 1{1})", value + 1, suffix)};
    const std::string text =
        is_integer(type) ? fmt::format("{}{}", value, suffix) : real_literal(constant.real, type, dialect_);
    return {text, text.front() == '-' ? Binding::prefix : Binding::atom};
  }

  [[nodiscard]] Expression cast(Type type, const Expression& value) const {
    return filled(dialect_.cast, arg("type", dialect_.type(type)), arg("value", value.text));
  }

  // Unsigned division is the cheaper one.
  [[nodiscard]] Expression division(const Expression& a, std::string_view symbol, const Expression& b,
                                    Type type) const {
    const Type plain = type == Type::wide && dialect_.has_wide_indices ? Type::u64 : Type::u32;
    return cast(type, binary(cast(plain, a), symbol, cast(plain, b), Binding::product));
  }

  [[nodiscard]] Expression word(const Expression& a, Type type, std::int64_t which) const {
    if (type == Type::u64) return cast(Type::u32, which == 0 ? a : bitwise(a, ">>", {"32"}));
    return filled(type == Type::f32 ? dialect_.word_of_f32 : dialect_.words_of_f64.at(which), arg("a", a.text));
  }

  [[nodiscard]] Expression from_words(const ir::Instruction& instruction) const {
    const Expression& low = values_[instruction.operands[0]];
    if (instruction.type == Type::f32) return filled(dialect_.f32_of_word, arg("a", low.text));
    const Expression& high = values_[instruction.operands[1]];
    if (instruction.type == Type::f64) return filled(dialect_.f64_of_words, arg("a", low.text), arg("b", high.text));
    return bitwise(bitwise(cast(Type::u64, high), "<<", {"32"}), "|", cast(Type::u64, low));
  }

  [[nodiscard]] Expression expression(const ir::Instruction& instruction) const {
    const auto operand = [&](int i) -> const Expression& { return values_[instruction.operands[i]]; };
    const Type type = instruction.type;
    const int width = type == Type::f64 ? 1 : 0;
    switch (instruction.op) {
      case Op::constant:
        return literal(instruction);
      case Op::scalar:
        return {identifier(kernel_.scalars[instruction.integer].name)};
      case Op::thread: {
        const bool by_subgroup = kernel_.subgroup > 0 && !dialect_.thread_by_subgroup.empty();
        return {std::string(by_subgroup ? dialect_.thread_by_subgroup : dialect_.thread), Binding::prefix};
      }
      case Op::group:
        return {std::string(dialect_.group), Binding::prefix};
      case Op::convert:
        return cast(type, operand(0));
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
        return {fmt::format("{}({}, {}, {})", dialect_.fma[width], operand(0).text, operand(1).text, operand(2).text)};
      case Op::divide:
      case Op::remainder:
        return division(operand(0), instruction.op == Op::divide ? "/" : "%", operand(1), type);
      case Op::quotient:
        if (dialect_.quotient[width].empty()) return binary(operand(0), "/", operand(1), Binding::product);
        return {fmt::format("{}({}, {})", dialect_.quotient[width], operand(0).text, operand(1).text)};
      case Op::square_root:
        return {fmt::format("{}({})", dialect_.square_root[width], operand(0).text)};
      case Op::round:
        return {fmt::format("{}({})", dialect_.round[width], operand(0).text)};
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
        return filled(dialect_.make_pair, arg("type", dialect_.type(type)), arg("a", operand(0).text),
                      arg("b", operand(1).text));
      case Op::half:
        return {operand(0).at_least(Binding::atom) + (instruction.integer == 0 ? ".x" : ".y")};
      case Op::word:
        return word(operand(0), kernel_.code[instruction.operands[0]].type, instruction.integer);
      case Op::from_words:
        return from_words(instruction);
      case Op::from_fp16:
        return filled(dialect_.from_fp16.at(instruction.integer), arg("a", operand(0).text));
      case Op::to_fp16:
      case Op::to_bf16:
        return filled(instruction.op == Op::to_fp16 ? dialect_.to_fp16 : dialect_.to_bf16, arg("a", operand(0).text),
                      arg("b", operand(1).text));
      case Op::shuffle:
        return filled(dialect_.shuffle, arg("a", operand(0).text), arg("lane", operand(1).text),
                      arg("subgroup", kernel_.subgroup));
      default:
        ensure(instruction.op == Op::read, "every value has an expression");
        return operand(0);
    }
  }

  const ir::Kernel& kernel_;
  const Dialect& dialect_;
  std::vector<Expression> values_;
  std::vector<Uses> uses_;
  std::map<std::string, int> names_;  // how often each has been used
  std::string text_;
  std::size_t depth_ = 1;
  std::pair<Id, std::size_t> last_if_{ir::no_value, 0};  // its condition, and where its text ends
};

}  // namespace

std::string body(const ir::Kernel& kernel, const Dialect& dialect) { return Printer(kernel, dialect).print(); }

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
