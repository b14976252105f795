// The C++ interface to the cache folder, tuning, export and import, over loomfft_planning.h, which documents the
// meaning of each argument.
#pragma once

#include <cstddef>

#include "loomfft_convolution.hpp"
#include "loomfft_planning.h"

namespace loom {

enum class Measuring : loom_measuring {
  never = LOOM_MEASURE_NEVER,
  untuned = LOOM_MEASURE_UNTUNED,
  always = LOOM_MEASURE_ALWAYS,
};

// A path that is left out has its default, and an empty one means none.
struct Planning {
  std::optional<std::string> cache_folder{};
  std::uint64_t cache_bytes = 0;
  std::optional<std::string> tuning_file{};
  Measuring measuring = Measuring::never;
  int candidates = 0;
};

// The same device, whose plans and convolutions are made in this way.
inline Device with_planning(const Device& device, const Planning& planning) {
  loom_planning plain{};
  plain.size = sizeof plain;
  plain.cache_folder = planning.cache_folder ? planning.cache_folder->c_str() : nullptr;
  plain.cache_bytes = planning.cache_bytes;
  plain.tuning_file = planning.tuning_file ? planning.tuning_file->c_str() : nullptr;
  plain.measuring = static_cast<loom_measuring>(planning.measuring);
  plain.candidates = planning.candidates;
  loom_device* handle = nullptr;
  detail::check(loom_device_with_planning(device.handle(), &plain, &handle));
  return Device::adopt(handle);
}

namespace detail {
template <class Handle>
loom_plan_info info_by(loom_status (*get)(const Handle*, loom_plan_info*), const Handle* handle) {
  loom_plan_info info{};
  info.size = sizeof info;
  check(get(handle, &info));
  return info;
}

template <class Handle>
std::vector<std::byte> exported_by(loom_status (*write)(const Handle*, void**, std::uint64_t*), const Handle* handle) {
  void* data = nullptr;
  std::uint64_t bytes = 0;
  check(write(handle, &data, &bytes));
  const std::unique_ptr<std::byte, void (*)(void*)> owner(static_cast<std::byte*>(data), loom_export_free);
  return {owner.get(), owner.get() + bytes};
}
}  // namespace detail

inline loom_plan_info info_of(const Plan& plan) { return detail::info_by(loom_plan_get_info, plan.handle()); }
inline loom_plan_info info_of(const Convolution& convolution) {
  return detail::info_by(loom_convolution_get_info, convolution.handle());
}

inline std::vector<std::byte> export_plan(const Plan& plan) {
  return detail::exported_by(loom_plan_export, plan.handle());
}
inline Plan import_plan(const Device& device, std::span<const std::byte> bytes) {
  loom_plan* handle = nullptr;
  detail::check(loom_plan_import(device.handle(), bytes.data(), bytes.size(), &handle));
  return {detail::Adopt(), handle, detail::info_by(loom_plan_get_info, handle).placement};
}

// The filter is left out: set it after importing.
inline std::vector<std::byte> export_convolution(const Convolution& convolution) {
  return detail::exported_by(loom_convolution_export, convolution.handle());
}
inline Convolution import_convolution(const Device& device, std::span<const std::byte> bytes) {
  loom_convolution* handle = nullptr;
  detail::check(loom_convolution_import(device.handle(), bytes.data(), bytes.size(), &handle));
  const loom_plan_info info = detail::info_by(loom_convolution_get_info, handle);
  return {detail::Adopt(), handle, info.placement, info.needs_filter != 0};
}

inline std::vector<std::byte> export_kernels(const Device& device) {
  return detail::exported_by(loom_device_export_kernels, device.handle());
}
// Returns how many suit the device.
inline std::uint64_t import_kernels(const Device& device, std::span<const std::byte> bytes) {
  std::uint64_t count = 0;
  detail::check(loom_device_import_kernels(device.handle(), bytes.data(), bytes.size(), &count));
  return count;
}

}  // namespace loom
