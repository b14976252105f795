/* NOLINTBEGIN */
#include <stddef.h>
#include <stdint.h>
#define LOOM_MAX_RANK 16
#define LOOM_MAX_EXTRA_ARRAYS 4
#define LOOM_MAX_SCALARS 8
typedef int32_t loom_status;
enum {
  LOOM_SUCCESS = 0,
  LOOM_ERROR_INVALID_ARGUMENT = 1,
  LOOM_ERROR_UNSUPPORTED = 2,
  LOOM_ERROR_NO_DEVICE = 3,
  LOOM_ERROR_OUT_OF_MEMORY = 4,
  LOOM_ERROR_DEVICE = 5,
  LOOM_ERROR_INTERNAL = 6
};
const char* loom_last_error(void);
void loom_set_last_error(const char* message);
const char* loom_version(void);
typedef struct loom_device loom_device;
typedef struct loom_device_info {
  size_t size;
  const char* name;
  const char* description;
  uint64_t memory_bytes;
  void* context;
  void* queue;
  void* physical_device;
  void* instance;
  uint32_t queue_family;
  int32_t has_fp64;
  int32_t subgroup_size;
  int32_t max_threads;
} loom_device_info;
loom_status loom_device_count(size_t* count);
loom_status loom_device_name(size_t index, const char** name);
loom_status loom_device_open(const char* name, loom_device** device);
loom_status loom_device_wrap_cuda(void* context, loom_device** device);
loom_status loom_device_wrap_hip(int32_t ordinal, loom_device** device);
loom_status loom_device_wrap_opencl(void* queue, loom_device** device);
loom_status loom_device_wrap_metal(void* queue, loom_device** device);
loom_status loom_device_share(const loom_device* device, loom_device** shared);
loom_status loom_device_get_info(const loom_device* device, loom_device_info* info);
loom_status loom_device_synchronize(loom_device* device, void* queue);
void loom_device_release(loom_device* device);
loom_status loom_buffer_allocate(loom_device* device, uint64_t bytes, void** buffer);
loom_status loom_buffer_upload(loom_device* device, void* buffer, uint64_t offset, const void* host, uint64_t bytes,
                               void* queue);
loom_status loom_buffer_download(loom_device* device, const void* buffer, uint64_t offset, void* host, uint64_t bytes,
                                 void* queue);
