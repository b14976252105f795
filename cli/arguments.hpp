// Reads the arguments that have a syntax of their own.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace loomfft::cli {

// Such as "1024" or "256x256".
std::vector<std::int64_t> parse_shape(const std::string& text);

// Two numbers with 1 <= first <= second <= limit, such as "2:64". `example` shows the option with a good value.
std::pair<std::int64_t, std::int64_t> parse_ordered_pair(const std::string& text, char separator, std::int64_t limit,
                                                         const std::string& example);

}  // namespace loomfft::cli
