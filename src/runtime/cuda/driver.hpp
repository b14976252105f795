// The part of CUDA's driver API that we call. It is declared here so that building needs no toolkit; where there is
// one, a test compares the constants with its header.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace loomfft::runtime::cuda {

using Result = int;
using Handle = void*;  // a context, stream, module, function, pool, event or graph
using Pointer = std::uint64_t;

inline Pointer device_pointer(const void* pointer) { return reinterpret_cast<Pointer>(pointer); }
inline void* plain_pointer(Pointer pointer) { return reinterpret_cast<void*>(pointer); }  // NOLINT(*-no-int-to-ptr)

inline constexpr Result out_of_memory = 2;
inline constexpr unsigned non_blocking_stream = 1;
inline constexpr int relaxed_capture = 2;
inline constexpr int pool_release_threshold = 4;

enum class DeviceAttribute : int {
  max_threads_per_block = 1,
  max_grid_x = 5,
  warp_size = 10,
  clock_khz = 13,
  multiprocessors = 16,
  memory_clock_khz = 36,
  memory_bus_bits = 37,
  cache_bytes = 38,
  max_threads_per_multiprocessor = 39,
  major = 75,
  minor = 76,
  shared_per_multiprocessor = 81,
  registers_per_multiprocessor = 82,
  fp32_per_fp64 = 87,
  reaches_pageable_memory = 88,
  shared_per_block_opt_in = 97,
  max_blocks_per_multiprocessor = 106,
  reserved_shared_per_block = 111,
  has_memory_pools = 115,
};

enum class FunctionAttribute : int { max_threads = 0, max_dynamic_shared = 8 };
enum class PointerAttribute : int { memory_type = 2, range_start = 11, range_size = 12 };

struct PoolProperties {
  int allocation_type = 1;  // pinned
  int handle_types = 0;
  int location_type = 1;  // a device
  int device = 0;
  std::array<std::uint64_t, 9> reserved{};
};

struct Driver {
  int version;  // 1000 major + 10 minor

  Result (*get_error_name)(Result, const char**);
  Result (*get_error_string)(Result, const char**);

  Result (*device_get_count)(int*);
  Result (*device_get)(int*, int);
  Result (*device_get_name)(char*, int, int);
  Result (*device_get_attribute)(int*, DeviceAttribute, int);
  Result (*device_total_memory)(std::size_t*, int);

  Result (*primary_context_retain)(Handle*, int);
  Result (*primary_context_release)(int);
  Result (*context_get_current)(Handle*);
  Result (*context_get_device)(int*);
  Result (*context_push)(Handle);
  Result (*context_pop)(Handle*);

  Result (*memory_allocate)(Pointer*, std::size_t);
  Result (*memory_free)(Pointer);
  Result (*memory_get_info)(std::size_t*, std::size_t*);
  Result (*memory_retain_handle)(std::uint64_t*, void*);
  Result (*memory_release_handle)(std::uint64_t);
  Result (*copy_to_device)(Pointer, const void*, std::size_t, Handle);
  Result (*copy_to_host)(void*, Pointer, std::size_t, Handle);
  Result (*pointer_get_attributes)(unsigned, const PointerAttribute*, void**, Pointer);

  Result (*pool_create)(Handle*, const PoolProperties*);
  Result (*pool_destroy)(Handle);
  Result (*pool_set_attribute)(Handle, int, void*);
  Result (*pool_allocate)(Pointer*, std::size_t, Handle, Handle);
  Result (*pool_free)(Pointer, Handle);

  Result (*module_load)(Handle*, const void*);
  Result (*module_unload)(Handle);
  Result (*module_get_function)(Handle*, Handle, const char*);
  Result (*function_get_attribute)(int*, FunctionAttribute, Handle);
  Result (*function_set_attribute)(Handle, FunctionAttribute, int);
  Result (*launch)(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**,
                   void**);

  Result (*stream_create)(Handle*, unsigned);
  Result (*stream_destroy)(Handle);
  Result (*stream_synchronize)(Handle);
  Result (*stream_is_capturing)(Handle, int*);
  Result (*exchange_capture_mode)(int*);
  Result (*begin_capture)(Handle, int);
  Result (*end_capture)(Handle, Handle*);
  Result (*graph_instantiate)(Handle*, Handle, unsigned long long);
  Result (*graph_launch)(Handle, Handle);
  Result (*graph_destroy)(Handle);
  Result (*graph_exec_destroy)(Handle);
  Result (*event_create)(Handle*, unsigned);
  Result (*event_destroy)(Handle);
  Result (*event_record)(Handle, Handle);
  Result (*event_elapsed)(float*, Handle, Handle);
};

// Loads and initialises the driver on first use. Throws, saying why, if there is none or it finds no GPU.
const Driver& driver();

// Throws unless the result is success.
void check(Result result, const char* doing);

// Makes a context current, and restores the caller's. Meanwhile this thread's calls do not disturb a graph capture on
// another stream.
class Scope {
 public:
  explicit Scope(Handle context);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  bool pushed_ = false;
  int capture_mode_ = relaxed_capture;
};

// For destructors. If the context is already gone, as it may be at exit, so is everything that was in it.
template <class Release>
void release_in(Handle context, const Release& release) noexcept {
  try {
    const Scope scope(context);
    release();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

// Owns a handle of a context.
using Owned = std::shared_ptr<void>;
inline Owned own(Handle context, Handle handle, Result (*destroy)(Handle)) {
  return {handle, [=](Handle owned) { release_in(context, [&] { destroy(owned); }); }};
}

}  // namespace loomfft::runtime::cuda
