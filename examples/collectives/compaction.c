/* A stream compaction in a program's own OpenCL kernels, with loomfft's collectives as a header. One kernel counts what
 * each work group keeps, the library scans those counts, and another kernel moves the elements, in their order. */
#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#define CL_SILENCE_DEPRECATION
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
#include <loomfft_collectives.h>
#include <loomfft_emit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { length = 100003, threads = 64, groups = (length + threads - 1) / threads, exit_skipped = 77 };

/* Threads beyond the end do not return early: a collective needs them all. */
static const char kernels[] =
    "bool is_kept(__global const int* values, int length) {\n"
    "  return get_global_id(0) < length && values[get_global_id(0)] % 3 == 0;\n"
    "}\n"
    "__kernel void count(__global const int* values, int length, __global int* counts) {\n"
    "  __local uint scratch[LOOM_GROUP_SCRATCH_WORDS];\n"
    "  const int kept = loom_group_count(is_kept(values, length), get_local_id(0), scratch);\n"
    "  if (get_local_id(0) == 0) counts[get_group_id(0)] = kept;\n"
    "}\n"
    "__kernel void move(__global const int* values, int length, __global const int* ends, __global int* result) {\n"
    "  __local uint scratch[LOOM_GROUP_SCRATCH_WORDS];\n"
    "  const bool keep = is_kept(values, length);\n"
    "  int kept;\n"
    "  const int place = loom_group_partition(keep, get_local_id(0), &kept, scratch);\n"
    "  if (keep) result[ends[get_group_id(0)] - kept + place] = values[get_global_id(0)];\n"
    "}\n";

static void check(loom_status status) {
  if (status == LOOM_SUCCESS) return;
  fprintf(stderr, "%s\n", loom_last_error());
  exit(status == LOOM_ERROR_NO_DEVICE ? exit_skipped : EXIT_FAILURE);
}

static void check_cl(cl_int result) {
  if (result == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL gave error %d\n", result);
  exit(EXIT_FAILURE);
}

static cl_program build(const loom_device_info* info) {
  const loom_type type = LOOM_TYPE_I32;
  const loom_collectives_header request = {
      .size = sizeof request, .types = &type, .type_count = 1, .dialect = LOOM_DIALECT_OPENCL, .threads = threads};
  char* header = NULL;
  check(loom_emit_collectives(&request, &header));

  const char* texts[] = {header, kernels};
  cl_device_id id = info->physical_device;
  cl_int result = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(info->context, 2, texts, NULL, &result);
  check_cl(result);
  check_cl(clBuildProgram(program, 1, &id, "", NULL, NULL));
  loom_text_free(header);
  return program;
}

/* The kernels take the values, their length, and then `buffers`. */
static void run(cl_command_queue queue, cl_program program, const char* name, void* values, void* const* buffers,
                cl_uint buffer_count) {
  const size_t local = threads;
  const size_t global = (size_t)groups * threads;
  const cl_int count = length;
  cl_int result = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, name, &result);
  check_cl(result);
  check_cl(clSetKernelArg(kernel, 0, sizeof values, &values));
  check_cl(clSetKernelArg(kernel, 1, sizeof count, &count));
  for (cl_uint i = 0; i < buffer_count; ++i) check_cl(clSetKernelArg(kernel, 2 + i, sizeof buffers[i], &buffers[i]));
  check_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
  clReleaseKernel(kernel);
}

int main(void) {
  static int32_t values[length];
  static int32_t expected[length];
  static int32_t result[length];
  int32_t expected_count = 0;
  for (int i = 0; i < length; ++i) {
    values[i] = rand();
    if (values[i] % 3 == 0) expected[expected_count++] = values[i];
  }

  loom_device* device = NULL;
  loom_device_info info = {.size = sizeof info};
  check(loom_device_open("opencl", &device));
  check(loom_device_get_info(device, &info));
  cl_program program = build(&info);
  loom_collective* scan = NULL;
  const loom_collective_problem problem = {
      .size = sizeof problem, .kind = LOOM_COLLECTIVE_INCLUSIVE_SCAN, .input_type = LOOM_TYPE_I32};
  check(loom_collective_create(device, &problem, &scan));

  void* input = NULL;
  void* ends = NULL;
  void* output = NULL;
  check(loom_buffer_allocate(device, sizeof values, &input));
  check(loom_buffer_allocate(device, groups * sizeof(int32_t), &ends));
  check(loom_buffer_allocate(device, sizeof result, &output));
  check(loom_buffer_upload(device, input, 0, values, sizeof values, NULL));

  void* const buffers[] = {ends, output};
  const loom_collective_arguments in_place = {.size = sizeof in_place, .count = groups, .input = ends, .output = ends};
  run(info.queue, program, "count", input, buffers, 1);
  check(loom_collective_launch(scan, &in_place));
  run(info.queue, program, "move", input, buffers, 2);

  int32_t count = 0;
  check(loom_buffer_download(device, ends, (groups - 1) * sizeof count, &count, sizeof count, NULL));
  check(loom_buffer_download(device, output, 0, result, sizeof result, NULL));
  const int matches = count == expected_count && memcmp(result, expected, count * sizeof count) == 0;
  printf("%s kept %d of %d values, which %s the host's\n", info.name, (int)count, length,
         matches ? "match" : "do not match");

  loom_buffer_free(device, input);
  loom_buffer_free(device, ends);
  loom_buffer_free(device, output);
  clReleaseProgram(program);
  loom_collective_release(scan);
  loom_device_release(device);
  return matches ? EXIT_SUCCESS : EXIT_FAILURE;
}
