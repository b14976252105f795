// Defines HIP's functions as its own header declares them, and refuses what the real runtime would.
#include "hip/mock.hpp"

#include <cstdlib>
#include <cstring>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <utility>

using Work = std::vector<std::function<void()>>;
using loomfft::test::mock::controls;
using loomfft::test::mock::place_of;
using loomfft::test::mock::rocm_version;

namespace {

constexpr std::size_t memory_bytes = 1 << 28;

thread_local int current = 0;
thread_local hipError_t last_error = hipSuccess;
thread_local hipStreamCaptureMode capture_mode = hipStreamCaptureModeGlobal;
std::mutex mutex;  // only kernels are loaded by several threads
std::map<const char*, std::size_t> allocations;
int global_captures = 0;
float milliseconds = 0;  // each kernel takes one

struct Object {
  Object() { count(1); }
  Object(const Object&) = delete;
  ~Object() { count(-1); }
  static void count(int change) {
    const std::lock_guard lock(mutex);
    controls().objects += change;
  }
  int device = current;
};

struct Stream {
  int device = current;
  Work work;
  std::unique_ptr<Work> capture;
  bool captures_globally = false;
  bool capture_is_spoilt = false;
};

hipError_t refuse(hipError_t error) { return last_error = error; }

// Each leaves the last error set, as ROCm 7 does until it is asked for.
bool fails() { return loomfft::test::mock::is_failing_call() && refuse(hipErrorUnknown) != hipSuccess; }
hipError_t released() {
  if (!fails()) return hipSuccess;
  controls().release_has_failed = true;
  return last_error;
}

bool disturbs_a_capture() { return global_captures > 0 && capture_mode != hipStreamCaptureModeRelaxed; }

template <class Type>
hipError_t destroy(Type* object) {
  delete object;
  return released();
}

}  // namespace

struct ihipStream_t : Object {
  Stream state;
};
struct ihipModuleSymbol_t {
  int device;
  std::string name;
};
struct ihipModule_t : Object {
  ihipModuleSymbol_t function;
};
struct ihipMemPoolHandle_t : Object {};
struct ihipEvent_t : Object {
  float time = -1;
};
struct ihipGraph : Object {
  Work work;
};
struct hipGraphExec : Object {
  Work work;
};

namespace {

Stream& state_of(hipStream_t stream) {
  static std::map<int, Stream> defaults;
  return stream != nullptr ? stream->state : defaults[current];
}

hipError_t enqueue(hipStream_t stream, std::function<void()> work) {
  Stream& state = state_of(stream);
  (state.capture ? *state.capture : state.work).push_back(std::move(work));
  return hipSuccess;
}

void release(void* allocation) {
  allocations.erase(static_cast<char*>(allocation));
  controls().silicon->free(allocation);
}

hipError_t allocate(void** pointer, std::size_t bytes) {
  if (fails()) return last_error;
  if (bytes > memory_bytes) return refuse(hipErrorOutOfMemory);
  *pointer = controls().silicon->allocate(static_cast<std::int64_t>(bytes));
  allocations[static_cast<char*>(*pointer)] = bytes;
  return hipSuccess;
}

// The second GPU is the larger.
hipError_t describe(loomfft::test::mock::Properties* properties, int device) {
  if (fails()) return last_error;
  const std::string architecture = loomfft::test::mock::architectures().at(device);
  *properties = {.name = "Mock",
                 .totalGlobalMem = memory_bytes,
                 .sharedMemPerBlock = 65536,
                 .warpSize = architecture.starts_with("gfx9") ? 64 : 32,
                 .maxThreadsPerBlock = 1024,
                 .maxGridSize = {INT32_MAX, 65536, 65536},
                 .multiProcessorCount = 40 + device,
                 .maxThreadsPerMultiProcessor = 2048};
  architecture.copy(properties->gcnArchName, sizeof properties->gcnArchName - 1);
  return hipSuccess;
}

}  // namespace