void loom_buffer_free(loom_device* device, void* buffer);
loom_status loom_host_allocate(loom_device* device, uint64_t bytes, void** host);
void loom_host_free(loom_device* device, void* host);
typedef int32_t loom_precision;
enum { LOOM_FP32 = 0, LOOM_FP64 = 1, LOOM_TWO_FLOAT = 2, LOOM_DOUBLE_DOUBLE = 3 };
typedef int32_t loom_storage;
enum {
  LOOM_STORAGE_DEFAULT = 0,
  LOOM_STORAGE_FP16 = 1,
  LOOM_STORAGE_BF16 = 2,
  LOOM_STORAGE_FP32 = 3,
  LOOM_STORAGE_FP64 = 4,
  LOOM_STORAGE_DOUBLE_DOUBLE = 5,
  LOOM_STORAGE_INT8 = 6,
  LOOM_STORAGE_INT16 = 7
};
typedef int32_t loom_layout;
enum { LOOM_LAYOUT_DEFAULT = 0, LOOM_LAYOUT_REAL = 1, LOOM_LAYOUT_INTERLEAVED = 2, LOOM_LAYOUT_SPLIT = 3 };
typedef int32_t loom_direction;
enum { LOOM_FORWARD = 0, LOOM_INVERSE = 1 };
typedef int32_t loom_scaling;
enum {
  LOOM_SCALING_BACKWARD = 0,
  LOOM_SCALING_ORTHO = 1,
  LOOM_SCALING_FORWARD = 2,
  LOOM_SCALING_NONE = 3,
  LOOM_SCALING_FACTOR = 4
};
typedef int32_t loom_placement;
enum { LOOM_OUT_OF_PLACE = 0, LOOM_IN_PLACE = 1 };
typedef int32_t loom_axis_kind;
enum {
  LOOM_AXIS_DFT = 0,
  LOOM_AXIS_BATCH = 1,
  LOOM_AXIS_REAL_DFT = 2,
  LOOM_AXIS_DCT1 = 3,
  LOOM_AXIS_DCT2 = 4,
  LOOM_AXIS_DCT3 = 5,
  LOOM_AXIS_DCT4 = 6,
  LOOM_AXIS_DST1 = 7,
  LOOM_AXIS_DST2 = 8,
  LOOM_AXIS_DST3 = 9,
  LOOM_AXIS_DST4 = 10,
  LOOM_AXIS_SUM = 11
};
typedef int32_t loom_packing;
enum { LOOM_PACKING_FROM_START = 0, LOOM_PACKING_CLOSED_UP = 1, LOOM_PACKING_IN_FULL = 2 };
typedef struct loom_window {
  int64_t start;
  int64_t count;
  loom_packing packing;
  int32_t reserved;
} loom_window;
typedef struct loom_axis {
  size_t size;
  int64_t extent;
  int64_t input_stride;
  int64_t output_stride;
  loom_axis_kind kind;
  int32_t reserved;
  loom_window input_window;
  loom_window output_window;
} loom_axis;
typedef struct loom_extra_array {
  size_t size;
  const char* name;
  const int64_t* shape;
  const int64_t* strides;
  int32_t rank;
  loom_storage storage;
  loom_layout layout;
  int32_t reserved;
} loom_extra_array;
typedef struct loom_expressions {
  size_t size;
  const char* load;
  const char* store;
  const char* between;
  const loom_extra_array* arrays;
  const char* const* scalar_names;
  int32_t array_count;
  int32_t scalar_count;
} loom_expressions;
typedef struct loom_problem {
  size_t size;
  const loom_axis* axes;
  int32_t rank;
  loom_precision precision;
  loom_direction direction;
  loom_placement placement;
  loom_scaling scaling;
  int32_t may_overwrite_input;
  double factor;
  loom_storage input_storage;
  loom_storage output_storage;
  loom_layout input_layout;
  loom_layout output_layout;
  loom_storage intermediate_storage;
  int32_t reserved;
  const loom_expressions* expressions;
} loom_problem;
loom_status loom_axes_set_row_major(loom_axis* axes, int32_t rank, loom_direction direction, loom_placement placement);
loom_status loom_next_fast_length(const loom_device* device, int64_t length, loom_axis_kind kind,
                                  loom_precision precision, int64_t* fast_length);
typedef struct loom_plan loom_plan;
loom_status loom_plan_create(loom_device* device, const loom_problem* problem, loom_plan** plan);
loom_status loom_plan_create_dft(loom_device* device, int32_t rank, const int64_t* shape, loom_precision precision,
                                 loom_direction direction, loom_plan** plan);
loom_status loom_plan_create_real_dft(loom_device* device, int32_t rank, const int64_t* shape, loom_precision precision,
                                      loom_direction direction, loom_plan** plan);
loom_status loom_plan_create_dct(loom_device* device, int32_t rank, const int64_t* shape, int32_t type,
                                 loom_precision precision, loom_direction direction, loom_plan** plan);
loom_status loom_plan_create_dst(loom_device* device, int32_t rank, const int64_t* shape, int32_t type,
                                 loom_precision precision, loom_direction direction, loom_plan** plan);
loom_status loom_plan_create_row_major(loom_device* device, int32_t rank, const int64_t* shape,
                                       const loom_axis_kind* kinds, loom_precision precision, loom_direction direction,
                                       loom_plan** plan);
