#include "cpu/processor.hpp"

#include <fmt/core.h>
#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

#include <array>
#include <fstream>

#include "core/words.hpp"
#include "cpu/simd.hpp"
#include "cpu/threads.hpp"

namespace loomfft::cpu {
namespace {

std::string model() {
#ifdef __APPLE__
  std::array<char, 256> name{};
  std::size_t size = name.size() - 1;
  if (sysctlbyname("machdep.cpu.brand_string", name.data(), &size, nullptr, 0) == 0) return name.data();
#else
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
#endif
  return "processor";
}

}  // namespace

Limits limits() {
  // The tile is about a core's second-level cache.
  return {.worker = TileWorker::vector_loop,
          .units = core_count(),
          .tile_bytes = 1 << 20,
          .vector_bytes = vector_unit().bytes};
}

std::string description() {
  return fmt::format("{}, {}, {}", model(), how_many(core_count(), "thread"), vector_unit().name);
}

}  // namespace loomfft::cpu
