// Launches and copies, in each of the ways that a kernel can be given its buffers.
#include <gtest/gtest-spi.h>

#include <future>
#include <mutex>

#include "loomfft_convolution.hpp"
#include "vulkan/fixture.hpp"

namespace loomfft::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

struct Way {
  const char* name;
  VulkanSetup setup;
};
std::ostream& operator<<(std::ostream& stream, const Way& way) { return stream << way.name; }

class Vulkan : public VulkanTest, public ::testing::WithParamInterface<Way> {
 protected:
  void SetUp() override { start(GetParam().setup); }

  void copy(VkCommandBuffer commands, const Array& from, const Array& to) const {
    const VkBufferCopy region{0, 0, from.size_bytes()};
    application->api().vkCmdCopyBuffer(commands, static_cast<VkBuffer>(from.handle()),
                                       static_cast<VkBuffer>(to.handle()), 1, &region);
  }
};

INSTANTIATE_TEST_SUITE_P(With, Vulkan,
                         ::testing::Values(Way{"addresses", {.addresses = true}},
                                           Way{"pushed_descriptors", {.push_descriptors = true}},
                                           Way{"no_features", {.features = false, .minor_version = 1}}),
                         ::testing::PrintToStringParamName());

TEST_P(Vulkan, TransformsMatchInTheDialectThatTheDeviceAllows) {
  EXPECT_EQ(&inside().dialect(), GetParam().setup.addresses ? &print::glsl_with_addresses : &print::glsl);
  EXPECT_EQ(inside().info().limits.has_int64, GetParam().setup.features);
  EXPECT_EQ(inside().info().limits.has_narrow_storage, GetParam().setup.features);
  EXPECT_EQ(failure_of(*gpu, batched(5, {2})), "");  // it has no tables
  EXPECT_EQ(failure_of(*gpu, batched(3, {6, 35})), "");
  EXPECT_EQ(failure_of(*gpu, batched(2, {67})), "");
  EXPECT_EQ(failure_of(*gpu, in_place(long_length)), "");
  EXPECT_EQ(failure_of(*gpu, batched(0, {2})), "");
}

TEST_P(Vulkan, Fp64WorksIfItIsEnabledAndIsRefusedOtherwise) {
  const loom::Problem problem = batched(3, {60}, loom::Precision::fp64);
  EXPECT_EQ(gpu->info().has_fp64 != 0, GetParam().setup.features);
  if (GetParam().setup.features) {
    EXPECT_EQ(failure_of(*gpu, problem), "");
  } else {
    EXPECT_THAT(error_of([&] { loom::Plan(*gpu, problem); }), AllOf(StartsWith("unsupported"), HasSubstr("fp64")));
  }
}

TEST_P(Vulkan, NegativeStridesMatch) {
  EXPECT_EQ(failure_of(*gpu, loom::Problem{.axes = {{3, 50, -31, loom::AxisKind::batch}, {15, -3, -2}}}), "");
}

TEST_P(Vulkan, AnOffsetNeedsOnlyTheAlignmentOfAnElement) {
  constexpr std::int64_t length = 20;
  const loom::Plan plan(*gpu, {length});
  const Elements before = noise(1, 200);
  for (const auto& [from, to] : {std::pair(1, 101), {133, 3}, {32, 180}}) {
    const Array array(*gpu, before);
    plan.launch({.input = array.handle(),
                 .input_offset = from * sizeof(Element),
                 .output = array.handle(),
                 .output_offset = to * sizeof(Element)});
    Elements after = array.to_vector();
    const Elements result(&after[to], &after[to] + length);
    EXPECT_TRUE(is_transform(result, Elements(&before[from], &before[from] + length))) << from;
    std::copy_n(&before[to], length, &after[to]);
    EXPECT_EQ(after, before);
  }
}

// The test records no barrier of its own.
TEST_P(Vulkan, OnePlanIsRecordedTwiceBetweenTheCallersCopiesAndReplayed) {
  Array source(*gpu, long_length);
  const Array first(*gpu, long_length);
  const Array second(*gpu, long_length);
  loom::Recording recording(*gpu);
  VkCommandBuffer commands = application->record([&](VkCommandBuffer into) {
    const loom::Plan plan(*gpu, in_place(long_length));
    ASSERT_GT(plan.scratch_bytes(), 0);
    copy(into, source, first);
    plan.launch({.input = first.handle(), .output = first.handle(), .queue = into, .recording = &recording});
    copy(into, first, second);
    plan.launch({.input = second.handle(), .output = second.handle(), .queue = into, .recording = &recording});
  });
  gpu->handle()->open->plans.clear();  // now only the recording has the plan
  for (const int seed : {1, 2}) {
    source.upload(noise(seed, long_length));
    application->run(commands);
    EXPECT_TRUE(is_transform(first.to_vector(), noise(seed, long_length)));
    EXPECT_TRUE(is_transform(second.to_vector(), noise(seed, long_length), 2));
  }
}

