#include "nufft/pipeline.hpp"

#include <cstring>

#include "cpu/threads.hpp"

namespace loomfft::nufft {
namespace {

using runtime::Address;
using runtime::Reach;

constexpr int alignment = 256;

Address after(Address address, std::int64_t bytes) { return {address.buffer, address.offset + bytes}; }

// The modes run from -(count / 2) up, or from 0 up and then from -(count / 2) up.
template <class Real>
void fill_corrections(Real* corrections, const Prolate& prolate, std::int64_t count, std::int64_t extent,
                      bool has_fft_order) {
  cpu::parallel_for(count / 2 + 1, 1 << 12, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t k = begin; k < end; ++k) {
      const auto correction =
          static_cast<Real>(prolate.correction(static_cast<double>(k) / static_cast<double>(extent)));
      if (k < count - count / 2) corrections[has_fft_order ? k : count / 2 + k] = correction;
      if (k > 0) corrections[(has_fft_order ? count : count / 2) - k] = correction;
    }
  });
}

template <class Real>
runtime::Memory upload_corrections(const std::shared_ptr<runtime::Device>& device, const Gridding& fine,
                                   const Extents& modes, bool has_fft_order) {
  const Prolate prolate(fine.bell);
  std::vector<Real> all;
  for (int axis = 0; axis < fine.rank; ++axis) {
    all.resize(all.size() + modes[axis]);
    fill_corrections(&all.end()[-modes[axis]], prolate, modes[axis], fine.extents[axis], has_fft_order);
  }
  const std::int64_t bytes = std::ssize(all) * fine.real_bytes();
  runtime::Memory memory(device, bytes);
  device->upload(memory.address(), all.data(), bytes, device->own_queue());
  return memory;
}

std::string explain_side(const char* name, const Gridding& gridding, const Gridder& gridder) {
  return fmt::format("{}: a grid of {}, width {}, upsampling {:.3f}, polynomials of degree {}\n{}", name,
                     describe(gridding.extents, gridding.rank), gridding.bell.width, gridding.bell.upsampling,
                     Prolate(gridding.bell).taps(gridding.precision).front().size() - 1, gridder.describe());
}

}  // namespace

Pipeline::Pipeline(const Workshop& workshop, const Problem& problem, const Method& method, const Limits& limits)
    : device_(workshop.device),
      problem_(problem),
      method_(method),
      modes_(method.targets ? method.points.extents : problem.modes) {
  const auto make = [&](const Gridding& gridding) {
    if (!workshop.is_gpu()) return cpu_gridder(gridding);
    return (gridding.gathers ? gather_gridder : patch_gridder)(workshop, gridding, limits);
  };
  gridders_[0] = make(method.points);
  if (method.targets) gridders_[1] = make(*method.targets);
  if (!problem.skips_fft) plan_transforms(workshop);
}

// Windows leave out the lines that are zero or unwanted, and expressions make the corrections.
void Pipeline::plan_transforms(const Workshop& workshop) {
  const Gridding& grid = fine();
  const bool is_single = grid.precision == Precision::fp32;
  corrections_ = (is_single ? upload_corrections<float> : upload_corrections<double>)(device_, grid, modes_,
                                                                                      problem_.has_fft_order);
  for (const bool to_modes : {true, false}) {
    if (problem_.skips_adjoint && to_modes != (problem_.type == 1)) continue;
    const int sign = to_modes == (problem_.type == 1) ? problem_.sign : -problem_.sign;
    loom::Problem fft{.axes = {{.extent = grid.batch, .kind = loom::AxisKind::batch}},
                      .precision = is_single ? loom::Precision::fp32 : loom::Precision::fp64,
                      .direction = sign < 0 ? loom::Direction::forward : loom::Direction::inverse,
                      .scaling = loom::Scaling::none,
                      .may_overwrite_input = to_modes};
    std::string factors;
    for (int axis = 0; axis < grid.rank; ++axis) {
      const std::int64_t extent = grid.extents[axis];
      const loom::Window window{(extent - modes_[axis] / 2) % extent, modes_[axis],
                                problem_.has_fft_order ? loom::Packing::closed_up : loom::Packing::from_start};
      fft.axes.push_back({.extent = extent});
      (to_modes ? fft.axes.back().output_window : fft.axes.back().input_window) = window;
      fft.expressions.arrays.push_back({.name = fmt::format("c{}", axis), .shape = {modes_[axis]}});
      factors += fmt::format("{}c{}[i{}]", axis > 0 ? " * " : "", axis, axis + 1);
    }
    (to_modes ? fft.expressions.store : fft.expressions.load) = fmt::format("x * ({})", factors);
    if (grid.parts() == 1 && to_modes) fft.input_layout = loom::Layout::real;
    if (grid.parts() == 1 && !to_modes) fft.expressions.store = "re(x)";
    fft.set_row_major();
    (to_modes ? to_modes_ : to_grid_) = workshop.plan(fft);
  }
}

