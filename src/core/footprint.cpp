#include "core/footprint.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/numbers.hpp"

namespace loomfft {

bool Strided::empty() const {
  return std::any_of(extents.begin(), extents.begin() + rank, [](std::int64_t extent) { return extent == 0; });
}

std::optional<std::size_t> Strided::axis_beyond_memory() const {
  Wide span = 0;
  for (std::size_t i = 0; i < rank; ++i) {
    span += magnitude(strides[i]) * std::max<std::int64_t>(extents[i] - 1, 0);
    if (span >= max_elements) return i;
  }
  return std::nullopt;
}

Strided strided(const Problem& problem, Side side, std::int64_t count) {
  Strided result;
  for (std::size_t i = 0; i < problem.axes.size(); ++i) {
    result.add(i == 0 && problem.counted() ? count : problem.extent(side, i), problem.axes[i].stride(side));
  }
  return result;
}

Strided strided(const ExtraArray& array) {
  Strided result;
  for (std::size_t i = 0; i < array.shape.size(); ++i) result.add(array.shape[i], array.strides[i]);
  return result;
}

Footprint::Footprint(const Strided& strided, int element_bytes) : rank_(strided.rank), element_bytes_(element_bytes) {
  for (std::size_t i = 0; i < rank_; ++i) {
    if (strided.extents[i] > 1) runs_[i] = {strided.strides[i], strided.extents[i] - 1};
  }
}

Footprint::Footprint(std::int64_t elements, int element_bytes)
    : runs_{{{1, elements - 1}}}, rank_(1), element_bytes_(element_bytes) {}

Span Footprint::span() const {
  Span span;
  for (std::size_t i = 0; i < rank_; ++i) {
    (runs_[i].stride < 0 ? span.first : span.last) += runs_[i].stride * runs_[i].last;
  }
  return span;
}

// Two elements coincide if some index difference, other than zero, moves by nothing. Let `leading` be the axis with the
// largest stride on which they differ.
Footprint::Repetition Footprint::repetition() const {
  const auto order_of = [&](std::size_t i) { return std::pair(std::abs(runs_[i].stride), i); };
  for (std::size_t leading = 0; leading < rank_; ++leading) {
    if (runs_[leading].last == 0) continue;
    Lattice differences;
    for (std::size_t i = 0; i < rank_; ++i) {
      if (order_of(i) > order_of(leading)) continue;
      differences.add(runs_[i].stride, i == leading ? 1 : -runs_[i].last, runs_[i].last);
    }
    if (const Answer answer = differences.reaches(0); answer != Answer::no) return {answer, leading};
  }
  return {};
}

// Element sizes are powers of two, so both arrays consist of units as large as the smaller element.
bool Footprint::may_overlap(const Footprint& other, std::int64_t distance) const {
  const Span mine = span();
  const Span theirs = other.span();
  if (distance >= (mine.last + 1) * element_bytes_ - theirs.first * other.element_bytes_ ||
      distance <= mine.first * element_bytes_ - (theirs.last + 1) * other.element_bytes_) {
    return false;
  }
  const int unit = std::min(element_bytes_, other.element_bytes_);
  const int my_units = element_bytes_ / unit;
  const int their_units = other.element_bytes_ / unit;
  Lattice differences;
  for (std::size_t i = 0; i < rank_; ++i) differences.add(runs_[i].stride * my_units, 0, runs_[i].last);
  for (std::size_t i = 0; i < other.rank_; ++i) {
    differences.add(other.runs_[i].stride * their_units, -other.runs_[i].last, 0);
  }
  // Units that are not aligned alike can touch on either side.
  differences.add(1, 1 - their_units - (distance % unit != 0 ? 1 : 0), my_units - 1);
  return differences.reaches(floor_div(distance, unit)) != Answer::no;
}

bool input_is_distinct(const Problem& problem) {
  return problem.planned_count() > 0 && problem.item_elements() > 0 &&
         Footprint(problem, Side::input, problem.planned_count()).repetition().answer == Answer::no;
}

}  // namespace loomfft
