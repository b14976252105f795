// VkFFT's Vulkan back end as a peer.
#include <vulkan/vulkan.h>

#include "loomfft_vulkan.h"

namespace loomfft::bench {
namespace {

// The device of the runner that this thread works for.
thread_local loom_device* queue_owner = nullptr;

// While VkFFT plans it uploads tables, as loomfft does on other threads, and both have the one queue.
VkResult submit_locked(VkQueue queue, uint32_t count, const VkSubmitInfo* submissions, VkFence fence) {
  if (loom_vulkan_lock_queue(queue_owner) != LOOM_SUCCESS) return VK_ERROR_UNKNOWN;
  const VkResult result = vkQueueSubmit(queue, count, submissions, fence);
  loom_vulkan_unlock_queue(queue_owner);
  return result;
}

}  // namespace
}  // namespace loomfft::bench

#define vkQueueSubmit loomfft::bench::submit_locked
#include "bench/peers/vkfft_library.hpp"
#undef vkQueueSubmit

namespace loomfft::bench {
namespace {

void check(VkResult result, const std::string& call) {
  if (result != VK_SUCCESS) throw std::runtime_error(call + " gave error " + std::to_string(result));
}

// A command pool and a fence, which one runner has to itself.
struct Tools {
  explicit Tools(VkDevice owner) : device(owner) {}
  Tools(const Tools&) = delete;
  Tools& operator=(const Tools&) = delete;
  ~Tools() {
    vkDestroyFence(device, fence, nullptr);
    vkDestroyCommandPool(device, pool, nullptr);
  }

  VkDevice device;
  VkCommandPool pool = VK_NULL_HANDLE;
  VkFence fence = VK_NULL_HANDLE;
};

class VkfftRunner final : public Runner {
 public:
  VkfftRunner(std::shared_ptr<loom_device> owner, const loom_device_info& info, const VkfftTask& task)
      : owner_(std::move(owner)),
        physical_device_(static_cast<VkPhysicalDevice>(info.physical_device)),
        queue_(static_cast<VkQueue>(info.queue)),
        tools_(static_cast<VkDevice>(info.context)) {
    const VkCommandPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                            .queueFamilyIndex = info.queue_family};
    const VkFenceCreateInfo fence_info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    check(vkCreateCommandPool(tools_.device, &pool_info, nullptr, &tools_.pool), "vkCreateCommandPool");
    check(vkCreateFence(tools_.device, &fence_info, nullptr, &tools_.fence), "vkCreateFence");
    // The rest it tunes by itself, for the device's maker.
    VkFFTConfiguration configuration{};
    configuration.physicalDevice = &physical_device_;
    configuration.device = &tools_.device;
    configuration.queue = &queue_;
    configuration.commandPool = &tools_.pool;
    configuration.fence = &tools_.fence;
    configuration.isCompilerInitialized = 1;
    queue_owner = owner_.get();
    plan_ = std::make_unique<VkfftPlan>(task, configuration);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return plan_->scratch_bytes(); }

  void forget_buffers() override { plan_->forget_buffers(); }

  void launch(const Buffers& buffers, void* queue) override {
    if (queue != nullptr) return record(buffers, static_cast<VkCommandBuffer>(queue));
    const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, tools_.pool,
                                                 VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    check(vkAllocateCommandBuffers(tools_.device, &allocation, &commands), "vkAllocateCommandBuffers");
    check(vkBeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
    record(buffers, commands);
    check(vkEndCommandBuffer(commands), "vkEndCommandBuffer");
    const VkSubmitInfo submission{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    queue_owner = owner_.get();
    check(submit_locked(queue_, 1, &submission, tools_.fence), "vkQueueSubmit");
    check(vkWaitForFences(tools_.device, 1, &tools_.fence, VK_TRUE, UINT64_MAX), "vkWaitForFences");
    check(vkResetFences(tools_.device, 1, &tools_.fence), "vkResetFences");
    vkFreeCommandBuffers(tools_.device, tools_.pool, 1, &commands);
  }

 private:
  // VkFFT puts a barrier after each of its kernels, and loomfft one around each copy, so none is needed here.
  void record(const Buffers& buffers, VkCommandBuffer commands) {
    VkFFTLaunchParams launch{};
    launch.commandBuffer = &commands;
    plan_->append(buffers, launch);
  }

  std::shared_ptr<loom_device> owner_;
  VkPhysicalDevice physical_device_;
  VkQueue queue_;
  Tools tools_;
  std::unique_ptr<VkfftPlan> plan_;
};

class Vkfft final : public VkfftLibrary {
 public:
  // A device that is open already is shared by all who name it.
  explicit Vkfft(const loom_device_info& info) {
    loom_device* device = nullptr;
    if (loom_device_open(info.name, &device) != LOOM_SUCCESS) throw std::runtime_error(loom_last_error());
    owner_.reset(device, loom_device_release);
    if (loom_device_get_info(device, &info_) != LOOM_SUCCESS || info_.context != info.context) {
      throw std::runtime_error("it needs a device that was opened by name");
    }
    if (glslang_initialize_process() == 0) throw std::runtime_error("glslang does not start");
  }

  [[nodiscard]] std::unique_ptr<Runner> runner_for(const VkfftTask& task) const override {
    return std::make_unique<VkfftRunner>(owner_, info_, task);
  }

 private:
  std::shared_ptr<loom_device> owner_;
  loom_device_info info_{.size = sizeof info_};
};

}  // namespace
}  // namespace loomfft::bench

loomfft::bench::Library* loomfft_open_peer(const loom_device_info* device) {
  return new loomfft::bench::Vkfft(*device);
}
