// HIP without an AMD GPU: our declarations against its headers, our text through hiprtc, and our host code on a mock.
#include <gmock/gmock.h>

#include "api/handles.hpp"
#include "check/compare.hpp"
#include "check/random.hpp"
#include "hip/mock.hpp"
#include "kernel/generate.hpp"
#include "loomfft_planning.hpp"
#include "print/printer.hpp"
#include "runtime/hip/compiler.hpp"
#include "runtime/hip/driver.hpp"
#include "runtime/typical.hpp"
#include "support/devices.hpp"
#include "support/draw_nufft.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

namespace hip = runtime::hip;
namespace streams = runtime::streams;
using Element = std::complex<float>;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// Pointers, integers and enumerations of one size are passed alike.
template <class... Ours, class... Theirs, class Result>
constexpr bool alike(int (* /*ours*/)(Ours...), Result (* /*theirs*/)(Theirs...)) {
  return sizeof(Result) == sizeof(int) && ((sizeof(Ours) == sizeof(Theirs)) && ...);  // NOLINT(*-sizeof-expression)
}

TEST(HipHeader, OurDeclarationsAreTheRealOnes) {
  using Ours = hip::Properties;
  using Theirs = mock::Properties;
  const auto same = [](auto ours, auto theirs) { EXPECT_EQ(static_cast<long>(ours), static_cast<long>(theirs)); };
  same(sizeof(Ours), sizeof(Theirs));
  same(offsetof(Ours, name), offsetof(Theirs, name));
  same(offsetof(Ours, memory_bytes), offsetof(Theirs, totalGlobalMem));
  same(offsetof(Ours, shared_per_block), offsetof(Theirs, sharedMemPerBlock));
  same(offsetof(Ours, max_threads), offsetof(Theirs, maxThreadsPerBlock));
  same(offsetof(Ours, max_blocks_along), offsetof(Theirs, maxGridSize));
  same(offsetof(Ours, multiprocessors), offsetof(Theirs, multiProcessorCount));
  same(offsetof(Ours, cache_bytes), offsetof(Theirs, l2CacheSize));
  same(offsetof(Ours, threads_per_multiprocessor), offsetof(Theirs, maxThreadsPerMultiProcessor));
  same(offsetof(Ours, architecture), offsetof(Theirs, gcnArchName));
  same(offsetof(Ours, integrated), offsetof(Theirs, integrated));
  same(offsetof(Ours, reaches_pageable_memory), offsetof(Theirs, pageableMemoryAccess));
  same(streams::out_of_memory, hipErrorOutOfMemory);
  same(streams::not_supported, hipErrorNotSupported);
  same(streams::non_blocking_stream, hipStreamNonBlocking);
  same(streams::relaxed_capture, hipStreamCaptureModeRelaxed);
  same(streams::pool_release_threshold, hipMemPoolAttrReleaseThreshold);
  same(streams::FunctionAttribute::max_threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  same(sizeof(streams::PoolProperties), sizeof(hipMemPoolProps));
  same(offsetof(streams::PoolProperties, device), offsetof(hipMemPoolProps, location.id));
  same(streams::PoolProperties().allocation_type, hipMemAllocationTypePinned);
  same(streams::PoolProperties().location_type, hipMemLocationTypeDevice);

  const hip::Driver& api = hip::driver();
  const auto bound = [](auto* ours, auto* theirs) {
    return alike(ours, theirs) && reinterpret_cast<void*>(ours) == reinterpret_cast<void*>(theirs);
  };
  EXPECT_TRUE(bound(api.memory_allocate, static_cast<hipError_t (*)(void**, size_t)>(hipMalloc)));
  EXPECT_TRUE(bound(api.pinned_allocate, static_cast<hipError_t (*)(void**, size_t, unsigned)>(hipHostMalloc)));
  EXPECT_TRUE(bound(api.pool_allocate,
                    static_cast<hipError_t (*)(void**, size_t, hipMemPool_t, hipStream_t)>(hipMallocFromPoolAsync)));
  EXPECT_THAT((std::array{bound(api.memory_free, hipFree),
                          bound(api.pinned_free, hipHostFree),
                          bound(api.memory_get_info, hipMemGetInfo),
                          bound(api.copy_to_device, hipMemcpyHtoDAsync),
                          bound(api.copy_to_host, hipMemcpyDtoHAsync),
                          bound(api.pool_create, hipMemPoolCreate),
                          bound(api.pool_destroy, hipMemPoolDestroy),
                          bound(api.pool_set_attribute, hipMemPoolSetAttribute),
                          bound(api.pool_free, hipFreeAsync),
                          bound(api.module_load, hipModuleLoadData),
                          bound(api.module_unload, hipModuleUnload),
                          bound(api.module_get_function, hipModuleGetFunction),
                          bound(api.function_get_attribute, hipFuncGetAttribute),
                          bound(api.launch, hipModuleLaunchKernel),
                          bound(api.stream_create, hipStreamCreateWithFlags),
                          bound(api.stream_destroy, hipStreamDestroy),
                          bound(api.stream_synchronize, hipStreamSynchronize),
                          bound(api.stream_is_capturing, hipStreamIsCapturing),
                          bound(api.stream_get_device, hipGetStreamDeviceId),
                          bound(api.exchange_capture_mode, hipThreadExchangeStreamCaptureMode),
                          bound(api.begin_capture, hipStreamBeginCapture),
                          bound(api.end_capture, hipStreamEndCapture),
                          bound(api.graph_instantiate, hipGraphInstantiateWithFlags),
                          bound(api.graph_launch, hipGraphLaunch),
                          bound(api.graph_destroy, hipGraphDestroy),
                          bound(api.graph_exec_destroy, hipGraphExecDestroy),
                          bound(api.event_create, hipEventCreateWithFlags),
                          bound(api.event_destroy, hipEventDestroy),
                          bound(api.event_record, hipEventRecord),
                          bound(api.event_elapsed, hipEventElapsedTime),
                          bound(api.get_last_error, hipGetLastError),
                          bound(api.get_device_count, hipGetDeviceCount),
                          bound(api.get_device, hipGetDevice),
                          bound(api.set_device, hipSetDevice),
                          bound(api.get_address_range, hipMemGetAddressRange)}),
              ::testing::Each(true));
}

streams::Binary compiled(const std::string& source, const std::string& architecture) {
  return hip::compile(source, architecture, mock::rocm_version(), "");
}

TEST(Hiprtc, CompilesEveryKindOfKernelForTheWavefrontThatItWasMadeFor) {
  const std::vector<std::vector<std::int64_t>> shapes{{7}, {60}, {256}, {1000}, {131}, {12, 10}};
  for (const std::string& architecture : mock::architectures()) {
    Limits limits = runtime::typical_limits(runtime::Vendor::amd, architecture);
    limits.subgroup = hip::wavefront_of(architecture);
    std::array<int, 2> kernels_by_shuffling{};
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      limits.longest_unshared = i < 3 ? 256 : 0;
      const auto precision = i % 2 == 0 ? loom::Precision::fp32 : loom::Precision::fp64;
      algebra::TableSet tables;
      const ir::Kernel kernel =
          kernel::generate(plan::make_plan(inner(batched(100000, shapes[i], precision)), limits), 0, tables);
      const std::string source = print::source(kernel, print::hip);
      ++kernels_by_shuffling.at(source.find("__shfl") != std::string::npos ? 1 : 0);
      const streams::Binary binary = compiled(source, architecture);
      // The metadata is MessagePack, in which a small number is one byte.
      EXPECT_TRUE(binary.image.find(fmt::format(".wavefront_size{:c}", limits.subgroup)) != std::string::npos)
          << architecture;
      EXPECT_TRUE(binary.image.find(architecture.substr(0, architecture.find(':'))) != std::string::npos);
      EXPECT_THAT(binary.log, ::testing::Not(HasSubstr("warning")));
    }
    EXPECT_THAT(kernels_by_shuffling, ::testing::Each(::testing::Ge(2))) << architecture;
  }
}

