// Extents are drawn about evenly on a logarithmic scale. Most are then made smooth, as a user who can choose would.
#include "bench/random_suite.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "bench/shuffle.hpp"
#include "core/numbers.hpp"

namespace loomfft::bench {
namespace {

// Extents from `least`, which is a power of two, up to `end`, which is one too.
struct Range {
  std::size_t rank;
  std::uint64_t least;
  std::uint64_t end;
};

std::int64_t draw_extent(const Range& range, bool is_smooth, check::Dice& dice) {
  const std::int64_t octave = std::int64_t{1}
                              << dice.between(std::countr_zero(range.least), std::countr_zero(range.end) - 1);
  const std::int64_t extent = dice.between(octave, 2 * octave - 1);
  return is_smooth ? smooth_numbers(extent, 2 * octave, 7).front() : extent;
}

// An awkward shape has a prime above 13 in one extent at least.
Shape draw_shape(const Range& range, bool is_smooth, check::Dice& dice) {
  while (true) {
    Shape shape(range.rank);
    for (std::int64_t& extent : shape) extent = draw_extent(range, is_smooth, dice);
    if (is_smooth || prime_factors(product(shape)).back() > 13) return shape;
  }
}

}  // namespace

std::vector<Suite> random_suite(const std::vector<Suite>& others) {
  using enum Kind;
  struct Group {
    const char* name;
    std::vector<Kind> kinds;  // shapes take these in turn, and the ranges too
    std::vector<Range> ranges;
  };
  // The sweep has every shorter complex length.
  const std::vector<Range> any_rank{{1, 64, 1 << 17}, {2, 16, 2048}, {3, 16, 128}};
  const std::vector<Group> groups{{"short", {c2c}, {{1, 4096, 1 << 14}}}, {"long", {c2c}, {{1, 1 << 14, 1 << 21}}},
                                  {"2d", {c2c}, {{2, 16, 2048}}},         {"3d", {c2c}, {{3, 8, 256}}},
                                  {"real", {r2c, c2r}, any_rank},         {"dct", {dct2, dct3}, any_rank}};
  constexpr std::size_t smooth_shapes = 7;
  constexpr std::size_t awkward_shapes = 3;

  std::set<Shape> taken;
  for (const Suite& suite : others) taken.insert(suite.shapes.begin(), suite.shapes.end());
  check::Dice dice(1);
  std::vector<Suite> suites;
  for (const Group& group : groups) {
    for (std::size_t i = 0; i < smooth_shapes + awkward_shapes;) {
      const Shape shape = draw_shape(group.ranges[i % group.ranges.size()], i < smooth_shapes, dice);
      if (!taken.insert(shape).second) continue;
      suites.push_back({.name = "random",
                        .shapes = {shape},
                        .kinds = {group.kinds[i++ % group.kinds.size()]},
                        .by_default = false,
                        .group = group.name});
    }
  }
  return suites;
}

std::vector<Shape> random_tenth(std::vector<Shape> shapes) {
  shuffle(shapes, 2);
  shapes.resize((shapes.size() + 9) / 10);
  std::ranges::sort(shapes);
  return shapes;
}

}  // namespace loomfft::bench
