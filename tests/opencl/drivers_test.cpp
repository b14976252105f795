// Drivers that differ: missing ones, stingy ones, those with shuffles, and Oclgrind. To play the stingy ones, this
// program defines a few of OpenCL's functions itself, which the library then finds before the loader's.
#include <dlfcn.h>

#include <cstring>
#include <fstream>

#include "ir/builder.hpp"
#include "opencl/fixture.hpp"
#include "runtime/opencl/kernel.hpp"

namespace {

struct Faults {
  std::size_t allowed_threads = 0;
  std::size_t subgroup_size = 0;
  cl_int launch_result = CL_SUCCESS;
  bool writes_whole_buffers = false;
  cl_device_fp_config embedded_fp32 = 0;
} faults;

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info which, size_t size, void* value, size_t* written) {
  const auto answer = [&](const auto& given) {
    if (value != nullptr) std::memcpy(value, &given, sizeof given);
    if (written != nullptr) *written = sizeof given;
    return CL_SUCCESS;
  };
  if (faults.embedded_fp32 != 0) {
    if (which == CL_DEVICE_PROFILE) return answer("EMBEDDED_PROFILE");
    if (which == CL_DEVICE_EXTENSIONS) return answer("cles_khr_int64");
    if (which == CL_DEVICE_SINGLE_FP_CONFIG) return answer(faults.embedded_fp32);
  }
  return real(clGetDeviceInfo, __func__)(device, which, size, value, written);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint which, size_t size, void* value,
                                size_t* written) {
  const cl_int result = real(clGetKernelWorkGroupInfo, __func__)(kernel, device, which, size, value, written);
  if (which == CL_KERNEL_WORK_GROUP_SIZE && faults.allowed_threads > 0) {
    *static_cast<size_t*>(value) = faults.allowed_threads;
  }
  return result;
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint which, size_t input_size,
                               const void* input, size_t size, void* value, size_t* written) {
  if (faults.subgroup_size == 0) {
    return real(clGetKernelSubGroupInfo, __func__)(kernel, device, which, input_size, input, size, value, written);
  }
  constexpr cl_uint count = 0x2034;
  const size_t threads = *static_cast<const size_t*>(input);
  *static_cast<size_t*>(value) = which == count ? (threads - 1) / faults.subgroup_size + 1 : faults.subgroup_size;
  return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_list,
                              cl_event* event) {
  if (faults.launch_result != CL_SUCCESS) return faults.launch_result;
  return real(clEnqueueNDRangeKernel, __func__)(queue, kernel, rank, offset, global, local, waits, wait_list, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void* host, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  const auto write = real(clEnqueueWriteBuffer, __func__);
  if (!faults.writes_whole_buffers) return write(queue, buffer, blocking, offset, size, host, waits, wait_list, event);
  std::vector<char> whole(loomfft::runtime::opencl::query<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE));
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, whole.size(), whole.data(), waits, wait_list, nullptr);
  std::memcpy(&whole.at(offset), host, size);
  return write(queue, buffer, CL_TRUE, 0, whole.size(), whole.data(), 0, nullptr, event);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace loomfft::test {
namespace {

namespace opencl = runtime::opencl;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class OpenclDriver : public Opencl {
 protected:
  void TearDown() override { faults = {}; }

  // With caches of its own.
  static loom::Device fresh_gpu() { return loom::Device::wrap_opencl(gpu().info().queue); }

  // A kernel `k` of one buffer of pairs, whose body is written out.
  static std::shared_ptr<const runtime::Kernel> load(int threads, std::string_view body) {
    return inside(gpu()).load({.name = "k", .threads = threads, .buffers = {{"data", ir::Type::f32x2}}},
                              fmt::format("__kernel __attribute__((reqd_work_group_size({}, 1, 1)))\n"
                                          "void k(__global float2* data, long origin) {{\n"
                                          "  const int t = get_local_id(0);\n  {}\n}}\n",
                                          threads, body));
  }

  static Elements run(const runtime::Kernel& kernel, std::int64_t size) {
    const loom::Buffer<Element> data(gpu(), Elements(size));
    const std::array<runtime::Reach, 1> buffers{{{"data", {data.handle()}, 0, 8 * size, 8}}};
    inside(gpu()).submit({}, [&](runtime::Commands& commands) { commands.run(kernel, 1, buffers, {}); });
    return data.to_vector();
  }
};

TEST(OpenclDeathTest, AMissingLoaderOrDriverSaysWhatToInstallAndTheCpuStillWorks) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a new process, which has loaded nothing
  const auto open_with = [](const char* variable, const char* value) {
    unsetenv("OCL_ICD_FILENAMES");
    setenv(variable, value, 1);
    fmt::print(stderr, "{}\n", error_of([] { loom::Device("opencl"); }));
    std::exit(failure_of(loom::Device("cpu"), batched(2, {12})).empty() ? 0 : 1);
  };
  EXPECT_EXIT(open_with("LOOMFFT_OPENCL", "/nonexistent/libOpenCL.so"), ::testing::ExitedWithCode(0),
              "no_device: there is no OpenCL loader .*install");
  EXPECT_EXIT(open_with("OCL_ICD_VENDORS", "/nonexistent"), ::testing::ExitedWithCode(0),
              "no_device: the OpenCL loader finds no device: install");
}

TEST(OpenclProgram, NvidiasCompilerIsToldHowManyRegistersLetTheGroupsFit) {
  const opencl::Hardware h100{.has_nvidia_compiler = true, .limits = large_gpu()};
  for (const auto& [threads, groups, registers] :
       {std::array{1024, 1, 64}, {256, 3, 80}, {32, 1, 255}, {416, 1, 128}}) {
    const opencl::Program program = opencl::program_for(h100, {.threads = threads, .resident_groups = groups}, "");
    EXPECT_THAT(program.options, ::testing::EndsWith(fmt::format(" -cl-nv-maxrregcount={}", registers)));
    EXPECT_EQ(program.text.starts_with("#define reqd_work_group_size"), groups > 1);
  }
}

TEST_F(OpenclDriver, TheLargestWorkGroupRunsWithAllItsSharedMemory) {
  const Limits& limits = inside(gpu()).info().limits;
  const int threads = limits.max_threads;
  const auto kernel = load(threads, fmt::format("__local float2 tile[{0}];\n"
                                                "  tile[{0} - 1 - t] = (float2)(t, 1);\n"
                                                "  barrier(CLK_LOCAL_MEM_FENCE);\n"
                                                "  data[t] = tile[{0} - {1} + t];",
                                                limits.tile_bytes / 8, threads));
  ASSERT_GE(kernel->allowed_threads(), threads);
  const Elements result = run(*kernel, threads);
  for (int t = 0; t < threads; ++t) ASSERT_EQ(result[t], Element(threads - 1 - t, 1));
}

// PoCL 7.1 gets this wrong unless it is kept from repeating loads.
TEST_F(OpenclDriver, AValueOutlivesABarrierAfterWhichItsPlaceIsOverwritten) {
  const loom::Problem problem =
      batched(3, {4096}, gpu().info().has_fp64 != 0 ? loom::Precision::fp64 : loom::Precision::fp32);
  const plan::Tiling sliced{
      .radices = {{16, 16, 16}}, .lines = {1}, .threads = 256, .route = {plan::Route::Kind::sliced, 2}};
  force(gpu(), problem, {.methods = {{}, {{4096}}}, .ends = {1}, .tilings = {sliced}});
  EXPECT_EQ(failure_of(gpu(), problem), "");
}

TEST_F(OpenclDriver, EqualSourcesShareAKernelAndBadOnesAreErrors) {
  EXPECT_EQ(load(1, "data[t] = 1;"), load(1, "data[t] = 1;"));
  const auto throws = [](const char* text) { return ::testing::ThrowsMessage<Error>(HasSubstr(text)); };
  EXPECT_THAT([] { load(1, "data[t] = no_such_name;"); }, throws("no_such_name"));
  EXPECT_THROW(
      load(2,
           "volatile __local float2 tile[1 << 24]; tile[t] = 1; barrier(CLK_LOCAL_MEM_FENCE); data[t] = tile[1 - t];"),
      Error);
}

TEST_F(OpenclDriver, AKernelThatIsAllowedFewerThreadsIsPlannedAgain) {
  if (opencl::inspect(id()).has_nvidia_compiler) GTEST_SKIP() << "NVIDIA's answer is not used";
  const loom::Problem problem = batched(count, {length});
  const loom::Device device = fresh_gpu();
  const std::string two_at_most = "reqd_work_group_size\\([12], ";
  ASSERT_THAT(out_of_place_plan().source(), Not(::testing::ContainsRegex(two_at_most)));
  faults.allowed_threads = 2;
  EXPECT_EQ(failure_of(device, problem), "");
  EXPECT_THAT(loom::Plan(device, problem).source(), ::testing::ContainsRegex(two_at_most));
}

TEST_F(OpenclDriver, AnEmbeddedDeviceMustRoundToNearestAndDoesNotConvertFp16) {
  EXPECT_TRUE(opencl::inspect(id()).limits.converts_fp16);
  faults.embedded_fp32 = CL_FP_ROUND_TO_NEAREST;
  EXPECT_FALSE(opencl::inspect(id()).limits.converts_fp16);
  faults.embedded_fp32 = CL_FP_ROUND_TO_ZERO;
  EXPECT_THAT(error_of(fresh_gpu), AllOf(StartsWith("unsupported"), HasSubstr("rounds toward zero")));
}

TEST_F(OpenclDriver, ALaunchThatIsRefusedIsAnErrorAndTheNextOneWorks) {
  const loom::Plan plan = in_place_plan();
  const auto data = new_buffer(signal(1));
  void* done = nullptr;
  const loom::Launch launch{.input = data.get(), .output = data.get(), .done_event = &done};
  faults.launch_result = CL_OUT_OF_RESOURCES;
  EXPECT_THAT(error_of([&] { plan.launch(launch); }), StartsWith("device: OpenCL failed while launching a kernel"));
  faults.launch_result = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  EXPECT_THAT(error_of([&] { plan.launch(launch); }), StartsWith("out_of_memory: "));
  EXPECT_EQ(done, nullptr);
  faults = {};
  plan.execute(data.get(), data.get());
  EXPECT_TRUE(is_spectrum(read(data), 1));
}

class OpenclShuffles : public OpenclDriver {
 protected:
  void SetUp() override {
    OpenclDriver::SetUp();
    if (!IsSkipped() && !HasFailure() && width() == 0) GTEST_SKIP() << gpu().description() << " has no shuffles";
  }
  static int width() { return gpu().info().subgroup_size; }

  static plan::Choices shuffling(const loom::Problem& problem) {
    Limits limits = inside(gpu()).info().limits;
    limits.longest_unshared = 256;
    plan::Choices choices = plan::make_plan(inner(problem), limits).choices;
    EXPECT_EQ(choices.tilings.at(0).route.kind, plan::Route::Kind::shuffled);
    return choices;
  }

  // Each thread takes the double of the lane opposite its own.
  static ir::Kernel reversal(int threads) {
    ir::Builder builder("reverse", threads, width());
    const int data = builder.buffer("data", ir::Type::f64, ir::Space::global);
    const ir::Index opposite = width() - 1 - builder.thread() % width();
    builder.store(data, builder.thread(), builder.shuffle(builder.load_number(data, builder.thread()), opposite));
    return std::move(builder).finish();
  }
};

TEST_F(OpenclShuffles, MoveValuesWithinEachSubgroup) {
  for (const int threads : {width(), 3 * width() + 5}) {
    const auto kernel = inside(gpu()).compile(reversal(threads));
    ASSERT_TRUE(kernel->has_its_subgroups());
    std::vector<double> values(threads);
    for (int t = 0; t < threads; ++t) values[t] = 1.0 / (t + 3);
    const loom::Buffer<double> data(gpu(), values);
    const std::array<runtime::Reach, 1> buffers{{{"data", {data.handle()}, 0, 8 * threads, 8}}};
    inside(gpu()).submit({}, [&](runtime::Commands& commands) { commands.run(*kernel, 1, buffers, {}); });
    const std::vector<double> result = data.to_vector();
    for (int t = 0; t < threads / width() * width(); ++t) EXPECT_EQ(result[t], values[t ^ (width() - 1)]) << t;
  }
}

TEST_F(OpenclShuffles, TransformsWithoutSharedMemoryMatchTheReference) {
  const loom::Device device = fresh_gpu();
  for (const loom::Problem& problem : {batched(5, {64}), batched(7, {60}, loom::Precision::fp64), batched(9, {77})}) {
    force(device, problem, shuffling(problem));
    EXPECT_EQ(failure_of(device, problem), "");
    EXPECT_THAT(loom::Plan(device, problem).source(), AllOf(HasSubstr("sub_group_shuffle"), Not(HasSubstr("__local"))));
  }
}

TEST_F(OpenclShuffles, AKernelWithOtherSubgroupsIsPlannedAgainWithoutThem) {
  const loom::Device device = fresh_gpu();
  const loom::Problem problem = batched(5, {64});
  faults.subgroup_size = 1;
  force(device, problem, shuffling(problem));
  EXPECT_EQ(failure_of(device, problem), "");
  EXPECT_THAT(loom::Plan(device, problem).source(), Not(HasSubstr("sub_group_shuffle")));
}

TEST_F(OpenclShuffles, NeedSubgroupsOfAMultipleOfTheirWidthOrASingleOne) {
  const auto suit = [](int real_width) {
    faults.subgroup_size = real_width;
    return inside(fresh_gpu()).compile(reversal(3 * width() + 5))->has_its_subgroups();
  };
  EXPECT_FALSE(suit(width() / 2));
  EXPECT_FALSE(suit(width() + 4));
  EXPECT_TRUE(suit(2 * width()));
  EXPECT_TRUE(suit(3 * width() + 5));
}

// It exits with 0 whatever it finds, so its log is read.
class Oclgrind : public OpenclDriver {
 protected:
  void SetUp() override {
    if (std::getenv("OCLGRIND_LOG") == nullptr) GTEST_SKIP() << "run this under oclgrind --log FILE";
    ASSERT_THAT(gpu().description(), HasSubstr("Oclgrind"));
    // A write to part of a buffer makes it forget which of the other bytes were initialised.
    faults.writes_whole_buffers = true;
  }

  static std::string news() {
    static std::streamoff seen = 0;
    std::ifstream log(std::getenv("OCLGRIND_LOG"));
    EXPECT_TRUE(log.seekg(seen));
    std::string text(std::istreambuf_iterator<char>(log), {});
    seen += std::ssize(text);
    return text.substr(0, 1000);
  }
};

TEST_F(Oclgrind, FindsNothingInASampleOfTransforms) {
  for (const loom::Problem& problem : {batched(3, {1000}), batched(2, {4096}), batched(2, {12, 35}), batched(5, {7}),
                                       batched(3, {131}, loom::Precision::fp64), batched(1, {3, 2500})}) {
    EXPECT_EQ(failure_of(gpu(), problem), "");
    EXPECT_EQ(news(), "");
  }
  const auto data = new_buffer(signal(1));
  const auto scratch = new_buffer(signal(0));
  in_place_plan().launch({.input = data.get(), .output = data.get(), .scratch = scratch.get(), .scratch_bytes = bytes});
  EXPECT_TRUE(is_spectrum(read(data), 1));
  EXPECT_EQ(news(), "");
}

TEST_F(Oclgrind, WouldFindARaceAnUninitialisedValueAndAStrayWrite) {
  run(*load(2, "__local float tile[2]; tile[t] = t; data[t] = tile[1 - t];"), 2);
  EXPECT_THAT(news(), HasSubstr("data race"));
  run(*load(1, "volatile __local float tile[2]; tile[t] = 1; data[t] = tile[1 - t];"), 1);
  EXPECT_THAT(news(), HasSubstr("Uninitialized value"));
  run(*load(2, "data[t] = t;"), 1);
  EXPECT_THAT(news(), HasSubstr("Invalid write"));
}

}  // namespace
}  // namespace loomfft::test