TEST(Hiprtc, CompilesChainsThatStreamPairsInAndOut) {
  const std::string architecture = mock::architectures().front();
  Limits limits = runtime::typical_limits(runtime::Vendor::amd, architecture);
  limits.subgroup = hip::wavefront_of(architecture);
  limits.chains_groups = limits.has_streaming = true;
  limits.cache_bytes = 64 << 20;
  for (const auto precision : {loom::Precision::fp32, loom::Precision::fp64}) {
    const plan::Plan plan = plan::make_plan(inner(batched(2000, {256, 256}, precision)), limits);
    algebra::TableSet tables;
    const std::string source = print::source(kernel::generate(plan, plan.kernels.size() - 1, tables), print::hip);
    EXPECT_THAT(source, ::testing::AllOf(HasSubstr("loom_load_streamed(&"), HasSubstr("loom_store_streamed(&")));
    EXPECT_THAT(compiled(source, architecture).log, ::testing::Not(HasSubstr("warning")));
  }
}

TEST(Hiprtc, CompilesTheKernelsOfNonUniformTransforms) {
  const std::string architecture = mock::architectures().front();
  Limits limits = runtime::typical_limits(runtime::Vendor::amd, architecture);
  limits.subgroup = hip::wavefront_of(architecture);
  for (const ir::Kernel& kernel : nufft_kernels({.limits = limits})) {
    EXPECT_THAT(compiled(print::source(kernel, print::hip), architecture).log, ::testing::Not(HasSubstr("warning")));
  }
}

