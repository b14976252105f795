#include "print/printer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace loomfft::print {
namespace {

using ir::Id;
using ir::Op;
using ir::Type;

// How tightly an expression holds together.
enum class Binding { logic, comparison, sum, product, prefix, atom };

struct Expression {
  std::string text;
  Binding binding = Binding::atom;

  [[nodiscard]] std::string at_least(Binding wanted) const {
    return binding < wanted ? fmt::format("({})", text) : text;
  }
};

// A value that is used once is written where it is used, while that keeps lines short. The rest get variables.
class Printer {
 public:
  Printer(const ir::Kernel& kernel, const Dialect& dialect)
      : kernel_(kernel), dialect_(dialect), values_(kernel.code.size()), uses_(kernel.code.size()) {
    for (const ir::Instruction& instruction : kernel.code) {
      for (const Id operand : instruction.operands) {
        if (operand != ir::no_value) ++uses_[operand];
      }
    }
  }

  std::string print() && {
    print_head();
    for (Id id = 0; id < std::ssize(kernel_.code); ++id) print_instruction(id);
    return std::move(text_) + "}\n";
  }

 private:
  static constexpr std::size_t longest_inlined = 48;

  static std::string_view by_type(const std::array<std::string_view, 8>& table, Type type) {
    return table[static_cast<std::size_t>(type)];
  }

  void line(const std::string& statement) { text_ += std::string(depth_ * 2, ' ') + statement + '\n'; }

  void print_head() {
    for (std::size_t start = 0; start < kernel_.summary.size();) {
      const std::size_t end = std::min(kernel_.summary.find('\n', start), kernel_.summary.size());
      text_ += "// " + kernel_.summary.substr(start, end - start) + '\n';
      start = end + 1;
    }
    std::vector<std::string> parameters;
    std::string shared;
    std::int64_t offset = 0;
    for (const ir::Buffer& buffer : kernel_.buffers) {
      const auto declare = [&](std::string_view pattern) {
        return fmt::format(fmt::runtime(pattern), fmt::arg("type", by_type(dialect_.types, buffer.element)),
                           fmt::arg("name", buffer.name), fmt::arg("offset", offset), fmt::arg("size", buffer.size));
      };
      if (buffer.space == ir::Space::shared) {
        shared += declare(dialect_.shared_buffer);
        offset += buffer.size * bytes_of(buffer.element);
      } else {
        parameters.push_back(
            declare(buffer.space == ir::Space::read_only ? dialect_.read_only_buffer : dialect_.global_buffer));
      }
    }
    for (const ir::Scalar& scalar : kernel_.scalars) {
      parameters.push_back(fmt::format("{} {}", by_type(dialect_.types, scalar.type), scalar.name));
    }
    text_ += fmt::format(fmt::runtime(dialect_.signature), fmt::arg("name", kernel_.name),
                         fmt::arg("threads", kernel_.threads), fmt::arg("groups", kernel_.resident_groups),
                         fmt::arg("parameters", fmt::format("{}", fmt::join(parameters, ", "))));
    text_ += " {\n";
    if (!shared.empty()) text_ += std::string(dialect_.shared_memory) + shared;
  }

