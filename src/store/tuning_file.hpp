// The winners of measurements, as text. The first line is "loomfft tuning 1", and each other one a JSON object:
//
//   {"device":"cuda, NVIDIA H100","problem":{...},"candidates":8,"choices":{...}}
//
// Of two for one device and problem the later counts. Blank lines, and those that start with #, are passed over.
//
// Choices are never read from it. They only name one of the planner's own candidates, so no entry can do any harm.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "runtime/device.hpp"

namespace loomfft::store {

struct Winner {
  std::string choices;  // as text_of gives them
  int candidates = 0;   // how many it was chosen from
};

// One device's part of a file. Any thread may use it.
class TuningFile {
 public:
  // An empty path keeps the winners only in memory. A file that is missing has none. Any other trouble with it is an
  // error if `is_strict`, and otherwise costs only the winners that it affects.
  TuningFile(std::filesystem::path path, bool is_strict, const runtime::DeviceInfo& device);

  // `problem` is a tuning_key.
  [[nodiscard]] std::optional<Winner> find(const std::string& problem) const;
  // Keeps the file's other lines, also those that another process has added since.
  void put(const std::string& problem, const Winner& winner);

 private:
  std::filesystem::path path_;
  bool is_strict_;
  std::string device_;
  std::map<std::string, Winner> winners_;
};

}  // namespace loomfft::store
