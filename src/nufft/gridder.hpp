// Sorts points, and spreads from them to a grid or interpolates back. There are two kinds for GPUs and one for the CPU.
#pragma once

#include <limits>
#include <memory>
#include <string>

#include "nufft/gridding.hpp"
#include "nufft/workshop.hpp"

namespace loomfft::nufft {

// The caller's points, whose memory has been checked. Strides count reals.
struct Coordinates {
  std::int64_t count = 0;
  std::array<runtime::Reach, most_axes> axes{};
  std::array<std::int64_t, most_axes> strides{};

  [[nodiscard]] double on_host(Precision precision, int axis, std::int64_t point) const {
    const void* first = pointer_to(axes[axis].address);
    const std::int64_t index = point * strides[axis];
    return precision == Precision::fp32 ? static_cast<const float*>(first)[index]
                                        : static_cast<const double*>(first)[index];
  }
};

// Points in the form and the order that their gridder takes them in.
struct Sorted {
  // On a GPU the points of one colour, and on the CPU some of one box.
  struct Run {
    std::int64_t begin;
    std::int64_t end;
    std::int64_t box = 0;
  };

  runtime::Memory memory{};
  std::int64_t bytes = 0;
  std::int64_t count = 0;
  std::vector<Run> runs{};
};

// At most Gridding::batch vectors, one after the other.
struct Vectors {
  std::int64_t count;
  runtime::Address values;
  runtime::Address grid;
  runtime::Address scratch;
};

// It never changes.
class Gridder {
 public:
  Gridder() = default;
  Gridder(const Gridder&) = delete;
  Gridder& operator=(const Gridder&) = delete;
  virtual ~Gridder() = default;

  [[nodiscard]] virtual std::int64_t sorted_bytes(std::int64_t points) const = 0;
  [[nodiscard]] virtual std::int64_t scratch_bytes(std::int64_t points) const = 0;
  [[nodiscard]] virtual std::string describe() const = 0;

  // Into memory that `sorted` has already. There is a point, and all are finite. It waits until it is done.
  virtual void sort(const Coordinates& points, const AxisMaps& maps, Sorted& sorted, void* queue) const = 0;

  // Only in the directions that the gridding may take. Spreading writes every cell.
  virtual void spread(runtime::Commands& commands, const Sorted& sorted, const Vectors& vectors) const = 0;
  virtual void interpolate(runtime::Commands& commands, const Sorted& sorted, const Vectors& vectors) const = 0;
};

std::unique_ptr<const Gridder> patch_gridder(const Workshop& workshop, const Gridding& gridding, const Limits& limits);
std::unique_ptr<const Gridder> gather_gridder(const Workshop& workshop, const Gridding& gridding, const Limits& limits);
std::unique_ptr<const Gridder> cpu_gridder(const Gridding& gridding);

inline constexpr double never = std::numeric_limits<double>::infinity();

// An estimate for `points`, in cycles, and the patch that it is for. It is `never` if there is none.
struct Priced {
  double cycles;
  Patch patch{};
};
Priced cheapest_patch(const Gridding& gridding, double points, const Limits& limits);
double sorting_cycles(const Gridding& gridding, double points, const Limits& limits);
double gather_cycles(const Gridding& gridding, double points, const Limits& limits);
double cpu_cycles(const Gridding& gridding, double points, const Limits& limits);

}  // namespace loomfft::nufft
