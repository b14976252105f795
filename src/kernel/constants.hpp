// A plan's tables, as arguments of a kernel.
#pragma once

#include <cstdint>
#include <functional>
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

  // Adds integers to the tables. Returns what loads one of them, or zero where the condition is false.
  using LoadWord = std::function<ir::Number(const ir::Index&, const ir::Condition&)>;
  [[nodiscard]] LoadWord place(std::vector<std::uint32_t> words) const;

 private:
  ir::Builder& builder_;
  Precision precision_;
  algebra::TableSet& wishes_;
  ir::RealArray entries_;
  int words_ = -1;  // the buffer that sees the tables as integers
};

}  // namespace loomfft::kernel