TEST(Hiprtc, FusesNothingAndSaysWhatItRefuses) {
  // The function's assembly is not at hand, so the compiler's own arithmetic on constants tells: fused, this is not 0.
  const std::string source = R"(extern "C" __global__ void k(float* p) {
    float a = 1.000244140625f, b = -1.00048828125f;
    if (a * a + b != 0) asm volatile("fused");
  })";
  EXPECT_NO_THROW(compiled(source, "gfx90a"));
  EXPECT_THROW(compiled("#pragma clang fp contract(on)\n" + source, "gfx90a"), Error);
  EXPECT_THAT([] { compiled("nonsense", "gfx90a"); }, ::testing::ThrowsMessage<Error>(HasSubstr("nonsense")));
  EXPECT_THROW(compiled("", "gfx1"), Error);
}

// The mock's GPUs are played by the interpreter, which is given the IR of the plan that is about to run.
class Hip : public ::testing::Test, public mock::Silicon {
 protected:
  static constexpr std::int64_t length = 24;

  Hip() { mock::controls() = {.silicon = this}; }
  ~Hip() override {
    expect_nothing_left();
    EXPECT_EQ(hipSetDevice(0), hipSuccess);
  }

  void expect_nothing_left() const {
    EXPECT_EQ(mock::controls().objects, 0);
    EXPECT_EQ(mock::controls().abandoned_streams, 0);
    EXPECT_EQ(interpreter_.bytes_in_use(), 0);
    EXPECT_EQ(hipGetLastError(), hipSuccess);
  }

  void* allocate(std::int64_t bytes) override { return interpreter_.allocate(bytes); }
  void free(void* allocation) override { interpreter_.free(allocation); }
  void write(mock::Place to, const void* host, std::int64_t bytes) override {
    interpreter_.upload({to.allocation, to.offset}, host, bytes, nullptr);
  }

  std::function<void()> prepare(const mock::Launch& launch) override {
    const ir::Kernel& kernel = kernels_.at(launch.kernel);
    EXPECT_EQ(launch.threads, kernel.threads);
    EXPECT_EQ(launch.shared_bytes, kernel.shared_bytes());
    void** argument = launch.arguments;
    std::vector<runtime::Reach> buffers;
    for (const ir::Buffer& buffer : kernel.buffers) {
      if (buffer.space == ir::Space::shared) continue;
      const mock::Place place = mock::place_of(*static_cast<void**>(*argument++));
      buffers.push_back({"", {place.allocation, place.offset}});
    }
    std::vector<std::int64_t> scalars;
    for (const ir::Scalar& scalar : kernel.scalars) {
      const void* value = *argument++;
      scalars.push_back(scalar.type == ir::Type::i32 ? *static_cast<const std::int32_t*>(value)
                                                     : *static_cast<const std::int64_t*>(value));
    }
    return [loaded = interpreter_.compile(kernel), groups = launch.groups, buffers, scalars] {
      static_cast<const PretendKernel&>(*loaded).launch(groups, buffers, scalars);
    };
  }

  static runtime::Device& inside(const loom::Device& device) { return *api::device_behind(device.handle()); }

  loom::Plan plan_for(const loom::Device& device, const loom::Problem& problem, const plan::Choices& choices = {}) {
    const plan::Plan plan = plan::make_plan(inner(problem), inside(device).info().limits, choices);
    algebra::TableSet tables;
    for (std::size_t i = 0; i < plan.kernels.size(); ++i) {
      const ir::Kernel kernel = kernel::generate(plan, i, tables);
      kernels_[kernel.name] = kernel;
    }
    force(device, problem, choices);
    return {device, problem};
  }

