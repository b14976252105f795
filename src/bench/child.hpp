// A forked process, and the messages between it and its parent.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <span>
#include <string>

namespace loomfft::bench {

class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}

  // If the other side has ended, the next `receive` says so.
  void send(const std::string& message) const;
  // Waits. Nothing if the other side has ended.
  [[nodiscard]] std::optional<std::string> receive() const;

  // The place of one that can receive without waiting, or nothing after so many seconds.
  static std::optional<std::size_t> await(std::span<const Channel* const> channels, double seconds);

 protected:
  int socket_;
};

// No driver survives a fork, so the parent must not have opened a device, nor started a thread.
class Child : public Channel {
 public:
  // The child ends when `body` does.
  explicit Child(const std::function<void(const Channel&)>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Does not wait, so that many can end at once.
  void kill() const;

 private:
  pid_t process_ = -1;
};

}  // namespace loomfft::bench
