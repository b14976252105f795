/* NOLINTBEGIN */
#include <mpi.h>
loom_status loom_mpi_agree(MPI_Comm communicator, loom_status status);
typedef struct loom_mpi_box {
  int64_t start[LOOM_MAX_RANK];
  int64_t count[LOOM_MAX_RANK];
} loom_mpi_box;
loom_status loom_mpi_slab(int32_t axis_count, const int64_t* shape, int32_t axis, int32_t rank_count, int32_t rank,
                          loom_mpi_box* box);
loom_status loom_mpi_pencil(int32_t axis_count, const int64_t* shape, int32_t axis, int32_t rank_count, int32_t rank,
                            loom_mpi_box* box);
loom_status loom_mpi_brick(int32_t axis_count, const int64_t* shape, const int64_t* grid, int32_t rank,
                           loom_mpi_box* box);
typedef int32_t loom_mpi_transport;
enum { LOOM_MPI_TRANSPORT_AUTOMATIC = 0, LOOM_MPI_TRANSPORT_DEVICE = 1, LOOM_MPI_TRANSPORT_HOST = 2 };
typedef struct loom_mpi_problem {
  size_t size;
  const int64_t* shape;
  const loom_axis_kind* kinds;
  const int32_t* input_order;
  const int32_t* output_order;
  int32_t axis_count;
  loom_precision precision;
  loom_direction direction;
  loom_placement placement;
  loom_scaling scaling;
  loom_mpi_transport transport;
  double factor;
} loom_mpi_problem;
loom_status loom_mpi_explain(const loom_mpi_problem* problem, int32_t rank_count, const loom_mpi_box* inputs,
                             const loom_mpi_box* outputs, int32_t on_gpus, const char** text);
typedef struct loom_mpi_plan loom_mpi_plan;
loom_status loom_mpi_plan_create(MPI_Comm communicator, loom_device* device, const loom_mpi_problem* problem,
                                 const loom_mpi_box* input, const loom_mpi_box* output, loom_mpi_plan** plan);
loom_status loom_mpi_plan_scratch_bytes(const loom_mpi_plan* plan, uint64_t* bytes);
loom_status loom_mpi_plan_explain(const loom_mpi_plan* plan, const char** text);
void loom_mpi_plan_release(loom_mpi_plan* plan);
typedef struct loom_mpi_launch {
  size_t size;
  const void* input;
  uint64_t input_offset;
  uint64_t input_bytes;
  void* output;
  uint64_t output_offset;
  uint64_t output_bytes;
  void* scratch;
  uint64_t scratch_offset;
  uint64_t scratch_bytes;
  void* queue;
  int32_t max_threads;
  int32_t reserved;
} loom_mpi_launch;
loom_status loom_mpi_plan_launch(loom_mpi_plan* plan, const loom_mpi_launch* launch);
loom_status loom_mpi_plan_execute(loom_mpi_plan* plan, const void* input, void* output, void* queue);
/* NOLINTEND */