TEST_P(Vulkan, AFilterIsReplacedWithinACommandBufferThatOutlivesItsConvolution) {
  const Array input(*gpu, Elements{1, 2});
  std::array filters{Array(*gpu, Elements{1, 1}), Array(*gpu, 2)};
  std::array outputs{Array(*gpu, 2), Array(*gpu, 2)};
  loom::Recording recording(*gpu);
  VkCommandBuffer commands = application->record([&](VkCommandBuffer into) {
    loom::Convolution convolution(*gpu, loom::ConvolutionProblem::complex({2}, {2}, loom::Mode::circular));
    for (const int i : {0, 1}) {
      convolution.launch_filter({.input = filters.at(i).handle(), .queue = into, .recording = &recording});
      convolution.execute(input, outputs.at(i), {.queue = into, .recording = &recording});
    }
  });
  gpu->handle()->open->convolutions.clear();  // now only the recording has the kernels and the spectrum
  for (const float tap : {1.F, 5.F}) {
    filters[1].upload(Elements{0, tap});
    application->run(commands);
    EXPECT_EQ(outputs[0].to_vector(), (Elements{3, 3}));
    EXPECT_EQ(outputs[1].to_vector(), (Elements{2 * tap, tap}));
  }
}

TEST_P(Vulkan, ARecordedNonUniformTransformKeepsThePointsThatItHad) {
  const Array strength(*gpu, Elements{1});
  std::array modes{Array(*gpu, 3), Array(*gpu, 3)};
  loom::Recording recording(*gpu);
  VkCommandBuffer commands = application->record([&](VkCommandBuffer into) {
    loom::Nufft nufft(*gpu, {.modes = {3}, .tolerance = 1e-4});
    for (const int i : {0, 1}) {
      nufft.set_points(loom::Points::of(loom::Buffer(*gpu, std::vector{1.0F + i})));
      nufft.execute(strength, modes[i], {.queue = into, .recording = &recording});
    }
  });
  application->run(commands);
  for (const int i : {0, 1}) EXPECT_NEAR(std::arg(modes[i].to_vector()[2]), 1 + i, 1e-3);
}

TEST_P(Vulkan, ARecordingHoldsMoreLaunchesThanOneDescriptorPoolAndIsReset) {
  constexpr std::int64_t length = 20;
  constexpr std::int64_t rows = 200;
  const loom::Plan plan(*gpu, {length});
  loom::Recording recording(*gpu);
  for (const int seed : {1, 2}) {
    const Elements values = noise(seed, rows * length);
    const Array input(*gpu, values);
    const Array output(*gpu, values.size());
    application->run(application->record([&](VkCommandBuffer into) {
      for (std::uint64_t offset = 0; offset < input.size_bytes(); offset += length * sizeof(Element)) {
        plan.launch({.input = input.handle(),
                     .input_offset = offset,
                     .output = output.handle(),
                     .output_offset = offset,
                     .queue = into,
                     .recording = &recording});
      }
    }));
    recording.reset();
    const Elements result = output.to_vector();
    for (std::int64_t at = 0; at < rows * length; at += length) {
      ASSERT_TRUE(is_transform({&result[at], &result[at] + length}, {&values[at], &values[at] + length})) << at;
    }
  }
}

TEST_P(Vulkan, ALaunchWithoutARecordingIsRefusedOnlyIfItNeedsOne) {
  const loom::Plan plan(*gpu, in_place(long_length));
  const Array array(*gpu, noise(1, long_length));
  const loom::Buffer<std::byte> scratch(*gpu, plan.scratch_bytes() + 8);
  const bool needs_sets = !GetParam().setup.addresses && !GetParam().setup.push_descriptors;
  application->run(application->record([&](VkCommandBuffer into) {
    loom::Launch launch{.input = array.handle(), .output = array.handle(), .queue = into};
    const auto error = [&] { return error_of([&] { plan.launch(launch); }); };
    EXPECT_THAT(error(), StartsWith("invalid_argument: scratch and recording are both null"));
    launch.scratch = scratch.handle();
    launch.scratch_offset = 8;
    launch.scratch_bytes = scratch.size_bytes();
    EXPECT_THAT(error(), StartsWith(needs_sets ? "invalid_argument: recording is null" : "no error"));
  }));
  EXPECT_TRUE(is_transform(array.to_vector(), noise(1, long_length), needs_sets ? 0 : 1));
}

