// Real, cosine, sine and half-precision inputs that have broken other FFT libraries, on each kind of device.
#include <gmock/gmock.h>

#include <cstring>

#include "check/list.hpp"
#include "conformance/every_device.hpp"

namespace loomfft::test {
namespace {

using check::batched_kinds;
using check::Trial;
using loom::Direction;
using loom::Placement;
using loom::Storage;
using Floats = std::vector<float>;
using ::testing::StartsWith;
using enum loom::AxisKind;

constexpr std::array directions{Direction::forward, Direction::inverse};

class RealPitfalls : public OnDevice {
 protected:
  // Each list starts with the case that was reported, and goes on to others of its kind. A driver that plays a GPU
  // takes a second for a kernel, so there the others are for long tests.
  template <class Case>
  [[nodiscard]] std::vector<Case> affordable(std::vector<Case> cases) const {
    if (is_played() && !is_interpreted() && !long_tests()) cases.resize(1);
    return cases;
  }
  void expect_right(const std::vector<Trial>& trials) const {
    for (const Trial& trial : affordable(trials)) EXPECT_EQ(failure_of(device(), trial), "");
  }
  [[nodiscard]] static bool is_interpreted() { return GetParam() == std::string("pretend"); }
  // An even length that needs several passes.
  [[nodiscard]] static std::int64_t long_length() { return is_interpreted() ? 2400 : 120000; }

