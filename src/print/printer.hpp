// Turns IR into source text. The text is self-contained, is the same on every run, and ignores the locale.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "ir/kernel.hpp"
#include "print/dialect.hpp"

namespace loomfft::print {

std::string source(const ir::Kernel& kernel, const Dialect& dialect);

// Functions for other people's kernels. Each takes its own arrays, its scalars, its further results, and then its
// shared buffers, if the dialect passes those; otherwise the header declares them. Buffers of one name are one buffer.
struct Header {
  std::string guard;
  std::string summary;                                          // may have several lines
  std::vector<std::pair<std::string, std::int64_t>> constants;  // they become macros
  std::vector<ir::Kernel> functions;
  // Functions that share names, and differ in the type of their first scalar, whose results have that type (an i32
  // for a boolean). Narrower arguments are widened, and other types do not compile. Where a dialect has no
  // overloading, each name ends with its type instead: _i32.
  std::vector<ir::Kernel> overloads{};
  std::vector<std::pair<std::string, ir::Type>> types{};  // macros for the dialect's names of types that it uses
};

std::string source(const Header& header, const Dialect& dialect);

// Of a function, as its signature has them.
std::vector<std::string> parameters_of(const ir::Kernel& code, const Dialect& dialect);

}  // namespace loomfft::print
