// What callers of the non-uniform transforms can rely on, apart from the sums.
#include <gmock/gmock.h>

#include <cmath>
#include <future>
#include <numbers>

#include "check/nufft_trial.hpp"
#include "support/devices.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

using check::Complexes;
using check::NufftCase;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Doubles = loom::Buffer<double>;
using Values = loom::Buffer<std::complex<double>>;
constexpr loom::Precision fp64 = loom::Precision::fp64;

loom::Device small_gpu() { return pretend_gpu(small_limits(8192, 8, 64)); }

TEST(NufftApi, HasFinufftsSignsAndModeOrders) {
  const loom::Device cpu("cpu");
  for (const bool as_fft : {false, true}) {
    loom::Nufft nufft(cpu, {.modes = {2, 3},
                            .tolerance = 1e-12,
                            .precision = fp64,
                            .mode_order = as_fft ? loom::ModeOrder::as_fft : loom::ModeOrder::centred});
    nufft.set_points(loom::Points::interleaved(Doubles(cpu, {0.1, 0.01}), 2));
    Values modes(cpu, 6);
    nufft.execute(Values(cpu, Complexes{1}), modes);
    std::vector<double> angles;
    for (const std::complex<double> mode : modes.to_vector()) angles.push_back(std::arg(mode));
    EXPECT_THAT(angles, ::testing::Pointwise(::testing::DoubleNear(1e-11),
                                             as_fft ? std::array{0.0, 0.01, -0.01, -0.1, -0.09, -0.11}
                                                    : std::array{-0.11, -0.1, -0.09, -0.01, 0.0, 0.01}));
  }
  loom::Nufft back(cpu, {.type = 2, .modes = {3}, .precision = fp64});
  back.set_points(loom::Points::of(Doubles(cpu, std::vector{0.5})));
  Values value(cpu, 1);
  back.execute(Values(cpu, Complexes{0, 0, 1}), value);
  EXPECT_NEAR(std::arg(value.to_vector()[0]), -0.5, 1e-5);
}

TEST(NufftApi, RefusesBadProblemsAndSaysWhy) {
  const auto refusal = [](const loom::NufftProblem& problem) {
    return error_of([&] { loom::Nufft(loom::Device("cpu"), problem); });
  };
  EXPECT_THAT(refusal({.type = 4, .modes = {8}}), StartsWith("invalid_argument: type is 4"));
  EXPECT_THAT(refusal({.modes = {}}), StartsWith("invalid_argument: rank is 0"));
  EXPECT_THAT(refusal({.modes = {2, 2, 2, 2}, .rank = 3}), StartsWith("invalid_argument: rank is 4"));
  EXPECT_THAT(refusal({.modes = {8, 0}}), StartsWith("invalid_argument: modes[1] is 0"));
  EXPECT_THAT(refusal({.modes = {8, 9}, .rank = 1}), StartsWith("invalid_argument: modes[1] is 9"));
  EXPECT_THAT(refusal({.type = 3, .modes = {8}}), HasSubstr("type 3 has no modes"));
  EXPECT_THAT(refusal({.modes = {8}, .tolerance = NAN}), StartsWith("invalid_argument: tolerance is nan"));
  EXPECT_THAT(refusal({.modes = {8}, .tolerance = 1e-7}), HasSubstr("out of reach in fp32: give at least 1e-06"));
  EXPECT_THAT(refusal({.modes = {8}, .tolerance = 1e-15, .precision = fp64}), HasSubstr("out of reach in fp64"));
  EXPECT_THAT(refusal({.modes = {8}, .tolerance = 1e-12, .precision = fp64, .upsampling = 1.25}),
              HasSubstr("an upsampling of 1.25"));
  EXPECT_THAT(refusal({.modes = {8}, .precision = loom::Precision::two_float}), StartsWith("unsupported: precision"));
  EXPECT_THAT(refusal({.modes = {8}, .sign = 2}), StartsWith("invalid_argument: sign is 2"));
  EXPECT_THAT(refusal({.modes = {8}, .upsampling = 1}), StartsWith("invalid_argument: upsampling is 1"));
  EXPECT_THAT(refusal({.modes = {8}, .skips_fft = true}), HasSubstr("at least twice that"));
  EXPECT_THAT(refusal({.modes = {8}, .batch_count = -1}), StartsWith("invalid_argument: batch_count is -1"));
  EXPECT_THAT(refusal({.modes = {60000, 60000, 60000}}), AllOf(StartsWith("out_of_memory"), HasSubstr("bytes")));
}

