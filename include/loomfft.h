/* loomfft's C interface: Fourier transforms on a GPU, or on the CPU.
 *
 * Every function that can fail returns a status, and loom_last_error() then says why. Every function may be called
 * from any thread. A struct starts with its own size, so that later releases can add fields: zero it, set `size`, and
 * fill in what you need. Zero is each field's default. The few structs without a `size` will never change. */
#ifndef LOOMFFT_H
#define LOOMFFT_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C. */
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define LOOM_API __attribute__((visibility("default")))
#else
#define LOOM_API
#endif

#define LOOM_VERSION_MAJOR 0
#define LOOM_VERSION_MINOR 1
#define LOOM_VERSION_PATCH 0

#define LOOM_MAX_RANK 16
#define LOOM_MAX_EXTRA_ARRAYS 4
#define LOOM_MAX_SCALARS 8

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef int32_t loom_status;
enum {
  LOOM_SUCCESS = 0,
  LOOM_ERROR_INVALID_ARGUMENT = 1, /* the call is wrong on every device */
  LOOM_ERROR_UNSUPPORTED = 2,      /* this device or this release cannot do it */
  LOOM_ERROR_NO_DEVICE = 3,        /* the device, its driver or its compiler is missing */
  LOOM_ERROR_OUT_OF_MEMORY = 4,
  LOOM_ERROR_DEVICE = 5,  /* the driver or its compiler failed */
  LOOM_ERROR_INTERNAL = 6 /* a fault in loomfft: please report it */
};

/* Why this thread's latest failed call failed. The text lasts until the thread's next failure. */
LOOM_API const char* loom_last_error(void);

/* For libraries that build on this one and report errors in its way. It keeps a copy. */
LOOM_API void loom_set_last_error(const char* message);

/* The library's version, such as "0.1.0". */
LOOM_API const char* loom_version(void);

/* ---- Devices ---- */

typedef struct loom_device loom_device;

typedef struct loom_device_info {
  size_t size;
  const char* name;        /* as loom_device_open takes it, such as "cuda:0"; lasts as long as the device */
  const char* description; /* the hardware, for people; lasts as long as the device */
  uint64_t memory_bytes;
  /* The API's own objects, or null where it has none. */
  void* context;         /* the CUcontext, VkDevice, cl_context or MTLDevice */
  void* queue;           /* the VkQueue, cl_command_queue or MTLCommandQueue */
  void* physical_device; /* the VkPhysicalDevice or cl_device_id */
  void* instance;        /* the VkInstance or cl_platform_id */
  uint32_t queue_family; /* of the VkQueue */
  int32_t has_fp64;
  int32_t subgroup_size; /* of the shuffles that loomfft uses, or zero if it uses none */
  int32_t max_threads;   /* in a work group; zero on the CPU */
} loom_device_info;

/* The usable devices, best first: GPUs, then "cpu", then drivers that only play a GPU on the CPU. Names last as long as
 * the process. Listing starts every driver, and PoCL then replaces the process's signal handlers. */
LOOM_API loom_status loom_device_count(size_t* count);
LOOM_API loom_status loom_device_name(size_t index, const char** name);

/* Opens "cpu", "cuda", "hip", "metal", "vulkan" or "opencl", each with an optional ":N". Null or "" opens the best GPU,
 * or the CPU if there is none. A CUDA device uses its primary context, as the CUDA runtime does. */
LOOM_API loom_status loom_device_open(const char* name, loom_device** device);

/* Works in the caller's CUcontext, which must outlive the device and its plans. Null means the current context. */
LOOM_API loom_status loom_device_wrap_cuda(void* context, loom_device** device);

/* Works on the HIP runtime's device with this number. Negative means the thread's current device. */
LOOM_API loom_status loom_device_wrap_hip(int32_t ordinal, loom_device** device);

/* Works in the context and on the device of this cl_command_queue, which it retains as its own queue. */
LOOM_API loom_status loom_device_wrap_opencl(void* queue, loom_device** device);

/* Works on the device of this MTLCommandQueue, which it retains as its own queue. */
LOOM_API loom_status loom_device_wrap_metal(void* queue, loom_device** device);

/* loomfft_vulkan.h has loom_device_wrap_vulkan. */

