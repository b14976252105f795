// A transform as the user states it, and the rules that make it valid.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/double_double.hpp"
#include "core/expression.hpp"
#include "core/precision.hpp"

namespace loomfft {

inline constexpr int max_rank = 16;

// No array may hold or span more elements. That is beyond any memory, and leaves room in 64 bits for padding, for the
// element size and for sums of offsets.
inline constexpr std::int64_t max_elements = std::int64_t{1} << 48;

enum class AxisKind { dft, batch, real_dft, dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4 };

constexpr bool is_cosine_or_sine(AxisKind kind) { return kind >= AxisKind::dct1; }
const char* name_of(AxisKind kind);

enum class Side { input, output };

constexpr const char* name_of(Side side) { return side == Side::input ? "input" : "output"; }

enum class Packing { from_start, closed_up, in_full };

// As loom_window. A count of zero is the whole axis.
struct Window {
  std::int64_t start = 0;
  std::int64_t count = 0;
  Packing packing = Packing::from_start;
  bool operator==(const Window&) const = default;
};

struct Axis {
  std::int64_t extent = 1;  // of a real_dft: on the real side
  std::int64_t input_stride = 0;
  std::int64_t output_stride = 0;
  AxisKind kind = AxisKind::dft;
  Window input_window{};
  Window output_window{};
  bool operator==(const Axis&) const = default;

  [[nodiscard]] std::int64_t stride(Side side) const { return side == Side::input ? input_stride : output_stride; }
  [[nodiscard]] const Window& window(Side side) const { return side == Side::input ? input_window : output_window; }
  // What a transform and its inverse multiply by, unscaled.
  [[nodiscard]] std::int64_t period() const;
};

// What is left out has its default, as loomfft.h describes it.
struct GivenFormat {
  std::optional<Storage> storage{};
  std::optional<Layout> layout{};
  bool operator==(const GivenFormat&) const = default;
};

// Overlap-save. Place m of block b holds the sample first + b * hop + m, of the input or of its conjugate read
// backwards. Places `kept` to kept + hop - 1 of the result are the output from b * hop on. The windows only give the
// two counts.
struct Blocks {
  std::int64_t count = 1;
  std::int64_t hop = 0;
  std::int64_t first = 0;
  std::int64_t kept = 0;
  bool is_periodic = false;  // whether the input repeats, and is reversed about index 0; otherwise zeros surround it
  bool operator==(const Blocks&) const = default;
};

// Makes a problem a forward transform, a product and the inverse transform. Its windows are then both in ordinary
// space. A batch axis is broadcast if its input window has a count of 1, and summed if its output window has.
struct RoundTrip {
  std::vector<std::optional<Blocks>> blocks{};  // for each axis
  std::vector<bool> filter_varies{};            // along each axis; empty if there is no filter
  bool conjugates_input = false;                // then every transformed axis has blocks
  bool conjugates_filter = false;
  bool normalizes = false;
  DoubleDouble forward_scale = 1;
  std::optional<Expression> between{};
  bool operator==(const RoundTrip&) const = default;
};

// What a problem makes. The last two make the spectrum that a round trip with the same methods multiplies by, whose
// bins are in the order in which they come about: from taps, or from a spectrum in natural order.
enum class Purpose { transform, filter_from_taps, filter_from_spectrum };

struct Problem {
  std::vector<Axis> axes;
  Precision precision = Precision::fp32;
  bool inverse = false;
  bool in_place = false;
  DoubleDouble scale = 1;
  bool orthogonal = false;  // whether cosine and sine axes weight their ends, as SciPy's `orthogonalize` does
  GivenFormat input{};
  GivenFormat output{};
  std::optional<Storage> intermediate{};  // fp16 or bf16
  bool may_overwrite_input = false;
  std::optional<Expression> load{};
  std::optional<Expression> store{};
  // What each launch gives for the expressions. A round trip's filter is not listed, and comes after the arrays.
  std::vector<ExtraArray> arrays{};
  int scalar_count = 0;
  std::optional<RoundTrip> round_trip{};
  Purpose purpose = Purpose::transform;
  bool operator==(const Problem&) const = default;

  // Whether axis 0 is a batch whose count each launch may choose.
  [[nodiscard]] bool counted() const;
  [[nodiscard]] std::int64_t planned_count() const { return counted() ? axes.front().extent : 1; }
  // The product of the extents of one of those items, or of all of them if there is no count.
  [[nodiscard]] std::int64_t item_elements() const;
  // The product of the axes' periods.
  [[nodiscard]] DoubleDouble period() const;

  [[nodiscard]] bool has(AxisKind kind) const;
  [[nodiscard]] bool is_c2r() const { return inverse && has(AxisKind::real_dft); }
  [[nodiscard]] bool has_filter() const { return round_trip && !round_trip->filter_varies.empty(); }
  [[nodiscard]] Format format(Side side) const;
  // Of the tensor after the load expression, or before the store expression.
  [[nodiscard]] bool is_complex(Side side) const;
  // Of the transform on that side, which on the complex side of a real_dft is about half.
  [[nodiscard]] std::int64_t whole_extent(Side side, std::size_t axis) const;
  // Of that array: what its window leaves of the above, with any gap.
  [[nodiscard]] std::int64_t extent(Side side, std::size_t axis) const;
  // Of the tensor between two passes.
  [[nodiscard]] Storage scratch_storage() const { return intermediate.value_or(native_storage(precision)); }
};

// Throws unless the problem can be solved.
void validate(const Problem& problem);

// Throws unless a valid problem can also be solved for `count` items. It allocates nothing.
void validate_count(const Problem& problem, std::int64_t count);

std::string describe(const Problem& problem);

}  // namespace loomfft
