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

TEST(Leaks, PlansThatAreLoadedKeepMemoryFlat) {
  const loom::Device cpu = small_cpu(1 << 18);
  const std::vector<std::byte> bytes = loom::export_plan(loom::Plan(cpu, {1500, 71}));
  std::array<std::int64_t, 2> after{};
  const int count = long_tests() ? 10000 : 200;
  for (int i = 0; i < count; ++i) {
    // A device of its own has no plan in memory.
    ASSERT_TRUE(loom::info_of(loom::import_plan(small_cpu(1 << 18), bytes)).is_restored);
    after.at(2 * i / count) = heap_bytes();
  }
  EXPECT_LT(after[1] - after[0], 1000);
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
