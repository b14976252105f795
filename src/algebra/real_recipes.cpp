// As everywhere, w(k, n) is exp(-2 pi i k / n). Only forward recipes are written out: C2R and the types III are the
// same steps inverted.
#include "algebra/real_recipes.hpp"

#include <optional>
#include <utility>

#include "algebra/real_spectrum.hpp"

namespace loomfft::algebra {
namespace {

// Gives the first element of the axis the gain sqrt(2), or with `last` the last one.
Pieces with_heavier_end(const Pieces& pieces, std::optional<std::int64_t> last = std::nullopt) {
  Pieces result;
  for (const Fold::Piece& piece : pieces) {
    const Form from_end = last ? *last - piece.index.front() : piece.index.front();
    result.emplace_back(piece).where.push_back(at_least(from_end, 1));
    result.emplace_back(piece).where.push_back(below(from_end, 1));
    result.back().gain.root_twos += 1;
  }
  return result;
}

// One axis of a cosine or sine transform. A sine transform of type II or IV is the cosine transform of the input with
// its odd elements negated, read backwards.
class Trigonometric {
 public:
  Trigonometric(Dim dim, bool is_sine, bool orthogonal, const Method& method, Program& program)
      : dim_(dim),
        n_(program.extents[dim]),
        is_sine_(is_sine),
        orthogonal_(orthogonal),
        method_(method),
        program_(program) {}

  // The real parts of the DFT of x[0], ..., x[n - 1], x[n - 2], ..., x[1].
  DoubleDouble cosine_1() {
    const std::int64_t period = 2 * (n_ - 1);
    const auto reflected = [&](const Form& j, const Bounds& is_original) {
      const Pieces pieces{{{below(j, n_)}, {j}}, {{at_least(j, n_)}, {period - j}, {}, is_original}};
      return orthogonal_ ? with_heavier_end(with_heavier_end(pieces), n_ - 1) : pieces;
    };
    const Spectrum spectrum = transform(period, [&](const Form& j) { return reflected(j, {never()}); });
    fold(spectrum.dims, only_where(is_real_part(), reflected(spectrum.k, spectrum.lacks_partner)));
    return 1 / spectrum.gain;
  }

  // Minus the imaginary parts of the DFT of 0, x[0], ..., x[n - 1], 0, -x[n - 1], ..., -x[0].
  DoubleDouble sine_1() {
    const std::int64_t period = 2 * (n_ + 1);
    const auto reflected = [&](const Form& j, Gain gain, const Bounds& is_original) {
      return Pieces{{{at_least(j, 1), below(j, n_ + 1)}, {j - 1}, gain},
                    {{at_least(j, n_ + 2)}, {period - 1 - j}, gain * minus, is_original}};
    };
    const Spectrum spectrum = transform(period, [&](const Form& j) { return reflected(j, {}, {never()}); });
    fold(spectrum.dims, only_where(is_imaginary_part(), reflected(spectrum.k, minus, spectrum.lacks_partner)));
    return 1 / spectrum.gain;
  }

  // With V the DFT of the even elements followed by the odd ones backwards, 2 w(k, 4 n) V[k] = y[k] - i y[n - k].
  DoubleDouble type_2() {
    const Spectrum spectrum = transform(n_, [&](const Form& j) { return even_then_odd(j, {}); });
    const Form& k = spectrum.k;
    turn(k, 4 * n_);
    const Pieces pieces{{{is_real_part()}, {k}},
                        {{is_imaginary_part(), at_least(k, 1)}, {n_ - k}, minus, spectrum.lacks_partner}};
    fold(spectrum.dims, in_order(orthogonal_ ? with_heavier_end(pieces) : pieces));
    return 2 / spectrum.gain;
  }

  // With T the DFT of w(j, 2 n) (x[2 j] + i x[n - 1 - 2 j]), 2 w(4 k + 1, 8 n) T[k] = y[2 k] - i y[n - 1 - 2 k]. At any
  // length, with T the DFT of w(j, 2 n) times the even elements and then minus the odd ones backwards, y[k] is the real
  // part of 2 w(2 k + 1, 8 n) T[k].
  DoubleDouble type_4() {
    const Dims digits = new_digits(program_.extents, method_);
    const bool is_halved = size_of(digits, program_.extents) < n_;
    const auto from_both_ends = [&](const Form& j, Gain gain) {
      return Pieces{{{is_real_part()}, {2 * j}}, {{is_imaginary_part()}, {n_ - 1 - 2 * j}, gain}};
    };
    const Form j = Form::of_digits(digits, program_.extents);
    const Form k = Form::of_digits(reversed(digits), program_.extents);
    program_.steps.emplace_back(
        Fold{with_part(digits),
             {dim_},
             is_halved ? from_both_ends(j, odd_gain()) : only_where(is_real_part(), even_then_odd(j, minus)),
             true});
    turn(j, 2 * n_);
    four_step(digits, method_, false, program_);
    turn((is_halved ? 4 : 2) * k + 1, 8 * n_);
    fold(digits, in_order(is_halved ? from_both_ends(k, minus) : Pieces{{{is_real_part()}, {k}}}));
    return 2;
  }

