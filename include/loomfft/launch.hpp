// The buffers and the queue of one run of a plan. Include it through loomfft.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "device.hpp"

namespace loom {

// Holds what the launches in one Vulkan or Metal command buffer need, until that has finished.
class Recording {
 public:
  explicit Recording(const Device& device) : handle_(nullptr, loom_recording_release) {
    loom_recording* handle = nullptr;
    detail::check(loom_recording_create(device.handle(), &handle));
    handle_.reset(handle);
  }
  void reset() { detail::check(loom_recording_reset(handle())); }
  [[nodiscard]] loom_recording* handle() const noexcept { return handle_.get(); }

 private:
  std::unique_ptr<loom_recording, void (*)(loom_recording*)> handle_;
};

// The buffer of an extra array.
struct Operand {
  // NOLINTBEGIN(google-explicit-constructor): a launch lists buffers and handles as they are.
  Operand(const void* handle = nullptr, std::uint64_t first_byte = 0, std::uint64_t size_bytes = 0)
      : buffer(handle), offset(first_byte), bytes(size_bytes) {}
  // An empty buffer counts as one byte, since zero would mean unknown.
  template <class T>
  Operand(const Buffer<T>& whole) : Operand(whole.handle(), 0, std::max<std::uint64_t>(whole.size_bytes(), 1)) {}
  // NOLINTEND(google-explicit-constructor)

  const void* buffer;
  std::uint64_t offset;
  std::uint64_t bytes;
};

namespace detail {
// A list that holds its items within itself, so that a launch allocates nothing.
template <class T, std::size_t capacity>
class ShortList {
 public:
  ShortList() = default;
  ShortList(std::initializer_list<T> items) {
    for (const T& item : items) push_back(item);
  }
  ShortList(const std::vector<T>& items) {  // NOLINT(google-explicit-constructor)
    for (const T& item : items) push_back(item);
  }

  void push_back(const T& item) {
    if (size_ == capacity) {
      throw Error(StatusCode::invalid_argument, "a launch has more than " + std::to_string(capacity) +
                                                    " arrays or scalars: give one for each that the plan declared");
    }
    items_[size_++] = item;
  }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const T* data() const { return items_.data(); }
  [[nodiscard]] T& operator[](std::size_t i) { return items_[i]; }
  [[nodiscard]] const T& operator[](std::size_t i) const { return items_[i]; }

 private:
  std::array<T, capacity> items_{};
  std::size_t size_ = 0;
};
}  // namespace detail

struct Launch {
  const void* input = nullptr;
  std::uint64_t input_offset = 0;
  std::uint64_t input_bytes = 0;
  void* output = nullptr;
  std::uint64_t output_offset = 0;
  std::uint64_t output_bytes = 0;
  void* scratch = nullptr;
  std::uint64_t scratch_offset = 0;
  std::uint64_t scratch_bytes = 0;
  std::optional<std::int64_t> batch_count{};
  void* queue = nullptr;
  Recording* recording = nullptr;
  std::span<void* const> wait_events{};
  void** done_event = nullptr;
  const void* input_imaginary = nullptr;
  std::uint64_t input_imaginary_offset = 0;
  std::uint64_t input_imaginary_bytes = 0;
  void* output_imaginary = nullptr;
  std::uint64_t output_imaginary_offset = 0;
  std::uint64_t output_imaginary_bytes = 0;
  detail::ShortList<Operand, LOOM_MAX_EXTRA_ARRAYS> arrays{};
  detail::ShortList<double, LOOM_MAX_SCALARS> scalars{};
  int max_threads = 0;
};

namespace detail {
template <class Handle>
void launch_with(loom_status (*function)(Handle*, const loom_launch*), std::type_identity_t<Handle>* handle,
                 const Launch& launch) {
  loom_launch plain{};
  plain.size = sizeof plain;
  plain.input = launch.input;
  plain.input_offset = launch.input_offset;
  plain.input_bytes = launch.input_bytes;
  plain.output = launch.output;
  plain.output_offset = launch.output_offset;
  plain.output_bytes = launch.output_bytes;
  plain.scratch = launch.scratch;
  plain.scratch_offset = launch.scratch_offset;
  plain.scratch_bytes = launch.scratch_bytes;
  plain.batch_count = launch.batch_count ? &*launch.batch_count : nullptr;
  plain.queue = launch.queue;
  plain.recording = launch.recording != nullptr ? launch.recording->handle() : nullptr;
  plain.wait_events = launch.wait_events.data();
  plain.wait_count = launch.wait_events.size();
  plain.done_event = launch.done_event;
  plain.input_imaginary = launch.input_imaginary;
  plain.input_imaginary_offset = launch.input_imaginary_offset;
  plain.input_imaginary_bytes = launch.input_imaginary_bytes;
  plain.output_imaginary = launch.output_imaginary;
  plain.output_imaginary_offset = launch.output_imaginary_offset;
  plain.output_imaginary_bytes = launch.output_imaginary_bytes;
  std::array<loom_operand, LOOM_MAX_EXTRA_ARRAYS> arrays{};
  for (std::size_t i = 0; i < launch.arrays.size(); ++i) {
    arrays[i] = {launch.arrays[i].buffer, launch.arrays[i].offset, launch.arrays[i].bytes};
  }
  plain.arrays = arrays.data();
  plain.array_count = static_cast<std::int32_t>(launch.arrays.size());
  plain.scalars = launch.scalars.data();
  plain.scalar_count = static_cast<std::int32_t>(launch.scalars.size());
  plain.max_threads = launch.max_threads;
  check(function(handle, &plain));
}
}  // namespace detail

}  // namespace loom
