#include "store/envelope.hpp"

#include <bit>
#include <cstdint>

#include "core/error.hpp"
#include "core/hash.hpp"

namespace loomfft::store {
namespace {

constexpr std::string_view magic = "LOOMFFT\n";
constexpr std::uint64_t version = 1;
constexpr std::size_t number_bytes = sizeof(std::uint64_t);
constexpr std::size_t header_bytes = magic.size() + 2 * number_bytes;
static_assert(std::endian::native == std::endian::little);

void append_number(std::string& bytes, std::uint64_t number) {
  bytes.append(reinterpret_cast<const char*>(&number), number_bytes);
}

std::uint64_t number_at(std::string_view bytes, std::size_t place) {
  std::uint64_t number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), number_bytes, place);
  return number;
}

[[noreturn]] void refuse(const std::string& why) {
  fail(Status::invalid_argument, "data {}: pass all the bytes of one export unchanged, or export again", why);
}

}  // namespace

std::string seal(const std::vector<Blob>& sections) {
  std::size_t length = header_bytes + hash_digits;
  for (const Blob& section : sections) length += number_bytes + section.view().size();
  std::string bytes(magic);
  bytes.reserve(length);
  append_number(bytes, version);
  append_number(bytes, length);
  for (const Blob& section : sections) {
    append_number(bytes, section.view().size());
    bytes += section.view();
  }
  bytes += hash_of(bytes);
  return bytes;
}

std::vector<Blob> unseal(const Blob& data) {
  const std::string_view bytes = data.view();
  if (!magic.starts_with(bytes.substr(0, magic.size()))) refuse("does not start as loomfft's exports do");
  if (bytes.size() < header_bytes + hash_digits) refuse(fmt::format("is cut short, at {} bytes", bytes.size()));
  if (const std::uint64_t length = number_at(bytes, header_bytes - number_bytes); length != bytes.size()) {
    refuse(fmt::format("has {} bytes, but says that it has {}", bytes.size(), length));
  }
  const std::size_t end = bytes.size() - hash_digits;
  if (hash_of(bytes.substr(0, end)) != bytes.substr(end)) refuse("is damaged, by its checksum");
  if (const std::uint64_t its = number_at(bytes, magic.size()); its != version) {
    fail(Status::unsupported, "data has format version {}, and this release reads up to {}: use a later release", its,
         version);
  }
  std::vector<Blob> sections;
  for (std::size_t place = header_bytes; place < end;) {
    const std::uint64_t length = number_at(bytes, place);
    place += number_bytes;
    if (place > end || length > end - place) refuse("has a section that goes beyond its end");
    sections.push_back(data.part(place, length));
    place += length;
  }
  return sections;
}

}  // namespace loomfft::store
