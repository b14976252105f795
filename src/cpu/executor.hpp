// Runs a pass on the CPU: tiles are shared out among threads, and each is worked through with SIMD loops.
#pragma once

#include <string>

#include "core/limits.hpp"
#include "cpu/simd.hpp"

namespace loomfft::cpu {

// Of this processor.
Limits limits();
std::string description();

class PassExecutor {
 public:
  // Adds the constants that it reads to `tables`.
  PassExecutor(const plan::Schedule& schedule, Precision precision, algebra::TableSet& tables);

  void run(const Operands& operands) const;

 private:
  void run_tiles(const Operands& operands, std::int64_t begin, std::int64_t end) const;

  plan::Schedule schedule_;
  TileCode code_;
};

}  // namespace loomfft::cpu
