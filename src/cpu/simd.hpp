// The SIMD loops, compiled for several instruction sets. The best that the processor has is chosen at run time.
#pragma once

#include <cstdint>

#include "cpu/tile_code.hpp"

namespace loomfft::cpu {

struct VectorUnit {
  int bytes;
  const char* name;
};
VectorUnit vector_unit();

struct Operands {
  const void* source;
  void* target;
  const void* tables;
  std::int64_t batch_count;
};

// `workspace` holds two vectors for each of the code's positions, and is aligned for them.
void run_tile(const TileCode& code, const Operands& operands, const GridIndex& tile, void* workspace);

}  // namespace loomfft::cpu
