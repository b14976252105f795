// Each back end's kernels as bytes, and measuring on its clock.
#include <gmock/gmock.h>

#include "conformance/every_device.hpp"
#include "support/bits.hpp"
#include "support/folder.hpp"

namespace loomfft::test {
namespace {

class StoredPlans : public OnDevice {
 protected:
  // The shim has no images and no clock. Metal's own tests run its back end.
  [[nodiscard]] bool is_shim() const { return device().name() == "pretend"; }
  [[nodiscard]] loom::Device cached() const { return loom::with_planning(device(), {.cache_folder = folder_.path()}); }

  // One with a table that takes time, and one with two plans.
  static std::vector<check::Trial> trials() {
    return {{.problem = batched(3, {67}), .seed = 1}, check::trial_of(loom::ConvolutionProblem::real({24}, {5}))};
  }

  Folder folder_;
};
INSTANTIATE_TEST_SUITE_P(Gpu, StoredPlans, ::testing::ValuesIn(OnDevice::gpus), by_name);

TEST_P(StoredPlans, AnImportAndTheCacheFolderGiveTheSameBitsWithoutPlanning) {
  for (const check::Trial& trial : trials()) {
    const auto expected = with_plan(cached(), trial, [&](const auto& plan) {
      EXPECT_FALSE(loom::info_of(plan).is_restored);
      const auto again = imported(device(), plan);
      EXPECT_TRUE(loom::info_of(again).is_restored);
      auto bits = bits_of(device(), plan, trial);
      EXPECT_TRUE(bits_of(device(), again, trial) == bits);
      return bits;
    });
    with_plan(cached(), trial, [&](const auto& plan) {
      EXPECT_TRUE(loom::info_of(plan).is_restored);
      EXPECT_TRUE(bits_of(device(), plan, trial) == expected);
    });
    EXPECT_EQ(failure_of(cached(), trial), "");
  }
}

TEST_P(StoredPlans, ImportedKernelsRun) {
  const loom::Plan plan(device(), trials()[0].problem);
  EXPECT_EQ(loom::import_kernels(device(), loom::export_kernels(device())) > 0, !is_shim());
  EXPECT_EQ(failure_of(cached(), trials()[0]), "");
}

TEST_P(StoredPlans, MeasuringStoresAWinnerThatLaterPlanningTakes) {
  if (is_shim()) return;
  const loom::Planning measuring{
      .cache_folder = folder_.path(), .measuring = loom::Measuring::untuned, .candidates = 2};
  const loom::Device tuner = loom::with_planning(device(), measuring);
  for (const check::Trial& trial : trials()) {
    with_plan(tuner, trial, [&](const auto& plan) {
      const loom_plan_info info = loom::info_of(plan);
      EXPECT_TRUE(info.is_tuned);
      EXPECT_THAT(info.seconds, ::testing::AllOf(::testing::Gt(0), ::testing::Le(info.untuned_seconds)));
    });
    with_plan(cached(), trial, [&](const auto& plan) { EXPECT_TRUE(loom::info_of(plan).is_tuned); });
    EXPECT_EQ(failure_of(cached(), trial), "");
  }
}

}  // namespace
}  // namespace loomfft::test
