// The benchmark's buffers on a device, and the checks and timings that run in them.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "bench/floor.hpp"
#include "bench/library.hpp"
#include "bench/specimen.hpp"
#include "runtime/device.hpp"

namespace loomfft::bench {

// One library's plans for a job's legs.
using Runners = std::vector<std::unique_ptr<Runner>>;

std::int64_t scratch_bytes_of(const Runners& runners);

// Each leg writes to a buffer of its own. A round trip that came back to its input would grow by N each time, since
// cuFFT cannot scale; this way every repetition has the same data.
class Rig {
 public:
  // Holds `bytes` of random input. That is a whole number of MiB. On a fast device no launch takes long.
  Rig(std::shared_ptr<runtime::Device> device, std::int64_t bytes, bool is_fast = false);

  // What the buffers take at most after `shrink`, in inputs.
  static constexpr int kept_inputs = 7;

  // Releases what only a few jobs need.
  void shrink();

  // The floor's seconds for each byte that is read or written.
  double floor_per_byte();

  // Puts the specimen into the job's first and last places and a seeded third, and poisons their output. Launches the
  // legs one by one, and returns the largest error after any of them.
  double error_of(const Runners& runners, const Job& job, const Specimen& specimen);

  // The median of several replays.
  double seconds_of(const Runners& runners, const Job& job, int replays = 9);

  // The median of the host's time for one launch of each leg, which it does not wait for.
  double launch_seconds(const Runners& runners, const Job& job);

  // The median of several replays of any work, which is given the queue.
  double median_seconds(const std::function<void(void*)>& work, int most_in_a_row = 1, int replays = 9);

 private:
  struct Growing {
    runtime::Memory memory;
    std::int64_t bytes = 0;
  };

  void* reserve(Growing& buffer, std::int64_t bytes);
  std::vector<Buffers> buffers_for(const Runners& runners, const Job& job);
  void* reserve_input(std::int64_t bytes);
  void fill_input(Storage storage);
  void plant(const Job& job, const Specimen& specimen);

  std::shared_ptr<runtime::Device> device_;
  std::int64_t bytes_;
  bool is_fast_;
  Copier copier_;
  Growing input_;
  std::optional<Storage> filled_;  // what the input holds, unless a job has overwritten it
  std::optional<Job> planted_;
  std::array<Growing, 2> outputs_;  // by leg
  Growing scratch_;
  std::map<Storage, std::vector<std::byte>> patterns_;
  std::vector<std::byte> staging_;
};

// The list must not be empty.
double median(std::vector<double> values);

}  // namespace loomfft::bench
