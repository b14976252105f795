// Arrays of real numbers in device memory, which may be stored in another form than the kernel computes in.
#pragma once

#include <string>
#include <vector>

#include "core/limits.hpp"
#include "core/precision.hpp"
#include "ir/builder.hpp"

namespace loomfft::ir {

// The type of a Real.
Type real_type(Precision precision);

// One argument of a kernel. Its elements are single reals or pairs of them, and must be aligned for that, or to
// 16 bytes if they are longer. A store rounds once, to nearest with ties to even.
class RealArray {
 public:
  // Throws if the device cannot address such elements. It also tells the builder whether the device fuses an fma.
  RealArray(Builder& builder, std::string name, Space space, Storage storage, bool in_pairs, Precision precision,
            const Limits& limits);

  // The same buffer, for accesses with that caching.
  [[nodiscard]] RealArray with(Caching caching) const;

  // Where its condition is false, a load touches no memory, and gives zero.
  [[nodiscard]] Real load_one(const Index& index, const Condition& condition) const;
  [[nodiscard]] Pair load_pair(const Index& index, const Condition& condition) const;
  void store(const Index& index, const Real& value, const Condition& condition) const;
  void store(const Index& index, const Pair& value, const Condition& condition) const;

 private:
  // The one or two reals of an element.
  [[nodiscard]] std::vector<Number> load_reals(const Index& index, const Condition& condition) const;
  void store_reals(const Index& index, const std::vector<Number>& reals, const Condition& condition) const;
  [[nodiscard]] Type element() const;

  Builder* builder_;
  Storage storage_;
  int count_;  // of the reals in an element
  Type real_;
  bool by_words_;   // its doubles are handled as integers
  bool by_device_;  // the device converts its 16-bit floats
  int buffer_;
  Caching caching_ = Caching::usual;
};

// a where the condition holds, and otherwise zero, even if a is not a number.
Real or_zero(Builder& builder, const Condition& condition, const Real& a, Type type);

}  // namespace loomfft::ir
