// The C++ interface to transforms over MPI: owners and exceptions over loomfft_mpi.h, which documents the arguments.
#pragma once

#include "loomfft.hpp"
#include "loomfft_mpi.h"

namespace loom::mpi {

struct Box {
  std::vector<std::int64_t> start{};
  std::vector<std::int64_t> count{};
  bool operator==(const Box&) const = default;

  // The size of the array that holds it.
  [[nodiscard]] std::size_t elements() const {
    std::size_t product = count.empty() ? 0 : 1;
    for (const std::int64_t extent : count) product *= static_cast<std::size_t>(extent);
    return product;
  }
};

enum class Transport : loom_mpi_transport {
  automatic = LOOM_MPI_TRANSPORT_AUTOMATIC,
  device = LOOM_MPI_TRANSPORT_DEVICE,
  host = LOOM_MPI_TRANSPORT_HOST,
};

// An empty list is the default.
struct Problem {
  std::vector<std::int64_t> shape{};
  std::vector<AxisKind> kinds{};
  Precision precision = Precision::fp32;
  Direction direction = Direction::forward;
  Placement placement = Placement::out_of_place;
  Scaling scaling = Scaling::backward;
  double factor = 0;
  std::vector<std::int32_t> input_order{};
  std::vector<std::int32_t> output_order{};
  Transport transport = Transport::automatic;
};

struct Launch {
  Operand input{};
  Operand output{};
  Operand scratch{};
  void* queue = nullptr;
  int max_threads = 0;
};

namespace detail {
using loom::detail::check;

inline void check_length(std::size_t length, std::size_t axes, const std::string& name) {
  if (length == axes) return;
  throw Error(StatusCode::invalid_argument, name + " has " + std::to_string(length) + " items for " +
                                                std::to_string(axes) + " axes: give one for each");
}

template <class Share, class... Arguments>
Box share(Share function, const std::vector<std::int64_t>& shape, Arguments... arguments) {
  loom_mpi_box box{};
  check(function(static_cast<std::int32_t>(shape.size()), shape.data(), arguments..., &box));
  return {{box.start, box.start + shape.size()}, {box.count, box.count + shape.size()}};
}

// A box without axes holds nothing.
inline loom_mpi_box to_plain(const Box& box, std::size_t axes) {
  loom_mpi_box plain{};
  if (box == Box() || axes > LOOM_MAX_RANK) return plain;
  check_length(box.start.size(), axes, "a box's start");
  check_length(box.count.size(), axes, "a box's count");
  std::copy(box.start.begin(), box.start.end(), plain.start);
  std::copy(box.count.begin(), box.count.end(), plain.count);
  return plain;
}

// Calls `use` with the C form of a problem.
template <class Use>
void with_plain(const Problem& problem, const Use& use) {
  const auto list = [&](const std::vector<std::int32_t>& items, const char* name) {
    if (!items.empty()) check_length(items.size(), problem.shape.size(), name);
    return items.empty() ? nullptr : items.data();
  };
  std::vector<loom_axis_kind> kinds(problem.kinds.size());
  for (std::size_t i = 0; i < kinds.size(); ++i) kinds[i] = static_cast<loom_axis_kind>(problem.kinds[i]);
  loom_mpi_problem plain{};
  plain.size = sizeof plain;
  plain.shape = problem.shape.data();
  plain.kinds = list(kinds, "kinds");
  plain.input_order = list(problem.input_order, "input_order");
  plain.output_order = list(problem.output_order, "output_order");
  plain.axis_count = static_cast<std::int32_t>(problem.shape.size());
  plain.precision = static_cast<loom_precision>(problem.precision);
  plain.direction = static_cast<loom_direction>(problem.direction);
  plain.placement = static_cast<loom_placement>(problem.placement);
  plain.scaling = static_cast<loom_scaling>(problem.scaling);
  plain.transport = static_cast<loom_mpi_transport>(problem.transport);
  plain.factor = problem.factor;
  use(plain);
}
}  // namespace detail

// Collective. If `attempt` throws on any rank, as opening a device may, all throw the same loom::Error.
template <class Attempt>
void together(MPI_Comm communicator, const Attempt& attempt) {
  loom_status status = LOOM_SUCCESS;
  try {
    attempt();
  } catch (const Error& error) {
    status = static_cast<loom_status>(error.status());
    loom_set_last_error(error.what());
  } catch (const std::bad_alloc& error) {
    status = LOOM_ERROR_OUT_OF_MEMORY;
    loom_set_last_error(error.what());
  } catch (const std::exception& error) {
    status = LOOM_ERROR_INTERNAL;
    loom_set_last_error(error.what());
  } catch (...) {
    status = LOOM_ERROR_INTERNAL;
    loom_set_last_error("the attempt threw something that is no std::exception");
  }
  detail::check(loom_mpi_agree(communicator, status));
}

inline Box slab(const std::vector<std::int64_t>& shape, int axis, int rank_count, int rank) {
  return detail::share(loom_mpi_slab, shape, axis, rank_count, rank);
}
inline Box pencil(const std::vector<std::int64_t>& shape, int axis, int rank_count, int rank) {
  return detail::share(loom_mpi_pencil, shape, axis, rank_count, rank);
}
inline Box brick(const std::vector<std::int64_t>& shape, const std::vector<std::int64_t>& grid, int rank) {
  detail::check_length(grid.size(), shape.size(), "grid");
  return detail::share(loom_mpi_brick, shape, grid.data(), rank);
}

inline std::string explain(const Problem& problem, const std::vector<Box>& inputs, const std::vector<Box>& outputs,
                           bool on_gpus = false) {
  if (inputs.size() != outputs.size()) {
    throw Error(StatusCode::invalid_argument, "there are " + std::to_string(inputs.size()) + " input boxes and " +
                                                  std::to_string(outputs.size()) +
                                                  " output boxes: give one of each for each rank");
  }
  std::vector<loom_mpi_box> boxes;
  for (const std::vector<Box>* side : {&inputs, &outputs}) {
    for (const Box& box : *side) boxes.push_back(detail::to_plain(box, problem.shape.size()));
  }
  const char* text = nullptr;
  detail::with_plain(problem, [&](const loom_mpi_problem& plain) {
    detail::check(loom_mpi_explain(&plain, static_cast<std::int32_t>(inputs.size()), boxes.data(),
                                   boxes.data() + inputs.size(), on_gpus ? 1 : 0, &text));
  });
  return text;
}

// Making, launching and destroying one are collective.
class Plan {
 public:
  Plan(MPI_Comm communicator, const Device& device, const Problem& problem, const Box& input, const Box& output)
      : handle_(nullptr, loom_mpi_plan_release) {
    std::array<loom_mpi_box, 2> boxes{};
    together(communicator, [&] {
      boxes = {detail::to_plain(input, problem.shape.size()), detail::to_plain(output, problem.shape.size())};
      detail::with_plain(problem, [](const loom_mpi_problem&) {});
    });
    detail::with_plain(problem, [&](const loom_mpi_problem& plain) {
      loom_mpi_plan* made = nullptr;
      detail::check(loom_mpi_plan_create(communicator, device.handle(), &plain, boxes.data(), &boxes[1], &made));
      handle_.reset(made);
    });
  }

