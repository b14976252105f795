/* loomfft's self-test and benchmark, for programs that cannot run the command, such as apps on a phone.
 *
 * Both calls block, for seconds or minutes, and use all the cores. A wrong result is not an error: the call succeeds,
 * and its report says that the device did not pass. On a device without fp64 they leave that out, and say so. */
#ifndef LOOMFFT_DIAGNOSTICS_H
#define LOOMFFT_DIAGNOSTICS_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C. */
#include "loomfft.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a run found. Its texts last until it is released. */
typedef struct loom_report {
  size_t size;
  const char* text; /* for people */
  const char* json; /* the benchmark's results, as `loomfft bench --json` writes them; null for the self-test */
  int32_t passed;   /* whether something ran, and every result was right */
  int32_t reserved; /* zero */
} loom_report;

/* Null is allowed. */
LOOM_API void loom_report_release(loom_report* report);

/* It may be called on any thread, but on one at a time. */
typedef void (*loom_progress)(void* context, uint64_t finished, uint64_t total);

/* With no list chosen, a broad one runs: every kind of transform, algorithm, type, layout and launch. Chosen lists are
 * joined. */
typedef struct loom_selftest_options {
  size_t size;
  int32_t quick;        /* a few trials of each kind, for slow compilers and drivers */
  int32_t long_lengths; /* a sample of lengths up to 2^26 */
  int64_t first_length; /* every length from the first to the last */
  int64_t last_length;
  uint64_t seed; /* chooses the sample and the data; zero means 1 */
  loom_progress progress;
  void* progress_context;
  /* With commas between them: c2c, r2c, c2r, dct1 to dct4, dst1 to dst4, or all. For the range of lengths, where null
   * means c2c, and for the long ones, where it means all. */
  const char* kinds;
  int64_t length_step; /* takes only every so many lengths of the range; zero means 1 */
} loom_selftest_options;

/* Holds the device's transforms to an independent reference. Trials that do not fit in memory are listed as skipped.
 * Null options are all defaults. The caller releases the report. */
LOOM_API loom_status loom_selftest(loom_device* device, const loom_selftest_options* options, loom_report** report);

/* With neither suites nor a shape, those from pow2 to half run. docs/benchmark.md lists them all. */
typedef struct loom_benchmark_options {
  size_t size;
  const char* suites;   /* with commas between them: pow2, smooth, any, long, 2d, 3d, real, dct, pme, half, ... */
  const int64_t* shape; /* one of your own, with `rank` extents */
  int32_t rank;
  int32_t without_fp32; /* and without two-float */
  int32_t without_fp64; /* and without double-double */
  int32_t reserved;     /* zero */
  int64_t mib;          /* of input; zero chooses by the device and its memory */
  loom_progress progress;
  void* progress_context;
} loom_benchmark_options;

/* Checks and times batches of transforms, beside a plain copy of their data. Otherwise like loom_selftest. */
LOOM_API loom_status loom_benchmark(loom_device* device, const loom_benchmark_options* options, loom_report** report);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