/* Another handle for the same device, to be released by itself. */
LOOM_API loom_status loom_device_share(const loom_device* device, loom_device** shared);

LOOM_API loom_status loom_device_get_info(const loom_device* device, loom_device_info* info);

/* Waits for the work in `queue`: a CUDA or HIP stream, a cl_command_queue or an MTLCommandQueue. Null means the default
 * stream, or the device's own queue, and is the only choice on Vulkan. The CPU has no queues: its calls finish before
 * they return, and `queue` is null. */
LOOM_API loom_status loom_device_synchronize(loom_device* device, void* queue);

/* Plans keep their device alive, so it may be released first. Null is allowed. */
LOOM_API void loom_device_release(loom_device* device);

/* ---- Memory ----
 * A buffer is the device's own handle: a device pointer on CUDA and HIP, a VkBuffer, a cl_mem, an MTLBuffer, or a
 * pointer on the CPU. Memory from any allocator works; these calls are for programs that have none. Copies run after
 * the work in `queue`, which is as in loom_device_synchronize, and wait until done. */

LOOM_API loom_status loom_buffer_allocate(loom_device* device, uint64_t bytes, void** buffer);
LOOM_API loom_status loom_buffer_upload(loom_device* device, void* buffer, uint64_t offset, const void* host,
                                        uint64_t bytes, void* queue);
LOOM_API loom_status loom_buffer_download(loom_device* device, const void* buffer, uint64_t offset, void* host,
                                          uint64_t bytes, void* queue);
LOOM_API void loom_buffer_free(loom_device* device, void* buffer);

/* Host memory that those copies are fastest with: pinned on CUDA and HIP, and ordinary elsewhere. */
LOOM_API loom_status loom_host_allocate(loom_device* device, uint64_t bytes, void** host);
LOOM_API void loom_host_free(loom_device* device, void* host);

/* ---- Problems ---- */

/* The arithmetic. */
typedef int32_t loom_precision;
enum {
  LOOM_FP32 = 0,
  LOOM_FP64 = 1,
  LOOM_TWO_FLOAT = 2,    /* sums of two floats, for devices without fp64: fewer digits, and the range of a float */
  LOOM_DOUBLE_DOUBLE = 3 /* sums of two doubles */
};

/* How a real number lies in memory. It is converted on the way, and rounded to nearest. */
typedef int32_t loom_storage;
enum {
  LOOM_STORAGE_DEFAULT = 0, /* that of the precision, and fp64 for LOOM_TWO_FLOAT */
  LOOM_STORAGE_FP16 = 1,
  LOOM_STORAGE_BF16 = 2,
  LOOM_STORAGE_FP32 = 3,
  LOOM_STORAGE_FP64 = 4,
  LOOM_STORAGE_DOUBLE_DOUBLE = 5, /* two doubles whose sum is the number; the first must be that sum, rounded */
  LOOM_STORAGE_INT8 = 6,          /* input only */
  LOOM_STORAGE_INT16 = 7          /* input only */
};

/* What an array's elements are. Any input may be real, but for C2R's; its imaginary parts are then zero. An output may
 * be real only if the result is. With a DFT axis, the default is real on the real side of a LOOM_AXIS_REAL_DFT, and
 * otherwise interleaved. Without one, it is the layout that the other side was given; or else real, if there is a
 * cosine or sine axis. With expressions, the output is real or complex as their value is. */
typedef int32_t loom_layout;
enum {
  LOOM_LAYOUT_DEFAULT = 0,
  LOOM_LAYOUT_REAL = 1,
  LOOM_LAYOUT_INTERLEAVED = 2, /* complex, the real part first */
  LOOM_LAYOUT_SPLIT = 3        /* complex, as an array of real parts and one of imaginary parts with the same strides */
};

/* Forward multiplies by exp(-2 pi i j k / n), and inverse by its conjugate. On a cosine or sine axis, inverse is
 * SciPy's idct or idst of that type. */
typedef int32_t loom_direction;
enum { LOOM_FORWARD = 0, LOOM_INVERSE = 1 };

/* The first three are NumPy's `norm`. N is the product, over the transformed axes, of n for a DFT, 2 (n - 1) for
 * DCT-I, 2 (n + 1) for DST-I, and 2 n for the other cosine and sine kinds. As in SciPy, LOOM_SCALING_ORTHO also weights
 * their end points so that the transform is orthogonal. */
