// Buffers with their memory. A driver may allow only 4096 allocations, so small buffers share them.
#pragma once

#include <list>
#include <mutex>

#include "runtime/vulkan/context.hpp"

namespace loomfft::runtime::vulkan {

struct Buffer {
  VkBuffer handle;
  std::int64_t bytes;
  std::byte* mapped;  // for Place::host
};

// Any thread may use it. It outlives its buffers.
class Allocator {
 public:
  enum class Place { device, host };

  explicit Allocator(const Context& context) : context_(context) {}

  std::shared_ptr<const Buffer> allocate(std::int64_t bytes, Place place = Place::device);

 private:
  // One allocation, cut into equal cells. It goes when its last buffer does.
  struct Block {
    Owned<VkDeviceMemory> memory;
    std::byte* mapped;
    Place place;
    VkDeviceSize cell_bytes;
    std::size_t cells;
    std::vector<VkDeviceSize> vacant;  // offsets
  };
  struct Cell;

  [[nodiscard]] Block make_block(std::uint32_t allowed_types, Place place, VkDeviceSize cell_bytes,
                                 std::size_t cells) const;
  void occupy(Cell& cell, const VkMemoryRequirements& needs, Place place);

  const Context& context_;
  std::mutex mutex_;
  std::list<Block> blocks_;
};

// The best of the types whose bits are set in `allowed`, for one allocation. Nothing if none can hold it.
std::optional<std::uint32_t> memory_type(const VkPhysicalDeviceMemoryProperties& memory, std::uint32_t allowed,
                                         Allocator::Place place, VkDeviceSize bytes);

}  // namespace loomfft::runtime::vulkan
