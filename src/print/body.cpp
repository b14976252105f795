#include "print/body.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>
#include <vector>

#include "print/expression.hpp"

namespace loomfft::print {
namespace {

using fmt::arg;
using ir::Id;
using ir::Op;
using ir::Type;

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
        const Expression value = is_narrow(type) ? cast(type, values_[b], dialect_) : values_[b];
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
    values_[id] = expression_for(instruction, values_, kernel_, dialect_);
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
    return is_narrow(kernel_.buffers[load.integer].element) ? cast(load.type, value, dialect_).text : value.text;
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

}  // namespace loomfft::print
