// The Gridder of the CPU. Points are sorted by box, and threads take runs of them one after the other.
#include <algorithm>
#include <atomic>
#include <mutex>

#include "cpu/threads.hpp"
#include "nufft/box.hpp"
#include "nufft/box_points.hpp"

namespace loomfft::nufft {
namespace {

template <class Real>
class CpuGridder final : public Gridder {
 public:
  explicit CpuGridder(const Gridding& gridding)
      : gridding_(gridding),
        boxes_(gridding),
        point_bytes_(BoxPoint::bytes(gridding)),
        vectors_(static_cast<int>(std::min<std::int64_t>(gridding.batch, box_vectors))),
        loops_(box_loops<Real>()),
        shape_(shape_of(Prolate(gridding.bell).taps(gridding.precision))) {}

  [[nodiscard]] std::int64_t sorted_bytes(std::int64_t points) const override { return points * point_bytes_; }
  [[nodiscard]] std::int64_t scratch_bytes(std::int64_t /*points*/) const override {
    return (cpu::core_count() * vectors_ * shape_.vector_stride + most_lanes) * gridding_.real_bytes();
  }
  [[nodiscard]] std::string describe() const override {
    return fmt::format("  box: {} x {} x {} cells, added {}\n", boxes_.sizes[0], boxes_.sizes[1], boxes_.sizes[2],
                       gridding_.is_reproducible ? "in order" : "under locks");
  }

  void sort(const Coordinates& points, const AxisMaps& maps, Sorted& sorted, void* /*queue*/) const override {
    sort_by_box(gridding_, points, maps, sorted);
  }

  void spread(runtime::Commands& /*commands*/, const Sorted& sorted, const Vectors& vectors) const override {
    Real* grid = reals_at(vectors.grid);
    cpu::parallel_for(vectors.count * grid_reals(), 1 << 18,
                      [&](std::int64_t begin, std::int64_t end) { std::fill(grid + begin, grid + end, 0); });
    std::atomic<std::int64_t> turn = 0;
    std::array<std::mutex, 64> locks;
    for_tasks(sorted, vectors, [&](const Task& task) {
      for (int vector = 0; vector < task.vectors; ++vector) {
        Real* box = task.box + vector * shape_.vector_stride;
        std::fill(box + task.first_plane * shape_.plane_stride, box + task.end_plane * shape_.plane_stride, 0);
      }
      for_blocks(sorted, task, [&](Block<Real>& block, std::int64_t first) {
        load_values(sorted, task, first, block);
        loops_.spread(shape_, block, task.box);
      });
      // Tasks start in order, so the one whose turn it is has started.
      for (std::int64_t now = 0; gridding_.is_reproducible && (now = turn) != task.number;) turn.wait(now);
      std::unique_lock<std::mutex> lock;
      for_rows(task, [&](Real* in_box, Real* in_grid, std::int64_t reals, std::int64_t slab) {
        if (std::mutex& wanted = locks[slab % locks.size()]; lock.mutex() != &wanted) {
          if (lock) lock.unlock();
          lock = std::unique_lock(wanted);
        }
        loops_.add(in_box, reals, in_grid);
      });
      if (!gridding_.is_reproducible) return;
      ++turn;
      turn.notify_all();
    });
  }

  void interpolate(runtime::Commands& /*commands*/, const Sorted& sorted, const Vectors& vectors) const override {
    for_tasks(sorted, vectors, [&](const Task& task) {
      for_rows(task, [](Real* in_box, Real* in_grid, std::int64_t reals, std::int64_t /*slab*/) {
        std::fill_n(std::copy_n(in_grid, reals, in_box), most_lanes, 0);
      });
      for_blocks(sorted, task, [&](Block<Real>& block, std::int64_t first) {
        loops_.interpolate(shape_, block, task.box);
        store_values(sorted, task, first, block);
      });
    });
  }

 private:
  // A run of points, for some of the vectors.
  struct Task {
    std::int64_t number;
    const Sorted::Run& run;
    int vectors;
    Real* values;
    Real* grid;
    Real* box;
    std::int64_t first_plane;
    std::int64_t end_plane;
  };

