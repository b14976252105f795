// Vulkan's functions, found at run time, and one VkDevice with what may be used on it.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/vulkan/vulkan.hpp"

namespace loomfft::runtime::vulkan {

constexpr const char* portability_subset = "VK_KHR_portability_subset";

// `doing` completes "Vulkan failed while ...".
void check(VkResult result, const char* doing);

// The system's loader. Throws if there is none.
PFN_vkGetInstanceProcAddr system_loader();

// Calls one of Vulkan's functions that list things: first for the count, then for the items.
template <class Item, class Function, class... Arguments>
std::vector<Item> list(const char* doing, Function function, Arguments... arguments) {
  std::uint32_t count = 0;
  check(function(arguments..., &count, nullptr), doing);
  std::vector<Item> items(count);
  check(function(arguments..., &count, items.data()), doing);
  items.resize(count);
  return items;
}

// Puts `next` into the chain of structures that starts at `head`.
template <class Head, class Next>
void chain(Head& head, Next& next) {
  next.pNext = const_cast<void*>(head.pNext);
  head.pNext = &next;
}

// clang-format off
#define LOOMFFT_INSTANCE_FUNCTIONS(F) \
  F(vkCreateDevice) F(vkEnumerateDeviceExtensionProperties) F(vkEnumeratePhysicalDevices) F(vkGetDeviceProcAddr) \
  F(vkGetPhysicalDeviceFeatures2) F(vkGetPhysicalDeviceMemoryProperties) F(vkGetPhysicalDeviceProperties) \
  F(vkGetPhysicalDeviceProperties2) F(vkGetPhysicalDeviceQueueFamilyProperties)

#define LOOMFFT_DEVICE_FUNCTIONS(F) \
  F(vkAllocateCommandBuffers) F(vkAllocateDescriptorSets) F(vkAllocateMemory) F(vkBeginCommandBuffer) \
  F(vkBindBufferMemory) F(vkCmdBindDescriptorSets) F(vkCmdBindPipeline) F(vkCmdCopyBuffer) F(vkCmdDispatch) \
  F(vkCmdPipelineBarrier) F(vkCmdPushConstants) F(vkCmdResetQueryPool) F(vkCmdWriteTimestamp) F(vkCreateBuffer) \
  F(vkCreateCommandPool) F(vkCreateComputePipelines) F(vkCreateDescriptorPool) F(vkCreateDescriptorSetLayout) \
  F(vkCreateFence) F(vkCreatePipelineCache) F(vkCreatePipelineLayout) F(vkCreateQueryPool) F(vkCreateShaderModule) \
  F(vkDestroyBuffer) F(vkDestroyCommandPool) F(vkDestroyDescriptorPool) F(vkDestroyDescriptorSetLayout) \
  F(vkDestroyDevice) F(vkDestroyFence) F(vkDestroyPipeline) F(vkDestroyPipelineCache) F(vkDestroyPipelineLayout) \
  F(vkDestroyQueryPool) F(vkDestroyShaderModule) F(vkDeviceWaitIdle) F(vkEndCommandBuffer) F(vkFreeMemory) \
  F(vkGetBufferMemoryRequirements) F(vkGetDeviceQueue) F(vkGetFenceStatus) F(vkGetQueryPoolResults) F(vkMapMemory) \
  F(vkQueueSubmit) F(vkResetCommandPool) F(vkResetDescriptorPool) F(vkResetFences) F(vkUpdateDescriptorSets) \
  F(vkGetPipelineCacheData) F(vkWaitForFences)
// clang-format on

#define LOOMFFT_DECLARE(name) PFN_##name name = nullptr;

struct Instance {
  Instance(PFN_vkGetInstanceProcAddr loader, VkInstance instance, std::uint32_t api_version);

  VkInstance handle;
  std::uint32_t version;
  LOOMFFT_INSTANCE_FUNCTIONS(LOOMFFT_DECLARE)
};

struct DeviceFunctions {
  DeviceFunctions(const Instance& instance, VkDevice device);

  LOOMFFT_DEVICE_FUNCTIONS(LOOMFFT_DECLARE)
  // These are optional, and null unless they are used.
  PFN_vkGetBufferDeviceAddress vkGetBufferDeviceAddress = nullptr;
  PFN_vkCmdPushDescriptorSetKHR vkCmdPushDescriptorSetKHR = nullptr;
};

// What the driver says of a physical device. A structure that it does not know stays zero.
struct Hardware {
  Hardware(const Instance& instance, VkPhysicalDevice physical_device);

  [[nodiscard]] bool has(std::string_view extension) const;
  // Whether the driver translates to another API, as MoltenVK does. It then lacks what the maker's own is known for.
  [[nodiscard]] bool is_layered() const;

  VkPhysicalDevice handle;
  std::uint32_t version = 0;  // the lower of the instance's and the device's
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  VkPhysicalDeviceSubgroupProperties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceSubgroupSizeControlProperties subgroup_sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCorePropertiesAMD amd{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD};
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkDeviceSize largest_buffer = 0;
  std::vector<VkQueueFamilyProperties> families;
  std::vector<VkExtensionProperties> extensions;
};

// What a device was made with, of the things that loomfft can use.
struct Features {
  explicit Features(const VkDeviceCreateInfo& create_info);

  bool fp64 = false;
  bool int64 = false;
  bool storage8 = false;
  bool storage16 = false;
  bool addresses = false;
  bool size_control = false;
  bool full_subgroups = false;
  bool push_descriptors = false;
  bool atomic_fp32 = false;
  bool atomic_fp64 = false;
  bool device_scope = true;  // of atomics, which a device with Vulkan's own memory model has only on request
};

template <class Handle>
struct Destroyer {
  VkDevice device = VK_NULL_HANDLE;
  void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*) = nullptr;
  void operator()(Handle handle) const { destroy(device, handle, nullptr); }
};

// An object of a VkDevice.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle>>;

// It never changes, and outlives all that refers to it.
struct Context {
  Context(const Instance& instance, int ordinal, const Borrowed& borrowed);

  template <class Info, class Handle>
  Owned<Handle> make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                     void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                     const std::type_identity_t<Info>& create_info, const char* doing) const {
    Handle handle = VK_NULL_HANDLE;
    check(create(device, &create_info, nullptr, &handle), doing);
    return {handle, {device, destroy}};
  }

  // Whether a pipeline has subgroups of several sizes to choose from, and may.
  [[nodiscard]] bool pins_subgroups() const;
  [[nodiscard]] const VkPhysicalDeviceLimits& limits() const { return hardware.properties.limits; }

  VkDevice device;
  DeviceFunctions api;
  Hardware hardware;
  Features features;
  bool uses_addresses;  // rather than descriptors
  DeviceInfo info;
};

// What the planner and the user are told of the device, but for its name and handles.
DeviceInfo describe(const Context& context, std::uint32_t family);

}  // namespace loomfft::runtime::vulkan
