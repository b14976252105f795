// A plan's tables, as arguments of a kernel.
#pragma once

#include <span>
#include <vector>

#include "algebra/tables.hpp"
#include "ir/reals.hpp"
#include "plan/schedule.hpp"

namespace loomfft::kernel {

class Constants {
 public:
  // Of an element of each buffer that a kernel with these passes declares. A launch binds the tables to every one.
  static std::vector<int> element_bytes(std::span<const plan::Schedule> schedules, Precision precision);

  // Declares them.
  Constants(ir::Builder& builder, std::span<const plan::Schedule> schedules, algebra::TableSet& wishes,
            Precision precision, const Limits& limits);

  // What the tables must hold.
  [[nodiscard]] algebra::TableSet& wishes() const { return wishes_; }
  [[nodiscard]] ir::Pair entry(const ir::Index& index, const ir::Condition& exists) const {
    return entries_.load_pair(index, exists);
  }

 private:
  algebra::TableSet& wishes_;
  ir::RealArray entries_;
};

}  // namespace loomfft::kernel
