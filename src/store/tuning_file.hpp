// The winners of measurements, as text. The first line is "loomfft tuning 1", and each other one a JSON object:
//
//   {"device":"cuda, NVIDIA H100","problem":{...},"winner":{...},"seal":"..."}
//
// Of two for one device and problem the later counts. Blank lines, and those that start with #, are passed over.
//
// The planner trusts the choices that it is given. So an entry counts only with its seal: a hash of the rest, and of
// the limits that made those choices legal.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "runtime/device.hpp"

namespace loomfft::store {

// One device's part of a file. Any thread may use it.
class TuningFile {
 public:
  // An empty path keeps the winners only in memory. A file that is missing has none. Any other trouble with it is an
  // error if `is_strict`, and otherwise costs only the winners that it affects.
  TuningFile(std::filesystem::path path, bool is_strict, const runtime::DeviceInfo& device);

  // `problem` is a tuning_key, and a winner is one line of JSON.
  [[nodiscard]] std::optional<std::string> find(const std::string& problem) const;
  // Keeps the file's other lines, also those that another process has added since.
  void put(const std::string& problem, const std::string& winner);

 private:
  [[nodiscard]] std::string seal_of(const std::string& problem, const std::string& winner) const;

  std::filesystem::path path_;
  bool is_strict_;
  std::string device_;
  std::string abilities_;
  std::map<std::string, std::string> winners_;
};

}  // namespace loomfft::store
