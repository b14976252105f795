// The printed source, without a GPU: NVRTC accepts it, it computes the transform, and it never varies.
#include <dlfcn.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <clocale>
#include <cstdlib>
#include <fstream>
#include <locale>
#include <thread>

#include "check/host.hpp"
#include "exec/preview.hpp"
#include "runtime/cuda/compiler.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"
#include "support/draw.hpp"
#include "support/draw_nufft.hpp"
#include "support/folder.hpp"
#include "support/pretend.hpp"
#include "support/relay.hpp"

namespace loomfft::test {
namespace {

using Shape = std::vector<std::int64_t>;
using ::testing::HasSubstr;

constexpr int newest_cuda = 13;

TEST(Source, NvrtcCompilesEveryKindOfKernelForEveryArchitecture) {
  const std::vector<Shape> shapes{{1}, {7}, {37}, {1000}, {1021}, {716}, {65536}, {65537}, {20, 24, 18}};
  const std::vector<std::pair<const char*, int>> targets{{"sm_75", 75}, {"sm_80", 80}, {"sm_86", 86}, {"sm_90", 90}};
  check::parallel_for(2 * std::ssize(shapes), [&](std::int64_t i) {
    const auto [name, architecture] = targets[(i + i / 4) % 4];
    const Problem problem =
        inner(batched(1000, shapes[i / 2], i % 2 == 0 ? loom::Precision::fp32 : loom::Precision::fp64));
    const std::string source = exec::preview_source(*runtime::nominal_gpu(name), problem);
    const runtime::cuda::Binary binary = runtime::cuda::compile(source, architecture, newest_cuda);
    EXPECT_THAT(binary.image, ::testing::StartsWith("\177ELF"));
    EXPECT_THAT(binary.log, ::testing::Not(HasSubstr("warning")));
  });
}

TEST(Source, NvrtcCompilesTheKernelsOfNonUniformTransforms) {
  for (const ir::Kernel& kernel : nufft_kernels(runtime::nominal_gpu("sm_90")->info())) {
    EXPECT_THAT(runtime::cuda::compile(print::source(kernel, print::cuda), 90, newest_cuda).log,
                ::testing::Not(HasSubstr("warning")));
  }
}

TEST(Source, AGpuNewerThanTheCompilerGetsPtxAndAnOlderOneAnError) {
  const std::string source = exec::preview_source(*runtime::nominal_gpu("sm_90"), inner(batched(1, {8})));
  EXPECT_THAT(runtime::cuda::compile(source, 990, newest_cuda).image, HasSubstr(".entry loomfft_pass_1"));
  const auto compiling = [](const std::string& text, int architecture) {
    return [=] { runtime::cuda::compile(text, architecture, newest_cuda); };
  };
  EXPECT_THAT(compiling(source, 20), ::testing::ThrowsMessage<Error>(HasSubstr("sm_20")));
  EXPECT_THAT(compiling("nonsense", 90), ::testing::ThrowsMessage<Error>(HasSubstr("loomfft.cu(1)")));
}

// A load through the read-only cache (.nc) could pass the wait even so.
TEST(Source, KernelsWaitForEarlierOnesBeforeTheyTouchDeviceMemory) {
  const auto gpu = runtime::nominal_gpu("sm_90");
  for (const std::string& source :
       {exec::preview_source(*gpu, inner(batched(1001, {60}))), gpu->source(Relay().kernel(gpu->info().limits))}) {
    const std::string ptx = runtime::cuda::compile(source, 990, newest_cuda).image;
    const std::size_t wait = ptx.find("griddepcontrol.wait");
    ASSERT_NE(wait, std::string::npos);
    EXPECT_THAT(ptx.substr(0, wait), ::testing::Not(::testing::ContainsRegex("(ld|st|atom|red)[.a-z]*[.]global|bra")));
    EXPECT_THAT(ptx, ::testing::Not(HasSubstr(".nc.")));
  }
}

// With one thread in a work group, the text is plain C++.
class TextKernel final : public PretendKernel {
 public:
  explicit TextKernel(const std::string& source, const ir::Kernel& kernel) {
    std::vector<std::string> arguments;
    for (const ir::Buffer& buffer : kernel.buffers) {
      if (buffer.space == ir::Space::shared) continue;
      arguments.push_back(fmt::format("({}*)b[{}]", print::cuda.type(buffer.element), arguments.size()));
    }
    for (std::size_t i = 0; i < kernel.scalars.size(); ++i) arguments.push_back(fmt::format("s[{}]", i));
    std::ofstream(folder_.path() + "/kernel.cpp") << fmt::format(R"(
      struct float2 {{ float x, y; }};
      struct double2 {{ double x, y; }};
      static float2 make_float2(float x, float y) {{ return {{x, y}}; }}
      static double2 make_double2(double x, double y) {{ return {{x, y}}; }}
      struct uint2 {{ unsigned x, y; }};
      static uint2 make_uint2(unsigned x, unsigned y) {{ return {{x, y}}; }}
      #define __float_as_uint(x) __builtin_bit_cast(unsigned, x)
      #define __uint_as_float(x) __builtin_bit_cast(float, x)
      #define __double2loint(a) __builtin_bit_cast(uint2, a).x
      #define __double2hiint(a) __builtin_bit_cast(uint2, a).y
      #define __hiloint2double(high, low) __builtin_bit_cast(double, make_uint2(low, high))
      static struct {{ unsigned x; }} threadIdx, blockIdx;
      extern "C" {{ alignas(16) char shared_memory[1 << 16]; }}
      #define fmaf __builtin_fmaf
      #define fma __builtin_fma
      #define LOOM_DIVIDE
      #define loom_divide(a, b) ((a) / (b))
      #define loom_sqrt __builtin_sqrtf
      #define sqrt __builtin_sqrt
      #define rintf __builtin_rintf
      #define rint __builtin_rint
      #define __ldcs(at) (*(at))
      #define __ldcg(at) (*(at))
      #define __stcs(at, value) (*(at) = (value))
      #define __stcg(at, value) (*(at) = (value))
      #define atomicAdd(at, step) ((*(at) += (step)) - (step))
      #define LOOM_COUNTERS
      #define loom_signal(at) ++*(at)
      #define loom_await(at, least) if (*(at) < (least)) __builtin_trap()
      #define __global__
      #define __shared__
      #define __align__(bytes)
      #define __launch_bounds__(threads, groups)
      #define __syncthreads()
      {0}
      extern "C" void run(unsigned group, void** b, const long long* s) {{
        blockIdx.x = group;
        {1}({2});
      }})",
                                                                 source, kernel.name, fmt::join(arguments, ", "));
    const std::string command = fmt::format("cd '{}' && '{}' -ffp-contract=off -shared -fPIC kernel.cpp -o kernel.so",
                                            folder_.path(), LOOMFFT_CXX);
    if (std::system(command.c_str()) != 0) throw std::runtime_error("the source is not C++:\n" + source);
    library_.reset(dlopen((folder_.path() + "/kernel.so").c_str(), RTLD_NOW), dlclose);
  }

