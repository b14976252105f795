#include "nufft/survey.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "cpu/threads.hpp"
#include "nufft/kernels.hpp"

namespace loomfft::nufft {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int most_surveyors = 1024;

}  // namespace

// In some of one axis's coordinates.
struct Surveyor::Found {
  Interval bounds{infinity, -infinity};
  std::int64_t first_bad = INT32_MAX;
};

Surveyor::Surveyor(const Workshop& workshop, Precision precision)
    : device_(workshop.device), precision_(precision), limits_(device_->info().limits) {
  if (!workshop.is_gpu()) return;
  while (!kernel_) {
    try {
      kernel_ = workshop.suited(survey_kernel(precision, limits_), limits_);
    } catch (const Unsuited& unsuited) {
      limits_ = unsuited.limits;
    }
  }
  // A float leaves some words as they are.
  const std::vector<Findings> zeros(std::size_t{most_axes} * most_surveyors);
  findings_ = runtime::Memory(device_, std::ssize(std::as_bytes(std::span(zeros))));
  device_->upload(findings_.address(), zeros.data(), std::ssize(std::as_bytes(std::span(zeros))), device_->own_queue());
}

std::vector<Surveyor::Found> Surveyor::on_gpu(const Coordinates& points, int rank, void* queue) {
  const std::int64_t groups = std::min<std::int64_t>(
      {ceil_div(points.count, std::int64_t{8} * item_threads(limits_)), most_surveyors, limits_.max_groups});
  const std::int64_t bytes = groups * static_cast<std::int64_t>(sizeof(Findings));
  device_->submit({queue}, [&](runtime::Commands& commands) {
    for (int axis = 0; axis < rank; ++axis) {
      const std::array buffers{points.axes[axis],
                               runtime::Reach{"findings", findings_.address(axis * bytes), 0, bytes, 4}};
      commands.run(*kernel_, groups, buffers, std::array{points.count, points.strides[axis], groups});
    }
  });
  std::vector<Findings> all(rank * groups);
  device_->download(findings_.address(), all.data(), rank * bytes, queue);
  const auto real = [&](const std::array<std::uint32_t, 2>& words) {
    return precision_ == Precision::fp32 ? std::bit_cast<float>(words[0]) : std::bit_cast<double>(words);
  };
  std::vector<Found> found;
  found.reserve(all.size());
  for (const Findings& one : all) found.push_back({{real(one.least), real(one.greatest)}, one.first_bad});
  return found;
}

std::vector<Surveyor::Found> Surveyor::on_cpu(const Coordinates& points, int rank) const {
  constexpr std::int64_t grain = 1 << 16;
  const std::int64_t pieces = ceil_div(points.count, grain);
  std::vector<Found> found(rank * pieces);
  cpu::parallel_for(points.count, grain, [&](std::int64_t begin, std::int64_t end) {
    for (int axis = 0; axis < rank; ++axis) {
      Found own;
      for (std::int64_t point = end; point-- > begin;) {
        const double x = points.on_host(precision_, axis, point);
        own.bounds = {std::min(own.bounds.low, x), std::max(own.bounds.high, x)};
        if (!std::isfinite(x)) own.first_bad = point;
      }
      found[axis * pieces + begin / grain] = own;
    }
  });
  return found;
}

Cloud Surveyor::survey(const Coordinates& points, int rank, void* queue) {
  Cloud cloud{points.count};
  if (points.count == 0) return cloud;
  const std::vector<Found> found = kernel_ ? on_gpu(points, rank, queue) : on_cpu(points, rank);
  const auto axis_of = [&](const Found& one) { return (&one - found.data()) / (std::ssize(found) / rank); };
  if (const Found& worst = *std::ranges::min_element(found, {}, &Found::first_bad); worst.first_bad < points.count) {
    fail(Status::invalid_argument, "{} has a NaN or an infinity at index {}: give only finite coordinates",
         points.axes[axis_of(worst)].name, worst.first_bad);
  }
  std::fill_n(cloud.bounds.begin(), rank, Found().bounds);
  for (const Found& one : found) {
    Interval& bounds = cloud.bounds[axis_of(one)];
    bounds = {std::min(bounds.low, one.bounds.low), std::max(bounds.high, one.bounds.high)};
  }
  return cloud;
}

}  // namespace loomfft::nufft
