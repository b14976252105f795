// The C interface to the caller's Vulkan device.
#include "runtime/vulkan/vulkan.hpp"

#include "api/edge.hpp"
#include "api/handles.hpp"
#include "loomfft_vulkan.h"

using namespace loomfft;       // NOLINT(google-build-using-namespace)
using namespace loomfft::api;  // NOLINT(google-build-using-namespace)

loom_status loom_device_wrap_vulkan(const loom_vulkan_device* vulkan, loom_device** device) {
  return guarded([&] {
    require(device, "device") = nullptr;
    const loom_vulkan_device& given = read_struct(vulkan, "vulkan");
    require(static_cast<const char*>(given.instance), "vulkan.instance");
    require(static_cast<const char*>(given.physical_device), "vulkan.physical_device");
    require(static_cast<const char*>(given.device), "vulkan.device");
    require(static_cast<const char*>(given.queue), "vulkan.queue");
    require(static_cast<const char*>(given.create_info), "vulkan.create_info");
    if ((given.lock_queue == nullptr) != (given.unlock_queue == nullptr)) {
      fail(Status::invalid_argument, "vulkan.{} is null, but its partner is set: pass both or neither",
           given.lock_queue == nullptr ? "lock_queue" : "unlock_queue");
    }
    *device = handle_for(runtime::vulkan::wrap(
        {.handles = {given.device, given.queue, given.physical_device, given.instance, given.queue_family},
         .api_version = given.api_version,
         .create_info = given.create_info,
         .buffers_have_addresses = given.buffers_have_addresses != 0,
         .pipeline_cache = given.pipeline_cache,
         .queue_lock = {given.lock_queue, given.unlock_queue, given.lock_context},
         .get_instance_proc_addr = given.get_instance_proc_addr}));
  });
}

loom_status loom_vulkan_lock_queue(loom_device* device) {
  return guarded([&] { runtime::vulkan::lock_queue(*device_behind(device)); });
}

loom_status loom_vulkan_unlock_queue(loom_device* device) {
  return guarded([&] { runtime::vulkan::unlock_queue(*device_behind(device)); });
}