  void print_instruction(Id id) {
    const ir::Instruction& instruction = kernel_.code[id];
    const auto [a, b, c] = instruction.operands;
    switch (instruction.op) {
      case Op::store:
        return line(fmt::format("{}{} = {};", c == ir::no_value ? "" : "if (" + values_[c].text + ") ",
                                element(instruction), values_[b].text));
      case Op::barrier:
        return line(fmt::format("{};", dialect_.barrier));
      case Op::begin_if:
        line("if (" + values_[a].text + ") {");
        ++depth_;
        return;
      case Op::end_if:
        --depth_;
        return line("}");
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
    const bool short_and_single = uses_[id] == 1 && values_[id].text.size() <= longest_inlined;
    if (short_and_single && op != Op::load && instruction.name < 0) return;
    const std::string name = new_name(instruction);
    line(fmt::format("const {} {} = {};", by_type(dialect_.types, instruction.type), name, values_[id].text));
    values_[id] = {name};
  }

  std::string new_name(const ir::Instruction& instruction) {
    if (instruction.name >= 0) {
      const std::string& hint = kernel_.texts[instruction.name];
      const int earlier = names_[hint]++;
      return earlier == 0 ? hint : fmt::format("{}_{}", hint, earlier);
    }
    const char* by_kind = instruction.type == Type::boolean ? "ok" : is_integer(instruction.type) ? "i" : "v";
    const std::string stem = instruction.op == Op::load ? kernel_.buffers[instruction.integer].name + "_" : by_kind;
    return fmt::format("{}{}", stem, names_[stem]++);
  }

  [[nodiscard]] std::string element(const ir::Instruction& access) const {
    return fmt::format("{}[{}]", kernel_.buffers[access.integer].name, values_[access.operands[0]].text);
  }

  [[nodiscard]] Expression literal(const ir::Instruction& constant) const {
    std::string text = fmt::format("{}", constant.integer);
    if (!is_integer(constant.type)) {  // the shortest text that reads back as the same number
      text = constant.type == Type::f32 ? fmt::format("{}", static_cast<float>(constant.real))
                                        : fmt::format("{}", constant.real);
      if (text.find_first_of(".e") == std::string::npos) text += ".0";
    }
    const Binding binding = text.front() == '-' ? Binding::prefix : Binding::atom;
    return {text + std::string(by_type(dialect_.literal_suffixes, constant.type)), binding};
  }

  [[nodiscard]] Expression cast(std::string_view type, const Expression& value) const {
    return {fmt::format(fmt::runtime(dialect_.cast), fmt::arg("type", type),
                        fmt::arg("value", value.at_least(Binding::prefix))),
            Binding::prefix};
  }

  // Brackets keep the IR's order of operations, which decides the rounding.
  static Expression binary(const Expression& a, std::string_view symbol, const Expression& b, Binding binding) {
    const auto tighter = static_cast<Binding>(static_cast<int>(binding) + 1);
    return {fmt::format("{} {} {}", a.at_least(binding), symbol, b.at_least(tighter)), binding};
  }

  [[nodiscard]] Expression expression(const ir::Instruction& instruction) const {
    const auto operand = [&](int i) -> const Expression& { return values_[instruction.operands[i]]; };
    const Type type = instruction.type;
    switch (instruction.op) {
      case Op::constant:
        return literal(instruction);
      case Op::scalar:
        return {kernel_.scalars[instruction.integer].name};
      case Op::thread:
      case Op::group:
        return {std::string(instruction.op == Op::thread ? dialect_.thread : dialect_.group), Binding::prefix};
      case Op::convert:
        return cast(by_type(dialect_.types, type), operand(0));
      case Op::negate:
        return {fmt::format("-{}", operand(0).at_least(Binding::atom)), Binding::prefix};
      case Op::add:
        if (operand(1).binding == Binding::prefix && operand(1).text.front() == '-') {
          return binary(operand(0), "-", {operand(1).text.substr(1)}, Binding::sum);
        }
        return binary(operand(0), "+", operand(1), Binding::sum);
      case Op::multiply:
        return binary(operand(0), "*", operand(1), Binding::product);
      case Op::fma:
        return {fmt::format("{}({}, {}, {})", by_type(dialect_.fma, type), operand(0).text, operand(1).text,
                            operand(2).text)};
      case Op::divide:
      case Op::remainder:  // unsigned division is the cheaper one
        return cast(by_type(dialect_.types, type),
                    binary(cast(by_type(dialect_.unsigned_types, type), operand(0)),
                           instruction.op == Op::divide ? "/" : "%", operand(1), Binding::product));
      case Op::minimum:
        return {fmt::format("min({}, {})", operand(0).text, operand(1).text)};
      case Op::less:
        return binary(operand(0), "<", operand(1), Binding::comparison);
      case Op::both:
        return binary(operand(0), "&&", operand(1), Binding::logic);
      case Op::pair:
        return {fmt::format("{}({}, {})", by_type(dialect_.make_pair, type), operand(0).text, operand(1).text)};
      case Op::half:
        return {operand(0).at_least(Binding::atom) + (instruction.integer == 0 ? ".x" : ".y")};
      default:
        if (instruction.operands[1] == ir::no_value) return {element(instruction)};
        return {
            fmt::format("{} ? {} : {}(0, 0)", operand(1).text, element(instruction), by_type(dialect_.make_pair, type)),
            Binding::logic};
    }
  }

  const ir::Kernel& kernel_;
  const Dialect& dialect_;
  std::vector<Expression> values_;
  std::vector<int> uses_;
  std::map<std::string, int> names_;  // how often each has been used
  std::string text_;
  std::size_t depth_ = 1;
};

}  // namespace

std::string source(const ir::Kernel& kernel, const Dialect& dialect) { return Printer(kernel, dialect).print(); }

}  // namespace loomfft::print
