// The CPU's instruction sets and threads.
#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <set>
#include <thread>

#include "check/random.hpp"
#include "cpu/simd.hpp"
#include "cpu/threads.hpp"
#include "support/devices.hpp"
#include "support/draw.hpp"

namespace loomfft::test {
namespace {

using Element = std::complex<float>;

TEST(Cpu, EveryInstructionSetOfThisProcessorMatchesTheReference) {
  std::set<std::string> tested;
  const std::int64_t supported = hwy::SupportedTargets();
  for (std::int64_t rest = supported; rest != 0; rest &= rest - 1) {
    hwy::SetSupportedTargetsForTest(rest);
    if (!tested.insert(cpu::vector_unit().name).second) continue;
    const loom::Device device = small_cpu(1 << 14);
    for (std::uint64_t seed = 0; seed < 150; ++seed) {
      check::Dice dice(seed);
      EXPECT_EQ(failure_of(device, draw_trial(dice, 10000)), "") << cpu::vector_unit().name;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_GE(tested.size(), 2);
}

TEST(Cpu, TheAlignmentOfOneRealIsEnough) {
  const loom::Plan plan(loom::Device("cpu"), batched(16, {16}));
  std::vector<float> input(513);
  std::vector<float> output(513);
  for (int row = 0; row < 16; ++row) input[1 + 32 * row] = 1;
  plan.execute(&input[1], &output[1]);
  for (int i = 0; i < 513; ++i) ASSERT_EQ(output[i], i % 2) << i;
}

// How many threads a loop gets, if each range waits a while for the others.
std::size_t threads_at_work() {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  const std::size_t wanted = std::min(cpu::core_count(), 2);
  cpu::parallel_for(2000, 1, [&](std::int64_t, std::int64_t) {
    std::unique_lock lock(mutex);
    seen.insert(std::this_thread::get_id());
    if (seen.size() >= wanted) return;
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  });
  return std::min(seen.size(), wanted);
}

TEST(Cpu, ThreadsStillWorkAfterFork) {
  const loom::Device cpu("cpu");
  const std::size_t threads = threads_at_work();
  ASSERT_EQ(threads, std::min(cpu::core_count(), 2));
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(threads_at_work() == threads && failure_of(cpu, batched(64, {4096})).empty() ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(failure_of(cpu, batched(64, {4096})), "");
}

TEST(Cpu, ALoopVisitsEachIndexOnceAndPassesOnAnException) {
  std::vector<std::atomic<int>> visits(1001);
  cpu::parallel_for(1001, 7, [&](std::int64_t begin, std::int64_t end) {
    cpu::parallel_for(end - begin, 1, [&](std::int64_t i, std::int64_t) { ++visits[begin + i]; });
  });
  for (const std::atomic<int>& count : visits) ASSERT_EQ(count, 1);
  EXPECT_THROW(cpu::parallel_for(100, 1, [](std::int64_t, std::int64_t) { throw std::bad_alloc(); }), std::bad_alloc);
}

TEST(Cpu, ThreadsThatShareAPlanGetTheSameBits) {
  const loom::Device cpu("cpu");
  const loom::Plan plan(cpu, batched(3, {16411}));
  ASSERT_GT(plan.scratch_bytes(), 0);
  const std::vector<Element> input = check::random_input<float>(4, 3 * 16411);
  std::vector<Element> expected(input.size());
  plan.execute(input.data(), expected.data());
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      std::vector<Element> output(input.size());
      for (int i = 0; i < 5; ++i) {
        (i % 2 == 0 ? plan : loom::Plan(cpu, batched(3, {16411}))).execute(input.data(), output.data());
        EXPECT_EQ(output, expected);
      }
    });
  }
}

}  // namespace
}  // namespace loomfft::test
