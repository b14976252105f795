#include "runtime/vulkan/pipeline.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/vulkan/spirv.hpp"

namespace loomfft::runtime::vulkan {

Pipeline::Pipeline(const Context& context, const ir::Kernel& kernel, std::span<const std::uint32_t> code,
                   VkPipelineCache callers_cache, std::string_view cached)
    : context_(context), code_(code.begin(), code.end()), allowed_threads_(context.info.limits.max_threads) {
  const Limits& limits = context.info.limits;
  if (kernel.shared_bytes() > limits.tile_bytes) {
    fail(Status::unsupported, "kernel {} needs {} bytes of shared memory, and {} has {}: use fewer", kernel.name,
         kernel.shared_bytes(), context.info.name, limits.tile_bytes);
  }
  if (!context.features.device_scope && has_atomics(code)) {
    fail(Status::unsupported,
         "kernel {} has atomics, which {} lacks because it enables vulkanMemoryModel: enable "
         "vulkanMemoryModelDeviceScope too",
         kernel.name, context.info.name);
  }
  VkPipelineShaderStageCreateInfo stage{.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                        .pName = "main"};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo pinned{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO};
  if (kernel.subgroup > 0) {
    has_its_subgroups_ = limits.has_shuffles && kernel.subgroup <= limits.subgroup;
    std::uint32_t size = context.hardware.subgroups.subgroupSize;
    if (context.pins_subgroups()) {
      size = pinned.requiredSubgroupSize = limits.subgroup;
      chain(stage, pinned);
      const std::int64_t most = std::int64_t{size} * context.hardware.subgroup_sizes.maxComputeWorkgroupSubgroups;
      allowed_threads_ = static_cast<int>(std::min<std::int64_t>(allowed_threads_, most));
    }
    if (context.features.full_subgroups && has_its_subgroups_ && kernel.threads % size == 0) {
      stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
  }
  if (kernel.threads > allowed_threads_ || !has_its_subgroups_) return;

  place_arguments(kernel);
  make_layouts();
  const DeviceFunctions& api = context.api;
  const Owned<VkShaderModule> module = context.make(
      api.vkCreateShaderModule, api.vkDestroyShaderModule,
      {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size_bytes(), .pCode = code.data()},
      "loading a kernel");
  stage.module = module.get();
  const VkComputePipelineCreateInfo create_info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage, .layout = layout()};
  if (callers_cache == VK_NULL_HANDLE) {
    cache_ = context.make(api.vkCreatePipelineCache, api.vkDestroyPipelineCache,
                          {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                           .initialDataSize = cached.size(),
                           .pInitialData = cached.data()},
                          "making a pipeline cache");
  }
  VkPipelineCache cache = cache_ ? cache_.get() : callers_cache;
  VkPipeline made = VK_NULL_HANDLE;
  check(api.vkCreateComputePipelines(context.device, cache, 1, &create_info, nullptr, &made), "compiling a kernel");
  pipeline_ = {made, {context.device, api.vkDestroyPipeline}};
}

std::shared_ptr<Pipeline> Pipeline::from_image(const Context& context, const ir::Kernel& kernel, std::string_view image,
                                               VkPipelineCache callers_cache) {
  std::uint32_t words = 0;
  image.copy(reinterpret_cast<char*>(&words), sizeof words);
  ensure(words > 0 && words < image.size() / sizeof words, "an image holds its SPIR-V");
  std::vector<std::uint32_t> code(words);
  std::memcpy(code.data(), image.data() + sizeof words, words * sizeof words);
  const std::string cached(image.substr((1 + words) * sizeof words));  // aligned, for the driver's sake
  return std::make_shared<Pipeline>(context, kernel, code, callers_cache, cached);
}

std::string Pipeline::image() const {
  const auto words = static_cast<std::uint32_t>(code_.size());
  std::string image(reinterpret_cast<const char*>(&words), sizeof words);
  image.append(reinterpret_cast<const char*>(code_.data()), words * sizeof words);
  const auto get = context_.api.vkGetPipelineCacheData;
  std::size_t size = 0;
  if (!cache_ || get(context_.device, cache_.get(), &size, nullptr) != VK_SUCCESS) return image;
  std::string cached(size, '\0');
  if (get(context_.device, cache_.get(), &size, cached.data()) == VK_SUCCESS) image.append(cached, 0, size);
  return image;
}

void Pipeline::place_arguments(const ir::Kernel& kernel) {
  element_bytes_ = kernel.argument_bytes();
  const auto place = [&](ir::Type type) {
    const std::uint32_t bytes = context_.uses_addresses ? bytes_of(type) : 4;
    constants_.push_back({(constant_bytes_ + bytes - 1) / bytes * bytes, bytes});
    constant_bytes_ = constants_.back().offset + bytes;
  };
  for (std::size_t i = 0; i < element_bytes_.size(); ++i) place(ir::Type::wide);
  for (const ir::Scalar& scalar : kernel.scalars) place(scalar.type);

  const VkPhysicalDeviceLimits& limits = context_.limits();
  const std::size_t room = std::min<std::size_t>(limits.maxPushConstantsSize, max_constant_bytes);
  if (constant_bytes_ > room) {
    fail(Status::unsupported,
         "the arguments of kernel {} take {} bytes, and {} has room for {} (maxPushConstantsSize): use fewer scalars "
         "and extra arrays, or choose another device",
         kernel.name, constant_bytes_, context_.info.name, room);
  }
  const std::size_t bindings = std::min({std::size_t{limits.maxPerStageDescriptorStorageBuffers},
                                         std::size_t{limits.maxDescriptorSetStorageBuffers}, max_buffers});
  if (!context_.uses_addresses && element_bytes_.size() > bindings) {
    fail(Status::unsupported,
         "kernel {} has {} buffers, and {} binds {} (maxPerStageDescriptorStorageBuffers): use fewer extra arrays, or "
         "wrap the device with buffers_have_addresses",
         kernel.name, element_bytes_.size(), context_.info.name, bindings);
  }
}

void Pipeline::make_layouts() {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (std::uint32_t i = 0; i < element_bytes_.size() && !context_.uses_addresses; ++i) {
    bindings.push_back({i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  const DeviceFunctions& api = context_.api;
  if (!bindings.empty()) {
    VkDescriptorSetLayoutCreateInfo create_info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = static_cast<std::uint32_t>(bindings.size()),
                                                .pBindings = bindings.data()};
    if (context_.features.push_descriptors) create_info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
    set_layout_ = context_.make(api.vkCreateDescriptorSetLayout, api.vkDestroyDescriptorSetLayout, create_info,
                                "making a descriptor set layout");
  }
  VkDescriptorSetLayout set = set_layout();
  const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, constant_bytes_};
  layout_ = context_.make(api.vkCreatePipelineLayout, api.vkDestroyPipelineLayout,
                          {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                           .setLayoutCount = bindings.empty() ? 0U : 1U,
                           .pSetLayouts = &set,
                           .pushConstantRangeCount = constant_bytes_ == 0 ? 0U : 1U,
                           .pPushConstantRanges = &constants},
                          "making a pipeline layout");
}

}  // namespace loomfft::runtime::vulkan
