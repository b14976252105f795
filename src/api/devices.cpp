// The C interface to devices and their memory.
#include "exec/devices.hpp"

#include <map>

#include "api/edge.hpp"
#include "api/handles.hpp"
#include "runtime/cuda/cuda.hpp"
#include "runtime/hip/hip.hpp"
#include "runtime/metal/metal.hpp"
#include "runtime/opencl/opencl.hpp"
#include "runtime/registry.hpp"

namespace loomfft::api {
namespace {

std::shared_ptr<OpenDevice> open_shared(const std::string& name) {
  static auto& by_name = *new std::map<std::string, std::weak_ptr<OpenDevice>>;
  const std::string full = runtime::full_name(name);
  const auto known_or = [&](const std::shared_ptr<OpenDevice>& fresh) {
    const auto lock = lock_bookkeeping();
    std::shared_ptr<OpenDevice> open = by_name[full].lock();
    if (!open) by_name[full] = open = fresh;
    return open;
  };
  const std::shared_ptr<OpenDevice> open = known_or(nullptr);
  return open ? open : known_or(std::make_shared<OpenDevice>(exec::open_device(full)));
}

runtime::Device& device_of(const loom_device* handle) { return *require(handle, "device").open->device; }

template <class Native>
loom_status wrap(std::shared_ptr<runtime::Gpu> (*make)(Native), Native native, loom_device** device) {
  return guarded([&] {
    require(device, "device") = nullptr;
    *device = handle_for(make(native));
  });
}

loom_status allocate_with(void* (runtime::Device::*allocate)(std::int64_t), loom_device* device, std::uint64_t bytes,
                          void** memory, const char* name) {
  return guarded([&] {
    require(memory, name) = nullptr;
    runtime::Device& owner = device_of(device);
    if (bytes > static_cast<std::uint64_t>(INT64_MAX))
      fail(Status::out_of_memory, "bytes is {}, which is beyond any memory", bytes);
    *memory = making_room(*device->open, [&] { return (owner.*allocate)(static_cast<std::int64_t>(bytes)); });
  });
}

// An empty copy needs no memory on either side.
template <class Copy>
void copy(const void* buffer, std::uint64_t offset, const void* host, std::uint64_t bytes, const Copy& run) {
  if (bytes == 0) return;
  require(static_cast<const char*>(buffer), "buffer");
  require(static_cast<const char*>(host), "host");
  run(runtime::Address{const_cast<void*>(buffer), read_bytes(offset, "offset")}, read_bytes(bytes, "bytes"));
}

}  // namespace

loom_device* handle_for(const std::shared_ptr<runtime::Device>& device) {
  return new loom_device{std::make_shared<OpenDevice>(device)};
}

std::shared_ptr<runtime::Device> device_behind(const loom_device* handle) {
  return require(handle, "device").open->device;
}

}  // namespace loomfft::api

using namespace loomfft;       // NOLINT(google-build-using-namespace)
using namespace loomfft::api;  // NOLINT(google-build-using-namespace)

loom_status loom_device_count(size_t* count) {
  return guarded([&] { require(count, "count") = runtime::device_names().size(); });
}

loom_status loom_device_name(size_t index, const char** name) {
  return guarded([&] {
    const std::vector<std::string>& names = runtime::device_names();
    if (index >= names.size())
      fail(Status::invalid_argument, "index is {}, but there are {} devices", index, names.size());
    require(name, "name") = names[index].c_str();
  });
}

loom_status loom_device_open(const char* name, loom_device** device) {
  return guarded([&] {
    require(device, "device") = nullptr;
    *device = new loom_device{open_shared(name != nullptr ? name : "")};
  });
}

loom_status loom_device_wrap_cuda(void* context, loom_device** device) {
  return wrap(runtime::cuda::wrap, context, device);
}

loom_status loom_device_wrap_hip(int32_t ordinal, loom_device** device) {
  return wrap(runtime::hip::wrap, ordinal, device);
}

loom_status loom_device_wrap_opencl(void* queue, loom_device** device) {
  return wrap(runtime::opencl::wrap, queue, device);
}

loom_status loom_device_wrap_metal(void* queue, loom_device** device) {
  return wrap(runtime::metal::wrap, queue, device);
}

loom_status loom_device_share(const loom_device* device, loom_device** shared) {
  return guarded([&] {
    require(shared, "shared") = nullptr;
    *shared = new loom_device{require(device, "device").open};
  });
}

loom_status loom_device_get_info(const loom_device* device, loom_device_info* info) {
  return guarded([&] {
    const runtime::DeviceInfo& known = device_of(device).info();
    const Limits& limits = known.limits;
    const bool is_gpu = limits.worker == TileWorker::work_group;
    const std::size_t size = read_size(info, "info");
    *info = {.size = size,
             .name = known.name.c_str(),
             .description = known.description.c_str(),
             .memory_bytes = static_cast<uint64_t>(known.memory_bytes),
             .context = known.handles.context,
             .queue = known.handles.queue,
             .physical_device = known.handles.physical_device,
             .instance = known.handles.instance,
             .queue_family = known.handles.queue_family,
             .has_fp64 = limits.has_fp64 ? 1 : 0,
             .subgroup_size = is_gpu && limits.has_shuffles ? limits.subgroup : 0,
             .max_threads = is_gpu ? limits.max_threads : 0};
  });
}

loom_status loom_device_synchronize(loom_device* device, void* queue) {
  return guarded([&] { device_of(device).synchronize(queue); });
}

void loom_device_release(loom_device* device) { delete device; }

loom_status loom_buffer_allocate(loom_device* device, uint64_t bytes, void** buffer) {
  return allocate_with(&runtime::Device::allocate, device, bytes, buffer, "buffer");
}

loom_status loom_buffer_upload(loom_device* device, void* buffer, uint64_t offset, const void* host, uint64_t bytes,
                               void* queue) {
  return guarded([&] {
    runtime::Device& owner = device_of(device);
    copy(buffer, offset, host, bytes,
         [&](runtime::Address to, std::int64_t size) { owner.upload(to, host, size, queue); });
  });
}

loom_status loom_buffer_download(loom_device* device, const void* buffer, uint64_t offset, void* host, uint64_t bytes,
                                 void* queue) {
  return guarded([&] {
    runtime::Device& owner = device_of(device);
    copy(buffer, offset, host, bytes,
         [&](runtime::Address from, std::int64_t size) { owner.download(from, host, size, queue); });
  });
}

void loom_buffer_free(loom_device* device, void* buffer) {
  if (device != nullptr && buffer != nullptr) device->open->device->free(buffer);
}

loom_status loom_host_allocate(loom_device* device, uint64_t bytes, void** host) {
  return allocate_with(&runtime::Device::allocate_on_host, device, bytes, host, "host");
}

void loom_host_free(loom_device* device, void* host) {
  if (device != nullptr && host != nullptr) device->open->device->free_on_host(host);
}

loom_status loom_recording_create(loom_device* device, loom_recording** recording) {
  return guarded([&] {
    require(recording, "recording") = nullptr;
    *recording = new loom_recording{runtime::Recording(device_behind(device))};
  });
}

loom_status loom_recording_reset(loom_recording* recording) {
  return guarded([&] { require(recording, "recording").held.reset(); });
}

void loom_recording_release(loom_recording* recording) { delete recording; }
