#include "vulkan/application.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "api/handles.hpp"
#include "support/devices.hpp"

namespace loomfft::test {
namespace {

namespace vulkan = runtime::vulkan;

constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

bool is_strict() {
  const char* value = std::getenv("LOOMFFT_WERROR");
  return value != nullptr && std::string_view(value) == "ON";
}

#define LOOMFFT_FIND(instance, name) reinterpret_cast<PFN_##name>(vulkan::system_loader()(instance, #name))

VKAPI_ATTR VkBool32 VKAPI_CALL fail_test(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                         VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                         const VkDebugUtilsMessengerCallbackDataEXT* data, void* /*user*/) {
  ADD_FAILURE() << data->pMessage;
  return VK_FALSE;
}

bool has_layers() {
  const auto layers = vulkan::list<VkLayerProperties>("listing layers",
                                                      LOOMFFT_FIND(VK_NULL_HANDLE, vkEnumerateInstanceLayerProperties));
  return std::ranges::any_of(layers,
                             [](const auto& layer) { return std::string_view(layer.layerName) == validation_layer; });
}

}  // namespace

std::shared_ptr<Application> Application::make(const VulkanSetup& setup) {
  int ordinal = 0;
  try {
    ordinal = vulkan::find().front().ordinal;
  } catch (const Error& error) {
    if (is_strict() || error.status() != Status::no_device) throw;
    return nullptr;
  }
  return std::make_shared<Application>(setup, ordinal);
}

Application::Application(const VulkanSetup& setup, int ordinal) : setup_(setup), ordinal_(ordinal) {
  make_instance();
  if (!setup.opened) make_device();
}

Application::~Application() {
  if (api_) {
    api_->vkDestroyCommandPool(device(), pool_, nullptr);
    api_->vkDestroyDevice(device(), nullptr);
  }
  VkInstance instance = instance_->handle;
  if (is_validated()) LOOMFFT_FIND(instance, vkDestroyDebugUtilsMessengerEXT)(instance, messenger_, nullptr);
  LOOMFFT_FIND(instance, vkDestroyInstance)(instance, nullptr);
}

void Application::make_instance() {
  const bool validates = has_layers();
  if (!validates && is_strict()) throw std::runtime_error("the validation layers are missing: install them");
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_MAKE_API_VERSION(0, 1, setup_.minor_version, 0)};
  const std::array checks{VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT};
  const std::array skips{VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT};  // it is kept on disk
  const VkValidationFeaturesEXT validation{
      VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, checks.size(), checks.data(), skips.size(), skips.data()};
  const std::array extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  VkInstanceCreateInfo create_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  if (validates) {
    create_info.pNext = &validation;
    create_info.enabledLayerCount = 1;
    create_info.ppEnabledLayerNames = &validation_layer;
    create_info.enabledExtensionCount = extensions.size();
    create_info.ppEnabledExtensionNames = extensions.data();
  }
  VkInstance instance = VK_NULL_HANDLE;
  vulkan::check(LOOMFFT_FIND(VK_NULL_HANDLE, vkCreateInstance)(&create_info, nullptr, &instance), "making an instance");
  instance_.emplace(vulkan::system_loader(), instance, application.apiVersion);
  if (!validates) return;
  const VkDebugUtilsMessengerCreateInfoEXT messenger{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity =
          VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = fail_test};
  vulkan::check(LOOMFFT_FIND(instance, vkCreateDebugUtilsMessengerEXT)(instance, &messenger, nullptr, &messenger_),
                "listening to the layers");
}

