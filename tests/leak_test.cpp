// Memory over many plans.
#include <gtest/gtest.h>
#include <malloc.h>

#include "loomfft_planning.hpp"
#include "support/devices.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

std::int64_t heap_bytes() {
  const auto heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

TEST(Leaks, TenThousandPlansKeepMemoryFlat) {
  for (const loom::Device& device : {loom::Device("cpu"), cuda_gpu().value_or(pretend_gpu(large_gpu()))}) {
    const auto make_and_release = [&] { const loom::Plan plan(device, {1500, 71}); };
    make_and_release();
    const std::int64_t before = heap_bytes();
    for (int i = 0; i < 10000; ++i) make_and_release();
    EXPECT_LT(heap_bytes() - before, 10000);
  }
}

// A handle with planning of its own has no plan in memory, so each import loads the kernels and the tables again.
TEST(Leaks, PlansThatAreLoadedKeepMemoryFlat) {
  std::vector devices{loom::Device("cpu")};
  if (const std::optional<loom::Device> gpu = cuda_gpu()) devices.push_back(*gpu);
  for (const loom::Device& device : devices) {
    const auto fresh = [&] { return loom::with_planning(device, {.cache_folder = ""}); };
    const std::vector<std::byte> bytes = loom::export_plan(loom::Plan(fresh(), {1500, 71}));
    std::array<std::int64_t, 2> after{};
    for (int i = 0; i < 10000; ++i) {
      ASSERT_TRUE(loom::info_of(loom::import_plan(fresh(), bytes)).is_restored);
      if (i % 5000 == 4999) after.at(i / 5000) = heap_bytes();
    }
    EXPECT_LT(after[1] - after[0], 40000) << device.name();  // less than the smallest block for each
  }
}

TEST(Leaks, SettingPointsAThousandTimesKeepsMemoryFlat) {
  for (const loom::Device& device : {loom::Device("cpu"), cuda_gpu().value_or(pretend_gpu(small_limits(8192)))}) {
    loom::Nufft nufft(device, {.modes = {16}, .tolerance = 1e-2, .expected_points = 3});
    const loom::Buffer points(device, std::vector{0.0F, 1.0F, -2.0F});
    std::array<std::int64_t, 2> after{};
    for (int i = 0; i < 1000; ++i) {
      nufft.set_points(loom::Points::of(points));
      if (i % 500 == 499) after.at(i / 500) = heap_bytes();
    }
    EXPECT_LT(after[1] - after[0], 8000) << device.name();
  }
}

TEST(Leaks, PlansThatAreNotReusedKeepMemoryFlatToo) {
  const auto gpu = std::make_shared<PretendGpu>(small_limits(4096));
  for (const loom::Device& device : {loom::Device("cpu"), as_device(gpu)}) {
    std::array<std::int64_t, 2> after{};
    for (int i = 0; i < 400; ++i) {
      const loom::Plan plan(device,
                            {.axes = loom::row_major({71}), .scaling = loom::Scaling::factor, .factor = i + 2.0});
      after.at(i / 200) = heap_bytes() + gpu->bytes_in_use();
    }
    EXPECT_LT(after[1] - after[0], 100000);
  }
}

}  // namespace
}  // namespace loomfft::test
