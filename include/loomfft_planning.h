/* What outlasts a process: the cache folder, tuning, and plans and kernels as bytes. The conventions are those of
 * loomfft.h. */
#ifndef LOOMFFT_PLANNING_H
#define LOOMFFT_PLANNING_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C. */
#include "loomfft.h"
#include "loomfft_convolution.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The cache folder, and tuning ---- */

/* When planning times the cost model's best candidates on the device, and takes the fastest. That allocates arrays of
 * the planned size, runs in a queue of the library's own, and waits. */
typedef int32_t loom_measuring;
enum {
  LOOM_MEASURE_NEVER = 0,
  LOOM_MEASURE_UNTUNED = 1, /* unless the tuning file has a winner for the problem */
  LOOM_MEASURE_ALWAYS = 2
};

#define LOOM_MAX_CANDIDATES 64

/* A device that is opened or wrapped has these defaults. Neither path need exist until something is written. */
typedef struct loom_planning {
  size_t size;
  /* Keeps plans for later processes. Null: $LOOMFFT_CACHE_DIR, if that is set. Empty: none. Trouble with this folder
   * only makes planning slower. */
  const char* cache_folder;
  uint64_t cache_bytes; /* the most that its plans take; zero: 256 MiB */
  /* Where planning finds winners, and measuring stores them. Null: tuning.txt in the cache folder, if there is one.
   * Empty: none. Trouble with a file that is named here is an error, and so is its absence unless measuring is on. */
  const char* tuning_file;
  loom_measuring measuring;
  int32_t candidates; /* how many are timed, up to LOOM_MAX_CANDIDATES; zero: 8 */
} loom_planning;

/* Another handle for the same device, whose plans and convolutions are made in this way. Buffers, queues and
 * recordings serve both. It reads the tuning file now, and starts with no plans in memory. */
LOOM_API loom_status loom_device_with_planning(const loom_device* device, const loom_planning* planning,
                                               loom_device** result);

typedef struct loom_plan_info {
  size_t size;
  loom_placement placement;
  int32_t needs_filter; /* whether it is a convolution with a filter */
  int32_t is_restored;  /* whether it came ready from the cache folder or from bytes, with no search */
  int32_t is_tuned;     /* whether its choices won a measurement, now or earlier */
  /* If it was measured when it was made: one launch of it, and of the cost model's choice. Otherwise zero. */
  double seconds;
  double untuned_seconds;
} loom_plan_info;

LOOM_API loom_status loom_plan_get_info(const loom_plan* plan, loom_plan_info* info);
LOOM_API loom_status loom_convolution_get_info(const loom_convolution* convolution, loom_plan_info* info);

/* ---- Export and import ----
 * Exported bytes open on any device, and in every later release. What does not suit the release, the compiler, the
 * driver or the device is made afresh. Damaged bytes are refused. They hold code, so take them only from those you
 * trust. Exporting may wait for the device's own queue. Importing reads `data` only during the call. */

LOOM_API loom_status loom_plan_export(const loom_plan* plan, void** data, uint64_t* bytes);
LOOM_API loom_status loom_plan_import(loom_device* device, const void* data, uint64_t bytes, loom_plan** plan);

/* The filter is left out: set it after importing. */
LOOM_API loom_status loom_convolution_export(const loom_convolution* convolution, void** data, uint64_t* bytes);
LOOM_API loom_status loom_convolution_import(loom_device* device, const void* data, uint64_t bytes,
                                             loom_convolution** convolution);

/* All the kernels that the device has in memory, of plans and of collectives, and those imported before. After an
 * import, whatever needs one of them skips the compiler. `count` may be null, or receives how many suit the device. */
LOOM_API loom_status loom_device_export_kernels(const loom_device* device, void** data, uint64_t* bytes);
LOOM_API loom_status loom_device_import_kernels(loom_device* device, const void* data, uint64_t bytes, uint64_t* count);

/* Frees the `data` of any export. Null is allowed. */
LOOM_API void loom_export_free(void* data);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
