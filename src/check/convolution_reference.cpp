// Convolutions by direct sums, and by the reference's transforms.
#include <algorithm>

#include "check/convolution.hpp"
#include "check/dft.hpp"

namespace loomfft::check {
namespace {

using loom::AxisKind;
using loom::FilterForm;
using loom::Mode;
using plain::times;
using Problem = loom::ConvolutionProblem;

bool conjugates(const Problem& problem, loom::Conjugation side) {
  return (static_cast<int>(problem.conjugation) & static_cast<int>(side)) != 0;
}

double factor_of(double given) { return given == 0 ? 1 : given; }

std::int64_t modulo(std::int64_t a, std::int64_t n) { return (a % n + n) % n; }

// Where the output starts in that of Mode::full.
std::int64_t first_output(Mode mode, std::int64_t n, std::int64_t k) {
  return mode == Mode::same ? (k - 1) / 2 : mode == Mode::valid ? std::min(n, k) - 1 : 0;
}

// The input's index that comes to place j.
std::int64_t sample_at(const Problem& problem, std::int64_t n, std::int64_t j) {
  if (!conjugates(problem, loom::Conjugation::input)) return j;
  return problem.mode == Mode::circular ? (n - j) % n : n - 1 - j;
}

template <class Complex>
class TapSums {
 public:
  explicit TapSums(const Problem& problem) : problem_(problem), terms_(problem.axes.size()) {}

  template <class Input, class Filter>
  Complex at(const Shape& output, const Input& input, const Filter& filter) {
    for (std::size_t i = 0; i < terms_.size(); ++i) list_terms(problem_.axes[i], output[i], terms_[i]);
    const Complex factor =
        times(Complex(factor_of(problem_.forward_factor)), Complex(factor_of(problem_.inverse_factor)));
    return times(sum(0, {}, input, filter), factor);
  }

 private:
  struct Term {
    std::int64_t sample;
    std::int64_t tap;
  };

  // The pairs of indices along one axis whose products make output t.
  void list_terms(const loom::ConvolutionAxis& axis, std::int64_t t, std::vector<Term>& terms) const {
    const std::int64_t n = axis.input_extent;
    const std::int64_t k = axis.filter_extent;
    const bool is_reversed = conjugates(problem_, loom::Conjugation::filter);
    terms.clear();
    if (axis.kind == AxisKind::batch) {
      terms.push_back({n == 1 ? 0 : t, k == 1 ? 0 : t});
    } else if (axis.kind == AxisKind::sum) {
      for (std::int64_t j = 0; j < k; ++j) terms.push_back({j, j});
    } else if (problem_.mode == Mode::circular) {
      for (std::int64_t j = 0; j < k; ++j) {
        terms.push_back({sample_at(problem_, n, modulo(is_reversed ? t + j : t - j, n)), j});
      }
    } else {
      const std::int64_t lag = t + first_output(problem_.mode, n, k);
      for (std::int64_t j = std::max<std::int64_t>(lag - n + 1, 0); j <= std::min(lag, k - 1); ++j) {
        terms.push_back({sample_at(problem_, n, lag - j), is_reversed ? k - 1 - j : j});
      }
    }
  }

  template <class Input, class Filter>
  Complex sum(std::size_t axis, Term outer, const Input& input, const Filter& filter) const {
    if (axis == terms_.size()) {
      const Complex x = input(outer.sample);
      const Complex h = filter(outer.tap);
      return times(conjugates(problem_, loom::Conjugation::input) ? conj(x) : x,
                   conjugates(problem_, loom::Conjugation::filter) ? conj(h) : h);
    }
    const loom::ConvolutionAxis& its = problem_.axes[axis];
    Complex total;
    for (const Term& term : terms_[axis]) {
      const Term inner{outer.sample * its.input_extent + term.sample, outer.tap * its.filter_extent + term.tap};
      total = total + sum(axis + 1, inner, input, filter);
    }
    return total;
  }

