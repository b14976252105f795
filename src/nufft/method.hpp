// Chooses how a problem is solved: the bells, the grids and the patches that meet its tolerance in the least time. It
// is a pure function of the problem, the device, and a few rounded facts about the points.
#pragma once

#include "nufft/gridding.hpp"
#include "runtime/device.hpp"

namespace loomfft::nufft {

struct Interval {
  double low = 0;
  double high = 0;

  [[nodiscard]] double middle() const { return low / 2 + high / 2; }
  [[nodiscard]] double radius() const { return std::max(high - middle(), middle() - low); }
};

struct Cloud {
  std::int64_t count = 0;
  std::array<Interval, most_axes> bounds{};
};

// Type 3 spreads its points to a grid, and takes that as the modes of a type 2 transform to its targets.
struct Method {
  Gridding points{};
  std::optional<Gridding> targets{};
  bool operator==(const Method&) const = default;
};

// What a method is chosen for. It is rounded up, so that similar points get the same kernels.
struct Outline {
  double points = 0;
  double targets = 0;
  std::array<double, most_axes> phases{};  // type 3: the points' radius times the targets'
  bool operator==(const Outline&) const = default;
};
Outline outline_of(const Cloud& points, const Cloud& targets = {});

// Throws if the tolerance is out of reach, or the grids are too large.
Method choose_method(const Problem& problem, const Outline& outline, const runtime::DeviceInfo& device);

// For the points, and for the targets.
std::array<AxisMaps, 2> maps_of(const Problem& problem, const Method& method, const Cloud& points,
                                const Cloud& targets);

}  // namespace loomfft::nufft