  [[nodiscard]] BoxShape<Real> shape_of(const std::vector<Polynomial>& taps) const {
    // An odd number of cache lines, so that rows fall into different sets.
    const std::int64_t line = 64 / sizeof(Real);
    const std::int64_t row = (ceil_div(boxes_.sizes[2] * gridding_.parts() + most_lanes, line) | 1) * line;
    return {gridding_.rank,
            gridding_.bell.width,
            gridding_.parts(),
            row,
            row * boxes_.sizes[1],
            row * boxes_.sizes[1] * boxes_.sizes[0],
            {taps, 1},
            {taps, gridding_.parts()}};
  }

  static Real* reals_at(runtime::Address address) { return reinterpret_cast<Real*>(pointer_to(address)); }
  [[nodiscard]] BoxPoint& point_at(const Sorted& sorted, std::int64_t index) const {
    return BoxPoint::at(sorted, index * point_bytes_);
  }
  [[nodiscard]] std::int64_t grid_reals() const { return gridding_.cells() * gridding_.parts(); }
  [[nodiscard]] int value_reals() const { return gridding_.has_real_values ? 1 : 2; }

  template <class Work>
  void for_tasks(const Sorted& sorted, const Vectors& vectors, const Work& work) const {
    const std::int64_t runs = std::ssize(sorted.runs);
    const std::int64_t tasks = runs * ceil_div(vectors.count, vectors_);
    Real* boxes = reals_at(vectors.scratch);
    boxes += -(reinterpret_cast<std::uintptr_t>(boxes) / sizeof(Real)) % most_lanes;
    std::atomic<std::int64_t> next = 0;
    cpu::parallel_for(
        std::min<std::int64_t>(tasks, cpu::core_count()), 1, [&](std::int64_t worker, std::int64_t /*end*/) {
          for (std::int64_t number = 0; (number = next++) < tasks;) {
            const Sorted::Run& run = sorted.runs[number % runs];
            const std::int64_t first = number / runs * vectors_;
            work(Task{number, run, static_cast<int>(std::min<std::int64_t>(vectors_, vectors.count - first)),
                      reals_at(vectors.values) + first * sorted.count * value_reals(),
                      reals_at(vectors.grid) + first * grid_reals(), boxes + worker * vectors_ * shape_.vector_stride,
                      point_at(sorted, run.begin).plane, point_at(sorted, run.end - 1).plane + boxes_.widths[0]});
          }
        });
  }

  template <class Work>
  void for_blocks(const Sorted& sorted, const Task& task, const Work& work) const {
    Block<Real> block;
    block.vectors = task.vectors;
    for (std::int64_t first = task.run.begin; first < task.run.end; first += block_points) {
      block.points = static_cast<int>(std::min<std::int64_t>(block_points, task.run.end - first));
      for (int i = 0; i < block.points; ++i) {
        BoxPoint& point = point_at(sorted, first + i);
        block.starts[i] = {point.plane, point.row, point.cell};
        for (int axis = 0; axis < gridding_.rank; ++axis)
          block.offsets[most_axes - gridding_.rank + axis][i] = point.reals<Real>()[axis];
        // The next block's values lie anywhere.
        const BoxPoint& later = point_at(sorted, std::min(first + i + block_points, sorted.count - 1));
        __builtin_prefetch(task.values + std::int64_t{later.number} * value_reals(), 0, 2);
      }
      work(block, first);
    }
  }

  void load_values(const Sorted& sorted, const Task& task, std::int64_t first, Block<Real>& block) const {
    for (int vector = 0; vector < block.vectors; ++vector) {
      for (int i = 0; i < block.points; ++i) {
        BoxPoint& point = point_at(sorted, first + i);
        const Real* value = task.values + (vector * sorted.count + point.number) * value_reals();
        auto& [x, y] = block.values[vector][i] = {value[0], gridding_.has_real_values ? 0 : value[1]};
        const Real* factor = point.reals<Real>() + gridding_.rank;
        if (gridding_.has_phases)
          block.values[vector][i] = {x * factor[0] + y * factor[1], y * factor[0] - x * factor[1]};
      }
    }
  }

