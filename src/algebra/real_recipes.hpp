// Real, cosine and sine transforms, as Folds and Twiddles around one complex Dft.
#pragma once

#include "algebra/recipes.hpp"
#include "core/problem.hpp"

namespace loomfft::algebra {

// The length that an axis's method factors.
std::int64_t method_length(const Axis& axis);

// Whether that Dft is of real numbers. Then a method halves the work if it has several factors, and the last is even
// and not padded.
bool has_real_dft(const Axis& axis);

// These append steps to a program whose tensor is real on the side of `dim`, and return what the result still has to be
// multiplied by. The length is at least 2. R2C's last step only picks the bins up to half the length, and puts them in
// order.
DoubleDouble real_dft(Dim dim, Dim spectrum, const Method& method, bool inverse, Program& program);
DoubleDouble cosine_or_sine(Dim dim, AxisKind kind, bool orthogonal, const Method& method, Program& program);

// The kind that undoes this one, but for its period.
AxisKind inverse_kind(AxisKind kind);

// All that the problem's cosine and sine axes of one point do.
DoubleDouble factor_of_single_points(const Problem& problem, bool inverse);

}  // namespace loomfft::algebra
