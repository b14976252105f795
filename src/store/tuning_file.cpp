#include "store/tuning_file.hpp"

#include <charconv>
#include <sstream>

#include "core/bookkeeping.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"
#include "store/files.hpp"
#include "store/json.hpp"

namespace loomfft::store {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view title = "loomfft tuning";
constexpr int file_version = 1;
constexpr std::int64_t most_bytes = 64 << 20;

struct Line {
  std::string text;
  // These are empty unless it is an entry.
  std::string device{};
  std::string problem{};
  std::string winner{};
  std::string seal{};
};

// The API and the model. Winners outlast a new driver.
std::string model_of(const runtime::DeviceInfo& device) {
  const std::string& description = device.description;
  const std::size_t end = std::min(description.find(", "), description.find(" ("));
  return fmt::format("{}, {}", device.name.substr(0, device.name.find(':')), description.substr(0, end));
}

// Seals hold this, so it never changes.
std::string abilities_of(const Limits& limits) {
  return fmt::format("{} {} {} {} {} {} {} {}", limits.tile_bytes, limits.max_radix, limits.subgroup,
                     limits.max_threads, limits.has_shuffles, limits.chains_groups, limits.max_slices,
                     limits.vector_bytes);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  constexpr std::string_view blanks = " \t\r";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

void check_title(std::string_view text, const fs::path& path) {
  const std::string_view number = trimmed(text.substr(std::min(title.size(), text.size())));
  int its = 0;
  const char* end = number.data() + number.size();
  if (!text.starts_with(title) || std::from_chars(number.data(), end, its).ptr != end || its < 1) {
    fail(
        Status::invalid_argument,
        R"(tuning_file is "{}", which does not start with the line "{} {}" in UTF-8: name another, or save it as that)",
        path.string(), title, file_version);
  }
  if (its > file_version) {
    fail(Status::unsupported,
         R"(tuning_file is "{}", which has format version {}, and this release reads up to {}: use a later release)",
         path.string(), its, file_version);
  }
}

bool read_entry(std::string_view text, Line& line) {
  try {
    const Json json = parse_json(text);
    const auto object = [&](const char* key) { return text_of({json.at(key).as<Json::Object>()}); };
    line = {line.text, json.at("device").as<std::string>(), object("problem"), object("winner"),
            json.at("seal").as<std::string>()};
    return true;
  } catch (const Malformed&) {
    return false;
  }
}

// With a title, even if the file is missing or empty.
std::vector<Line> read_lines(const fs::path& path, bool is_strict) {
  std::istringstream contents(fs::exists(path) ? read_file(path, most_bytes) : "");
  contents.exceptions(std::ios::badbit);  // or lack of memory would pass for the file's end, and lose the rest
  std::vector<Line> lines;
  bool has_title = false;
  for (std::string whole; std::getline(contents, whole);) {
    Line& line = lines.emplace_back(Line{whole});
    const std::string_view text = trimmed(whole);
    if (text.empty() || text.starts_with('#')) continue;
    if (!std::exchange(has_title, true) || text.starts_with(title)) {  // files may have been joined
      check_title(text, path);
    } else if (!read_entry(text, line) && is_strict) {
      fail(Status::invalid_argument,
           R"(tuning_file is "{}", whose line {} is no JSON object with a device, a problem, a winner and a seal: )"
           "delete that line, and tune its problem again",
           path.string(), lines.size());
    }
  }
  if (!has_title) lines.push_back({fmt::format("{} {}", title, file_version)});
  return lines;
}

template <class Work>
void attempt(const fs::path& path, bool is_strict, const char* done, const Work& work) {
  try {
    if (!path.empty()) work();
  } catch (const std::system_error& error) {
    if (!is_strict) return;
    fail(Status::invalid_argument, R"(tuning_file is "{}", which cannot be {} ({}): name another)", path.string(), done,
         error.code().message());
  } catch (const Error&) {
    if (is_strict) throw;
  }
}

}  // namespace

TuningFile::TuningFile(fs::path path, bool is_strict, const runtime::DeviceInfo& device)
    : path_(std::move(path)),
      is_strict_(is_strict),
      device_(model_of(device)),
      abilities_(abilities_of(device.limits)) {
  attempt(path_, is_strict_, "read", [&] {
    for (const Line& line : read_lines(path_, is_strict_)) {
      if (line.device == device_ && line.seal == seal_of(line.problem, line.winner))
        winners_[line.problem] = line.winner;
    }
  });
}

std::string TuningFile::seal_of(const std::string& problem, const std::string& winner) const {
  return hash_of(fmt::format("{}\n{}\n{}\n{}", device_, abilities_, problem, winner));
}

std::optional<std::string> TuningFile::find(const std::string& problem) const {
  const auto lock = lock_bookkeeping();
  const auto found = winners_.find(problem);
  return found != winners_.end() ? std::optional(found->second) : std::nullopt;
}

void TuningFile::put(const std::string& problem, const std::string& winner) {
  attempt(path_, is_strict_, "written", [&] {
    const fs::path file = fs::weakly_canonical(path_);  // a link stays one
    fs::create_directories(file.parent_path());
    const FolderLock lock(file.parent_path());
    std::string contents;
    for (const Line& line : read_lines(file, is_strict_)) {
      // One with another seal may be for this model with other limits, as behind another queue of Vulkan.
      if (line.problem != problem || line.seal != seal_of(problem, line.winner)) contents += line.text + '\n';
    }
    contents += fmt::format(R"({{"device":{},"problem":{},"winner":{},"seal":"{}"}})", text_of(Json{device_}), problem,
                            winner, seal_of(problem, winner));
    replace_file(file, contents + '\n', Worth::lasting);
  });
  const auto lock = lock_bookkeeping();
  winners_[problem] = winner;
}

}  // namespace loomfft::store
