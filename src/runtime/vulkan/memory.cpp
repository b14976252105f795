#include "runtime/vulkan/memory.hpp"

#include <algorithm>
#include <bit>

namespace loomfft::runtime::vulkan {
namespace {

constexpr VkDeviceSize block_bytes = 4 << 20;
constexpr VkDeviceSize smallest_cell = 4 << 10;
constexpr VkDeviceSize largest_cell = block_bytes / 4;

}  // namespace

struct Allocator::Cell {
  explicit Cell(Allocator& owner) : allocator(owner) {}
  Cell(const Cell&) = delete;
  Cell& operator=(const Cell&) = delete;
  ~Cell() {
    owned.reset();
    if (!block) return;
    const std::lock_guard lock(allocator.mutex_);
    (*block)->vacant.push_back(offset);  // within its capacity
    if ((*block)->vacant.size() == (*block)->cells) allocator.blocks_.erase(*block);
  }

  Allocator& allocator;
  Owned<VkBuffer> owned;
  std::optional<std::list<Block>::iterator> block;
  VkDeviceSize offset = 0;
  Buffer buffer{};
};

std::shared_ptr<const Buffer> Allocator::allocate(std::int64_t bytes, Place place) {
  const auto size = static_cast<VkDeviceSize>(std::max<std::int64_t>(bytes, 1));
  const VkDeviceSize most = std::min<VkDeviceSize>(context_.hardware.largest_buffer, context_.info.memory_bytes);
  if (size > most) {
    fail(Status::out_of_memory, "{} is out of memory: {} bytes were asked for, and one of its buffers holds at most {}",
         context_.info.name, bytes, most);
  }
  const DeviceFunctions& api = context_.api;
  VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  if (place == Place::device) {
    usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    if (context_.uses_addresses) usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  }
  const auto cell = std::make_shared<Cell>(*this);
  cell->owned =
      context_.make(api.vkCreateBuffer, api.vkDestroyBuffer,
                    {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage}, "making a buffer");
  VkMemoryRequirements needs{};
  api.vkGetBufferMemoryRequirements(context_.device, cell->owned.get(), &needs);
  occupy(*cell, needs, place);
  const Block& block = **cell->block;
  check(api.vkBindBufferMemory(context_.device, cell->owned.get(), block.memory.get(), cell->offset),
        "giving a buffer its memory");
  cell->buffer = {cell->owned.get(), bytes, place == Place::host ? block.mapped + cell->offset : nullptr};
  return {cell, &cell->buffer};
}

// Buffers of one usage all allow the same types, so a block suits any buffer of its place.
void Allocator::occupy(Cell& cell, const VkMemoryRequirements& needs, Place place) {
  const VkDeviceSize rounded = std::bit_ceil(std::max({needs.size, needs.alignment, smallest_cell}));
  const bool shares = rounded <= largest_cell;
  const std::lock_guard lock(mutex_);
  auto block = std::ranges::find_if(blocks_, [&](const Block& known) {
    return known.place == place && known.cell_bytes == rounded && !known.vacant.empty();
  });
  if (block == blocks_.end()) {
    if (blocks_.size() >= context_.limits().maxMemoryAllocationCount) {
      fail(Status::out_of_memory, "{} is out of memory: it allows only {} allocations, so use fewer and larger buffers",
           context_.info.name, blocks_.size());
    }
    const std::uint32_t types = needs.memoryTypeBits;
    block = blocks_.insert(blocks_.begin(), shares ? make_block(types, place, rounded, block_bytes / rounded)
                                                   : make_block(types, place, needs.size, 1));
  }
  cell.block = block;
  cell.offset = block->vacant.back();
  block->vacant.pop_back();
}

// A driver lists the plainer and faster types first. The host reads uncached memory very slowly.
std::optional<std::uint32_t> memory_type(const VkPhysicalDeviceMemoryProperties& memory, std::uint32_t allowed,
                                         Allocator::Place place, VkDeviceSize bytes) {
  constexpr VkMemoryPropertyFlags mappable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  // These are only for special buffers, or need a feature.
  constexpr VkMemoryPropertyFlags barred =
      VK_MEMORY_PROPERTY_PROTECTED_BIT | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
  const bool on_host = place == Allocator::Place::host;
  const VkMemoryPropertyFlags needed = on_host ? mappable : 0;
  const VkMemoryPropertyFlags liked =
      on_host ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  for (const VkMemoryPropertyFlags wanted : {needed | liked, needed}) {
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
      const auto [flags, heap] = memory.memoryTypes[type];
      const bool suits = (allowed >> type & 1) != 0 && (flags & (wanted | barred)) == wanted;
      if (suits && bytes <= memory.memoryHeaps[heap].size) return type;
    }
  }
  return std::nullopt;
}

Allocator::Block Allocator::make_block(std::uint32_t allowed_types, Place place, VkDeviceSize cell_bytes,
                                       std::size_t cells) const {
  const DeviceFunctions& api = context_.api;
  const VkDeviceSize bytes = cell_bytes * cells;
  const std::optional<std::uint32_t> type = memory_type(context_.hardware.memory, allowed_types, place, bytes);
  VkMemoryAllocateInfo allocate_info{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = bytes, .memoryTypeIndex = type.value_or(0)};
  VkMemoryAllocateFlagsInfo with_addresses{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  if (place == Place::device && context_.uses_addresses) chain(allocate_info, with_addresses);
  VkDeviceMemory memory = VK_NULL_HANDLE;
  const VkResult result =
      type ? api.vkAllocateMemory(context_.device, &allocate_info, nullptr, &memory) : VK_ERROR_OUT_OF_DEVICE_MEMORY;
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
    fail(Status::out_of_memory, "{} is out of memory: {} bytes were asked for, and it has {} in all",
         context_.info.name, bytes, context_.info.memory_bytes);
  }
  check(result, "allocating memory");
  Block block{{memory, {context_.device, api.vkFreeMemory}}, nullptr, place, cell_bytes, cells};
  if (place == Place::host) {
    void* mapped = nullptr;
    check(api.vkMapMemory(context_.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "mapping memory");
    block.mapped = static_cast<std::byte*>(mapped);
  }
  for (std::size_t i = cells; i-- > 0;) block.vacant.push_back(i * cell_bytes);
  return block;
}

}  // namespace loomfft::runtime::vulkan
