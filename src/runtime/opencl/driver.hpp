// The part of OpenCL that we call, with owners for its objects and typed queries. It is OpenCL 1.2, which Apple's
// headers end at; the few later constants are declared where they are used.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#define CL_SILENCE_DEPRECATION
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace loomfft::runtime::opencl {

using GetSubgroupInfo = cl_int (*)(cl_kernel, cl_device_id, cl_uint, std::size_t, const void*, std::size_t, void*,
                                   std::size_t*);

struct Driver {
  decltype(&clGetPlatformIDs) get_platforms;
  decltype(&clGetPlatformInfo) platform_info;
  decltype(&clGetExtensionFunctionAddressForPlatform) get_extension;
  decltype(&clGetDeviceIDs) get_devices;
  decltype(&clGetDeviceInfo) device_info;

  decltype(&clCreateContext) create_context;
  decltype(&clRetainContext) retain_context;
  decltype(&clReleaseContext) release_context;

  decltype(&clCreateCommandQueue) create_queue;
  decltype(&clGetCommandQueueInfo) queue_info;
  decltype(&clRetainCommandQueue) retain_queue;
  decltype(&clReleaseCommandQueue) release_queue;
  decltype(&clFlush) flush;
  decltype(&clFinish) finish;

  decltype(&clCreateBuffer) create_buffer;
  decltype(&clGetMemObjectInfo) memory_info;
  decltype(&clReleaseMemObject) release_memory;

  decltype(&clCreateProgramWithSource) create_program;
  decltype(&clCreateProgramWithBinary) create_program_from_binary;
  decltype(&clGetProgramInfo) program_info;
  decltype(&clBuildProgram) build_program;
  decltype(&clGetProgramBuildInfo) build_info;
  decltype(&clReleaseProgram) release_program;

  decltype(&clCreateKernel) create_kernel;
  decltype(&clGetKernelWorkGroupInfo) work_group_info;
  GetSubgroupInfo subgroup_info;  // null in a loader from before OpenCL 2.1
  decltype(&clSetKernelArg) set_argument;
  decltype(&clReleaseKernel) release_kernel;

  decltype(&clEnqueueNDRangeKernel) enqueue_kernel;
  decltype(&clEnqueueWriteBuffer) enqueue_write;
  decltype(&clEnqueueReadBuffer) enqueue_read;
  decltype(&clEnqueueMarkerWithWaitList) enqueue_marker;
  decltype(&clEnqueueBarrierWithWaitList) enqueue_barrier;

  decltype(&clGetEventInfo) event_info;
  decltype(&clGetEventProfilingInfo) profiling_info;
  decltype(&clWaitForEvents) wait_for_events;
  decltype(&clRetainEvent) retain_event;
  decltype(&clReleaseEvent) release_event;
};

// Loaded on first use: the library that LOOMFFT_OPENCL names, else the OpenCL that the program is linked with, else
// the system's. Throws, saying what to install, if there is none.
const Driver& driver();

// Throws unless the result is success.
void check(cl_int result, std::string_view doing);

// Whether a query succeeded. Throws if it lacked memory or resources, which says nothing about what was asked.
bool is_answered(cl_int result);

struct Release {
  void operator()(cl_context context) const { driver().release_context(context); }
  void operator()(cl_command_queue queue) const { driver().release_queue(queue); }
  void operator()(cl_mem memory) const { driver().release_memory(memory); }
  void operator()(cl_program program) const { driver().release_program(program); }
  void operator()(cl_kernel kernel) const { driver().release_kernel(kernel); }
  void operator()(cl_event event) const { driver().release_event(event); }
};

// Holds one reference.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// For the calls that return an object, and their status through a last argument.
template <class Create, class... Arguments>
auto create(std::string_view doing, Create function, Arguments... arguments) {
  cl_int result = CL_SUCCESS;
  Owned<decltype(function(arguments..., &result))> object(function(arguments..., &result));
  check(result, doing);
  return object;
}

// The next four call one of the clGet...Info functions, with the arguments that come before the size.
template <class Value, class Get, class... Arguments>
std::optional<Value> try_query(Get get, Arguments... arguments) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
  return is_answered(get(arguments..., sizeof(Value), &value, nullptr)) ? std::optional(value) : std::nullopt;
}

template <class Value, class Get, class... Arguments>
Value query(Get get, Arguments... arguments) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
  check(get(arguments..., sizeof(Value), &value, nullptr), "asking for an object's properties");
  return value;
}

// Empty if the driver does not know.
template <class Value, class Get, class... Arguments>
std::vector<Value> query_list(Get get, Arguments... arguments) {
  std::size_t bytes = 0;
  if (!is_answered(get(arguments..., 0, nullptr, &bytes)) || bytes == 0) return {};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
  std::vector<Value> values((bytes - 1) / sizeof(Value) + 1);
  if (!is_answered(get(arguments..., bytes, values.data(), nullptr))) return {};
  return values;
}

template <class Get, class... Arguments>
std::string query_text(Get get, Arguments... arguments) {
  std::vector<char> letters = query_list<char>(get, arguments...);
  letters.push_back('\0');
  return letters.data();
}

}  // namespace loomfft::runtime::opencl