  // In place, with two passes and scratch.
  loom::Plan two_passes(const loom::Device& device) {
    loom::Problem problem = batched(1, {length});
    problem.placement = loom::Placement::in_place;
    return plan_for(device, problem, {.methods = {{}, {{4}, {6}}}, .ends = {1, 2}});
  }

  static std::vector<Element> signal(int seed) { return check::random_input<float>(seed, length); }
  static bool is_spectrum(const std::vector<Element>& result, int seed) {
    const std::vector<Element> input = signal(seed);
    std::vector<check::Exact> expected(input.begin(), input.end());
    check::reference_dft(expected, {length}, {true}, false);
    return check::relative_error(result, expected) <= check::error_bound({length}, Precision::fp32);
  }

  static std::shared_ptr<ihipStream_t> new_stream() {
    hipStream_t stream = nullptr;
    EXPECT_EQ(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking), hipSuccess);
    return {stream, hipStreamDestroy};
  }

 private:
  PretendGpu interpreter_{{.tile_bytes = 65536, .subgroup = 64, .max_groups = INT32_MAX}};
  std::map<std::string, ir::Kernel> kernels_;
};

TEST_F(Hip, EachGpuTransformsWithItsOwnWavefrontAndTheCallersStaysCurrent) {
  EXPECT_EQ(loom::Device("hip").name(), "hip:1");
  for (const int ordinal : {0, 1}) {
    ASSERT_EQ(hipSetDevice(1 - ordinal), hipSuccess);
    EXPECT_EQ(loom::Device::wrap_hip().name(), fmt::format("hip:{}", 1 - ordinal));
    const loom::Device gpu = loom::Device::wrap_hip(ordinal);
    EXPECT_EQ(gpu.description(),
              fmt::format("Mock, {}, HIP {}.3", mock::architectures()[ordinal], mock::rocm_version()));
    EXPECT_EQ(gpu.info().subgroup_size, ordinal == 0 ? 64 : 32);
    EXPECT_LT(inside(gpu).info().limits.max_groups * gpu.info().max_threads, std::int64_t{1} << 32);
    const loom::Problem reversed{.axes = {{2, -200, 70, loom::AxisKind::batch}, {60, -2, 1}},
                                 .precision = loom::Precision::fp64};
    for (const loom::Problem& problem : {batched(3, {512}), reversed}) {
      plan_for(gpu, problem);
      EXPECT_EQ(failure_of(gpu, check::Trial{.problem = problem, .batch_count = 5}), "");
    }
    int current = -1;
    ASSERT_EQ(hipGetDevice(&current), hipSuccess);
    EXPECT_EQ(current, 1 - ordinal);
  }
  EXPECT_THAT(error_of([] { loom::Device::wrap_hip(2); }), StartsWith("no_device: ordinal is 2"));
}

TEST_F(Hip, ScratchLastsUntilItsStreamIsDoneWithIt) {
  const loom::Device gpu("hip:0");
  const loom::Plan plan = two_passes(gpu);
  const std::array streams{new_stream(), new_stream()};
  std::array data{loom::Buffer<Element>(gpu, signal(0)), loom::Buffer<Element>(gpu, signal(1))};
  for (const int i : {0, 1}) plan.execute(data.at(i), data.at(i), streams.at(i).get());
  // The default stream waits for neither. Under ROCm 5 the launches did, to free their scratch.
  EXPECT_EQ(data[0].to_vector() == signal(0), mock::rocm_version() > 5);
  for (const int i : {1, 0}) EXPECT_TRUE(is_spectrum(data.at(i).to_vector(streams.at(i).get()), i));
}

TEST_F(Hip, AnExportHoldsTheCodeObjects) {
  const loom::Device device("hip");
  const loom::Plan plan = two_passes(device);
  EXPECT_EQ(loom::import_kernels(device, loom::export_kernels(device)), 2);
  const std::vector<std::byte> bytes = loom::export_plan(plan);
  EXPECT_THAT(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()), HasSubstr("\177ELF"));
  EXPECT_TRUE(loom::info_of(loom::import_plan(device, bytes)).is_restored);
}

