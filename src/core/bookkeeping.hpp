// One lock for the library's small shared records, such as its caches. A fork waits for it, so that a child never
// inherits it locked. Hold it only briefly, and call nothing that takes it.
#pragma once

#include <pthread.h>

#include <mutex>

namespace loomfft {

inline std::unique_lock<std::mutex> lock_bookkeeping() {
  static std::mutex mutex;
  constexpr auto unlock = [] { mutex.unlock(); };
  [[maybe_unused]] static const int registered = pthread_atfork([] { mutex.lock(); }, unlock, unlock);
  return std::unique_lock(mutex);
}

}  // namespace loomfft
