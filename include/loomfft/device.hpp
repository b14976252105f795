// Devices, and arrays in their memory. Include it through loomfft.hpp.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "../loomfft_vulkan.h"
#include "error.hpp"

namespace loom {

// The names of the usable devices, best first.
inline std::vector<std::string> device_names() {
  std::size_t count = 0;
  detail::check(loom_device_count(&count));
  std::vector<std::string> names;
  for (std::size_t i = 0; i < count; ++i) {
    const char* name = nullptr;
    detail::check(loom_device_name(i, &name));
    names.emplace_back(name);
  }
  return names;
}

// Copies share one device.
class Device {
 public:
  // Without a name: the best GPU, or the CPU if there is none.
  explicit Device(const std::string& name = "") {
    loom_device* handle = nullptr;
    detail::check(loom_device_open(name.c_str(), &handle));
    handle_.reset(handle, loom_device_release);
  }

  static Device wrap_cuda(void* context = nullptr) { return wrap(loom_device_wrap_cuda, context); }
  static Device wrap_hip(int ordinal = -1) { return wrap(loom_device_wrap_hip, ordinal); }
  static Device wrap_opencl(void* queue) { return wrap(loom_device_wrap_opencl, queue); }
  static Device wrap_metal(void* queue) { return wrap(loom_device_wrap_metal, queue); }
  static Device wrap_vulkan(const loom_vulkan_device& vulkan) { return wrap(loom_device_wrap_vulkan, &vulkan); }

  // Takes over a handle from the C interface.
  static Device adopt(loom_device* handle) { return Device(Handle(handle, loom_device_release)); }

  [[nodiscard]] std::string name() const { return info().name; }
  [[nodiscard]] std::string description() const { return info().description; }
  [[nodiscard]] std::uint64_t memory_bytes() const { return info().memory_bytes; }
  [[nodiscard]] void* context() const { return info().context; }
  [[nodiscard]] loom_device* handle() const noexcept { return handle_.get(); }
  void synchronize(void* queue = nullptr) const { detail::check(loom_device_synchronize(handle(), queue)); }

  [[nodiscard]] loom_device_info info() const {
    loom_device_info info{};
    info.size = sizeof info;
    detail::check(loom_device_get_info(handle(), &info));
    return info;
  }

 private:
  using Handle = std::shared_ptr<loom_device>;
  explicit Device(Handle handle) : handle_(std::move(handle)) {}

  template <class Wrap, class Native>
  static Device wrap(Wrap function, Native native) {
    loom_device* handle = nullptr;
    detail::check(function(native, &handle));
    return adopt(handle);
  }

  Handle handle_;
};

// An array in a device's memory.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer(const Device& device, std::size_t size) : memory_(nullptr, Free{device}), size_(size) {
    if (size > std::numeric_limits<std::uint64_t>::max() / sizeof(T)) {
      throw Error(StatusCode::out_of_memory, "a buffer of " + std::to_string(size) + " elements is beyond any memory");
    }
    void* memory = nullptr;
    detail::check(loom_buffer_allocate(device.handle(), size * sizeof(T), &memory));
    memory_.reset(memory);
  }
  Buffer(const Device& device, const std::vector<T>& values) : Buffer(device, values.size()) { upload(values); }

  [[nodiscard]] void* handle() const noexcept { return memory_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return memory_ ? size_ : 0; }
  [[nodiscard]] std::uint64_t size_bytes() const noexcept { return size() * sizeof(T); }

  // `first` counts elements.
  void upload(std::span<const T> values, std::size_t first = 0, void* queue = nullptr) {
    check_range(first, values.size());
    detail::check(loom_buffer_upload(device(), handle(), first * sizeof(T), values.data(), values.size_bytes(), queue));
  }
  void download(std::span<T> values, std::size_t first = 0, void* queue = nullptr) const {
    check_range(first, values.size());
    detail::check(
        loom_buffer_download(device(), handle(), first * sizeof(T), values.data(), values.size_bytes(), queue));
  }
  [[nodiscard]] std::vector<T> to_vector(void* queue = nullptr) const {
    std::vector<T> values(size());
    download(values, 0, queue);
    return values;
  }

 private:
  struct Free {
    Device device;
    void operator()(void* memory) const { loom_buffer_free(device.handle(), memory); }
  };

  [[nodiscard]] loom_device* device() const { return memory_.get_deleter().device.handle(); }
  void check_range(std::size_t first, std::size_t count) const {
    if (first <= size() && count <= size() - first) return;
    throw Error(StatusCode::invalid_argument, std::to_string(count) + " elements from index " + std::to_string(first) +
                                                  " do not fit in a buffer of " + std::to_string(size()));
  }

  std::unique_ptr<void, Free> memory_;
  std::size_t size_;
};

}  // namespace loom
