// A transform as the user states it, and the rules that make it valid.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace loomfft {

inline constexpr int max_rank = 16;

// No array may hold or span more elements. That is beyond any memory, and leaves room in 64 bits for padding, for the
// element size and for sums of offsets.
inline constexpr std::int64_t max_elements = std::int64_t{1} << 48;

enum class Precision { fp32, fp64 };
enum class AxisKind { dft, batch };

constexpr int element_bytes(Precision precision) { return precision == Precision::fp32 ? 8 : 16; }
constexpr const char* name_of(Precision precision) { return precision == Precision::fp32 ? "fp32" : "fp64"; }

struct Axis {
  std::int64_t extent = 1;
  std::int64_t input_stride = 0;
  std::int64_t output_stride = 0;
  AxisKind kind = AxisKind::dft;
  bool operator==(const Axis&) const = default;
};

struct Problem {
  std::vector<Axis> axes;
  Precision precision = Precision::fp32;
  bool inverse = false;
  bool in_place = false;
  double scale = 1;
  bool operator==(const Problem&) const = default;

  // Whether axis 0 is a batch whose count each launch may choose.
  [[nodiscard]] bool counted() const { return axes.front().kind == AxisKind::batch; }
  [[nodiscard]] std::int64_t planned_count() const { return counted() ? axes.front().extent : 1; }
  // The elements of one of those items, or of the whole array if there is no count.
  [[nodiscard]] std::int64_t item_elements() const;
  // The product of the transformed extents.
  [[nodiscard]] double length() const;
};

// The lowest and the highest offset of any element.
struct Span {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

// Throws unless the problem can be solved.
void validate(const Problem& problem);

// Throws unless a valid problem can also be solved for `count` items. It allocates nothing.
void validate_count(const Problem& problem, std::int64_t count);

// `stride` is &Axis::input_stride or &Axis::output_stride. The array must not be empty.
Span span_of(const Problem& problem, std::int64_t Axis::*stride, std::int64_t count);

// Whether the input and the output share memory, if the output starts `distance` bytes after the input. Where that is
// too hard to decide, they are taken to.
bool arrays_overlap(const Problem& problem, std::int64_t count, std::int64_t distance);

// The same for one of the two arrays and `bytes` bytes in a row.
bool overlaps_range(const Problem& problem, std::int64_t Axis::*stride, std::int64_t count, std::int64_t distance,
                    std::int64_t bytes);

std::string describe(const Problem& problem);

}  // namespace loomfft
