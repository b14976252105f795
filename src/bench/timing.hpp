// One library's outcome in one case, and how it comes about.
#pragma once

#include <fmt/core.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace loomfft::bench {

struct Timing {
  std::string failure;    // if not empty, the time does not count
  bool declined = false;  // whether the failure is only the library's objection to such jobs
  double seconds = 0;     // beside a failure: those of a peer's wrong convolution, or zero
  double error = 0;
  std::int64_t scratch_bytes = 0;
  double plan_seconds = 0;
  double launch_seconds = 0;  // of the latency suite: the host's, for one launch
  // Of a convolution: the way that the figures are of, and the seconds of each way that was right.
  std::string way{};
  std::vector<std::pair<std::string, double>> ways{};
};

// Empty if the result is right. Peers promise no bound, and some use fast sines, so they are allowed 100 times ours,
// except where ours is mostly the rounding of half storage.
inline std::string verdict_on(double error, double bound, bool is_peer) {
  const double allowed = bound * (is_peer && bound < 1e-4 ? 100 : 1);
  return error <= allowed ? ""
                          : fmt::format("wrong result: the error is {:.3g}, and {:.3g} is allowed", error, allowed);
}

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

template <class Work>
double seconds_taken(const Work& work) {
  const Stopwatch watch;
  work();
  return watch.seconds();
}

// One library's failure does not stop the others.
template <class Work>
void attempt(Timing& timing, const Work& work) {
  try {
    if (timing.failure.empty()) work();
  } catch (const std::exception& error) {
    timing.failure = error.what();
  }
}

}  // namespace loomfft::bench
