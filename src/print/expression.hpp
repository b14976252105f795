// The text of one value: a name, a literal, or an operation on other values.
#pragma once

#include <fmt/format.h>

#include <span>
#include <string>

#include "core/error.hpp"
#include "print/dialect.hpp"

namespace loomfft::print {

// How tightly an expression holds together.
enum class Binding { loosest, logic, comparison, sum, product, prefix, atom };

struct Expression {
  std::string text;
  Binding binding = Binding::atom;

  [[nodiscard]] std::string at_least(Binding wanted) const {
    return binding < wanted ? fmt::format("({})", text) : text;
  }
};

// A dialect's pattern is a call, or a cast of one.
template <class... Arguments>
Expression filled(Pattern pattern, const Arguments&... arguments) {
  ensure(!pattern.empty(), "a kernel asks only for what its dialect has");
  return {fmt::format(fmt::runtime(pattern), arguments...), pattern.starts_with('(') ? Binding::prefix : Binding::atom};
}

// For an instruction of the kernel that gives a value and touches no memory. `values` has those before it.
Expression expression_for(const ir::Instruction& instruction, std::span<const Expression> values,
                          const ir::Kernel& kernel, const Dialect& dialect);

Expression cast(ir::Type type, const Expression& value, const Dialect& dialect);

// The name itself, unless it is a keyword in some dialect.
std::string identifier(const std::string& name);

// The shortest text that reads back as the same number.
std::string real_literal(double value, ir::Type type, const Dialect& dialect);

}  // namespace loomfft::print