  void store_values(const Sorted& sorted, const Task& task, std::int64_t first, const Block<Real>& block) const {
    for (int vector = 0; vector < block.vectors; ++vector) {
      for (int i = 0; i < block.points; ++i) {
        BoxPoint& point = point_at(sorted, first + i);
        auto [x, y] = block.values[vector][i];
        const Real* factor = point.reals<Real>() + gridding_.rank;
        if (gridding_.has_phases)
          std::tie(x, y) = std::pair(x * factor[0] - y * factor[1], y * factor[0] + x * factor[1]);
        Real* value = task.values + (vector * sorted.count + point.number) * value_reals();
        value[0] = x;
        if (!gridding_.has_real_values) value[1] = y;
      }
    }
  }

  // Calls visit(in the box, in the grid, reals, slab) for each piece of a row. Slabs that differ share no cell.
  template <class Visit>
  void for_rows(const Task& task, const Visit& visit) const {
    const auto& [planes, rows, cells] = boxes_.extents;
    const int parts = gridding_.parts();
    Extents corner{};
    for (std::int64_t side = most_axes, rest = task.run.box; side-- > 0; rest /= boxes_.counts[side]) {
      corner[side] = rest % boxes_.counts[side] * boxes_.bins[side];
    }
    const auto size = [&](int side) {
      return std::min(boxes_.bins[side], boxes_.extents[side] - corner[side]) + boxes_.widths[side] - 1;
    };
    const std::int64_t before_end = std::min(size(2), cells - corner[2]) * parts;
    for (int vector = 0; vector < task.vectors; ++vector) {
      for (std::int64_t plane = task.first_plane; plane < task.end_plane; ++plane) {
        const std::int64_t z = (corner[0] + plane) % planes;
        Real* in_box = task.box + vector * shape_.vector_stride + plane * shape_.plane_stride;
        for (std::int64_t row = 0, y = corner[1]; row < size(1); ++row, y = y + 1 < rows ? y + 1 : 0) {
          Real* in_grid = task.grid + vector * grid_reals() + (z * rows + y) * cells * parts;
          const std::int64_t slab = gridding_.rank == 3 ? z : y / 16;
          visit(in_box, in_grid + corner[2] * parts, before_end, slab);
          if (before_end < size(2) * parts) visit(in_box + before_end, in_grid, size(2) * parts - before_end, slab);
          in_box += shape_.row_stride;
        }
      }
    }
  }

  Gridding gridding_;
  Boxes boxes_;
  std::int64_t point_bytes_;
  int vectors_;
  BoxLoops<Real> loops_;
  BoxShape<Real> shape_;
};

}  // namespace

std::unique_ptr<const Gridder> cpu_gridder(const Gridding& gridding) {
  if (gridding.precision == Precision::fp32) return std::make_unique<CpuGridder<float>>(gridding);
  return std::make_unique<CpuGridder<double>>(gridding);
}

double cpu_cycles(const Gridding& gridding, double points, const Limits& limits) {
  const Boxes boxes(gridding);
  const int width = gridding.bell.width;
  const auto vectors = [&](int bytes) { return static_cast<double>(ceil_div(width * bytes, limits.vector_bytes)); };
  const double row = vectors(gridding.cell_bytes());
  const double taps = (row + (gridding.rank - 1) * vectors(gridding.real_bytes())) * gridding.bell.usual_degree();
  const auto planes = static_cast<double>(boxes.widths[0]);
  const double point = 40 + 0.7 * taps + planes * (8 + 1.3 * row * static_cast<double>(boxes.widths[1]));
  const double used = std::min(static_cast<double>(product(boxes.counts)), points);
  const double bytes =
      0.4 * used * static_cast<double>(product(boxes.sizes)) + 0.4 * static_cast<double>(gridding.cells());
  return (points * point + bytes * gridding.cell_bytes()) / limits.units;
}

}  // namespace loomfft::nufft
