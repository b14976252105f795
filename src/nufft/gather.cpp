// What gathering costs, and its Gridder.
#include "nufft/gather.hpp"

#include <bit>
#include <cmath>

#include "ir/reals.hpp"
#include "nufft/launching.hpp"
#include "nufft/locator.hpp"

namespace loomfft::nufft {
namespace {

using runtime::Reach;

constexpr int sector_bytes = 32;

// From the times of 45 such kernels on an H100.
constexpr int usual_shared_bytes = 16 << 10;
constexpr double held_share = 0.35;  // of the last-level cache: what it keeps of a grid that all units read
constexpr double hit_speed = 1.4;    // over Limits::cache_bytes_per_cycle, which is for loads and stores together
constexpr double per_row = 400;      // cycles of latency

class GatherGridder final : public Gridder {
 public:
  GatherGridder(const Workshop& workshop, const Gridding& gridding, const Limits& limits)
      : device_(workshop.device),
        gridding_(gridding),
        limits_(limits),
        gathering_(Gather(gridding, limits).limits),
        table_words_(std::ssize(table_of({}, gridding))) {
    Compilations kernels(workshop, limits);
    kernels.start(gather_, gather_kernel(gridding, gathering_));
    kernels.start(copy_, sample_kernel(ir::real_type(gridding.precision), limits));
    kernels.finish();
  }

  [[nodiscard]] std::int64_t sorted_bytes(std::int64_t points) const override { return arrays_of({}, points).bytes; }
  [[nodiscard]] std::int64_t scratch_bytes(std::int64_t /*points*/) const override { return 0; }
  [[nodiscard]] std::string describe() const override {
    return fmt::format("  unsorted: a work group gathers the cells of {} points\n", gathering_.max_threads);
  }

  void sort(const Coordinates& points, const AxisMaps& maps, Sorted& sorted, void* queue) const override {
    const Arrays arrays = arrays_of(sorted.memory.address(), points.count);
    device_->check(std::span(arrays.axes).first(gridding_.rank), queue);
    device_->submit({queue}, [&](runtime::Commands& commands) {
      for (int axis = 0; axis < gridding_.rank; ++axis) {
        for_items(commands, *copy_, limits_, {points.axes[axis], arrays.axes[axis]},
                  {0, points.count, points.strides[axis]});
      }
    });
    device_->upload(arrays.maps.address, table_of(maps, gridding_).data(), arrays.maps.end, queue);
  }

  void spread(runtime::Commands& /*commands*/, const Sorted& /*sorted*/, const Vectors& /*vectors*/) const override {
    ensure(false, "only sorted points are spread");
  }

  void interpolate(runtime::Commands& commands, const Sorted& sorted, const Vectors& vectors) const override {
    const Arrays arrays = arrays_of(sorted.memory.address(), sorted.count);
    Arguments<Reach> buffers{};
    Arguments<std::int64_t> scalars{0, sorted.count};
    for (int axis = 0; axis < gridding_.rank; ++axis) {
      buffers.add({arrays.axes[axis]});
      scalars.add({1});
    }
    const int value = gridding_.value_bytes();
    const int cell = gridding_.cell_bytes();
    buffers.add({arrays.maps,
                 {"the points' values", vectors.values, 0, vectors.count * sorted.count * value, value},
                 {"the fine grid", vectors.grid, 0, vectors.count * gridding_.cells() * cell, cell}});
    for_items(commands, *gather_, gathering_, buffers, scalars.add({vectors.count}));
  }

 private:
  struct Arrays {
    std::array<Reach, most_axes> axes;
    Reach maps;
    std::int64_t bytes;
  };

  [[nodiscard]] Arrays arrays_of(runtime::Address memory, std::int64_t points) const {
    Carver carve(memory);
    Arrays arrays{};
    for (int axis = 0; axis < gridding_.rank; ++axis) {
      arrays.axes[axis] = carve("the points' coordinates", points, gridding_.real_bytes());
    }
    arrays.maps = carve("maps", table_words_, word_bytes);
    arrays.bytes = carve.end();
    return arrays;
  }

  std::shared_ptr<runtime::Device> device_;  // outlives the kernels
  Gridding gridding_;
  Limits limits_;
  Limits gathering_;
  std::int64_t table_words_;
  KernelPointer copy_, gather_;
};

}  // namespace

Gather::Gather(const Gridding& gridding, const Limits& device)
    : sums(gridding.bell.width | 1),
      weights(gridding.rank > 1 ? ((gridding.rank - 1) * gridding.bell.width) | 1 : 0),
      point_bytes(sums * gridding.cell_bytes() + weights * gridding.real_bytes() + gridding.rank * word_bytes),
      limits(device) {
  const std::int64_t wanted = std::clamp(usual_shared_bytes / point_bytes, device.subgroup, 4 * device.subgroup);
  points = static_cast<int>(std::bit_floor<std::uint64_t>(
      std::min<std::int64_t>({wanted, item_threads(device), device.tile_bytes / point_bytes})));
  limits.max_threads = points;
}

double gather_cycles(const Gridding& gridding, double points, const Limits& limits) {
  const Gather gather(gridding, limits);
  if (gather.points == 0) return never;
  const int width = gridding.bell.width;
  const double rows = std::pow(width, gridding.rank - 1);
  const double row_bytes = (width - 1) * gridding.cell_bytes() + sector_bytes;
  const double grid_bytes = static_cast<double>(gridding.batch * gridding.cells()) * gridding.cell_bytes();
  const double missed = std::max(1 - held_share * static_cast<double>(limits.cache_bytes) / grid_bytes, 0.0);
  const double streamed = gridding.rank * gridding.real_bytes() + gridding.value_bytes();
  const double row = std::lerp(row_bytes / (hit_speed * limits.cache_bytes_per_cycle),
                               (row_bytes + sector_bytes) / limits.bytes_per_cycle, missed);
  return points * (rows * row + streamed / limits.bytes_per_cycle) / limits.units + limits.launch_cycles +
         rows * per_row;
}

std::unique_ptr<const Gridder> gather_gridder(const Workshop& workshop, const Gridding& gridding,
                                              const Limits& limits) {
  return std::make_unique<GatherGridder>(workshop, gridding, limits);
}

}  // namespace loomfft::nufft
