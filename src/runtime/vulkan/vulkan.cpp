// Finds devices, and opens one or accepts the caller's.
#include "runtime/vulkan/vulkan.hpp"

#include <algorithm>

#include "runtime/vulkan/gpu.hpp"

namespace loomfft::runtime::vulkan {
namespace {

constexpr const char* driver_remedy =
    "install your GPU's driver for Vulkan 1.1 or later (on Debian, mesa-vulkan-drivers has those of AMD and Intel, and "
    "one for the CPU), or choose another device";

template <class Function>
Function global_function(const char* name) {
  return reinterpret_cast<Function>(system_loader()(VK_NULL_HANDLE, name));
}

Instance make_instance() {
  std::uint32_t version = VK_API_VERSION_1_0;
  if (const auto ask = global_function<PFN_vkEnumerateInstanceVersion>("vkEnumerateInstanceVersion")) {
    check(ask(&version), "asking for the loader's version");
  }
  if (version < VK_API_VERSION_1_1) fail(Status::no_device, "Vulkan's loader is of version 1.0: install 1.1 or later");
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "loomfft",
                                      .apiVersion = std::min(version, VK_API_VERSION_1_3)};
  VkInstanceCreateInfo create_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
#ifdef VK_KHR_portability_enumeration
  // The loader hides drivers such as MoltenVK unless it is asked for them.
  const char* const portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  const auto enumerate =
      global_function<PFN_vkEnumerateInstanceExtensionProperties>("vkEnumerateInstanceExtensionProperties");
  for (const auto& extension : list<VkExtensionProperties>("listing the loader's extensions", enumerate, nullptr)) {
    if (std::string_view(extension.extensionName) != portability) continue;
    create_info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    create_info.enabledExtensionCount = 1;
    create_info.ppEnabledExtensionNames = &portability;
  }
#endif
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult result = global_function<PFN_vkCreateInstance>("vkCreateInstance")(&create_info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) fail(Status::no_device, "Vulkan finds no driver: {}", driver_remedy);
  check(result, "starting");
  return {system_loader(), instance, application.apiVersion};
}

// Making one loads every driver, so there is one for the life of the process.
const Instance& own_instance() {
  static const Instance instance = make_instance();
  return instance;
}

bool computes(const VkQueueFamilyProperties& family) { return (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; }

// A device's ordinal is its place in this list.
std::vector<Hardware> usable_devices(const Instance& instance) {
  std::vector<Hardware> usable;
  // That is how the loader says that none of its drivers found a device.
  if (std::uint32_t count = 0;
      instance.vkEnumeratePhysicalDevices(instance.handle, &count, nullptr) == VK_ERROR_INITIALIZATION_FAILED) {
    return usable;
  }
  for (auto* handle : list<VkPhysicalDevice>("listing devices", instance.vkEnumeratePhysicalDevices, instance.handle)) {
    Hardware hardware(instance, handle);
    if (hardware.version < VK_API_VERSION_1_1 || std::ranges::none_of(hardware.families, computes)) continue;
    usable.push_back(std::move(hardware));
  }
  return usable;
}

Found::Kind kind_of(const Hardware& hardware) {
  switch (hardware.properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
      return Found::Kind::discrete;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
      return Found::Kind::software;
    default:
      return Found::Kind::integrated;
  }
}

// The features and extensions that are of use, of those that a device has. It points into itself.
class Request {
 public:
  Request(const Instance& instance, const Hardware& hardware) : hardware_(hardware) {
    chain(all_, storage16_);
    add(storage8_, VK_API_VERSION_1_2, VK_KHR_8BIT_STORAGE_EXTENSION_NAME);
    add(narrow_, VK_API_VERSION_1_2, VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME);
    add(shuffled_types_, VK_API_VERSION_1_2, VK_KHR_SHADER_SUBGROUP_EXTENDED_TYPES_EXTENSION_NAME);
    add(addresses_, VK_API_VERSION_1_2, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    add(subgroups_, VK_API_VERSION_1_3, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    add(atomics_, UINT32_MAX, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
    // A device that has the second demands it.
    for (const char* name : {VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME, portability_subset}) {
      if (hardware.has(name)) extensions_.push_back(name);
    }
    instance.vkGetPhysicalDeviceFeatures2(hardware.handle, &all_);
    // Some of the others cost time, such as robustBufferAccess.
    all_.features = {.shaderFloat64 = all_.features.shaderFloat64,
                     .shaderInt64 = all_.features.shaderInt64,
                     .shaderInt16 = all_.features.shaderInt16};
    addresses_.bufferDeviceAddressCaptureReplay = addresses_.bufferDeviceAddressMultiDevice = VK_FALSE;
  }
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  [[nodiscard]] VkDeviceCreateInfo create_info(const VkDeviceQueueCreateInfo& queue) const {
    return {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
            .pNext = &all_,
            .queueCreateInfoCount = 1,
            .pQueueCreateInfos = &queue,
            .enabledExtensionCount = static_cast<std::uint32_t>(extensions_.size()),
            .ppEnabledExtensionNames = extensions_.data()};
  }

 private:
  template <class Structure>
  void add(Structure& features, std::uint32_t adopted_in, const char* extension) {
    if (hardware_.version < adopted_in) {
      if (!hardware_.has(extension)) return;
      extensions_.push_back(extension);
    }
    chain(all_, features);
  }

  const Hardware& hardware_;
  std::vector<const char*> extensions_;
  VkPhysicalDeviceFeatures2 all_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDevice16BitStorageFeatures storage16_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES};
  VkPhysicalDevice8BitStorageFeatures storage8_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES};
  VkPhysicalDeviceShaderFloat16Int8Features narrow_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
  VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures shuffled_types_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES};
  VkPhysicalDeviceBufferDeviceAddressFeatures addresses_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES};
  VkPhysicalDeviceSubgroupSizeControlFeatures subgroups_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
};

// On NVIDIA's GPUs a queue that cannot draw has twice the shared memory.
std::uint32_t best_family(const std::vector<VkQueueFamilyProperties>& families) {
  auto best = std::ranges::find_if(families, [](const VkQueueFamilyProperties& family) {
    return computes(family) && (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0 && family.timestampValidBits > 0;
  });
  if (best == families.end()) best = std::ranges::find_if(families, computes);
  return static_cast<std::uint32_t>(best - families.begin());
}

void check_create_info(const Borrowed& borrowed, const Hardware& hardware) {
  const auto& create_info = *static_cast<const VkDeviceCreateInfo*>(borrowed.create_info);
  if (create_info.sType != VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO) {
    fail(Status::invalid_argument, "vulkan.create_info has sType {}: pass the device's VkDeviceCreateInfo",
         static_cast<int>(create_info.sType));
  }
  const std::uint32_t family = borrowed.handles.queue_family;
  const std::span queues(create_info.pQueueCreateInfos, create_info.queueCreateInfoCount);
  if (family >= hardware.families.size() || !computes(hardware.families[family]) ||
      std::ranges::count(queues, family, &VkDeviceQueueCreateInfo::queueFamilyIndex) == 0) {
    fail(Status::invalid_argument,
         "vulkan.queue_family is {}: pass a family that supports compute, and of which the device has a queue", family);
  }
  const Features features(create_info);
  if (borrowed.buffers_have_addresses && !(features.addresses && features.int64)) {
    fail(Status::invalid_argument,
         "vulkan.buffers_have_addresses is set, but create_info does not enable {}: enable that, or leave it zero",
         features.addresses ? "shaderInt64" : "bufferDeviceAddress");
  }
}

}  // namespace

std::vector<Found> find() {
  std::vector<Found> found;
  for (const Hardware& hardware : usable_devices(own_instance())) {
    found.push_back({static_cast<int>(found.size()), kind_of(hardware)});
  }
  if (found.empty()) fail(Status::no_device, "Vulkan's drivers find no device: {}", driver_remedy);
  std::ranges::stable_sort(found, {}, &Found::kind);
  return found;
}

std::shared_ptr<Gpu> open(int ordinal) { return open_in(own_instance(), ordinal); }

std::shared_ptr<Gpu> open_in(const Instance& instance, int ordinal) {
  const std::vector<Hardware> usable = usable_devices(instance);
  if (ordinal >= std::ssize(usable)) fail(Status::no_device, "there is no vulkan:{}: {}", ordinal, driver_remedy);
  const Hardware& hardware = usable[ordinal];
  const std::uint32_t family = best_family(hardware.families);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue_info{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
  const Request request(instance, hardware);
  const VkDeviceCreateInfo create_info = request.create_info(queue_info);
  VkDevice device = VK_NULL_HANDLE;
  check(instance.vkCreateDevice(hardware.handle, &create_info, nullptr, &device), "opening a device");
  const DeviceFunctions api(instance, device);
  std::shared_ptr<void> owner(device, [wait = api.vkDeviceWaitIdle, destroy = api.vkDestroyDevice](VkDevice handle) {
    wait(handle);
    destroy(handle, nullptr);
  });
  VkQueue queue = VK_NULL_HANDLE;
  api.vkGetDeviceQueue(device, family, 0, &queue);
  const Features features(create_info);
  return make_gpu(instance, ordinal,
                  {.handles = {device, queue, hardware.handle, instance.handle, family},
                   .create_info = &create_info,
                   .buffers_have_addresses = features.addresses && features.int64},
                  std::move(owner));
}

std::shared_ptr<Gpu> wrap(const Borrowed& borrowed) {
  if (borrowed.api_version < VK_API_VERSION_1_1) {
    fail(Status::invalid_argument,
         "vulkan.api_version is {:#x}: make the instance for VK_API_VERSION_1_1 or later, and pass that",
         borrowed.api_version);
  }
  const auto loader = reinterpret_cast<PFN_vkGetInstanceProcAddr>(borrowed.get_instance_proc_addr);
  const Instance instance(loader != nullptr ? loader : system_loader(),
                          static_cast<VkInstance>(borrowed.handles.instance), borrowed.api_version);
  const std::vector<Hardware> usable = usable_devices(instance);
  const auto hardware =
      std::ranges::find(usable, static_cast<VkPhysicalDevice>(borrowed.handles.physical_device), &Hardware::handle);
  if (hardware == usable.end()) {
    fail(Status::invalid_argument,
         "vulkan.physical_device is {}: pass one of vulkan.instance's devices that has Vulkan 1.1 and can compute",
         borrowed.handles.physical_device);
  }
  check_create_info(borrowed, *hardware);
  return make_gpu(instance, static_cast<int>(hardware - usable.begin()), borrowed, nullptr);
}

}  // namespace loomfft::runtime::vulkan