 private:
  [[nodiscard]] Gain odd_gain() const { return is_sine_ ? minus : Gain(); }

  [[nodiscard]] Pieces even_then_odd(const Form& j, Gain gain) const {
    return {{{below(2 * j, n_)}, {2 * j}}, {{at_least(2 * j, n_)}, {2 * n_ - 1 - 2 * j}, gain * odd_gain()}};
  }

  [[nodiscard]] Pieces in_order(Pieces pieces) const {
    for (Fold::Piece& piece : pieces) piece.index = {is_sine_ ? n_ - 1 - piece.index.front() : piece.index.front()};
    return pieces;
  }

  Spectrum transform(std::int64_t length, const Sequence& sequence) {
    return transform_reals(dim_, length, sequence, method_, program_);
  }
  void turn(const Form& exponent, std::int64_t order) {
    program_.steps.emplace_back(Twiddle{exponent, Form::of_constant(1), order, false});
  }
  void fold(const Dims& dims, const Pieces& pieces) {
    program_.steps.emplace_back(Fold{with_part(dims), {dim_}, pieces});
  }

  Dim dim_;
  std::int64_t n_;
  bool is_sine_;
  bool orthogonal_;
  const Method& method_;
  Program& program_;
};

// Inverts the steps that `write` appends. For every recipe here, that gives the unscaled inverse.
template <class Write>
DoubleDouble backwards(Program& program, const Write& write) {
  std::vector<Step> before = std::exchange(program.steps, {});
  write();
  for (Step& step : inverted(std::move(program.steps))) before.push_back(std::move(step));
  program.steps = std::move(before);
  return 1;
}

int type_of(AxisKind kind) { return (static_cast<int>(kind) - static_cast<int>(AxisKind::dct1)) % 4 + 1; }

}  // namespace

// Type IV of 2 points is not halved, so that every recipe has a Dft, after which the program can be cut.
std::int64_t method_length(const Axis& axis) {
  if (axis.kind == AxisKind::batch || axis.extent == 1) return 1;
  const int type = is_cosine_or_sine(axis.kind) ? type_of(axis.kind) : 0;
  if (type == 4 && axis.extent % 2 == 0 && axis.extent > 2) return axis.extent / 2;
  return type == 1 ? axis.period() : axis.extent;
}

bool has_real_dft(const Axis& axis) {
  return axis.kind == AxisKind::real_dft || (is_cosine_or_sine(axis.kind) && type_of(axis.kind) != 4);
}

DoubleDouble real_dft(Dim dim, Dim spectrum, const Method& method, bool inverse, Program& program) {
  const auto forward = [&] {
    const Sequence as_it_is = [](const Form& n) { return Pieces{{{}, {n}}}; };
    const Spectrum bins = transform_reals(dim, program.extents[dim], as_it_is, method, program);
    program.steps.emplace_back(first_half(bins, spectrum));
    return DoubleDouble(1 / bins.gain);
  };
  return inverse ? backwards(program, forward) : forward();
}

DoubleDouble cosine_or_sine(Dim dim, AxisKind kind, bool orthogonal, const Method& method, Program& program) {
  Trigonometric axis(dim, kind >= AxisKind::dst1, orthogonal, method, program);
  switch (type_of(kind)) {
    case 1:
      return kind == AxisKind::dct1 ? axis.cosine_1() : axis.sine_1();
    case 2:
      return axis.type_2();
    case 3:
      return backwards(program, [&] { axis.type_2(); });
    default:
      return axis.type_4();
  }
}

AxisKind inverse_kind(AxisKind kind) {
  const int type = type_of(kind);
  return static_cast<AxisKind>(static_cast<int>(kind) + (type == 2 ? 1 : type == 3 ? -1 : 0));
}

DoubleDouble factor_of_single_points(const Problem& problem, bool inverse) {
  DoubleDouble factor = 1;
  for (const Axis& axis : problem.axes) {
    if (!is_cosine_or_sine(axis.kind) || axis.extent > 1) continue;
    const int type = type_of(inverse ? inverse_kind(axis.kind) : axis.kind);
    factor = factor * (type == 4 || (problem.orthogonal && type != 1) ? square_root(2) : type == 3 ? 1 : 2);
  }
  return factor;
}

}  // namespace loomfft::algebra
