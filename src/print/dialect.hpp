// What differs between the C-family kernel languages. Patterns are fmt format strings.
#pragma once

#include <array>
#include <string_view>

namespace loomfft::print {

struct Dialect {
  // By ir::Type.
  std::array<std::string_view, 8> types;
  std::array<std::string_view, 8> literal_suffixes;
  std::array<std::string_view, 8> unsigned_types;  // for the integers
  std::array<std::string_view, 8> fma;             // for the reals
  std::array<std::string_view, 8> make_pair;       // for the pairs

  std::string_view signature;         // {name}, {threads}, {groups}, {parameters}
  std::string_view read_only_buffer;  // {type}, {name}
  std::string_view global_buffer;
  std::string_view shared_memory;  // what a kernel with shared buffers starts with
  std::string_view shared_buffer;  // {type}, {name}, {offset} in bytes, {size} in elements
  std::string_view cast;           // {type}, {value}
  std::string_view thread;
  std::string_view group;
  std::string_view barrier;
};

extern const Dialect cuda;

}  // namespace loomfft::print
