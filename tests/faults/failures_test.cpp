// Fails each allocation, compilation, copy and launch in turn. The caller must get an error or the right result,
// nothing may leak, and the same device must then work.
#include <gmock/gmock.h>

#include "faults/heap.hpp"
#include "loomfft_collectives.hpp"
#include "loomfft_nufft.hpp"
#include "store/imaged_gpu.hpp"
#include "support/bits.hpp"
#include "support/folder.hpp"

namespace loomfft::test {
namespace {

using runtime::Address;
using Result = std::vector<check::Bytes>;

// Its own work is a driver's, and so no part of the library's allocations.
class FailingGpu final : public ImagedGpu {
 public:
  explicit FailingGpu(Fuse& fuse) : ImagedGpu(limits()), fuse_(fuse) {}

  void* allocate(std::int64_t bytes) override {
    const Exempt own = call(Status::out_of_memory);
    return ImagedGpu::allocate(bytes);
  }
  void upload(Address to, const void* host, std::int64_t bytes, void* queue) override {
    const Exempt own = call();
    ImagedGpu::upload(to, host, bytes, queue);
  }
  void download(Address from, void* host, std::int64_t bytes, void* queue) override {
    const Exempt own = call();
    ImagedGpu::download(from, host, bytes, queue);
  }
  void synchronize(void* /*queue*/) override { call(); }
  std::shared_ptr<const runtime::Kernel> load(const ir::Kernel& kernel, const std::string& source) override {
    const Exempt own = call();
    return ImagedGpu::load(kernel, source);
  }
  std::shared_ptr<const runtime::Kernel> load_image(const ir::Kernel& kernel, std::string_view image) override {
    const Exempt own = call();
    return ImagedGpu::load_image(kernel, image);
  }
  void submit(const runtime::Submission& submission, const std::function<void(runtime::Commands&)>& work) override {
    call();
    ImagedGpu::submit(submission, [&](runtime::Commands& commands) {
      Failing failing(*this, commands);
      work(failing);
    });
  }

 private:
  class Failing final : public runtime::Commands {
   public:
    Failing(FailingGpu& gpu, runtime::Commands& commands) : gpu_(gpu), commands_(commands) {}
    void run(const runtime::Kernel& kernel, std::int64_t groups, std::span<const runtime::Reach> buffers,
             std::span<const std::int64_t> scalars) override {
      const Exempt own = gpu_.call();
      commands_.run(kernel, groups, buffers, scalars);
    }
    Address borrow(std::int64_t bytes) override { return commands_.borrow(bytes); }

   private:
    FailingGpu& gpu_;
    runtime::Commands& commands_;
  };

  // Short lengths then take several passes, and Bluestein's algorithm.
  static Limits limits() {
    Limits limits = small_limits(256, 4, 32);
    limits.max_radix = 7;
    return limits;
  }

  Exempt call(Status status = Status::device) {
    if (fuse_.blows()) fail(status, "the driver fails");
    return {};
  }

