// A message is its size and then its bytes, through a pair of sockets.
#include "bench/child.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <vector>

namespace loomfft::bench {
namespace {

// Calls `move` with the count of bytes that are done, until all are. False if the other side has ended.
template <class Move>
bool move_all(std::size_t bytes, const Move& move) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = move(done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += count;
  }
  return true;
}

bool send_all(int socket, const char* data, std::size_t bytes) {
  return move_all(bytes, [&](std::size_t done) { return ::send(socket, data + done, bytes - done, MSG_NOSIGNAL); });
}

bool receive_all(int socket, char* data, std::size_t bytes) {
  return move_all(bytes, [&](std::size_t done) { return recv(socket, data + done, bytes - done, 0); });
}

}  // namespace

void Channel::send(const std::string& message) const {
  const std::size_t size = message.size();
  if (send_all(socket_, reinterpret_cast<const char*>(&size), sizeof size)) send_all(socket_, message.data(), size);
}

std::optional<std::string> Channel::receive() const {
  std::size_t size = 0;
  if (!receive_all(socket_, reinterpret_cast<char*>(&size), sizeof size)) return std::nullopt;
  std::string message(size, '\0');
  if (!receive_all(socket_, message.data(), size)) return std::nullopt;
  return message;
}

std::optional<std::size_t> Channel::await(std::span<const Channel* const> channels, double seconds) {
  std::vector<pollfd> sockets;
  for (const Channel* channel : channels) sockets.push_back({channel->socket_, POLLIN, 0});
  if (poll(sockets.data(), sockets.size(), static_cast<int>(1e3 * seconds)) < 0 && errno != EINTR) {
    throw std::system_error(errno, std::generic_category(), "cannot wait for the benchmark's processes");
  }
  for (std::size_t i = 0; i < sockets.size(); ++i) {
    if (sockets[i].revents != 0) return i;
  }
  return std::nullopt;
}

Child::Child(const std::function<void(const Channel&)>& body) : Channel(-1) {
  std::array<int, 2> ends{-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0) process_ = fork();
  if (process_ < 0) {
    const int number = errno;
    for (const int end : ends) close(end);
    throw std::system_error(number, std::generic_category(), "cannot start a process: ask for fewer --jobs");
  }
  close(ends[process_ == 0 ? 0 : 1]);
  socket_ = ends[0];
  if (process_ > 0) return;
  // Nothing of the parent's may run here: neither its handlers nor its destructors.
  try {
    body(Channel(ends[1]));
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

Child::~Child() {
  kill();
  close(socket_);
  while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
}

void Child::kill() const { ::kill(process_, SIGKILL); }

}  // namespace loomfft::bench
