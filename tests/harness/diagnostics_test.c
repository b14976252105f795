/* Calls the self-test and the benchmark from C, through the shared library. An argument names another device. */
#include <loomfft_diagnostics.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(int holds, const char* what, int line) {
  if (holds) return;
  ++failures;
  fprintf(stderr, "line %d: %s does not hold. The last error: %s\n", line, what, loom_last_error());
}
#define EXPECT(condition) expect((condition) != 0, #condition, __LINE__)

static int refuses(loom_status status, const char* words) {
  return status == LOOM_ERROR_INVALID_ARGUMENT && strstr(loom_last_error(), words) != NULL;
}

static void note_progress(void* context, uint64_t finished, uint64_t total) {
  uint64_t* latest = context;
  EXPECT(finished >= latest[0] && finished <= total);
  latest[0] = finished;
  latest[1] = total;
}

static void selftest_joins_its_lists(loom_device* device, uint64_t precisions) {
  uint64_t latest[2] = {0, 0};
  const loom_selftest_options options = {.size = sizeof options,
                                         .quick = 1,
                                         .first_length = 18,
                                         .last_length = 21,
                                         .progress = note_progress,
                                         .progress_context = latest,
                                         .kinds = "c2c,dst2",
                                         .length_step = 2};
  loom_report* report = NULL;
  EXPECT(loom_selftest(device, &options, &report) == LOOM_SUCCESS);
  if (report == NULL) return;
  puts(report->text);
  EXPECT(report->passed && report->json == NULL && report->size == sizeof *report);
  EXPECT(strstr(report->text, "four-step") && strstr(report->text, "dst2, smooth lengths"));
  EXPECT(latest[0] == (precisions == 2 ? 40 : 22) && latest[1] == latest[0]);
  loom_report_release(report);
}

static void benchmark_times_suites_and_a_shape(loom_device* device) {
  uint64_t latest[2] = {0, 0};
  const int64_t shape[] = {6, 35};
  const loom_benchmark_options options = {.size = sizeof options,
                                          .suites = "pow2,3d",
                                          .shape = shape,
                                          .rank = 2,
                                          .without_fp64 = 1,
                                          .mib = 1,
                                          .progress = note_progress,
                                          .progress_context = latest};
  loom_report* report = NULL;
  EXPECT(loom_benchmark(device, &options, &report) == LOOM_SUCCESS);
  if (report == NULL) return;
  puts(report->text);
  EXPECT(report->passed && latest[0] == 11 && latest[1] == 11);
  EXPECT(strstr(report->text, "6x35") && strstr(report->text, "skipped 64x64x64") && !strstr(report->text, "fp64"));
  EXPECT(strstr(report->json, "\"floor_us\""));
  loom_report_release(report);
}

static void bad_arguments_are_named(loom_device* device) {
  const size_t selftest = sizeof(loom_selftest_options);
  const size_t benchmark = sizeof(loom_benchmark_options);
  const int64_t shape[] = {0, INT64_MAX, INT64_MAX};
  loom_report stale;
  loom_report* report = &stale;
  EXPECT(refuses(loom_selftest(NULL, NULL, &report), "device is null") && report == NULL);
  EXPECT(refuses(loom_selftest(device, NULL, NULL), "report is null"));
  EXPECT(refuses(loom_selftest(device, &(loom_selftest_options){.size = 0}, &report), "options.size is 0"));
  EXPECT(refuses(loom_selftest(device, &(loom_selftest_options){selftest, .first_length = 9}, &report), "9 to 0"));

  const struct {
    loom_benchmark_options options;
    const char* words;
  } cases[] = {{{benchmark, .suites = "pow2,odd"}, "no suite \"odd\": choose among pow2"},
               {{benchmark, .rank = 1}, "options.shape is null"},
               {{benchmark, .shape = shape}, "options.rank is 0"},
               {{benchmark, .shape = shape, .rank = 1}, "options.shape is 0"},
               {{benchmark, .shape = shape + 1, .rank = 2}, "at most 2^48"},
               {{benchmark, .mib = -1}, "options.mib is -1"},
               {{benchmark, .without_fp32 = 1, .without_fp64 = 1}, "clear one"}};
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; ++i) {
    expect(refuses(loom_benchmark(device, &cases[i].options, &report), cases[i].words), cases[i].words, __LINE__);
  }
  loom_report_release(NULL);
}

int main(int argc, char** argv) {
  loom_device* device = NULL;
  loom_device_info info = {.size = sizeof info};
  EXPECT(loom_device_open(argc > 1 ? argv[1] : "cpu", &device) == LOOM_SUCCESS);
  if (device == NULL) return 1;
  EXPECT(loom_device_get_info(device, &info) == LOOM_SUCCESS);
  selftest_joins_its_lists(device, info.has_fp64 ? 2 : 1);
  benchmark_times_suites_and_a_shape(device);
  bad_arguments_are_named(device);
  loom_device_release(device);
  return failures > 0;
}