TEST_P(Vulkan, BuffersAndPlansMayGoWhileTheOwnQueueStillUsesThem) {
  const Array output(*gpu, long_length);
  {
    const loom::Plan plan(*gpu, in_place(long_length));
    const loom::Plan other(*gpu, {long_length});
    const Array input(*gpu, noise(1, long_length));
    for (int i = 0; i < 2; ++i) plan.execute(input.handle(), input.handle());
    other.execute(input.handle(), output.handle());
    gpu->handle()->open->plans.clear();
  }
  EXPECT_TRUE(is_transform(output.to_vector(), noise(1, long_length), 3));
}

// The layers object if two threads use the queue at once.
TEST_P(Vulkan, ThreadsPlanAndLaunchWhileTheCallerUsesTheQueueUnderItsOwnLock) {
  struct Lock {
    std::mutex mutex;
    int uses = 0;
  } lock;
  loom_vulkan_device description = application->description();
  description.lock_queue = [](void* user) {
    static_cast<Lock*>(user)->mutex.lock();
    ++static_cast<Lock*>(user)->uses;
  };
  description.unlock_queue = [](void* user) { static_cast<Lock*>(user)->mutex.unlock(); };
  description.lock_context = &lock;
  const loom::Device shared = application->wrap(description);
  std::vector<std::future<void>> threads;
  for (const std::int64_t length : {std::int64_t{12}, std::int64_t{18}, long_length, long_length}) {
    threads.push_back(std::async(std::launch::async, [&, length, seed = threads.size()] {
      for (std::uint64_t i = 0; i < 3; ++i) {
        EXPECT_EQ(failure_of(shared, check::Trial{.problem = in_place(length), .seed = 3 * seed + i}), "");
      }
    }));
  }
  for (std::future<void>& thread : threads) {
    while (thread.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) {
      const std::lock_guard guard(lock.mutex);
      application->api().vkQueueSubmit(static_cast<VkQueue>(description.queue), 0, nullptr, VK_NULL_HANDLE);
    }
    thread.get();
  }
  EXPECT_GE(lock.uses, 4 * 3 * 3);  // an upload, a launch and a download for each trial
}

TEST_P(Vulkan, OnlyAddressesReachAcrossMoreThanTheStorageRange) {
  const runtime::vulkan::Instance instance(runtime::vulkan::system_loader(),
                                           static_cast<VkInstance>(gpu->info().instance), VK_API_VERSION_1_1);
  const std::int64_t range =
      runtime::vulkan::Hardware(instance, static_cast<VkPhysicalDevice>(gpu->info().physical_device))
          .properties.limits.maxStorageBufferRange;
  constexpr std::int64_t length = 20;
  const std::int64_t far = range / std::int64_t{sizeof(Element)} + 1;
  std::optional<Array> large;
  if (error_of([&] { large.emplace(*gpu, far + length); }).starts_with("out_of_memory")) {
    GTEST_SKIP() << "no buffer is larger than the storage range";
  }
  large->upload(noise(1, length), 0);
  large->upload(noise(2, length), far);
  const Array output(*gpu, 2 * length);
  const auto row = [&](std::int64_t number) {
    Elements values(length);
    output.download(values, number * length);
    return values;
  };

  // One row at a time fits in a descriptor, wherever it lies.
  loom::Plan(*gpu, {length})
      .launch({.input = large->handle(), .input_offset = far * sizeof(Element), .output = output.handle()});
  EXPECT_TRUE(is_transform(row(0), noise(2, length)));

  const std::string error = error_of([&] {
    loom::Plan(*gpu, loom::Problem{.axes = {{2, far, length, loom::AxisKind::batch}, {length, 1, 1}}})
        .execute(large->handle(), output.handle());
  });
  if (GetParam().setup.addresses) {
    ASSERT_EQ(error, "no error");
    EXPECT_TRUE(is_transform(row(0), noise(1, length)));
    EXPECT_TRUE(is_transform(row(1), noise(2, length)));
  } else {
    EXPECT_THAT(error, AllOf(StartsWith("unsupported: input spans"), HasSubstr("buffers_have_addresses")));
  }
}

