// A sanitizer defines every form of operator new by itself, so none can be left to call another.
#include "faults/heap.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

using loomfft::test::Exempt;
using loomfft::test::heap;
using std::align_val_t;
using std::nothrow_t;
using std::size_t;

void* take(size_t bytes, align_val_t alignment = {}) noexcept {
  if (bytes > heap.largest_block || (Exempt::depth == 0 && heap.fuse.blows())) return nullptr;
  void* memory = nullptr;
  const size_t multiple = std::max(static_cast<size_t>(alignment), alignof(std::max_align_t));
  if (posix_memalign(&memory, multiple, std::max<size_t>(bytes, 1)) != 0) return nullptr;
  ++heap.allocations;
  ++heap.live_blocks;
  return memory;
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

void give(void* memory) noexcept {
  if (memory != nullptr) --heap.live_blocks;
  std::free(memory);
}

}  // namespace

void* operator new(size_t bytes) { return or_throw(take(bytes)); }
void* operator new(size_t bytes, align_val_t alignment) { return or_throw(take(bytes, alignment)); }
void* operator new(size_t bytes, const nothrow_t& /*tag*/) noexcept { return take(bytes); }
void* operator new(size_t bytes, align_val_t alignment, const nothrow_t& /*tag*/) noexcept {
  return take(bytes, alignment);
}
// Clang 14 does not declare the sized forms, so they would be hidden from shared libraries.
#pragma GCC visibility push(default)
void operator delete(void* memory) noexcept { give(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { give(memory); }
void operator delete(void* memory, align_val_t /*alignment*/) noexcept { give(memory); }
void operator delete(void* memory, size_t /*bytes*/, align_val_t /*alignment*/) noexcept { give(memory); }
#pragma GCC visibility pop