TEST(NufftApi, NamesTheFirstBadPointAndKeepsTheEarlierOnes) {
  for (const loom::Device& device : {loom::Device("cpu"), small_gpu()}) {
    loom::Nufft nufft(device, {.modes = {4, 4}, .tolerance = 1e-2, .precision = fp64});
    const Values strengths(device, Complexes{1, 2});
    Values modes(device, 16);
    EXPECT_THAT(error_of([&] { nufft.execute(strengths, modes); }), HasSubstr("has no points"));
    nufft.set_points(loom::Points::interleaved(Doubles(device, {0.1, 0.2, 0.3, 0.4}), 2));
    nufft.execute(strengths, modes);
    const Complexes before = modes.to_vector();
    for (const double bad : {double{NAN}, -double{INFINITY}}) {
      std::vector<double> x(3000);
      std::vector<double> y(3000);
      x[2500] = y[1234] = y[1235] = bad;
      EXPECT_THAT(error_of([&] { nufft.set_points(loom::Points::of(Doubles(device, x), Doubles(device, y))); }),
                  StartsWith("invalid_argument: points[1] has a NaN or an infinity at index 1234"));
    }
    nufft.execute(strengths, modes);
    EXPECT_EQ(modes.to_vector(), before);
  }
}

TEST(NufftApi, RefusesBadPointsAndLaunches) {
  const loom::Device cpu("cpu");
  loom::Nufft nufft(cpu, {.modes = {4, 4}, .precision = fp64});
  const Doubles x(cpu, std::vector<double>(5));
  const auto setting = [&](const loom::Points& points, const loom::Points& targets = {}) {
    return error_of([&] { nufft.set_points(points, targets); });
  };
  EXPECT_THAT(setting(loom::Points::of(x)), HasSubstr("points[1] is null"));
  EXPECT_THAT(setting(loom::Points::of(x, x, x)), HasSubstr("points[2] is set"));
  EXPECT_THAT(setting({6, {{x}, {x}}, fp64}), HasSubstr("points[0].bytes is 40"));
  EXPECT_THAT(setting({-1, {{x}, {x}}, fp64}), HasSubstr("point_count is -1"));
  EXPECT_THAT(setting({2, {{x, -1}, {x}}, fp64}), HasSubstr("points[0].stride is -1"));
  EXPECT_THAT(setting({2, {{x}, {x}}}), HasSubstr("in its precision"));
  EXPECT_THAT(setting(loom::Points::of(x, x), loom::Points::of(x, x)), HasSubstr("only type 3 has targets"));
  ASSERT_EQ(setting(loom::Points::of(x, x)), "no error");

  Values strengths(cpu, Complexes(5));
  Values modes(cpu, Complexes(16));
  EXPECT_THAT(error_of([&] { nufft.execute(modes, strengths); }), HasSubstr("output_bytes is 80"));
  EXPECT_THAT(error_of([&] { nufft.execute(modes, modes); }), HasSubstr("overlaps"));
  EXPECT_THAT(error_of([&] { nufft.execute(x, modes); }), HasSubstr("must be complex fp64"));
  EXPECT_THAT(error_of([&] { nufft.execute(strengths, modes, {.batch_count = -2}); }), HasSubstr("batch_count is -2"));
  EXPECT_THAT(error_of([&] { nufft.execute(strengths, modes, {.scratch = x.handle(), .scratch_bytes = 40}); }),
              HasSubstr("bytes of scratch"));
  EXPECT_THAT(error_of([&] { nufft.execute(strengths, modes, {.scalars = {1}}); }), HasSubstr("scalar_count is 1"));
  EXPECT_THAT(error_of([&] { std::ignore = nufft.corrections(0, 1); }), HasSubstr("only with skips_fft"));
}

