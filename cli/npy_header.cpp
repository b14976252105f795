// After a magic string, a version and a length, the header is a Python literal:
// {'descr': '<c8', 'fortran_order': False, 'shape': (3, 4), }
#include "cli/npy_header.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <string_view>

#include "core/error.hpp"

namespace loomfft::cli {
namespace {

constexpr std::size_t most_numpy_axes = 64;

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) {}

  NpyHeader header() {
    NpyHeader header;
    std::set<std::string> keys;
    expect("{");
    list("}", [&] {
      const std::string key = string();
      expect(":");
      if (key == "descr") {
        if (take("[")) fail(Status::unsupported, "it holds a structured array: save one numeric field of it");
        header.type = string();
      } else if (key == "fortran_order") {
        header.fortran_order = take("True");
        if (!header.fortran_order) expect("False");
      } else if (key == "shape") {
        header.shape.clear();
        expect("(");
        list(")", [&] {
          if (header.shape.size() == most_numpy_axes) damaged("at most 64 extents");
          header.shape.push_back(extent());
        });
      } else {
        damaged("'descr', 'fortran_order' or 'shape'");
      }
      keys.insert(key);
    });
    if (keys.size() != 3) damaged("all of 'descr', 'fortran_order' and 'shape'");
    return header;
  }

 private:
  [[noreturn]] static void damaged(std::string_view wanted) {
    fail(Status::invalid_argument, "its header is damaged: expected {}", wanted);
  }

  bool take(std::string_view word) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  void expect(std::string_view word) {
    if (!take(word)) damaged(word);
  }

  template <class Item>
  void list(std::string_view close, const Item& item) {
    while (!take(close)) {
      item();
      if (!take(",")) return expect(close);
    }
  }

  std::string string() {
    for (const std::string_view quote : {"'", "\""}) {
      if (!take(quote)) continue;
      std::string text(rest_.substr(0, rest_.find(quote)));
      rest_.remove_prefix(text.size());
      expect(quote);
      return text;
    }
    damaged("a string");
  }

  std::int64_t extent() {
    if (take("-")) fail(Status::invalid_argument, "its shape has a negative extent");
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::result_out_of_range) fail(Status::invalid_argument, "its shape is beyond any memory");
    if (error != std::errc()) damaged("an extent");
    rest_.remove_prefix(end - rest_.data());
    take("L");  // Python 2 wrote that
    return value;
  }

  std::string_view rest_;
};

std::string read_up_to(std::istream& stream, std::size_t count) {
  std::string bytes(count, '\0');
  stream.read(bytes.data(), static_cast<std::streamsize>(count));
  bytes.resize(stream.gcount());
  return bytes;
}

std::string read_exactly(std::istream& stream, std::size_t count) {
  std::string bytes = read_up_to(stream, count);
  if (bytes.size() < count) fail(Status::invalid_argument, "it is cut short, inside its header");
  return bytes;
}

void check_magic(const std::string& start) {
  if (start.empty()) fail(Status::invalid_argument, "it is empty");
  if (npy_magic.starts_with(start)) return;
  constexpr std::array<std::pair<std::string_view, const char*>, 6> others{{
      {"PK", "a zip archive, as numpy.savez and torch.save write"},
      {"\x1f\x8b", "compressed with gzip"},
      {"\x89HDF", "an HDF5 file"},
      {"MATLAB", "a MATLAB file"},
      {"RIFF", "a WAV or another RIFF file"},
      {"SIMPLE", "a FITS file"},
  }};
  const bool is_pickle = start.size() > 1 && start[0] == '\x80' && start[1] >= 2 && start[1] <= 5;
  if (is_pickle) fail(Status::unsupported, "it is a pickle: save the array with numpy.save");
  for (const auto& [mark, what] : others) {
    if (start.starts_with(mark)) fail(Status::unsupported, "it is {}: save one array of it with numpy.save", what);
  }
  fail(Status::invalid_argument,
       "it is not a .npy file: save the array with numpy.save, or describe a raw input with --dtype and --shape");
}

}  // namespace

NpyHeader read_npy_header(std::istream& stream) {
  check_magic(read_up_to(stream, npy_magic.size()));
  const int version = static_cast<unsigned char>(read_exactly(stream, 2).front());
  if (version < 1 || version > 3) fail(Status::unsupported, "it has .npy version {}, and 1 to 3 are known", version);

  const std::string digits = read_exactly(stream, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) length |= std::size_t{static_cast<unsigned char>(digits[i])} << 8 * i;
  if (length > (1 << 24)) fail(Status::invalid_argument, "its header is damaged: it claims to take {} bytes", length);
  return Parser(read_exactly(stream, length)).header();
}

std::string npy_header_bytes(const NpyHeader& header) {
  std::string shape;
  for (const std::int64_t extent : header.shape) shape += fmt::format("{}, ", extent);
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}", header.type,
                                 header.fortran_order ? "True" : "False", shape);
  text.append(63 - (npy_magic.size() + 4 + text.size()) % 64, ' ');  // the data starts at a multiple of 64
  text += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(text.size() % 256),
                                       static_cast<char>(text.size() / 256)};
  return std::string(npy_magic) + version_and_length + text;
}

}  // namespace loomfft::cli
