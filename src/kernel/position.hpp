// Which elements a thread holds: the index along each dimension, as IR values.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "algebra/form.hpp"
#include "ir/builder.hpp"

namespace loomfft::kernel {

using algebra::Dim;
using algebra::Dims;
using algebra::Extents;
using algebra::Form;

class Position {
 public:
  explicit Position(const Extents& extents) : extents_(&extents) {}

  // Sets the indices along `digits` to the digits of `number`, the first fastest. The last one takes all that is left.
  [[nodiscard]] Position with(Dims digits, ir::Index number) const;

  // The value of a form, with zero for every index that is not set.
  [[nodiscard]] ir::Index operator()(const Form& form) const;
  [[nodiscard]] std::int64_t extent(Dim dim) const { return (*extents_)[dim]; }

 private:
  const Extents* extents_;
  std::vector<std::pair<Dims, ir::Index>> numbers_;
};

// One thread's share of a stage: the elements along `digit`, at one position of all the other dimensions.
struct Butterfly {
  Position position;
  std::optional<Dim> digit;
  Dims lanes;  // the digits that tell threads apart, the fastest first
  // Each element may also have an index of its own along one more dimension.
  std::optional<Dim> looked_up{};
  std::vector<ir::Index> indices{};

  [[nodiscard]] std::int64_t size() const { return digit ? position.extent(*digit) : 1; }
  // What a form gains from one element to the next, and its value for element i.
  [[nodiscard]] std::int64_t step(const Form& form) const { return digit ? form.weight(*digit) : 0; }
  [[nodiscard]] ir::Index at(const Form& form, std::int64_t i) const {
    return position(form) + i * step(form) + (looked_up ? indices[i] * form.weight(*looked_up) : 0);
  }
};

// Whether element i of a butterfly lies within the bounds.
ir::Condition within(const algebra::Bounds& bounds, const Butterfly& butterfly, std::int64_t i,
                     const ir::Index& batch_count);

}  // namespace loomfft::kernel
