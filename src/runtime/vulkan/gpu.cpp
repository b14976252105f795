#include "runtime/vulkan/gpu.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_map>

#include "core/cache.hpp"
#include "runtime/vulkan/pipeline.hpp"
#include "runtime/vulkan/spirv.hpp"
#include "runtime/vulkan/staging.hpp"

namespace loomfft::runtime::vulkan {
namespace {

using Code = std::vector<std::uint32_t>;

// Compiled code outlives devices, and suits them all.
std::shared_ptr<const Code> compile_once(const std::string& source) {
  static auto& compiled = *new Cache<std::string, Code>(1024, 64 << 20);
  return compiled.get(
      source, [&] { return std::make_shared<const Code>(to_spirv(source)); },
      [&](const Code& code) { return 4 * std::ssize(code) + std::ssize(source); });
}

void require_own_queue(void* queue) {
  if (queue == nullptr) return;
  fail(Status::invalid_argument,
       "queue is {}, but on Vulkan only a launch takes a command buffer: pass null, for the device's own queue", queue);
}

// A launch into the caller's command buffer.
class ForCaller final : public Recorder {
 public:
  ForCaller(const Context& context, const Submission& submission)
      : Recorder(context, static_cast<VkCommandBuffer>(submission.queue)), recording_(submission.recording) {}

 private:
  Address scratch(std::int64_t bytes) override {
    if (recording_ != nullptr) return recording_->scratch(bytes);
    fail(Status::invalid_argument,
         "scratch and recording are both null, but a launch into a command buffer needs {} bytes of scratch: pass "
         "either",
         bytes);
  }
  DescriptorPools& pools() override {
    if (recording_ != nullptr) return recording_->state<DescriptorPools>(context());
    fail(Status::invalid_argument,
         "recording is null, but a launch into a command buffer of {} needs descriptor sets: pass one, or enable "
         "VK_KHR_push_descriptor",
         context().info.name);
  }
  void keep(const Pipeline& pipeline) override {
    if (recording_ != nullptr) recording_->keep(pipeline.shared_from_this());
  }

  Recording* recording_;
};

class VulkanGpu final : public Gpu {
 public:
  VulkanGpu(const Instance& instance, int ordinal, const Borrowed& borrowed, std::shared_ptr<void> owner)
      : owner_(std::move(owner)),
        context_(instance, ordinal, borrowed),
        callers_cache_(static_cast<VkPipelineCache>(borrowed.pipeline_cache)),
        queue_(context_, borrowed.queue_lock) {}

  [[nodiscard]] const DeviceInfo& info() const override { return context_.info; }
  Queue& queue() { return queue_; }

  void* allocate(std::int64_t bytes) override {
    std::shared_ptr<const Buffer> buffer = allocate_making_room(bytes);
    const std::lock_guard lock(mutex_);
    return buffers_.emplace(buffer->handle, buffer).first->first;
  }

  // The own queue's work may still use the buffer, and the caller may count on having its memory back.
  void free(void* buffer) noexcept override {
    queue_.drain();
    const std::lock_guard lock(mutex_);
    buffers_.erase(buffer);
  }

  void upload(Address to, const void* host, std::int64_t bytes, void* queue) override {
    check_copy(to, bytes, queue);
    staging_.upload(to, static_cast<const std::byte*>(host), bytes);
  }

  void download(Address from, void* host, std::int64_t bytes, void* queue) override {
    check_copy(from, bytes, queue);
    staging_.download(from, static_cast<std::byte*>(host), bytes);
  }

  // An empty batch's fence covers the caller's own submissions too, and waiting for it locks nobody out of the queue.
  void synchronize(void* queue) override {
    require_own_queue(queue);
    const std::shared_ptr<Batch> batch = queue_.begin();
    queue_.submit(batch);
    queue_.wait(*batch);
  }

  void check(std::span<const Reach> reaches, void* /*queue*/) override {
    for (const Reach& reach : reaches) {
      check_within(reach, size_of(reach.address.buffer));
      check_bindable(context_, reach);
    }
  }

