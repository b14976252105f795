// Lists of whole numbers around a separator.
#include "cli/arguments.hpp"

#include <algorithm>
#include <charconv>

#include "core/error.hpp"
#include "core/problem.hpp"

namespace loomfft::cli {
namespace {

// Empty unless the text is all positive numbers.
std::vector<std::int64_t> split_numbers(const std::string& text, char separator) {
  std::vector<std::int64_t> numbers;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data();;) {
    const auto [stop, error] = std::from_chars(next, end, numbers.emplace_back());
    if (error != std::errc() || numbers.back() < 1 || (stop != end && *stop != separator)) return {};
    if (stop == end) return numbers;
    next = stop + 1;
  }
}

}  // namespace

std::vector<std::int64_t> parse_shape(const std::string& text) {
  std::vector<std::int64_t> shape = split_numbers(text, 'x');
  if (shape.empty()) {
    fail(Status::invalid_argument, "'{}' is not a shape: give extents of at least 1, such as 1024 or 256x256", text);
  }
  std::int64_t elements = 1;
  for (const std::int64_t extent : shape) {
    if (extent > max_elements / elements) fail(Status::invalid_argument, "the shape {} is beyond any memory", text);
    elements *= extent;
  }
  return shape;
}

std::pair<std::int64_t, std::int64_t> parse_ordered_pair(const std::string& text, char separator, std::int64_t limit,
                                                         const std::string& example) {
  const std::vector<std::int64_t> numbers = split_numbers(text, separator);
  if (numbers.size() != 2 || numbers[0] > numbers[1] || numbers[1] > limit) {
    fail(Status::invalid_argument, "'{}' is not two rising numbers from 1 to {}, as in {}", text, limit, example);
  }
  return {numbers[0], numbers[1]};
}

}  // namespace loomfft::cli
