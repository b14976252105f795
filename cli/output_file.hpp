// Writes files that appear whole or not at all.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace loomfft::cli {

// Throws if the file plainly cannot be written, so that a long job can fail before it starts.
void check_writable(const std::string& path);

// A file that was there stays as it was until the new one is complete. A pipe or a terminal is written directly.
void write_whole(const std::string& path, std::initializer_list<std::string_view> pieces);

}  // namespace loomfft::cli
