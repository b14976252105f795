// The extra arrays and the scalars that expressions use, as arguments of a kernel.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>

#include "ir/reals.hpp"
#include "kernel/butterfly.hpp"
#include "plan/schedule.hpp"

namespace loomfft::kernel {

// By their numbers in an expression's scope, which are the same in all of a plan's. A kernel takes them in this order.
struct Extras {
  std::map<int, Format> arrays;
  std::set<int> scalars;
  Precision precision = Precision::fp32;  // if there are any
};

Extras extras_of(std::span<const plan::Schedule> schedules);

// A scalar is passed as signed 32-bit words, which every API has: one in fp32, and otherwise two. Returns how many.
std::size_t put_scalar(double value, Precision precision, std::span<std::int64_t> room);

class ExtraArguments {
 public:
  // Declares them after the kernel's other buffers and scalars.
  ExtraArguments(ir::Builder& builder, const Extras& extras, const Limits& limits);

  // Where its condition is false, it touches no memory, and gives zero.
  [[nodiscard]] Value load(int array, const ir::Index& offset, const ir::Condition& condition) const;
  [[nodiscard]] std::span<const ir::Number> scalars() const { return scalars_; }

 private:
  std::map<int, std::pair<Layout, ir::RealArray>> arrays_;
  std::array<ir::Number, max_scalars> scalars_;
};

}  // namespace loomfft::kernel
