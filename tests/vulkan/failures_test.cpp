// Each of the driver's calls fails in turn. The layers object if anything is freed or reset while the queue may use it.
#include <thread>

#include "runtime/kernel_images.hpp"
#include "support/sabotage.hpp"
#include "vulkan/fixture.hpp"

namespace loomfft::test {
namespace {

namespace vulkan = runtime::vulkan;
using ::testing::IsSupersetOf;

Sabotage sabotage;
VkResult injected = VK_SUCCESS;
PFN_vkGetDeviceProcAddr find_device_function = nullptr;

bool fails_now(std::string_view name) {
  if (injected == VK_ERROR_DEVICE_LOST) {
    return (name == "vkQueueSubmit" || name == "vkWaitForFences" || name == "vkGetFenceStatus") &&
           sabotage.strikes(name, 1);
  }
  return name != "vkResetDescriptorPool" && sabotage.strikes(name, name == "vkWaitForFences" ? 3 : INT_MAX);
}

// The tag gives each function its own variables.
template <class Tag, class Result, class... Arguments>
PFN_vkVoidFunction stand_in(Tag /*tag*/, std::string_view its_name, Result (*its_function)(Arguments...)) {
  static const std::string_view name = its_name;
  static Result (*real)(Arguments...) = nullptr;
  real = its_function;
  return reinterpret_cast<PFN_vkVoidFunction>(+[](Arguments... arguments) -> Result {
    if constexpr (std::is_same_v<Result, VkResult>) {
      if (fails_now(name)) {
        // For what is in use, that answer counts as success.
        while (injected == VK_ERROR_DEVICE_LOST && real(arguments...) == VK_NOT_READY) std::this_thread::yield();
        return injected;
      }
    }
    if (name.starts_with("vkCreate") || name == "vkAllocateMemory") sabotage.count_objects(1);
    if (name.starts_with("vkDestroy") || name == "vkFreeMemory") sabotage.count_objects(-1);
    return real(arguments...);
  });
}

PFN_vkVoidFunction sabotaged(std::string_view name, PFN_vkVoidFunction real) {
  if (name == "vkGetDeviceProcAddr") {
    find_device_function = reinterpret_cast<PFN_vkGetDeviceProcAddr>(real);
    return reinterpret_cast<PFN_vkVoidFunction>(
        +[](VkDevice device, const char* its) { return sabotaged(its, find_device_function(device, its)); });
  }
#define LOOMFFT_STAND_IN(function) \
  if (name == #function) return stand_in([] {}, #function, reinterpret_cast<PFN_##function>(real));
  LOOMFFT_INSTANCE_FUNCTIONS(LOOMFFT_STAND_IN)
  LOOMFFT_DEVICE_FUNCTIONS(LOOMFFT_STAND_IN)
#undef LOOMFFT_STAND_IN
  return real;
}

PFN_vkVoidFunction sabotaged_loader(VkInstance instance, const char* name) {
  return sabotaged(name, vulkan::system_loader()(instance, name));
}

// Without these a batch is just not reused, or an image lacks the driver's part; and a wait is repeated.
const Sabotage::Names dispensable{"vkGetFenceStatus", "vkWaitForFences",        "vkResetCommandPool",
                                  "vkResetFences",    "vkGetPipelineCacheData", "vkDeviceWaitIdle"};

class VulkanFailure : public VulkanTest {
 protected:
  using Step = std::function<void(const std::function<void()>&)>;

  void SetUp() override { start({}); }

  // From wrapping the device to releasing it, with descriptor sets, two passes and scratch.
  void use_device(const Step& step) const {
    constexpr std::int64_t length = 4;
    loom::Problem problem = batched(2, {length});
    problem.placement = loom::Placement::in_place;
    const Elements input = noise(1, 2 * length);
    loom_vulkan_device description = application->description();
    description.get_instance_proc_addr = reinterpret_cast<PFN_vkVoidFunction>(sabotaged_loader);

    std::optional<loom::Device> device;
    std::optional<loom::Plan> plan;
    std::optional<Array> array;
    step([&] { device = application->wrap(description); });
    auto& behind = dynamic_cast<runtime::Gpu&>(*api::device_behind(device->handle()));
    step([&] {
      force(*device, problem, {.methods = {{}, {{2}, {2}}}, .ends = {1, 2}});
      plan.emplace(*device, problem);
    });
    ASSERT_GT(plan->scratch_bytes(), 0);
    step([&] { EXPECT_FALSE(behind.images().all().empty()); });
    step([&] { array.emplace(*device, input); });
    step([&] {
      loom::Recording recording(*device);
      loom::Launch launch{.input = array->handle(), .output = array->handle(), .recording = &recording};
      behind.time(
          [&](void* queue) {
            launch.queue = queue;
            plan->launch(launch);
          },
          1);
    });
    step([&] {
      array->upload(input);
      {
        const Array freed_while_busy(*device, 1);
        plan->execute(array->handle(), array->handle());
      }
      const Elements result = array->to_vector();
      EXPECT_TRUE(is_transform({result.begin() + length, result.end()}, {input.begin() + length, input.end()}));
    });
  }
};

TEST_F(VulkanFailure, ALackOfMemoryInAnyCallIsReportedLeaksNothingAndLeavesTheDeviceUsable) {
  injected = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  const Sabotage::Names victims =
      sabotage.at_each_call([&] { use_device([](const auto& work) { sabotage.step(work, dispensable); }); });
  EXPECT_THAT(victims, IsSupersetOf({"vkAllocateDescriptorSets", "vkCreateComputePipelines", "vkGetFenceStatus",
                                     "vkGetQueryPoolResults", "vkMapMemory", "vkQueueSubmit", "vkWaitForFences"}));
}

TEST_F(VulkanFailure, ALossThatTheDriverReportsOnlyOnceStillReachesTheCaller) {
  injected = VK_ERROR_DEVICE_LOST;
  const Sabotage::Names victims = sabotage.at_each_call([&] {
    const std::string outcome = inner_error_of([&] { use_device([](const auto& work) { work(); }); });
    EXPECT_THAT(outcome, ::testing::ContainsRegex(sabotage.has_struck() ? "^device: .*DEVICE_LOST" : "^no error"));
  });
  EXPECT_EQ(victims.size(), 3);
}

TEST_F(VulkanFailure, OpeningADeviceMayFailInAnyCall) {
  injected = VK_ERROR_OUT_OF_HOST_MEMORY;
  const vulkan::Instance instance(sabotaged_loader, static_cast<VkInstance>(application->description().instance),
                                  application->description().api_version);
  const int ordinal = vulkan::find().front().ordinal;
  const Sabotage::Names victims = sabotage.at_each_call([&] {
    sabotage.step([&] { EXPECT_EQ(vulkan::open_in(instance, ordinal)->info().name, gpu->name()); }, dispensable);
  });
  EXPECT_THAT(victims, ::testing::Contains("vkCreateDevice"));
}

}  // namespace
}  // namespace loomfft::test
