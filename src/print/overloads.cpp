#include "print/overloads.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "print/expression.hpp"

namespace loomfft::print {
namespace {

using fmt::arg;
using ir::Space;
using ir::Type;

// C++ has more integer types than sizes: `long` is not `long long`, and either may be int64_t.
std::string conversions(const std::string& name, const std::set<Type>& types, const Dialect& dialect) {
  std::string text = fmt::format(
      "\n// The overload that serves each other type without losing anything, if there is one.\n"
      "template <class T> struct {} {{ enum {{ exists = 0 }}; typedef {} number; typedef T result; }};\n",
      name, dialect.type(*types.rbegin()));
  const auto add = [&](std::string_view from, Type to, std::string_view result) {
    if (!types.contains(to) || from == dialect.type(to)) return;
    text +=
        fmt::format("template <> struct {}<{}> {{ enum {{ exists = 1 }}; typedef {} number; typedef {} result; }};\n",
                    name, from, dialect.type(to), result);
  };
  for (const char* from : {"char", "signed char", "short"}) add(from, Type::i32, "int");
  for (const char* from : {"unsigned char", "unsigned short"}) add(from, Type::u32, "unsigned");
  add("long", Type::i64, "long");
  if (dialect.type(Type::i64) != "long") add("unsigned long", Type::u64, "unsigned long");
  return text;
}

// A template matches any argument exactly, so it wins over every overload but the argument's own.
std::string forwarder(const ir::Kernel& code, const std::string& conversion, const Dialect& dialect) {
  std::vector<std::string> parameters = parameters_of(code, dialect);
  const std::string value = identifier(code.scalars[0].name);
  std::vector<std::string> arguments{fmt::format("(number){}", value)};
  for (std::size_t i = 1; i < code.scalars.size(); ++i) arguments.push_back(identifier(code.scalars[i].name));
  parameters[0] = "T " + value;
  std::string classes = "class T";
  std::string before;
  std::string after;
  for (const ir::Buffer& buffer : code.buffers) {
    if (buffer.space != Space::result) continue;
    const std::string name = identifier(buffer.name);
    const auto reference = [&](const std::string& type, const std::string& to) {
      return fmt::format(fmt::runtime(dialect.result.parameter), arg("type", type), arg("name", to));
    };
    const std::string type = fmt::format("R{}", arguments.size());
    classes += ", class " + type;
    parameters[arguments.size()] = reference(type, name);
    before += fmt::format("  {} = {};\n  number {}_number;\n",
                          reference("typename " + conversion + "<T>::result", name + "_of_the_same_type"), name, name);
    after += fmt::format("  {0}_of_the_same_type = {0}_number;\n", name);
    arguments.push_back(name + "_number");
  }
  for (const ir::Buffer& buffer : code.buffers) {
    if (buffer.space == Space::shared) arguments.push_back(identifier(buffer.name));
  }
  return fmt::format(
      "\ntemplate <{0}>\n{1}typename {2}<T>::result {3}({4}) {{\n"
      "  static_assert({2}<T>::exists, \"{3} lacks this type: emit the header with it, or cast the value\");\n"
      "  typedef typename {2}<T>::number number;\n{5}  const number result = {3}({6});\n{7}  return result;\n}}\n",
      classes, dialect.function, conversion, code.name, fmt::join(parameters, ", "), before, fmt::join(arguments, ", "),
      after);
}

// Shading languages have no templates. So every other choice of types gets a prototype with no result and no body.
std::string prototypes(const std::vector<const ir::Kernel*>& functions, const std::set<Type>& types,
                       const Dialect& dialect) {
  std::set<Type> arguments{Type::i32, Type::u32, Type::u64, Type::f32, Type::f64};
  // glslang's HLSL has no int64_t. Where it is not declared, it converts most readily to uint64_t, which is.
  if (!dialect.for_int64.empty() || types.contains(Type::i64) || types.contains(Type::u64)) arguments.insert(Type::i64);
  std::string text = "\n// Calls with a type that the header lacks, or with two types, do not compile.\n";
  if (!dialect.for_int64.empty()) text += "#extension GL_ARB_gpu_shader_int64 : enable\n";
  for (const ir::Kernel* code : functions) {
    const bool has_results = std::ranges::count(code->buffers, Space::result, &ir::Buffer::space) > 0;
    for (const Type argument : arguments) {
      for (const Type result : arguments) {
        const bool is_caught = result == argument ? !types.contains(result) : has_results && types.contains(result);
        if (!is_caught) continue;
        ir::Kernel absent{.buffers = code->buffers, .scalars = code->scalars};
        absent.scalars[0].type = argument;
        for (ir::Buffer& buffer : absent.buffers) {
          if (buffer.space == Space::result) buffer.element = result;
        }
        text += fmt::format("void {}({});\n", code->name, fmt::join(parameters_of(absent, dialect), ", "));
      }
    }
  }
  return text;
}

}  // namespace

std::string for_other_types(const Header& header, const Dialect& dialect) {
  if (header.overloads.empty()) return "";
  std::set<Type> types;
  std::set<std::string> names;
  std::vector<const ir::Kernel*> one_of_each;
  for (const ir::Kernel& code : header.overloads) {
    types.insert(code.scalars[0].type);
    if (names.insert(code.name).second) one_of_each.push_back(&code);
  }

  // Only the dialects of C++ have references.
  if (dialect.result.parameter.find('&') == Pattern::npos) return prototypes(one_of_each, types, dialect);
  const std::string conversion = header.guard + "_for";
  std::string text = conversions(conversion, types, dialect);
  for (const ir::Kernel* code : one_of_each) text += forwarder(*code, conversion, dialect);
  return text;
}

}  // namespace loomfft::print
