// The part of HIP's runtime that we call. It is declared here so that building needs no ROCm; a test compares it with
// the real headers.
#pragma once

#include <vector>

#include "runtime/streams/driver.hpp"

namespace loomfft::runtime::hip {

using streams::Handle;
using streams::Pointer;
using streams::Result;

// ROCm 5's hipDeviceProp_t. Later versions lay theirs out differently, but still fill this one as hipDeviceProp_tR0000.
// So one layout serves them all, and no attribute's number is needed.
struct Properties {
  std::array<char, 256> name;
  std::size_t memory_bytes;
  std::size_t shared_per_block;
  std::array<int, 2> unused_0;
  int max_threads;
  std::array<int, 3> max_threads_along;
  std::array<int, 3> max_blocks_along;
  std::array<int, 7> unused_1;
  int multiprocessors;
  int cache_bytes;
  int threads_per_multiprocessor;
  std::array<int, 12> unused_2;
  std::array<char, 256> architecture;  // such as "gfx90a:sramecc+:xnack-"
  int integrated;
  std::array<int, 32> unused_3;
  int reaches_pageable_memory;
  int unused_4;
};

// HIP has no contexts, only a current device. A context here is a device's number plus one.
inline Handle context_of(int ordinal) { return streams::plain_pointer(ordinal + 1); }

struct Driver : streams::Driver {
  std::string library;  // as it was loaded
  int major;
  int minor;

  const char* (*get_error_name)(Result);
  Result (*get_device_count)(int*);
  Result (*get_device)(int*);
  Result (*set_device)(int);
  Result (*get_properties)(Properties*, int);
  Result (*get_address_range)(Pointer*, std::size_t*, Pointer);
  int (*stream_get_device)(Handle);
};

// Loads the runtime on first use: the one that LOOMFFT_HIP names, else the one that the process already has, else the
// newest. Throws, saying why, if there is none.
const Driver& driver();

// Where to look for one of ROCm's libraries, such as "hiprtc". Versions fall from `newest`.
std::vector<std::string> rocm_paths(const std::string& library, int newest);

inline constexpr int newest_rocm = 7;

}  // namespace loomfft::runtime::hip