typedef int32_t loom_scaling;
enum {
  LOOM_SCALING_BACKWARD = 0, /* the inverse is divided by N */
  LOOM_SCALING_ORTHO = 1,    /* both are divided by sqrt(N) */
  LOOM_SCALING_FORWARD = 2,  /* the forward transform is divided by N */
  LOOM_SCALING_NONE = 3,     /* as in FFTW and cuFFT */
  LOOM_SCALING_FACTOR = 4    /* the result is multiplied by `factor` */
};

/* In place, the input's elements that are no part of the output, such as C2R's padding, may be overwritten too. */
typedef int32_t loom_placement;
enum { LOOM_OUT_OF_PLACE = 0, LOOM_IN_PLACE = 1 };

typedef int32_t loom_axis_kind;
enum {
  LOOM_AXIS_DFT = 0,
  LOOM_AXIS_BATCH = 1,
  /* At most one. Forward it is R2C, from `extent` reals to extent / 2 + 1 complex numbers; inverse it is C2R. */
  LOOM_AXIS_REAL_DFT = 2,
  /* SciPy's types. Of complex data, they transform the real and the imaginary parts separately. */
  LOOM_AXIS_DCT1 = 3,
  LOOM_AXIS_DCT2 = 4,
  LOOM_AXIS_DCT3 = 5,
  LOOM_AXIS_DCT4 = 6,
  LOOM_AXIS_DST1 = 7,
  LOOM_AXIS_DST2 = 8,
  LOOM_AXIS_DST3 = 9,
  LOOM_AXIS_DST4 = 10,
  LOOM_AXIS_SUM = 11 /* convolutions only */
};

/* Where a window's elements lie in the array. The example has extent 8, start 6 and count 5. */
typedef int32_t loom_packing;
enum {
  LOOM_PACKING_FROM_START = 0, /* 6 7 0 1 2: the array has `count` elements along the axis */
  LOOM_PACKING_CLOSED_UP = 1,  /* 0 1 2 6 7: likewise, as NumPy would hold a shorter spectrum */
  LOOM_PACKING_IN_FULL = 2     /* 0 1 2 . . . 6 7: each lies at its own index, and the others are never touched */
};

/* The indices start, start + 1, ... of a transformed axis, modulo its extent on that side. The input is zero outside
 * its window, and the output is not wanted outside its own. All zero means the whole axis. With count zero and start
 * (extent + 1) / 2, the array is centred, as by NumPy's fftshift. */
typedef struct loom_window {
  int64_t start; /* 0 to extent - 1 */
  int64_t count; /* 1 to extent; zero means extent */
  loom_packing packing;
  int32_t reserved; /* zero */
} loom_window;

/* Strides count that array's elements, and may be negative. Input elements may overlap; output elements may not. */
typedef struct loom_axis {
  size_t size;
  int64_t extent; /* at least 1, and 2 for DCT-I; a batch axis may have 0 */
  int64_t input_stride;
  int64_t output_stride;
  loom_axis_kind kind;
  int32_t reserved; /* zero */
  loom_window input_window;
  loom_window output_window;
} loom_axis;

/* An array that expressions read, real or interleaved. Each launch gives its buffer. */
typedef struct loom_extra_array {
  size_t size;
  const char* name;
  const int64_t* shape;
  const int64_t* strides; /* null: packed and row-major */
  int32_t rank;           /* 1 to LOOM_MAX_RANK */
  loom_storage storage;
  loom_layout layout; /* real by default */
  int32_t reserved;   /* zero */
} loom_extra_array;

/* Pointwise work inside the transform, such as "x * window[i1]" or "log(norm(x))". docs/expressions.md has the
 * language. The texts and names are read only while the plan is made. */
typedef struct loom_expressions {
  size_t size;
  const char* load;    /* replaces each element x of the input; may be null or empty, like the next two */
  const char* store;   /* replaces each element x of the result, after the scaling */
  const char* between; /* convolutions only: replaces each bin x before the inverse transform */
  const loom_extra_array* arrays;
  const char* const* scalar_names; /* real numbers that each launch gives */
  int32_t array_count;             /* up to LOOM_MAX_EXTRA_ARRAYS */
  int32_t scalar_count;            /* up to LOOM_MAX_SCALARS */
} loom_expressions;