namespace loomfft::test::mock {

Controls& controls() {
  static Controls one;
  return one;
}

bool is_failing_call() {
  const std::lock_guard lock(mutex);
  return controls().calls++ == controls().failing_call;
}

int rocm_version() {
  const char* version = std::getenv("LOOMFFT_MOCK_ROCM");
  return version != nullptr ? std::stoi(version) : 6;
}

std::vector<std::string> architectures() {
  const char* words = std::getenv("LOOMFFT_HIP_ARCHITECTURES");
  std::istringstream text(words != nullptr ? words : "gfx90a gfx1030");
  return {std::istream_iterator<std::string>(text), {}};
}

Place place_of(const void* pointer) {
  const auto* address = static_cast<const char*>(pointer);
  const auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return {};
  const auto [start, size] = *std::prev(after);
  return address < start + size ? Place{const_cast<char*>(start), address - start} : Place{};
}

}  // namespace loomfft::test::mock

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#undef hipGetDeviceProperties
#pragma GCC visibility push(default)
extern "C" {

hipError_t hipRuntimeGetVersion(int* version) {
  *version = rocm_version() * 10'000'000 + 321'153;
  return hipSuccess;
}
const char* hipGetErrorName(hipError_t /*error*/) { return "hipErrorMock"; }
hipError_t hipGetLastError() { return std::exchange(last_error, hipSuccess); }

hipError_t hipGetDeviceCount(int* count) {
  if (fails()) return last_error;
  *count = 2;
  return hipSuccess;
}
hipError_t hipGetDevice(int* device) {
  *device = current;
  return hipSuccess;
}
hipError_t hipSetDevice(int device) {
  if (device != 0 && device != 1) return refuse(hipErrorInvalidDevice);
  current = device;
  return hipSuccess;
}
hipError_t hipGetDeviceProperties(loomfft::test::mock::Properties* properties, int device) {
  return rocm_version() == 5 ? describe(properties, device) : refuse(hipErrorNotSupported);
}
hipError_t hipGetDevicePropertiesR0000(loomfft::test::mock::Properties* properties, int device) {
  return rocm_version() > 5 ? describe(properties, device) : refuse(hipErrorNotSupported);
}

hipError_t hipMalloc(void** pointer, size_t bytes) {
  return disturbs_a_capture() ? refuse(hipErrorStreamCaptureUnsupported) : allocate(pointer, bytes);
}
hipError_t hipFree(void* pointer) {
  release(pointer);
  return released();
}
hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  if (fails()) return last_error;
  if (bytes > memory_bytes) return refuse(hipErrorOutOfMemory);
  *pointer = ::operator new(bytes);
  Object::count(1);
  return hipSuccess;
}
hipError_t hipHostFree(void* pointer) {
  ::operator delete(pointer);
  Object::count(-1);
  return released();
}
hipError_t hipMemGetInfo(size_t* available, size_t* total) {
  *available = *total = memory_bytes;
  return hipSuccess;
}
hipError_t hipMemGetAddressRange(hipDeviceptr_t* start, size_t* size, hipDeviceptr_t pointer) {
  *start = place_of(pointer).allocation;
  if (*start == nullptr) return refuse(hipErrorNotFound);
  *size = allocations.at(static_cast<char*>(*start));
  return hipSuccess;
}
#if HIP_VERSION_MAJOR >= 7
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, const void* host, size_t bytes, hipStream_t stream) {
#else
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void* host, size_t bytes, hipStream_t stream) {
#endif
  if (fails()) return last_error;
  return enqueue(stream, [=] { controls().silicon->write(place_of(to), host, static_cast<std::int64_t>(bytes)); });
}
hipError_t hipMemcpyDtoHAsync(void* host, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
  if (fails()) return last_error;
  return enqueue(stream, [=] { std::memcpy(host, from, bytes); });
}