  const Problem& problem_;
  std::vector<std::vector<Term>> terms_;
};

// What the result's mean square would be if no two products had anything in common.
template <class Complex>
long double implied_power(const Problem& problem, const std::vector<Complex>& input,
                          const std::vector<Complex>& filter) {
  const long double gain = gain_of(problem);
  return power_of(input) * power_of(filter) * gain * gain;
}

// Pads the input or the taps, and transforms them. `shape` becomes the spectrum's.
template <class Complex>
std::vector<Complex> spectrum_of(const Problem& problem, Role role, std::vector<Complex> values, Shape& shape) {
  loom::Problem transform = padded_transform(problem);
  Lookup sources;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    loom::Axis& axis = transform.axes[i];
    if (axis.kind == AxisKind::batch) axis.extent = shape[i];
    sources.emplace_back(axis.extent, nowhere);
    for (std::int64_t j = 0; j < shape[i]; ++j) {
      sources[i].at(j) = role == Role::input && axis.kind != AxisKind::batch ? sample_at(problem, shape[i], j) : j;
    }
  }
  values = gathered(values, shape, sources);
  if (role == Role::input) {
    for (Complex& x : values) {
      x = times(conjugates(problem, loom::Conjugation::input) ? conj(x) : x,
                Complex(factor_of(problem.forward_factor)));
    }
  }
  shape = shape_of(transform, Side::output);
  return reference_transform(transform, std::move(values));
}

// Dividing by a small magnitude magnifies the error that a bin has in common with all the others.
template <class Complex>
void normalize(Expected<Complex>& bins, const std::vector<long double>& powers) {
  using std::sqrt;
  bins.power = 0;
  for (std::size_t i = 0; i < powers.size(); ++i) {
    Complex& z = bins.values[i];
    if (powers[i] > 0) bins.power += powers[i] / squared(z) / static_cast<long double>(powers.size());
    if (squared(z) > 0) z = z / sqrt(times(z, conj(z)).real());
  }
}

template <class Complex>
Expected<Complex> product_of_spectra(const Problem& problem, const Shape& shape, std::vector<Complex> input,
                                     std::vector<Complex> filter) {
  Shape input_shape = shape_of(problem, Role::input);
  Shape filter_shape = shape_of(problem, Role::filter);
  input = spectrum_of(problem, Role::input, std::move(input), input_shape);
  if (problem.filter_form == FilterForm::none) filter = {Complex(1)};
  if (problem.filter_form == FilterForm::taps) {
    filter = spectrum_of(problem, Role::filter, std::move(filter), filter_shape);
  }

  const long double input_power = power_of(input);
  const long double filter_power = power_of(filter);
  Expected<Complex> bins{std::vector<Complex>(product_of(shape)), input_power * filter_power};
  std::vector<long double> powers(problem.normalize ? bins.values.size() : 0);
  Shape products = shape;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (problem.axes[i].kind != AxisKind::sum) continue;
    products[i] = input_shape[i];
    bins.power *= static_cast<long double>(products[i]);
  }
  for_each_index(products, [&](const Shape& index) {
    const Complex& x = input[position_of(input_shape, index)];
    const Complex& h = filter[position_of(filter_shape, index)];
    const std::int64_t bin = position_of(shape, index);
    bins.values[bin] = bins.values[bin] + times(x, conjugates(problem, loom::Conjugation::filter) ? conj(h) : h);
    if (problem.normalize) powers[bin] += (input_power * squared(h) + filter_power * squared(x)) / 2;
  });
  if (problem.normalize) normalize(bins, powers);
  return bins;
}

// Where each output lies in the inverse transform. A conjugate spectrum puts the negative lags last.
Lookup output_places(const Problem& problem, const Shape& padded) {
  const Shape shape = shape_of(problem, Role::output);
  Lookup places(shape.size());
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const loom::ConvolutionAxis& axis = problem.axes[i];
    std::int64_t first = 0;
    if (is_transformed(axis.kind) && problem.mode != Mode::circular && problem.filter_form != FilterForm::none) {
      first = first_output(problem.mode, axis.input_extent, axis.filter_extent) -
              (conjugates(problem, loom::Conjugation::filter) ? axis.filter_extent - 1 : 0);
    }
    for (std::int64_t t = 0; t < shape[i]; ++t) places[i].push_back(modulo(first + t, padded[i]));
  }
  return places;
}

}  // namespace

