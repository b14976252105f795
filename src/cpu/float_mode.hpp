// Rounding and the flushing of tiny numbers are settings of each thread, and results depend on them.
#pragma once

#include <cfenv>

namespace loomfft::cpu {

// Puts this thread into a mode, and later back into its own.
class FloatMode {
 public:
  explicit FloatMode(const std::fenv_t* mode) {
    std::fegetenv(&saved_);
    std::fesetenv(mode);
  }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;
  ~FloatMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace loomfft::cpu