  [[nodiscard]] std::optional<std::int64_t> distance(Address from, Address to) const override {
    return from.buffer == to.buffer ? std::optional(to.offset - from.offset) : std::nullopt;
  }

  [[nodiscard]] bool is_aligned(Address address, int bytes) const override {
    return address.offset % bytes == 0 && (!context_.uses_addresses || device_address(context_, address) % bytes == 0);
  }

  void submit(const Submission& submission, const std::function<void(Commands&)>& work) override {
    if (submission.queue != nullptr) {
      ForCaller recorder(context_, submission);
      work(recorder);
      recorder.finish();
      return;
    }
    const std::shared_ptr<Batch> batch = queue_.begin();
    ForOwnQueue recorder(*this, *batch);
    work(recorder);
    if (recorder.finish()) queue_.submit(batch);
  }

  std::vector<double> time(const std::function<void(void*)>& work, int repeats) override;

  [[nodiscard]] const print::Dialect& dialect() const override {
    return context_.uses_addresses ? print::glsl_with_addresses : print::glsl;
  }

  std::shared_ptr<const Kernel> load(const ir::Kernel& kernel, const std::string& source) override {
    return kernels_.get(
        {kernel.subgroup, source}, [&] { return make_pipeline(kernel, *compile_once(source)); },
        [&](const Kernel&) { return std::ssize(source); });
  }

  std::shared_ptr<const Kernel> make_pipeline(const ir::Kernel& kernel, std::span<const std::uint32_t> code) {
    return std::make_shared<Pipeline>(context_, kernel, code, callers_cache_);
  }

  std::shared_ptr<const Kernel> load_image(const ir::Kernel& kernel, std::string_view image) override {
    return Pipeline::from_image(context_, kernel, image, callers_cache_);
  }

  [[nodiscard]] std::string toolchain() const override {
    const VkPhysicalDeviceProperties& properties = context_.hardware.properties;
    return fmt::format("{}, driver {} {:02x}, with {}", compiler_identity(), properties.driverVersion,
                       fmt::join(properties.pipelineCacheUUID, ""),
                       context_.uses_addresses ? "addresses" : "descriptors");
  }

 private:
  class ForOwnQueue final : public Recorder {
   public:
    ForOwnQueue(VulkanGpu& gpu, Batch& batch) : Recorder(gpu.context_, batch.commands), gpu_(gpu), batch_(batch) {}

   private:
    Address scratch(std::int64_t bytes) override {
      const std::shared_ptr<const Buffer> buffer = gpu_.own_scratch(bytes);
      batch_.kept.push_back(buffer);
      return {buffer->handle};
    }
    DescriptorPools& pools() override { return batch_.descriptors; }
    void keep(const Pipeline& pipeline) override { batch_.kept.push_back(pipeline.shared_from_this()); }

    VulkanGpu& gpu_;
    Batch& batch_;
  };

  // Scratch may be holding the memory, for launches that have not finished or for later ones.
  std::shared_ptr<const Buffer> allocate_making_room(std::int64_t bytes) {
    try {
      return allocator_.allocate(bytes);
    } catch (const Error& error) {
      if (error.status() != Status::out_of_memory) throw;
    }
    queue_.drain();
    const std::lock_guard lock(mutex_);
    kept_scratch_.reset();
    return allocator_.allocate(bytes);
  }

  // Barriers put the own queue's launches one after the other, so they share their scratch. Between launches it stays
  // if it is no more than a sixteenth of the memory.
  std::shared_ptr<const Buffer> own_scratch(std::int64_t bytes) {
    std::unique_lock lock(mutex_);
    if (auto known = scratch_.lock(); known && known->bytes >= bytes) return known;
    kept_scratch_.reset();
    lock.unlock();
    std::shared_ptr<const Buffer> buffer = allocate_making_room(bytes);
    lock.lock();
    scratch_ = buffer;
    if (bytes <= info().memory_bytes / 16) kept_scratch_ = buffer;
    return buffer;
  }

