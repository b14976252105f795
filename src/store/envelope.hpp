// The frame of all stored bytes. Its layout is the same in every version, so that damage is told from a later release:
//
//   "LOOMFFT\n", the version, the length of the whole, the sections, and hash_of all that in 32 digits.
//
// A section is its length and then its bytes. Numbers have 64 bits, the lowest byte first.
#pragma once

#include <string>
#include <vector>

#include "core/blob.hpp"

namespace loomfft::store {

std::string seal(const std::vector<Blob>& sections);

// Throws, saying what is wrong with `data`, unless it is exactly what `seal` gave.
std::vector<Blob> unseal(const Blob& data);

}  // namespace loomfft::store