TEST_F(Hip, PlanningAndAFirstLaunchWorkInsideACapture) {
  if (mock::rocm_version() == 5) GTEST_SKIP() << "it captures no kernels";
  const loom::Device gpu("hip:0");
  const auto stream = new_stream();
  loom::Buffer<Element> data(gpu, length);
  ASSERT_EQ(hipStreamBeginCapture(stream.get(), hipStreamCaptureModeGlobal), hipSuccess);
  const loom::Plan plan = two_passes(gpu);
  plan.execute(data, data, stream.get());
  hipGraph_t graph = nullptr;
  hipGraphExec_t runnable = nullptr;
  ASSERT_EQ(hipStreamEndCapture(stream.get(), &graph), hipSuccess);
  ASSERT_EQ(hipGraphInstantiateWithFlags(&runnable, graph, 0), hipSuccess);
  for (const int seed : {0, 1}) {
    data.upload(signal(seed));
    ASSERT_EQ(hipGraphLaunch(runnable, stream.get()), hipSuccess);
    EXPECT_TRUE(is_spectrum(data.to_vector(stream.get()), seed));
  }
  EXPECT_EQ(hipGraphExecDestroy(runnable), hipSuccess);
  EXPECT_EQ(hipGraphDestroy(graph), hipSuccess);
}

TEST_F(Hip, WhatACaptureCannotHoldIsRefusedAndLeavesItValid) {
  mock::controls().has_pools = false;
  const loom::Device gpu("hip:0");
  const loom::Plan plan = two_passes(gpu);
  const auto stream = new_stream();
  loom::Buffer<Element> data(gpu, length);
  ASSERT_EQ(hipStreamBeginCapture(stream.get(), hipStreamCaptureModeGlobal), hipSuccess);
  EXPECT_THAT(
      error_of([&] { plan.execute(data, data, stream.get()); }),
      StartsWith(mock::rocm_version() == 5 ? "unsupported: queue is capturing" : "unsupported: scratch is null"));
  EXPECT_THAT((std::array{error_of([&] { data.upload(signal(0), 0, stream.get()); }),
                          error_of([&] { (void)data.to_vector(stream.get()); }),
                          error_of([&] { gpu.synchronize(stream.get()); })}),
              ::testing::Each(StartsWith("invalid_argument: queue is capturing")));
  hipGraph_t graph = nullptr;
  ASSERT_EQ(hipStreamEndCapture(stream.get(), &graph), hipSuccess);
  EXPECT_EQ(hipGraphDestroy(graph), hipSuccess);
}

TEST_F(Hip, WithoutPoolsALaunchStillGetsScratchAndCanBeTimed) {
  mock::controls().has_pools = false;
  const loom::Device gpu("hip:0");
  const loom::Plan plan = two_passes(gpu);
  loom::Buffer<Element> data(gpu, signal(0));
  const loom::Buffer<Element> scratch(gpu, length);
  EXPECT_FALSE(inside(gpu).info().limits.chains_groups);
  const auto launch = [&](void* queue) {
    plan.launch({.input = data.handle(),
                 .output = data.handle(),
                 .scratch = scratch.handle(),
                 .scratch_bytes = scratch.size_bytes(),
                 .queue = queue});
  };
  plan.execute(data, data);
  EXPECT_TRUE(is_spectrum(data.to_vector(), 0));
  EXPECT_THAT(inside(gpu).time(launch, 3), ::testing::ElementsAre(2e-3, 2e-3, 2e-3));
}

TEST_F(Hip, PointersAndStreamsThatWouldFaultAreRefused) {
  const loom::Device gpu("hip:1");
  const loom::Plan plan = two_passes(gpu);
  const auto refusal = [&](void* data, std::uint64_t offset, void* queue = nullptr) {
    return error_of([&] {
      plan.launch({.input = data, .input_offset = offset, .output = data, .output_offset = offset, .queue = queue});
    });
  };
  const loom::Buffer<Element> data(gpu, signal(0));
  EXPECT_THAT(refusal(data.handle(), 8), HasSubstr("needs bytes 8 to 200 of an allocation that has 192"));
  EXPECT_THAT(refusal(data.handle(), 4), HasSubstr("aligned to 8 bytes"));
  EXPECT_THAT(refusal(signal(0).data(), 0), HasSubstr("is not memory that hip:1 can reach"));
  EXPECT_THAT(refusal(data.handle(), 0, new_stream().get()), HasSubstr("is not a stream of hip:1"));
  EXPECT_THAT(error_of([&] { loom::Buffer<char>(gpu, 2 * gpu.memory_bytes()); }), StartsWith("out_of_memory: hip:1"));
  if (mock::rocm_version() > 5) {
    mock::controls().pools_are_empty = true;
    EXPECT_THAT(refusal(data.handle(), 0), StartsWith("out_of_memory: hip:1"));
    mock::controls().pools_are_empty = false;
  }
  EXPECT_EQ(refusal(data.handle(), 0), "no error");
  EXPECT_TRUE(is_spectrum(data.to_vector(), 0));
}

