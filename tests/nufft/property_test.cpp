// Non-uniform transforms against direct sums, on the CPU and in the interpreter.
#include <gmock/gmock.h>

#include <cmath>

#include "support/devices.hpp"
#include "support/draw.hpp"
#include "support/draw_nufft.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

using check::NufftCase;

TEST(Nufft, DrawnProblemsMatchOnTheCpu) {
  const loom::Device cpu("cpu");
  for_seeds(120, [&](check::Dice& dice) {
    return nufft_failure(dice, cpu, draw_nufft(dice, one_in(dice, 10) ? 20000 : 500, 14));
  });
}

TEST(Nufft, DrawnProblemsAndPatchesMatchOnDrawnGpus) {
  for_seeds(40, [](check::Dice& dice) {
    Limits limits = small_limits(std::array{2048, 8192, 32768}[dice.between(0, 2)], 4 << dice.between(0, 3),
                                 32 << dice.between(0, 2));
    limits.max_groups = dice.coin() ? 40 : 65535;
    limits.has_shuffles = dice.coin();
    limits.has_int64 = dice.coin();
    limits.fuses_fma = dice.coin();
    limits.accumulates_fp32 = limits.accumulates_fp64 = !one_in(dice, 3);
    check::Trial trial = draw_nufft(dice, 250, 14);
    // The interpreter would take seconds over wider bells.
    loom::NufftProblem& problem = trial.nufft->problem;
    problem.tolerance = std::max(problem.tolerance, problem.rank < 3 ? 0 : problem.type == 3 ? 0.1 : 1e-3);
    return nufft_failure(dice, pretend_gpu(limits), trial);
  });
}

TEST(Nufft, TwelveDigitsIn3DFitIn32KiBWithoutFloatAtomics) {
  Limits limits = large_gpu();
  limits.tile_bytes = limits.shared_per_unit = 32 << 10;
  limits.accumulates_fp64 = false;
  const NufftCase item{{.modes = {3, 4, 5}, .rank = 3, .tolerance = 1e-12, .precision = loom::Precision::fp64}, 70};
  EXPECT_EQ(failure_of(pretend_gpu(limits), check::Trial{.nufft = item}), "");
}

// Errors are largest where the fine grid is smallest, and where a bell only just meets the tolerance.
TEST(Nufft, EveryToleranceIsMetInEveryTypeRankAndPrecision) {
  const loom::Device cpu("cpu");
  for (const loom::Precision precision : {loom::Precision::fp32, loom::Precision::fp64}) {
    for (int digits = 1; digits <= (precision == loom::Precision::fp32 ? 6 : 14); ++digits) {
      for (int rank = 1; rank <= 3; ++rank) {
        for (const int type : {1 + digits % 2, 3}) {
          const std::int64_t side = std::array{4200, 66, 17}[rank - 1];
          NufftCase item{{.type = type, .rank = rank, .tolerance = std::pow(10.0, -digits), .precision = precision},
                         4200};
          if (type == 3) std::tie(item.targets, item.reach) = std::pair(4200, side / 4);
          if (type != 3) item.problem.modes.assign(rank, side);
          if (type == 3 && !long_tests() && (digits + rank) % 3 != 0) continue;
          EXPECT_EQ(failure_of(cpu, check::Trial{.seed = 1, .nufft = item}), "");
        }
      }
    }
  }
}

// Along the diagonal, the axes have the same errors.
TEST(Nufft, TheCornerModeMeetsTheToleranceAtEverySinglePoint) {
  const loom::Device cpu("cpu");
  for (int digits = 1; digits <= 20; ++digits) {
    for (int rank = 1; rank <= 3; ++rank) {
      for (const int type : {2, 3}) {
        const bool is_single = digits > 14;
        NufftCase item{{.type = type,
                        .modes = std::vector<std::int64_t>(type == 2 ? rank : 0, std::array{8000, 90, 20}[rank - 1]),
                        .rank = rank,
                        .tolerance = std::pow(10.0, is_single ? 14 - digits : -digits),
                        .precision = is_single ? loom::Precision::fp32 : loom::Precision::fp64},
                       300};
        const check::PointLists points(rank, item.coordinates(false, digits).front());
        const check::PointLists targets(type == 3 ? rank : 0, {-6, 6});
        item.targets = type == 3 ? 2 : 0;
        check::Complexes corner(item.count(false));
        corner.front() = 1;
        loom::Nufft nufft(cpu, item.problem);
        nufft.set_points(check::PointBuffers(cpu, item, points).points, check::PointBuffers(cpu, item, targets).points);
        const std::vector<char> input = item.bytes_of(corner, false);
        std::vector<char> output = item.bytes_of(check::Complexes(item.points), true);
        const loom::Launch launch{.input = input.data(), .output = output.data()};
        type == 2 ? nufft.launch(launch) : nufft.launch_adjoint(launch);
        const check::Complexes values = item.values_in(output, true);
        const check::DirectSums sums(item, points, targets, corner, type == 3, item.points);
        double most = 0;
        for (std::size_t i = 0; i < values.size(); ++i) most = std::max(most, std::abs(values[i] - sums.values[i]));
        EXPECT_LE(most, 2 * item.problem.tolerance) << describe(item);
      }
    }
  }
}

TEST(Nufft, IsPlannedAgainWhenTheDriverAllowsFewerThreads) {
  const auto gpu = std::make_shared<PretendGpu>(small_limits(8192, 8, 128));
  gpu->allowed_threads = 16;
  gpu->has_other_subgroups = true;
  const NufftCase item{{.modes = {6, 5, 4}, .rank = 3, .tolerance = 1e-2}, 100};
  EXPECT_EQ(failure_of(as_device(gpu), check::Trial{.nufft = item}), "");
}

}  // namespace
}  // namespace loomfft::test