/* If axes[0] is a batch axis, its extent is the expected batch count, and each launch may give another. */
typedef struct loom_problem {
  size_t size;
  const loom_axis* axes;
  int32_t rank; /* 1 to LOOM_MAX_RANK */
  loom_precision precision;
  loom_direction direction;
  loom_placement placement;
  loom_scaling scaling;
  /* Nonzero lets an out-of-place transform work in its input, which spares a C2R of several axes its scratch. */
  int32_t may_overwrite_input;
  double factor; /* for LOOM_SCALING_FACTOR; otherwise zero */
  loom_storage input_storage;
  loom_storage output_storage;
  loom_layout input_layout;
  loom_layout output_layout;
  /* By default the data keeps the full precision between two passes. With LOOM_FP32, LOOM_STORAGE_FP16 or
   * LOOM_STORAGE_BF16 halves that traffic, and rounds once more for each pass. */
  loom_storage intermediate_storage;
  int32_t reserved;                    /* zero */
  const loom_expressions* expressions; /* may be null */
} loom_problem;

/* Sets the strides of axes that have their size, extent, kind and windows, for row-major arrays without gaps. Only in
 * place are there any: each axis has room for the longer side, so a real one is padded to 2 (extent / 2 + 1) reals. */
LOOM_API loom_status loom_axes_set_row_major(loom_axis* axes, int32_t rank, loom_direction direction,
                                             loom_placement placement);

/* The least extent from `length` on that this device transforms quickly, for callers who may pad or choose their grid.
 * It plans nothing, and later releases may answer differently. */
LOOM_API loom_status loom_next_fast_length(const loom_device* device, int64_t length, loom_axis_kind kind,
                                           loom_precision precision, int64_t* fast_length);

/* ---- Plans ---- */

/* A plan never changes, and any number of threads and queues may use it at once. */
typedef struct loom_plan loom_plan;

LOOM_API loom_status loom_plan_create(loom_device* device, const loom_problem* problem, loom_plan** plan);

/* The common cases: packed row-major arrays, out of place, with LOOM_SCALING_BACKWARD. The first is NumPy's fftn. */
LOOM_API loom_status loom_plan_create_dft(loom_device* device, int32_t rank, const int64_t* shape,
                                          loom_precision precision, loom_direction direction, loom_plan** plan);
/* rfftn, or irfftn. In both directions `shape` is that of the real array, whose last axis is halved. */
LOOM_API loom_status loom_plan_create_real_dft(loom_device* device, int32_t rank, const int64_t* shape,
                                               loom_precision precision, loom_direction direction, loom_plan** plan);
/* SciPy's dctn and dstn of real arrays, for a type from 1 to 4. */
LOOM_API loom_status loom_plan_create_dct(loom_device* device, int32_t rank, const int64_t* shape, int32_t type,
                                          loom_precision precision, loom_direction direction, loom_plan** plan);
LOOM_API loom_status loom_plan_create_dst(loom_device* device, int32_t rank, const int64_t* shape, int32_t type,
                                          loom_precision precision, loom_direction direction, loom_plan** plan);
/* With a kind for each axis. */
LOOM_API loom_status loom_plan_create_row_major(loom_device* device, int32_t rank, const int64_t* shape,
                                                const loom_axis_kind* kinds, loom_precision precision,
                                                loom_direction direction, loom_plan** plan);

/* Stands for the batch count that the plan was made with. */
#define LOOM_PLANNED_BATCH (-1)

/* One of a plan's two arrays. A split one needs two buffers like this. */
typedef struct loom_array_info {
  size_t size;
  int64_t shape[LOOM_MAX_RANK]; /* what the windows leave; the complex side of a real axis has extent / 2 + 1 */
  uint64_t bytes;               /* of the smallest buffer that holds it, and in place the other array as well */
  uint64_t offset;              /* to launch with in that buffer: zero, unless a stride is negative */
  int32_t rank;
  loom_storage storage;  /* never the default */
  loom_layout layout;    /* never the default */
  int32_t element_bytes; /* what a stride of 1 moves by */
} loom_array_info;

