#include "algebra/real_spectrum.hpp"

#include "core/error.hpp"

namespace loomfft::algebra {
namespace {

// Appends the piece for a complex number's conjugate.
void add_conjugate(Fold::Piece piece, Pieces& pieces) {
  piece.where.push_back(is_real_part());
  pieces.push_back(piece);
  piece.where.back() = is_imaginary_part();
  piece.gain = minus;
  pieces.push_back(piece);
}

// From Z[0 .. n), to Z[k] on side 0 and conj(Z[-k]) on side 1, for k up to n / 2.
Fold mirror(Dim whole, Dim half, Dim side, std::int64_t n) {
  const Form k(half);
  const Bound is_far = at_least(Form(side), 1);
  Pieces pieces{{.where = {below(Form(side), 1)}, .index = {k, Form(part)}}};
  add_conjugate({.where = {is_far, below(k, 1)}, .index = {Form(), Form(part)}, .is_original = {never()}}, pieces);
  add_conjugate({.where = {is_far, at_least(k, 1)}, .index = {n - k, Form(part)}, .is_original = {below(2 * k, n)}},
                pieces);
  return {{side, half, part}, {whole, part}, pieces, true};
}

bool pairs_reals(const Method& method) {
  return method.size() > 1 && method.back().length % 2 == 0 && method.back().padded.empty();
}

}  // namespace

Dims with_part(Dims dims) {
  dims.push_back(part);
  return dims;
}

Pieces only_where(const Bound& bound, Pieces pieces) {
  for (Fold::Piece& piece : pieces) piece.where.push_back(bound);
  return pieces;
}

Fold first_half(const Spectrum& spectrum, Dim half) {
  const Form& k = spectrum.k;
  const Bound is_early = below(2 * k, spectrum.length + 1);
  Pieces pieces{{.where = {is_early, is_real_part()}, .index = {k, Form(part)}},
                {.where = {is_early, is_imaginary_part()},
                 .index = {k, Form(part)},
                 .is_nonzero = {at_least(k, 1), below(2 * k, spectrum.length)}}};
  add_conjugate({.where = {at_least(2 * k, spectrum.length + 1)},
                 .index = {spectrum.length - k, Form(part)},
                 .is_original = spectrum.lacks_partner},
                pieces);
  return {with_part(spectrum.dims), {half, part}, pieces};
}

// Four-step, with the sequence as a matrix whose columns have the first factor's length. The columns are real, so only
// half of each one's bins k1 are kept, and the rows give the bins k1 + rows k2 for every k2.
//
// If two columns are transformed as Z = A + i B, then 2 A[k] = Z[k] + conj(Z[-k]) and 2 i B[k] = Z[k] - conj(Z[-k]):
// a Dft of length 2 along the side of the mirror. With only two columns, this is the usual half-length algorithm.
Spectrum transform_reals(Dim dim, std::int64_t length, const Sequence& sequence, const Method& method,
                         Program& program) {
  Extents& extents = program.extents;
  std::vector<Step>& steps = program.steps;
  const std::int64_t rows = method.front().length;
  const Method rest(method.begin() + 1, method.end());
  const Dim row = new_dim(extents, rows);
  const Dim half = new_dim(extents, rows / 2 + 1);
  const Dims digits = new_digits(extents, rest);
  Spectrum of_column{rows, {row}, Form(row), {never()}, 1};
  ensure(rows * size_of(digits, extents) == length, "a method's factors make up its length");

  const bool is_paired = pairs_reals(method);
  Dims columns = digits;
  if (is_paired) columns.pop_back();
  if (is_paired && rest.back().length > 2) columns.push_back(new_dim(extents, rest.back().length / 2));
  Dims matrix = columns;
  matrix.insert(matrix.begin(), row);
  const Pieces pieces = is_paired ? sequence(Form::of_digits(with_part(matrix), extents))
                                  : only_where(is_real_part(), sequence(Form::of_digits(matrix, extents)));
  steps.emplace_back(Fold{with_part(matrix), {dim}, pieces, true});
  four_step({row}, {method.front()}, false, program);
  if (rest.empty()) return of_column;

  if (is_paired) {
    const Dim side = rest.back().length > 2 ? new_dim(extents, 2) : digits.back();
    columns.push_back(side);
    steps.emplace_back(mirror(row, half, side, rows));
    steps.emplace_back(Dft{side, false});
    steps.emplace_back(Twiddle{Form(side), Form::of_constant(1), 4, false});
  } else {
    steps.emplace_back(first_half(of_column, half));
  }
  // As a Fold, this merge ends the phase. The twiddles are then shared by long butterflies, and not by those of 2.
  if (columns != digits) {
    const Dims pair(columns.end() - 2, columns.end());
    steps.emplace_back(Fold{pair, {digits.back()}, {{.index = {Form::of_digits(pair, extents)}}}});
  }
  steps.emplace_back(Twiddle{Form::of_digits(digits, extents), Form(half), length, false});
  four_step(digits, rest, false, program);

  Dims dims = reversed(digits);
  const Form k = rows * Form::of_digits(dims, extents) + Form(half);
  dims.push_back(half);
  return {length, dims, k, {at_least(Form(half), 1), below(2 * Form(half), rows)}, is_paired ? 2.0 : 1.0};
}

}  // namespace loomfft::algebra
