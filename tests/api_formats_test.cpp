// The interface to kinds and formats: the shorthands, the queries, and what a launch may pass.
#include <gmock/gmock.h>

#include <cmath>

#include "core/numbers.hpp"
#include "support/devices.hpp"

namespace loomfft::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Complex = std::complex<float>;
using Kind = loom::AxisKind;
using Numbers = std::vector<std::int64_t>;

constexpr auto fp32 = loom::Precision::fp32;
constexpr auto forward = loom::Direction::forward;
constexpr auto inverse = loom::Direction::inverse;

// The input's, and then the output's.
Numbers strides(const loom::Problem& problem) {
  Numbers result;
  for (const loom::Axis& axis : problem.axes) result.push_back(axis.input_stride);
  for (const loom::Axis& axis : problem.axes) result.push_back(axis.output_stride);
  return result;
}

TEST(Shorthands, RealRowsArePackedOutOfPlaceAndPaddedInPlace) {
  using loom::Problem;
  EXPECT_THAT(strides(Problem::real_dft({2, 3, 8})), ElementsAre(24, 8, 1, 15, 5, 1));
  EXPECT_THAT(strides(Problem::real_dft({3, 7}, fp32, inverse)), ElementsAre(4, 1, 7, 1));
  EXPECT_THAT(strides(Problem::real_dft({3, 8}, fp32, forward, loom::Placement::in_place)), ElementsAre(10, 1, 5, 1));
  EXPECT_THAT(strides(Problem::real_dft({3, 7}, fp32, inverse, loom::Placement::in_place)), ElementsAre(4, 1, 8, 1));
  EXPECT_THAT(strides(Problem::row_major({2, 6, 3}, {Kind::batch, Kind::real_dft, Kind::dct2}, fp32, forward,
                                         loom::Placement::in_place)),
              ElementsAre(24, 3, 1, 12, 3, 1));
  EXPECT_THAT(strides(Problem::dst({3, 7}, 1, fp32, forward, loom::Placement::in_place)), ElementsAre(7, 1, 7, 1));
  EXPECT_THAT(error_of([] { Problem::row_major({2, 6}, {Kind::dct2}); }), HasSubstr("1 kinds for a shape of rank 2"));
  EXPECT_THAT(error_of([] { Problem::dct({8}, 5); }), StartsWith("invalid_argument: type is 5"));
  EXPECT_THAT(error_of([] { Problem::real_dft({}); }), StartsWith("invalid_argument: rank is 0"));
}

TEST(Shorthands, InCAndCppPlanTheKindsThatTheyName) {
  const loom::Device cpu("cpu");
  const std::array<std::int64_t, 2> shape{3, 8};
  const std::array<loom_axis_kind, 2> kinds{LOOM_AXIS_REAL_DFT, LOOM_AXIS_DST1};
  constexpr auto fp64 = loom::Precision::fp64;
  loom_plan* made = nullptr;
  const auto expect_same = [&](loom_status status, const loom::Problem& problem, const char* last_axis) {
    ASSERT_EQ(status, LOOM_SUCCESS) << loom_last_error();
    const char* text = nullptr;
    ASSERT_EQ(loom_plan_explain(made, &text), LOOM_SUCCESS);
    EXPECT_EQ(text, loom::Plan(cpu, problem).explain());
    EXPECT_THAT(text, HasSubstr(fmt::format("axis 1: {} of 8", last_axis)));
    loom_plan_release(made);
  };
  expect_same(loom_plan_create_dft(cpu.handle(), 2, shape.data(), LOOM_FP32, LOOM_FORWARD, &made),
              loom::Problem::dft({3, 8}), "DFT");
  expect_same(loom_plan_create_real_dft(cpu.handle(), 2, shape.data(), LOOM_FP64, LOOM_INVERSE, &made),
              loom::Problem::real_dft({3, 8}, fp64, inverse), "real DFT");
  expect_same(loom_plan_create_dct(cpu.handle(), 2, shape.data(), 2, LOOM_FP32, LOOM_FORWARD, &made),
              loom::Problem::dct({3, 8}), "DCT-II");
  expect_same(loom_plan_create_dst(cpu.handle(), 2, shape.data(), 4, LOOM_FP64, LOOM_INVERSE, &made),
              loom::Problem::dst({3, 8}, 4, fp64, inverse), "DST-IV");
  expect_same(loom_plan_create_row_major(cpu.handle(), 2, shape.data(), kinds.data(), LOOM_FP32, LOOM_FORWARD, &made),
              loom::Problem::row_major({3, 8}, {Kind::real_dft, Kind::dst1}), "DST-I");
  EXPECT_EQ(loom_plan_create_dct(cpu.handle(), 2, shape.data(), 0, LOOM_FP32, LOOM_FORWARD, &made),
            LOOM_ERROR_INVALID_ARGUMENT);
  EXPECT_THAT(loom_last_error(), StartsWith("type is 0"));
  EXPECT_EQ(made, nullptr);
}

