// The steps that every algorithm is composed of. Each acts on a whole tensor, and says nothing of memory or threads.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "algebra/form.hpp"
#include "core/double_double.hpp"

namespace loomfft::algebra {

// The unscaled transform along one dimension. One of extent 1, which the tensor need not have, is a pause: it does
// nothing, but the Folds on its two sides stay out of each other's phase, and the program can be cut beside it.
struct Dft {
  Dim dim;
  bool inverse;
  bool operator==(const Dft&) const = default;
};

// Replaces the dimensions `from` by `to`. Both are read as the digits of a number, the most significant first, and each
// element keeps its number. So it splits, merges and permutes; it pads with zeros if `to` is larger, and crops if it is
// smaller. One of the two lists has a single dimension.
struct Remap {
  Dims from;
  Dims to;
  bool operator==(const Remap&) const = default;
};

// The factor sign * sqrt(2)^root_twos. Products and reciprocals of these are exact.
struct Gain {
  int sign = 1;
  int root_twos = 0;
  bool operator==(const Gain&) const = default;

  [[nodiscard]] Gain operator*(Gain other) const { return {sign * other.sign, root_twos + other.root_twos}; }
  [[nodiscard]] Gain reciprocal() const { return {sign, -root_twos}; }
  [[nodiscard]] DoubleDouble value() const;
};

// Relates a tensor that has a symmetry, over the dimensions `wide`, to the one without its repeats, over `narrow`. So
// it reflects, extends, conjugates, and pairs reals up as complex numbers; either list may have `part`. Unfolding makes
// the wide tensor, which is zero outside the pieces. Folding takes the narrow one back out of it.
struct Fold {
  // Here wide = gain * narrow[index]. All the forms are over `wide`, and no two pieces meet.
  struct Piece {
    Bounds where;
    std::vector<Form> index;  // along each of `narrow`
    Gain gain{};
    Bounds is_original{};  // outside these, it repeats another element, and folding passes over it
    Bounds is_nonzero{};   // outside these, both sides are taken to be zero
    bool operator==(const Piece&) const = default;
  };

  Dims wide;
  Dims narrow;
  std::vector<Piece> pieces;
  bool unfolds = false;
  bool operator==(const Fold&) const = default;
};
using Pieces = std::vector<Fold::Piece>;

// A sequence of constants, given by its formula. w(k, n) is exp(-2 pi i k / n).
struct Table {
  enum class Kind {
    roots,           // w(j, length), for every j
    chirp,           // w(j^2, 2 length), for j < length; zero beyond
    chirp_spectrum,  // DFT(c) / padded, where c has `padded` elements, and c[j] = c[-j] = conj(chirp[j])
    rader_spectrum,  // the same where c[-j] = w(g^j, length) for j < min(padded, 2 length - 3); it is periodic
  };
  Kind kind;
  std::int64_t length;
  std::int64_t padded = 0;
  bool operator==(const Table&) const = default;
};

// The pointwise steps are the Maps. The first three multiply each element by something.
struct Scale {
  DoubleDouble factor;
  bool operator==(const Scale&) const = default;
};

// By w(a b, order). The two forms share no dimension and have no negative term; only b may be a constant.
struct Twiddle {
  Form a;
  Form b;
  std::int64_t order;
  bool conjugate;
  bool operator==(const Twiddle&) const = default;
};

// By table[index].
struct Lookup {
  Table table;
  Form index;
  bool conjugate;
  bool operator==(const Lookup&) const = default;
};

// Replaces each element x by the expression's value. In a real tensor, or if that is real, the imaginary part is zero.
struct Apply {
  std::shared_ptr<const Expression> expression;
  std::vector<Form> index;  // for each of the expression's; zero for those that it does not depend on
  Bounds bounds{};          // outside these it reads nothing, and the element becomes zero
  bool operator==(const Apply& other) const {
    return *expression == *other.expression && index == other.index && bounds == other.bounds;
  }
};

// Where the element lies in its extra array.
Form offset_of(const Expression::Reference& reference, const std::vector<Form>& index);

using Step = std::variant<Dft, Remap, Fold, Scale, Twiddle, Lookup, Apply>;

template <class Kind>
bool is(const Step& step) {
  return std::holds_alternative<Kind>(step);
}

// All but Remaps, Folds and Scales need a complex tensor.
struct Program {
  Extents extents;
  // The tensor's dimensions before and after the steps: one for each of the problem's axes, and `part` if it is
  // complex.
  Dims input;
  Dims output;
  std::vector<Step> steps{};
  // So many steps at the start only split an axis of the input, and so many at the end only merge one of the output.
  std::ptrdiff_t splits = 0;
  std::ptrdiff_t merges = 0;
  std::ptrdiff_t crops = 0;  // so many Folds before the merges may leave gaps, which nothing may touch
  // What is applied to the input after those splits, and to the output before those merges.
  std::optional<Apply> load{};
  std::optional<Apply> store{};
};

// The index forms of a Map.
std::vector<Form*> forms_of(Step& step);
bool touches(const Step& step, Dim dim);

// The tensor's dimensions after a step. New ones take the place of the first old one, but `part` always comes last.
Dims dims_after(Dims dims, const Step& step);

// The steps that undo these, but for a factor: the product of the Dfts' lengths.
std::vector<Step> inverted(std::vector<Step> steps);

std::string describe(const Step& step, const Extents& extents);

}  // namespace loomfft::algebra
