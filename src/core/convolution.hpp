// A convolution as the user states it. loomfft_convolution.h gives the meaning of its parts.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/problem.hpp"

namespace loomfft {

inline constexpr int max_summed = 32;

enum class Mode { full, same, valid, causal, circular };
enum class FilterForm { taps, spectrum, none };

struct ConvolutionAxis {
  AxisKind kind = AxisKind::dft;  // real_dft on the one that is halved, if any is; batch on one that is summed
  bool is_summed = false;
  std::int64_t input_extent = 1;
  std::int64_t filter_extent = 1;  // 1 if there is no filter
  std::int64_t input_stride = 0;
  std::int64_t filter_stride = 0;
  std::int64_t output_stride = 0;
  // Zero leaves the choice, which is allowed only if the result does not depend on it.
  std::int64_t padded_extent = 0;
  bool operator==(const ConvolutionAxis&) const = default;

  [[nodiscard]] bool is_transformed() const { return kind != AxisKind::batch; }
  [[nodiscard]] std::int64_t output_extent(Mode mode) const;
  // Where the output starts in that of Mode::full.
  [[nodiscard]] std::int64_t first_output(Mode mode) const;
  // Of one transform that yields all the output.
  [[nodiscard]] std::int64_t least_padded_extent(Mode mode) const;
};

struct Convolution {
  std::vector<ConvolutionAxis> axes;
  Mode mode = Mode::full;
  FilterForm filter_form = FilterForm::taps;
  Format filter{};
  bool conjugates_input = false;
  bool conjugates_filter = false;
  bool normalizes = false;
  DoubleDouble forward_scale = 1;
  std::optional<Expression> between{};
  // The rest: precision, placement, the inverse factor as `scale`, formats with both layouts given, the other two
  // expressions and their arrays and scalars. It has no axes.
  Problem common{};
  bool operator==(const Convolution&) const = default;
};

}  // namespace loomfft
