// Many threads and queues at once, and chains beside other work.
#include <gmock/gmock.h>

#include <chrono>
#include <future>
#include <latch>

#include "conformance/every_device.hpp"
#include "runtime/cuda/driver.hpp"
#include "support/bits.hpp"
#include "support/folder.hpp"

namespace loomfft::test {
namespace {

class Threads : public OnDevice {
 protected:
  // A stream on CUDA, and elsewhere the device's own queue.
  [[nodiscard]] std::shared_ptr<void> new_queue() const {
    namespace cuda = runtime::cuda;
    if (!device().name().starts_with("cuda")) return nullptr;
    cuda::Handle stream = nullptr;
    cuda::Handle context = device().context();
    cuda::driver().context_push(context);
    cuda::check(cuda::driver().stream_create(&stream, runtime::streams::non_blocking_stream), "making a stream");
    cuda::driver().context_pop(&context);
    return cuda::driver().own(context, stream, cuda::driver().stream_destroy);
  }
};

INSTANTIATE_TEST_SUITE_P(On, Threads, ::testing::Values("cpu", "pretend"), by_name);
INSTANTIATE_TEST_SUITE_P(Gpu, Threads, ::testing::Values("cuda", "hip", "opencl", "vulkan"), by_name);

// Launches a plan on two inputs by turns, so that a stale result is a wrong one.
class Repeater {
 public:
  Repeater(const loom::Device& device, const loom::Problem& problem, std::shared_ptr<void> queue)
      : plan_(device, problem), queue_(std::move(queue)), output_(device, plan_.output_info().elements()) {
    for (const int seed : {0, 1}) inputs_.emplace_back(device, check::random_input<float>(seed, std::ssize(output_)));
    expected_ = {result(0), result(1)};
  }

  [[nodiscard]] const loom::Plan& plan() const { return plan_; }
  bool repeats(int turn) { return result(turn % 2) == expected_[turn % 2]; }

 private:
  using Elements = std::vector<std::complex<float>>;

  Elements result(int which) {
    for (const int input : {1 - which, which, 1 - which, which}) plan_.execute(inputs_[input], output_, queue_.get());
    return output_.to_vector(queue_.get());
  }

  loom::Plan plan_;
  std::shared_ptr<void> queue_;
  loom::Buffer<std::complex<float>> output_;
  std::vector<loom::Buffer<std::complex<float>>> inputs_;
  std::vector<Elements> expected_;
};

// Four threads want each problem at the same moment. Half of them go through a cache folder.
TEST_P(Threads, SixteenPlanAndLaunchAtOnce) {
  constexpr int count = 16;
  const std::int64_t scale = is_played() ? 1 : device().name() == "cpu" ? 40 : 500;
  const std::array trials{
      check::Trial{.problem = batched(3, {60 * scale + 7})},
      check::Trial{.problem = check::batched_kinds(scale, {6, 10}, {loom::AxisKind::dct2, loom::AxisKind::real_dft})},
      check::trial_of(loom::ConvolutionProblem::real({30 * scale}, {5})),
      compiles_slowly() && GetParam() != std::string("pretend")
          ? check::Trial{.problem = batched(2, {8})}
          : check::Trial{.nufft = {{{.modes = {20}, .rank = 1, .tolerance = 1e-3}, 50 * scale}}}};
  const Folder folder;
  const std::array devices{device(), loom::with_planning(device(), {.cache_folder = folder.path()})};
  std::latch start(count);
  const auto work = [&](int number) {
    start.arrive_and_wait();
    const loom::Device& its = devices.at(number / 8);
    for (int i = 0; i < 4; ++i) EXPECT_EQ(failure_of(its, trials.at((number + i) % 4)), "");
    const check::Trial& first = trials.front();
    EXPECT_EQ(bits_of(its, imported(its, loom::Plan(its, first.problem)), first),
              bits_of(its, loom::Plan(its, first.problem), first));
    Repeater repeater(its, first.problem, new_queue());
    for (int turn = 0; turn < (scale < 500 ? 2 : 50); ++turn) EXPECT_TRUE(repeater.repeats(turn));
  };
  std::vector<std::future<void>> workers;
  workers.reserve(count);
  for (int i = 0; i < count; ++i) workers.push_back(std::async(std::launch::async, work, i));
  for (std::future<void>& thread : workers) thread.get();
}

using Loaded = Threads;
INSTANTIATE_TEST_SUITE_P(Large, Loaded, ::testing::Values("cuda", "hip", "opencl", "vulkan"), by_name);

// Three threads' chains compete with each other, and with kernels that fill the device or take whole multiprocessors.
TEST_P(Loaded, ChainsGiveTheSameBitsBesideALoad) {
  if (!limits().chains_groups || is_played()) GTEST_SKIP() << "needs a GPU whose work groups may wait";
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(long_tests() ? 60 : 3);
  const auto repeat = [&](const loom::Problem& problem, bool is_chained) {
    EXPECT_EQ(failure_of(device(), problem), "");
    Repeater repeater(device(), problem, new_queue());
    EXPECT_EQ(repeater.plan().explain().find("chained through the cache") != std::string::npos, is_chained);
    int turns = 0;
    while (turns < 2 || std::chrono::steady_clock::now() < end) {
      if (!repeater.repeats(turns++)) return -1;
    }
    return turns;
  };
  std::vector<std::future<int>> workers;
  for (const loom::Problem& problem : {batched(128, {256, 256}), batched(128, {65537}), batched(32, {64, 64, 64})}) {
    workers.push_back(std::async(std::launch::async, repeat, problem, true));
  }
  for (const loom::Problem& problem : {batched(512, {8192}), batched(40000, {64}), batched(3, {1000})}) {
    workers.push_back(std::async(std::launch::async, repeat, problem, false));
  }
  for (std::size_t i = 0; i < workers.size(); ++i) {
    const int turns = workers[i].get();
    RecordProperty(fmt::format("turns_{}", i), turns);
    EXPECT_GT(turns, 0) << "the bits changed in thread " << i;
  }
}

}  // namespace
}  // namespace loomfft::test
