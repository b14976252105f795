#include "nufft/locator.hpp"

#include <fmt/core.h>

#include <numbers>
#include <utility>

#include "core/problem.hpp"
#include "ir/reals.hpp"

namespace loomfft::nufft {

using ir::Condition;
using ir::Index;
using ir::Number;
using ir::Real;
using ir::Space;
using ir::Type;

std::vector<std::uint32_t> table_of(const AxisMaps& maps, const Gridding& gridding) {
  const WordCounts sizes(gridding.precision);
  std::vector<std::uint32_t> table;
  for (const AxisMap& axis : std::span(maps).first(gridding.rank)) {
    for (const TurnMap* map : {&axis.place, &axis.phase}) {
      const std::vector<std::uint32_t> rate = map->rate.words(gridding.precision, sizes.rate);
      table.insert(table.end(), rate.begin(), rate.end());
      for (int i = sizes.turn; i > 0; --i) table.push_back(static_cast<std::uint32_t>(map->origin >> (128 - 32 * i)));
    }
  }
  return table;
}

Locator::Locator(ir::Builder& builder, const Gridding& gridding, const Limits& limits)
    : builder_(builder),
      gridding_(gridding),
      sizes_(gridding.precision),
      real_(ir::real_type(gridding.precision)),
      has_int64_(limits.has_int64) {
  for (int axis = 0; axis < gridding.rank; ++axis) {
    coordinates_[axis] = builder.buffer(fmt::format("coordinates{}", axis), real_, Space::read_only);
    strides_[axis] = builder.scalar(fmt::format("stride{}", axis), {0, max_elements});
  }
  maps_ = builder.buffer("maps", Type::u32, Space::read_only);
}

// All are loaded before any is used.
void Locator::load(const Index& point) {
  for (int axis = 0; axis < gridding_.rank; ++axis) {
    loaded_[axis] = builder_.load_number(coordinates_[axis], point * strides_[axis]);
  }
  for (int axis = 0; axis < gridding_.rank; ++axis) {
    builder_.comment(fmt::format("Axis {}: the coordinate as a turn, and that as a cell and an offset.", axis));
    turns_[axis] = turn_of(loaded_[axis], 2 * axis);
    Words scaled = sum(turns_[axis], words_of(gridding_.lead(axis)));
    scaled.push_back(word(0));
    scaled = product(scaled, {word(gridding_.extents[axis])});
    cells_[axis] = builder_.index(scaled.back(), {0, gridding_.extents[axis] - 1});
    scaled.pop_back();
    scaled.back() = scaled.back() ^ word(0x80000000);
    offsets_[axis] = centred(scaled) * 2;
  }
}

ir::Pair Locator::factor() {
  builder_.comment("The phase.");
  Words phase = turn_of(loaded_[0], 1);
  for (int axis = 1; axis < gridding_.rank; ++axis) phase = sum(phase, turn_of(loaded_[axis], 2 * axis + 1));
  Real size = 1;
  if (const std::optional<Bell>& bell = gridding_.corrected) {
    const Polynomial corrections = Prolate(*bell).corrections(gridding_.precision);
    for (int axis = 0; axis < gridding_.rank; ++axis) {
      const Real frequency = centred(turns_[axis]) * bell->upsampling;
      size = size * value_at(corrections, frequency * frequency * 8 - 1);
    }
  }
  const auto [cosine, sine] = root_of(phase);
  return {cosine * size, sine * size};
}

Locator::Words Locator::words_of(Turn turn) {
  Words words;
  for (int i = sizes_.turn; i > 0; --i) words.push_back(word(static_cast<std::uint32_t>(turn >> (128 - 32 * i))));
  return words;
}

// The low and the high word of a + b + c, and of a b + c + d.
std::array<Number, 2> Locator::with_carry(const Number& a, const Number& b, const Number& c) {
  const Number first = a + b;
  const Number second = first + c;
  return {second, select(first < a || second < first, word(1), word(0))};
}
std::array<Number, 2> Locator::multiply_add(const Number& a, const Number& b, const Number& c, const Number& d) {
  if (has_int64_) {
    const auto wide = [&](const Number& x) { return builder_.convert(x, Type::u64); };
    const Words both = builder_.words(wide(a) * wide(b) + wide(c) + wide(d));
    return {both[0], both[1]};
  }
  const auto low = [&](const Number& x) { return x & word(0xffff); };
  const auto high = [&](const Number& x) { return x >> word(16); };
  const Number first = low(a) * low(b) + low(c) + low(d);
  const Number second = high(a) * low(b) + high(c) + high(first);
  const Number third = low(a) * high(b) + high(d) + low(second);
  return {low(first) | third << word(16), high(a) * high(b) + high(second) + high(third)};
}

// These two have as many words as a.
Locator::Words Locator::sum(Words a, const Words& b) {
  Number carry = word(0);
  for (std::size_t i = 0; i < a.size(); ++i) std::tie(a[i], carry) = std::tuple_cat(with_carry(a[i], b[i], carry));
  return a;
}
Locator::Words Locator::product(const Words& a, const Words& b) {
  Words result(a.size(), word(0));
  for (std::size_t j = 0; j < b.size(); ++j) {
    Number carry = word(0);
    for (std::size_t i = j; i < a.size(); ++i) {
      std::tie(result[i], carry) = std::tuple_cat(multiply_add(a[i - j], b[j], result[i], carry));
    }
  }
  return result;
}

// A negative number's turn has its bits inverted, which is off by only the last.
Locator::Words Locator::turn_of(const Number& x, int map) {
  const int fraction_bits = real_ == Type::f32 ? 23 : 20;
  Words digits = builder_.words(x);
  const Number top = digits.back();
  const Number field = (top & word(0x7fffffff)) >> word(fraction_bits);
  const Number leading = select(field != word(0), word(1), word(0));
  digits.back() = (top & word((1 << fraction_bits) - 1)) | leading << word(fraction_bits);
  const Index first = builder_.index(field + leading * word(UINT32_MAX), {0, real_ == Type::f32 ? 254 : 2046});
  const Number shift = builder_.number(first % 32, Type::u32);
  const Number rest = builder_.number(31 - first % 32, Type::u32);

  const int start = map * sizes_.map();
  const int count = sizes_.digits + sizes_.turn;
  Words rate;
  Number lower = builder_.load_number(maps_, start + first / 32 + count);
  for (int i = count; i-- > 0;) {
    const Number higher = builder_.load_number(maps_, start + first / 32 + i);
    rate.push_back(higher << shift | std::exchange(lower, higher) >> word(1) >> rest);
  }
  const Words all = product(rate, digits);
  const Number inverts = (top >> word(31)) * word(UINT32_MAX);
  Words turn;
  Words origin;
  for (int i = 0; i < sizes_.turn; ++i) {
    turn.push_back(all[sizes_.digits + i] ^ inverts);
    origin.push_back(builder_.load_number(maps_, start + sizes_.rate + i));
  }
  return sum(turn, origin);
}

// From -1/2 to 1/2.
Real Locator::centred(const Words& fraction) {
  const auto real = [&](const Number& bits) {
    return builder_.real(builder_.convert(builder_.convert(bits, Type::i32), real_));
  };
  const Real high = real(fraction.back()) * 0x1p-32;
  return real_ == Type::f32 ? high : high + real(fraction.end()[-2] >> word(1)) * 0x1p-63;
}

// Taylor's series within an eighth of a turn, and then whole quarters.
ir::Pair Locator::root_of(Words turn) {
  const Number quarters = (turn.back() + word(1 << 29)) & word(0xc0000000);
  turn.back() = turn.back() + quarters * word(UINT32_MAX);
  const Real angle = centred(turn) * (2 * std::numbers::pi);
  std::array<Polynomial, 2> series;
  double term = 1;
  for (int power = 0; power < (real_ == Type::f32 ? 10 : 18); ++power) {
    series[power % 2].push_back(power % 4 < 2 ? term : -term);
    term /= power + 1;
  }
  Number cosine = builder_.number(value_at(series[0], angle * angle), real_);
  Number sine = builder_.number(value_at(series[1], angle * angle) * angle, real_);
  const Condition is_odd = (quarters & word(1 << 30)) != word(0);
  std::tie(cosine, sine) = std::pair(select(is_odd, -sine, cosine), select(is_odd, cosine, sine));
  const Condition is_opposite = (quarters >> word(31)) != word(0);
  return {builder_.real(select(is_opposite, -cosine, cosine)), builder_.real(select(is_opposite, -sine, sine))};
}

}  // namespace loomfft::nufft
