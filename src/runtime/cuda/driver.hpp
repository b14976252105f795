// The part of CUDA's driver API that we call. It is declared here so that building needs no toolkit; where there is
// one, a test compares the constants with its header.
#pragma once

#include "runtime/streams/driver.hpp"

namespace loomfft::runtime::cuda {

using streams::FunctionAttribute;
using streams::Handle;
using streams::Owned;
using streams::Pointer;
using streams::Result;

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

enum class PointerAttribute : int { memory_type = 2, range_start = 11, range_size = 12 };

struct LaunchAttribute {
  int id = 6;  // programmatic stream serialization
  alignas(8) std::array<int, 16> value{1};
};

struct LaunchConfig {
  std::array<unsigned, 3> groups;
  std::array<unsigned, 3> threads;
  unsigned shared_bytes;
  Handle stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

struct Driver : streams::Driver {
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
  Result (*context_get_device)(int*);
  Result (*context_pop)(Handle*);

  Result (*memory_retain_handle)(std::uint64_t*, void*);
  Result (*memory_release_handle)(std::uint64_t);
  Result (*pointer_get_attributes)(unsigned, const PointerAttribute*, void**, Pointer);
  Result (*function_set_attribute)(Handle, FunctionAttribute, int);
  // Null before CUDA 12.3, whose graphs are the first to keep a programmatic dependency as an edge.
  Result (*launch_with_attributes)(const LaunchConfig*, Handle, void**, void**);
};

// Loads and initialises the driver on first use. Throws, saying why, if there is none or it finds no GPU.
const Driver& driver();

inline void check(Result result, const char* doing) { driver().check(result, doing); }

}  // namespace loomfft::runtime::cuda
