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
using streams::Scope;

int device_count() {
  int count = 0;
  const Result result = driver().get_device_count(&count);
  if (result == 0 && count > 0) return count;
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
  limits.chains_groups = driver().major >= 6;  // earlier versions cannot lend scratch in a capture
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

class HipGpu final : public streams::StreamGpu {
 public:
  HipGpu(int ordinal, const Properties& device)
      : StreamGpu(driver(), streams::Owned(context_of(ordinal), [](Handle) {}), info_of(ordinal, device)),
        ordinal_(ordinal),
        architecture_(device.architecture.data()),
        reaches_pageable_(device.reaches_pageable_memory != 0) {
    const Scope scope(api_, handle());
    try {
      make_pool(ordinal);
    } catch (const Error&) {
      forget_error();
      go_without_pool();
    }
  }

  // A bad access would end the process, so whatever the runtime knows of a pointer is checked first.
  void check(std::span<const Reach> reaches, void* queue) override {
    const Scope scope(api_, handle());
    // Streams 0, 1 and 2 stand for the default ones of the current device.
    if (device_pointer(queue) > 2 && api_.stream_get_device(queue) != ordinal_) {
      fail(Status::invalid_argument, "queue is {}, which is not a stream of {}: plan on the stream's device", queue,
           info().name);
    }
    const bool capturing = is_capturing(queue);
    for (const Reach& reach : reaches) {
      check_alignment(reach, reach.alignment());
      if (!capturing) check_allocated(reach);  // a graph's own memory exists only when it runs
    }
  }

  [[nodiscard]] const print::Dialect& dialect() const override { return print::hip; }
  [[nodiscard]] std::string toolchain() const override { return compiler_identity(api_.major, api_.library); }

 private:
  struct Range {
    Pointer start = 0;
    std::size_t size = 0;
  };

  [[nodiscard]] std::shared_ptr<const streams::Binary> build(const std::string& source) const override {
    return streams::compile_once(architecture_, source,
                                 [&] { return hip::compile(source, architecture_, api_.major, api_.library); });
  }
  [[nodiscard]] std::shared_ptr<const Kernel> load_binary(
      const ir::Kernel& kernel, std::shared_ptr<const streams::Binary> binary) const override {
    return std::make_shared<const streams::LoadedKernel>(api_, handle(), kernel, std::move(binary));
  }

  // Early versions would allocate at once, and leave the graph with memory that has been freed.
  void check_borrowing(Handle stream) const override {
    if (api_.major >= 6 || !is_capturing(stream)) return;
    fail(Status::unsupported, "scratch is null in a graph capture, which needs ROCm 6: pass scratch, or update ROCm");
  }

  // Keeps a failure that we expect from the caller's next hipGetLastError.
  void forget_error() const { api_.get_last_error(); }

  [[nodiscard]] std::optional<Range> allocation_at(Pointer pointer) const {
    Range range;
    if (api_.get_address_range(&range.start, &range.size, pointer) == 0) return range;
    forget_error();
    return std::nullopt;
  }

  void check_allocated(const Reach& reach) const {
    const Pointer origin = device_pointer(pointer_to(reach.address));
    const std::optional<Range> range = allocation_at(origin);
    if (!range && !reaches_pageable_) {
      fail(Status::invalid_argument,
           "{} is at {}, which is not memory that {} can reach: copy the data to the device, or choose the device "
           "\"cpu\"",
           reach.name, streams::plain_pointer(origin), info().name);
    }
    if (!range) return;
    const auto first = static_cast<std::int64_t>(origin - range->start) + reach.first;
    const auto end = static_cast<std::int64_t>(origin - range->start) + reach.end;
    if (first >= 0 && end <= static_cast<std::int64_t>(range->size)) return;
    // Memory that the caller mapped itself may go on in the next range, and HIP has no safe way to ask whether it did.
    if (allocation_at(origin + reach.first) && allocation_at(origin + reach.end - 1)) return;
    fail(Status::invalid_argument,
         "{} needs bytes {} to {} of an allocation that has {}: allocate more, or check the strides", reach.name, first,
         end, range->size);
  }

  const Driver& api_ = driver();
  int ordinal_;
  std::string architecture_;
  bool reaches_pageable_;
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
