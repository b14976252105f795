/* A C program of release 0.1, which passes each kind of struct. Its argument is a folder of that release's files. */
#ifdef WITH_ITS_OWN_HEADER
#include "declarations.h"
#else
#include <loomfft_collectives.h>
#include <loomfft_emit.h>
#include <loomfft_nufft.h>
#include <loomfft_planning.h>
#endif

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "%s failed: %s\n", what, loom_last_error());
  exit(1);
}
#define EXPECT(condition) expect(condition, #condition)
#define CALL(call) expect((call) == LOOM_SUCCESS, #call)
#define NEAR(a, b) EXPECT(fabsf((a) - (b)) < 1e-4F)

static void transform(loom_device* device) {
  loom_axis axes[2] = {{.size = sizeof(loom_axis), .extent = 9, .kind = LOOM_AXIS_BATCH},
                       {.size = sizeof(loom_axis), .extent = 4, .kind = LOOM_AXIS_REAL_DFT, .input_window = {0, 2}}};
  const int64_t shape = 2;
  const char* const scalar = "gain";
  const loom_extra_array array = {.size = sizeof array, .name = "w", .shape = &shape, .rank = 1};
  const loom_expressions expressions = {sizeof expressions, "x * w[i1]", "x * gain", NULL, &array, &scalar, 1, 1};
  const loom_problem problem = {.size = sizeof problem, .axes = axes, .rank = 2, .expressions = &expressions};
  loom_plan* plan = NULL;
  CALL(loom_axes_set_row_major(axes, 2, LOOM_FORWARD, LOOM_OUT_OF_PLACE));
  CALL(loom_plan_create(device, &problem, &plan));
  loom_array_info info = {sizeof info};
  CALL(loom_plan_get_output_info(plan, 1, &info));
  EXPECT(info.shape[1] == 3 && info.bytes == 24 && info.layout == LOOM_LAYOUT_INTERLEAVED);

  const float input[2] = {1, 2};
  const float weights[2] = {3, 4};
  float output[6];
  const loom_operand operand = {weights, 0, sizeof weights};
  const int64_t count = 1;
  const double gain = 10;
  const loom_launch launch = {.size = sizeof launch,
                              .input = input,
                              .output = output,
                              .output_bytes = sizeof output,
                              .batch_count = &count,
                              .arrays = &operand,
                              .scalars = &gain,
                              .array_count = 1,
                              .scalar_count = 1};
  CALL(loom_plan_launch(plan, &launch));
  NEAR(output[0], 110);
  NEAR(output[3], -80);
  loom_plan_release(plan);
}

static void convolve(loom_device* device) {
  loom_convolution_axis axis = {.size = sizeof axis, .input_extent = 3, .filter_extent = 2, .kind = LOOM_AXIS_REAL_DFT};
  const loom_convolution_problem problem = {.size = sizeof problem, .axes = &axis, .rank = 1, .mode = LOOM_MODE_VALID};
  const float input[3] = {1, 2, 4};
  const float taps[2] = {1, 10};
  float output[2];
  loom_convolution* convolution = NULL;
  CALL(loom_convolution_axes_set_row_major(&axis, 1, LOOM_MODE_VALID, LOOM_FILTER_TAPS));
  CALL(loom_convolution_create(device, &problem, &convolution));
  CALL(loom_convolution_set_filter(convolution, taps, NULL));
  CALL(loom_convolution_execute(convolution, input, output, NULL));
  NEAR(output[1], 24);
  loom_convolution_release(convolution);
}

static void spread(loom_device* device) {
  const loom_nufft_problem problem = {.size = sizeof problem, .type = 1, .rank = 1, .modes = {3}};
  const float point = 0.5F;
  const float strength[2] = {1, 0};
  float modes[6];
  const loom_nufft_points points = {.size = sizeof points, .point_count = 1, .points = {{&point}}};
  loom_nufft_info info = {sizeof info};
  loom_nufft* nufft = NULL;
  CALL(loom_nufft_create(device, &problem, &nufft));
  CALL(loom_nufft_set_points(nufft, &points));
  CALL(loom_nufft_get_info(nufft, &info));
  CALL(loom_nufft_execute(nufft, strength, modes, NULL));
  EXPECT(info.point_count == 1);
  NEAR(modes[5], sinf(point));
  loom_nufft_release(nufft);
}

static void scan(loom_device* device) {
  const loom_collective_problem problem = {.size = sizeof problem, .input_type = LOOM_TYPE_I32};
  int32_t values[3] = {1, 2, 3};
  const loom_collective_arguments arguments = {.size = sizeof arguments, .count = 3, .input = values, .output = values};
  loom_collective* collective = NULL;
  CALL(loom_collective_create(device, &problem, &collective));
  CALL(loom_collective_launch(collective, &arguments));
  EXPECT(values[2] == 6);
  loom_collective_release(collective);
}

static void emit(void) {
  const loom_fft_header fft = {.size = sizeof fft, .prefix = "mine", .length = 8, .dialect = LOOM_DIALECT_CUDA};
  const loom_collectives_header sums = {
      .size = sizeof sums, .prefix = "mine", .dialect = LOOM_DIALECT_GLSL, .threads = 8};
  char* texts[2] = {NULL, NULL};
  CALL(loom_emit_fft(&fft, &texts[0]));
  CALL(loom_emit_collectives(&sums, &texts[1]));
  for (int i = 0; i < 2; ++i) {
    EXPECT(strstr(texts[i], "mine_") != NULL);
    loom_text_free(texts[i]);
  }
}

static void open_files(loom_device* cpu, const char* folder) {
  static char bytes[1 << 16];
  char path[4096];
  snprintf(path, sizeof path, "%s/tuning.txt", folder);
  const loom_planning planning = {.size = sizeof planning, .cache_folder = "", .tuning_file = path};
  loom_device* device = NULL;
  CALL(loom_device_with_planning(cpu, &planning, &device));

  snprintf(path, sizeof path, "%s/plan.bin", folder);
  FILE* file = fopen(path, "rb");
  EXPECT(file != NULL);
  const size_t count = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  loom_plan* plan = NULL;
  loom_plan_info info = {sizeof info};
  CALL(loom_plan_import(device, bytes, count, &plan));
  CALL(loom_plan_get_info(plan, &info));
  EXPECT(info.placement == LOOM_OUT_OF_PLACE && !info.is_restored);
  loom_plan_release(plan);
  loom_device_release(device);
}

int main(int count, char** arguments) {
  EXPECT(count == 2);
  loom_device* device = NULL;
  loom_device_info info = {sizeof info};
  CALL(loom_device_open("cpu", &device));
  CALL(loom_device_get_info(device, &info));
  EXPECT(strcmp(info.name, "cpu") == 0 && info.has_fp64);
  transform(device);
  convolve(device);
  spread(device);
  scan(device);
  emit();
  open_files(device, arguments[1]);
  loom_device_release(device);
  return 0;
}