  // Vulkan does not tell the size of the caller's buffer, but the memory that it needs is at least that.
  std::int64_t size_of(void* buffer) {
    {
      const std::lock_guard lock(mutex_);
      if (const auto own = buffers_.find(buffer); own != buffers_.end()) return own->second->bytes;
    }
    VkMemoryRequirements needs{};
    context_.api.vkGetBufferMemoryRequirements(context_.device, static_cast<VkBuffer>(buffer), &needs);
    return static_cast<std::int64_t>(needs.size);
  }

  void check_copy(Address place, std::int64_t bytes, void* queue) {
    require_own_queue(queue);
    if (const std::int64_t size = size_of(place.buffer); place.offset < 0 || bytes > size - place.offset) {
      fail(Status::invalid_argument, "offset is {} and bytes is {}, but the buffer has {}: copy less, or allocate more",
           place.offset, bytes, size);
    }
  }

  std::shared_ptr<void> owner_;
  const Context context_;
  Allocator allocator_{context_};
  VkPipelineCache callers_cache_;
  Cache<std::pair<int, std::string>, Kernel> kernels_{256, 64 << 20};

  std::mutex mutex_;  // for these three
  std::unordered_map<void*, std::shared_ptr<const Buffer>> buffers_;
  std::weak_ptr<const Buffer> scratch_;
  std::shared_ptr<const Buffer> kept_scratch_;

  Queue queue_;  // destroyed before all that its work may use, which waits for that work
  Staging staging_{context_, allocator_, queue_};
};

// The runs are queued back to back, each with a timestamp after it.
std::vector<double> VulkanGpu::time(const std::function<void(void*)>& work, int repeats) {
  const DeviceFunctions& api = context_.api;
  const std::uint32_t bits = context_.hardware.families[info().handles.queue_family].timestampValidBits;
  if (bits == 0) fail(Status::unsupported, "the queue of {} has no timestamps: choose another device", info().name);
  const auto marks = static_cast<std::uint32_t>(repeats + 1);
  const auto queries = std::shared_ptr<std::remove_pointer_t<VkQueryPool>>(context_.make(
      api.vkCreateQueryPool, api.vkDestroyQueryPool,
      {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = marks},
      "making a query pool"));
  // All in one command buffer, since the step from one to the next takes some 15 microseconds.
  const std::shared_ptr<Batch> batch = queue_.begin();
  batch->kept = {queries};
  api.vkCmdResetQueryPool(batch->commands, queries.get(), 0, marks);
  for (std::uint32_t i = 0; i < marks; ++i) {
    work(batch->commands);
    api.vkCmdWriteTimestamp(batch->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries.get(), i);
  }
  queue_.submit(batch);
  queue_.wait(*batch);

  std::vector<std::uint64_t> ticks(marks);
  vulkan::check(queue_.noted(api.vkGetQueryPoolResults(context_.device, queries.get(), 0, marks,
                                                       marks * sizeof ticks[0], ticks.data(), sizeof ticks[0],
                                                       VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT)),
                "reading timestamps");
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits);
  std::vector<double> seconds(repeats);
  for (int i = 0; i < repeats; ++i) {
    seconds[i] = 1e-9 * context_.limits().timestampPeriod * static_cast<double>((ticks[i + 1] - ticks[i]) & mask);
  }
  return seconds;
}

VulkanGpu& as_vulkan(Device& device) {
  if (auto* gpu = dynamic_cast<VulkanGpu*>(&device)) return *gpu;
  fail(Status::invalid_argument, "device is {}: pass a Vulkan device", device.info().name);
}

}  // namespace

std::shared_ptr<Gpu> make_gpu(const Instance& instance, int ordinal, const Borrowed& borrowed,
                              std::shared_ptr<void> owner) {
  return std::make_shared<VulkanGpu>(instance, ordinal, borrowed, std::move(owner));
}

std::shared_ptr<const Kernel> load_spirv(Gpu& gpu, const ir::Kernel& kernel, std::span<const std::uint32_t> code) {
  return as_vulkan(gpu).make_pipeline(kernel, code);
}

void lock_queue(Device& device) { as_vulkan(device).queue().lock(); }

void unlock_queue(Device& device) { as_vulkan(device).queue().unlock(); }

}  // namespace loomfft::runtime::vulkan
