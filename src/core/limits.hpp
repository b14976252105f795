// What a device can do. The planner and the kernel generator see this, and never which API is behind it.
#pragma once

#include <cstdint>

namespace loomfft {

// How a device works through a tile: with a group of threads around shared memory, or with one thread's SIMD lanes.
enum class TileWorker { work_group, vector_loop };

struct Limits {
  TileWorker worker = TileWorker::work_group;
  int units = 1;                // multiprocessors, or cores
  std::int64_t tile_bytes = 0;  // the shared memory of one work group, or the cache that one thread should stay in
  int max_radix = 64;           // longer butterflies are not generated, so larger primes take another algorithm

  // Work groups.
  int subgroup = 32;
  int max_threads = 1024;
  std::int64_t max_groups = 65535;  // in one launch
  bool has_shuffles = true;         // among `subgroup` neighbouring threads, which must be a power of two
  bool has_fp64 = true;
  bool has_int64 = true;
  bool has_narrow_storage = true;  // buffers of 8-bit and 16-bit integers
  bool fuses_fma = true;           // whether an fma is sure to round only once
  bool converts_fp16 = true;       // to and from fp32, sure to round to nearest even and to keep subnormals
  bool rounds_to_bf16 = false;     // likewise
  bool accumulates_fp32 = false;   // with one atomic instruction, in device memory
  bool accumulates_fp64 = false;
  // Whether a work group may wait for another: those that have started are sure to make progress, counters order their
  // accesses to device memory, and scratch for the counters can be borrowed without waiting.
  bool chains_groups = false;
  bool has_streaming = false;  // whether loads and stores can ask the last-level cache to give their lines up first
  int max_slices = 4;          // a tile in registers may pass through shared memory in 1, 2 or 4 slices
  double shared_slowness = 1;  // what shared memory costs, over what a shuffle of as many bytes does
  int longest_unshared = 0;    // transforms up to this length keep out of shared memory if they can
  int threads_per_unit = 2048;
  int groups_per_unit = 32;
  std::int64_t shared_per_unit = 0;
  int shared_overhead = 0;                   // bytes that the driver adds to each work group
  std::int64_t cache_beside_shared = 22000;  // of the first level, when shared memory is full
  int banks = 32;                            // of four bytes each
  int registers_per_unit = 65536;
  int max_registers = 255;       // of one thread, four bytes each
  bool bounds_registers = true;  // whether the compiler keeps to the registers that leave room for several groups
  double fp32_per_cycle = 128;   // instructions of one unit
  double fp64_per_cycle = 64;
  double launch_cycles = 3000;         // from one kernel to the next
  double bytes_per_cycle = 13;         // one unit's share of the memory's bandwidth
  std::int64_t cache_bytes = 4 << 20;  // the last level, which all units share
  double cache_bytes_per_cycle = 24;   // between it and one unit

  // Vector loops.
  int vector_bytes = 16;
};

}  // namespace loomfft
