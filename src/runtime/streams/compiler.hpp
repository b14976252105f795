// What NVRTC and hiprtc have in common.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "runtime/library.hpp"

namespace loomfft::runtime::streams {

struct Binary {
  std::string image;  // what the driver loads
  std::string log;
};

class Compiler {
 public:
  // The names of the library's functions start with `prefix`. Messages call it `name`.
  Compiler(const Library& library, std::string prefix, std::string name);

  // `output` is the kind of image, as in the name of the function that fetches it: "CUBIN", "PTX" or "Code".
  [[nodiscard]] Binary compile(const std::string& source, const char* file, std::span<const char* const> options,
                               const char* output) const;

  int major = 0;
  int minor = 0;

 private:
  void check(int result, const std::string& log = "") const;
  [[nodiscard]] std::string fetch(void* program, const char* output) const;

  Library library_;
  std::string prefix_;
  std::string name_;
  const char* (*get_error_string_)(int) = nullptr;
  int (*create_program_)(void**, const char*, const char*, int, const char* const*, const char* const*) = nullptr;
  int (*destroy_program_)(void**) = nullptr;
  int (*compile_program_)(void*, int, const char* const*) = nullptr;
};

// Tells the compiler among these candidates from other versions. It calls `load` only if it must.
std::string identify(const std::vector<std::string>& candidates, const std::function<const Compiler&()>& load);

// Compiled code outlives devices, so that opening one again compiles nothing.
std::shared_ptr<const Binary> compile_once(const std::string& target, const std::string& source,
                                           const std::function<Binary()>& compile);

// An environment variable that says where a compiler is. Empty if it is not set.
std::string environment(const char* name);

}  // namespace loomfft::runtime::streams