#define LOOM_PLANNED_BATCH (-1)
typedef struct loom_array_info {
  size_t size;
  int64_t shape[LOOM_MAX_RANK];
  uint64_t bytes;
  uint64_t offset;
  int32_t rank;
  loom_storage storage;
  loom_layout layout;
  int32_t element_bytes;
} loom_array_info;
loom_status loom_plan_get_input_info(const loom_plan* plan, int64_t batch_count, loom_array_info* info);
loom_status loom_plan_get_output_info(const loom_plan* plan, int64_t batch_count, loom_array_info* info);
loom_status loom_plan_scratch_bytes(const loom_plan* plan, int64_t batch_count, uint64_t* bytes);
loom_status loom_plan_explain(const loom_plan* plan, const char** text);
loom_status loom_plan_source(const loom_plan* plan, const char** text);
void loom_plan_release(loom_plan* plan);
typedef struct loom_recording loom_recording;
loom_status loom_recording_create(loom_device* device, loom_recording** recording);
loom_status loom_recording_reset(loom_recording* recording);
void loom_recording_release(loom_recording* recording);
typedef struct loom_operand {
  const void* buffer;
  uint64_t offset;
  uint64_t bytes;
} loom_operand;
typedef struct loom_launch {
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
  const int64_t* batch_count;
  void* queue;
  loom_recording* recording;
  void* const* wait_events;
  uint64_t wait_count;
  void** done_event;
  const void* input_imaginary;
  uint64_t input_imaginary_offset;
  uint64_t input_imaginary_bytes;
  void* output_imaginary;
  uint64_t output_imaginary_offset;
  uint64_t output_imaginary_bytes;
  const loom_operand* arrays;
  const double* scalars;
  int32_t array_count;
  int32_t scalar_count;
  int32_t max_threads;
  int32_t reserved;
} loom_launch;
loom_status loom_plan_launch(const loom_plan* plan, const loom_launch* launch);
loom_status loom_plan_execute(const loom_plan* plan, const void* input, void* output, void* queue);
typedef int32_t loom_convolution_mode;
enum { LOOM_MODE_FULL = 0, LOOM_MODE_SAME = 1, LOOM_MODE_VALID = 2, LOOM_MODE_CAUSAL = 3, LOOM_MODE_CIRCULAR = 4 };
#define LOOM_MAX_SUMMED 32
typedef struct loom_convolution_axis {
  size_t size;
  int64_t input_extent;
  int64_t filter_extent;
  int64_t input_stride;
  int64_t filter_stride;
  int64_t output_stride;
  int64_t padded_extent;
  loom_axis_kind kind;
  int32_t reserved;
} loom_convolution_axis;
typedef int32_t loom_filter_form;
enum { LOOM_FILTER_TAPS = 0, LOOM_FILTER_SPECTRUM = 1, LOOM_FILTER_NONE = 2 };
typedef int32_t loom_conjugation;
enum { LOOM_CONJUGATE_NONE = 0, LOOM_CONJUGATE_FILTER = 1, LOOM_CONJUGATE_INPUT = 2, LOOM_CONJUGATE_BOTH = 3 };
typedef struct loom_convolution_problem {
  size_t size;
  const loom_convolution_axis* axes;
  int32_t rank;
  loom_convolution_mode mode;
  loom_precision precision;
  loom_placement placement;
  loom_filter_form filter_form;
  loom_conjugation conjugation;
  int32_t normalize;
  loom_storage input_storage;
  loom_storage filter_storage;
  loom_storage output_storage;
  loom_storage intermediate_storage;
  loom_layout input_layout;
  loom_layout filter_layout;
  loom_layout output_layout;
  double forward_factor;
  double inverse_factor;
  const loom_expressions* expressions;
} loom_convolution_problem;
loom_status loom_convolution_axes_set_row_major(loom_convolution_axis* axes, int32_t rank, loom_convolution_mode mode,
                                                loom_filter_form filter_form);
typedef struct loom_convolution loom_convolution;
loom_status loom_convolution_create(loom_device* device, const loom_convolution_problem* problem,
                                    loom_convolution** convolution);
