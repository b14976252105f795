// The kernels that find where points lie. They do what turns.hpp does, in words of 32 bits.
#include <fmt/core.h>

#include <numbers>
#include <utility>

#include "core/problem.hpp"
#include "ir/collectives.hpp"
#include "ir/reals.hpp"
#include "nufft/items.hpp"
#include "nufft/pencils.hpp"

namespace loomfft::nufft {
namespace {

using ir::Condition;
using ir::Index;
using ir::Number;
using ir::Real;
using ir::Space;
using ir::Type;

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

// An integer or a fraction, with its lowest word first.
using Words = std::vector<Number>;

class Locator {
 public:
  struct Place {
    Index cell;
    Real offset;
  };

  Locator(ir::Builder& builder, const Gridding& gridding, const Limits& limits)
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
  void load(const Index& point) {
    for (int axis = 0; axis < gridding_.rank; ++axis) {
      loaded_[axis] = builder_.load_number(coordinates_[axis], point * strides_[axis]);
    }
    for (int axis = 0; axis < gridding_.rank; ++axis) {
      builder_.comment(fmt::format("Axis {}: the coordinate as a turn, and that as a cell and an offset.", axis));
      turns_[axis] = turn_of(loaded_[axis], 2 * axis);
      Words scaled = sum(turns_[axis], words_of(gridding_.lead(axis)));
      scaled.push_back(word(0));
      scaled = product(scaled, {word(gridding_.extents[axis])});
      const Index cell = builder_.index(scaled.back(), {0, gridding_.extents[axis] - 1});
      scaled.pop_back();
      scaled.back() = scaled.back() ^ word(0x80000000);
      places_[axis] = {cell, centred(scaled) * 2};
    }
  }

  [[nodiscard]] Index cell(const PatchSide& side) const { return side.axis < 0 ? Index(0) : places_[side.axis].cell; }
  [[nodiscard]] Real offset(int axis) const { return places_[axis].offset; }

  ir::Pair factor() {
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

 private:
  Number word(std::int64_t value) { return builder_.number(Index(value), Type::u32); }

  Words words_of(Turn turn) {
    Words words;
    for (int i = sizes_.turn; i > 0; --i) words.push_back(word(static_cast<std::uint32_t>(turn >> (128 - 32 * i))));
    return words;
  }

  // The low and the high word of a + b + c, and of a b + c + d.
  std::array<Number, 2> with_carry(const Number& a, const Number& b, const Number& c) {
    const Number first = a + b;
    const Number second = first + c;
    return {second, select(first < a || second < first, word(1), word(0))};
  }
  std::array<Number, 2> multiply_add(const Number& a, const Number& b, const Number& c, const Number& d) {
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
  Words sum(Words a, const Words& b) {
    Number carry = word(0);
    for (std::size_t i = 0; i < a.size(); ++i) std::tie(a[i], carry) = std::tuple_cat(with_carry(a[i], b[i], carry));
    return a;
  }
  Words product(const Words& a, const Words& b) {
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
  Words turn_of(const Number& x, int map) {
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
  Real centred(const Words& fraction) {
    const auto real = [&](const Number& bits) {
      return builder_.real(builder_.convert(builder_.convert(bits, Type::i32), real_));
    };
    const Real high = real(fraction.back()) * 0x1p-32;
    return real_ == Type::f32 ? high : high + real(fraction.end()[-2] >> word(1)) * 0x1p-63;
  }

  // Taylor's series within an eighth of a turn, and then whole quarters.
  ir::Pair root_of(Words turn) {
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

  ir::Builder& builder_;
  const Gridding& gridding_;
  WordCounts sizes_;
  Type real_;
  bool has_int64_;
  std::array<int, most_axes> coordinates_{};
  std::array<Index, most_axes> strides_;
  int maps_;
  // Of the point that was loaded.
  std::array<Number, most_axes> loaded_;
  std::array<Words, most_axes> turns_;
  std::array<Place, most_axes> places_;
};

Index pencil_of(const Locator& locator, const Pencils& pencils) {
  return locator.cell(pencils.rows) / pencils.rows.bin() * pencils.lanes.pencils() +
         locator.cell(pencils.lanes) / pencils.lanes.bin();
}

Index sorting_key(ir::Builder& builder, const Locator& locator, const Pencils& pencils, const Index& point) {
  const Index plane = locator.cell(pencils.depth);
  if (!pencils.patch.is_coloured) {
    const Index chunk = point / pencils.patch.chunk_points % pencils.patch.chunks;
    return (pencils.patch.chunks > 1 ? chunk * pencils.keys_of_colour() : 0) +
           pencil_of(locator, pencils) * pencils.depth.extent + plane;
  }
  const Condition wraps = pencils.depth.extent < plane + pencils.depth.size;
  Index colour = builder.index(ir::as_number(builder, wraps), {0, 1});
  Index place = 0;
  for (const PatchSide& side : {pencils.rows, pencils.lanes}) {
    const Index pencil = locator.cell(side) / side.bin();
    const Index period = min(pencil / side.period(), side.periods() - 1);
    colour = colour * side.colours() + builder.within(pencil - period * side.period(), {0, side.colours() - 1});
    place = place * side.periods() + period;
  }
  return colour * pencils.keys_of_colour() + place * pencils.depth.extent + plane;
}

}  // namespace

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

ir::Kernel count_kernel(const Gridding& gridding, const Limits& limits) {
  Items items("count", limits);
  ir::Builder& builder = items.builder;
  Locator locator(builder, gridding, limits);
  const int counts = builder.buffer("counts", Type::i32, Space::global);
  const int keys = builder.buffer("keys", Type::i32, Space::global);
  const int ranks = builder.buffer("ranks", Type::i32, Space::global);
  return std::move(items).each("Finds each point's sorting key, and counts it.", [&](const Index& point) {
    locator.load(point);
    const Index key = sorting_key(builder, locator, Pencils(gridding), point);
    builder.store(keys, point, builder.number(key, Type::i32));
    builder.store(ranks, point, builder.number(builder.draw(counts, key, {0, most_numbered}, Condition()), Type::i32));
  });
}

ir::Kernel record_kernel(const Gridding& gridding, const Limits& limits) {
  Items items("record", limits);
  ir::Builder& builder = items.builder;
  Locator locator(builder, gridding, limits);
  const Type real = ir::real_type(gridding.precision);
  const int order = builder.buffer("order", Type::i32, Space::read_only);
  const int places = builder.buffer("places", Type::u32x2, Space::global);
  const int offsets = builder.buffer("offsets", real, Space::global);
  const int factors = gridding.has_phases ? builder.buffer("factors", pair_of(real), Space::global) : -1;
  return std::move(items).each("Notes where each of the sorted points lies.", [&](const Index& point) {
    locator.load(load_numbered(builder, order, point));
    const Pencils pencils(gridding);
    const Index key = pencil_of(locator, pencils) * pencils.pitch() + locator.cell(pencils.depth);
    const Index start =
        locator.cell(pencils.lanes) % pencils.lanes.bin() + locator.cell(pencils.rows) % pencils.rows.bin() * 256;
    builder.store(places, point, builder.pair(builder.number(key, Type::u32), builder.number(start, Type::u32)));
    for (int axis = 0; axis < gridding.rank; ++axis) {
      builder.store(offsets, point * gridding.rank + axis, builder.number(locator.offset(axis), real));
    }
    if (gridding.has_phases) builder.store(factors, point, locator.factor());
  });
}

}  // namespace loomfft::nufft
