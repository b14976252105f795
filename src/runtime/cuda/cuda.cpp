#include "runtime/cuda/cuda.hpp"

#include <algorithm>
#include <array>

#include "runtime/cuda/compiler.hpp"
#include "runtime/cuda/kernel.hpp"
#include "runtime/streams/gpu.hpp"

namespace loomfft::runtime::cuda {
namespace {

using enum DeviceAttribute;

int attribute(int device, DeviceAttribute which) {
  int value = 0;
  check(driver().device_get_attribute(&value, which, device), "asking for a device's limits");
  return value;
}

// A copy reaches about nine tenths of the peak.
double bytes_per_second(int device) {
  return 0.9 * 2 * 1e3 * attribute(device, memory_clock_khz) * attribute(device, memory_bus_bits) / 8;
}

int architecture_of(int device) { return 10 * attribute(device, major) + attribute(device, minor); }

Limits limits_of(int device) {
  Limits limits{.units = attribute(device, multiprocessors),
                .tile_bytes = attribute(device, shared_per_block_opt_in),
                .subgroup = attribute(device, warp_size),
                .max_threads = attribute(device, max_threads_per_block),
                .max_groups = attribute(device, max_grid_x),
                .threads_per_unit = attribute(device, max_threads_per_multiprocessor),
                .groups_per_unit = attribute(device, max_blocks_per_multiprocessor),
                .shared_per_unit = attribute(device, shared_per_multiprocessor),
                .shared_overhead = attribute(device, reserved_shared_per_block),
                .registers_per_unit = attribute(device, registers_per_multiprocessor),
                .cache_bytes = std::max(attribute(device, cache_bytes), 1)};
  const int architecture = architecture_of(device);
  limits.rounds_to_bf16 = architecture >= 80;
  limits.accumulates_fp32 = true;
  limits.accumulates_fp64 = architecture >= 60;
  limits.has_streaming = true;
  limits.chains_groups = architecture >= 70;
  limits.fp32_per_cycle = architecture == 60 || (architecture >= 70 && architecture <= 80) ? 64 : 128;
  limits.fp64_per_cycle = limits.fp32_per_cycle / std::max(attribute(device, fp32_per_fp64), 1);
  const double share = bytes_per_second(device) / limits.units / (1e3 * attribute(device, clock_khz));
  if (share > 0 && share < 1e3) limits.bytes_per_cycle = share;  // integrated GPUs may not know their clocks
  return limits;
}

int device_of(Handle context) {
  const streams::Scope scope(driver(), context);
  int device = 0;
  check(driver().context_get_device(&device), "asking for a context's device");
  return device;
}

DeviceInfo info_of(Handle context, int device) {
  const Driver& api = driver();
  const streams::Scope scope(api, context);
  std::array<char, 256> model{};
  std::size_t memory = 0;
  check(api.device_get_name(model.data(), model.size(), device), "asking for a device's name");
  check(api.device_total_memory(&memory, device), "asking for a device's memory");
  return {fmt::format("cuda:{}", device),
          fmt::format("{}, sm_{}, driver for CUDA {}.{}", model.data(), architecture_of(device), api.version / 1000,
                      api.version % 1000 / 10),
          static_cast<std::int64_t>(memory),
          {.context = context},
          limits_of(device)};
}

class CudaGpu final : public streams::StreamGpu {
 public:
  explicit CudaGpu(const Owned& context) : CudaGpu(context, device_of(context.get())) {}

  [[nodiscard]] const print::Dialect& dialect() const override { return print::cuda; }
  [[nodiscard]] std::string toolchain() const override { return compiler_identity(api_.version / 1000); }

 private:
  CudaGpu(const Owned& context, int device)
      : StreamGpu(driver(), context, info_of(context.get(), device),
                  {device, attribute(device, has_memory_pools) != 0, attribute(device, reaches_pageable_memory) != 0}),
        architecture_(architecture_of(device)) {}

  [[nodiscard]] std::shared_ptr<const Binary> build(const std::string& source) const override {
    return streams::compile_once(fmt::format("sm_{}", architecture_), source,
                                 [&] { return cuda::compile(source, architecture_, api_.version / 1000); });
  }
  [[nodiscard]] std::shared_ptr<const Kernel> load_binary(const ir::Kernel& kernel,
                                                          std::shared_ptr<const Binary> binary) const override {
    return load_kernel(handle(), kernel, std::move(binary));
  }

  [[nodiscard]] std::optional<Allocation> allocation_at(Pointer pointer) const override {
    unsigned type = 0;
    Allocation allocation;
    static constexpr std::array which{PointerAttribute::memory_type, PointerAttribute::range_start,
                                      PointerAttribute::range_size};
    std::array<void*, 3> values{&type, &allocation.start, &allocation.size};
    cuda::check(api_.pointer_get_attributes(which.size(), which.data(), values.data(), pointer),
                "looking at a pointer");
    return type != 0 ? std::optional(allocation) : std::nullopt;
  }
  [[nodiscard]] bool may_go_on(const Reach& reach) const override {
    std::uint64_t mapping = 0;
    if (api_.failed(api_.memory_retain_handle(&mapping, pointer_to(reach.address)))) return false;
    api_.memory_release_handle(mapping);
    return true;
  }

  const Driver& api_ = driver();
  int architecture_;
};

}  // namespace

std::vector<Found> find() {
  int count = 0;
  check(driver().device_get_count(&count), "counting devices");
  if (count == 0) fail(Status::no_device, "the CUDA driver finds no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES");
  std::vector<Found> result;
  result.reserve(count);
  // An integrated one counts as discrete too, since no other back end would serve it better.
  for (int ordinal = 0; ordinal < count; ++ordinal) result.push_back({ordinal, Found::Kind::discrete});
  std::ranges::stable_sort(result, std::greater(), [](const Found& found) { return bytes_per_second(found.ordinal); });
  return result;
}

void load_compiler() { compiler(driver().version / 1000); }

std::shared_ptr<Gpu> open(int ordinal) {
  int device = 0;
  Handle context = nullptr;
  check(driver().device_get(&device, ordinal), "finding a device");
  check(driver().primary_context_retain(&context, device), "starting a device");
  return std::make_shared<CudaGpu>(Owned(context, [device](Handle) { driver().primary_context_release(device); }));
}

std::shared_ptr<Gpu> wrap(void* context) {
  if (context == nullptr) check(driver().context_get_current(&context), "asking for the current context");
  if (context == nullptr) {
    fail(Status::invalid_argument,
         "context is null and this thread has no current CUDA context: call cudaSetDevice first, or open \"cuda\"");
  }
  return std::make_shared<CudaGpu>(Owned(context, [](Handle) {}));
}

}  // namespace loomfft::runtime::cuda
