#include "check/nufft_case.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <numbers>

#include "check/host.hpp"
#include "check/random.hpp"
#include "core/numbers.hpp"

namespace loomfft::check {
namespace {

double scattered(Scatter scatter, bool is_single, std::uint64_t seed, std::int64_t index) {
  const std::complex<double> random = random_element<double>(seed, scatter == Scatter::single ? 0 : index);
  switch (scatter) {
    case Scatter::clustered:
      return std::numbers::pi / 20 * random.real();
    case Scatter::edges:
      return std::numbers::pi * std::round(4 * random.real()) / 4 +
             std::round(2 * random.imag()) * (is_single ? 0x1p-23 : 0x1p-52);
    case Scatter::far:
      // The products with the modes must not overflow in the reference.
      return std::ldexp(random.real(),
                        static_cast<int>(random.imag() * (is_single ? 140 : 1030)) - (is_single ? 12 : 40));
    default:
      return std::numbers::pi * random.real();
  }
}

template <class Real>
std::vector<char> packed(const double* reals, std::size_t count, int stride) {
  std::vector<char> bytes(count * sizeof(Real));
  for (std::size_t i = 0; i < count; ++i) {
    const auto real = static_cast<Real>(reals[i * stride]);
    std::memcpy(&bytes[i * sizeof(Real)], &real, sizeof(Real));
  }
  return bytes;
}

template <class Real>
Complexes unpacked(std::span<const char> bytes, int parts) {
  Complexes values(bytes.size() / sizeof(Real) / parts);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::array<Real, 2> reals{};
    std::memcpy(reals.data(), &bytes[i * parts * sizeof(Real)], parts * sizeof(Real));
    values[i] = {reals[0], reals[1]};
  }
  return values;
}

}  // namespace

std::int64_t NufftCase::count(bool is_at_points) const {
  return is_at_points ? points : problem.type == 3 ? targets : product(problem.modes);
}

PointLists NufftCase::coordinates(bool of_targets, std::uint64_t seed) const {
  if (of_targets && problem.type != 3) return {};
  PointLists lists(problem.rank, std::vector<double>(of_targets ? targets : points));
  for (int axis = 0; axis < problem.rank; ++axis) {
    const std::uint64_t own = random_bits(seed, axis + (of_targets ? 3 : 0));
    for_blocks(std::ssize(lists[axis]), 1, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t i = first; i < end; ++i) {
        const double x = shift + (of_targets ? reach * random_element<double>(own, i).real()
                                             : scattered(scatter, is_single(), own, i));
        lists[axis][i] = is_single() ? static_cast<float>(x) : x;
      }
    });
  }
  return lists;
}

Complexes NufftCase::values(bool is_at_points, std::int64_t vectors, std::uint64_t seed) const {
  Complexes values(vectors * count(is_at_points));
  const std::uint64_t own = random_bits(seed, is_at_points ? 6 : 7);
  for_blocks(std::ssize(values), 1, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t i = first; i < end; ++i) {
      values[i] = is_single() ? std::complex<double>(random_element<float>(own, i)) : random_element<double>(own, i);
      if (is_real(is_at_points)) values[i].imag(0);
    }
  });
  return values;
}

std::vector<char> NufftCase::bytes_of(std::span<const double> reals) const {
  return (is_single() ? packed<float> : packed<double>)(reals.data(), reals.size(), 1);
}

std::vector<char> NufftCase::bytes_of(const Complexes& values, bool is_at_points) const {
  const int stride = is_real(is_at_points) ? 2 : 1;
  return (is_single() ? packed<float> : packed<double>)(reinterpret_cast<const double*>(values.data()),
                                                        2 * values.size() / stride, stride);
}

Complexes NufftCase::values_in(std::span<const char> bytes, bool is_at_points) const {
  return (is_single() ? unpacked<float> : unpacked<double>)(bytes, is_real(is_at_points) ? 1 : 2);
}

std::string describe(const NufftCase& item) {
  const loom::NufftProblem& problem = item.problem;
  std::string text =
      fmt::format("type {} {} {:g}, ", problem.type, item.is_single() ? "fp32" : "fp64", problem.tolerance);
  text += problem.type == 3 ? fmt::format("{}-D, {} targets within {:.3g}", problem.rank, item.targets, item.reach)
                            : fmt::format("{} modes", fmt::join(problem.modes, "x"));
  text += fmt::format(", {} points {}", item.points, scatter_names.at(static_cast<std::size_t>(item.scatter)));
  if (item.shift != 0) text += fmt::format(", all moved by {:g}", item.shift);
  if (problem.sign != 0) text += fmt::format(", sign {:+}", problem.sign);
  if (problem.mode_order == loom::ModeOrder::as_fft) text += ", in FFT order";
  if (item.is_real(true)) text += ", real";
  if (problem.is_reproducible) text += ", reproducible";
  if (problem.skips_adjoint) text += ", no adjoint";
  if (problem.upsampling != 0) text += fmt::format(", upsampling {}", problem.upsampling);
  if (problem.expected_points != 0) text += fmt::format(", planned for {} points", problem.expected_points);
  if (problem.batch_count != 1) text += fmt::format(", {} vectors", problem.batch_count);
  return text;
}

PointBuffers::PointBuffers(const loom::Device& device, const NufftCase& item, const PointLists& lists)
    : points{.count = lists.empty() ? 0 : std::ssize(lists.front()), .precision = item.problem.precision} {
  for (const std::vector<double>& list : lists)
    points.axes.push_back({buffers.emplace_back(device, item.bytes_of(list))});
}

}  // namespace loomfft::check
