// The DFT of a real sequence, which the real, cosine and sine recipes are built around.
#pragma once

#include <cstdint>
#include <functional>

#include "algebra/recipes.hpp"

namespace loomfft::algebra {

inline constexpr Gain minus{-1};

inline Bound is_real_part() { return below(Form(part), 1); }
inline Bound is_imaginary_part() { return at_least(Form(part), 1); }
Dims with_part(Dims dims);
Pieces only_where(const Bound& bound, Pieces pieces);

// Element n of the real sequence that is transformed, as pieces of the axis.
using Sequence = std::function<Pieces(const Form& n)>;

// A part of the DFT of a real sequence, which has bin k or bin length - k for every k. It is `gain` times too large.
struct Spectrum {
  std::int64_t length;
  Dims dims;
  Form k;
  Bounds lacks_partner;  // where bin length - k is not there too
  double gain;
};

// Appends the steps from the real axis `dim` to the sequence's spectrum. Neighbours are paired up as complex numbers,
// which halves the work, if the method allows it. Otherwise the imaginary parts are zero, and only the factors after
// the first work on half the data.
Spectrum transform_reals(Dim dim, std::int64_t length, const Sequence& sequence, const Method& method,
                         Program& program);

// Bins 0 to length / 2, along `half`. The first is real, and so is the last of an even length.
Fold first_half(const Spectrum& spectrum, Dim half);

}  // namespace loomfft::algebra