  [[nodiscard]] Floats transformed(const loom::Plan& plan, const Floats& values, std::int64_t output_size) const {
    const loom::Buffer<float> input(device(), values);
    const loom::Buffer<float> output(device(), output_size);
    plan.launch({.input = input.handle(),
                 .input_bytes = input.size_bytes(),
                 .output = output.handle(),
                 .output_bytes = output.size_bytes()});
    return output.to_vector();
  }
};

INSTANTIATE_TEST_SUITE_P(On, RealPitfalls, ::testing::Values("cpu", "pretend"), by_name);
INSTANTIATE_TEST_SUITE_P(Gpu, RealPitfalls, ::testing::ValuesIn(OnDevice::gpus), by_name);

std::int64_t floats_in(const loom::Problem& problem, Side side) {
  return check::product_of(check::shape_of(problem, side)) *
         (check::layout_of(problem, side) == loom::Layout::real ? 1 : 2);
}

TEST_P(RealPitfalls, RowsMayBePackedAndABufferThatIsOneRealShortIsRefused) {
  std::vector<loom::Problem> problems;
  for (const std::int64_t length : {8, 7}) {
    for (const Direction direction : directions)
      problems.push_back(batched_kinds(1, {3, length}, {dft, real_dft}, direction));
  }
  for (const loom::Problem& problem : affordable(problems)) {
    EXPECT_EQ(failure_of(device(), Trial{.problem = problem, .margin = check::Margin::none}), "");
    const loom::Plan plan(device(), problem);
    const std::int64_t input = floats_in(problem, Side::input);
    const std::int64_t output = floats_in(problem, Side::output);
    EXPECT_THAT(error_of([&] { (void)transformed(plan, Floats(input - 1), output); }),
                StartsWith("invalid_argument: input_bytes"));
    EXPECT_THAT(error_of([&] { (void)transformed(plan, Floats(input), output - 1); }),
                StartsWith("invalid_argument: output_bytes"));
  }
}

// A trial's real and split arrays start at an odd number of reals.
TEST_P(RealPitfalls, OneRealsAlignmentIsEnough) {
  std::vector<Trial> trials;
  for (const Storage storage : {Storage::by_default, Storage::fp32, Storage::fp16}) {
    for (const std::int64_t length : {5, 64}) {
      for (const check::Kind& kind :
           {check::all_kinds[1], check::all_kinds[2], check::all_kinds[4], check::all_kinds[0]}) {
        loom::Problem problem = batched_kinds(2, {length}, {kind.axis}, kind.direction);
        problem.precision = storage == Storage::by_default ? widest() : loom::Precision::fp32;
        problem.input_storage = problem.output_storage = storage;
        if (kind.axis == dft) problem.input_layout = problem.output_layout = loom::Layout::split;
        trials.push_back({.problem = problem, .margin = check::Margin::odd});
      }
    }
  }
  expect_right(trials);
}

// The interpreter and the validation layers report an access outside a buffer. Elsewhere the margins show a write.
TEST_P(RealPitfalls, InPlaceStaysInsideABufferOfExactlyItsSize) {
  std::vector<Trial> trials;
  for (const loom::AxisKind kind : {dct2, dct1, dct3, dct4, dst1, dst2, dst3, dst4, real_dft}) {
    for (const check::Margin margin : {check::Margin::none, check::Margin::aligned}) {
      for (const Direction direction : directions) {
        if (direction == Direction::inverse && kind != real_dft) continue;
        const loom::AxisKind outer = kind == real_dft ? dft : kind;
        trials.push_back(
            {.problem = batched_kinds(1, {34, 34}, {outer, kind}, direction, Placement::in_place), .margin = margin});
      }
    }
  }
  expect_right(trials);
}

// Every trial compares the bits of its input.
TEST_P(RealPitfalls, ComplexToRealKeepsItsInput) {
  std::vector<Trial> trials;
  for (const check::Shape& shape :
       {check::Shape{40, 60}, {3, long_length()}, {long_length() / 8, 9}, {67, 134}, {12, 14, 15}}) {
    for (const std::size_t real_axis : {shape.size() - 1, std::size_t{0}}) {
      std::vector kinds(shape.size(), dft);
      kinds[real_axis] = real_dft;
      trials.push_back({.problem = batched_kinds(1, shape, kinds, Direction::inverse)});
    }
  }
  expect_right(trials);
}

TEST_P(RealPitfalls, ComplexToRealIgnoresTheImaginaryPartsThatNumpyIgnores) {
  loom::Problem problem = batched_kinds(1, {8192}, {real_dft}, Direction::inverse);
  problem.scaling = loom::Scaling::none;
  Floats spectrum(2 * 4097);
  spectrum[0] = 1;
  spectrum[1] = 100;
  EXPECT_THAT(transformed(loom::Plan(device(), problem), spectrum, 8192), ::testing::Each(::testing::FloatEq(1)));

  std::vector<Trial> trials{{.problem = problem, .ignored = NAN}};
  for (const std::int64_t length :
       check::Shape{1, 2, 3, 4, 15, 64, 131, 262, long_length(), long_length() + 1, long_length() + 2}) {
    for (const double value : {std::nan(""), 1e30}) {
      trials.push_back({.problem = batched_kinds(2, {length}, {real_dft}, Direction::inverse), .ignored = value});
    }
  }
  expect_right(trials);
}

TEST_P(RealPitfalls, OneBadRowChangesNoBitOfTheOthers) {
  constexpr std::int64_t rows = 7;
  std::vector<loom::Problem> problems;
  for (const check::Kind& kind : std::span(check::all_kinds).subspan(1)) {
    for (const std::int64_t length : {15, 60, 131})
      problems.push_back(batched_kinds(rows, {length}, {kind.axis}, kind.direction));
  }
  for (const loom::Problem& problem : affordable(problems)) {
    SCOPED_TRACE(describe(Trial{.problem = problem}));
    const loom::Plan plan(device(), problem);
    const std::int64_t row_in = floats_in(problem, Side::input) / rows;
    const std::int64_t row_out = floats_in(problem, Side::output) / rows;
    Floats values;
    for (const std::complex<float>& value : check::random_input<float>(2, rows * row_in))
      values.push_back(value.real());
    const Floats clean = transformed(plan, values, rows * row_out);
    for (const float bad : {NAN, INFINITY, 1e30F}) {
      values[4 * row_in + 2] = bad;
      Floats result = transformed(plan, values, rows * row_out);
      EXPECT_NE(result[4 * row_out], clean[4 * row_out]);
      std::copy_n(&clean[4 * row_out], row_out, &result[4 * row_out]);
      EXPECT_EQ(std::memcmp(result.data(), clean.data(), clean.size() * sizeof(float)), 0) << bad;
    }
  }
}

// Unscaled, the sums pass 65504. Scaled at once, the terms of the last three would be too small for fp16.
TEST_P(RealPitfalls, HalfResultsMatchWheneverTheyFitTheirType) {
  std::vector<Trial> trials;
  const auto add = [&](loom::Problem problem, loom::Scaling scaling, double low, double high) {
    problem.scaling = scaling;
    problem.input_storage = problem.output_storage = Storage::fp16;
    trials.push_back({.problem = problem, .range = std::pair(low, high)});
    // Between passes the values are about as large as the input's, but spread more widely: fp16 there needs headroom.
    const double shrink = std::min(1.0, 8192 / high);
    problem.intermediate_storage = Storage::fp16;
    trials.push_back({.problem = problem, .range = std::pair(low * shrink, high * shrink)});
  };
  const std::int64_t side = is_interpreted() ? 16 : 64;
  const std::int64_t length = long_length();
  using loom::Scaling;
  add(batched_kinds(1, {side, side, side}, {dft, dft, real_dft}), Scaling::forward, 0, is_interpreted() ? 64 : 1);
  add(batched(1, {length}), Scaling::forward, 0, 60000);
  add(batched(1, {length}), Scaling::ortho, -12000, 12000);
  add(batched_kinds(1, {length}, {real_dft}, Direction::inverse), Scaling::backward, 0, 30000);
  add(batched_kinds(1, {length / 40, 50}, {dct2, dct2}), Scaling::forward, 0, 60000);
  add(batched(1, {length + 11}), Scaling::forward, 0, 60000);
  add(batched(1, {length}), Scaling::forward, 0, 0x1p-6);
  add(batched(1, {length + 11}), Scaling::ortho, -0x1p-9, 0x1p-9);
  add(batched_kinds(1, {length}, {real_dft}), Scaling::ortho, -0x1p-9, 0x1p-9);
  expect_right(trials);
}

TEST_P(RealPitfalls, NoFactorCarriesHalfIntermediatesOutOfRange) {
  std::vector<Trial> trials;
  const auto add = [&](auto problem, auto Trial::*member) {
    problem.input_storage = problem.intermediate_storage = Storage::fp16;
    problem.output_storage = Storage::bf16;
    trials.emplace_back().*member = problem;
  };
  loom::Problem transform = batched(1, {long_length()});
  transform.scaling = loom::Scaling::factor;
  for (const double factor : {1e-20, 1e12}) {
    transform.factor = factor;
    add(transform, &Trial::problem);
  }
  auto convolution = loom::ConvolutionProblem::complex({long_length()}, {long_length()}, loom::Mode::circular);
  convolution.forward_factor = 1e30;
  convolution.inverse_factor = 0x1p-120;
  add(convolution, &Trial::convolution);
  expect_right(trials);
}

TEST_P(RealPitfalls, AnEmptyBatchSucceedsAndWritesNothing) {
  for (const check::Kind& kind : affordable(std::vector(check::all_kinds.begin() + 1, check::all_kinds.end()))) {
    const loom::Problem problem = batched_kinds(0, {2, 16}, {dft, kind.axis}, kind.direction);
    EXPECT_EQ(error_of([&] { loom::Plan(device(), problem).launch({}); }), "no error");
    EXPECT_EQ(failure_of(device(), problem), "");
    // The same plan then takes items, whose rows of R2C have 9 elements.
    EXPECT_EQ(failure_of(device(), Trial{.problem = problem, .batch_count = 3}), "");
  }
  EXPECT_THAT(error_of([&] { loom::Plan(device(), batched_kinds(1, {0}, {real_dft})); }),
              StartsWith("invalid_argument: axes[1].extent is 0"));
  EXPECT_THAT(error_of([&] { loom::Plan(device(), batched_kinds(1, {1}, {dct1})); }),
              StartsWith("invalid_argument: axes[1].extent is 1"));
}

}  // namespace
}  // namespace loomfft::test