TEST(NufftApi, AnAdjointThatWasSkippedIsRefused) {
  const loom::Device cpu("cpu");
  for (const int type : {1, 2}) {
    loom::Nufft nufft(cpu, {.type = type, .modes = {2}, .precision = fp64, .skips_adjoint = true});
    nufft.set_points(loom::Points::of(Doubles(cpu, {0.0, 1.0})));
    Values output(cpu, Complexes{7, 7});
    EXPECT_THAT(error_of([&] {
                  nufft.execute_adjoint(Values(cpu, Complexes{1, 2}), output);
                }),
                StartsWith("invalid_argument: the transform was made with skips_adjoint"));
    EXPECT_EQ(output.to_vector(), (Complexes{7, 7}));
  }
}

TEST(NufftApi, TheReservedFieldMustBeZero) {
  loom_nufft_problem problem{};
  problem.size = sizeof problem;
  problem.type = problem.rank = problem.reserved = 1;
  problem.modes[0] = 8;
  loom_nufft* nufft = nullptr;
  EXPECT_THAT(error_of([&] { loom::detail::check(loom_nufft_create(loom::Device("cpu").handle(), &problem, &nufft)); }),
              StartsWith("invalid_argument: problem.reserved is 1"));
}

TEST(NufftApi, Type3RefusesAnEnormousGridWithItsSize) {
  const loom::Device cpu("cpu");
  loom::Nufft nufft(cpu, {.type = 3, .rank = 2, .precision = fp64});
  for (const double far : {1e5, 1e308}) {
    const Doubles x(cpu, {-far, far});
    EXPECT_THAT(
        error_of([&] { nufft.set_points(loom::Points::of(x, x), loom::Points::of(x, x)); }),
        AllOf(StartsWith("out_of_memory: the fine grid needs"), HasSubstr(" bytes"), HasSubstr("narrower ranges")));
  }
}

TEST(NufftApi, Type3TakesRangesOfAnyMagnitudeWhoseProductIsSmall) {
  for (const loom::Device& device : {loom::Device("cpu"), small_gpu()}) {
    const NufftCase item{{.type = 3, .rank = 1, .tolerance = 1e-13, .precision = fp64}, 3, {}, 2};
    loom::Nufft nufft(device, item.problem);
    for (const double scale : {1e-307, 1e-150, 1e200, 1e307}) {
      const check::PointLists points{{scale, -3 * scale, 0}};
      const check::PointLists targets{{7 / scale, 2 / scale}};
      nufft.set_points(check::PointBuffers(device, item, points).points,
                       check::PointBuffers(device, item, targets).points);
      const Complexes strengths = item.values(true, 1, 1);
      Values sums(device, 2);
      nufft.execute(Values(device, strengths), sums);
      EXPECT_LE(check::DirectSums(item, points, targets, strengths, false, 2).error_of(sums.to_vector()), 2e-13)
          << scale;
    }
  }
}