  Fuse& fuse_;
};

template <class T>
Result result_in(const loom::Buffer<T>& buffer) {
  const std::vector<T> values = buffer.to_vector();
  const std::span bytes = std::as_bytes(std::span(values));
  return {{bytes.begin(), bytes.end()}};
}

// The differential tester holds these to the reference. Here they must give the same bits as without a failure.
struct Task {
  const char* name;
  Result (*run)(const loom::Device&, const std::string& folder);
};

Result bits_from(const loom::Device& device, const check::Trial& trial) {
  return with_plan(device, trial, [&](const auto& plan) { return bits_of(device, plan, trial); });
}

const std::array tasks{
    Task{"transform",
         [](const loom::Device& device, const std::string&) {
           check::Trial trial{.problem = batched(1, {11})};
           trial.problem.expressions.store = "x * i1 + 1";
           return bits_from(device, trial);
         }},
    Task{"convolution",
         [](const loom::Device& device, const std::string&) {
           return bits_from(device, check::trial_of(loom::ConvolutionProblem::complex({9}, {4})));
         }},
    Task{"stored",
         [](const loom::Device& device, const std::string& folder) {
           const check::Trial trial{.problem = batched(1, {4})};
           const loom::Planning planning{
               .cache_folder = folder, .measuring = loom::Measuring::untuned, .candidates = 1};
           const loom::Plan written(loom::with_planning(device, planning), trial.problem);
           const loom::Plan read(loom::with_planning(device, planning), trial.problem);
           loom::import_kernels(device, loom::export_kernels(device));
           return bits_of(device, imported(device, read), trial);
         }},
    Task{"nufft",
         [](const loom::Device& device, const std::string&) {
           loom::Nufft nufft(device, {.modes = {6}, .tolerance = 1e-2, .is_reproducible = true});
           const loom::Buffer points(device, std::vector{0.5F, -2.0F});
           loom::Buffer strengths(device, std::vector<std::complex<float>>{1, 2});
           loom::Buffer<std::complex<float>> modes(device, 6);
           nufft.set_points(loom::Points::of(points));
           nufft.execute(strengths, modes);
           nufft.execute_adjoint(modes, strengths);
           return result_in(strengths);
         }},
    Task{"scan",
         [](const loom::Device& device, const std::string&) {
           const loom::Buffer values(device, std::vector<std::int32_t>(700, 3));
           const loom::Collective scan(device, {.input_type = loom::Type::i32});
           scan.launch({.count = values.size(), .input = values.handle(), .output = values.handle()});
           return result_in(values);
         }},
};

enum class Victim { cpu_heap, gpu_heap, driver };

// A failure that lasts also hits whatever handles the first.
class Failures : public ::testing::TestWithParam<std::tuple<Task, Victim, bool>> {
 protected:
  // Returns the attempts that the task made.
  std::int64_t run_failing(std::int64_t first, std::int64_t end) {
    const Task& task = std::get<Task>(GetParam());
    const Victim victim = std::get<Victim>(GetParam());
    Fuse driver;
    Fuse& fuse = victim == Victim::driver ? driver : heap.fuse;
    const Folder folder;
    const auto gpu = std::make_shared<FailingGpu>(driver);
    std::int64_t attempts = 0;
    {
      const loom::Device device = victim == Victim::cpu_heap ? small_cpu(8192, 7) : as_device(gpu);
      std::optional<Result> result;
      fuse.arm(first, end);
      try {
        result = task.run(device, folder.path());
      } catch (const loom::Error& error) {
        fuse.disarm();
        const bool is_passed_on = victim == Victim::driver && error.status() == loom::StatusCode::device;
        EXPECT_TRUE(is_passed_on || error.status() == loom::StatusCode::out_of_memory) << error.what();
      } catch (const std::bad_alloc&) {  // of the C++ layer, or of the task itself
        fuse.disarm();
        EXPECT_NE(victim, Victim::driver);
      }
      attempts = fuse.disarm();
      if (expected_.empty()) expected_ = result.value();
      EXPECT_TRUE(result.value_or(expected_) == expected_);
      EXPECT_TRUE(task.run(device, folder.path()) == expected_);
    }
    EXPECT_EQ(gpu->bytes_in_use(), 0);
    EXPECT_EQ(gpu.use_count(), 1);
    ImagedGpu::forget_images();
    return attempts;
  }

 private:
  Result expected_;
};

TEST_P(Failures, GiveAnErrorLeakNothingAndLeaveTheDeviceUsable) {
  // The first runs make what lasts, such as the thread's workspace and its last error.
  run_failing(0, 0);
  loom_set_last_error(std::string(1000, ' ').c_str());
  const std::int64_t attempts = run_failing(0, 0);
  ASSERT_GT(attempts, 3);
  const std::int64_t most = std::get<Victim>(GetParam()) == Victim::driver || long_tests() ? attempts : 24;
  const std::int64_t step = (attempts + most - 1) / most;
  RecordProperty("attempts", static_cast<int>(attempts));
  for (std::int64_t i = 0; i < attempts && !HasFailure(); i += step) {
    SCOPED_TRACE(fmt::format("attempt {} of {}", i, attempts));
    const std::int64_t blocks = heap.live_blocks;
    run_failing(i, std::get<bool>(GetParam()) ? INT64_MAX : i + 1);
    EXPECT_EQ(heap.live_blocks, blocks);
  }
}

std::string name_of_case(const ::testing::TestParamInfo<Failures::ParamType>& instance) {
  const auto& [task, victim, lasts] = instance.param;
  constexpr std::array victims{"cpu_heap", "gpu_heap", "driver"};
  return fmt::format("{}_{}_{}", task.name, victims.at(static_cast<int>(victim)), lasts ? "lasting" : "once");
}

INSTANTIATE_TEST_SUITE_P(Each, Failures,
                         ::testing::Combine(::testing::ValuesIn(tasks),
                                            ::testing::Values(Victim::cpu_heap, Victim::gpu_heap, Victim::driver),
                                            ::testing::Bool()),
                         name_of_case);

}  // namespace
}  // namespace loomfft::test
