// The device's own queue: command buffers that are reused once their fences have signalled.
#pragma once

#include <atomic>
#include <list>
#include <mutex>

#include "runtime/vulkan/commands.hpp"

namespace loomfft::runtime::vulkan {

// A command buffer, and what must last until it has finished. One thread at a time records it.
struct Batch {
  explicit Batch(const Context& context);

  Owned<VkCommandPool> pool;
  VkCommandBuffer commands = VK_NULL_HANDLE;
  Owned<VkFence> fence;
  DescriptorPools descriptors;
  std::vector<std::shared_ptr<const void>> kept;
};

// Any thread may use it, and none holds a lock while it records, or waits for a working device. A driver need report a
// lost device only once, and to any call, so from then on `begin` and `wait` report it themselves.
class Queue {
 public:
  Queue(const Context& context, QueueLock callers_lock) : context_(context), callers_lock_(callers_lock) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() { drain(); }

  // The batch is ready to record. It is reused when nobody holds it, and the queue holds it until it has finished.
  std::shared_ptr<Batch> begin();

  // Ends the batch and submits it.
  void submit(const std::shared_ptr<Batch>& batch);

  // For a batch that was submitted.
  void wait(const Batch& batch);

  // Returns the result, and remembers a lost device.
  VkResult noted(VkResult result);

  // Waits for every batch so far.
  void drain() noexcept;

  // Around any use of the VkQueue.
  void lock();
  void unlock();

 private:
  void check_not_lost() const;
  VkResult wait_for_fence(const Batch& batch);
  void recycle(Batch* batch) noexcept;
  std::shared_ptr<Batch> take_finished();
  void retire();

  const Context& context_;
  QueueLock callers_lock_;
  std::atomic<bool> is_lost_ = false;
  std::mutex queue_mutex_;
  std::mutex lists_mutex_;
  std::vector<std::unique_ptr<Batch>> idle_;
  std::list<std::shared_ptr<Batch>> pending_;  // the oldest first
};

}  // namespace loomfft::runtime::vulkan
