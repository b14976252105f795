// The reference for non-uniform transforms. A phase is the exact product of two doubles, and the C library reduces it
// exactly, so each term is good to the last places of a double whatever its size.
#include <cmath>
#include <mutex>

#include "check/host.hpp"
#include "check/nufft_case.hpp"
#include "check/random.hpp"
#include "check/two_doubles.hpp"
#include "core/numbers.hpp"

namespace loomfft::check {
namespace {

using Complex = std::complex<double>;
using Indices = std::vector<std::int64_t>;
using Input = std::span<const Complex>;

// Sums of so many terms are doubles, and sums of those long doubles.
constexpr std::int64_t run = 128;

// Without std::complex's care for infinities, which takes most of the time.
Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

Complex root_of(TwoDoubles angle) {
  const Complex rest = std::abs(angle.low) < 1e-9 ? Complex(1, angle.low) : std::polar(1.0, angle.low);
  return times(std::polar(1.0, angle.high), rest);
}

// All below `count`, or one at random from each of `most` equal ranges.
Indices sample_of(std::int64_t count, std::int64_t most) {
  Indices indices(std::min(count, most));
  for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
    const std::int64_t first = count * i / std::ssize(indices);
    indices[i] = Dice(count + i).between(first, count * (i + 1) / std::ssize(indices) - 1);
  }
  return indices;
}

double mode_of(const loom::NufftProblem& problem, int axis, std::int64_t index) {
  const std::int64_t count = problem.modes[axis];
  const std::int64_t negatives = count / 2;
  if (problem.mode_order == loom::ModeOrder::centred) return static_cast<double>(index - negatives);
  return static_cast<double>(index < count - negatives ? index : index - count);
}

// add(term, sums) adds one term to each of the sums.
template <class Add>
Complexes sums_over(std::int64_t terms, std::int64_t count, const Add& add) {
  std::vector<std::complex<long double>> totals(count);
  std::mutex mutex;
  for_blocks(terms, 16 * count, [&](std::int64_t first, std::int64_t end) {
    std::vector<std::complex<long double>> own(count);
    Complexes sums(count);
    Add adder = add;
    for (std::int64_t term = first; term < end; ++term) {
      adder(term, sums);
      if (term % run != 0 && term + 1 < end) continue;
      for (std::int64_t i = 0; i < count; ++i) own[i] += std::exchange(sums[i], 0);
    }
    const std::lock_guard lock(mutex);
    for (std::int64_t i = 0; i < count; ++i) totals[i] += own[i];
  });
  return {totals.begin(), totals.end()};
}

// At every combination of the axes' sampled indices.
Complexes to_modes(const loom::NufftProblem& problem, int sign, const PointLists& points, Input input,
                   const std::vector<Indices>& sampled, std::int64_t count) {
  return sums_over(
      std::ssize(input), count,
      [&, terms = Complexes(count), roots = Complexes()](std::int64_t point, Complexes& sums) mutable {
        terms[0] = input[point];
        std::int64_t made = 1;
        for (int axis = 0; axis < problem.rank; ++axis) {
          roots.clear();
          for (const std::int64_t index : sampled[axis]) {
            roots.push_back(root_of(TwoDoubles(sign * mode_of(problem, axis, index)) * points[axis][point]));
          }
          for (std::int64_t i = made; i-- > 0;) {
            const Complex term = terms[i];
            for (std::size_t k = 0; k < roots.size(); ++k) terms[i * roots.size() + k] = times(term, roots[k]);
          }
          made *= std::ssize(roots);
        }
        for (std::int64_t i = 0; i < count; ++i) sums[i] += terms[i];
      });
}

// One axis after the other, from the last.
Complex from_modes(const loom::NufftProblem& problem, int sign, const PointLists& points, std::int64_t point,
                   Input input) {
  Complexes rest;
  for (int axis = problem.rank; axis-- > 0; input = rest) {
    Complexes roots(problem.modes[axis]);
    for (std::int64_t k = 0; k < std::ssize(roots); ++k) {
      roots[k] = root_of(TwoDoubles(sign * mode_of(problem, axis, k)) * points[axis][point]);
    }
    Complexes sums(input.size() / roots.size());
    for (std::size_t line = 0; line < sums.size(); ++line) {
      std::complex<long double> total = 0;
      for (std::size_t first = 0; first < roots.size(); first += run) {
        Complex sum = 0;
        for (std::size_t k = first; k < std::min<std::size_t>(first + run, roots.size()); ++k) {
          sum += times(input[line * roots.size() + k], roots[k]);
        }
        total += sum;
      }
      sums[line] = Complex(total);
    }
    rest = std::move(sums);
  }
  return rest.front();
}

Complexes between_points(int sign, const PointLists& from, const PointLists& to, Input input, const Indices& sampled) {
  return sums_over(std::ssize(input), std::ssize(sampled), [&](std::int64_t point, Complexes& sums) {
    for (std::size_t i = 0; i < sampled.size(); ++i) {
      TwoDoubles angle = 0;
      for (std::size_t axis = 0; axis < from.size(); ++axis)
        angle = angle + TwoDoubles(sign * from[axis][point]) * to[axis][sampled[i]];
      sums[i] += times(input[point], root_of(angle));
    }
  });
}

}  // namespace

DirectSums::DirectSums(const NufftCase& item, const PointLists& points, const PointLists& targets, Input input,
                       bool is_adjoint, std::int64_t most) {
  const loom::NufftProblem& problem = item.problem;
  const int sign = (problem.sign != 0 ? problem.sign : problem.type == 2 ? -1 : 1) * (is_adjoint ? -1 : 1);
  const bool ends_at_points = !item.starts_at_points(is_adjoint);
  for (const Complex value : input) input_norm += std::norm(value);
  input_norm = std::sqrt(input_norm);
  indices = sample_of(item.count(ends_at_points), most);
  if (problem.type == 3) {
    values = between_points(sign, is_adjoint ? targets : points, is_adjoint ? points : targets, input, indices);
  } else if (ends_at_points) {
    values.resize(indices.size());
    for_blocks(std::ssize(indices), 4 * std::ssize(input), [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t i = first; i < end; ++i) values[i] = from_modes(problem, sign, points, indices[i], input);
    });
  } else {
    const std::int64_t each = product(problem.modes) <= most ? most : std::llround(std::pow(most, 1.0 / problem.rank));
    std::vector<Indices> sampled;
    indices = {0};
    for (const std::int64_t extent : problem.modes) {
      sampled.push_back(sample_of(extent, each));
      for (const std::int64_t outer : std::exchange(indices, {})) {
        for (const std::int64_t index : sampled.back()) indices.push_back(outer * extent + index);
      }
    }
    values = to_modes(problem, sign, points, input, sampled, std::ssize(indices));
  }
  for (Complex& value : values) value.imag(item.is_real(ends_at_points) ? 0 : value.imag());
}

double DirectSums::error_of(Input output) const {
  double error = 0;
  double norm = 0;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    error += std::norm(output[indices[i]] - values[i]);
    norm += std::norm(values[i]);
  }
  return error == 0 ? 0
                    : std::sqrt(error / std::max(norm, static_cast<double>(indices.size()) * input_norm * input_norm));
}

}  // namespace loomfft::check
