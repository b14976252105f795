#include "core/convolution.hpp"

#include <algorithm>
#include <cstdlib>

namespace loomfft {

std::int64_t ConvolutionAxis::output_extent(Mode mode) const {
  if (!is_transformed()) return is_summed ? 1 : input_extent == 1 ? filter_extent : input_extent;
  if (mode == Mode::full) return input_extent + filter_extent - 1;
  return mode == Mode::valid ? std::abs(input_extent - filter_extent) + 1 : input_extent;
}

std::int64_t ConvolutionAxis::first_output(Mode mode) const {
  if (mode == Mode::valid) return std::min(input_extent, filter_extent) - 1;
  return mode == Mode::same ? (filter_extent - 1) / 2 : 0;
}

// The rest of the full result may wrap around, as long as it misses the output.
std::int64_t ConvolutionAxis::least_padded_extent(Mode mode) const {
  if (mode == Mode::circular) return input_extent;
  const std::int64_t first = first_output(mode);
  return std::max({input_extent + filter_extent - 1 - first, first + output_extent(mode), input_extent, filter_extent});
}

}  // namespace loomfft
