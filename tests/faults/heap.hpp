// Counts what operator new gives out, and makes it fail on demand.
#pragma once

#include <atomic>
#include <cstdint>

namespace loomfft::test {

// Counts attempts, and says which of them fail.
class Fuse {
 public:
  // Attempts from now on are numbered from 0. Those in [first, end) fail.
  void arm(std::int64_t first, std::int64_t end) {
    attempts_ = 0;
    first_ = first;
    end_ = end;
  }
  // Returns the attempts since it was armed.
  std::int64_t disarm() {
    end_ = 0;
    return attempts_;
  }
  bool blows() {
    const std::int64_t number = attempts_++;
    return number >= first_ && number < end_;
  }

 private:
  std::atomic<std::int64_t> attempts_ = 0;
  std::atomic<std::int64_t> first_ = 0;
  std::atomic<std::int64_t> end_ = 0;
};

struct Heap {
  std::atomic<std::int64_t> allocations = 0;
  std::atomic<std::int64_t> live_blocks = 0;
  std::atomic<std::size_t> largest_block = SIZE_MAX;  // larger ones fail
  Fuse fuse;
};
inline constinit Heap heap;

// While one lives, its thread's allocations pass the fuse by. It is for the tests' own work.
class Exempt {
 public:
  Exempt() { ++depth; }
  Exempt(const Exempt&) = delete;
  Exempt& operator=(const Exempt&) = delete;
  ~Exempt() { --depth; }
  static inline thread_local int depth = 0;
};

}  // namespace loomfft::test
