#include "runtime/hip/hip.hpp"

#include <algorithm>

#include "runtime/hip/compiler.hpp"
#include "runtime/hip/driver.hpp"
#include "runtime/streams/gpu.hpp"
#include "runtime/streams/kernel.hpp"
#include "runtime/typical.hpp"

namespace loomfft::runtime::hip {
namespace {

using streams::device_pointer;

int device_count() {
  int count = 0;
  const Result result = driver().get_device_count(&count);
  if (!driver().failed(result) && count > 0) return count;
  fail(Status::no_device,
       "the HIP runtime finds no GPU ({}): check rocminfo, HIP_VISIBLE_DEVICES and your access to /dev/kfd",
       driver().explain(result));
}

Properties properties_of(int ordinal) {
  Properties properties{};
  driver().check(driver().get_properties(&properties, ordinal), "asking for a device's properties");
  return properties;
}

// The clocks that HIP reports do not give the bandwidth of every kind of memory, so that stays the typical one.
Limits limits_of(const Properties& device) {
  Limits limits = typical_limits(Vendor::amd, device.architecture.data());
  limits.units = std::max(device.multiprocessors, 1);
  limits.tile_bytes = static_cast<std::int64_t>(device.shared_per_block);
  limits.shared_per_unit = std::max(limits.shared_per_unit, limits.tile_bytes);
  limits.subgroup = wavefront_of(device.architecture.data());
  limits.max_threads = device.max_threads;
  // A launch has fewer than 2^32 threads.
  limits.max_groups = std::min<std::int64_t>(device.max_blocks_along[0], UINT32_MAX / device.max_threads);
  limits.threads_per_unit = std::max(device.threads_per_multiprocessor, device.max_threads);
  limits.cache_bytes = std::max<std::int64_t>(limits.cache_bytes, device.cache_bytes);  // which is not the last level
  limits.has_streaming = true;
  limits.chains_groups = true;
  return limits;
}

DeviceInfo info_of(int ordinal, const Properties& device) {
  const std::string_view model = device.name.front() != '\0' ? device.name.data() : "an AMD GPU";
  return {.name = fmt::format("hip:{}", ordinal),
          .description =
              fmt::format("{}, {}, HIP {}.{}", model, device.architecture.data(), driver().major, driver().minor),
          .memory_bytes = static_cast<std::int64_t>(device.memory_bytes),
          .limits = limits_of(device)};
}

// The pools of ROCm 5.2 refuse the default stream.
bool has_pools() { return driver().major >= 6; }

class HipGpu final : public streams::StreamGpu {
 public:
  HipGpu(int ordinal, const Properties& device)
      : StreamGpu(driver(), streams::Owned(context_of(ordinal), [](Handle) {}), info_of(ordinal, device),
                  {ordinal, has_pools(), device.reaches_pageable_memory != 0}),
        ordinal_(ordinal),
        architecture_(device.architecture.data()) {}

  void check(std::span<const Reach> reaches, void* queue) override {
    // Streams 0, 1 and 2 stand for the default ones of the current device.
    if (device_pointer(queue) > 2 && api_.stream_get_device(queue) != ordinal_) {
      fail(Status::invalid_argument, "queue is {}, which is not a stream of {}: plan on the stream's device", queue,
           info().name);
    }
    StreamGpu::check(reaches, queue);
  }

  [[nodiscard]] const print::Dialect& dialect() const override { return print::hip; }
  [[nodiscard]] std::string toolchain() const override { return compiler_identity(api_.major, api_.library); }

 private:
  [[nodiscard]] std::shared_ptr<const streams::Binary> build(const std::string& source) const override {
    return streams::compile_once(architecture_, source,
                                 [&] { return hip::compile(source, architecture_, api_.major, api_.library); });
  }
  [[nodiscard]] std::shared_ptr<const Kernel> load_binary(
      const ir::Kernel& kernel, std::shared_ptr<const streams::Binary> binary) const override {
    return std::make_shared<const streams::LoadedKernel>(api_, handle(), kernel, std::move(binary));
  }

  [[nodiscard]] std::optional<Allocation> allocation_at(Pointer pointer) const override {
    Allocation allocation;
    if (api_.failed(api_.get_address_range(&allocation.start, &allocation.size, pointer))) return std::nullopt;
    return allocation;
  }
  // HIP has no safe way to ask whether the caller mapped it.
  [[nodiscard]] bool may_go_on(const Reach& reach) const override {
    const Pointer origin = device_pointer(pointer_to(reach.address));
    return allocation_at(origin + reach.first) && allocation_at(origin + reach.end - 1);
  }

  const Driver& api_ = driver();
  int ordinal_;
  std::string architecture_;
};

}  // namespace

std::vector<Found> find() {
  std::vector<Found> result(device_count());
  std::vector<int> units(result.size());
  for (int ordinal = 0; ordinal < std::ssize(result); ++ordinal) {
    const Properties device = properties_of(ordinal);
    result[ordinal] = {ordinal, device.integrated != 0 ? Found::Kind::integrated : Found::Kind::discrete};
    units[ordinal] = device.multiprocessors;
  }
  std::ranges::stable_sort(result, std::less(),
                           [&](const Found& found) { return std::pair(found.kind, -units[found.ordinal]); });
  return result;
}

void load_compiler() { compiler(driver().major, driver().library); }

std::shared_ptr<Gpu> open(int ordinal) { return std::make_shared<HipGpu>(ordinal, properties_of(ordinal)); }

std::shared_ptr<Gpu> wrap(int ordinal) {
  const int count = device_count();
  if (ordinal >= count) {
    fail(Status::no_device, "ordinal is {}, but the last HIP device is {}: check HIP_VISIBLE_DEVICES", ordinal,
         count - 1);
  }
  if (ordinal < 0) driver().check(driver().get_device(&ordinal), "asking for the current device");
  return open(ordinal);
}

}  // namespace loomfft::runtime::hip
