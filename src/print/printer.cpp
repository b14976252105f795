// Prints what surrounds a body: extensions, declarations and signatures.
#include "print/printer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "core/error.hpp"
#include "print/body.hpp"
#include "print/expression.hpp"
#include "print/overloads.hpp"

namespace loomfft::print {
namespace {

using fmt::arg;
using ir::Space;
using ir::Type;

std::string commented(const std::string& text) {
  std::string lines;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    lines += (end > start ? "// " : "//") + text.substr(start, end - start) + '\n';
    start = end + 1;
  }
  return lines;
}

std::string preamble(std::span<const ir::Kernel> kernels, const Dialect& dialect) {
  std::set<Type> types;
  std::set<ir::Op> ops;
  std::set<Type> functions;
  std::set<ir::Caching> cachings;
  bool shuffles = false;
  bool splits_fp64 = false;
  for (const ir::Kernel& kernel : kernels) {
    for (const ir::Buffer& buffer : kernel.buffers) types.insert(buffer.element);
    for (const ir::Scalar& scalar : kernel.scalars) types.insert(scalar.type);
    for (const ir::Instruction& instruction : kernel.code) {
      types.insert(instruction.type);
      ops.insert(instruction.op);
      cachings.insert(instruction.caching);
      if (instruction.op >= ir::Op::quotient && instruction.op <= ir::Op::round) functions.insert(instruction.type);
      splits_fp64 |= instruction.op == ir::Op::word && kernel.code[instruction.operands[0]].type == Type::f64;
    }
    shuffles |= kernel.subgroup > 0;
  }
  for (const Type type : types) {
    if (!dialect.type(type).empty()) continue;
    fail(Status::unsupported, "the dialect {} has no {}: choose another type", dialect.name,
         name_of(type == Type::f64x2 ? Type::f64 : type));
  }
  std::string text(dialect.start);
  if (types.contains(Type::f64) || types.contains(Type::f64x2)) text += dialect.for_fp64;
  if (types.contains(Type::i64) || types.contains(Type::u64)) text += dialect.for_int64;
  if (std::ranges::any_of(types, ir::is_narrow)) text += dialect.for_narrow;
  if (shuffles) text += dialect.for_shuffles;
  if (splits_fp64) text += dialect.for_fp64_words;
  if (ops.contains(ir::Op::from_fp16) || ops.contains(ir::Op::to_fp16)) text += dialect.for_fp16;
  if (ops.contains(ir::Op::to_bf16)) text += dialect.for_bf16;
  if (cachings.contains(ir::Caching::streamed)) text += dialect.streamed.needs;
  if (cachings.contains(ir::Caching::coherent)) text += dialect.coherent.needs;
  if (ops.contains(ir::Op::accumulate)) text += dialect.for_accumulating;
  if (ops.contains(ir::Op::signal) || ops.contains(ir::Op::await)) text += dialect.chaining.needs;
  for (const Type type : functions) text += dialect.for_functions[type == Type::f64 ? 1 : 0];
  return text;
}

// Collects the parts of declarations.
struct Head {
  const Dialect& dialect;
  bool is_coherent = false;
  std::string globals{};
  std::vector<std::string> parameters{};
  std::string prologue{};

  void add(const Declaration& declaration, const ir::Buffer& buffer, int number = 0, std::int64_t offset = 0) {
    const bool is_const =
        buffer.space == Space::read_only && !(buffer.keeps_loads_in_place && dialect.read_only_moves_loads);
    const auto fill = [&](Pattern pattern) {
      return fmt::format(fmt::runtime(pattern), arg("type", dialect.type(buffer.element)),
                         arg("name", identifier(buffer.name)), arg("number", number), arg("size", buffer.size),
                         arg("const", is_const ? dialect.read_only : ""), arg("bytes", bytes_of(buffer.element)),
                         arg("offset", offset),
                         arg("coherent", is_coherent && buffer.space == Space::global ? dialect.coherent_buffer : ""));
    };
    globals += fill(declaration.global);
    if (!declaration.parameter.empty()) parameters.push_back(fill(declaration.parameter));
    prologue += fill(declaration.prologue);
  }

