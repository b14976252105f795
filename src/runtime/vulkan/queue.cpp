#include "runtime/vulkan/queue.hpp"

#include <chrono>
#include <limits>
#include <thread>

namespace loomfft::runtime::vulkan {
namespace {

// A thread that gets this far ahead of the device waits, which bounds the memory.
constexpr std::size_t most_pending = 256;

// Waiting may itself lack memory. Nothing that the work uses can be freed until it has ended, so a wait is tried
// again, a millisecond apart.
constexpr int most_failed_waits = 10000;

}  // namespace

Batch::Batch(const Context& context) : descriptors(context) {
  const DeviceFunctions& api = context.api;
  pool = context.make(
      api.vkCreateCommandPool, api.vkDestroyCommandPool,
      {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = context.info.handles.queue_family},
      "making a command pool");
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool.get(),
                                         VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(api.vkAllocateCommandBuffers(context.device, &info, &commands), "making a command buffer");
  fence = context.make(api.vkCreateFence, api.vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "making a fence");
}

std::shared_ptr<Batch> Queue::begin() {
  retire();
  check_not_lost();
  std::shared_ptr<Batch> oldest;
  std::unique_ptr<Batch> idle;
  {
    const std::lock_guard lock(lists_mutex_);
    if (pending_.size() >= most_pending) oldest = pending_.front();
    if (!idle_.empty()) {
      idle = std::move(idle_.back());
      idle_.pop_back();
    }
  }
  if (oldest) wait(*oldest);
  if (!idle) idle = std::make_unique<Batch>(context_);
  std::shared_ptr<Batch> batch(idle.release(), [this](Batch* unused) { recycle(unused); });
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(context_.api.vkBeginCommandBuffer(batch->commands, &info), "starting a command buffer");
  return batch;
}

void Queue::submit(const std::shared_ptr<Batch>& batch) {
  check(context_.api.vkEndCommandBuffer(batch->commands), "ending a command buffer");
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &batch->commands};
  std::list entry{batch};  // nothing may fail once the driver has the work
  const std::lock_guard queue_lock(*this);
  const VkResult result = noted(
      context_.api.vkQueueSubmit(static_cast<VkQueue>(context_.info.handles.queue), 1, &info, batch->fence.get()));
  if (result == VK_ERROR_DEVICE_LOST) wait_for_fence(*batch);  // it counts as submitted
  check(result, "submitting work");
  const std::lock_guard lock(lists_mutex_);
  pending_.splice(pending_.end(), entry);
}

void Queue::wait(const Batch& batch) {
  check(wait_for_fence(batch), "waiting for the queue");
  retire();
  check_not_lost();
}

// A fence also waits for all that was submitted before it.
void Queue::drain() noexcept {
  std::shared_ptr<Batch> newest;
  {
    const std::lock_guard lock(lists_mutex_);
    if (pending_.empty()) return;
    newest = pending_.back();
  }
  wait_for_fence(*newest);
  retire();
}

void Queue::lock() {
  if (callers_lock_.lock != nullptr) callers_lock_.lock(callers_lock_.user);
  queue_mutex_.lock();
}

void Queue::unlock() {
  queue_mutex_.unlock();
  if (callers_lock_.unlock != nullptr) callers_lock_.unlock(callers_lock_.user);
}

VkResult Queue::noted(VkResult result) {
  if (result == VK_ERROR_DEVICE_LOST) is_lost_ = true;
  return result;
}

void Queue::check_not_lost() const {
  if (is_lost_) check(VK_ERROR_DEVICE_LOST, "running earlier work");
}

VkResult Queue::wait_for_fence(const Batch& batch) {
  VkFence fence = batch.fence.get();
  for (int failed = 0;; ++failed) {
    const VkResult result = noted(
        context_.api.vkWaitForFences(context_.device, 1, &fence, VK_TRUE, std::numeric_limits<std::uint64_t>::max()));
    const bool lacks_memory = result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (result != VK_TIMEOUT && (!lacks_memory || failed >= most_failed_waits)) return result;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void Queue::recycle(Batch* batch) noexcept {
  std::unique_ptr<Batch> owned(batch);
  VkFence fence = batch->fence.get();
  if (context_.api.vkResetCommandPool(context_.device, batch->pool.get(), 0) != VK_SUCCESS ||
      context_.api.vkResetFences(context_.device, 1, &fence) != VK_SUCCESS) {
    return;
  }
  batch->descriptors.reset();
  batch->kept.clear();
  try {
    const std::lock_guard lock(lists_mutex_);
    idle_.push_back(std::move(owned));
  } catch (const std::bad_alloc&) {  // then it is not reused
  }
}

// On a lost device, everything counts as finished. Any other failure says nothing about the work.
std::shared_ptr<Batch> Queue::take_finished() {
  const std::lock_guard lock(lists_mutex_);
  if (pending_.empty()) return nullptr;
  const VkResult status = noted(context_.api.vkGetFenceStatus(context_.device, pending_.front()->fence.get()));
  if (status != VK_SUCCESS && status != VK_ERROR_DEVICE_LOST) return nullptr;
  std::shared_ptr<Batch> batch = std::move(pending_.front());
  pending_.pop_front();
  return batch;
}

void Queue::retire() {
  while (take_finished()) {
  }
}

}  // namespace loomfft::runtime::vulkan
