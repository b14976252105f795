#include "support/draw.hpp"

#include <algorithm>

#include "api/handles.hpp"
#include "check/definitions.hpp"
#include "check/stored.hpp"
#include "check/strides.hpp"
#include "support/devices.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

using check::Dice;
using Numbers = std::vector<std::int64_t>;

using loom::AxisKind;
using loom::Storage;
using StrideOf = std::int64_t loom::Axis::*;

StrideOf stride_of(Side side) { return side == Side::input ? &loom::Axis::input_stride : &loom::Axis::output_stride; }

std::int64_t element_size(const loom::Problem& problem, Side side) {
  return check::stored_bytes(check::storage_of(problem, side)) *
         (check::layout_of(problem, side) == loom::Layout::interleaved ? 2 : 1);
}

void draw_axes(Dice& dice, loom::Problem& problem, std::int64_t room) {
  const std::int64_t rank = one_in(dice, 12) ? dice.between(5, max_rank) : dice.between(1, 4);
  for (std::int64_t i = 0; i < rank; ++i) {
    const std::int64_t most = rank > 4 ? 3 : pick(dice, Numbers{4, 20, 100, room});
    const loom::Axis axis{.extent = dice.between(1, std::min(most, room)),
                          .kind = one_in(dice, 3) ? AxisKind::batch : AxisKind::dft};
    problem.axes.insert(problem.axes.begin() + dice.between(0, i), axis);
    room /= axis.extent;
  }
}

// Turns some DFT axes into others: one into a real DFT, or any into cosine and sine kinds, or both.
void draw_kinds(Dice& dice, loom::Problem& problem) {
  const std::int64_t family = dice.between(0, 4);
  const bool has_real_axis = family <= 2;
  const bool all_are_replaced = family == 3;
  for (loom::Axis& axis : problem.axes) {
    if (family < 2 || axis.kind == AxisKind::batch || (!all_are_replaced && dice.coin())) continue;
    axis.kind = static_cast<AxisKind>(dice.between(LOOM_AXIS_DCT1 + (axis.extent == 1 ? 1 : 0), LOOM_AXIS_DST4));
  }
  if (has_real_axis) {
    const std::int64_t last = std::ssize(problem.axes) - 1;
    problem.axes[dice.coin() ? last : dice.between(0, last)].kind = AxisKind::real_dft;
  }
}

void draw_layouts(Dice& dice, loom::Problem& problem) {
  using enum loom::Layout;
  const auto complex = [&] { return dice.coin() ? split : interleaved; };
  if (check::real_axis_of(problem)) {
    (problem.direction == loom::Direction::forward ? problem.output_layout : problem.input_layout) = complex();
    return;
  }
  problem.input_layout = one_in(dice, 3) ? real : complex();
  const bool has_dft = std::ranges::count(problem.axes, AxisKind::dft, &loom::Axis::kind) > 0;
  problem.output_layout = problem.input_layout == real && !has_dft && dice.coin() ? real : complex();
}

void draw_storages(Dice& dice, loom::Problem& problem, bool has_fp64) {
  problem.output_storage = draw_storage(dice, problem.precision, Side::output, has_fp64);
  problem.input_storage =
      one_in(dice, 3) ? problem.output_storage : draw_storage(dice, problem.precision, Side::input, has_fp64);
  if (problem.precision == loom::Precision::fp32 && one_in(dice, 3)) {
    problem.intermediate_storage = dice.coin() ? Storage::fp16 : Storage::bf16;
  }
}

loom::Window draw_window(Dice& dice, std::int64_t whole) {
  if (one_in(dice, 6)) return loom::Window::centred(whole);
  const std::int64_t count = one_in(dice, 4) ? (whole + 1) / 2 : dice.between(1, whole);
  // Before the zeros, after them, at both ends, or anywhere.
  const std::int64_t start =
      pick(dice, Numbers{0, whole - count, (whole - count / 2) % whole, dice.between(0, whole - 1)});
  return {start, count, static_cast<loom::Packing>(dice.between(0, 2))};
}

void draw_windows(Dice& dice, loom::Problem& problem, Side side) {
  const Numbers shape = check::shape_of(problem, side);
  for (std::size_t i = 0; i < shape.size(); ++i) {
    loom::Axis& axis = problem.axes[i];
    if (axis.kind == AxisKind::batch || one_in(dice, 3)) continue;
    (side == Side::input ? axis.input_window : axis.output_window) = draw_window(dice, shape[i]);
  }
}

