// The Gridder of the CPU. Points are sorted by box, and threads take runs of them one after the other.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <complex>
#include <mutex>
#include <numbers>

#include "cpu/threads.hpp"
#include "nufft/box.hpp"
#include "nufft/gridder.hpp"

namespace loomfft::nufft {
namespace {

// A box's sides. Each has `bin` first cells of points, and the rest of their width.
struct Boxes {
  explicit Boxes(const Gridding& gridding) {
    static constexpr std::array<std::array<int, most_axes>, most_axes> usual{{{0, 0, 10}, {0, 5, 5}, {5, 4, 4}}};
    bin_bits = usual[gridding.rank - 1];
    for (int side = 0; side < most_axes; ++side) {
      const int axis = side - most_axes + gridding.rank;
      extents[side] = axis < 0 ? 1 : gridding.extents[axis];
      widths[side] = axis < 0 ? 1 : gridding.bell.width;
      bins[side] = std::min<std::int64_t>(1 << bin_bits[side], extents[side]);
      sizes[side] = bins[side] + widths[side] - 1;
      counts[side] = ceil_div(extents[side], bins[side]);
    }
  }

  std::array<int, most_axes> bin_bits;
  Extents extents;
  Extents widths;
  Extents bins;
  Extents sizes;
  Extents counts;
};

// Enough points to pay for clearing and adding their box, and few enough that clustered ones keep all threads busy.
constexpr std::int64_t longest_run = 1 << 13;

template <class Real>
class CpuGridder final : public Gridder {
 public:
  explicit CpuGridder(const Gridding& gridding)
      : gridding_(gridding),
        boxes_(gridding),
        vectors_(static_cast<int>(std::min<std::int64_t>(gridding.batch, box_vectors))),
        loops_(box_loops<Real>()),
        shape_(shape_of(Prolate(gridding.bell).taps(gridding.precision))) {}

  [[nodiscard]] std::int64_t sorted_bytes(std::int64_t points) const override {
    return points *
           static_cast<std::int64_t>(sizeof(Point) + sizeof(Real) * (gridding_.rank + (gridding_.has_phases ? 2 : 0)));
  }
  [[nodiscard]] std::int64_t scratch_bytes(std::int64_t /*points*/) const override {
    return (cpu::core_count() * vectors_ * shape_.vector_stride + most_lanes) * gridding_.real_bytes();
  }
  [[nodiscard]] std::string describe() const override {
    return fmt::format("  box: {} x {} x {} cells, added {}\n", boxes_.sizes[0], boxes_.sizes[1], boxes_.sizes[2],
                       gridding_.is_reproducible ? "in order" : "under locks");
  }