Exact direct_sum(const Problem& problem, std::int64_t output, const Elements& input, const Elements& filter) {
  Shape index = shape_of(problem, Role::output);
  for (std::size_t i = index.size(); i-- > 0;) {
    const std::int64_t extent = std::exchange(index[i], output % index[i]);
    output /= extent;
  }
  return TapSums<Exact>(problem).at(index, input, filter);
}

template <class Complex>
Expected<Complex> convolve_directly(const Problem& problem, const std::vector<Complex>& input,
                                    const std::vector<Complex>& filter) {
  Expected<Complex> result{.power = implied_power(problem, input, filter)};
  TapSums<Complex> sums(problem);
  for_each_index(shape_of(problem, Role::output), [&](const Shape& index) {
    result.values.push_back(sums.at(
        index, [&](std::int64_t i) { return input[i]; }, [&](std::int64_t i) { return filter[i]; }));
  });
  return result;
}

template <class Complex>
Expected<Complex> convolve_by_spectra(const Problem& problem, std::vector<Complex> input, std::vector<Complex> filter,
                                      const Between<Complex>& between) {
  loom::Problem transform = padded_transform(problem);
  const Shape padded = shape_of(transform, Side::input);
  const Shape shape = shape_of(transform, Side::output);
  Expected<Complex> result = product_of_spectra(problem, shape, std::move(input), std::move(filter));
  if (between) {
    between(result, shape);
    // It may put in a constant, whose impulse then lies outside the output.
    result.power = std::max(result.power, power_of(result.values));
  }

  transform.direction = loom::Direction::inverse;
  result.values = reference_transform(transform, std::move(result.values));
  result.values = gathered(result.values, padded, output_places(problem, padded));
  const double factor = factor_of(problem.inverse_factor);
  for (Complex& y : result.values) y = times(y, Complex(factor));
  result.power *= std::pow(static_cast<long double>(gain_of(transform)) * factor, 2);
  return result;
}

template <class Complex>
Expected<Complex> reference_convolution(const Problem& problem, std::vector<Complex> input, std::vector<Complex> filter,
                                        const Between<Complex>& between) {
  if (is_defined_by_spectra(problem)) return convolve_by_spectra(problem, std::move(input), std::move(filter), between);
  Problem padded = problem;
  double terms = 1;
  for (loom::ConvolutionAxis& axis : padded.axes) {
    axis.padded_extent = 0;
    if (!is_transformed(axis.kind)) continue;
    terms *= static_cast<double>(std::min(axis.input_extent, axis.filter_extent));
    if (problem.mode == Mode::circular) continue;
    axis.padded_extent = axis.input_extent + axis.filter_extent - 1;
    while (!is_smooth(axis.padded_extent)) ++axis.padded_extent;
  }
  const auto outputs = static_cast<double>(product_of(shape_of(problem, Role::output)));
  if (terms <= 32 || terms * outputs <= 1e6) return convolve_directly(problem, input, filter);
  const long double power = implied_power(problem, input, filter);
  return {convolve_by_spectra(padded, std::move(input), std::move(filter)).values, power};
}

#define LOOMFFT_INSTANTIATE(Complex)                                                                           \
  template Expected<Complex> convolve_directly(const Problem&, const std::vector<Complex>&,                    \
                                               const std::vector<Complex>&);                                   \
  template Expected<Complex> convolve_by_spectra(const Problem&, std::vector<Complex>, std::vector<Complex>,   \
                                                 const Between<Complex>&);                                     \
  template Expected<Complex> reference_convolution(const Problem&, std::vector<Complex>, std::vector<Complex>, \
                                                   const Between<Complex>&);
LOOMFFT_INSTANTIATE(std::complex<double>)
LOOMFFT_INSTANTIATE(Exact)
LOOMFFT_INSTANTIATE(TwoDoubleComplex)

}  // namespace loomfft::check