// In place, either side has room for the other's windows too.
void draw_side(Dice& dice, loom::Problem& problem, Side side) {
  const bool is_roomy = problem.placement == loom::Placement::in_place;
  const Numbers strides =
      draw_strides(dice, check::shape_of(is_roomy ? check::without_windows(problem) : problem, side));
  for (std::size_t i = 0; i < strides.size(); ++i) problem.axes[i].*stride_of(side) = strides[i];
}

// The usual ways to work in place: each element, or each row, starts at the same byte on both sides.
void match_strides(Dice& dice, loom::Problem& problem) {
  const std::optional<std::size_t> real = check::real_axis_of(problem);
  const Side wide =
      element_size(problem, Side::input) > element_size(problem, Side::output) ? Side::input : Side::output;
  const Side narrow = wide == Side::input ? Side::output : Side::input;
  const std::int64_t ratio = element_size(problem, wide) / element_size(problem, narrow);
  if (!real) {
    for (loom::Axis& axis : problem.axes) axis.*stride_of(narrow) = ratio * axis.*stride_of(wide);
    return;
  }
  // Rows along the real axis are packed, and padded to hold either side.
  const loom::Problem whole = check::without_windows(problem);
  loom::Axis& row = problem.axes[*real];
  const std::int64_t length = check::shape_of(whole, wide)[*real];
  const std::int64_t pitch = std::max(length, (check::shape_of(whole, narrow)[*real] + ratio - 1) / ratio);
  std::int64_t step = pitch + (one_in(dice, 4) ? 1 : 0);
  for (std::size_t i = problem.axes.size(); i-- > 0;) {
    if (i == *real) continue;
    loom::Axis& axis = problem.axes[i];
    axis.*stride_of(wide) = one_in(dice, 6) ? -step : step;
    axis.*stride_of(narrow) = ratio * axis.*stride_of(wide);
    step *= axis.extent;
  }
  row.input_stride = row.output_stride = 1;
}

// Integers are at least 1, and fp16 has a narrow range, so its results fit only if the gain is moderate.
void draw_scaling(Dice& dice, loom::Problem& problem) {
  problem.scaling = static_cast<loom::Scaling>(dice.between(0, 4));
  if (problem.scaling == loom::Scaling::factor) problem.factor = static_cast<double>(2 * dice.between(-8, 8) + 1) / 4;
  const bool has_fp16 = problem.output_storage == Storage::fp16 || problem.intermediate_storage == Storage::fp16;
  if (has_fp16 && std::abs(std::log2(check::gain_of(problem))) > 7) {
    problem.scaling = loom::Scaling::ortho;
    problem.factor = 0;
  }
}

}  // namespace

loom::Precision draw_precision(Dice& dice, bool may_be_twofold, bool has_fp64) {
  const bool is_narrow = dice.coin() || !has_fp64;
  // Their kernels are twenty times as long.
  if (may_be_twofold && one_in(dice, 8)) return is_narrow ? loom::Precision::two_float : loom::Precision::double_double;
  return is_narrow ? loom::Precision::fp32 : loom::Precision::fp64;
}

Storage draw_storage(Dice& dice, loom::Precision precision, Side side, bool has_fp64) {
  std::vector types{Storage::by_default, Storage::fp16, Storage::bf16, Storage::fp32};
  if (has_fp64 || precision == loom::Precision::two_float) types.push_back(Storage::fp64);
  if (has_fp64) types.push_back(Storage::double_double);
  if (side == Side::input) types.insert(types.end(), {Storage::int8, Storage::int16});
  return pick(dice, types);
}

Numbers draw_strides(Dice& dice, const Numbers& shape) {
  return one_in(dice, 3) ? check::packed_strides(shape) : check::scattered_strides(dice, shape);
}

