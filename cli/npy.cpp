// Converts between the bytes of a .npy file and complex numbers.
#include "cli/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <map>

#include "cli/npy_header.hpp"
#include "cli/output_file.hpp"
#include "core/error.hpp"
#include "core/problem.hpp"

namespace loomfft::cli {
namespace {

constexpr bool little_endian = std::endian::native == std::endian::little;

struct Boolean {
  std::uint8_t byte;
  explicit operator double() const { return byte != 0 ? 1 : 0; }
};

// IEEE 754 binary16.
struct Half {
  std::uint16_t bits;
  explicit operator float() const {
    const int exponent = bits >> 10 & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    if (exponent == 31) size = fraction == 0 ? std::numeric_limits<float>::infinity() : std::nanf("");
    return bits >> 15 != 0 ? -size : size;
  }
};

struct Source {
  std::istream& stream;
  std::int64_t elements;
  std::int64_t known_bytes;  // that the file is sure to hold: zero for a pipe
  bool swapped;
};

// Memory grows with what has really arrived, whatever the header claims.
template <class Stored, class Real, int Parts>
void decode(const Source& source, Array& array) {
  constexpr std::int64_t size = sizeof(Stored) * Parts;
  constexpr std::int64_t piece = 1 << 16;
  auto& values = array.values.emplace<std::vector<std::complex<Real>>>();
  values.reserve(std::min(source.elements, source.known_bytes / size));
  std::vector<char> bytes(piece * size);
  const auto part = [&](std::int64_t index) {
    std::array<char, sizeof(Stored)> stored{};
    std::memcpy(stored.data(), &bytes[index * sizeof(Stored)], sizeof(Stored));
    if (source.swapped) std::reverse(stored.begin(), stored.end());
    return static_cast<Real>(std::bit_cast<Stored>(stored));
  };
  while (std::ssize(values) < source.elements) {
    const std::int64_t count = std::min(piece, source.elements - std::ssize(values));
    if (!source.stream.read(bytes.data(), count * size)) {
      fail(Status::invalid_argument, "it is cut short: its shape needs {} bytes of data, and it has {}",
           source.elements * size, std::ssize(values) * size + source.stream.gcount());
    }
    for (std::int64_t i = 0; i < count; ++i) values.emplace_back(part(i * Parts), Parts == 2 ? part(2 * i + 1) : 0);
  }
}

using Decoder = void (*)(const Source&, Array&);

// `code` has no byte order.
Decoder decoder_for(const std::string& code) {
  static const std::map<std::string, Decoder> decoders{
      {"c8", decode<float, float, 2>},         {"c16", decode<double, double, 2>},
      {"f2", decode<Half, float, 1>},          {"f4", decode<float, float, 1>},
      {"f8", decode<double, double, 1>},       {"b1", decode<Boolean, double, 1>},
      {"i1", decode<std::int8_t, double, 1>},  {"u1", decode<std::uint8_t, double, 1>},
      {"i2", decode<std::int16_t, double, 1>}, {"u2", decode<std::uint16_t, double, 1>},
      {"i4", decode<std::int32_t, double, 1>}, {"u4", decode<std::uint32_t, double, 1>},
      {"i8", decode<std::int64_t, double, 1>}, {"u8", decode<std::uint64_t, double, 1>},
  };
  if (const auto found = decoders.find(code); found != decoders.end()) return found->second;
  if (code.starts_with('O')) fail(Status::unsupported, "it holds pickled Python objects: save an array of numbers");
  if (code == "f12" || code == "f16" || code == "c24" || code == "c32") {
    fail(Status::unsupported, "it holds long doubles: convert them with astype(numpy.complex128)");
  }
  fail(Status::unsupported, "its elements have type '{}', which is not a number", code);
}

std::int64_t elements_of(const std::vector<std::int64_t>& shape) {
  std::int64_t nonzero = 1;
  for (const std::int64_t extent : shape) {
    if (extent > max_elements / nonzero) fail(Status::invalid_argument, "its shape is beyond any memory");
    nonzero *= std::max<std::int64_t>(extent, 1);
  }
  return std::find(shape.begin(), shape.end(), 0) == shape.end() ? nonzero : 0;
}

Array read_file(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) fail(Status::invalid_argument, "it is a folder");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail(Status::invalid_argument, "{}", std::generic_category().message(errno));
  const NpyHeader header = read_npy_header(stream);
  const std::uintmax_t size = std::filesystem::file_size(path, error);

  const bool has_order = header.type.find_first_of("<>|=") == 0;
  const Decoder decoder = decoder_for(header.type.substr(has_order ? 1 : 0));
  Array array{.shape = header.shape, .fortran_order = header.fortran_order};
  decoder({.stream = stream,
           .elements = elements_of(header.shape),
           .known_bytes = error ? 0 : static_cast<std::int64_t>(size),
           .swapped = header.type.starts_with(little_endian ? '>' : '<')},
          array);
  return array;
}

}  // namespace

Array read_npy(const std::string& path) {
  try {
    return read_file(path);
  } catch (const Error& error) {
    fail(error.status(), "cannot read {}: {}", path, error.what());
  }
}

void write_npy(const std::string& path, const Array& array) {
  std::visit(
      [&](const auto& values) {
        const std::string type = fmt::format("{}c{}", little_endian ? '<' : '>', sizeof values[0]);
        write_whole(path, {npy_header_bytes({type, array.fortran_order, array.shape}),
                           {reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]}});
      },
      array.values);
}

}  // namespace loomfft::cli
