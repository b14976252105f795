// The parts of a non-uniform transform that are the same on every device.
#include <gmock/gmock.h>

#include <cmath>
#include <complex>
#include <numbers>

#include "check/random.hpp"
#include "nufft/kernels.hpp"
#include "nufft/method.hpp"
#include "nufft/patch_cost.hpp"
#include "runtime/registry.hpp"

namespace loomfft::nufft {
namespace {

constexpr long double pi = std::numbers::pi_v<long double>;

TEST(Bell, AliasesNoMoreThanItSaysAtAnyFrequency) {
  for (int width = least_width; width <= most_width; ++width) {
    for (const double upsampling : {1.2, 1.3, 1.5, 1.75, 2.0, 2.2, 2.5, 3.0, 3.5, 4.0}) {
      const Bell bell{width, upsampling};
      if (bell.aliasing() < 1e-15 * bell.gain()) continue;  // rounding would decide
      const Prolate prolate(bell);
      const std::vector<Polynomial> taps = prolate.taps(Precision::fp64);
      const Polynomial corrections = prolate.corrections(Precision::fp64);
      SCOPED_TRACE(testing::Message() << "width " << width << ", upsampling " << upsampling);
      EXPECT_LE(std::ssize(taps.front()), bell.usual_degree() + 3);
      EXPECT_NEAR(prolate.correction(0.5 / upsampling) / bell.gain(), 1, 0.3);
      constexpr int offsets = 41;
      double most = 0;
      for (int step = 0; step <= 30; ++step) {
        const double frequency = step / 60.0 / upsampling;
        const double correction = prolate.correction(frequency);
        EXPECT_NEAR(value_at(corrections, 8 * std::pow(upsampling * frequency, 2) - 1) / correction, 1,
                    bell.aliasing() / 4);
        for (int i = 0; i < offsets; ++i) {
          const long double z = 2.0L * i / (offsets - 1) - 1;
          std::complex<long double> sum = 0;
          for (int tap = 0; tap < width; ++tap) {
            sum += value_at(taps[tap], z) * std::polar(1.0L, pi * frequency * (2 * tap + 1 - width - z));
          }
          const auto error = static_cast<double>(std::abs(sum * static_cast<long double>(correction) - 1.0L));
          most = std::max(most, error);
        }
      }
      EXPECT_LE(most, bell.aliasing());
      EXPECT_GE(most, bell.aliasing() / 6);
    }
  }
}

TEST(Rate, ReducesProductsOfEveryMagnitudeAsTheCLibraryDoes) {
  for (int power = -1070; power < 1023; ++power) {
    const auto [x, y] = std::pair(check::random_element<double>(1, power + 2000).real(),
                                  check::random_element<float>(2, power + 2000).real());
    const auto expect_same = [](Turn turn, long double angle) {
      const long double reduced = 2 * pi * 0x1p-64L * static_cast<std::int64_t>(turn >> 64);
      EXPECT_LT(std::abs(std::polar(1.0L, reduced) - std::polar(1.0L, angle)), 1e-15L) << angle;
    };
    expect_same(Rate::of_angle(1)(std::ldexp(x, power)), std::ldexp(x, power));
    // Two floats have an exact product.
    const double first = std::ldexp(double{static_cast<float>(x)}, power / 2 + 400);
    const double second = std::ldexp(double{y}, power - power / 2 - 400);
    expect_same(Rate::of_angle(first)(second), first * second);
  }
  EXPECT_NEAR(centred(Rate::of_period(0.25, 6)(3e15 + 0.5)), 1.0 / 3, 1e-16);
}

TEST(Method, FitsEveryKindOfGpuAtEveryTolerance) {
  for (const char* target : {"sm_75", "sm_90", "gfx90a", "gfx1100", "apple", "vulkan", "opencl"}) {
    const std::shared_ptr<runtime::Gpu> gpu = runtime::nominal_gpu(target);
    runtime::DeviceInfo device = gpu->info();
    device.memory_bytes = std::int64_t{8} << 30;
    device.limits.tile_bytes = 32 << 10;
    for (int rank = 1; rank <= 3; ++rank) {
      for (const int digits : {1, 6, 12, 14}) {
        if (digits > 6 && !device.limits.has_fp64) continue;
        const Problem problem{.rank = rank,
                              .modes = {100, rank > 1 ? 100 : 1, rank > 2 ? 100 : 1},
                              .precision = digits > 6 ? Precision::fp64 : Precision::fp32,
                              .tolerance = std::pow(10.0, -digits)};
        const Gridding gridding = choose_method(problem, outline_of({1'000'000}), device).points;
        for (const auto make : {spread_kernel, interpolate_kernel}) {
          const ir::Kernel kernel = make(gridding, device.limits);
          EXPECT_LE(kernel.shared_bytes(), device.limits.tile_bytes) << target << ": " << describe(problem);
          EXPECT_LE(kernel.threads, device.limits.max_threads);
          EXPECT_THAT(gpu->source(kernel), testing::HasSubstr("while (true)"));
        }
      }
    }
  }
}

TEST(Method, SparsePointsGetLessUpsamplingAndAWiderPatch) {
  runtime::DeviceInfo device = runtime::nominal_gpu("sm_90")->info();
  device.memory_bytes = std::int64_t{80} << 30;
  const Problem problem{.rank = 3, .modes = {128, 128, 128}, .precision = Precision::fp64, .tolerance = 1e-9};
  const Gridding sparse = choose_method(problem, outline_of({100'000}), device).points;
  const Gridding dense = choose_method(problem, outline_of({100'000'000}), device).points;
  EXPECT_LT(sparse.bell.upsampling, dense.bell.upsampling);
  EXPECT_GT(sparse.bell.width, dense.bell.width);
  EXPECT_GT(Pencils(sparse).sums() * Pencils(sparse).threads(), Pencils(dense).sums() * Pencils(dense).threads());
}

}  // namespace
}  // namespace loomfft::nufft