TEST(Formats, WithoutADftOneSidesLayoutIsTheOthersDefault) {
  const auto layouts = [](Kind kind, loom::Layout input, loom::Layout output) {
    const Problem problem = inner({.axes = {{8, 1, 1, kind}}, .input_layout = input, .output_layout = output});
    return fmt::format("{} to {}", name_of(problem.format(Side::input).layout),
                       name_of(problem.format(Side::output).layout));
  };
  using enum loom::Layout;
  EXPECT_EQ(layouts(Kind::dct2, by_default, by_default), "real to real");
  EXPECT_EQ(layouts(Kind::dct2, split, by_default), "split to split");
  EXPECT_EQ(layouts(Kind::dst1, by_default, interleaved), "interleaved to interleaved");
  EXPECT_EQ(layouts(Kind::dct2, real, split), "real to split");
  EXPECT_EQ(layouts(Kind::batch, by_default, by_default), "interleaved to interleaved");
  EXPECT_EQ(layouts(Kind::batch, real, by_default), "real to real");
  EXPECT_EQ(layouts(Kind::dft, real, by_default), "real to interleaved");
  EXPECT_EQ(layouts(Kind::real_dft, by_default, split), "real to split");
}

TEST(Formats, APlanTellsEachArraysShapeAndTheBufferThatHoldsIt) {
  const loom::Device cpu("cpu");
  loom::Problem problem = loom::Problem::row_major({3, 2, 16}, {Kind::batch, Kind::dft, Kind::real_dft});
  problem.input_storage = loom::Storage::int16;
  const loom::Plan plan(cpu, problem);
  const loom::ArrayInfo input = plan.input_info();
  EXPECT_THAT(input.shape, ElementsAre(3, 2, 16));
  EXPECT_EQ(std::tuple(input.bytes, input.elements(), input.storage, input.layout),
            std::tuple(192U, 96U, loom::Storage::int16, loom::Layout::real));
  const loom::ArrayInfo output = plan.output_info(5);
  EXPECT_THAT(output.shape, ElementsAre(5, 2, 9));
  EXPECT_EQ(std::tuple(output.bytes, output.offset, output.storage, output.layout),
            std::tuple(720U, 0U, loom::Storage::fp32, loom::Layout::interleaved));
  EXPECT_THAT(plan.output_info(0).shape, ElementsAre(0, 2, 9));
  EXPECT_EQ(plan.output_info(0).bytes, 0);

  EXPECT_EQ(loom::Plan(cpu, loom::Problem::real_dft({3, 8}, fp32, forward, loom::Placement::in_place))
                .input_info()
                .elements(),
            30);
  const loom::ArrayInfo reversed = loom::Plan(cpu, loom::Problem{.axes = {{4, -2, 1}}}).input_info();
  EXPECT_EQ(std::pair(reversed.offset, reversed.bytes), (std::pair<std::uint64_t, std::uint64_t>(48, 56)));
}

