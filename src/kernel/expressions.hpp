// Applies a pass's expressions to a thread's elements: reads what they name, and keeps to their bounds.
#pragma once

#include "kernel/extras.hpp"
#include "kernel/position.hpp"

namespace loomfft::kernel {

class Expressions {
 public:
  // Element i of a butterfly.
  struct Element {
    std::int64_t i;
    const std::vector<Form>* index;
    const plan::Bounds* bounds;
    Value x;
  };

  // What must hold outside an element's bounds.
  enum class Outside {
    anything,
    zero,
    still_zero,  // where x is zero already
  };

  Expressions(ir::Builder& builder, const plan::Schedule& schedule, const Limits& limits, ir::Index batch_count,
              const ExtraArguments& arguments);

  // Both are for the threads that have the butterfly.
  [[nodiscard]] Values of(const Expression& expression, const Butterfly& butterfly, std::span<const Element> elements,
                          Outside outside) const;
  void apply(const algebra::Apply& apply, const Butterfly& butterfly, Values& x) const;

 private:
  [[nodiscard]] bool ends_lines(const plan::Bound& bound) const;
  [[nodiscard]] plan::Bounds bounds_of_read(const plan::Bounds& bounds, const Form& offset) const;

  ir::Builder& builder_;
  const plan::Schedule& schedule_;
  const Limits& limits_;
  ir::Index batch_count_;
  const ExtraArguments& arguments_;
};

}  // namespace loomfft::kernel