  void launch(const Launch& launch) {
    loom_mpi_launch plain{};
    plain.size = sizeof plain;
    plain.input = launch.input.buffer;
    plain.input_offset = launch.input.offset;
    plain.input_bytes = launch.input.bytes;
    plain.output = const_cast<void*>(launch.output.buffer);
    plain.output_offset = launch.output.offset;
    plain.output_bytes = launch.output.bytes;
    plain.scratch = const_cast<void*>(launch.scratch.buffer);
    plain.scratch_offset = launch.scratch.offset;
    plain.scratch_bytes = launch.scratch.bytes;
    plain.queue = launch.queue;
    plain.max_threads = launch.max_threads;
    detail::check(loom_mpi_plan_launch(handle(), &plain));
  }

  // For the device's own handles.
  void execute(const void* input, void* output, void* queue = nullptr) { launch({input, output, {}, queue}); }
  // This also checks the sizes.
  template <class In, class Out>
  void execute(const Buffer<In>& input, Buffer<Out>& output, void* queue = nullptr) {
    launch({input, output, {}, queue});
  }

  [[nodiscard]] std::uint64_t scratch_bytes() const {
    std::uint64_t bytes = 0;
    detail::check(loom_mpi_plan_scratch_bytes(handle(), &bytes));
    return bytes;
  }
  [[nodiscard]] std::string explain() const {
    const char* text = nullptr;
    detail::check(loom_mpi_plan_explain(handle(), &text));
    return text;
  }
  [[nodiscard]] loom_mpi_plan* handle() const noexcept { return handle_.get(); }

 private:
  std::unique_ptr<loom_mpi_plan, void (*)(loom_mpi_plan*)> handle_;
};

}  // namespace loom::mpi
