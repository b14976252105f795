// Non-uniform transforms, through each real compiler and driver.
#include <gmock/gmock.h>

#include <cmath>

#include "api/nufft.hpp"
#include "check/nufft_trial.hpp"
#include "conformance/every_device.hpp"
#include "support/draw.hpp"
#include "support/draw_nufft.hpp"

namespace loomfft::test {
namespace {

using check::NufftCase;

using NonUniform = OnDevice;
using NonUniformPitfalls = OnDevice;
INSTANTIATE_TEST_SUITE_P(On, NonUniformPitfalls, ::testing::Values("cpu"), by_name);
INSTANTIATE_TEST_SUITE_P(Gpu, NonUniformPitfalls, ::testing::ValuesIn(OnDevice::gpus), by_name);
INSTANTIATE_TEST_SUITE_P(Gpu, NonUniform, ::testing::ValuesIn(OnDevice::gpus), by_name);

TEST_P(NonUniform, DrawnProblemsAndPatchesMatch) {
  for_seeds(compiles_slowly() ? 1
            : is_played()     ? 3
                              : 48,
            [&](check::Dice& dice) {
              return nufft_failure(
                  dice, device(), draw_nufft(dice, is_played() ? 600 : 30000, is_played() ? 6 : 14, limits().has_fp64));
            });
}

TEST_P(NonUniform, AWorkGroupThatEndsWithinASubgroupMatches) {
  const NufftCase item{{.modes = {6, 5}, .rank = 2, .tolerance = 1e-2}, 300};
  loom::Nufft nufft(device(), item.problem);
  nufft.handle()->transform.amend = [](nufft::Method& method) { method.points.patch.lanes = 5; };
  EXPECT_LE(check::nufft_error(device(), nufft, {.nufft = item}), 2e-2);
  EXPECT_THAT(nufft.explain(), ::testing::HasSubstr("of 10 threads"));
}

TEST_P(NonUniform, UnsortedPointsMatchInEveryRank) {
  for (const int rank : is_played() && !long_tests() ? std::vector{2} : std::vector{1, 2, 3}) {
    const NufftCase item{{.type = 2,
                          .modes = std::vector<std::int64_t>(rank, 40 / rank),
                          .rank = rank,
                          .tolerance = 1e-4,
                          .precision = rank == 1 ? widest() : loom::Precision::fp32,
                          .skips_adjoint = true,
                          .batch_count = rank},
                         1001,
                         check::Scatter::far};
    loom::Nufft nufft(device(), item.problem);
    nufft.handle()->transform.amend = [](nufft::Method& method) { method.points.gathers = true; };
    EXPECT_LE(check::nufft_error(device(), nufft, {.nufft = item}), 2e-4) << rank;
    EXPECT_THAT(nufft.explain(), ::testing::HasSubstr("unsorted"));
  }
}

TEST_P(NonUniformPitfalls, SmallVolumesMatchAtEveryTolerance) {
  const int finest = limits().has_fp64 ? 14 : 6;
  for (int digits = is_played() && !long_tests() ? finest : 1; digits <= finest; ++digits) {
    const NufftCase item{
        {.modes = {16, 16, 16}, .rank = 3, .tolerance = std::pow(10.0, -digits), .precision = widest()},
        256,
        check::Scatter::far};
    EXPECT_EQ(failure_of(device(), check::Trial{.nufft = item}), "");
  }
}

TEST_P(NonUniformPitfalls, NoPointsGiveModesOfZero) {
  loom::Nufft nufft(device(), {.modes = {7}, .tolerance = 1e-2});
  nufft.set_points({});
  const loom::Buffer<float> modes(device(), std::vector<float>(14, NAN));
  nufft.launch({.output = modes.handle()});
  EXPECT_THAT(modes.to_vector(), ::testing::Each(0));
}

TEST_P(NonUniform, AReproducibleTransformGivesTheSameBitsAndBadPointsAreFound) {
  const NufftCase item{
      {.type = 3, .rank = 1, .tolerance = 1e-3, .is_reproducible = true}, is_played() ? 5000 : 1'000'000, {}, 100, 20};
  check::PointLists points = item.coordinates(false, 1);
  const check::PointLists targets = item.coordinates(true, 1);
  const check::Complexes strengths = item.values(true, 1, 1);
  loom::Nufft nufft(device(), item.problem);
  const auto result = [&] {
    nufft.set_points(check::PointBuffers(device(), item, points).points,
                     check::PointBuffers(device(), item, targets).points);
    const loom::Buffer<char> input(device(), item.bytes_of(strengths, true));
    const loom::Buffer<char> output(device(), 8 * item.targets);
    nufft.launch({.input = input.handle(), .output = output.handle()});
    return item.values_in(output.to_vector(), false);
  };
  const check::Complexes first = result();
  EXPECT_LE(check::DirectSums(item, points, targets, strengths, false, 100).error_of(first), 2e-3);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(result(), first);
  points[0][4321] = NAN;
  points[0][4999] = INFINITY;
  EXPECT_THAT(error_of(result), ::testing::HasSubstr("at index 4321"));
}

}  // namespace
}  // namespace loomfft::test
