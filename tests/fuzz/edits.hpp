// A fuzzer's bytes as edits to a valid request, so that most of it stays valid. Pointers and the sizes of lists' items
// stay true, since a library cannot check those. What is accepted runs, in buffers of exactly the size that it asks
// for.
#pragma once

#include <array>
#include <cmath>
#include <memory>

#include "fuzz/fuzz.hpp"

namespace loomfft::test {

// Each field of the first few is offered, and the rest have two elements.
constexpr int edited_axes = 4;

constexpr std::uint64_t most_run_bytes = 1 << 14;

template <class T>
T value_for(std::uint8_t code) {
  constexpr int small = 128;
  if (code < small) return static_cast<T>(code < 104 ? code : 103 - code);
  if constexpr (std::is_floating_point_v<T>) {
    constexpr std::array<T, 8> odd{NAN, INFINITY, -INFINITY, 1e308, 5e-324, 1.2, 1.5, -0.0};
    return code < small + odd.size() ? odd.at(code - small) : std::pow(10.0, (code - 200) / 4.0);
  } else {
    return static_cast<T>((std::uint64_t{1} << code / 2 % (8 * sizeof(T))) - code % 2);
  }
}

// An edit is two bytes: which of the fields that are offered, in turn, and a code for its value.
class Editor {
 public:
  explicit Editor(std::string_view bytes) : bytes_(bytes) {}

  template <class... Fields>
  void offer(Fields&... fields) {
    (edit(fields), ...);
  }

 private:
  template <class T>
  void edit(T& field) {
    for (std::size_t i = 0; i + 1 < bytes_.size(); i += 2) {
      if (static_cast<std::uint8_t>(bytes_[i]) % 128 == offered_) field = value_for<T>(bytes_[i + 1]);
    }
    ++offered_;
  }

  std::string_view bytes_;
  int offered_ = 0;
};

inline loom::Device device_for(Editor& editor) {
  int is_gpu = 0;
  editor.offer(is_gpu);
  return fresh_device(is_gpu == 1);
}

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

// The buffers of one launch. Each one's size may be edited, and the launch is told the truth about it.
class Room {
 public:
  Room(loom::Device device, Editor& editor) : device_(std::move(device)), editor_(editor) {}

  void* take(std::uint64_t bytes, std::uint64_t& told) {
    std::int8_t fewer = 0;
    editor_.offer(fewer);
    told = std::max<std::uint64_t>(bytes - fewer, 1);
    if (told > most_run_bytes) throw std::bad_alloc();
    return buffers_.emplace_back(device_, std::vector<char>(told, 60)).handle();
  }

 private:
  loom::Device device_;
  Editor& editor_;
  std::vector<loom::Buffer<char>> buffers_;
};

inline std::vector<std::string> no_edits() { return {"\x7f\x7f"}; }

}  // namespace loomfft::test
