// What the benchmark asks of an FFT library. The peers' modules implement it too, so it needs nothing to be linked.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "bench/fused_job.hpp"
#include "loomfft.h"

namespace loomfft::bench {

struct Buffers {
  void* input = nullptr;
  void* output = nullptr;
  void* scratch = nullptr;
  void* operand = nullptr;  // the filters or the window
};

// A planned job. Failures are exceptions, here and in Library.
class Runner {
 public:
  virtual ~Runner() = default;
  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
  // First with a null queue, which is the device's own; then into those of Device::time, such as a graph capture.
  virtual void launch(const Buffers& buffers, void* queue) = 0;
  // The next launch has other buffers, though their handles may have the same values. Nothing is pending.
  virtual void forget_buffers() {}
  // Into the device's own queue. A library may do once what a user would not repeat.
  virtual void launch_often(const Buffers& buffers, int count) {
    for (int i = 0; i < count; ++i) launch(buffers, nullptr);
  }
};

// One way to do a fused job. It has the same buffers in every call, and nothing else writes to them.
class FusedRunner : public Runner {
 public:
  [[nodiscard]] virtual std::string name() const = 0;
  // Whether the input and the output are one buffer.
  [[nodiscard]] virtual bool in_place() const = 0;
  // What is done once and not timed, in the device's own queue. It may turn the filters into their spectra.
  virtual void prepare(const Buffers& buffers) = 0;
};

using Ways = std::vector<std::unique_ptr<FusedRunner>>;

class Library {
 public:
  virtual ~Library() = default;
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string version() const = 0;
  // Why it cannot be asked for this job, or nothing. Here and below, a job has one leg.
  [[nodiscard]] virtual std::string objection(const Job& job) const = 0;
  // Many threads call this at once.
  [[nodiscard]] virtual std::unique_ptr<Runner> plan(const Job& job) const = 0;

  // The same two for a convolution, of which there is at least one way.
  [[nodiscard]] virtual std::string objection_to_convolution(const ConvolutionJob& job) const = 0;
  [[nodiscard]] virtual Ways plan_convolution(const ConvolutionJob& job) const = 0;
};

// The peers' other precisions differ from ours in arithmetic or in layout, so their times would not compare.
inline std::string objection_to(Numbers numbers) {
  const bool is_plain = !is_twofold(numbers.precision) && numbers.storage == default_storage(numbers.precision);
  return is_plain ? "" : "peers run only in plain fp32 and fp64";
}

}  // namespace loomfft::bench

// A peer's module exports this function alone. The caller owns the result.
extern "C" [[gnu::visibility("default")]] loomfft::bench::Library* loomfft_open_peer(const loom_device_info* device);
