// The quick and the broad list.
#include "check/trials.hpp"

#include <array>

#include "check/list.hpp"
#include "check/strides.hpp"

namespace loomfft::check {
namespace {

using loom::AxisKind;
using loom::Direction;
using loom::Layout;
using loom::Placement;
using loom::Storage;

constexpr std::array scalings{loom::Scaling::backward, loom::Scaling::ortho, loom::Scaling::forward,
                              loom::Scaling::none, loom::Scaling::factor};

void scatter(loom::Problem& problem, Side side, Dice& dice) {
  const Shape strides = scattered_strides(dice, shape_of(problem, side));
  for (std::size_t i = 0; i < strides.size(); ++i) {
    (side == Side::input ? problem.axes[i].input_stride : problem.axes[i].output_stride) = strides[i];
  }
}

loom::Problem stored_as(loom::Problem problem, Storage input, Storage output) {
  problem.input_storage = input;
  problem.output_storage = output;
  return problem;
}

void add_lengths(List& list) {
  list.add_lines("short", {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 25, 32, 60, 64});
  list.add_lines("smooth", {100, 128, 243, 256, 1000, 1001, 1024, 4096, list.draw(300, 4096, is_smooth)});
  list.add_lines("prime radix", {11, 13, 17, 31, 37, 61, 289, 1007});
  list.add_lines("Bluestein",
                 {67, 134, 257, 1021, 4093, list.draw(300, 4096, is_prime), list.draw(300, 4096, is_rough_composite)});
  list.add_lines("four-step", {16384, 44100, 65536, 1 << 20, list.draw(100'000, 1'000'000, is_smooth)});
  list.add_lines("long Bluestein",
                 {65537, list.draw(20'000, 200'000, is_prime), list.draw(20'000, 200'000, is_rough_composite)});
}

void add_shapes(List& list) {
  for (const Shape& shape : {Shape{8, 8},
                             {64, 64},
                             {30, 77},
                             {67, 20},
                             {512, 512},
                             {16, 16, 16},
                             {45, 48, 45},
                             {2, 3, 4, 5, 6},
                             Shape(15, 2)}) {
    list.add("multi-axis", batched(2, shape));
  }
  list.add("multi-axis", {.axes = loom::row_major({12, 5, 20, 7}, {0, 2})});
  list.add("multi-axis", {.axes = loom::row_major({1000, 37}, {0})});
}

// Each option meets one pass, Bluestein's algorithm, several passes and several axes.
void add_options(List& list) {
  std::size_t turn = 0;
  for (const Shape& shape : {Shape{120}, {251}, {48000}, {20011}, {18, 35}, {6, 71, 10}}) {
    const loom::Problem plain = batched(3, shape);

    loom::Problem problem = plain;
    scatter(problem, Side::input, list.dice());
    scatter(problem, Side::output, list.dice());
    list.add("strided", problem);

    if (list.dice().coin()) problem = plain;
    for (loom::Axis& axis : problem.axes) axis.output_stride = axis.input_stride;
    problem.placement = Placement::in_place;
    list.add("in place", problem);

    problem = plain;
    problem.direction = Direction::inverse;
    problem.scaling = scalings.at(turn++ % scalings.size());
    problem.factor = problem.scaling == loom::Scaling::factor ? -0.3 : 0;
    list.add("inverse", problem);

    for (const std::int64_t count : {0, 1, 8}) list.add("batch count", plain, count);
  }
  list.add("strided", {.axes = {{20, 160, 400, AxisKind::batch}, {400, 1, 1}}});  // input rows that overlap
}

// Each kind meets an even and an odd length, Bluestein's algorithm and several passes.
void add_kinds(List& list) {
  for (const Kind& kind : all_kinds) {
    if (kind.axis == AxisKind::dft) continue;
    const std::string group = kind.axis == AxisKind::real_dft ? "real" : "cosine and sine";
    for (const std::int64_t length :
         {std::int64_t{2}, 2 * list.draw(20, 1000, is_smooth), list.draw(70, 600, is_prime), std::int64_t{40000}}) {
      list.add(group, lines_of(length, kind));
    }
    loom::Problem problem =
        batched_kinds(3, {45}, {kind.axis}, is_cosine_or_sine(kind.axis) ? Direction::inverse : kind.direction);
    problem.scaling = loom::Scaling::ortho;
    scatter(problem, Side::input, list.dice());
    scatter(problem, Side::output, list.dice());
    list.add(group, problem);
  }
}

void add_mixed_kinds(List& list) {
  using enum AxisKind;
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    list.add("real, multi-axis", batched_kinds(2, {20, 25, 32}, {dft, dft, real_dft}, direction, Placement::in_place));
    list.add("real, multi-axis", batched_kinds(2, {18, 5, 35}, {real_dft, batch, dft}, direction));
    loom::Problem large = batched_kinds(1, {300, 301}, {dft, real_dft}, direction);
    large.may_overwrite_input = true;
    list.add("real, multi-axis", large);
    list.add("mixed kinds", batched_kinds(40, {8, 8}, {dct2, dct2}, direction, Placement::in_place));
    list.add("mixed kinds", batched_kinds(1, {24, 30, 17}, {dft, real_dft, dct2}, direction));
    list.add("mixed kinds", batched_kinds(2, {9, 10, 11}, {dst1, dft, dct4}, direction));
  }
}

// Each type meets one pass, several passes, Bluestein's algorithm and the real kinds.
void add_types(List& list) {
  using enum AxisKind;
  for (loom::Problem problem :
       {lines_of(60), lines_of(48000), batched_kinds(3, {6, 67}, {dft, real_dft}),
        batched_kinds(9, {30}, {real_dft}, Direction::inverse), batched_kinds(9, {15}, {dct2})}) {
    problem.scaling = loom::Scaling::ortho;
    list.add_one("16-bit floats", stored_as(problem, Storage::fp16, Storage::fp16));
    loom::Problem halved = stored_as(problem, Storage::bf16, Storage::bf16);
    halved.intermediate_storage = list.dice().coin() ? Storage::fp16 : Storage::bf16;
    list.add_one("16-bit floats", halved);
    list.add("integer input", stored_as(problem, list.dice().coin() ? Storage::int8 : Storage::int16, Storage::fp32));

    loom::Problem split = problem;
    if (layout_of(problem, Side::input) != Layout::real) split.input_layout = Layout::split;
    split.output_layout = problem.direction == Direction::forward ? Layout::split : Layout::real;
    list.add("split", split);
    for (const loom::Precision precision : {loom::Precision::two_float, loom::Precision::double_double}) {
      problem.precision = precision;
      list.add_one("twofold", problem);
    }
  }
}

}  // namespace

std::vector<Trial> quick_trials(std::uint64_t seed) {
  List list(seed);
  list.add_lines("short", {8, 60});
  list.add_lines("smooth", {256, 4096});
  list.add_lines("prime radix", {17});
  list.add_lines("Bluestein", {131});
  list.add_lines("four-step", {44100});
  list.add("multi-axis", batched(2, {12, 35}));
  loom::Problem problem = batched(3, {100});
  scatter(problem, Side::input, list.dice());
  for (loom::Axis& axis : problem.axes) axis.output_stride = axis.input_stride;
  problem.placement = Placement::in_place;
  problem.direction = Direction::inverse;
  list.add("in place", problem);
  list.add("batch count", lines_of(60), 5);

  using enum AxisKind;
  list.add("real", batched_kinds(3, {6, 20}, {dft, real_dft}, Direction::inverse, Placement::in_place));
  list.add_one("mixed kinds", batched_kinds(3, {5, 8, 9}, {dst1, dct2, real_dft}));
  problem = stored_as(lines_of(12), Storage::int8, Storage::fp16);
  problem.output_layout = Layout::split;
  list.add_one("16-bit floats", problem);
  list.add_one("twofold", batched(20, {12}, loom::Precision::two_float));
  list.add_one("twofold", batched(20, {12}, loom::Precision::double_double));
  add_quick_fusions(list);
  add_quick_nuffts(list);
  return list.take();
}

std::vector<Trial> broad_trials(std::uint64_t seed) {
  List list(seed);
  add_lengths(list);
  add_shapes(list);
  add_options(list);
  add_kinds(list);
  add_mixed_kinds(list);
  add_types(list);
  add_broad_fusions(list);
  add_broad_nuffts(list);
  return list.take();
}

}  // namespace loomfft::check
