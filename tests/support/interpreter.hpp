// Runs IR without a GPU, and objects to everything that a GPU might get wrong only sometimes: races, deadlocks,
// accesses out of range, reads of memory that nothing wrote, data that passes between work groups without being
// coherent, barriers and shuffles that not all threads reach, values from lanes that do not exist, integers that
// overflow their type, and types and conversions that the device lacks. It rounds an fma twice unless
// Limits::fuses_fma.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

#include "core/limits.hpp"
#include "ir/kernel.hpp"

namespace loomfft::test {

struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Memory that remembers who touched each word. A word is as long as the shortest element that it was used for.
class TrackedMemory {
 public:
  explicit TrackedMemory(std::int64_t size) : bytes(size), words((size + word - 1) / word) {}
  void define(std::int64_t first, std::int64_t count);
  void refine(int element_bytes);

  // Two touches are ordered if they are in different launches, or by one thread, or by one work group with a barrier
  // between them, or by two work groups with a device barrier, a signal, an await and a device barrier between them (or
  // several of those in a row). A read of device memory also comes before a write that its subgroup makes after a
  // shuffle.
  struct Touch {
    static constexpr int several = -1;
    std::int64_t launch = 0;
    std::int64_t group = 0;
    int barriers = 0;
    int shuffles = 0;
    int thread = 0;
    bool is_coherent = false;
  };
  struct Word {
    bool defined = false;
    Touch write;
    Touch reads;
  };

  int word = 8;
  std::vector<std::byte> bytes;
  std::vector<Word> words;
};

struct BoundBuffer {
  TrackedMemory* memory = nullptr;
  std::int64_t offset = 0;  // bytes
};

struct Statistics {
  std::int64_t shared_accesses = 0;  // each by as many neighbouring threads as fill the banks once
  std::int64_t shuffles = 0;
  std::int64_t shared_turns = 0;  // more than the accesses, if banks conflict
};

// How work groups that use counters take turns. Each pauses whenever it has used one.
struct Scheduling {
  enum Favourite { earliest, latest, any };
  int resident = 1;              // how many may have started and not ended
  Favourite favours = earliest;  // which goes on, by when they started and so by the tickets that they drew
  std::uint64_t seed = 0;        // for `any`
};

// Starts the work groups in the order given.
Statistics interpret(const ir::Kernel& kernel, const Limits& limits, std::span<const std::int64_t> groups,
                     std::span<const BoundBuffer> buffers, std::span<const std::int64_t> scalars,
                     const Scheduling& scheduling = {});

}  // namespace loomfft::test
