// Inputs that have broken other FFT libraries, on each kind of device.
#include <gmock/gmock.h>

#include <cstring>

#include "check/random.hpp"
#include "conformance/every_device.hpp"
#include "core/numbers.hpp"

namespace loomfft::test {
namespace {

using loom::AxisKind;
using loom::Precision;
using Element = std::complex<float>;
using Elements = std::vector<Element>;
using ::testing::StartsWith;

class Pitfalls : public OnDevice {
 protected:
  [[nodiscard]] Elements transformed(const loom::Plan& plan, const Elements& values) const {
    const loom::Buffer<Element> input(device(), values);
    loom::Buffer<Element> output(device(), values.size());
    plan.execute(input, output);
    return output.to_vector();
  }
};

INSTANTIATE_TEST_SUITE_P(On, Pitfalls, ::testing::Values("cpu", "pretend"), by_name);
INSTANTIATE_TEST_SUITE_P(Gpu, Pitfalls, ::testing::ValuesIn(OnDevice::gpus), by_name);

TEST_P(Pitfalls, BothSidesOfEachLengthAtWhichThePassCountChangesMatch) {
  const auto passes = [&](std::int64_t length) {
    return plan::make_plan(inner(batched(1, {length})), limits()).passes.size();
  };
  const std::vector<std::vector<std::int64_t>> families{
      {128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072},
      {243, 486, 729, 2187, 6561, 13122, 19683, 26244, 39366, 59049},
      {61, 67, 127, 257, 263, 2039, 4093, 4099, 8191, 8209, 14009, 16381, 16411}};
  int changes = 0;
  for (const std::vector<std::int64_t>& lengths : families) {
    for (std::size_t i = 1; i < lengths.size(); ++i) {
      if (passes(lengths[i - 1]) == passes(lengths[i])) continue;
      ++changes;
      for (const std::int64_t length : {lengths[i - 1], lengths[i]})
        EXPECT_EQ(failure_of(device(), batched(1, {length})), "");
      if (GetParam() == std::string("opencl") && compiles_slowly() && !long_tests()) break;
    }
  }
  EXPECT_GT(changes, 0);
}

// Among all the lengths with no prime above 7, wherever the passes or the four-step factors change in number.
TEST_P(Pitfalls, SmoothNeighboursWithOtherPlansMatch) {
  if (is_played() && !long_tests()) return;  // the test above samples them
  std::int64_t before = 1;
  std::pair<std::size_t, std::size_t> its_outline;
  int changes = 0;
  for (const std::int64_t length : smooth_numbers(2, long_tests() && !is_played() ? 1 << 20 : 1 << 16, 7)) {
    const plan::Plan plan = plan::make_plan(inner(batched(1, {length})), limits());
    const std::pair outline(plan.passes.size(), plan.choices.methods[1].size());
    if (outline != std::exchange(its_outline, outline)) {
      ++changes;
      for (const std::int64_t side : {before, length}) EXPECT_EQ(failure_of(device(), batched(1, {side})), "");
    }
    before = length;
  }
  EXPECT_GT(changes, 1);
}

TEST_P(Pitfalls, LengthsFrom2To21MatchUpTo2To24) {
  // The interpreter is too slow for them, but meets the same pass counts at short lengths.
  if (GetParam() == std::string("pretend")) GTEST_SKIP();
  const int last = is_played() && (!long_tests() || device().name() == "pretend") ? 21 : 24;
  for (int bits = 21; bits <= last; ++bits) EXPECT_EQ(failure_of(device(), batched(1, {std::int64_t{1} << bits})), "");
}

TEST_P(Pitfalls, FourOfFiveColumnsMatchAndTheFifthIsUntouched) {
  for (const loom::Placement placement : {loom::Placement::out_of_place, loom::Placement::in_place}) {
    const loom::Problem problem{{{4, 1, 1, AxisKind::batch}, {4096, 5, 5}}, widest(), {}, placement};
    EXPECT_EQ(failure_of(device(), problem), "");
  }
}

TEST_P(Pitfalls, ABatchAtDistanceOneMatchesInBothDirections) {
  for (const loom::Direction direction : {loom::Direction::forward, loom::Direction::inverse}) {
    const loom::Problem problem{{{4, 1, 1, AxisKind::batch}, {4, 4, 4}, {4, 16, 16}}, Precision::fp32, direction};
    EXPECT_EQ(failure_of(device(), problem), "");
  }
}

TEST_P(Pitfalls, InputRowsMayOverlapButOutputRowsMayNot) {
  EXPECT_EQ(failure_of(device(), loom::Problem{{{9, 160, 400, AxisKind::batch}, {400, 1, 1}}}), "");
  const loom::Problem overlapping{{{9, 400, 160, AxisKind::batch}, {400, 1, 1}}};
  EXPECT_THAT(error_of([&] { loom::Plan(device(), overlapping); }),
              StartsWith("invalid_argument: output elements overlap"));
}

TEST_P(Pitfalls, AShortBufferIsRefused) {
  const loom::Buffer<Element> input(device(), 24);
  loom::Buffer<Element> output(device(), 23);
  EXPECT_THAT(error_of([&] {
                loom::Plan(device(), {3, 8}).execute(input, output);
              }),
              StartsWith("invalid_argument: output_bytes is 184"));
  loom::Buffer<Element> empty(device(), 0);
  EXPECT_THAT(error_of([&] {
                loom::Plan(device(), {3, 8}).execute(input, empty);
              }),
              StartsWith("invalid_argument: output_bytes"));
}

TEST_P(Pitfalls, TheOffsetMayChangeBetweenLaunches) {
  loom::Problem problem = batched(1, {1500});
  const Elements values = check::random_input<float>(1, 1500);
  problem.placement = loom::Placement::in_place;
  const loom::Plan plan(device(), problem);
  Elements both = values;
  both.insert(both.end(), values.begin(), values.end());
  const loom::Buffer<Element> buffer(device(), both);
  const auto halves_after = [&](std::uint64_t offset) {
    plan.launch({.input = buffer.handle(), .input_offset = offset, .output = buffer.handle(), .output_offset = offset});
    const Elements all = buffer.to_vector();
    return std::pair(Elements(all.begin(), all.begin() + 1500), Elements(all.begin() + 1500, all.end()));
  };
  const auto [untouched, spectrum] = halves_after(1500 * sizeof(Element));
  EXPECT_EQ(untouched, values);
  EXPECT_EQ(halves_after(0), std::pair(spectrum, spectrum));
  EXPECT_EQ(failure_of(device(), problem), "");
}

TEST_P(Pitfalls, InPlaceStaysInsideABufferOfExactlyItsSize) {
  const loom::Problem problem{.axes = loom::row_major({34, 34}), .placement = loom::Placement::in_place};
  Elements impulse(34 * 34);
  impulse[0] = 1;
  loom::Buffer<Element> buffer(device(), impulse);
  loom::Plan(device(), problem).execute(buffer, buffer);
  for (const Element& value : buffer.to_vector()) ASSERT_LT(std::abs(value - 1.0F), 1e-6);
}

TEST_P(Pitfalls, OneBadRowChangesNoBitOfTheOthers) {
  for (const std::int64_t length : {5, 60, 131, 1009, 2048}) {
    const loom::Plan plan(device(), batched(11, {length}));
    Elements values = check::random_input<float>(2, 11 * length);
    const Elements clean = transformed(plan, values);
    for (const float bad : {NAN, INFINITY, 1e30F}) {
      values[4 * length + 1] = bad;
      Elements result = transformed(plan, values);
      EXPECT_NE(result[4 * length], clean[4 * length]);
      std::copy_n(&clean[4 * length], length, &result[4 * length]);
      EXPECT_EQ(std::memcmp(result.data(), clean.data(), clean.size() * sizeof(Element)), 0) << length << " " << bad;
    }
  }
}

TEST_P(Pitfalls, ACubeOf25IsAsAccurateAsAnyOther) { EXPECT_EQ(failure_of(device(), batched(1, {25, 25, 25})), ""); }

TEST_P(Pitfalls, DegenerateShapesAreAnsweredAtOnce) {
  EXPECT_THAT(error_of([&] { loom::Plan(device(), {0}); }), StartsWith("invalid_argument: axes[0].extent is 0"));
  EXPECT_THAT(error_of([&] {
                loom::Plan(device(), {1879048192, 1879048192, 1879048192});
              }),
              StartsWith("invalid_argument: axes[1].extent is 1879048192"));
  for (const loom::Problem& empty : {batched(0, {2, 16}), loom::Problem{loom::row_major({2, 0, 16}, {0, 2})}}) {
    EXPECT_EQ(error_of([&] { loom::Plan(device(), empty).launch({}); }), "no error");
  }
  const loom::Plan no_strides(device(), loom::Problem{{{0, 0, 0, AxisKind::batch}, {2, 0, 0}, {16, 0, 0}}});
  EXPECT_EQ(error_of([&] { no_strides.launch({}); }), "no error");
  EXPECT_THAT(error_of([&] { no_strides.launch({.batch_count = 1}); }),
              StartsWith("invalid_argument: output elements overlap"));
}

}  // namespace
}  // namespace loomfft::test
