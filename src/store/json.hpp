// JSON values. nlohmann/json parses and prints them, but the tree is ours: its own allocates when it is destroyed, and
// so ends a process that has run out of memory.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace loomfft::store {

// JSON that is not what its reader expects.
class Malformed : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Json {
  using List = std::vector<Json>;
  using Object = std::map<std::string, Json>;

  std::variant<std::nullptr_t, bool, std::int64_t, double, std::string, List, Object> value{};
  bool operator==(const Json&) const = default;

  // These throw Malformed.
  template <class T>
  [[nodiscard]] const T& as() const {
    if (const T* its = std::get_if<T>(&value)) return *its;
    refuse();
  }
  [[nodiscard]] const Json& at(const std::string& key) const;
  [[noreturn]] void refuse() const;
};

// Throws Malformed, also for what is nested too deeply to recurse over.
Json parse_json(std::string_view text);

// On one line, with sorted keys: equal values give equal texts.
std::string text_of(const Json& json);

}  // namespace loomfft::store