LOOM_API loom_status loom_plan_get_input_info(const loom_plan* plan, int64_t batch_count, loom_array_info* info);
LOOM_API loom_status loom_plan_get_output_info(const loom_plan* plan, int64_t batch_count, loom_array_info* info);

/* The scratch that a launch of `batch_count` items needs. Ask each plan: it depends on the device and the release. */
LOOM_API loom_status loom_plan_scratch_bytes(const loom_plan* plan, int64_t batch_count, uint64_t* bytes);

/* The plan in words (passes, radices, bytes moved, scratch), and the source of its kernels. Both texts last as long as
 * the plan. A CPU plan has no source: that is LOOM_ERROR_UNSUPPORTED. */
LOOM_API loom_status loom_plan_explain(const loom_plan* plan, const char** text);
LOOM_API loom_status loom_plan_source(const loom_plan* plan, const char** text);

/* Unless a recording holds them, the plan's launches must have finished, and no graph that captured one may run again.
 * Null is allowed. */
LOOM_API void loom_plan_release(loom_plan* plan);

/* ---- Launches ---- */

/* loomfft cannot see a Vulkan or Metal command buffer finish. A recording holds what the launches in one need: their
 * plans, their descriptors, and scratch if they were given none. Use it for one command buffer, from one thread at a
 * time. Reset or release it once that has finished and will not run again. */
typedef struct loom_recording loom_recording;
LOOM_API loom_status loom_recording_create(loom_device* device, loom_recording** recording);
/* Keeps its memory, so that recording the same launches again allocates nothing. */
LOOM_API loom_status loom_recording_reset(loom_recording* recording);
LOOM_API void loom_recording_release(loom_recording* recording);

/* The fields mean what those of loom_launch's input do. */
typedef struct loom_operand {
  const void* buffer;
  uint64_t offset;
  uint64_t bytes;
} loom_operand;

/* Offsets are in bytes, from the buffer to the element whose indices are all zero. Each `_bytes` is the size of the
 * whole buffer. Give it, and a launch that would leave the buffer is refused; zero means unknown. */
typedef struct loom_launch {
  size_t size;
  const void* input;
  uint64_t input_offset;
  uint64_t input_bytes;
  void* output; /* in place: the same buffer and offset as the input */
  uint64_t output_offset;
  uint64_t output_bytes;
  void* scratch; /* null: the library supplies it, in the order of `queue` */
  uint64_t scratch_offset;
  uint64_t scratch_bytes;     /* required with `scratch` */
  const int64_t* batch_count; /* null: as planned */
  /* As in loom_device_synchronize. Or on Vulkan a VkCommandBuffer, and on Metal an MTLComputeCommandEncoder or an
   * MTLCommandBuffer: then the launch is only recorded, and the caller submits it. */
  void* queue;
  loom_recording* recording; /* may be null unless the launch is recorded and needs scratch or descriptors */
  void* const* wait_events;  /* OpenCL: the cl_events to wait for */
  uint64_t wait_count;
  void** done_event; /* OpenCL: if not null, receives a cl_event for the launch's end, which the caller releases */
  /* For LOOM_LAYOUT_SPLIT, and otherwise null. `input` and `output` then hold the real parts. */
  const void* input_imaginary;
  uint64_t input_imaginary_offset;
  uint64_t input_imaginary_bytes;
  void* output_imaginary; /* in place: the same as input_imaginary, if there is one */
  uint64_t output_imaginary_offset;
  uint64_t output_imaginary_bytes;
  /* One for each that the plan's loom_expressions declared, in that order. The scalars are read before the call
   * returns. */
  const loom_operand* arrays;
  const double* scalars;
  int32_t array_count;
  int32_t scalar_count;
  int32_t max_threads; /* the CPU uses at most so many, the calling one included; zero: one for each core */
  int32_t reserved;    /* zero */
} loom_launch;

/* Puts the transform into the queue. On a GPU, given scratch or needing none, it allocates nothing and does not wait,
 * and it may be captured in a CUDA graph. On the CPU, each thread allocates and keeps up to 1 MiB when first used. */
LOOM_API loom_status loom_plan_launch(const loom_plan* plan, const loom_launch* launch);

/* A launch with everything else at its default. */
LOOM_API loom_status loom_plan_execute(const loom_plan* plan, const void* input, void* output, void* queue);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