  // A counting sort, which keeps the order of equals whatever the number of threads. Within a box, points go by plane.
  void sort(const Coordinates& points, const AxisMaps& maps, Sorted& sorted, void* /*queue*/) const override {
    const std::int64_t planes = boxes_.bins[0];
    const std::int64_t keys = product(boxes_.counts) * planes;
    const std::int64_t slices =
        std::clamp<std::int64_t>(points.count / std::max(keys, longest_run), 1, cpu::core_count());
    const std::int64_t slice = ceil_div(points.count, slices);
    std::vector<std::int32_t> starts(slices * keys);
    const Placer placer(*this, points, maps);
    cpu::parallel_for(points.count, slice, [&](std::int64_t begin, std::int64_t end) {
      std::int32_t* counts = &starts[begin / slice * keys];
      for (std::int64_t point = begin; point < end; ++point) ++counts[placer.place(point).key];
    });
    std::int32_t total = 0;
    for (std::int64_t box = 0; box < keys / planes; ++box) {
      const std::int64_t begin = total;
      for (std::int64_t key = box * planes; key < (box + 1) * planes; ++key) {
        for (std::int64_t i = 0; i < slices; ++i) total += std::exchange(starts[i * keys + key], total);
      }
      const std::int64_t runs = ceil_div(total - begin, longest_run);
      for (std::int64_t i = 0; i < runs; ++i) {
        sorted.runs.push_back({begin + (total - begin) * i / runs, begin + (total - begin) * (i + 1) / runs, box});
      }
    }
    cpu::parallel_for(points.count, slice, [&](std::int64_t begin, std::int64_t end) {
      std::int32_t* next = &starts[begin / slice * keys];
      for (std::int64_t point = begin; point < end; ++point) {
        const Place place = placer.place(point);
        Point& record = point_at(sorted, next[place.key]++) = place.point;
        std::copy_n(place.offsets.end() - gridding_.rank, gridding_.rank, reals_of(record));
        if (gridding_.has_phases) std::ranges::copy(placer.factor(point), reals_of(record) + gridding_.rank);
      }
    });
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
  // Its offsets follow it, and then its factor.
  struct Point {
    std::int32_t number;
    std::uint8_t plane;
    std::uint8_t row;
    std::uint16_t cell;
  };
  struct Place {
    std::int64_t key;
    Point point;
    std::array<Real, most_axes> offsets;
  };

  class Placer {
   public:
    Placer(const CpuGridder& gridder, const Coordinates& points, const AxisMaps& maps)
        : gridding_(gridder.gridding_), boxes_(gridder.boxes_), points_(points), maps_(maps) {
      for (int axis = 0; axis < gridding_.rank; ++axis) leads_[axis] = gridding_.lead(axis);
      if (gridding_.corrected) corrections_ = Prolate(*gridding_.corrected).corrections(gridding_.precision);
    }

    [[nodiscard]] Place place(std::int64_t point) const {
      Place place{};
      std::array<std::uint32_t, most_axes> starts{};
      for (int axis = 0, side = most_axes - gridding_.rank; side < most_axes; ++axis, ++side) {
        const Turn turn = maps_[axis].place(points_.on_host(gridding_.precision, axis, point)) + leads_[axis];
        const Turn cells = static_cast<std::uint64_t>(boxes_.extents[side]);
        const Turn scaled = (turn >> 64) * cells + (static_cast<std::uint64_t>(turn) * cells >> 64);
        const auto cell = static_cast<std::uint32_t>(scaled >> 64);
        const int bits = boxes_.bin_bits[side];
        place.offsets[side] = static_cast<Real>(2 * centred((scaled << 64) + half_turn));
        place.key = place.key * boxes_.counts[side] + (cell >> bits);
        starts[side] = cell & ((1U << bits) - 1);
      }
      place.key = place.key * boxes_.bins[0] + starts[0];
      place.point = {static_cast<std::int32_t>(point), static_cast<std::uint8_t>(starts[0]),
                     static_cast<std::uint8_t>(starts[1]), static_cast<std::uint16_t>(starts[2])};
      return place;
    }

    [[nodiscard]] std::array<Real, 2> factor(std::int64_t point) const {
      Turn phase = 0;
      double size = 1;
      for (int axis = 0; axis < gridding_.rank; ++axis) {
        const double x = points_.on_host(gridding_.precision, axis, point);
        phase += maps_[axis].phase(x);
        if (!gridding_.corrected) continue;
        const double frequency = centred(maps_[axis].place(x)) * gridding_.corrected->upsampling;
        size *= value_at(corrections_, 8 * frequency * frequency - 1);
      }
      const std::complex<Real> factor(std::polar(size, 2 * std::numbers::pi * centred(phase)));
      return {factor.real(), factor.imag()};
    }

   private:
    const Gridding& gridding_;
    const Boxes& boxes_;
    const Coordinates& points_;
    const AxisMaps& maps_;
    std::array<Turn, most_axes> leads_{};
    Polynomial corrections_;
  };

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
  static Real* reals_of(Point& point) { return reinterpret_cast<Real*>(&point + 1); }
  [[nodiscard]] Point& point_at(const Sorted& sorted, std::int64_t index) const {
    return *reinterpret_cast<Point*>(pointer_to(sorted.memory.address(sorted_bytes(index))));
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
        Point& point = point_at(sorted, first + i);
        block.starts[i] = {point.plane, point.row, point.cell};
        for (int axis = 0; axis < gridding_.rank; ++axis)
          block.offsets[most_axes - gridding_.rank + axis][i] = reals_of(point)[axis];
        // The next block's values lie anywhere.
        const Point& later = point_at(sorted, std::min(first + i + block_points, sorted.count - 1));
        __builtin_prefetch(task.values + std::int64_t{later.number} * value_reals(), 0, 2);
      }
      work(block, first);
    }
  }

  void load_values(const Sorted& sorted, const Task& task, std::int64_t first, Block<Real>& block) const {
    for (int vector = 0; vector < block.vectors; ++vector) {
      for (int i = 0; i < block.points; ++i) {
        Point& point = point_at(sorted, first + i);
        const Real* value = task.values + (vector * sorted.count + point.number) * value_reals();
        auto& [x, y] = block.values[vector][i] = {value[0], gridding_.has_real_values ? 0 : value[1]};
        const Real* factor = reals_of(point) + gridding_.rank;
        if (gridding_.has_phases)
          block.values[vector][i] = {x * factor[0] + y * factor[1], y * factor[0] - x * factor[1]};
      }
    }
  }

  void store_values(const Sorted& sorted, const Task& task, std::int64_t first, const Block<Real>& block) const {
    for (int vector = 0; vector < block.vectors; ++vector) {
      for (int i = 0; i < block.points; ++i) {
        Point& point = point_at(sorted, first + i);
        auto [x, y] = block.values[vector][i];
        const Real* factor = reals_of(point) + gridding_.rank;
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
