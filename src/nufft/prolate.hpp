// The function that a point is spread with: the prolate spheroidal wave function of order 0, which of all functions of
// its width has the least of its spectrum beyond a given band. It is scaled so that its integral is 1.
#pragma once

#include <vector>

#include "core/precision.hpp"

namespace loomfft::nufft {

inline constexpr int least_width = 2;
inline constexpr int most_width = 16;

// It covers `width` cells, and serves frequencies up to 1 / (2 upsampling) turns a cell.
struct Bell {
  int width = least_width;
  double upsampling = 2;
  bool operator==(const Bell&) const = default;

  // The largest relative error along one axis, at any such frequency and any offset of a point.
  [[nodiscard]] double aliasing() const;
  // The correction of the highest frequency, which rounding errors grow by.
  [[nodiscard]] double gain() const;
  // About that of Prolate::taps.
  [[nodiscard]] int usual_degree() const { return width + 1; }
};

// Coefficients, from the constant one up.
using Polynomial = std::vector<double>;

// For numbers, and for a kernel's.
template <class Real>
Real value_at(const Polynomial& polynomial, const Real& x) {
  Real sum = 0;
  for (std::size_t power = polynomial.size(); power-- > 0;) sum = sum * x + polynomial[power];
  return sum;
}

class Prolate {
 public:
  explicit Prolate(const Bell& bell);

  // What undoes its effect on a frequency that it serves, in turns a cell: 1 over its Fourier transform.
  [[nodiscard]] double correction(double frequency) const;

  // For each cell t of its width, the value at t - (width - 1) / 2 - z / 2 cells from the point, for an offset z in
  // [-1, 1]. All have one degree, and the last is the first at -z, and so on.
  [[nodiscard]] std::vector<Polynomial> taps(Precision precision) const;
  // The correction in z = 8 (upsampling frequency)^2 - 1, which is in [-1, 1] too.
  [[nodiscard]] Polynomial corrections(Precision precision) const;

 private:
  // On [-1, 1], and 1 at 0.
  template <class Real>
  [[nodiscard]] Real at(Real x) const;
  [[nodiscard]] double allowed_misfit(Precision precision) const;

  Bell bell_;
  std::vector<long double> series_;  // of the Legendre polynomials of degrees 0, 2, 4, ...
};

}  // namespace loomfft::nufft