std::int64_t Pipeline::other_bytes(const std::array<Sorted, 2>& sorted) const {
  if (problem_.skips_fft) return fine().cells() * fine().cell_bytes();
  return (method_.targets ? sorted[1].count : product(modes_)) * element_bytes(problem_.precision);
}

Pipeline::Offsets Pipeline::offsets_of(std::int64_t vectors) const {
  const auto bytes = [&](const Gridding& grid) {
    return round_up(vectors * grid.cells() * grid.cell_bytes(), alignment);
  };
  const std::int64_t first = method_.targets ? bytes(method_.points) : 0;
  return {first, problem_.skips_fft ? 0 : first + bytes(fine())};
}

std::int64_t Pipeline::scratch_bytes(const std::array<Sorted, 2>& sorted, std::int64_t vectors) const {
  const std::int64_t batch = std::min(vectors, method_.points.batch);
  if (batch == 0) return 0;
  std::int64_t rest = 0;
  for (int side = 0; side < 2; ++side) {
    if (gridders_[side]) rest = std::max(rest, gridders_[side]->scratch_bytes(sorted[side].count));
    if (const auto& fft = side == 0 ? to_modes_ : to_grid_) rest = std::max(rest, fft->plan().scratch_bytes(batch));
  }
  return offsets_of(batch).rest + rest;
}

void Pipeline::transform(runtime::Commands& commands, bool to_modes, Address modes, const Vectors& grids) const {
  const exec::CompiledPlan& fft = to_modes ? *to_modes_ : *to_grid_;
  const Gridding& grid = fine();
  const int real = grid.real_bytes();
  exec::Arrays arrays;
  arrays[to_modes ? plan::Buffer::output : plan::Buffer::input][0] = {
      "the modes", modes, 0, grids.count * product(modes_) * 2 * real, 2 * real};
  arrays[to_modes ? plan::Buffer::input : plan::Buffer::output][0] = {
      "the fine grid", grids.grid, 0, grids.count * grid.cells() * grid.cell_bytes(), grid.cell_bytes()};
  arrays[plan::Buffer::scratch][0] = {"scratch", grids.scratch, 0, fft.plan().scratch_bytes(grids.count), 2 * real};
  Address next = corrections_.address();
  for (int axis = 0; axis < grid.rank; ++axis) {
    arrays.extras[axis] = {"the corrections", next, 0, modes_[axis] * real, real};
    next.offset += modes_[axis] * real;
  }
  fft.run(commands, arrays, grids.count);
}

void Pipeline::run(runtime::Commands& commands, const std::array<Sorted, 2>& sorted, Ends ends, Address scratch,
                   std::int64_t vectors) const {
  const std::int64_t batch = std::min(vectors, method_.points.batch);
  const Offsets offsets = offsets_of(batch);
  for (std::int64_t done = 0; done < vectors; done += batch) {
    const std::int64_t count = std::min(batch, vectors - done);
    const Vectors points{count, after(ends.at_points, done * sorted[0].count * method_.points.value_bytes()),
                         problem_.skips_fft ? after(ends.other, done * other_bytes(sorted)) : scratch,
                         after(scratch, offsets.rest)};
    const Vectors other{count, after(ends.other, done * other_bytes(sorted)), after(scratch, offsets.fine_grids),
                        points.scratch};
    if (ends.starts_at_points) {
      gridders_[0]->spread(commands, sorted[0], points);
      if (method_.targets) {
        transform(commands, false, points.grid, other);
        gridders_[1]->interpolate(commands, sorted[1], other);
      } else if (to_modes_) {
        transform(commands, true, other.values, points);
      }
      continue;
    }
    if (method_.targets) {
      gridders_[1]->spread(commands, sorted[1], other);
      transform(commands, true, points.grid, other);
    } else if (to_grid_) {
      transform(commands, false, other.values, points);
    }
    gridders_[0]->interpolate(commands, sorted[0], points);
  }
}

std::string Pipeline::explain() const {
  std::string text = explain_side("points", method_.points, *gridders_[0]);
  if (method_.targets) text += explain_side("targets", *method_.targets, *gridders_[1]);
  text += fmt::format("vectors at a time: {}\n", method_.points.batch);
  if (problem_.skips_fft) return text;
  return text + "\nThe uniform transform:\n" + plan::explain((problem_.type == 1 ? to_modes_ : to_grid_)->plan());
}

}  // namespace loomfft::nufft
