// The one exception that the library throws. The C interface turns it into a status and a message.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace loomfft {

// The values are those of loom_status.
enum class Status { invalid_argument = 1, unsupported, no_device, out_of_memory, device, internal };

class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

// A message names the argument, its value and the remedy.
template <class... Arguments>
[[noreturn]] void fail(Status status, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(status, fmt::format(format, std::forward<Arguments>(arguments)...));
}

// Checks an invariant of our own. Unlike assert, it stays in release builds and does not abort.
inline void ensure(bool holds, const char* invariant) {
  if (!holds) fail(Status::internal, "loomfft broke its own rule that {}: please report this", invariant);
}

}  // namespace loomfft
