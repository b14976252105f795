// Whole files that other processes may be reading and replacing at the same time. Failures throw std::system_error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace loomfft::store {

// It must be a regular file of at most this size.
std::string read_file(const std::filesystem::path& path, std::int64_t most_bytes);

// What can be made again is not worth waiting for the disk.
enum class Worth { disposable, lasting };

// A reader gets the old contents or the new. Until they are whole, the new ones are in a file whose name is this one's,
// a dot, and more, and ends in `unfinished`. The folder is made if need be.
void replace_file(const std::filesystem::path& path, std::string_view contents, Worth worth);
inline constexpr std::string_view unfinished = ".part";

// Owns an open file, or -1.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();
  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

// Keeps out the others that lock this folder, if its file system has locks. It gives up after half a minute, since a
// holder may have been stopped.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  ~FolderLock();

 private:
  Descriptor folder_;
};

}  // namespace loomfft::store
