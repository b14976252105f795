// What the names in an expression stand for, and the proof that every element it reads lies in its array.
#pragma once

#include "core/expression_values.hpp"

namespace loomfft::language {

// Throws unless each array and scalar has a well-formed name of its own, which is not built in.
void check_names(const Scope& scope);

class Names {
 public:
  // It lowers the expression's largest count to what the arrays allow.
  Names(Expression& expression, Builder& builder, const Integers& integers)
      : expression_(expression), scope_(expression.scope), builder_(builder), integers_(integers) {}

  Value value_of(const Token& name);
  Value element_of(const Token& name, const std::vector<Value>& subscripts);

 private:
  Value of_axis(const Token& name);
  Value frequency(std::size_t axis);
  Value broadcast(const Token& name, int array);
  // Returns it without a weight that no launch can use.
  Sum proved(const Value& subscript, int array, std::size_t dimension);

  Expression& expression_;
  const Scope& scope_;
  Builder& builder_;
  const Integers& integers_;
};

}  // namespace loomfft::language
