// Finds where a point lies, in a kernel. It does what turns.hpp does, in words of 32 bits.
#pragma once

#include "core/limits.hpp"
#include "ir/builder.hpp"
#include "nufft/gridding.hpp"

namespace loomfft::nufft {

// What a Locator takes as `maps`.
std::vector<std::uint32_t> table_of(const AxisMaps& maps, const Gridding& gridding);

// How many words each thing has. A turn has enough for 2^31 cells, and then all digits of an offset.
struct WordCounts {
  explicit WordCounts(Precision precision)
      : digits(precision == Precision::fp32 ? 1 : 2),
        turn(digits + 1),
        rate((precision == Precision::fp32 ? 8 : 64) + digits + turn) {}

  [[nodiscard]] int map() const { return rate + turn; }

  int digits;
  int turn;
  int rate;
};

class Locator {
 public:
  // It declares buffers for each axis's coordinates and for the maps, and a scalar for each axis's stride.
  Locator(ir::Builder& builder, const Gridding& gridding, const Limits& limits);

  void load(const ir::Index& point);

  // Of the point that was loaded: its bell's first cell, which is 0 on the axis -1; what Prolate::taps takes; and with
  // Gridding::has_phases, what interpolation multiplies by.
  [[nodiscard]] ir::Index cell(int axis) const { return axis < 0 ? ir::Index(0) : cells_[axis]; }
  [[nodiscard]] ir::Real offset(int axis) const { return offsets_[axis]; }
  ir::Pair factor();

 private:
  // An integer or a fraction, with its lowest word first.
  using Words = std::vector<ir::Number>;

  ir::Number word(std::int64_t value) { return builder_.number(ir::Index(value), ir::Type::u32); }
  Words words_of(Turn turn);
  std::array<ir::Number, 2> with_carry(const ir::Number& a, const ir::Number& b, const ir::Number& c);
  std::array<ir::Number, 2> multiply_add(const ir::Number& a, const ir::Number& b, const ir::Number& c,
                                         const ir::Number& d);
  Words sum(Words a, const Words& b);
  Words product(const Words& a, const Words& b);
  Words turn_of(const ir::Number& x, int map);
  ir::Real centred(const Words& fraction);
  ir::Pair root_of(Words turn);

  ir::Builder& builder_;
  const Gridding& gridding_;
  WordCounts sizes_;
  ir::Type real_;
  bool has_int64_;
  std::array<int, most_axes> coordinates_{};
  std::array<ir::Index, most_axes> strides_;
  int maps_;
  // Of the point that was loaded.
  std::array<ir::Number, most_axes> loaded_;
  std::array<Words, most_axes> turns_;
  std::array<ir::Index, most_axes> cells_;
  std::array<ir::Real, most_axes> offsets_;
};

}  // namespace loomfft::nufft