TEST(Formats, ExecuteChecksTypesAndSizesAgainstThePlan) {
  const loom::Device cpu("cpu");
  const loom::Plan plan(cpu, loom::Problem::real_dft({4}));
  const std::vector<Complex> expected{{10, 0}, {-2, 2}, {-2, 0}};
  std::vector<float> reals{1, 2, 3, 4, 0, 0};
  std::vector<Complex> bins(3);
  plan.execute(reals.data(), bins.data());
  EXPECT_EQ(bins, expected);
  EXPECT_THAT(error_of([&] { plan.execute(bins.data(), reals.data()); }),
              HasSubstr("input holds complex fp32, but the plan's input is real fp32"));
  loom::Buffer<float> floats(cpu, reals);
  loom::Buffer<Complex> too_few(cpu, 2);
  EXPECT_THAT(error_of([&] { plan.execute(floats, floats); }), HasSubstr("output holds real fp32, but"));
  EXPECT_THAT(error_of([&] { plan.execute(loom::Buffer<int>(cpu, 4), too_few); }),
              HasSubstr("another type, of 4 bytes"));
  EXPECT_THAT(error_of([&] { plan.execute(floats, too_few); }), HasSubstr("the launch needs bytes 0 to 24 of output"));

  loom::Plan(cpu, loom::Problem::real_dft({4}, fp32, forward, loom::Placement::in_place)).execute(floats, floats);
  EXPECT_THAT(floats.to_vector(), ElementsAre(10, 0, -2, 2, -2, 0));

  loom::Problem halves = loom::Problem::real_dft({2});
  halves.input_storage = loom::Storage::int8;
  halves.output_storage = loom::Storage::fp16;
  using Half2 = std::array<std::uint16_t, 2>;
  const loom::Buffer<std::int8_t> bytes(cpu, std::vector<std::int8_t>{2, -1});
  loom::Buffer<Half2> pairs(cpu, 2);
  loom::Buffer<std::uint16_t> bits(cpu, 4);
  loom::Plan(cpu, halves).execute(bytes, pairs);
  loom::Plan(cpu, halves).execute(bytes, bits);
  EXPECT_THAT(pairs.to_vector(), ElementsAre(Half2{0x3c00, 0}, Half2{0x4200, 0}));
  EXPECT_THAT(bits.to_vector(), ElementsAre(0x3c00, 0, 0x4200, 0));
}

class Planes : public ::testing::Test {
 protected:
  // Each plane starts at this index of one array of floats; a negative one is null.
  std::string launching(int input, int input_imaginary, int output, int output_imaginary) {
    const auto at = [&](int index) { return index < 0 ? nullptr : &data[index]; };
    return error_of([&] {
      loom::Plan(cpu, problem)
          .launch({.input = at(input),
                   .output = at(output),
                   .batch_count = count,
                   .input_imaginary = at(input_imaginary),
                   .output_imaginary = at(output_imaginary)});
    });
  }

  loom::Device cpu{"cpu"};
  loom::Problem problem{.axes = {{4, 1, 2}}, .input_layout = loom::Layout::split, .output_layout = loom::Layout::split};
  std::optional<std::int64_t> count;
  std::vector<float> data = std::vector<float>(64);
};

TEST_F(Planes, MayInterleaveButNotOverlap) {
  data[1] = 1;
  EXPECT_EQ(launching(0, 4, 8, 9), "no error");
  EXPECT_THAT(std::vector(&data[8], &data[16]), ElementsAre(1, 0, 0, -1, -1, 0, 0, 1));
  EXPECT_EQ(launching(0, 0, 8, 16), "no error");
  EXPECT_THAT(launching(0, -1, 8, 9), HasSubstr("input_imaginary is null, but the plan's input is split"));
  EXPECT_THAT(launching(0, 4, 8, -1), HasSubstr("output_imaginary is null"));
  EXPECT_THAT(launching(0, 4, 8, 14), HasSubstr("output_imaginary is 24 bytes from output and overlaps it"));
  EXPECT_THAT(launching(0, 4, 7, 16), HasSubstr("output is 12 bytes from input_imaginary and overlaps it"));
  EXPECT_THAT(launching(16, 4, 8, 19), HasSubstr("output_imaginary is 12 bytes from input and overlaps it"));
  problem.may_overwrite_input = true;
  EXPECT_THAT(launching(0, 0, 8, 16), HasSubstr("the plan may overwrite both"));
}

