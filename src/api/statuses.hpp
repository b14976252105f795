// The edge between C and C++: statuses for exceptions, and structs that may be older or newer than the library.
#pragma once

#include <cstdint>

#include "core/error.hpp"
#include "loomfft.h"

namespace loomfft::api {

// Call it in a catch block. It keeps the message for loom_last_error.
loom_status status_of_exception() noexcept;

template <class Body>
loom_status guarded(const Body& body) noexcept {
  try {
    body();
    return LOOM_SUCCESS;
  } catch (...) {
    return status_of_exception();
  }
}

template <class T>
T& require(T* pointer, const char* name) {
  if (pointer == nullptr) fail(Status::invalid_argument, "{} is null: pass a valid pointer", name);
  return *pointer;
}

// Sizes and offsets become signed, with room to add them.
std::int64_t read_bytes(std::uint64_t bytes, const char* name);

// Throws unless a struct of `size` bytes has all the `known` bytes of this release, and leaves any later ones zero.
void check_size(const void* bytes, std::size_t size, std::size_t known, const char* name);

// Of a struct that the library is about to fill in.
template <class Struct>
std::size_t read_size(const Struct* pointer, const char* name) {
  check_size(pointer, require(pointer, name).size, sizeof(Struct), name);
  return pointer->size;
}

inline void check_reserved(std::int32_t reserved, const char* name) {
  if (reserved != 0) fail(Status::invalid_argument, "{}.reserved is {}: leave it zero", name, reserved);
}

template <class Struct>
const Struct& read_struct(const Struct* pointer, const char* name) {
  read_size(pointer, name);
  if constexpr (requires { pointer->reserved; }) check_reserved(pointer->reserved, name);
  return *pointer;
}

}  // namespace loomfft::api
