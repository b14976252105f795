// A kernel as a compute pipeline.
#pragma once

#include "runtime/vulkan/context.hpp"

namespace loomfft::runtime::vulkan {

class Pipeline final : public Kernel, public std::enable_shared_from_this<Pipeline> {
 public:
  // More than any kernel needs. A device may have room for only half as much.
  static constexpr std::size_t max_constant_bytes = 256;
  // Every device that pushes descriptors takes this many.
  static constexpr std::size_t max_buffers = 32;

  // Where an argument lies in the push constants.
  struct Constant {
    std::uint32_t offset;
    std::uint32_t bytes;
  };

  // Without the caller's cache it has one for itself alone, which starts with `cached` and becomes part of its image.
  Pipeline(const Context& context, const ir::Kernel& kernel, std::span<const std::uint32_t> code,
           VkPipelineCache callers_cache, std::string_view cached = {});
  static std::shared_ptr<Pipeline> from_image(const Context& context, const ir::Kernel& kernel, std::string_view image,
                                              VkPipelineCache callers_cache);

  [[nodiscard]] int allowed_threads() const override { return allowed_threads_; }
  [[nodiscard]] bool has_its_subgroups() const override { return has_its_subgroups_; }
  // The number of SPIR-V words, those words, and the data of its own cache.
  [[nodiscard]] std::string image() const override;

  // Null if one of those two answers rules the kernel out.
  [[nodiscard]] VkPipeline handle() const { return pipeline_.get(); }
  [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }
  [[nodiscard]] VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }    // null without descriptors
  [[nodiscard]] const std::vector<int>& element_bytes() const { return element_bytes_; }  // of each buffer argument
  // The buffers', then the scalars'.
  [[nodiscard]] const std::vector<Constant>& constants() const { return constants_; }
  [[nodiscard]] std::uint32_t constant_bytes() const { return constant_bytes_; }

 private:
  void place_arguments(const ir::Kernel& kernel);
  void make_layouts();

  const Context& context_;
  std::vector<std::uint32_t> code_;
  int allowed_threads_;
  bool has_its_subgroups_ = true;
  std::vector<int> element_bytes_;
  std::vector<Constant> constants_;
  std::uint32_t constant_bytes_ = 0;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  Owned<VkPipelineCache> cache_;
  Owned<VkPipeline> pipeline_;
};

}  // namespace loomfft::runtime::vulkan
