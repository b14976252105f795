#include "runtime/opencl/driver.hpp"

#include <cstdlib>

#include "core/error.hpp"
#include "runtime/library.hpp"

namespace loomfft::runtime::opencl {
namespace {

#ifdef __APPLE__
constexpr const char* system_library = "/System/Library/Frameworks/OpenCL.framework/OpenCL";
#else
constexpr const char* system_library = "libOpenCL.so.1";
#endif

Driver bind_all(const Library& library) {
  Driver api{};
  library.bind(api.get_platforms, "clGetPlatformIDs");
  library.bind(api.platform_info, "clGetPlatformInfo");
  library.bind(api.get_extension, "clGetExtensionFunctionAddressForPlatform");
  library.bind(api.get_devices, "clGetDeviceIDs");
  library.bind(api.device_info, "clGetDeviceInfo");
  library.bind(api.create_context, "clCreateContext");
  library.bind(api.retain_context, "clRetainContext");
  library.bind(api.release_context, "clReleaseContext");
  library.bind(api.create_queue, "clCreateCommandQueue");
  library.bind(api.queue_info, "clGetCommandQueueInfo");
  library.bind(api.retain_queue, "clRetainCommandQueue");
  library.bind(api.release_queue, "clReleaseCommandQueue");
  library.bind(api.flush, "clFlush");
  library.bind(api.finish, "clFinish");
  library.bind(api.create_buffer, "clCreateBuffer");
  library.bind(api.memory_info, "clGetMemObjectInfo");
  library.bind(api.release_memory, "clReleaseMemObject");
  library.bind(api.create_program, "clCreateProgramWithSource");
  library.bind(api.create_program_from_binary, "clCreateProgramWithBinary");
  library.bind(api.program_info, "clGetProgramInfo");
  library.bind(api.build_program, "clBuildProgram");
  library.bind(api.build_info, "clGetProgramBuildInfo");
  library.bind(api.release_program, "clReleaseProgram");
  library.bind(api.create_kernel, "clCreateKernel");
  library.bind(api.work_group_info, "clGetKernelWorkGroupInfo");
  library.bind(api.set_argument, "clSetKernelArg");
  library.bind(api.release_kernel, "clReleaseKernel");
  library.bind(api.enqueue_kernel, "clEnqueueNDRangeKernel");
  library.bind(api.enqueue_write, "clEnqueueWriteBuffer");
  library.bind(api.enqueue_read, "clEnqueueReadBuffer");
  library.bind(api.enqueue_marker, "clEnqueueMarkerWithWaitList");
  library.bind(api.enqueue_barrier, "clEnqueueBarrierWithWaitList");
  library.bind(api.event_info, "clGetEventInfo");
  library.bind(api.profiling_info, "clGetEventProfilingInfo");
  library.bind(api.wait_for_events, "clWaitForEvents");
  library.bind(api.retain_event, "clRetainEvent");
  library.bind(api.release_event, "clReleaseEvent");
  try {
    library.bind(api.subgroup_info, "clGetKernelSubGroupInfo");
  } catch (const Error&) {
    api.subgroup_info = nullptr;
  }
  return api;
}

// The caller's handles come from this one, which may be a tool that stands in for the loader, such as Oclgrind.
std::optional<Driver> linked_with_program() {
  std::string why;
  const std::optional<Library> program = Library::load({""}, why);
  try {
    return program ? std::optional(bind_all(*program)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Driver load() {
  const char* named = std::getenv("LOOMFFT_OPENCL");  // NOLINT(concurrency-mt-unsafe): we never set any
  const bool is_named = named != nullptr && *named != '\0';
  if (const std::optional<Driver> linked = is_named ? std::nullopt : linked_with_program()) return *linked;
  std::string why;
  const std::optional<Library> library = Library::load(
      is_named ? std::vector<std::string>{named} : std::vector<std::string>{system_library, "libOpenCL.so"}, why);
  if (!library) {
    fail(Status::no_device,
         "there is no OpenCL loader ({}): install one (on Debian, ocl-icd-libopencl1) and your GPU's OpenCL driver, or "
         "set LOOMFFT_OPENCL to the library's path",
         why);
  }
  return bind_all(*library);
}

const char* meaning_of(cl_int result) {
  switch (result) {
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
      return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "the device is out of memory";
    case CL_OUT_OF_RESOURCES:
      return "the device is out of resources, or an earlier kernel failed";
    case CL_OUT_OF_HOST_MEMORY:
      return "the host is out of memory";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      return "work that it waits for has failed";
    case CL_INVALID_CONTEXT:
      return "its objects are not of one context";
    case CL_INVALID_COMMAND_QUEUE:
      return "the queue is not valid, or an earlier kernel failed";
    case CL_INVALID_KERNEL_NAME:
      return "the source has no kernel of that name";
    case CL_INVALID_WORK_GROUP_SIZE:
      return "the driver refuses the size of the work group";
    case CL_INVALID_OPERATION:
      return "the object does not allow that";
    default:
      return "see CL/cl.h";
  }
}

}  // namespace

const Driver& driver() {
  static Driver api = load();  // tests replace its functions
  return api;
}

void check(cl_int result, std::string_view doing) {
  if (result == CL_SUCCESS) return;
  const bool lacks_memory = result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY;
  fail(lacks_memory ? Status::out_of_memory : Status::device, "OpenCL failed while {}: error {} ({})", doing, result,
       meaning_of(result));
}

bool is_answered(cl_int result) {
  if (result == CL_OUT_OF_HOST_MEMORY || result == CL_OUT_OF_RESOURCES)
    check(result, "asking for an object's properties");
  return result == CL_SUCCESS;
}

}  // namespace loomfft::runtime::opencl
