// The cache folder: a file for each key, of which those least recently used go first. Any number of threads and
// processes may share it without locks, since files only ever appear whole. No trouble with the disk is an error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace loomfft::store {

class Folder {
 public:
  static constexpr std::int64_t default_bytes = 256 << 20;

  Folder(std::filesystem::path path, std::int64_t most_bytes) : path_(std::move(path)), most_bytes_(most_bytes) {}

  // What comes back may have been damaged.
  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  void put(std::string_view key, std::string_view contents) const;

  [[nodiscard]] std::int64_t most_bytes() const { return most_bytes_; }

 private:
  [[nodiscard]] std::filesystem::path file_for(std::string_view key) const;
  void trim(const std::filesystem::path& newest) const;

  std::filesystem::path path_;
  std::int64_t most_bytes_;
};

}  // namespace loomfft::store
