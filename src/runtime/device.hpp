// What every back end provides: memory and queues, and on a GPU also kernels. Nothing here knows of FFTs.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "ir/kernel.hpp"

namespace loomfft::runtime {

// A place in device memory: the API's own handle, and bytes from its start.
struct Address {
  void* buffer = nullptr;
  std::int64_t offset = 0;
};

// For APIs whose handles are pointers.
inline std::byte* pointer_to(Address address) { return static_cast<std::byte*>(address.buffer) + address.offset; }

// Bytes [first, end) around an address that a launch is going to touch.
struct Reach {
  const char* name;
  Address address;
  std::int64_t first;
  std::int64_t end;
};

inline void check_alignment(const Reach& reach, int alignment) {
  const void* pointer = pointer_to(reach.address);
  if (reinterpret_cast<std::uintptr_t>(pointer) % alignment == 0) return;
  fail(Status::invalid_argument, "{} is at {}: this device needs it aligned to {} bytes", reach.name, pointer,
       alignment);
}

struct DeviceInfo {
  std::string name;
  std::string description;
  std::int64_t memory_bytes = 0;
  void* context = nullptr;
  Limits limits;
};

// Every member may be called from any thread.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;

  virtual void* allocate(std::int64_t bytes) = 0;
  virtual void free(void* buffer) noexcept = 0;

  // Memory for the work that is put into `queue` between these two calls.
  virtual void* borrow(std::int64_t bytes, void* /*queue*/) { return allocate(bytes); }
  virtual void give_back(void* buffer, void* /*queue*/) noexcept { free(buffer); }

  // These run after the work in `queue`, and wait until they are done.
  virtual void upload(Address to, const void* host, std::int64_t bytes, void* queue) = 0;
  virtual void download(Address from, void* host, std::int64_t bytes, void* queue) = 0;
  virtual void synchronize(void* queue) = 0;

  // A queue for the library's own uploads, which waits for none of the caller's work.
  [[nodiscard]] virtual void* own_queue() const { return nullptr; }

  // Throws if work in `queue` is known to be unable to use this memory, as elements of `element_bytes`.
  virtual void check(std::span<const Reach> reaches, int element_bytes, void* queue) = 0;

  // Records what `work` puts into the queue that it is given, runs that once to warm up and then `repeats` times, and
  // returns the seconds that each of those took on the device.
  virtual std::vector<double> time(const std::function<void(void* queue)>& work, int repeats) = 0;
};

// Owns device memory.
class Memory {
 public:
  Memory() = default;
  Memory(const std::shared_ptr<Device>& device, std::int64_t bytes)
      : buffer_(device->allocate(bytes), [device](void* buffer) { device->free(buffer); }) {}
  [[nodiscard]] Address address(std::int64_t offset = 0) const { return {buffer_.get(), offset}; }

 private:
  std::shared_ptr<void> buffer_;
};

// A kernel that is ready to run. It must not outlive its device.
class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  // The driver may allow fewer threads than the kernel was made for. Then it cannot be launched.
  [[nodiscard]] virtual int allowed_threads() const = 0;

  // The arguments are in the order of ir::Kernel's lists. At most Limits::max_groups work groups.
  virtual void launch(void* queue, std::int64_t groups, std::span<const Address> buffers,
                      std::span<const std::int64_t> scalars) const = 0;
};

class Gpu : public Device {
 public:
  // The kernel in this API's language.
  [[nodiscard]] virtual std::string source(const ir::Kernel& kernel) const = 0;
  virtual std::shared_ptr<const Kernel> compile(const ir::Kernel& kernel) = 0;
};

}  // namespace loomfft::runtime