hipError_t hipMemPoolCreate(hipMemPool_t* pool, const hipMemPoolProps* properties) {
  if (fails()) return last_error;
  if (!controls().has_pools) return refuse(hipErrorNotSupported);
  if (properties->allocType != hipMemAllocationTypePinned || properties->location.type != hipMemLocationTypeDevice) {
    return refuse(hipErrorInvalidValue);
  }
  *pool = new ihipMemPoolHandle_t;
  (*pool)->device = properties->location.id;
  return hipSuccess;
}
hipError_t hipMemPoolDestroy(hipMemPool_t pool) { return destroy(pool); }
hipError_t hipMemPoolSetAttribute(hipMemPool_t /*pool*/, hipMemPoolAttr which, void* /*value*/) {
  if (fails()) return last_error;
  return which == hipMemPoolAttrReleaseThreshold ? hipSuccess : refuse(hipErrorInvalidValue);
}
hipError_t hipMallocFromPoolAsync(void** pointer, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  if (stream == nullptr && rocm_version() == 5) return refuse(hipErrorInvalidValue);
  *pointer = nullptr;
  if (controls().pools_are_empty) return hipSuccess;  // as some versions answer
  return pool->device == state_of(stream).device ? allocate(pointer, bytes) : refuse(hipErrorInvalidDevice);
}
// The memory lasts as long as this piece of work, which a graph may keep.
hipError_t hipFreeAsync(void* pointer, hipStream_t stream) {
  (void)enqueue(stream, [memory = std::shared_ptr<void>(pointer, release)] {});
  return fails() ? last_error : hipSuccess;
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  if (fails()) return last_error;
  if (std::memcmp(image, "\177ELF", 4) != 0) return refuse(hipErrorInvalidImage);
  *module = new ihipModule_t;
  return hipSuccess;
}
hipError_t hipModuleUnload(hipModule_t module) { return destroy(module); }
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  if (fails()) return last_error;
  *function = &(module->function = {module->device, name});
  return hipSuccess;
}
hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute which, hipFunction_t /*function*/) {
  if (fails()) return last_error;
  *value = which == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
  return hipSuccess;
}
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned groups, unsigned groups_y, unsigned groups_z,
                                 unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                                 hipStream_t stream, void** arguments, void** extra) {
  if (fails()) return last_error;
  if (function->device != current || state_of(stream).device != current) return refuse(hipErrorInvalidDevice);
  if (groups_y * groups_z * threads_y * threads_z != 1 || std::uint64_t{groups} * threads > UINT32_MAX ||
      shared_bytes > 65536 || extra != nullptr) {
    return refuse(hipErrorInvalidConfiguration);
  }
  Stream& state = state_of(stream);
  Work& work = state.capture && rocm_version() > 5 ? *state.capture : state.work;  // ROCm 5.2 ignores the capture
  work.emplace_back([] { ++milliseconds; });
  work.push_back(controls().silicon->prepare(
      {function->name, groups, static_cast<int>(threads), static_cast<int>(shared_bytes), arguments}));
  return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned /*flags*/) {
  if (fails()) return last_error;
  *stream = new ihipStream_t;
  return hipSuccess;
}
hipError_t hipStreamDestroy(hipStream_t stream) {
  controls().abandoned_streams += stream->state.work.empty() ? 0 : 1;
  return destroy(stream);
}
int hipGetStreamDeviceId(hipStream_t stream) { return state_of(stream).device; }
hipError_t hipStreamSynchronize(hipStream_t stream) {
  state_of(stream).capture_is_spoilt = state_of(stream).capture != nullptr;
  if (state_of(stream).capture || disturbs_a_capture()) return refuse(hipErrorStreamCaptureUnsupported);
  for (auto& work : std::exchange(state_of(stream).work, {})) std::exchange(work, nullptr)();
  return fails() ? last_error : hipSuccess;
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return hipSuccess;
}
hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  if (fails()) return last_error;
  *status = state_of(stream).capture ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
  return hipSuccess;
}
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  if (fails()) return last_error;
  stream->state.capture = std::make_unique<Work>();
  stream->state.captures_globally = mode == hipStreamCaptureModeGlobal;
  global_captures += stream->state.captures_globally ? 1 : 0;
  return hipSuccess;
}
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  global_captures -= stream->state.captures_globally ? 1 : 0;
  const std::unique_ptr<Work> work = std::move(stream->state.capture);
  if (std::exchange(stream->state.capture_is_spoilt, false)) return refuse(hipErrorStreamCaptureInvalidated);
  if (fails()) return last_error;
  *graph = new ihipGraph;
  (*graph)->work = *work;
  return hipSuccess;
}
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* runnable, hipGraph_t graph, unsigned long long /*flags*/) {
  if (fails()) return last_error;
  *runnable = new hipGraphExec;
  (*runnable)->work = graph->work;
  return hipSuccess;
}
hipError_t hipGraphLaunch(hipGraphExec_t runnable, hipStream_t stream) {
  if (fails()) return last_error;
  for (const auto& work : runnable->work) (void)enqueue(stream, work);
  return hipSuccess;
}
hipError_t hipGraphDestroy(hipGraph_t graph) { return destroy(graph); }
hipError_t hipGraphExecDestroy(hipGraphExec_t runnable) { return destroy(runnable); }

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned /*flags*/) {
  if (fails()) return last_error;
  *event = new ihipEvent_t;
  return hipSuccess;
}
hipError_t hipEventDestroy(hipEvent_t event) { return destroy(event); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  if (fails()) return last_error;
  return enqueue(stream, [event] { event->time = milliseconds; });
}
hipError_t hipEventElapsedTime(float* elapsed, hipEvent_t start, hipEvent_t end) {
  if (fails()) return last_error;
  if (start->time < 0 || end->time < 0) return refuse(hipErrorNotReady);
  *elapsed = end->time - start->time;
  return hipSuccess;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
