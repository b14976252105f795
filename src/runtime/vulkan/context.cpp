#include "runtime/vulkan/context.hpp"

#include <algorithm>
#include <array>

#include "runtime/library.hpp"

namespace loomfft::runtime::vulkan {
namespace {

struct Failure {
  VkResult result;
  Status status;
  const char* text;
};
constexpr std::array failures{
    Failure{VK_ERROR_OUT_OF_HOST_MEMORY, Status::out_of_memory, "VK_ERROR_OUT_OF_HOST_MEMORY"},
    Failure{VK_ERROR_OUT_OF_DEVICE_MEMORY, Status::out_of_memory, "VK_ERROR_OUT_OF_DEVICE_MEMORY"},
    Failure{VK_ERROR_OUT_OF_POOL_MEMORY, Status::out_of_memory, "VK_ERROR_OUT_OF_POOL_MEMORY"},
    Failure{VK_ERROR_TOO_MANY_OBJECTS, Status::out_of_memory, "VK_ERROR_TOO_MANY_OBJECTS"},
    Failure{VK_ERROR_MEMORY_MAP_FAILED, Status::out_of_memory, "VK_ERROR_MEMORY_MAP_FAILED"},
    Failure{VK_ERROR_FRAGMENTED_POOL, Status::out_of_memory, "VK_ERROR_FRAGMENTED_POOL"},
    Failure{VK_ERROR_FRAGMENTATION, Status::out_of_memory, "VK_ERROR_FRAGMENTATION"},
    Failure{VK_ERROR_INITIALIZATION_FAILED, Status::device, "VK_ERROR_INITIALIZATION_FAILED"},
    Failure{VK_ERROR_DEVICE_LOST, Status::device, "VK_ERROR_DEVICE_LOST; release the device, and open it again"},
    Failure{VK_ERROR_UNKNOWN, Status::device, "VK_ERROR_UNKNOWN"}};

template <class Function>
void bind(Function& function, PFN_vkVoidFunction found, const char* name) {
  if (found == nullptr) fail(Status::no_device, "the Vulkan driver has no {}: install one for Vulkan 1.1", name);
  function = reinterpret_cast<Function>(found);
}

}  // namespace

void check(VkResult result, const char* doing) {
  if (result >= VK_SUCCESS) return;
  const auto* const known = std::ranges::find(failures, result, &Failure::result);
  if (known != failures.end()) fail(known->status, "Vulkan failed while {}: {}", doing, known->text);
  fail(Status::device, "Vulkan failed while {}: VkResult {}", doing, static_cast<int>(result));
}

PFN_vkGetInstanceProcAddr system_loader() {
  static const PFN_vkGetInstanceProcAddr loader = [] {
#ifdef __APPLE__
    const std::vector<std::string> names{"libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib",
                                         "/opt/homebrew/lib/libvulkan.1.dylib", "libMoltenVK.dylib",
                                         "MoltenVK.framework/MoltenVK"};
#else
    const std::vector<std::string> names{"libvulkan.so.1", "libvulkan.so"};
#endif
    std::string why;
    const std::optional<Library> library = Library::load(names, why);
    if (!library) {
      fail(Status::no_device,
           "Vulkan's loader is missing ({}): install it (on Debian: libvulkan1; on macOS: MoltenVK) with your GPU's "
           "Vulkan driver, or choose another device",
           why);
    }
    PFN_vkGetInstanceProcAddr found = nullptr;
    library->bind(found, "vkGetInstanceProcAddr");
    return found;
  }();
  return loader;
}

Instance::Instance(PFN_vkGetInstanceProcAddr loader, VkInstance instance, std::uint32_t api_version)
    : handle(instance), version(api_version) {
#define LOOMFFT_BIND(name) bind(name, loader(instance, #name), #name);
  LOOMFFT_INSTANCE_FUNCTIONS(LOOMFFT_BIND)
#undef LOOMFFT_BIND
}

DeviceFunctions::DeviceFunctions(const Instance& instance, VkDevice device) {
#define LOOMFFT_BIND(name) bind(name, instance.vkGetDeviceProcAddr(device, #name), #name);
  LOOMFFT_DEVICE_FUNCTIONS(LOOMFFT_BIND)
#undef LOOMFFT_BIND
}

Context::Context(const Instance& instance, int ordinal, const Borrowed& borrowed)
    : device(static_cast<VkDevice>(borrowed.handles.context)),
      api(instance, device),
      hardware(instance, static_cast<VkPhysicalDevice>(borrowed.handles.physical_device)),
      features(*static_cast<const VkDeviceCreateInfo*>(borrowed.create_info)),
      uses_addresses(borrowed.buffers_have_addresses) {
  const auto bind_optional = [&](auto& function, const char* name) {
    bind(function, instance.vkGetDeviceProcAddr(device, name), name);
  };
  if (uses_addresses) {
    bind_optional(api.vkGetBufferDeviceAddress,
                  hardware.version >= VK_API_VERSION_1_2 ? "vkGetBufferDeviceAddress" : "vkGetBufferDeviceAddressKHR");
  } else if (features.push_descriptors) {
    bind_optional(api.vkCmdPushDescriptorSetKHR, "vkCmdPushDescriptorSetKHR");
  }
  info = describe(*this, borrowed.handles.queue_family);
  info.name = fmt::format("vulkan:{}", ordinal);
  info.handles = borrowed.handles;
}

bool Context::pins_subgroups() const {
  const VkPhysicalDeviceSubgroupSizeControlProperties& sizes = hardware.subgroup_sizes;
  return features.size_control && sizes.minSubgroupSize < sizes.maxSubgroupSize &&
         (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
}

}  // namespace loomfft::runtime::vulkan
