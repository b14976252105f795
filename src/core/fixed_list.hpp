// A list for the path of a launch. It allocates nothing, and it leaves its unused room as it is, since clearing that
// would take longer than filling the rest.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <new>
#include <type_traits>

#include "core/error.hpp"

namespace loomfft {

template <class T, std::size_t capacity>
class FixedList {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  FixedList() {}  // NOLINT(modernize-use-equals-default): with that, `{}` would clear it
  FixedList(std::initializer_list<T> items) { add(items); }

  T& push_back(const T& item) {
    ensure(size_ < capacity, "a fixed list has room");
    return *new (&bytes_[size_++ * sizeof(T)]) T(item);
  }
  FixedList& add(std::initializer_list<T> items, bool is_wanted = true) {
    for (const T& item : items) {
      if (is_wanted) push_back(item);
    }
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  T* begin() { return reinterpret_cast<T*>(bytes_.data()); }
  T* end() { return begin() + size_; }
  [[nodiscard]] const T* begin() const { return reinterpret_cast<const T*>(bytes_.data()); }
  [[nodiscard]] const T* end() const { return begin() + size_; }
  T& operator[](std::size_t i) { return begin()[i]; }

 private:
  alignas(T) std::array<std::byte, capacity * sizeof(T)> bytes_;
  std::size_t size_ = 0;
};

}  // namespace loomfft