// The caller's own DFT of the grid, corrected, is type 1. So the grid's origin, order and scale are as documented.
TEST(NufftApi, SpreadingAloneAndItsCorrectionsMakeATransform) {
  for (const loom::Device& device : {loom::Device("cpu"), small_gpu()}) {
    const NufftCase item{{.modes = {7, 9}, .rank = 2, .tolerance = 1e-5, .precision = fp64}, 200};
    loom::NufftProblem problem = item.problem;
    problem.modes = {15, 19};
    problem.skips_fft = true;
    loom::Nufft spreader(device, problem);
    const check::PointLists points = item.coordinates(false, 1);
    spreader.set_points(check::PointBuffers(device, item, points).points);
    const Complexes strengths = item.values(true, 1, 1);
    Values grid(device, std::size_t{15} * 19);
    spreader.execute(Values(device, strengths), grid);

    const Complexes cells = grid.to_vector();
    const std::array corrections{spreader.corrections(0, 4), spreader.corrections(1, 5)};
    Complexes modes(63);
    for (int mode = 0; mode < 63; ++mode) {
      const auto [k, l] = std::pair(mode / 9 - 3, mode % 9 - 4);
      for (int cell = 0; cell < 15 * 19; ++cell) {
        const auto [row, column] = std::div(cell, 19);
        const double turns = k * (row / 15.0 - 0.5) + l * (column / 19.0 - 0.5);
        modes[mode] += cells[cell] * std::polar(corrections[0][std::abs(k)] * corrections[1][std::abs(l)],
                                                2 * std::numbers::pi * turns);
      }
    }
    EXPECT_LE(check::DirectSums(item, points, {}, strengths, false, 63).error_of(modes), 2e-5);
    EXPECT_THAT(error_of([&] { std::ignore = spreader.corrections(0, 5); }), HasSubstr("only 4 modes"));

    grid.upload(Complexes(grid.size(), {2, 3}));
    Values values(device, 200);
    spreader.execute_adjoint(grid, values);
    for (const std::complex<double> value : values.to_vector())
      EXPECT_LT(std::abs(value - std::complex(2.0, 3.0)), 2e-4);
  }
}

TEST(NufftApi, SpreadingAloneReachesTheLeastTolerancesWithItsDefaults) {
  for (const auto& [precision, tolerance] : {std::pair(loom::Precision::fp32, 1e-6), std::pair(fp64, 1e-14)}) {
    const loom::NufftProblem problem{
        .modes = {32, 32, 32}, .tolerance = tolerance, .precision = precision, .skips_fft = true};
    EXPECT_EQ(error_of([&] { loom::Nufft(loom::Device("cpu"), problem); }), "no error");
  }
}

TEST(NufftApi, AnAxisWithOneModeHasOneCell) {
  const loom::Device cpu("cpu");
  const NufftCase item{{.modes = {1, 500, 1}, .rank = 3}, 50};
  loom::Nufft nufft(cpu, item.problem);
  EXPECT_LE(check::nufft_error(cpu, nufft, {.nufft = item}), 2e-6);
  EXPECT_THAT(nufft.info().grid, ::testing::ElementsAre(1, ::testing::Gt(500), 1));
}

TEST(NufftApi, ANanInOneVectorLeavesTheOthersAlone) {
  for (const loom::Device& device : {loom::Device("cpu"), small_gpu()}) {
    const NufftCase item{{.modes = {12}, .rank = 1, .precision = fp64, .is_reproducible = true, .batch_count = 2}, 12};
    loom::Nufft nufft(device, item.problem);
    nufft.set_points(check::PointBuffers(device, item, item.coordinates(false, 1)).points);
    for (const bool is_adjoint : {false, true}) {
      const auto second_of = [&](double first) {
        Complexes input = item.values(true, 2, 1);
        input[5] = first;
        Values output(device, 24);
        is_adjoint ? nufft.execute_adjoint(Values(device, input), output)
                   : nufft.execute(Values(device, input), output);
        const Complexes both = output.to_vector();
        EXPECT_EQ(std::isnan(both[0].real()), std::isnan(first));
        return Complexes(both.begin() + 12, both.end());
      };
      EXPECT_EQ(second_of(NAN), second_of(1));
    }
  }
}

