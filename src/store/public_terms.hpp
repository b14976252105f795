// Between the library's own terms and those of the public interface.
#pragma once

#include <type_traits>

#include "core/precision.hpp"
#include "loomfft.hpp"

namespace loomfft::store {

// The public enums are in the same order, after their default.
constexpr loom::Storage to_public(Storage storage) { return loom::Storage{static_cast<int>(storage) + 1}; }
constexpr loom::Layout to_public(Layout layout) { return loom::Layout{static_cast<int>(layout) + 1}; }
static_assert(to_public(Storage::int16) == loom::Storage::int16 && to_public(Layout::split) == loom::Layout::split);

// Not for the default.
constexpr Storage from_public(loom::Storage storage) { return static_cast<Storage>(static_cast<int>(storage) - 1); }
constexpr Layout from_public(loom::Layout layout) { return static_cast<Layout>(static_cast<int>(layout) - 1); }

// The structs of a caller's list are as far apart as the first one's size says.
template <class Struct>
Struct& item_of(Struct* items, std::size_t i) {
  using Byte = std::conditional_t<std::is_const_v<Struct>, const char, char>;
  return *reinterpret_cast<Struct*>(reinterpret_cast<Byte*>(items) + i * items->size);
}

}  // namespace loomfft::store
