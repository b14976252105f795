// The libraries that the benchmark can time on a device.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bench/library.hpp"
#include "loomfft.hpp"

namespace loomfft::bench {

using Libraries = std::vector<std::unique_ptr<Library>>;

// Makes the launches of one of loomfft's plans.
class Launcher {
 public:
  Launcher(const loom::Device& device, std::uint64_t scratch_bytes)
      : scratch_bytes_(scratch_bytes), recording_(device) {}

  [[nodiscard]] std::int64_t scratch_bytes() const { return static_cast<std::int64_t>(scratch_bytes_); }

  [[nodiscard]] loom::Launch launch_of(const Buffers& buffers, void* queue) {
    return {.input = buffers.input,
            .output = buffers.output,
            .scratch = scratch_bytes_ > 0 ? buffers.scratch : nullptr,
            .scratch_bytes = scratch_bytes_,
            .queue = queue,
            .recording = queue != nullptr ? &recording_ : nullptr};
  }

 private:
  std::uint64_t scratch_bytes_;
  loom::Recording recording_;
};

// A job of one leg, as loomfft and the reference take it.
loom::Problem problem_of(const Job& job);

// loomfft, through its public interface.
std::unique_ptr<Library> own_library(const loom::Device& device);

// The peers whose modules lie beside this program, or in the installation's library folder. For each peer that could
// run on this device but is absent, `notes` gains the reason.
Libraries load_peers(const loom::Device& device, std::vector<std::string>& notes);

}  // namespace loomfft::bench
