// Padding and convolutions that have broken other FFT libraries, on each kind of device.
#include <gmock/gmock.h>

#include <cstring>

#include "check/random.hpp"
#include "conformance/every_device.hpp"
#include "plan/convolution.hpp"

namespace loomfft::test {
namespace {

using check::Shape;
using loom::AxisKind;
using loom::ConvolutionProblem;
using loom::Mode;
using Reals = std::vector<float>;

class FusionPitfalls : public OnDevice {
 protected:
  // For millions of elements.
  [[nodiscard]] bool has_time() const { return !is_played() && (long_tests() || GetParam() != std::string("cpu")); }

  [[nodiscard]] Reals convolved(loom::Convolution& convolution, const Reals& values, const Reals& taps) const {
    const loom::Buffer<float> input(device(), values);
    const loom::Buffer<float> filter(device(), taps);
    loom::Buffer<float> output(device(), convolution.output_info().elements());
    convolution.set_filter(filter);
    convolution.execute(input, output);
    return output.to_vector();
  }
};

INSTANTIATE_TEST_SUITE_P(On, FusionPitfalls, ::testing::Values("cpu", "pretend"), by_name);
INSTANTIATE_TEST_SUITE_P(Gpu, FusionPitfalls, ::testing::ValuesIn(OnDevice::gpus), by_name);

Reals random_reals(std::uint64_t seed, std::int64_t count) {
  Reals values;
  for (const std::complex<float>& z : check::random_input<float>(seed, count)) values.push_back(z.real());
  return values;
}

TEST_P(FusionPitfalls, ConvolutionsMatchOnBothSidesOfALengthAtWhichThePassCountChanges) {
  for (const auto make : {ConvolutionProblem::complex, ConvolutionProblem::real}) {
    const auto of_length = [&](std::int64_t n) { return make({n}, {n}, Mode::circular, widest()); };
    const auto passes = [&](std::int64_t n) {
      return plan::plan_convolution(inner(of_length(n), limits()), limits()).passes.size();
    };
    std::int64_t n = 32;
    while (n < 1 << 20 && passes(2 * n) == passes(n)) n *= 2;
    ASSERT_LT(n, 1 << 20);
    Shape lengths{n, 2 * n};
    if (!is_played()) lengths.insert(lengths.end(), {2048, 4096});
    if (has_time()) lengths.insert(lengths.end(), {2 * n + 1, 1 << 22});
    for (const std::int64_t length : lengths) EXPECT_EQ(failure_of(device(), of_length(length)), "");
    if (is_played() && !long_tests()) break;
  }
}

// All memory around the arrays holds NaN, and so does the gap of a window in full.
TEST_P(FusionPitfalls, DataMayLieBeforeAfterAmidOrAroundPaddingThatIsNeverTouched) {
  constexpr std::array<std::int64_t, 4> starts{0, 10, 5, 19};
  for (std::size_t i = 0; i < starts.size(); i += is_played() && !long_tests() ? 2 : 1) {
    loom::Problem problem =
        check::batched_kinds(2, {24, 24}, {AxisKind::dft, i < 2 ? AxisKind::real_dft : AxisKind::dft});
    problem.axes[1].input_window = {starts[i], 14, loom::Packing::in_full};
    problem.axes[2].input_window = {starts[i ^ 1], 14, loom::Packing::in_full};
    problem.axes[1].output_window = {starts[3 - i], 14, loom::Packing::in_full};
    EXPECT_EQ(failure_of(device(), problem), "");
  }
}

TEST_P(FusionPitfalls, AnImageInsideRoomForItsPaddingLeavesThatRoomAlone) {
  for (const Mode mode : {Mode::same, Mode::full, Mode::valid, Mode::causal}) {
    ConvolutionProblem problem = ConvolutionProblem::real({23, 19}, {6, 7}, mode);
    problem.placement = mode == Mode::same ? loom::Placement::in_place : loom::Placement::out_of_place;
    for (loom::ConvolutionAxis& axis : problem.axes) axis.padded_extent = 32;
    problem.axes[0].input_stride = problem.axes[0].filter_stride = problem.axes[0].output_stride = 34;
    EXPECT_EQ(failure_of(device(), problem), "");
    if (is_played() && !long_tests()) break;
  }
}

// The image lies at the start, in the middle or at the end of a larger one, which is NaN elsewhere.
TEST_P(FusionPitfalls, AnImageMayLieAnywhereInRoomThatHoldsNan) {
  constexpr std::int64_t side = 10;
  constexpr std::int64_t room = 16;
  ConvolutionProblem problem = ConvolutionProblem::real({side, side}, {3, 3}, Mode::same);
  problem.axes[0].input_stride = problem.axes[0].output_stride = room;
  problem.placement = loom::Placement::in_place;
  EXPECT_EQ(failure_of(device(), problem), "");
  loom::Convolution convolution(device(), problem);
  const loom::Buffer<float> shift(device(), Reals{0, 0, 0, 0, 0, 1, 0, 0, 0});  // one column to the right
  convolution.set_filter(shift);
  const Reals image = random_reals(4, side * side);
  for (const std::int64_t corner : {0, 3, 6}) {
    Reals whole(room * room, NAN);
    Reals expected = whole;
    for (std::int64_t i = 0; i < side * side; ++i) {
      const std::int64_t place = (corner + i / side) * room + corner + i % side;
      whole[place] = image[i];
      expected[place] = i % side > 0 ? image[i - 1] : 0;
    }
    loom::Buffer<float> buffer(device(), whole);
    const std::uint64_t offset = corner * (room + 1) * sizeof(float);
    convolution.execute(buffer, buffer, {.input_offset = offset, .output_offset = offset});
    EXPECT_THAT(buffer.to_vector(), ::testing::Pointwise(::testing::NanSensitiveFloatNear(1e-6F), expected));
  }
}

// At full size, bin 0 of the image or of the filter is far beyond fp16's range.
TEST_P(FusionPitfalls, AScaledHalfImageWithAMeanKeepsItsAccuracy) {
  const std::int64_t side = has_time() ? 4096 : !is_played() ? 1024 : long_tests() ? 384 : 96;
  ConvolutionProblem problem = ConvolutionProblem::real({side, side}, {side, side}, Mode::circular);
  problem.input_storage = problem.filter_storage = problem.output_storage = loom::Storage::fp16;
  problem.forward_factor = 1 / static_cast<double>(side * side);
  check::Trial trial = check::trial_of(problem);
  trial.range = {0, 1};
  EXPECT_EQ(failure_of(device(), trial), "");
}

// A constant image has one bin that is not zero, and a blank one has none.
TEST_P(FusionPitfalls, PhaseCorrelationIsFiniteWhereTheProductIsZero) {
  ConvolutionProblem problem = ConvolutionProblem::real({16, 16}, {16, 16}, Mode::circular);
  problem.conjugation = loom::Conjugation::filter;
  problem.normalize = true;
  loom::Convolution correlation(device(), problem);
  const Reals image = random_reals(1, 256);
  EXPECT_THAT(convolved(correlation, Reals(256), image), ::testing::Each(0));
  EXPECT_THAT(convolved(correlation, image, Reals(256)), ::testing::Each(0));
  EXPECT_THAT(convolved(correlation, Reals(256, 3), Reals(256, 5)),
              ::testing::Each(::testing::FloatNear(1 / 256.0F, 1e-8F)));

  // The square of these products is out of range.
  for (const float size : {1e-13F, 1e13F}) {
    Reals scaled = image;
    for (float& value : scaled) value *= size;
    Reals peak(256);
    peak[0] = 1;
    EXPECT_THAT(convolved(correlation, scaled, scaled), ::testing::Pointwise(::testing::FloatNear(1e-5F), peak))
        << size;
  }
}

TEST_P(FusionPitfalls, CentringCostsNoPass) {
  for (const Shape& shape : {Shape{45, 32}, {1024}, {1021}, {1 << 20}, {1024, 1024}, {125, 126, 127}}) {
    loom::Problem problem = batched(2, shape);
    const plan::Plan plain = plan::make_plan(inner(problem), limits());
    for (loom::Axis& axis : problem.axes) {
      if (axis.kind == AxisKind::dft) axis.input_window = axis.output_window = loom::Window::centred(axis.extent);
    }
    const plan::Plan centred = plan::make_plan(inner(problem), limits(), {plain.choices.methods});
    EXPECT_LE(centred.passes.size(), plain.passes.size()) << ::testing::PrintToString(shape);
    if (shape[0] == 45 || has_time()) {
      EXPECT_EQ(failure_of(device(), problem), "");
    }
  }
}

// The longer rows go in blocks.
TEST_P(FusionPitfalls, OneBadRowOrFilterChangesNoBitOfTheOtherRows) {
  for (const std::int64_t length : {61, 3000}) {
    loom::Convolution convolution(
        device(),
        ConvolutionProblem::row_major({5, length}, {5, 4}, {AxisKind::batch, AxisKind::real_dft}, Mode::same));
    const std::array<Reals, 2> good{random_reals(2, 5 * length), random_reals(3, 5 * 4)};
    const Reals clean = convolved(convolution, good[0], good[1]);
    for (const int side : {0, 1}) {
      for (const float bad : {NAN, 1e30F}) {
        std::array<Reals, 2> given = good;
        given[side][given[side].size() / 5 * 2] = bad;
        Reals result = convolved(convolution, given[0], given[1]);
        EXPECT_NE(result[2 * length], clean[2 * length]);
        std::copy_n(&clean[2 * length], length, &result[2 * length]);
        EXPECT_EQ(std::memcmp(result.data(), clean.data(), clean.size() * sizeof(float)), 0) << length << " " << bad;
      }
    }
    if (is_played() && !long_tests()) break;
  }
}

}  // namespace
}  // namespace loomfft::test