  [[nodiscard]] int allowed_threads() const override { return 1; }
  void launch(std::int64_t groups, std::span<const runtime::Reach> buffers,
              std::span<const std::int64_t> scalars) const override {
    const auto run = reinterpret_cast<void (*)(unsigned, void*, const void*)>(dlsym(library_.get(), "run"));
    std::vector<void*> pointers;
    for (const runtime::Reach& reach : buffers) pointers.push_back(pointer_to(reach.address));
    for (std::int64_t group = 0; group < groups; ++group) run(group, pointers.data(), scalars.data());
  }

 private:
  Folder folder_;
  std::shared_ptr<void> library_;
};

Limits host_limits() {
  Limits limits = small_limits(1024, 1, 1);
  limits.chains_groups = true;
  limits.converts_fp16 = limits.rounds_to_bf16 = false;
  return limits;
}

class TextGpu final : public PretendGpu {
 public:
  TextGpu() : PretendGpu(host_limits()) {}
  std::shared_ptr<const runtime::Kernel> load(const ir::Kernel& kernel, const std::string& source) override {
    return std::make_shared<TextKernel>(source, kernel);
  }
};

TEST(Source, CompiledForTheHostMatchesTheReference) {
  check::parallel_for(long_tests() ? 400 : 40, [](std::int64_t seed) {
    check::Dice dice(seed);
    EXPECT_EQ(failure_of(as_device(std::make_shared<TextGpu>()), draw_trial(dice, 3000)), "") << "seed " << seed;
  });
}

TEST(Source, OfChainedGroupsRunsOnTheHostAndCompilesForEveryElement) {
  EXPECT_EQ(Relay{.threads = 1}.errors_on(std::make_shared<TextGpu>()), 0);
  const auto gpu = runtime::nominal_gpu("sm_75");
  for (const Relay& relay : relays_of_every_element()) {
    const std::string source = gpu->source(relay.kernel(gpu->info().limits));
    EXPECT_THAT(runtime::cuda::compile(source, 75, newest_cuda).log, ::testing::Not(HasSubstr("warning")));
  }
}

TEST(Source, IsTheSameFromEveryThreadUnderADecimalComma) {
  const auto emit = [] {
    loom::Problem problem = batched(5000, {1021, 30}, loom::Precision::fp64);
    problem.scaling = loom::Scaling::ortho;
    const auto gpu = runtime::nominal_gpu("sm_90");
    std::string text = exec::preview_source(*gpu, inner(problem)) + exec::preview_plan(*gpu, inner(problem));
    problem = batched(5000, {12});
    problem.expressions.store = "x * 1.25e-1 + 0.3";
    for (const char* target : {"sm_90", "gfx942", "apple", "opencl", "vulkan"}) {
      text += exec::preview_source(*runtime::nominal_gpu(target), inner(problem));
    }
    return text;
  };
  const std::string expected = emit();

  const Folder folder;
  ASSERT_EQ(std::system(fmt::format("localedef -i de_DE -f ISO-8859-1 '{}/de_DE'", folder.path()).c_str()), 0);
  setenv("LOCPATH", folder.path().c_str(), 1);
  const std::locale previous = std::locale::global(std::locale("de_DE"));
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) thread = std::jthread([&] { EXPECT_TRUE(emit() == expected); });
  }
  EXPECT_STREQ(std::setlocale(LC_ALL, nullptr), "de_DE");
  std::locale::global(previous);
  unsetenv("LOCPATH");
}

}  // namespace
}  // namespace loomfft::test
