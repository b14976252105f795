// The structs of loomfft_mpi.h: the geometry of several ranks, and the launches of one.
#include <algorithm>
#include <numeric>

#include "core/precision.hpp"
#include "fuzz/edits.hpp"
#include "loomfft_mpi.h"

namespace loomfft::test {
namespace {

constexpr int most_ranks = 12;

using Extents = std::array<std::int64_t, LOOM_MAX_RANK>;

struct SharedProblem {
  explicit SharedProblem(Editor& editor) {
    shape.fill(2);
    shape[1] = 6;
    std::iota(input_order.begin(), input_order.end(), 0);
    output_order = input_order;
    editor.offer(its.axis_count, its.precision, its.direction, its.placement, its.scaling, its.transport, its.factor);
    for (int i = 0; i < edited_axes; ++i) editor.offer(shape[i], kinds[i], input_order[i], output_order[i]);
    // One edit to an order is never valid.
    std::array<int, 2> are_turned{};
    editor.offer(are_turned[0], are_turned[1]);
    if (are_turned[0] == 1) std::reverse(input_order.begin(), input_order.begin() + axes());
    if (are_turned[1] == 1) std::reverse(output_order.begin(), output_order.begin() + axes());
  }
  SharedProblem(const SharedProblem&) = delete;
  SharedProblem& operator=(const SharedProblem&) = delete;

  [[nodiscard]] int axes() const { return std::clamp(its.axis_count, 0, LOOM_MAX_RANK); }
  [[nodiscard]] Extents shape_of(bool is_input) const {
    Extents side = shape;
    for (int i = 0; i < axes(); ++i) {
      if (kinds[i] == LOOM_AXIS_REAL_DFT && is_input != (its.direction == LOOM_FORWARD)) side[i] = side[i] / 2 + 1;
    }
    return side;
  }

  Extents shape{};
  std::array<loom_axis_kind, LOOM_MAX_RANK> kinds{};
  std::array<std::int32_t, LOOM_MAX_RANK> input_order{};
  std::array<std::int32_t, LOOM_MAX_RANK> output_order{};
  loom_mpi_problem its{sizeof its, shape.data(), kinds.data(), input_order.data(), output_order.data(), 2};
};

// Of the first `ranks`, or of as many as there is room for.
std::vector<loom_mpi_box> boxes_for(Editor& editor, const SharedProblem& problem, bool is_input, std::int32_t ranks) {
  const Extents shape = problem.shape_of(is_input);
  const std::int32_t axes = problem.its.axis_count;
  int cut = 0;
  std::int32_t axis = 0;
  std::int32_t first = 0;
  Extents grid{};
  grid.fill(1);
  grid[0] = ranks;
  editor.offer(cut, axis, first, grid[0], grid[1], grid[2]);
  std::vector<loom_mpi_box> boxes(std::clamp(ranks, 1, most_ranks));
  for (int i = 0; i < std::ssize(boxes); ++i) {
    const std::int32_t rank = i == 0 ? first : i == first ? 0 : i;
    accepts(cut == 0   ? loom_mpi_slab(axes, shape.data(), axis, ranks, rank, &boxes[i])
            : cut == 1 ? loom_mpi_pencil(axes, shape.data(), axis, ranks, rank, &boxes[i])
                       : loom_mpi_brick(axes, shape.data(), grid.data(), rank, &boxes[i]));
  }
  for (loom_mpi_box* box : {&boxes.front(), &boxes.back()}) {
    editor.offer(box->start[0], box->count[0], box->start[1], box->count[1]);
  }
  return boxes;
}

void run_boxes(std::string_view bytes) {
  Editor editor(bytes);
  const SharedProblem problem(editor);
  std::int32_t ranks = 3;
  std::int32_t on_gpus = 0;
  editor.offer(ranks, on_gpus);
  const std::vector<loom_mpi_box> inputs = boxes_for(editor, problem, true, ranks);
  const std::vector<loom_mpi_box> outputs = boxes_for(editor, problem, false, ranks);
  const char* text = nullptr;
  accepts(loom_mpi_explain(&problem.its, std::min(ranks, most_ranks), inputs.data(), outputs.data(), on_gpus, &text));
}

// Of a valid box.
std::uint64_t bytes_in(const loom_mpi_box& box, const SharedProblem& problem, bool is_input) {
  const auto has = [&](loom_axis_kind kind) {
    return std::count(&problem.kinds[0], &problem.kinds[problem.axes()], kind) > 0;
  };
  const bool is_real =
      has(LOOM_AXIS_REAL_DFT) ? is_input == (problem.its.direction == LOOM_FORWARD) : !has(LOOM_AXIS_DFT);
  const std::uint64_t real_bytes = bytes_of(default_storage(static_cast<Precision>(problem.its.precision)));
  return std::accumulate(box.count, box.count + problem.axes(), real_bytes * (is_real ? 1 : 2),
                         std::multiplies<std::uint64_t>());
}

void run_rank(std::string_view bytes) {
  [[maybe_unused]] static const bool is_running = MPI_Init(nullptr, nullptr) == MPI_SUCCESS;
  Editor editor(bytes);
  const loom::Device device = device_for(editor);
  const SharedProblem problem(editor);
  const loom_mpi_box input = boxes_for(editor, problem, true, 1)[0];
  const loom_mpi_box output = boxes_for(editor, problem, false, 1)[0];
  loom_mpi_plan* made = nullptr;
  loom::detail::check(loom_mpi_plan_create(MPI_COMM_SELF, device.handle(), &problem.its, &input, &output, &made));
  const Owned<loom_mpi_plan> plan(made, loom_mpi_plan_release);

  std::uint64_t scratch = 0;
  const char* text = nullptr;
  loom::detail::check(loom_mpi_plan_explain(made, &text));
  loom::detail::check(loom_mpi_plan_scratch_bytes(made, &scratch));
  const bool in_place = problem.its.placement == LOOM_IN_PLACE;
  const std::uint64_t output_bytes = bytes_in(output, problem, false);
  Room room(device, editor);
  loom_mpi_launch launch{sizeof launch};
  launch.input = room.take(std::max(bytes_in(input, problem, true), in_place ? output_bytes : 0), launch.input_bytes);
  launch.output_bytes = launch.input_bytes;
  launch.output = in_place ? const_cast<void*>(launch.input) : room.take(output_bytes, launch.output_bytes);
  launch.scratch = room.take(scratch, launch.scratch_bytes);
  editor.offer(launch.input_offset, launch.output_offset, launch.scratch_offset, launch.max_threads, launch.reserved);
  accepts(loom_mpi_plan_launch(made, &launch));
}

}  // namespace

std::vector<FuzzTarget> mpi_targets() { return {{"boxes", run_boxes, no_edits}, {"rank", run_rank, no_edits}}; }

}  // namespace loomfft::test
