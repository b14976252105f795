// Draws a specimen, and compares results with its transform.
#include "bench/specimen.hpp"

#include <cmath>
#include <mutex>
#include <optional>
#include <utility>

#include "bench/libraries.hpp"
#include "check/compare.hpp"
#include "check/host.hpp"
#include "check/random.hpp"
#include "core/storage.hpp"

namespace loomfft::bench {
namespace {

constexpr std::uint64_t seed = 2;

// Binary places, for values within 1.
int digits_of(const Job& job) { return bytes_of(job.numbers.storage) == 2 ? 8 : 24; }
bool is_wide(const Job& job) { return job.numbers.storage == Storage::double_double; }

// Reals in an element.
int input_parts(const Job& job) { return job.kind == Kind::c2c || job.kind == Kind::c2r ? 2 : 1; }
int output_parts(const Job& job) { return job.kind == Kind::c2c || job.kind == Kind::r2c ? 2 : 1; }

// The element of a half spectrum that must be this one's conjugate, if it is stored. Only the planes of frequency 0
// and n / 2 along the last axis hold both.
std::optional<std::int64_t> partner_of(std::int64_t index, const Shape& shape) {
  std::int64_t stride = shape.back() / 2 + 1;
  std::int64_t partner = index % stride;
  if (2 * partner % shape.back() != 0) return std::nullopt;
  for (std::size_t i = shape.size() - 1; i-- > 0; stride *= shape[i]) {
    partner += (shape[i] - index / stride % shape[i]) % shape[i] * stride;
  }
  return partner;
}

// As the reference's own type of real. Long arrays are nearly always floats or doubles, which are read directly.
template <class Real>
Real scaled_real(Storage storage, const void* array, std::int64_t index, double scale) {
  if (storage == Storage::fp32) return Real(static_cast<const float*>(array)[index] * scale);
  if (storage == Storage::fp64) return Real(static_cast<const double*>(array)[index] * scale);
  const DoubleDouble value = load_real(storage, array, index);
  return Real(value.high * scale) + Real(value.low * scale);
}

template <class Complex>
double error_of(const void* array, Storage storage, double factor, int parts, const std::vector<Complex>& expected) {
  using Real = typename Complex::value_type;
  check::ErrorSum total;
  std::mutex mutex;
  check::for_blocks(std::ssize(expected), 1, [&](std::int64_t first, std::int64_t end) {
    const auto real = [&, scale = 1 / factor](std::int64_t i) { return scaled_real<Real>(storage, array, i, scale); };
    check::ErrorSum sum;
    for (std::int64_t i = first; i < end; ++i) {
      sum.add(Complex(real(parts * i), parts == 2 ? real(2 * i + 1) : Real(0)), expected[i]);
    }
    const std::lock_guard lock(mutex);
    total.add(sum);
  });
  return total.relative();
}

}  // namespace

double error_bound(const Job& job) {
  double bound = 0;
  for (const Job& leg : job.legs()) bound += check::error_bound(problem_of(leg));
  return bound;
}

Specimen::Key Specimen::key(const Job& job) { return {job.shape, job.kind, digits_of(job), is_wide(job)}; }

std::int64_t Specimen::peak_bytes(const Job& job) {
  return 4 * job.item_elements() *
         (is_wide(job) ? std::int64_t{sizeof(check::TwoDoubleComplex)} : check::reference_bytes);
}

Specimen::Specimen(const Job& job) : job_{job.shape, 1, job.kind, job.numbers} {
  if (is_wide(job)) {
    expected_ = transformed<check::TwoDoubleComplex>();
  } else if (job.numbers.precision == Precision::fp32) {
    expected_ = transformed<std::complex<double>>();
  } else {
    expected_ = transformed<check::Exact>();
  }
}

// The peers' C2R is defined only for Hermitian input.
std::complex<double> Specimen::input(std::int64_t index) const {
  const std::optional<std::int64_t> partner = job_.kind == Kind::c2r ? partner_of(index, job_.shape) : std::nullopt;
  const std::complex<double> drawn = check::random_element<double>(seed, std::min(index, partner.value_or(index)));
  const double steps = 1 << digits_of(job_);
  const auto cut = [&](double part) { return std::trunc(part * steps) / steps; };
  if (input_parts(job_) == 1 || partner == index) return cut(drawn.real());
  return {cut(drawn.real()), cut(partner && *partner < index ? -drawn.imag() : drawn.imag())};
}

template <class Complex>
std::vector<std::vector<Complex>> Specimen::transformed() const {
  std::vector<Complex> data(job_.input_reals() / input_parts(job_));
  check::for_blocks(std::ssize(data), 1, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t i = first; i < end; ++i) {
      const std::complex<double> value = input(i);
      data[i] = Complex(value.real(), value.imag());
    }
  });
  std::vector<std::vector<Complex>> results;
  for (const Job& leg : job_.legs()) {
    if (!results.empty()) data = results.back();
    results.push_back(check::reference_transform(problem_of(leg), std::exchange(data, {})));
  }
  return results;
}

void Specimen::write_input(void* array, Storage storage, double factor) const {
  const int parts = input_parts(job_);
  check::for_blocks(job_.input_reals() / parts, 1, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t i = first; i < end; ++i) {
      const std::complex<double> value = input(i) * factor;
      store_real(value.real(), storage, array, parts * i);
      if (parts == 2) store_real(value.imag(), storage, array, 2 * i + 1);
    }
  });
}

double Specimen::error_after(std::size_t leg, const void* array, Storage storage, double factor) const {
  const int parts = output_parts(job_.legs()[leg]);
  return std::visit([&](const auto& legs) { return error_of(array, storage, factor, parts, legs[leg]); }, expected_);
}

}  // namespace loomfft::bench
