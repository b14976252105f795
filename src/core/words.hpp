// Phrases for descriptions and messages.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

namespace loomfft {

// Such as "1 thread" or "2 threads".
inline std::string how_many(std::int64_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace loomfft