  // Returns how many there are.
  int add_all(const Declaration& declaration, const ir::Kernel& kernel, std::initializer_list<Space> spaces) {
    int count = 0;
    std::int64_t offset = 0;
    for (const ir::Buffer& buffer : kernel.buffers) {
      if (std::ranges::count(spaces, buffer.space) == 0) continue;
      add(declaration, buffer, count++, offset);
      offset += buffer.size * bytes_of(buffer.element);
    }
    return count;
  }
};

std::string fixed_array(const ir::Buffer& buffer, const Dialect& dialect) {
  if (const std::int64_t bytes = buffer.size * bytes_of(buffer.element); bytes > dialect.most_fixed_bytes) {
    fail(Status::unsupported,
         "{} takes {} bytes of constant memory, and {} is sure of only {}: choose a shorter or a smoother length, or "
         "use a plan",
         buffer.name, bytes, dialect.name, dialect.most_fixed_bytes);
  }
  const std::string_view type = dialect.type(buffer.element);
  const auto literal = [&](std::int64_t i) { return real_literal(buffer.values[i], half_of(buffer.element), dialect); };
  std::string values;
  for (std::int64_t i = 0; i < buffer.size; ++i) {
    values += i == 0 ? "\n    " : i % 2 == 0 ? ",\n    " : ", ";
    values += fmt::format(fmt::runtime(dialect.fixed_pair), arg("type", type), arg("a", literal(2 * i)),
                          arg("b", literal(2 * i + 1)));
  }
  return fmt::format(fmt::runtime(dialect.fixed_array), arg("type", type), arg("name", identifier(buffer.name)),
                     arg("size", buffer.size), arg("values", values));
}

std::string function(const ir::Kernel& code, const Dialect& dialect) {
  const Type result = !code.code.empty() && code.code.back().op == ir::Op::give ? code.code.back().type : Type::none;
  return fmt::format("\n{}{}{} {}({}) {{\n{}}}\n", commented(code.summary), dialect.function, dialect.type(result),
                     code.name, fmt::join(parameters_of(code, dialect), ", "), body(code, dialect));
}

}  // namespace

std::vector<std::string> parameters_of(const ir::Kernel& code, const Dialect& dialect) {
  Head head{dialect};
  head.add_all(dialect.own_array, code, {Space::own});
  for (const ir::Scalar& scalar : code.scalars) head.add({.parameter = "{type} {name}"}, {scalar.name, scalar.type});
  head.add_all(dialect.result, code, {Space::result});
  head.add_all(dialect.callers_shared, code, {Space::shared});
  return head.parameters;
}

std::string source(const ir::Kernel& kernel, const Dialect& dialect) {
  ensure(!dialect.signature.empty(), "kernels are printed in a dialect that has them");
  Head head{dialect, std::ranges::count(kernel.code, ir::Caching::coherent, &ir::Instruction::caching) > 0};
  const int buffers = head.add_all(dialect.buffer, kernel, {Space::read_only, Space::global});
  int number = head.add_all(dialect.origin, kernel, {Space::read_only, Space::global});
  for (const ir::Scalar& scalar : kernel.scalars) head.add(dialect.scalar, {scalar.name, scalar.type}, number++);
  if (kernel.shared_bytes() > 0) head.prologue += dialect.shared_memory;
  head.add_all(dialect.shared, kernel, {Space::shared});

  std::string text = commented(kernel.summary).append(dialect.kernel_start) + preamble({&kernel, 1}, dialect);
  text += head.globals;
  if (kernel.subgroup > 0) text += fmt::format(fmt::runtime(dialect.pinned_subgroup), arg("subgroup", kernel.subgroup));
  text += fmt::format(fmt::runtime(dialect.signature), arg("name", kernel.name), arg("threads", kernel.threads),
                      arg("groups", kernel.resident_groups), arg("buffers", buffers),
                      arg("parameters", fmt::format("{}", fmt::join(head.parameters, dialect.separator))));
  return text + " {\n" + head.prologue + body(kernel, dialect) + "}\n";
}

std::string source(const Header& header, const Dialect& dialect) {
  std::string text = commented(header.summary) + fmt::format("#ifndef {0}\n#define {0}\n", header.guard);
  std::vector<ir::Kernel> functions = header.functions;
  for (const ir::Kernel& code : header.overloads) {
    functions.push_back(code);
    if (!dialect.has_overloading) functions.back().name += fmt::format("_{}", name_of(code.scalars.at(0).type));
  }
  text += preamble(functions, dialect) + '\n';
  for (const auto& [name, value] : header.constants) text += fmt::format("#define {} {}\n", name, value);
  for (const auto& [name, type] : header.types) text += fmt::format("#define {} {}\n", name, dialect.type(type));

  std::map<std::string, const ir::Buffer*> largest;
  for (const ir::Kernel& code : functions) {
    for (const ir::Buffer& buffer : code.buffers) {
      if (buffer.size == 0 || (buffer.space != Space::shared && buffer.space != Space::fixed)) continue;
      const ir::Buffer*& known = largest[buffer.name];
      if (known == nullptr || known->size < buffer.size) known = &buffer;
    }
  }
  Head head{dialect};
  for (const auto& [name, buffer] : largest) {
    if (buffer->space == Space::shared) head.add(dialect.callers_shared, *buffer);
    if (buffer->space == Space::fixed) head.globals += fixed_array(*buffer, dialect);
  }
  if (!head.globals.empty()) text += '\n' + head.globals;
  for (const ir::Kernel& code : functions) text += function(code, dialect);
  if (dialect.has_overloading) text += for_other_types(header, dialect);
  return text + "\n#endif\n";
}

}  // namespace loomfft::print
