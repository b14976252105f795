/* Headers for your own kernels: a transform, or collectives, as self-contained source text. No device is needed. The
 * first comment of each header is its manual. */
#ifndef LOOMFFT_EMIT_H
#define LOOMFFT_EMIT_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this header is C. */
#include "loomfft.h"
#include "loomfft_collectives.h"

#ifdef __cplusplus
extern "C" {
#endif

/* There is no default. Slang imports HLSL. */
typedef int32_t loom_dialect;
enum {
  LOOM_DIALECT_CUDA = 1,
  LOOM_DIALECT_HIP = 2,
  LOOM_DIALECT_OPENCL = 3,
  LOOM_DIALECT_METAL = 4,
  LOOM_DIALECT_GLSL = 5,
  LOOM_DIALECT_HLSL = 6
};

/* Who computes one transform together. */
typedef int32_t loom_fft_level;
enum {
  LOOM_FFT_LEVEL_GROUP = 0,    /* a work group, through shared memory */
  LOOM_FFT_LEVEL_SUBGROUP = 1, /* some lanes of a subgroup, by shuffles */
  LOOM_FFT_LEVEL_THREAD = 2
};

typedef struct loom_fft_header {
  size_t size;
  const char* prefix; /* every name starts with it and an underscore; null means "loom_fft" */
  int64_t length;     /* at least 2 */
  loom_dialect dialect;
  loom_fft_level level;
  loom_precision precision;
  int32_t threads;       /* that share a transform; zero leaves the choice */
  int32_t subgroup_size; /* for LOOM_FFT_LEVEL_SUBGROUP, where it is required; otherwise zero */
  int32_t shared_bytes;  /* the most that LOOM_FFT_LEVEL_GROUP may use; zero means 32768 */
} loom_fft_header;

typedef struct loom_collectives_header {
  size_t size;
  const char* prefix;     /* null means "loom" */
  const loom_type* types; /* of the values; with none, LOOM_TYPE_I32, LOOM_TYPE_U32 and LOOM_TYPE_FP32 */
  int32_t type_count;
  loom_dialect dialect;
  int32_t threads;       /* of the work group; required */
  int32_t subgroup_size; /* zero: use no shuffles */
} loom_collectives_header;

/* The caller frees the text, which ends with a zero byte. */
LOOM_API loom_status loom_emit_fft(const loom_fft_header* header, char** text);
LOOM_API loom_status loom_emit_collectives(const loom_collectives_header* header, char** text);

/* Null is allowed. */
LOOM_API void loom_text_free(char* text);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
