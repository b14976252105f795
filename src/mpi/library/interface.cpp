// The C interface of loomfft_mpi.h.
#include <mutex>

#include "api/statuses.hpp"
#include "loomfft_mpi.h"
#include "mpi/agreement.hpp"
#include "mpi/explain.hpp"
#include "mpi/library/communicator.hpp"
#include "mpi/transform.hpp"

struct loom_mpi_plan {  // NOLINT(readability-identifier-naming)
  loomfft::mpi::Transform transform;
  // With many ranks it takes a while, so it is written when first asked for.
  mutable std::once_flag is_explained{};
  mutable std::string explanation{};
};

namespace loomfft::mpi {
namespace {

using api::guarded;
using api::require;

// api/statuses.cpp says what must happen before one of the first two grows. The third never can.
static_assert(sizeof(loom_mpi_problem) == 72 && sizeof(loom_mpi_launch) == 96 && sizeof(loom_mpi_box) == 256);

Shape read_shape(const std::int64_t* numbers, std::int32_t axis_count, const char* name) {
  check_axis_count(axis_count);
  return {&require(numbers, name), numbers + axis_count};
}

Box read_box(const loom_mpi_box& given, std::size_t axes) {
  Box box(axes);
  for (std::size_t i = 0; i < axes; ++i) box[i] = {given.start[i], given.count[i]};
  return box;
}

void write_box(const Box& box, loom_mpi_box* result) {
  require(result, "box") = {};
  for (std::size_t i = 0; i < box.size(); ++i) {
    result->start[i] = box[i].start;
    result->count[i] = box[i].count;
  }
}

Problem read_problem(const loom_mpi_problem* pointer) {
  const loom_mpi_problem& given = api::read_struct(pointer, "problem");
  Problem problem{.shape = read_shape(given.shape, given.axis_count, "shape"),
                  .precision = static_cast<loom::Precision>(given.precision),
                  .direction = static_cast<loom::Direction>(given.direction),
                  .placement = static_cast<loom::Placement>(given.placement),
                  .scaling = static_cast<loom::Scaling>(given.scaling),
                  .factor = given.factor};
  for (int i = 0; i < given.axis_count; ++i) {
    if (given.kinds != nullptr) problem.kinds.push_back(static_cast<loom::AxisKind>(given.kinds[i]));
    if (given.input_order != nullptr) problem.input_order.push_back(given.input_order[i]);
    if (given.output_order != nullptr) problem.output_order.push_back(given.output_order[i]);
  }
  return problem;
}

Request read_request(const loom_device* device, const loom_mpi_problem* given, const loom_mpi_box* input,
                     const loom_mpi_box* output) {
  const Problem problem = read_problem(given);
  if (given->transport < 0 || given->transport > LOOM_MPI_TRANSPORT_HOST) {
    fail(Status::invalid_argument, "transport is {}: give LOOM_MPI_TRANSPORT_AUTOMATIC, _DEVICE or _HOST",
         given->transport);
  }
  loom_device* shared = nullptr;
  loom::detail::check(loom_device_share(device, &shared));
  return {loom::Device::adopt(shared), problem, read_box(require(input, "input"), problem.shape.size()),
          read_box(require(output, "output"), problem.shape.size()), static_cast<Transport>(given->transport)};
}

Launch read_launch(const loom_mpi_launch* pointer) {
  const loom_mpi_launch& given = api::read_struct(pointer, "launch");
  api::read_bytes(given.input_offset, "input_offset");
  api::read_bytes(given.output_offset, "output_offset");
  api::read_bytes(given.scratch_offset, "scratch_offset");
  return {{given.input, given.input_offset, given.input_bytes},
          {given.output, given.output_offset, given.output_bytes},
          {given.scratch, given.scratch_offset, given.scratch_bytes},
          given.queue,
          given.max_threads};
}

}  // namespace
}  // namespace loomfft::mpi