loom_status loom_convolution_create_real(loom_device* device, int32_t rank, const int64_t* input_shape,
                                         const int64_t* filter_shape, loom_convolution_mode mode,
                                         loom_precision precision, loom_convolution** convolution);
loom_status loom_convolution_create_complex(loom_device* device, int32_t rank, const int64_t* input_shape,
                                            const int64_t* filter_shape, loom_convolution_mode mode,
                                            loom_precision precision, loom_convolution** convolution);
loom_status loom_convolution_launch_filter(loom_convolution* convolution, const loom_launch* launch);
loom_status loom_convolution_set_filter(loom_convolution* convolution, const void* filter, void* queue);
loom_status loom_convolution_launch(const loom_convolution* convolution, const loom_launch* launch);
loom_status loom_convolution_execute(const loom_convolution* convolution, const void* input, void* output, void* queue);
loom_status loom_convolution_scratch_bytes(const loom_convolution* convolution, int64_t batch_count, uint64_t* bytes);
loom_status loom_convolution_get_input_info(const loom_convolution* convolution, int64_t batch_count,
                                            loom_array_info* info);
loom_status loom_convolution_get_output_info(const loom_convolution* convolution, int64_t batch_count,
                                             loom_array_info* info);
loom_status loom_convolution_get_filter_info(const loom_convolution* convolution, loom_array_info* info);
loom_status loom_convolution_explain(const loom_convolution* convolution, const char** text);
loom_status loom_convolution_source(const loom_convolution* convolution, const char** text);
loom_status loom_convolution_get_padded_extents(const loom_convolution* convolution, int64_t* extents);
void loom_convolution_release(loom_convolution* convolution);
typedef int32_t loom_type;
enum {
  LOOM_TYPE_DEFAULT = 0,
  LOOM_TYPE_BOOL = 1,
  LOOM_TYPE_I8 = 2,
  LOOM_TYPE_U8 = 3,
  LOOM_TYPE_I16 = 4,
  LOOM_TYPE_U16 = 5,
  LOOM_TYPE_I32 = 6,
  LOOM_TYPE_U32 = 7,
  LOOM_TYPE_I64 = 8,
  LOOM_TYPE_U64 = 9,
  LOOM_TYPE_FP32 = 10,
  LOOM_TYPE_FP64 = 11
};
typedef int32_t loom_operator;
enum { LOOM_OPERATOR_ADD = 0, LOOM_OPERATOR_MIN = 1, LOOM_OPERATOR_MAX = 2 };
typedef int32_t loom_collective_kind;
enum {
  LOOM_COLLECTIVE_INCLUSIVE_SCAN = 0,
  LOOM_COLLECTIVE_EXCLUSIVE_SCAN = 1,
  LOOM_COLLECTIVE_REDUCE = 2,
  LOOM_COLLECTIVE_COMPACT = 3
};
typedef struct loom_collective_problem {
  size_t size;
  loom_collective_kind kind;
  loom_operator op;
  loom_type input_type;
  loom_type output_type;
  loom_type flag_type;
  int32_t reserved;
} loom_collective_problem;
typedef struct loom_collective loom_collective;
loom_status loom_collective_create(loom_device* device, const loom_collective_problem* problem,
                                   loom_collective** collective);