TEST(NufftApi, SettingPointsAgainKeepsMemoryFlatAndCompilesNothing) {
  const auto gpu = std::make_shared<PretendGpu>(small_limits(8192, 8, 64));
  const loom::Device device = as_device(gpu);
  const NufftCase item{{.modes = {16}, .rank = 1, .tolerance = 1e-2, .expected_points = 10}, 20};
  loom::Nufft nufft(device, item.problem);
  const int compilations = gpu->compilations;
  const check::PointBuffers all(device, item, item.coordinates(false, 1));
  nufft.set_points(all.points);
  const std::int64_t bytes = gpu->bytes_in_use();
  for (int i = 0; i < 1000; ++i) {
    loom::Points some = all.points;
    some.count = i % 21;
    nufft.set_points(some);
    ASSERT_LE(gpu->bytes_in_use(), bytes);
  }
  EXPECT_EQ(gpu->compilations, compilations);
  EXPECT_LE(check::nufft_error(device, nufft, {.nufft = item}), 2e-2);
}

TEST(NufftApi, PointsTakeAtMost64BytesEachAndManyVectorsShareOneBatchOfGrids) {
  const loom::Device device = small_gpu();
  const NufftCase item{
      {.type = 3, .rank = 3, .tolerance = 0.1, .precision = fp64, .is_reproducible = true}, 2000, {}, 2000, 1};
  loom::Nufft widest(device, item.problem);
  widest.set_points(check::PointBuffers(device, item, item.coordinates(false, 1)).points,
                    check::PointBuffers(device, item, item.coordinates(true, 1)).points);
  EXPECT_LE(widest.info().point_bytes, 56 * 4000);  // carries take at most 8 more

  const loom::Device cpu("cpu");
  loom::Nufft many(cpu, {.modes = {129, 129}, .precision = fp64, .batch_count = 100'000});
  const Doubles x(cpu, std::vector<double>(33282));
  many.set_points(loom::Points::of(x, x));
  EXPECT_EQ(many.scratch_bytes(), many.scratch_bytes(many.info().batch_count));
  EXPECT_LT(many.scratch_bytes(), 300 << 20);
}

// Spreading alone has the same boxes for its threads, and no grid of its own.
TEST(NufftApi, TheFftNeedsNoScratchBesideTheFineGrid) {
  const loom::Device cpu("cpu");
  for (const std::vector<std::int64_t>& modes : {std::vector<std::int64_t>{1000}, {500, 700}, {128, 100, 90}}) {
    loom::Nufft nufft(cpu, {.modes = modes});
    nufft.set_points({});
    std::int64_t grid_bytes = sizeof(std::complex<float>);
    for (const std::int64_t extent : nufft.info().grid) grid_bytes *= extent;
    const loom::NufftInfo info = nufft.info();
    loom::Nufft spreader(cpu, {.modes = info.grid, .skips_fft = true, .upsampling = info.upsampling});
    spreader.set_points({});
    EXPECT_LE(nufft.scratch_bytes(), grid_bytes + spreader.scratch_bytes() + 1024) << modes.size();
  }
}

TEST(NufftApi, ThreadsLaunchAtOnceAndAReproducibleTransformGivesTheSameBits) {
  const loom::Device cpu("cpu");
  const NufftCase item{{.modes = {40, 40}, .rank = 2, .precision = fp64, .is_reproducible = true}, 200'000};
  loom::Nufft nufft(cpu, item.problem);
  nufft.set_points(check::PointBuffers(cpu, item, item.coordinates(false, 1)).points);
  const Values strengths(cpu, item.values(true, 1, 1));
  const auto modes = [&] {
    Values result(cpu, 1600);
    nufft.execute(strengths, result);
    return result.to_vector();
  };
  const Complexes alone = modes();
  std::array others{std::async(modes), std::async(modes), std::async(modes)};
  for (std::future<Complexes>& other : others) EXPECT_EQ(other.get(), alone);
}

}  // namespace
}  // namespace loomfft::test
