// The caller's buffers, and the checks that every kind of launch makes of them.
#pragma once

#include "runtime/device.hpp"

namespace loomfft::exec {

// Its size is zero if unknown.
struct Operand {
  runtime::Address address{};
  std::int64_t bytes = 0;
};

// Elements [first, end) of an operand. Throws if it is null, or known not to hold them.
runtime::Reach checked_reach(const char* name, const Operand& operand, std::int64_t first, std::int64_t end,
                             int element_bytes);

// Scratch that the caller gave. Throws if it has fewer than `bytes`.
runtime::Reach checked_scratch(const Operand& scratch, std::int64_t bytes, int element_bytes);

// For arrays without gaps.
void check_apart(const runtime::Device& device, const runtime::Reach& written, const runtime::Reach& other,
                 const char* remedy);

}  // namespace loomfft::exec