loom_status loom_collective_scratch_bytes(const loom_collective* collective, uint64_t count, uint64_t* bytes);
void loom_collective_release(loom_collective* collective);
typedef struct loom_collective_arguments {
  size_t size;
  uint64_t count;
  const void* input;
  uint64_t input_offset;
  uint64_t input_bytes;
  void* output;
  uint64_t output_offset;
  uint64_t output_bytes;
  const void* flags;
  uint64_t flags_offset;
  uint64_t flags_bytes;
  void* kept_count;
  uint64_t kept_count_offset;
  uint64_t kept_count_bytes;
  void* scratch;
  uint64_t scratch_offset;
  uint64_t scratch_bytes;
  void* queue;
  loom_recording* recording;
  void* const* wait_events;
  uint64_t wait_count;
  void** done_event;
} loom_collective_arguments;
loom_status loom_collective_launch(const loom_collective* collective, const loom_collective_arguments* arguments);
typedef struct loom_report {
  size_t size;
  const char* text;
  const char* json;
  int32_t passed;
  int32_t reserved;
} loom_report;
void loom_report_release(loom_report* report);
typedef void (*loom_progress)(void* context, uint64_t finished, uint64_t total);
typedef struct loom_selftest_options {
  size_t size;
  int32_t quick;
  int32_t long_lengths;
  int64_t first_length;
  int64_t last_length;
  uint64_t seed;
  loom_progress progress;
  void* progress_context;
  const char* kinds;
  int64_t length_step;
} loom_selftest_options;
loom_status loom_selftest(loom_device* device, const loom_selftest_options* options, loom_report** report);
typedef struct loom_benchmark_options {
  size_t size;
  const char* suites;
  const int64_t* shape;
  int32_t rank;
  int32_t without_fp32;
  int32_t without_fp64;
  int32_t reserved;
  int64_t mib;
  loom_progress progress;
  void* progress_context;
} loom_benchmark_options;
loom_status loom_benchmark(loom_device* device, const loom_benchmark_options* options, loom_report** report);
typedef int32_t loom_dialect;
enum {
  LOOM_DIALECT_CUDA = 1,
  LOOM_DIALECT_HIP = 2,
  LOOM_DIALECT_OPENCL = 3,
  LOOM_DIALECT_METAL = 4,
  LOOM_DIALECT_GLSL = 5,
  LOOM_DIALECT_HLSL = 6
};
typedef int32_t loom_fft_level;
enum { LOOM_FFT_LEVEL_GROUP = 0, LOOM_FFT_LEVEL_SUBGROUP = 1, LOOM_FFT_LEVEL_THREAD = 2 };
typedef struct loom_fft_header {
  size_t size;
  const char* prefix;
  int64_t length;
  loom_dialect dialect;
  loom_fft_level level;
  loom_precision precision;
  int32_t threads;
  int32_t subgroup_size;
  int32_t shared_bytes;
} loom_fft_header;
typedef struct loom_collectives_header {
  size_t size;
  const char* prefix;
  const loom_type* types;
  int32_t type_count;
  loom_dialect dialect;
  int32_t threads;
  int32_t subgroup_size;
} loom_collectives_header;
loom_status loom_emit_fft(const loom_fft_header* header, char** text);
loom_status loom_emit_collectives(const loom_collectives_header* header, char** text);
void loom_text_free(char* text);
#define LOOM_NUFFT_MAX_RANK 3
typedef int32_t loom_mode_order;
enum { LOOM_MODES_CENTRED = 0, LOOM_MODES_AS_FFT = 1 };
typedef struct loom_nufft_problem {
  size_t size;
  int32_t type;
  int32_t rank;
  int64_t modes[LOOM_NUFFT_MAX_RANK];
  double tolerance;
  loom_precision precision;
  int32_t sign;
  loom_mode_order mode_order;
  loom_layout strength_layout;
  int32_t is_reproducible;
  int32_t skips_fft;
  int32_t skips_adjoint;
  int32_t reserved;
  double upsampling;
  int64_t batch_count;
  int64_t expected_points;
} loom_nufft_problem;
typedef struct loom_nufft loom_nufft;
loom_status loom_nufft_create(loom_device* device, const loom_nufft_problem* problem, loom_nufft** nufft);
void loom_nufft_release(loom_nufft* nufft);
typedef struct loom_coordinates {
  const void* buffer;
  uint64_t offset;
  uint64_t bytes;
  int64_t stride;
} loom_coordinates;
typedef struct loom_nufft_points {
  size_t size;
  int64_t point_count;
  loom_coordinates points[LOOM_NUFFT_MAX_RANK];
  int64_t target_count;
  loom_coordinates targets[LOOM_NUFFT_MAX_RANK];
  void* queue;
  int32_t max_threads;
  int32_t reserved;
} loom_nufft_points;
loom_status loom_nufft_set_points(loom_nufft* nufft, const loom_nufft_points* points);
loom_status loom_nufft_scratch_bytes(const loom_nufft* nufft, int64_t batch_count, uint64_t* bytes);
loom_status loom_nufft_launch(const loom_nufft* nufft, const loom_launch* launch);
loom_status loom_nufft_launch_adjoint(const loom_nufft* nufft, const loom_launch* launch);
loom_status loom_nufft_execute(const loom_nufft* nufft, const void* input, void* output, void* queue);
loom_status loom_nufft_execute_adjoint(const loom_nufft* nufft, const void* input, void* output, void* queue);
typedef struct loom_nufft_info {
  size_t size;
  int64_t point_count;
  int64_t target_count;
  int64_t grid[LOOM_NUFFT_MAX_RANK];
  double upsampling;
  int32_t width;
  int32_t reserved;
  int64_t batch_count;
  uint64_t point_bytes;
} loom_nufft_info;
loom_status loom_nufft_get_info(const loom_nufft* nufft, loom_nufft_info* info);
loom_status loom_nufft_explain(const loom_nufft* nufft, const char** text);
loom_status loom_nufft_get_corrections(const loom_nufft* nufft, int32_t axis, int64_t count, double* corrections);
typedef int32_t loom_measuring;
enum { LOOM_MEASURE_NEVER = 0, LOOM_MEASURE_UNTUNED = 1, LOOM_MEASURE_ALWAYS = 2 };
#define LOOM_MAX_CANDIDATES 64
typedef struct loom_planning {
  size_t size;
  const char* cache_folder;
  uint64_t cache_bytes;
  const char* tuning_file;
  loom_measuring measuring;
  int32_t candidates;
} loom_planning;
loom_status loom_device_with_planning(const loom_device* device, const loom_planning* planning, loom_device** result);
typedef struct loom_plan_info {
  size_t size;
  loom_placement placement;
  int32_t needs_filter;
  int32_t is_restored;
  int32_t is_tuned;
  double seconds;
  double untuned_seconds;
} loom_plan_info;
loom_status loom_plan_get_info(const loom_plan* plan, loom_plan_info* info);
loom_status loom_convolution_get_info(const loom_convolution* convolution, loom_plan_info* info);
loom_status loom_plan_export(const loom_plan* plan, void** data, uint64_t* bytes);
loom_status loom_plan_import(loom_device* device, const void* data, uint64_t bytes, loom_plan** plan);
loom_status loom_convolution_export(const loom_convolution* convolution, void** data, uint64_t* bytes);
loom_status loom_convolution_import(loom_device* device, const void* data, uint64_t bytes,
                                    loom_convolution** convolution);
loom_status loom_device_export_kernels(const loom_device* device, void** data, uint64_t* bytes);
loom_status loom_device_import_kernels(loom_device* device, const void* data, uint64_t bytes, uint64_t* count);
void loom_export_free(void* data);
typedef struct loom_vulkan_device {
  size_t size;
  void* instance;
  void* physical_device;
  void* device;
  void* queue;
  uint32_t queue_family;
  uint32_t api_version;
  const void* create_info;
  int32_t buffers_have_addresses;
  int32_t reserved;
  void* pipeline_cache;
  void (*lock_queue)(void* lock_context);
  void (*unlock_queue)(void* lock_context);
  void* lock_context;
  void (*get_instance_proc_addr)(void);
} loom_vulkan_device;
loom_status loom_device_wrap_vulkan(const loom_vulkan_device* vulkan, loom_device** device);
loom_status loom_vulkan_lock_queue(loom_device* device);
loom_status loom_vulkan_unlock_queue(loom_device* device);
/* NOLINTEND */
