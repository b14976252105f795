// Loads a driver or a compiler at run time, so that loomfft starts on machines that have none.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace loomfft::runtime {

// It is never unloaded: drivers do not survive that.
class Library {
 public:
  // Loads the first of these names or paths that the system can. Otherwise `why` says what went wrong with the first.
  static std::optional<Library> load(const std::vector<std::string>& candidates, std::string& why);

  // The real name and the size of the file that `load` would probably take, without the time that loading takes.
  // Nothing if only the system's own index knows where it is.
  static std::optional<std::string> identify(const std::vector<std::string>& candidates);

  // Throws if the library has no such function.
  template <class Function>
  void bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(find(name));
  }

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  Library(void* handle, std::string name) : handle_(handle), name_(std::move(name)) {}
  [[nodiscard]] void* find(const char* symbol) const;

  void* handle_;
  std::string name_;
};

}  // namespace loomfft::runtime
