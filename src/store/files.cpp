#include "store/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <random>
#include <system_error>
#include <thread>
#include <utility>

namespace loomfft::store {
namespace {

[[noreturn]] void throw_error(int number) { throw std::system_error(number, std::generic_category()); }

void write_all(int file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(file, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) throw_error(errno);
    if (written > 0) contents.remove_prefix(written);
  }
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::string read_file(const std::filesystem::path& path, std::int64_t most_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));  // opening a pipe would wait
  struct stat status {};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) throw_error(errno);
  if (!S_ISREG(status.st_mode)) throw_error(S_ISDIR(status.st_mode) ? EISDIR : ENOTSUP);
  if (status.st_size > most_bytes) throw_error(EFBIG);
  std::string contents(status.st_size, '\0');
  for (std::size_t done = 0; done < contents.size();) {
    const ssize_t count = read(file.get(), contents.data() + done, contents.size() - done);
    if (count < 0 && errno != EINTR) throw_error(errno);
    if (count == 0) contents.resize(done);
    if (count > 0) done += count;
  }
  return contents;
}

void replace_file(const std::filesystem::path& path, std::string_view contents, Worth worth) {
  // Writing beyond this limit would end the process with a signal.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && contents.size() > limit.rlim_cur) throw_error(EFBIG);
  std::filesystem::create_directories(path.parent_path());
  // Hosts that share a folder may have equal process numbers.
  const std::string temporary =
      fmt::format("{}.{}-{:x}{}", path.string(), getpid(), std::random_device()(), unfinished);
  const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() < 0) throw_error(errno);
  try {
    if (struct stat old{}; stat(path.c_str(), &old) == 0 && S_ISREG(old.st_mode))
      fchmod(file.get(), old.st_mode & 0777);
    write_all(file.get(), contents);
    if (worth == Worth::lasting && fsync(file.get()) != 0 && errno != EINVAL) throw_error(errno);
    std::filesystem::rename(temporary, path);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

FolderLock::FolderLock(const std::filesystem::path& folder) : folder_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  constexpr int attempts = 6000;
  for (int i = 0; flock(folder_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++i) {
    if (i == attempts) throw_error(ETIMEDOUT);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

// Closing would not be enough, if the process has forked meanwhile.
FolderLock::~FolderLock() { flock(folder_.get(), LOCK_UN); }

}  // namespace loomfft::store
