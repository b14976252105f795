#include "runtime/hip/driver.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include "core/error.hpp"
#include "runtime/streams/compiler.hpp"

namespace loomfft::runtime::hip {
namespace {

using streams::environment;

constexpr int oldest_rocm = 5;

std::vector<std::string> candidates() {
  if (std::string named = environment("LOOMFFT_HIP"); !named.empty()) return {named};
  // The caller's streams and pointers mean something only to the runtime that made them.
  std::vector<std::string> paths = rocm_paths("amdhip64", newest_rocm);
  paths.emplace_back("libamdhip64.so");
  for (const std::string& path : paths) {
    if (dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr) return {path};
  }
  // The runtime brings a whole compiler with it, so it is not loaded in vain. The second device is WSL's.
  if (access("/dev/kfd", F_OK) != 0 && access("/dev/dxg", F_OK) != 0) {
    fail(Status::no_device, "there is no AMD GPU driver (/dev/kfd is missing): install amdgpu and ROCm");
  }
  return paths;
}

void bind_common(const Library& library, streams::Driver& api) {
  library.bind(api.memory_allocate, "hipMalloc");
  library.bind(api.memory_free, "hipFree");
  library.bind(api.pinned_allocate, "hipHostMalloc");
  library.bind(api.pinned_free, "hipHostFree");
  library.bind(api.memory_get_info, "hipMemGetInfo");
  library.bind(api.copy_to_device, "hipMemcpyHtoDAsync");
  library.bind(api.copy_to_host, "hipMemcpyDtoHAsync");
  library.bind(api.pool_create, "hipMemPoolCreate");
  library.bind(api.pool_destroy, "hipMemPoolDestroy");
  library.bind(api.pool_set_attribute, "hipMemPoolSetAttribute");
  library.bind(api.pool_allocate, "hipMallocFromPoolAsync");
  library.bind(api.pool_free, "hipFreeAsync");
  library.bind(api.module_load, "hipModuleLoadData");
  library.bind(api.module_unload, "hipModuleUnload");
  library.bind(api.module_get_function, "hipModuleGetFunction");
  library.bind(api.function_get_attribute, "hipFuncGetAttribute");
  library.bind(api.launch, "hipModuleLaunchKernel");
  library.bind(api.stream_create, "hipStreamCreateWithFlags");
  library.bind(api.stream_destroy, "hipStreamDestroy");
  library.bind(api.stream_synchronize, "hipStreamSynchronize");
  library.bind(api.stream_is_capturing, "hipStreamIsCapturing");
  library.bind(api.exchange_capture_mode, "hipThreadExchangeStreamCaptureMode");
  library.bind(api.begin_capture, "hipStreamBeginCapture");
  library.bind(api.end_capture, "hipStreamEndCapture");
  library.bind(api.graph_instantiate, "hipGraphInstantiateWithFlags");
  library.bind(api.graph_launch, "hipGraphLaunch");
  library.bind(api.graph_destroy, "hipGraphDestroy");
  library.bind(api.graph_exec_destroy, "hipGraphExecDestroy");
  library.bind(api.event_create, "hipEventCreateWithFlags");
  library.bind(api.event_destroy, "hipEventDestroy");
  library.bind(api.event_record, "hipEventRecord");
  library.bind(api.event_elapsed, "hipEventElapsedTime");
}

Result get_context(Handle* context) {
  int ordinal = 0;
  const Result result = driver().get_device(&ordinal);
  *context = context_of(ordinal);
  return result;
}

Result set_context(Handle context) {
  return driver().set_device(static_cast<int>(streams::device_pointer(context)) - 1);
}

Driver load() {
  std::string why;
  const std::optional<Library> library = Library::load(candidates(), why);
  if (!library) {
    fail(Status::no_device,
         "there is no HIP runtime ({}): install ROCm 5.2 or later, or set LOOMFFT_HIP to the path of libamdhip64", why);
  }
  Driver api{};
  api.name = "HIP";
  api.library = library->name();
  api.explain = [](Result result) { return fmt::format("{} (error {})", driver().get_error_name(result), result); };
  api.context_get_current = get_context;
  api.context_push = set_context;
  api.context_restore = [](Handle previous) { set_context(previous); };
  bind_common(*library, api);

  Result (*get_version)(int*) = nullptr;
  library->bind(get_version, "hipRuntimeGetVersion");
  int version = 0;
  if (const Result result = get_version(&version); result != 0) {
    fail(Status::no_device, "the HIP runtime did not start (error {}): check rocminfo, and your access to /dev/kfd",
         result);
  }
  api.major = version / 10'000'000;
  api.minor = version / 100'000 % 100;
  api.captures_kernels = api.major >= 6;  // 5.2 captures no hipModuleLaunchKernel
  library->bind(api.get_properties, api.major >= 6 ? "hipGetDevicePropertiesR0000" : "hipGetDeviceProperties");
  library->bind(api.get_error_name, "hipGetErrorName");
  library->bind(api.get_last_error, "hipGetLastError");
  library->bind(api.get_device_count, "hipGetDeviceCount");
  library->bind(api.get_device, "hipGetDevice");
  library->bind(api.set_device, "hipSetDevice");
  library->bind(api.get_address_range, "hipMemGetAddressRange");
  library->bind(api.stream_get_device, "hipGetStreamDeviceId");
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver& api = *new Driver(load());
  return api;
}

std::vector<std::string> rocm_paths(const std::string& library, int newest) {
  std::vector<std::string> paths;
  for (int major = newest; major >= oldest_rocm; --major) {
    const std::string file = fmt::format("lib{}.so.{}", library, major);
    paths.push_back(file);
    for (const std::string& root : {environment("ROCM_PATH"), std::string("/opt/rocm")}) {
      if (!root.empty()) paths.push_back(fmt::format("{}/lib/{}", root, file));
    }
  }
  return paths;
}

}  // namespace loomfft::runtime::hip
