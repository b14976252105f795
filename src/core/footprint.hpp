// Which bytes a problem's arrays cover, and whether any of them are covered twice. Nothing here allocates.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/lattice.hpp"
#include "core/problem.hpp"

namespace loomfft {

// The lowest and the highest offset of any element.
struct Span {
  std::int64_t first = 0;
  std::int64_t last = 0;
};

// An array's extents and strides.
struct Strided {
  std::array<std::int64_t, max_rank> extents{};
  std::array<std::int64_t, max_rank> strides{};
  std::size_t rank = 0;

  void add(std::int64_t extent, std::int64_t stride) {
    extents[rank] = extent;
    strides[rank++] = stride;
  }
  [[nodiscard]] bool empty() const;
  // The first with which it spans more than max_elements.
  [[nodiscard]] std::optional<std::size_t> axis_beyond_memory() const;
};

Strided strided(const Problem& problem, Side side, std::int64_t count);
Strided strided(const ExtraArray& array);

// The elements of one array, or of one plane of a split one, around the element whose indices are all zero.
class Footprint {
 public:
  // The array must not be empty, nor span more than max_elements.
  Footprint(const Strided& strided, int element_bytes);
  // It includes the gap in a window that lies in full.
  Footprint(const Problem& problem, Side side, std::int64_t count)
      : Footprint(strided(problem, side, count), problem.format(side).element_bytes()) {}
  // Elements in a row.
  Footprint(std::int64_t elements, int element_bytes);

  [[nodiscard]] int element_bytes() const { return element_bytes_; }
  [[nodiscard]] Span span() const;

  // Whether two different indices name one element. If so, or if that is too hard to decide, `axis` is to blame.
  struct Repetition {
    Answer answer = Answer::no;
    std::size_t axis = 0;
  };
  [[nodiscard]] Repetition repetition() const;

  // Whether it shares a byte with one that starts `distance` bytes later. True where that is too hard to decide.
  [[nodiscard]] bool may_overlap(const Footprint& other, std::int64_t distance) const;

 private:
  struct Run {
    std::int64_t stride = 0;  // zero where there is one element, whose stride may be any number
    std::int64_t last = 0;
  };

  std::array<Run, max_rank> runs_{};
  std::size_t rank_;
  int element_bytes_;
};

// Whether the input is not empty, and its elements are provably all different at the planned count. Only then can a
// transform work in them.
bool input_is_distinct(const Problem& problem);

// Whether the plan of a valid problem is allowed to work in its input. In place only a C2R has any use for that.
inline bool may_work_in_input(const Problem& problem) {
  const bool ends_real = problem.is_c2r() && problem.format(Side::output).layout == Layout::real;
  return (problem.in_place ? ends_real : problem.may_overwrite_input) && input_is_distinct(problem);
}

}  // namespace loomfft
