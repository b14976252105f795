#include "cpu/threads.hpp"

#include <pthread.h>
#include <pthreadpool.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <csignal>
#include <exception>
#include <limits>
#include <memory>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "core/numbers.hpp"
#include "cpu/float_mode.hpp"

namespace loomfft::cpu {
namespace {

thread_local int thread_limit = std::numeric_limits<int>::max();

struct Job {
  std::int64_t count;
  std::int64_t grain;
  RangeFunction function;
  const void* context;
  std::atomic<std::int64_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr error{};
  std::fenv_t float_mode{};  // the caller's, so that it does not matter which thread takes a range

  void work(int worker) noexcept {
    try {
      for (std::int64_t begin = 0; (begin = next.fetch_add(grain)) < count;) {
        function(context, worker, begin, std::min(begin + grain, count));
      }
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }
};

// A pool waits for ever for a thread that the system refuses it. So this first sees how many can be had.
int startable_threads(int wanted) {
  std::vector<std::thread> trials;
  std::mutex gate;
  std::unique_lock closed(gate);
  try {
    trials.reserve(wanted);
    while (std::ssize(trials) + 1 < wanted) trials.emplace_back([&] { const std::lock_guard open(gate); });
  } catch (const std::exception&) {  // fewer threads give the same result
  }
  closed.unlock();
  for (std::thread& trial : trials) trial.join();
  return static_cast<int>(trials.size()) + 1;
}

// A thread inherits its signal mask. Ours take no signals, which are the application's.
pthreadpool_t new_pool(int threads) {
  sigset_t all;
  sigset_t callers;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &callers);
  pthreadpool_t pool = pthreadpool_create(startable_threads(threads));
  pthread_sigmask(SIG_SETMASK, &callers, nullptr);
  return pool;
}

// A pool wakes all its threads for every job. So there is one for each number that is used, which is never destroyed.
class Pools {
 public:
  // Returns false, and does nothing, if another job has the threads.
  bool run(Job& job, int threads) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return false;
    pthreadpool_t& pool = by_size_[threads];
    if (pool == nullptr) pool = new_pool(threads);
    const auto serve = [](void* context, std::size_t worker) {
      std::ignore = started.load();
      Job& its = *static_cast<Job*>(context);
      const FloatMode mode(&its.float_mode);
      its.work(static_cast<int>(worker));
      finished.fetch_add(1, std::memory_order_release);
    };
    ++started;
    pthreadpool_parallelize_1d(pool, serve, &job, threads, PTHREADPOOL_FLAG_YIELD_WORKERS);
    std::ignore = finished.load();
    return true;
  }

 private:
  // The pool orders a job after what came before it, and before what follows. These say so again where a thread
  // sanitizer can see it.
  static inline std::atomic<unsigned> started;
  static inline std::atomic<unsigned> finished;

  std::mutex mutex_;
  std::vector<pthreadpool_t> by_size_ = std::vector<pthreadpool_t>(core_count() + 1);
};

std::atomic<Pools*> current_pools;

Pools& pools() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { current_pools = nullptr; });
  Pools* existing = current_pools;
  if (existing != nullptr) return *existing;
  auto fresh = std::make_unique<Pools>();
  return current_pools.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

}  // namespace

int core_count() {
  static const int count = [] {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
  }();
  return count;
}

ThreadLimit::ThreadLimit(int most) {
  if (most > 0) outer_ = std::exchange(thread_limit, most);
}
ThreadLimit::~ThreadLimit() {
  if (outer_ > 0) thread_limit = outer_;
}

int thread_count() { return std::min(core_count(), thread_limit); }

void run_in_parallel(std::int64_t count, std::int64_t grain, RangeFunction function, const void* context) {
  if (count <= grain) return function(context, 0, 0, count);
  Job job{count, grain, function, context};
  std::fegetenv(&job.float_mode);
  const auto ranges = static_cast<std::uint64_t>(ceil_div(count, grain));
  const int threads = static_cast<int>(std::min<std::uint64_t>(thread_count(), std::bit_ceil(ranges)));
  {
    const ThreadLimit inner(1);  // a loop within this one stays on its thread
    if (threads == 1 || !pools().run(job, threads)) job.work(0);
  }
  if (job.error) std::rethrow_exception(job.error);
}

}  // namespace loomfft::cpu
