// Reads what a device is and what it was made with, and turns that into the planner's limits.
#include <algorithm>
#include <limits>

#include "runtime/typical.hpp"
#include "runtime/vulkan/context.hpp"

namespace loomfft::runtime::vulkan {
namespace {

template <class Structure>
const Structure& as(const VkBaseInStructure* base) {
  return *reinterpret_cast<const Structure*>(base);
}

// The size of the subgroups of our pipelines that shuffle. Zero if that is not certain.
int certain_subgroup(const Context& context, int preferred) {
  const Hardware& hardware = context.hardware;
  if ((hardware.subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT) == 0 ||
      (hardware.subgroups.supportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT) == 0) {
    return 0;
  }
  const VkPhysicalDeviceSubgroupSizeControlProperties& sizes = hardware.subgroup_sizes;
  const auto vendor = static_cast<Vendor>(hardware.properties.vendorID);
  // On AMD's and Intel's GPUs Metal chooses a width for each kernel, whatever MoltenVK states or is asked for.
  if (hardware.is_layered() && vendor != Vendor::apple) return 0;
  if (context.pins_subgroups()) return std::clamp<int>(preferred, sizes.minSubgroupSize, sizes.maxSubgroupSize);
  if (vendor == Vendor::nvidia || vendor == Vendor::amd || vendor == Vendor::apple) {
    return static_cast<int>(hardware.subgroups.subgroupSize);
  }
  // Other drivers may fill fewer lanes than they state, if they have the choice.
  return sizes.minSubgroupSize == sizes.maxSubgroupSize ? static_cast<int>(sizes.minSubgroupSize) : 0;
}

Limits limits_of(const Context& context, std::uint32_t family) {
  const Hardware& hardware = context.hardware;
  const VkPhysicalDeviceLimits& stated = context.limits();
  const auto vendor = static_cast<Vendor>(hardware.properties.vendorID);
  Limits limits = typical_vulkan_limits(vendor, hardware.properties.deviceName,
                                        (hardware.families.at(family).queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0);
  if (hardware.nvidia.shaderSMCount > 0) {
    limits.units = static_cast<int>(hardware.nvidia.shaderSMCount);
    limits.threads_per_unit = static_cast<int>(hardware.nvidia.shaderWarpsPerSM * hardware.subgroups.subgroupSize);
  }
  const VkPhysicalDeviceShaderCorePropertiesAMD& amd = hardware.amd;
  if (const auto units = amd.shaderEngineCount * amd.shaderArraysPerEngineCount * amd.computeUnitsPerShaderArray) {
    limits.units = static_cast<int>(limits.subgroup == 64 ? units : (units + 1) / 2);  // as typical_limits counts them
  }
  limits.tile_bytes = stated.maxComputeSharedMemorySize;
  limits.max_threads =
      static_cast<int>(std::min({stated.maxComputeWorkGroupInvocations, stated.maxComputeWorkGroupSize[0], 1024U}));
  limits.max_groups = std::min<std::int64_t>(stated.maxComputeWorkGroupCount[0], std::numeric_limits<int>::max());
  limits.threads_per_unit = std::max(limits.threads_per_unit, limits.max_threads);
  limits.shared_per_unit = std::max(limits.shared_per_unit, limits.tile_bytes + limits.shared_overhead);

  const int subgroup = certain_subgroup(context, limits.subgroup);
  limits.has_shuffles = subgroup > 1;
  if (limits.has_shuffles) limits.subgroup = subgroup;
  limits.has_fp64 = context.features.fp64;
  limits.has_int64 = context.features.int64;
  limits.has_narrow_storage = context.features.storage8 && context.features.storage16;
  limits.accumulates_fp32 = context.features.atomic_fp32 && context.features.device_scope;
  limits.accumulates_fp64 = context.features.atomic_fp64 && context.features.device_scope;
  // Vulkan itself promises no progress to a work group while another waits. These two makers' GPUs make it.
  limits.chains_groups =
      (vendor == Vendor::nvidia || vendor == Vendor::amd) && !hardware.is_layered() && context.features.device_scope;
  if (hardware.is_layered()) limits.converts_fp16 = false;
  return limits;
}

}  // namespace

Hardware::Hardware(const Instance& instance, VkPhysicalDevice physical_device)
    : handle(physical_device),
      extensions(list<VkExtensionProperties>("listing a device's extensions",
                                             instance.vkEnumerateDeviceExtensionProperties, handle, nullptr)) {
  instance.vkGetPhysicalDeviceProperties(handle, &properties);
  instance.vkGetPhysicalDeviceMemoryProperties(handle, &memory);
  std::uint32_t count = 0;
  instance.vkGetPhysicalDeviceQueueFamilyProperties(handle, &count, nullptr);
  families.resize(count);
  instance.vkGetPhysicalDeviceQueueFamilyProperties(handle, &count, families.data());
  version = std::min(instance.version, properties.apiVersion);
  if (version < VK_API_VERSION_1_1) return;

  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceMaintenance3Properties allocations{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDeviceMaintenance4Properties buffers{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES};
  chain(all, subgroups);
  chain(all, allocations);
  if (version >= VK_API_VERSION_1_2 || has(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME)) chain(all, driver);
  if (version >= VK_API_VERSION_1_3 || has(VK_KHR_MAINTENANCE_4_EXTENSION_NAME)) chain(all, buffers);
  if (version >= VK_API_VERSION_1_3 || has(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) chain(all, subgroup_sizes);
  if (has(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) chain(all, nvidia);
  if (has(VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME)) chain(all, amd);
  instance.vkGetPhysicalDeviceProperties2(handle, &all);
  largest_buffer = allocations.maxMemoryAllocationSize;
  if (buffers.maxBufferSize > 0) largest_buffer = std::min(largest_buffer, buffers.maxBufferSize);
}

bool Hardware::has(std::string_view extension) const {
  return std::ranges::any_of(extensions, [&](const auto& known) { return known.extensionName == extension; });
}

bool Hardware::is_layered() const {
  constexpr int dozen = 23;  // Mesa's, over Direct3D 12
  return has(portability_subset) || driver.driverID == VK_DRIVER_ID_MOLTENVK ||
         static_cast<int>(driver.driverID) == dozen;
}

// Each feature has a structure of its own, and a place in that of the version that adopted it.
Features::Features(const VkDeviceCreateInfo& create_info) {
  const auto read_basic = [&](const VkPhysicalDeviceFeatures& basic) {
    fp64 = basic.shaderFloat64;
    int64 = basic.shaderInt64;
  };
  const auto read_subgroups = [&](const auto& subgroups) {
    size_control = subgroups.subgroupSizeControl;
    full_subgroups = subgroups.computeFullSubgroups;
  };
  const auto read_memory_model = [&](const auto& model) {
    device_scope = !model.vulkanMemoryModel || model.vulkanMemoryModelDeviceScope;
  };
  if (create_info.pEnabledFeatures != nullptr) read_basic(*create_info.pEnabledFeatures);
  for (const auto* next = static_cast<const VkBaseInStructure*>(create_info.pNext); next != nullptr;
       next = next->pNext) {
    switch (next->sType) {
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2:
        read_basic(as<VkPhysicalDeviceFeatures2>(next).features);
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES:
        storage16 = as<VkPhysicalDeviceVulkan11Features>(next).storageBuffer16BitAccess;
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES:
        storage8 = as<VkPhysicalDeviceVulkan12Features>(next).storageBuffer8BitAccess;
        addresses = as<VkPhysicalDeviceVulkan12Features>(next).bufferDeviceAddress;
        read_memory_model(as<VkPhysicalDeviceVulkan12Features>(next));
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES:
        read_memory_model(as<VkPhysicalDeviceVulkanMemoryModelFeatures>(next));
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES:
        read_subgroups(as<VkPhysicalDeviceVulkan13Features>(next));
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES:
        storage16 = as<VkPhysicalDevice16BitStorageFeatures>(next).storageBuffer16BitAccess;
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES:
        storage8 = as<VkPhysicalDevice8BitStorageFeatures>(next).storageBuffer8BitAccess;
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES:
        addresses = as<VkPhysicalDeviceBufferDeviceAddressFeatures>(next).bufferDeviceAddress;
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES:
        read_subgroups(as<VkPhysicalDeviceSubgroupSizeControlFeatures>(next));
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT:
        atomic_fp32 = as<VkPhysicalDeviceShaderAtomicFloatFeaturesEXT>(next).shaderBufferFloat32AtomicAdd;
        atomic_fp64 = as<VkPhysicalDeviceShaderAtomicFloatFeaturesEXT>(next).shaderBufferFloat64AtomicAdd;
        break;
      default:
        break;
    }
  }
  for (const std::string_view name :
       std::span(create_info.ppEnabledExtensionNames, create_info.enabledExtensionCount)) {
    if (name == VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME) push_descriptors = true;
  }
}

DeviceInfo describe(const Context& context, std::uint32_t family) {
  const Hardware& hardware = context.hardware;
  DeviceInfo info{.limits = limits_of(context, family)};
  info.description = fmt::format("{}, Vulkan {}.{}", hardware.properties.deviceName,
                                 VK_API_VERSION_MAJOR(hardware.properties.apiVersion),
                                 VK_API_VERSION_MINOR(hardware.properties.apiVersion));
  if (hardware.driver.driverInfo[0] != '\0') info.description += fmt::format(", driver {}", hardware.driver.driverInfo);
  for (const VkMemoryHeap& heap : std::span(hardware.memory.memoryHeaps, hardware.memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) == 0) continue;
    info.memory_bytes = std::max(info.memory_bytes, static_cast<std::int64_t>(heap.size));
  }
  return info;
}

}  // namespace loomfft::runtime::vulkan
