// How the elements of a tile are loaded or stored. Remaps and Folds have dissolved into it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "algebra/steps.hpp"
#include "core/precision.hpp"

namespace loomfft::plan {

using algebra::Bound;
using algebra::Bounds;
using algebra::Dim;
using algebra::Dims;
using algebra::Extents;
using algebra::Form;
using algebra::Step;

// The last is where a tile lies between two phases, in the arithmetic's own storage.
enum class Buffer { input, output, scratch, tile };
constexpr const char* name_of(Buffer buffer) {
  return std::array{"input", "output", "scratch", "tile"}[static_cast<std::size_t>(buffer)];
}

// One or two reals for each element within the bounds. A tile's elements are always complex. A load sums its moves, and
// leaves zero in a part that none reaches.
struct Move {
  // The real at offset + displacement in `plane` belongs to this part of the element. On its way, in either direction,
  // it is multiplied by `gain`; outside `is_nonzero` it becomes zero, whatever it was.
  struct Part {
    static constexpr int absent = -1;  // as a plane
    int part;                          // 0 or 1: real or imaginary
    int plane;                         // 1 for the imaginary parts of a split array
    std::int64_t displacement;
    algebra::Gain gain;
    Bounds is_nonzero;
    std::vector<Form> index{};  // for the access's expression, as in algebra::Apply
    bool operator==(const Part&) const = default;
  };

  Form offset;  // in reals
  Form row;     // of a hand-off: offset / Access::row_length, for those who pad its rows
  Bounds bounds;
  std::vector<Part> parts;  // two are the real and the imaginary part, in that order; the first has no displacement
  bool operator==(const Move&) const = default;

  // Whether the parts are neighbours, at an offset that is always even.
  [[nodiscard]] bool is_aligned_pair() const;
};

// A hand-off, in Buffer::tile, is a real or split array for each of the tile's lines. Its moves depend neither on the
// line nor on the tile.
//
// An expression lies between memory and the gains: it is applied to what a load reads, and to what a store is about to
// write, within the move's bounds. If neither its x nor its value is complex, it is applied to each Part by itself.
// Otherwise every move is one element and has two Parts, with the same index; and if the array is real, the second has
// the plane `absent`, and is neither read nor written.
struct Access {
  Buffer buffer = Buffer::input;
  Format format{};
  std::vector<Move> moves{};
  // Neighbours in this form are about neighbours in the array.
  Form order{};
  std::int64_t reals = 0;       // in one plane of a hand-off; or all those of an array, at the planned batch count
  std::int64_t row_length = 0;  // of a hand-off
  std::optional<algebra::Apply> apply{};  // only its expression counts
  // Only in a schedule: each element's index along this dimension comes from a table, and is its extent for padding.
  std::optional<Dim> looked_up{};
  bool permutes = false;  // it is a hand-off to or from Rader's algorithm, and what is looked up is the slot
  bool operator==(const Access&) const = default;

  [[nodiscard]] std::vector<Form*> forms();
  void substitute(Dim dim, const Form& value);
  [[nodiscard]] double bytes() const { return static_cast<double>(reals) * bytes_of(format.storage); }
};

inline constexpr std::int64_t most_looked_up = 0xffff;

// Where a tensor lies. A split array's plane is the index along `part`.
struct Array {
  Buffer buffer = Buffer::input;
  Format format{};
  Dims dims{};                            // the outermost first
  Form offset{};                          // in reals
  std::optional<algebra::Apply> apply{};  // with it, `dims` may have `part` although the array is real
};

// Some of a tile's elements, and which of the array's they are. The forms are over the tile's dimensions and `part`.
struct Piece {
  std::map<Dim, Form> index;  // along each of the array's dimensions
  Bounds where{};
  Bounds is_nonzero{};
  algebra::Gain gain{};

  // All the elements, where the array has the tile's own dimensions.
  static Piece identity(const Dims& dims);

  // Drops the bounds that always hold. Returns false if one of `where` never does.
  bool simplify(const Extents& extents);
};

// `dims` are the tile's, with `part` if its elements have an imaginary one.
Access access_to(const Array& array, const std::vector<Piece>& pieces, const Dims& dims, const Extents& extents);
Access access_to_handoff(const Dims& held, const std::vector<Piece>& pieces, const Dims& dims, const Extents& extents);

// The bytes in a row that are touched when `dims` are walked, the first fastest. With several moves, they may take
// turns: then one of them touches only every `spacing`-th place.
struct Run {
  std::int64_t bytes;
  std::int64_t elements;
  std::int64_t spacing;
};
Run contiguous_run(const Access& access, const Dims& dims, const Extents& extents);

// From the smallest step through memory to the largest. Dimensions that do not move come last.
Dims in_memory_order(Dims dims, const Form& offset);

}  // namespace loomfft::plan
