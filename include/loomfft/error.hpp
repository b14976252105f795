// The exception that stands for a failed status. Include it through loomfft.hpp.
#pragma once

#include <stdexcept>
#include <string>

#include "../loomfft.h"

namespace loom {

enum class StatusCode : loom_status {
  invalid_argument = LOOM_ERROR_INVALID_ARGUMENT,
  unsupported = LOOM_ERROR_UNSUPPORTED,
  no_device = LOOM_ERROR_NO_DEVICE,
  out_of_memory = LOOM_ERROR_OUT_OF_MEMORY,
  device = LOOM_ERROR_DEVICE,
  internal = LOOM_ERROR_INTERNAL,
};

class Error : public std::runtime_error {
 public:
  Error(StatusCode status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] StatusCode status() const noexcept { return status_; }

 private:
  StatusCode status_;
};

namespace detail {
inline void check(loom_status status) {
  if (status != LOOM_SUCCESS) throw Error(static_cast<StatusCode>(status), loom_last_error());
}
}  // namespace detail

}  // namespace loom