TEST_F(Planes, InPlaceEachIsItsCounterpartOrApart) {
  problem.placement = loom::Placement::in_place;
  EXPECT_EQ(launching(0, 8, 0, 8), "no error");
  EXPECT_THAT(launching(0, 8, 0, 16),
              HasSubstr("output_imaginary is 32 bytes from input_imaginary, but the plan is in place"));
  EXPECT_THAT(launching(0, 1, 0, 1), HasSubstr("output_imaginary is 4 bytes from input and overlaps it"));
  problem.input_layout = loom::Layout::interleaved;
  EXPECT_EQ(launching(0, -1, 0, 8), "no error");
  EXPECT_THAT(launching(0, -1, 0, 7), HasSubstr("output_imaginary is 28 bytes from input and overlaps it"));
}

TEST_F(Planes, AnInputThatMayBeOverwrittenStaysDistinctAtEveryCount) {
  problem = {.axes = {{2, 1, 4, Kind::batch}, {4, 2, 1}}};
  count = 3;
  EXPECT_EQ(launching(0, -1, 32, -1), "no error");
  problem.may_overwrite_input = true;
  EXPECT_THAT(launching(0, -1, 32, -1), HasSubstr("input elements overlap: axes[1].input_stride is 2"));
  problem.axes[0].extent = 3;  // such a plan cannot work in its input
  EXPECT_EQ(launching(0, -1, 32, -1), "no error");
}

TEST(Formats, ARealArrayIsAlignedToOneReal) {
  for (const loom::Device& device : {loom::Device("cpu"), pretend_gpu(large_gpu())}) {
    const loom::Plan plan(device, loom::Problem::dct({4}));
    const loom::Buffer<float> array(device, std::vector<float>(16));
    const auto launching = [&](std::uint64_t offset) {
      return error_of(
          [&] { plan.launch({.input = array.handle(), .output = array.handle(), .output_offset = offset}); });
    };
    EXPECT_EQ(launching(20), "no error");
    EXPECT_THAT(launching(18), HasSubstr("aligned to 4 bytes"));
    EXPECT_THAT(launching(12), HasSubstr("overlaps"));
  }
}

TEST(FastLengths, AreTheLeastWhoseComplexTransformIsSmooth) {
  const auto is_fast = [](std::int64_t n, Kind kind, int prime) {
    const bool is_paired = kind != Kind::dft && kind != Kind::dct1 && kind != Kind::dst1;
    const std::int64_t length = kind == Kind::dct1 ? n - 1 : kind == Kind::dst1 ? n + 1 : n;
    return length == 1 || (length > 1 && prime_factors(length).back() <= prime && !(is_paired && n % 2 == 1));
  };
  const loom::Device gpu = pretend_gpu(large_gpu());
  for (const auto& [device, precision, prime] : {std::tuple(loom::Device("cpu"), fp32, 7),
                                                 {gpu, fp32, 13},
                                                 {gpu, loom::Precision::fp64, 13},
                                                 {gpu, loom::Precision::double_double, 7},
                                                 {small_cpu(1 << 16, 4), fp32, 3}}) {
    for (const Kind kind : {Kind::dft, Kind::real_dft, Kind::dct1, Kind::dct3, Kind::dst1, Kind::dst4}) {
      std::int64_t expected = 1;
      for (std::int64_t length = 1; length <= 1000; ++length) {
        while (expected < length || !is_fast(expected, kind, prime)) ++expected;
        ASSERT_EQ(loom::next_fast_length(device, length, kind, precision), expected) << length;
      }
    }
  }
  EXPECT_EQ(loom::next_fast_length(gpu, 131, Kind::batch), 131);
  EXPECT_EQ(loom::next_fast_length(gpu, max_elements - 1), max_elements);
  EXPECT_THAT(error_of([&] { loom::next_fast_length(gpu, 0); }), StartsWith("invalid_argument: length is 0"));
  EXPECT_THAT(error_of([&] { loom::next_fast_length(gpu, max_elements + 1); }), HasSubstr("give 1 to 2^48"));
  EXPECT_THAT(error_of([&] { loom::next_fast_length(gpu, 8, static_cast<Kind>(11)); }), HasSubstr("kind is 11"));
}

}  // namespace
}  // namespace loomfft::test