check::Trial draw_trial(Dice& dice, std::int64_t most_elements, bool has_fp64) {
  check::Trial trial{.seed = dice.bits() >> 32};
  loom::Problem& problem = trial.problem;
  const bool is_plain = one_in(dice, 5);
  problem.direction = dice.coin() ? loom::Direction::forward : loom::Direction::inverse;
  problem.precision = draw_precision(dice, !is_plain, has_fp64);
  const bool is_twofold = problem.precision >= loom::Precision::two_float;
  draw_axes(dice, problem, is_twofold ? std::min<std::int64_t>(most_elements / 8 + 1, 2000) : most_elements);
  if (!is_plain) {
    if (!one_in(dice, 5)) draw_kinds(dice, problem);
    if (one_in(dice, 3)) draw_layouts(dice, problem);
    if (one_in(dice, 3)) draw_storages(dice, problem, has_fp64);
    trial.planes = static_cast<check::Planes>(dice.between(0, 3));
  }
  if (dice.coin()) trial.margin = dice.coin() ? check::Margin::aligned : check::Margin::none;
  for (const Side side : {Side::input, Side::output}) {
    if (!is_plain && one_in(dice, 3)) draw_windows(dice, problem, side);
  }
  draw_scaling(dice, problem);
  for (const check::Site::Stage stage : {check::Site::Stage::load, check::Site::Stage::store}) {
    if (!is_plain && one_in(dice, 4)) check::add_expression(trial, stage, dice, has_fp64);
  }

  problem.placement = dice.coin() ? loom::Placement::in_place : loom::Placement::out_of_place;
  draw_side(dice, problem, Side::output);
  draw_side(dice, problem, Side::input);
  problem.may_overwrite_input = !is_plain && problem.placement == loom::Placement::out_of_place && one_in(dice, 3);
  bool may_overlap = false;
  if (problem.placement == loom::Placement::in_place && !one_in(dice, 3)) {
    match_strides(dice, problem);
  } else if (one_in(dice, 5)) {
    problem.axes[dice.between(0, std::ssize(problem.axes) - 1)].input_stride = dice.between(-2, 2);
    may_overlap = true;
  }

  const auto batch_axes = std::ranges::count(problem.axes, AxisKind::batch, &loom::Axis::kind);
  if (check::real_axis_of(problem) && problem.direction == loom::Direction::inverse &&
      batch_axes + 1 == std::ssize(problem.axes) && !may_overlap && problem.expressions.load.empty() && dice.coin()) {
    trial.ignored = dice.coin() ? std::nan("") : 1e30;
  }

  // The layout has room for the larger of the planned count and the launch's. A plan that works in its input refuses a
  // count at which that overlaps.
  if (loom::Axis& first = problem.axes[0]; first.kind == AxisKind::batch && dice.coin()) {
    trial.batch_count = dice.between(0, first.extent);
    const bool works_in_input = problem.may_overwrite_input || problem.placement == loom::Placement::in_place;
    if (dice.coin() && !(may_overlap && works_in_input)) std::swap(*trial.batch_count, first.extent);
  }
  return trial;
}

std::string failure_with_drawn_choices(Dice& dice, const loom::Device& device, const check::Trial& trial) {
  const Limits& limits = api::device_behind(device.handle())->info().limits;
  try {
    if (trial.convolution) {
      force(device, *trial.convolution, draw_convolution_choices(dice, inner(*trial.convolution, limits), limits));
    } else {
      force(device, trial.problem, draw_choices(dice, inner(trial.problem), limits));
    }
  } catch (const std::exception& error) {
    return fmt::format("{}\n{}\nwhile forcing the choices", error.what(), describe(trial));
  }
  return failure_of(device, trial);
}

std::string failure_with_drawn_choices(Dice& dice, const loom::Device& device, std::int64_t most_elements) {
  const bool has_fp64 = device.info().has_fp64 != 0;
  return failure_with_drawn_choices(dice, device, draw_trial(dice, most_elements, has_fp64));
}

std::string failure_of_drawn(Dice& dice, const loom::Device& device, Sizes sizes) {
  const bool is_forced = sizes.forced > 0 && !one_in(dice, 3);
  const std::int64_t most = is_forced ? sizes.forced : sizes.planned;
  const bool has_fp64 = device.info().has_fp64 != 0;
  const check::Trial trial =
      one_in(dice, 3) ? draw_convolution(dice, most / 2, has_fp64) : draw_trial(dice, most, has_fp64);
  return is_forced ? failure_with_drawn_choices(dice, device, trial) : failure_of(device, trial);
}

}  // namespace loomfft::test
