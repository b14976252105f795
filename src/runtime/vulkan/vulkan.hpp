// GPUs through Vulkan.
#pragma once

#include <memory>
#include <vector>

#include "runtime/device.hpp"

namespace loomfft::runtime::vulkan {

// Throws, saying why and what to install, if there is no driver or no device.
std::vector<Found> find();

std::shared_ptr<Gpu> open(int ordinal);

// The same in another instance, such as one with validation layers.
struct Instance;
std::shared_ptr<Gpu> open_in(const Instance& instance, int ordinal);

struct QueueLock {
  void (*lock)(void*) = nullptr;
  void (*unlock)(void*) = nullptr;
  void* user = nullptr;
};

// The caller's device. loom_vulkan_device documents the fields.
struct Borrowed {
  Handles handles;
  std::uint32_t api_version = 0;
  const void* create_info = nullptr;
  bool buffers_have_addresses = false;
  void* pipeline_cache = nullptr;
  QueueLock queue_lock{};
  void (*get_instance_proc_addr)() = nullptr;
};

std::shared_ptr<Gpu> wrap(const Borrowed& borrowed);

// These throw for a device of another back end.
void lock_queue(Device& device);
void unlock_queue(Device& device);

}  // namespace loomfft::runtime::vulkan
