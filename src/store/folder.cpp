#include "store/folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "core/hash.hpp"
#include "store/files.hpp"

namespace loomfft::store {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".plan";

// Each new file has all the others looked at, which for this many takes some 20 ms.
constexpr std::size_t most_files = 4096;

// The folder may be one that has other uses too.
bool is_ours(std::string_view name) {
  if (name.find_first_not_of("0123456789abcdef") != hash_digits) return false;
  name.remove_prefix(hash_digits);
  return name == extension || (name.starts_with(extension) && name.ends_with(unfinished));
}

}  // namespace

fs::path Folder::file_for(std::string_view key) const { return path_ / hash_of(key).append(extension); }

std::optional<std::string> Folder::find(std::string_view key) const {
  try {
    const fs::path file = file_for(key);
    std::string contents = read_file(file, most_bytes_);
    utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
    return contents;
  } catch (const std::system_error&) {
    return std::nullopt;
  }
}

void Folder::put(std::string_view key, std::string_view contents) const {
  if (std::ssize(contents) > most_bytes_) return;
  try {
    const fs::path file = file_for(key);
    replace_file(file, contents, Worth::disposable);
    trim(file);
  } catch (const std::system_error&) {
    return;  // it is read-only or full, and the plan will be made again
  }
}

// What a killed process left unfinished ages like any other file.
void Folder::trim(const fs::path& newest) const {
  struct File {
    fs::file_time_type used;
    std::int64_t bytes;
    fs::path path;
  };
  std::vector<File> files;
  // libstdc++'s directory_iterator ends the process if memory runs out.
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path_.c_str()), closedir);
  if (!folder) return;
  while (const dirent* entry = readdir(folder.get())) {  // NOLINT(concurrency-mt-unsafe): no other thread has it
    if (!is_ours(entry->d_name)) continue;
    const fs::path file = path_ / entry->d_name;
    std::error_code gone;
    const auto bytes = static_cast<std::int64_t>(fs::file_size(file, gone));
    // Clocks may be coarse, or differ among hosts.
    if (!gone)
      files.push_back({file == newest ? fs::file_time_type::max() : fs::last_write_time(file, gone), bytes, file});
  }
  std::ranges::sort(files, std::greater(), &File::used);
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    bytes += files[i].bytes;
    if (bytes > most_bytes_ || i >= most_files) unlink(files[i].path.c_str());
  }
}

}  // namespace loomfft::store
