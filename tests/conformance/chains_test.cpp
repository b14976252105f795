// Work groups that wait for one another, through every compiler and driver whose dialect has counters.
#include <gmock/gmock.h>

#include <cstdlib>

#include "conformance/every_device.hpp"
#include "support/chained.hpp"
#include "support/draw.hpp"
#include "support/relay.hpp"
#include "support/relimited.hpp"

namespace loomfft::test {
namespace {

// A driver that plays a GPU never claims to chain, so here it is told to.
class Chains : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped()) return;
    if (!is_played() && !limits().chains_groups) GTEST_SKIP() << "its work groups may not wait";
    const auto has = [](const char* variable, std::string_view value) {
      const char* its = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
      return its != nullptr && its == value;
    };
    if (is_played() && device().name().starts_with("vulkan") && !has("LP_NUM_THREADS", "1")) {
      GTEST_SKIP() << "lavapipe breaks off a long wait: set LP_NUM_THREADS=1";
    }
    if (is_played() && device().name().starts_with("opencl") && !has("POCL_WORK_GROUP_METHOD", "cbs")) {
      GTEST_SKIP() << "PoCL miscompiles barriers under conditions: use version 7, with POCL_WORK_GROUP_METHOD=cbs";
    }
  }

  [[nodiscard]] std::shared_ptr<runtime::Gpu> gpu_with(Limits claimed) const {
    claimed.chains_groups = true;
    return std::make_shared<Relimited>(device(), claimed);
  }
};

// On a real GPU there are more work groups than fit at once, and a slot's lines are still cached when it is refilled.
TEST_P(Chains, CountersOrderWhatWorkGroupsPassOnInEveryTypeOfElement) {
  for (Relay relay : relays_of_every_element()) {
    if (bytes_of(relay.storage) < 4 && !relay.in_pairs && !limits().has_narrow_storage) continue;
    relay.threads = is_played() ? 24 : 160;
    relay.tiles = is_played() ? 5 : 67;
    relay.batches = is_played() ? 40 : 100;
    EXPECT_EQ(relay.errors_on(gpu_with(limits())), 0) << name_of(relay.storage) << (relay.in_pairs ? " in pairs" : "");
  }
}

// With so little slack, nearly every tile on a real GPU has to wait.
TEST_P(Chains, EverySortMatchesTheReference) {
  const loom::Device eager = as_device(gpu_with(eager_to_chain(limits())));
  for (const auto& [trial, has_ring] : chained_trials()) {
    if (!trial.convolution) {
      EXPECT_THAT(loom::Plan(eager, trial.problem).explain(), ::testing::HasSubstr("chained through the cache"));
    }
    EXPECT_EQ(failure_of(eager, trial), "");
  }
}

TEST_P(Chains, DrawnProblemsMatchWithForcedChoices) {
  for_seeds(is_played() ? 8 : 60, [&](check::Dice& dice) {
    const auto draw = one_in(dice, 3) ? draw_convolution : draw_trial;
    return failure_with_drawn_choices(dice, as_device(gpu_with(limits())), draw(dice, 500, limits().has_fp64));
  });
}

INSTANTIATE_TEST_SUITE_P(Waiting, Chains, ::testing::Values("cuda", "hip", "opencl", "vulkan", "vulkan_descriptors"),
                         by_name);

}  // namespace
}  // namespace loomfft::test