TEST_F(Hip, WhicheverCallFailsTheCallerIsToldNothingLeaksAndARetryIsRight) {
  mock::Controls& controls = mock::controls();
  for (controls.failing_call = 0; controls.calls >= controls.failing_call && !HasFailure(); ++controls.failing_call) {
    SCOPED_TRACE(controls.failing_call);
    controls.calls = 0;
    controls.release_has_failed = false;
    int errors = 0;
    const auto persist = [&](const std::function<void()>& step) {
      try {
        step();
      } catch (const std::exception& error) {
        ++errors;
        EXPECT_THAT(error.what(), ::testing::ContainsRegex("HIP|hip:1"));
        EXPECT_EQ(hipGetLastError(), hipSuccess);
        step();
      }
    };
    {
      std::optional<loom::Device> gpu;
      std::optional<loom::Plan> plan;
      std::optional<loom::Buffer<Element>> data;
      std::optional<loom::Buffer<Element>> scratch;
      persist([&] { gpu.emplace("hip:1"); });
      persist([&] { plan = two_passes(*gpu); });
      persist([&] { data.emplace(*gpu, signal(0)); });
      persist([&] { scratch.emplace(*gpu, length); });
      persist([&] { inside(*gpu).free_on_host(inside(*gpu).allocate_on_host(8)); });
      const auto launch = [&](void* queue) {
        plan->launch({.input = data->handle(),
                      .output = data->handle(),
                      .scratch = scratch->handle(),
                      .scratch_bytes = scratch->size_bytes(),
                      .queue = queue});
      };
      persist([&] { EXPECT_THAT(inside(*gpu).time(launch, 1), ::testing::ElementsAre(2e-3)); });
      persist([&] {
        data->upload(signal(1));
        plan->execute(*data, *data);
        EXPECT_TRUE(is_spectrum(data->to_vector(), 1));
      });
    }
    // A destructor cannot tell.
    if (!controls.release_has_failed) {
      EXPECT_EQ(errors, controls.calls > controls.failing_call ? 1 : 0);
    }
    expect_nothing_left();
  }
  EXPECT_GT(controls.failing_call, 50);
}

TEST_F(Hip, WhicheverCallOfACompilerFailsNoImageIsReturned) {
  std::string why;
  const streams::Compiler compiler(*runtime::Library::load({hip::driver().library}, why), "mockrtc", "mock");
  const auto compile = [&] { return compiler.compile("", "", {}, "Code").image; };
  EXPECT_EQ(compile(), "text");
  mock::Controls& controls = mock::controls();
  const int calls = controls.calls;
  for (controls.failing_call = 0; controls.failing_call < calls; ++controls.failing_call) {
    controls.calls = 0;
    EXPECT_THAT(compile, ::testing::Throws<Error>(::testing::Property(&Error::status, Status::out_of_memory)));
  }
}

TEST(HipDeathTest, AMissingRuntimeOrCompilerSaysWhatToInstall) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a new process, which has loaded nothing
  const auto without = [](const char* variable) {
    setenv(variable, "/nonexistent.so", 1);
    fmt::print(stderr, "{}\n", error_of([] { loom::Plan(loom::Device("hip"), {8}); }));
    std::exit(loom::Device().name().starts_with("hip") ? 1 : 0);  // nor is it the default
  };
  EXPECT_EXIT(without("LOOMFFT_HIP"), ::testing::ExitedWithCode(0), "no_device: there is no HIP runtime .*install");
  EXPECT_EXIT(without("LOOMFFT_HIPRTC"), ::testing::ExitedWithCode(0), "no_device: there is no hiprtc.*install");
}

}  // namespace
}  // namespace loomfft::test