using namespace loomfft;       // NOLINT(google-build-using-namespace)
using namespace loomfft::mpi;  // NOLINT(google-build-using-namespace)

loom_status loom_mpi_agree(MPI_Comm communicator, loom_status status) {
  return guarded([&] {
    together(*network_of(communicator), [&] {
      if (status < 0 || status > LOOM_ERROR_INTERNAL)
        fail(Status::invalid_argument, "status is {}: give a loom_status", status);
      loom::detail::check(status);
    });
  });
}

loom_status loom_mpi_slab(int32_t axis_count, const int64_t* shape, int32_t axis, int32_t rank_count, int32_t rank,
                          loom_mpi_box* box) {
  return guarded([&] { write_box(slab(read_shape(shape, axis_count, "shape"), axis, rank_count, rank), box); });
}

loom_status loom_mpi_pencil(int32_t axis_count, const int64_t* shape, int32_t axis, int32_t rank_count, int32_t rank,
                            loom_mpi_box* box) {
  return guarded([&] { write_box(pencil(read_shape(shape, axis_count, "shape"), axis, rank_count, rank), box); });
}

loom_status loom_mpi_brick(int32_t axis_count, const int64_t* shape, const int64_t* grid, int32_t rank,
                           loom_mpi_box* box) {
  return guarded([&] {
    write_box(brick(read_shape(shape, axis_count, "shape"), read_shape(grid, axis_count, "grid"), rank), box);
  });
}

loom_status loom_mpi_explain(const loom_mpi_problem* problem, int32_t rank_count, const loom_mpi_box* inputs,
                             const loom_mpi_box* outputs, int32_t on_gpus, const char** text) {
  return guarded([&] {
    thread_local std::string kept;
    const Problem read = completed(read_problem(problem));
    if (rank_count < 1) fail(Status::invalid_argument, "rank_count is {}: give at least 1", rank_count);
    const auto read_all = [&](const loom_mpi_box* given, const char* name) {
      require(given, name);
      Boxes boxes(rank_count);
      for (int i = 0; i < rank_count; ++i) boxes[i] = read_box(given[i], read.shape.size());
      return boxes;
    };
    kept =
        explain(make_route(read, read_all(inputs, "inputs"), read_all(outputs, "outputs"), Tuning::of(on_gpus != 0)));
    require(text, "text") = kept.c_str();
  });
}

loom_status loom_mpi_plan_create(MPI_Comm communicator, loom_device* device, const loom_mpi_problem* problem,
                                 const loom_mpi_box* input, const loom_mpi_box* output, loom_mpi_plan** plan) {
  return guarded([&] {
    if (plan != nullptr) *plan = nullptr;
    auto* made = new loom_mpi_plan{Transform(network_of(communicator), [&] {
      require(plan, "plan");
      return read_request(device, problem, input, output);
    })};
    require(plan, "plan") = made;
  });
}

loom_status loom_mpi_plan_scratch_bytes(const loom_mpi_plan* plan, uint64_t* bytes) {
  return guarded([&] { require(bytes, "bytes") = require(plan, "plan").transform.scratch_bytes(); });
}

loom_status loom_mpi_plan_explain(const loom_mpi_plan* plan, const char** text) {
  return guarded([&] {
    std::call_once(require(plan, "plan").is_explained, [&] { plan->explanation = plan->transform.explain(); });
    require(text, "text") = plan->explanation.c_str();
  });
}

void loom_mpi_plan_release(loom_mpi_plan* plan) { delete plan; }

loom_status loom_mpi_plan_launch(loom_mpi_plan* plan, const loom_mpi_launch* launch) {
  return guarded([&] { require(plan, "plan").transform.launch([&] { return read_launch(launch); }); });
}

loom_status loom_mpi_plan_execute(loom_mpi_plan* plan, const void* input, void* output, void* queue) {
  return guarded([&] { require(plan, "plan").transform.launch([&] { return Launch{input, output, {}, queue}; }); });
}