// It takes the last family that computes, which on most GPUs cannot draw.
void Application::make_device() {
  const vulkan::Hardware hardware(
      *instance_,
      vulkan::list<VkPhysicalDevice>("listing devices", instance_->vkEnumeratePhysicalDevices, instance_->handle)
          .at(ordinal_));
  for (std::uint32_t family = 0; family < hardware.families.size(); ++family) {
    if ((hardware.families[family].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) queue_info_.queueFamilyIndex = family;
  }
  queue_info_.queueCount = 1;
  queue_info_.pQueuePriorities = &priority_;

  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  auto has11 = features11_;
  auto has12 = features12_;
  auto has13 = features13_;
  const auto add = [&](std::uint32_t version, auto& present, auto& enabled) {
    if (hardware.version < version) return;
    vulkan::chain(all, present);
    vulkan::chain(create_info_, enabled);
  };
  add(VK_API_VERSION_1_2, has11, features11_);
  add(VK_API_VERSION_1_2, has12, features12_);
  add(VK_API_VERSION_1_3, has13, features13_);
  instance_->vkGetPhysicalDeviceFeatures2(hardware.handle, &all);
  if (setup_.features) {
    basic_ = {.shaderFloat64 = all.features.shaderFloat64, .shaderInt64 = all.features.shaderInt64};
    features11_.storageBuffer16BitAccess = has11.storageBuffer16BitAccess;
    features12_.storageBuffer8BitAccess = has12.storageBuffer8BitAccess;
    features13_.subgroupSizeControl = has13.subgroupSizeControl;
    features13_.computeFullSubgroups = has13.computeFullSubgroups;
  }
  features12_.bufferDeviceAddress = setup_.addresses && basic_.shaderInt64 && has12.bufferDeviceAddress;
  if (setup_.push_descriptors && hardware.has(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME)) {
    extensions_.push_back(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
  }
  create_info_.queueCreateInfoCount = 1;
  create_info_.pQueueCreateInfos = &queue_info_;
  create_info_.enabledExtensionCount = extensions_.size();
  create_info_.ppEnabledExtensionNames = extensions_.data();
  create_info_.pEnabledFeatures = &basic_;

  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  vulkan::check(instance_->vkCreateDevice(hardware.handle, &create_info_, nullptr, &device), "making a device");
  api_.emplace(*instance_, device);
  api_->vkGetDeviceQueue(device, queue_info_.queueFamilyIndex, 0, &queue);
  const VkCommandPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = queue_info_.queueFamilyIndex};
  vulkan::check(api_->vkCreateCommandPool(device, &pool_info, nullptr, &pool_), "making a command pool");
  description_ = {.size = sizeof description_,
                  .instance = instance_->handle,
                  .physical_device = hardware.handle,
                  .device = device,
                  .queue = queue,
                  .queue_family = queue_info_.queueFamilyIndex,
                  .api_version = instance_->version,
                  .create_info = &create_info_,
                  .buffers_have_addresses = static_cast<std::int32_t>(features12_.bufferDeviceAddress)};
}

loom::Device Application::keeping_alive(std::shared_ptr<runtime::Device> gpu) {
  struct Both {
    std::shared_ptr<Application> application;  // released last
    std::shared_ptr<runtime::Device> gpu;
  };
  const auto both = std::make_shared<Both>(Both{shared_from_this(), std::move(gpu)});
  return as_device({both, both->gpu.get()});
}

loom::Device Application::wrap(const loom_vulkan_device& description) {
  return keeping_alive(api::device_behind(loom::Device::wrap_vulkan(description).handle()));
}

loom::Device Application::gpu() {
  if (!setup_.opened) return wrap(description_);
  return keeping_alive(vulkan::open_in(*instance_, ordinal_));
}

VkCommandBuffer Application::record(const std::function<void(VkCommandBuffer)>& work) {
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                               VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  vulkan::check(api_->vkAllocateCommandBuffers(device(), &allocation, &commands), "making a command buffer");
  vulkan::check(api_->vkBeginCommandBuffer(commands, &begin), "starting a command buffer");
  work(commands);
  vulkan::check(api_->vkEndCommandBuffer(commands), "ending a command buffer");
  return commands;
}

void Application::run(VkCommandBuffer commands) {
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  vulkan::check(api_->vkQueueSubmit(static_cast<VkQueue>(description_.queue), 1, &info, VK_NULL_HANDLE), "submitting");
  vulkan::check(api_->vkDeviceWaitIdle(device()), "waiting");
}

std::optional<loom::Device> vulkan_gpu(const VulkanSetup& setup) {
  const std::shared_ptr<Application> application = Application::make(setup);
  return application ? std::optional(application->gpu()) : std::nullopt;
}

}  // namespace loomfft::test
