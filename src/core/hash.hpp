// A name for some bytes, which tells them from all others that come about by accident.
#pragma once

#include <string>
#include <string_view>

namespace loomfft {

inline constexpr std::size_t hash_digits = 32;

// XXH3's 128 bits, in hexadecimal. Stored bytes hold these, so the function never changes.
std::string hash_of(std::string_view bytes);

}  // namespace loomfft
