// Streams, graphs, contexts and pointers, as a CUDA program has them. It is built where the toolkit is.
#include <cuda.h>
#include <dlfcn.h>
#include <gmock/gmock.h>

#include "check/compare.hpp"
#include "check/random.hpp"
#include "core/numbers.hpp"
#include "loomfft_convolution.hpp"
#include "runtime/cuda/driver.hpp"
#include "support/devices.hpp"

namespace loomfft::test {
namespace {

namespace cuda = runtime::cuda;
using Element = std::complex<float>;
using Elements = std::vector<Element>;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(CudaHeader, OurConstantsAreTheToolkits) {
  using enum cuda::DeviceAttribute;
  const auto same = [](auto ours, auto theirs) { EXPECT_EQ(static_cast<long>(ours), static_cast<long>(theirs)); };
  same(max_threads_per_block, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  same(max_grid_x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  same(warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  same(clock_khz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
  same(multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  same(memory_clock_khz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  same(memory_bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  same(cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  same(max_threads_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  same(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  same(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  same(shared_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  same(registers_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  same(fp32_per_fp64, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
  same(reaches_pageable_memory, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
  same(shared_per_block_opt_in, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  same(max_blocks_per_multiprocessor, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
  same(reserved_shared_per_block, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  same(has_memory_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
  same(cuda::FunctionAttribute::max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  same(cuda::FunctionAttribute::max_dynamic_shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  same(cuda::FunctionAttribute::ptx_architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION);
  same(cuda::LaunchAttribute().id, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
  same(sizeof(cuda::LaunchAttribute), sizeof(CUlaunchAttribute));
  same(offsetof(cuda::LaunchAttribute, value), offsetof(CUlaunchAttribute, value));
  same(sizeof(cuda::LaunchConfig), sizeof(CUlaunchConfig));
  same(offsetof(cuda::LaunchConfig, shared_bytes), offsetof(CUlaunchConfig, sharedMemBytes));
  same(offsetof(cuda::LaunchConfig, stream), offsetof(CUlaunchConfig, hStream));
  same(offsetof(cuda::LaunchConfig, attribute_count), offsetof(CUlaunchConfig, numAttrs));
  same(cuda::PointerAttribute::memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
  same(cuda::PointerAttribute::range_start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
  same(cuda::PointerAttribute::range_size, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
  same(runtime::streams::out_of_memory, CUDA_ERROR_OUT_OF_MEMORY);
  same(runtime::streams::not_supported, CUDA_ERROR_NOT_SUPPORTED);
  same(runtime::streams::non_blocking_stream, CU_STREAM_NON_BLOCKING);
  same(runtime::streams::relaxed_capture, CU_STREAM_CAPTURE_MODE_RELAXED);
  same(runtime::streams::pool_release_threshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
  same(sizeof(runtime::streams::PoolProperties), sizeof(CUmemPoolProps));
  same(offsetof(runtime::streams::PoolProperties, device), offsetof(CUmemPoolProps, location.id));
  same(runtime::streams::PoolProperties().allocation_type, CU_MEM_ALLOCATION_TYPE_PINNED);
  same(runtime::streams::PoolProperties().location_type, CU_MEM_LOCATION_TYPE_DEVICE);
}

class Cuda : public ::testing::Test {
 protected:
  void SetUp() override {
    gpu = cuda_gpu();
    if (!gpu) GTEST_SKIP() << "no NVIDIA GPU";
    ASSERT_EQ(api().context_push(gpu->context()), 0);
  }
  void TearDown() override {
    cuda::Handle context = nullptr;
    if (gpu) api().context_pop(&context);
  }

  static const cuda::Driver& api() { return cuda::driver(); }

  template <class... Arguments>
  static int call(const char* name, Arguments... arguments) {
    return reinterpret_cast<int (*)(Arguments...)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name))(arguments...);
  }

  static cuda::Handle current_context() {
    cuda::Handle context = nullptr;
    api().context_get_current(&context);
    return context;
  }

  static cuda::Owned new_stream() {
    cuda::Handle stream = nullptr;
    cuda::check(api().stream_create(&stream, runtime::streams::non_blocking_stream), "making a stream");
    return api().own(current_context(), stream, api().stream_destroy);
  }

  // Runs on the default stream, after a check against the reference.
  [[nodiscard]] Elements spectrum(const loom::Problem& problem, const loom::Buffer<Element>& input) const {
    EXPECT_EQ(failure_of(*gpu, problem), "");
    loom::Buffer<Element> output(*gpu, input.size());
    loom::Plan(*gpu, problem).execute(input, output);
    return output.to_vector();
  }

  std::optional<loom::Device> gpu;
};

TEST_F(Cuda, OnePlanWithScratchRunsOnTwoStreamsAtOnce) {
  const loom::Problem problem = batched(16, {65537});
  const loom::Plan plan(*gpu, problem);
  ASSERT_GT(plan.scratch_bytes(), 0);
  const std::array streams{new_stream(), new_stream()};
  std::vector<loom::Buffer<Element>> inputs;
  std::vector<loom::Buffer<Element>> outputs;
  for (int i = 0; i < 2; ++i) {
    inputs.emplace_back(*gpu, check::random_input<float>(i, 16 * 65537));
    outputs.emplace_back(*gpu, 16 * 65537);
  }
  for (int i = 0; i < 200; ++i) plan.execute(inputs[i % 2], outputs[i % 2], streams[i % 2].get());
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(outputs[i].to_vector(streams[i].get()) == spectrum(problem, inputs[i]));
}

// Each kernel gets only a part of the device, and the launches of one plan overlap.
TEST_F(Cuda, ChainsOnSeveralStreamsShareNoCountersAndNeverDeadlock) {
  constexpr std::int64_t items = 256;
  constexpr std::size_t count = 4;
  for (const std::vector<std::int64_t>& shape : {std::vector<std::int64_t>{256, 256}, {65537}}) {
    const loom::Problem problem = batched(items, shape);
    const loom::Plan plan(*gpu, problem);
    ASSERT_THAT(plan.explain(), HasSubstr("chained through the cache"));
    std::vector<cuda::Owned> streams;
    std::vector<loom::Buffer<Element>> inputs;
    std::vector<loom::Buffer<Element>> outputs;
    for (std::size_t i = 0; i < count; ++i) {
      streams.push_back(new_stream());
      inputs.emplace_back(*gpu, check::random_input<float>(i, items * product(shape)));
      outputs.emplace_back(*gpu, items * product(shape));
    }
    for (std::size_t i = 0; i < 50 * count; ++i) {
      plan.execute(inputs[i % count], outputs[i % count], streams[i % count].get());
    }
    EXPECT_EQ(failure_of(*gpu, problem), "");
    loom::Buffer<Element> alone(*gpu, items * product(shape));
    for (std::size_t i = 0; i < count; ++i) {
      plan.execute(inputs[i], alone);
      EXPECT_TRUE(outputs[i].to_vector(streams[i].get()) == alone.to_vector());
    }
  }
}

TEST_F(Cuda, AFirstLaunchAndEvenPlanningWorkInsideACapture) {
  for (const std::int64_t length : {131, 40009}) {  // the second borrows scratch
    const loom::Problem problem = batched(3, {length});
    loom::Buffer<Element> input(*gpu, 3 * length);
    loom::Buffer<Element> output(*gpu, 3 * length);
    const cuda::Owned stream = new_stream();
    ASSERT_EQ(api().begin_capture(stream.get(), CU_STREAM_CAPTURE_MODE_GLOBAL), 0);
    const loom::Plan plan(*gpu, problem);
    plan.execute(input, output, stream.get());
    EXPECT_THAT(error_of([&] { gpu->synchronize(stream.get()); }), StartsWith("invalid_argument: queue is capturing"));
    cuda::Handle graph = nullptr;
    cuda::Handle runnable = nullptr;
    ASSERT_EQ(api().end_capture(stream.get(), &graph), 0);
    ASSERT_EQ(api().graph_instantiate(&runnable, graph, 0), 0);
    for (int seed = 0; seed < 2; ++seed) {
      input.upload(check::random_input<float>(seed, 3 * length));
      ASSERT_EQ(api().graph_launch(runnable, stream.get()), 0);
      const Elements result = output.to_vector(stream.get());
      EXPECT_TRUE(result == spectrum(problem, input));
    }
    api().graph_exec_destroy(runnable);
    api().graph_destroy(graph);
  }
}

// Kernels may start before the one before them has ended. Here each step reads what the last one wrote and overwrites
// what that read, and any step that is lost or early spoils the result.
TEST_F(Cuda, ShortKernelsStayInOrderWithCopiesAndOtherStreams) {
  constexpr std::int64_t size = 48 * 40 * 36;
  loom::Problem problem = batched(1, {48, 40, 36});
  problem.scaling = loom::Scaling::ortho;
  const loom::Plan plan(*gpu, problem);
  const Elements start = check::random_input<float>(1, size);
  loom::Buffer<Element> a(*gpu, size);
  loom::Buffer<Element> b(*gpu, size);
  const std::array streams{new_stream(), new_stream()};
  cuda::Handle event = nullptr;
  ASSERT_EQ(api().event_create(&event, CU_EVENT_DISABLE_TIMING), 0);
  const cuda::Owned owned_event = api().own(current_context(), event, api().event_destroy);
  const auto hand_over = [&](int from) {
    EXPECT_EQ(api().event_record(event, streams.at(from).get()), 0);
    EXPECT_EQ(call("cuStreamWaitEvent", streams.at(1 - from).get(), event, 0U), 0);
  };
  // Four transforms are the identity.
  const auto work = [&] {
    for (int round = 0; round < 20; ++round) {
      plan.execute(a, b, streams[0].get());
      plan.execute(b, a, streams[0].get());
      hand_over(0);
      plan.execute(a, b, streams[1].get());
      hand_over(1);
      plan.execute(b, a, streams[0].get());
      plan.execute(a, b, streams[0].get());
      EXPECT_EQ(call("cuMemcpyDtoDAsync_v2", a.handle(), b.handle(), size * sizeof(Element), streams[0].get()), 0);
    }
  };
  const auto expect_start = [&] {
    EXPECT_LT(
        check::relative_error(a.to_vector(streams[0].get()), std::vector<check::Exact>(start.begin(), start.end())),
        1e-4);
  };
  a.upload(start);
  work();
  expect_start();

  cuda::Handle graph = nullptr;
  cuda::Handle runnable = nullptr;
  ASSERT_EQ(api().begin_capture(streams[0].get(), CU_STREAM_CAPTURE_MODE_GLOBAL), 0);
  work();
  ASSERT_EQ(api().end_capture(streams[0].get(), &graph), 0);
  ASSERT_EQ(api().graph_instantiate(&runnable, graph, 0), 0);
  ASSERT_EQ(api().graph_launch(runnable, streams[0].get()), 0);
  expect_start();
  api().graph_exec_destroy(runnable);
  api().graph_destroy(graph);
}

TEST_F(Cuda, AGraphReplacesAFilterEachTimeThatItRuns) {
  for (const std::int64_t length : {1000, 300000}) {
    const Elements signal = check::random_input<float>(1, length);
    const loom::Buffer<Element> input(*gpu, signal);
    loom::Buffer<Element> filter(*gpu, length);
    loom::Buffer<Element> output(*gpu, length);
    const cuda::Owned stream = new_stream();
    ASSERT_EQ(api().begin_capture(stream.get(), CU_STREAM_CAPTURE_MODE_GLOBAL), 0);
    loom::Convolution convolution(*gpu, loom::ConvolutionProblem::complex({length}, {length}, loom::Mode::causal));
    convolution.set_filter(filter, stream.get());
    convolution.execute(input, output, stream.get());
    cuda::Handle graph = nullptr;
    cuda::Handle runnable = nullptr;
    ASSERT_EQ(api().end_capture(stream.get(), &graph), 0);
    ASSERT_EQ(api().graph_instantiate(&runnable, graph, 0), 0);
    for (const std::int64_t delay : {3, 700}) {
      Elements impulse(length);
      impulse[delay] = 1;
      filter.upload(impulse);
      ASSERT_EQ(api().graph_launch(runnable, stream.get()), 0);
      std::vector<check::Exact> delayed(delay);
      delayed.insert(delayed.end(), signal.begin(), signal.end() - delay);
      EXPECT_LT(check::relative_error(output.to_vector(stream.get()), delayed), 2e-6);
    }
    api().graph_exec_destroy(runnable);
    api().graph_destroy(graph);
  }
}

TEST_F(Cuda, AGraphRunsANonUniformTransformOnNewStrengths) {
  loom::Nufft nufft(*gpu, {.modes = {3}});
  const cuda::Owned stream = new_stream();
  nufft.set_points(loom::Points::of(loom::Buffer(*gpu, std::vector{1.0F})), {}, stream.get());
  loom::Buffer<Element> strength(*gpu, 1);
  loom::Buffer<Element> modes(*gpu, 3);
  ASSERT_EQ(api().begin_capture(stream.get(), CU_STREAM_CAPTURE_MODE_GLOBAL), 0);
  nufft.execute(strength, modes, {.queue = stream.get()});
  cuda::Handle graph = nullptr;
  cuda::Handle runnable = nullptr;
  ASSERT_EQ(api().end_capture(stream.get(), &graph), 0);
  ASSERT_EQ(api().graph_instantiate(&runnable, graph, 0), 0);
  for (const float size : {2.0F, 3.0F}) {
    strength.upload(Elements{size});
    ASSERT_EQ(api().graph_launch(runnable, stream.get()), 0);
    EXPECT_LT(std::abs(modes.to_vector(stream.get())[2] - std::polar(size, 1.0F)), 1e-5);
  }
  api().graph_exec_destroy(runnable);
  api().graph_destroy(graph);
}

TEST_F(Cuda, EachContextHasItsOwnKernelsAndTheCallersStaysCurrent) {
  int ordinal = 0;
  cuda::Handle own = nullptr;
  ASSERT_EQ(api().context_get_device(&ordinal), 0);
  ASSERT_EQ(call("cuCtxCreate_v2", &own, 0U, ordinal), 0);
  {
    const loom::Device wrapped = loom::Device::wrap_cuda();
    EXPECT_EQ(wrapped.context(), own);
    for (const loom::Device& device : {*gpu, wrapped, *gpu}) {
      EXPECT_EQ(failure_of(device, batched(2, {40009})), "");
      EXPECT_EQ(current_context(), own);
    }
  }
  ASSERT_EQ(call("cuCtxDestroy_v2", own), 0);
  EXPECT_EQ(failure_of(*gpu, batched(2, {40009})), "");
}

TEST_F(Cuda, PointersThatWouldEndTheContextAreRefused) {
  const loom::Plan plan(*gpu, {1 << 20});
  const loom::Buffer<Element> whole(*gpu, (1 << 20) + 1);
  const loom::Buffer<Element> half(*gpu, 1 << 19);
  const auto writing = [&](void* output, std::uint64_t offset) {
    return error_of([&] { plan.launch({.input = whole.handle(), .output = output, .output_offset = offset}); });
  };
  EXPECT_THAT(writing(half.handle(), 0), StartsWith("invalid_argument: output "));
  const loom::Buffer<Element> other(*gpu, (1 << 20) + 1);
  EXPECT_THAT(writing(other.handle(), 16), HasSubstr("needs bytes 16 to 8388624 of an allocation that has 8388616"));
  EXPECT_THAT(writing(other.handle(), 4), HasSubstr("aligned to 8 bytes"));
  EXPECT_EQ(writing(other.handle(), 8), "no error");

  int reaches_host = 0;
  api().device_get_attribute(&reaches_host, cuda::DeviceAttribute::reaches_pageable_memory, 0);
  Elements host(1 << 20);
  EXPECT_THAT(writing(host.data(), 0), HasSubstr(reaches_host != 0 ? "no error" : "is not memory that cuda:"));
  gpu->synchronize();
}

TEST_F(Cuda, LackOfMemoryIsAStatusAndTheDeviceStaysUsable) {
  EXPECT_THAT(error_of([&] { loom::Buffer<char>(*gpu, 2 * gpu->memory_bytes()); }), StartsWith("out_of_memory: cuda:"));
  // The array fits, but its scratch does not.
  loom::Problem problem = batched(static_cast<std::int64_t>(gpu->memory_bytes() * 0.55) >> 23, {1 << 20});
  problem.placement = loom::Placement::in_place;
  loom::Buffer<Element> array(*gpu, problem.axes[0].extent << 20);
  EXPECT_THAT(error_of([&] { loom::Plan(*gpu, problem).execute(array, array); }), StartsWith("out_of_memory: cuda:"));
  EXPECT_EQ(failure_of(*gpu, batched(2, {1000})), "");
}

TEST_F(Cuda, PlansThatComeAndGoKeepItsMemoryFlat) {
  std::array<std::size_t, 2> available{};
  for (int i = 0; i < 300; ++i) {
    // The stride of an axis of one element makes a new plan, with the same kernel.
    const loom::Plan plan(*gpu, loom::Problem{{{1, i, i, loom::AxisKind::dft}, {14009, 1, 1}}});
    std::size_t total = 0;
    api().memory_get_info(&available.at(i / 150), &total);
  }
  EXPECT_LE(available[0], available[1] + (4 << 20));
}

}  // namespace
}  // namespace loomfft::test
