// Work groups that wait for one another, through every compiler and driver whose dialect has counters.
#include <gmock/gmock.h>

#include <cstdlib>

#include "api/handles.hpp"
#include "conformance/every_device.hpp"
#include "support/chained.hpp"
#include "support/draw.hpp"
#include "support/relay.hpp"

namespace loomfft::test {
namespace {

using runtime::Address;

// A GPU that claims other limits than it has.
class Relimited final : public runtime::Gpu {
 public:
  Relimited(std::shared_ptr<runtime::Gpu> gpu, const Limits& limits) : gpu_(std::move(gpu)), info_(gpu_->info()) {
    info_.limits = limits;
  }

  [[nodiscard]] const runtime::DeviceInfo& info() const override { return info_; }
  [[nodiscard]] const print::Dialect& dialect() const override { return gpu_->dialect(); }
  void* allocate(std::int64_t bytes) override { return gpu_->allocate(bytes); }
  void free(void* buffer) noexcept override { gpu_->free(buffer); }
  void upload(Address to, const void* host, std::int64_t bytes, void* queue) override {
    gpu_->upload(to, host, bytes, queue);
  }
  void download(Address from, void* host, std::int64_t bytes, void* queue) override {
    gpu_->download(from, host, bytes, queue);
  }
  void synchronize(void* queue) override { gpu_->synchronize(queue); }
  void check(std::span<const runtime::Reach> reaches, void* queue) override { gpu_->check(reaches, queue); }
  [[nodiscard]] std::optional<std::int64_t> distance(Address from, Address to) const override {
    return gpu_->distance(from, to);
  }
  [[nodiscard]] bool is_aligned(Address address, int bytes) const override { return gpu_->is_aligned(address, bytes); }
  void submit(const runtime::Submission& submission, const std::function<void(runtime::Commands&)>& work) override {
    gpu_->submit(submission, work);
  }
  std::vector<double> time(const std::function<void(void*)>& work, int repeats) override {
    return gpu_->time(work, repeats);
  }
  std::shared_ptr<const runtime::Kernel> load(const ir::Kernel& kernel, const std::string& source) override {
    return gpu_->load(kernel, source);
  }

 private:
  std::shared_ptr<runtime::Gpu> gpu_;
  runtime::DeviceInfo info_;
};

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
    return std::make_shared<Relimited>(std::dynamic_pointer_cast<runtime::Gpu>(api::device_behind(device().handle())),
                                       claimed);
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