TEST_P(Vulkan, LaunchesThatWouldLeaveTheirBuffersAreRefused) {
  const loom::Plan plan(*gpu, {20});
  const Array input(*gpu, 20);
  const Array output(*gpu, 41);
  const auto error = [&](const loom::Launch& launch) { return error_of([&] { plan.launch(launch); }); };
  EXPECT_THAT(error({.input = input.handle(), .input_offset = 8, .output = output.handle()}),
              StartsWith("invalid_argument: input needs bytes 8 to 168 of a buffer that has 160"));
  EXPECT_THAT(error({.input = input.handle(), .output = output.handle(), .output_offset = 4}),
              StartsWith("invalid_argument: output_offset is 4"));
  EXPECT_THAT(error({.input = output.handle(), .output = output.handle(), .output_offset = 152}),
              HasSubstr("overlaps"));
  // This buffer is a stranger to the second device, which can only ask how much memory it takes.
  const loom::Plan other(application->gpu(), {20});
  EXPECT_THAT(
      error_of([&] { other.launch({.input = input.handle(), .input_offset = 1 << 20, .output = output.handle()}); }),
      StartsWith("invalid_argument: input needs bytes 1048576 to"));
}

using VulkanOnce = VulkanTest;

TEST_F(VulkanOnce, TheFixtureNoticesAMissingBarrier) {
  if (!start({})) return;
  if (!application->is_validated()) GTEST_SKIP() << "no validation layers";
  const Array array(*gpu, 16);
  const auto record = [&] {
    application->record([&](VkCommandBuffer into) {
      const VkBufferCopy region{0, 64, 64};
      auto* buffer = static_cast<VkBuffer>(array.handle());
      for (int i = 0; i < 2; ++i) application->api().vkCmdCopyBuffer(into, buffer, buffer, 1, &region);
    });
  };
  EXPECT_NONFATAL_FAILURE(record(), "SYNC-HAZARD-WRITE");
}

TEST_F(VulkanOnce, CopiesOfManyPiecesKeepEveryByteAndStayInTheirBuffer) {
  if (!start({})) return;
  std::vector<std::uint8_t> values((25 << 20) + 3);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = i % 251;
  loom::Buffer<std::uint8_t> buffer(*gpu, std::vector<std::uint8_t>(values.size() + 2, 255));
  buffer.upload(values, 1);
  values.insert(values.begin(), 255);
  values.push_back(255);
  EXPECT_TRUE(buffer.to_vector() == values);

  EXPECT_EQ(loom_buffer_upload(gpu->handle(), buffer.handle(), 1, values.data(), values.size(), nullptr),
            LOOM_ERROR_INVALID_ARGUMENT);
  EXPECT_THAT(loom_last_error(), StartsWith("offset is 1 and bytes is 26214405, but the buffer has 26214405"));
  application->record([&](VkCommandBuffer into) {
    EXPECT_THAT(error_of([&] { buffer.upload(values, 0, into); }), StartsWith("invalid_argument: queue is 0x"));
    EXPECT_THAT(error_of([&] { gpu->synchronize(into); }), StartsWith("invalid_argument: queue is 0x"));
  });
  EXPECT_THAT(error_of([&] { Array(*gpu, std::size_t{1} << 45); }), StartsWith("out_of_memory: vulkan:"));
}

TEST_F(VulkanOnce, TimingRecordsOnceAndRunsOnceMoreThanItReports) {
  if (!start({})) return;
  const loom::Plan plan(*gpu, in_place(long_length));
  const Array array(*gpu, noise(1, long_length));
  loom::Recording recording(*gpu);
  const auto before = std::chrono::steady_clock::now();
  const std::vector<double> seconds = inside().time(
      [&](void* queue) {
        plan.launch({.input = array.handle(), .output = array.handle(), .queue = queue, .recording = &recording});
      },
      2);
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - before;
  ASSERT_EQ(seconds.size(), 2);
  EXPECT_THAT(seconds, ::testing::Each(::testing::Gt(1e-6)));
  EXPECT_LT(seconds[0] + seconds[1], waited.count());
  EXPECT_TRUE(is_transform(array.to_vector(), noise(1, long_length), 3));
}

}  // namespace
}  // namespace loomfft::test
