#include "nufft/prolate.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <utility>

namespace loomfft::nufft {
namespace {

using Series = std::vector<long double>;

// The function's spectrum is the function itself, stretched. It ends just before the first alias of the band: by 0.1,
// which gave the least error at the band's edge.
double bandwidth_of(const Bell& bell) { return std::numbers::pi * bell.width * (1 - 0.5 / bell.upsampling) - 0.1; }

// Where a frequency lies on that stretched function.
double place_of(const Bell& bell, double frequency) {
  return std::numbers::pi * bell.width * frequency / bandwidth_of(bell);
}

double decay_of(const Bell& bell) {
  return std::exp(-std::numbers::pi * bell.width * std::sqrt(1 - 1 / bell.upsampling));
}

// In normalised Legendre polynomials, the prolate differential operator is tridiagonal. Its least eigenvalue is about
// c - 0.8 and the next even one 5 c, so inverse iteration from just below gains more than a digit a step.
Series least_eigenvector(long double c) {
  const int size = 16 + static_cast<int>(c / 2);
  Series pivots(size);
  Series beside(size);
  for (int i = 0; i < size; ++i) {
    const long double k = 2 * i;
    pivots[i] = k * (k + 1) + c * c * (2 * k * (k + 1) - 1) / ((2 * k + 3) * (2 * k - 1)) - (c - 1.5L);
    if (i > 0) pivots[i] -= beside[i - 1] * beside[i - 1] / pivots[i - 1];
    beside[i] = c * c * (k + 2) * (k + 1) / ((2 * k + 3) * std::sqrt((2 * k + 1) * (2 * k + 5)));
  }
  Series vector(size);
  vector[0] = 1;
  for (int step = 0; step < 24; ++step) {
    for (int i = 1; i < size; ++i) vector[i] -= beside[i - 1] / pivots[i - 1] * vector[i - 1];
    for (int i = size; i-- > 0;) vector[i] = (vector[i] - (i + 1 < size ? beside[i] * vector[i + 1] : 0)) / pivots[i];
  }
  return vector;
}

constexpr int nodes = 28;

Series chebyshev_series(const std::function<long double(long double)>& function) {
  Series series(nodes);
  for (int i = 0; i < nodes; ++i) {
    const long double x = std::cos(std::numbers::pi_v<long double> * (i + 0.5L) / nodes);
    const long double value = function(x) * 2 / nodes;
    long double before = x;
    long double current = 1;
    for (long double& term : series) {
      term += value * current;
      before = std::exchange(current, 2 * x * current - before);
    }
  }
  series[0] /= 2;
  return series;
}

// Terms beyond it are each smaller than the misfit.
int degree_for(const Series& series, double misfit) {
  int degree = nodes - 1;
  while (degree > 1 && std::abs(series[degree]) < misfit) --degree;
  return degree;
}

// Clenshaw's recurrence, on polynomials.
Polynomial in_powers(const Series& series, int degree) {
  Series later(degree + 1);
  Series current(degree + 1);
  for (int k = degree; k >= 0; --k) {
    for (int i = 0; i <= degree; ++i) later[i] = (i == 0 ? series[k] : (k == 0 ? 1 : 2) * current[i - 1]) - later[i];
    later.swap(current);
  }
  return {current.begin(), current.end()};
}

}  // namespace

// The factor bounds what the fitted taps give, for every width and upsampling. A test holds it to that.
double Bell::aliasing() const { return 18 * decay_of(*this); }

double Bell::gain() const {
  const double edge = place_of(*this, 0.5 / upsampling);
  return std::exp(bandwidth_of(*this) * (1 - std::sqrt(1 - edge * edge)));
}

Prolate::Prolate(const Bell& bell) : bell_(bell), series_(least_eigenvector(bandwidth_of(bell))) {
  for (std::size_t i = 0; i < series_.size(); ++i) series_[i] *= std::sqrt(2 * i + 0.5L);
  const long double peak = at(0.0L);
  for (long double& term : series_) term /= peak;
}

template <class Real>
Real Prolate::at(Real x) const {
  Real sum = 0;
  Real before = 0;
  Real current = 1;
  for (int k = 0; k < 2 * std::ssize(series_); ++k) {
    if (k % 2 == 0) sum += static_cast<Real>(series_[k / 2]) * current;
    const Real share = Real(k) / Real(k + 1);
    before = std::exchange(current, x * current + share * (x * current - before));
  }
  return sum;
}

double Prolate::correction(double frequency) const { return 1 / at(place_of(bell_, frequency)); }

double Prolate::allowed_misfit(Precision precision) const {
  return std::max(0.2 * decay_of(bell_) / bell_.gain(), precision == Precision::fp32 ? 4e-9 : 2e-17);
}

std::vector<Polynomial> Prolate::taps(Precision precision) const {
  const int width = bell_.width;
  std::vector<Series> series;
  int degree = 0;
  for (int tap = 0; 2 * tap < width; ++tap) {
    series.push_back(chebyshev_series(
        [&](long double z) { return at((2 * tap + 1 - width - z) / width) / (width * series_.front()); }));
    degree = std::max(degree, degree_for(series.back(), allowed_misfit(precision)));
  }
  std::vector<Polynomial> taps(width);
  for (int tap = 0; 2 * tap < width; ++tap) {
    Polynomial& mirrored = taps[width - 1 - tap] = taps[tap] = in_powers(series[tap], degree);
    for (int power = 1; power <= degree; power += 2) mirrored[power] = 2 * tap + 1 == width ? 0 : -mirrored[power];
  }
  return taps;
}

Polynomial Prolate::corrections(Precision precision) const {
  const long double edge = place_of(bell_, 0.5 / bell_.upsampling);
  const Series series = chebyshev_series([&](long double z) { return 1 / at(edge * std::sqrt((z + 1) / 2)); });
  return in_powers(series, degree_for(series, allowed_misfit(precision)));
}

}  // namespace loomfft::nufft
