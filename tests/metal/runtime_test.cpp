// Runs the Metal back end, as it is built on Apple's metal-cpp, over the mock. The tests play the application.
#include <gmock/gmock.h>

#include <cstring>
#include <future>

#include "api/handles.hpp"
#include "bench/benchmark.hpp"
#include "check/compare.hpp"
#include "check/random.hpp"
#include "loomfft_collectives.hpp"
#include "metal/mock.hpp"
#include "runtime/metal/metal.hpp"
#include "support/bits.hpp"
#include "support/devices.hpp"

namespace loomfft::test::mock {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Element = std::complex<float>;

template <class T, class... Arguments>
Ref<T> make(Arguments... arguments) {
  return Ref<T>::adopt(new T(arguments...));
}

// Every test must leave no object behind.
class Metal : public testing::Test {
 protected:
  static Device* add_gpu() { return system().devices.emplace_back(make<Device>()).get(); }
  void TearDown() override {
    system() = {};
    EXPECT_EQ(Object::count_alive(), 0);
  }

  Device* gpu = add_gpu();
};

// Makes a GPU so small that 131 points take several passes, and scratch.
Device* shrunk(Device* gpu) {
  gpu->families = {apple1, apple3};
  gpu->shared_bytes = 256;
  return gpu;
}

bool is_spectrum(const std::vector<Element>& result, const std::vector<Element>& signal) {
  std::vector<check::Exact> expected(signal.begin(), signal.end());
  check::reference_dft(expected, {std::ssize(signal)}, {true}, false);
  return check::relative_error(result, expected) <= check::error_bound({std::ssize(signal)}, Precision::fp32);
}

// An out-of-place transform in the application's own buffers, at odd offsets.
struct Job {
  static constexpr std::int64_t length = 131;
  static constexpr std::size_t bytes = length * sizeof(Element);

  explicit Job(Device* gpu, Tracking tracking = tracked)
      : queue(make<Queue>(shrunk(gpu))),
        input(make<Buffer>(gpu, 8 + bytes, private_storage, tracking)),
        output(make<Buffer>(gpu, 24 + bytes, private_storage, tracking)),
        scratch(make<Buffer>(gpu, 40 + plan->scratch_bytes(), private_storage, tracking)) {
    EXPECT_GT(plan->scratch_bytes(), 0);
  }

  void fill() const { std::memcpy(&input->bytes[8], values.data(), bytes); }
  [[nodiscard]] loom::Launch launch(void* target, bool gives_scratch = true) const {
    return {.input = input.get(),
            .input_offset = 8,
            .output = output.get(),
            .output_offset = 24,
            .scratch = gives_scratch ? scratch.get() : nullptr,
            .scratch_offset = gives_scratch ? 40U : 0U,
            .scratch_bytes = gives_scratch ? scratch->length : 0,
            .queue = target};
  }
  [[nodiscard]] std::string error_with(const loom::Launch& launch) const {
    return error_of([&] { plan->launch(launch); });
  }
  // Also wipes the output.
  [[nodiscard]] bool is_right() const {
    std::vector<Element> result(length);
    std::memcpy(result.data(), &output->bytes[24], bytes);
    std::ranges::fill(output->bytes, std::byte{0xff});
    return is_spectrum(result, values);
  }

  std::vector<Element> values = check::random_input<float>(1, length);
  Ref<Queue> queue;
  std::optional<loom::Device> device = loom::Device::wrap_metal(queue.get());
  std::optional<loom::Plan> plan = loom::Plan(*device, {length});
  Ref<Buffer> input;
  Ref<Buffer> output;
  Ref<Buffer> scratch;
};

void run(const Ref<CommandBuffer>& commands) {
  commands->commit();
  commands->wait();
}

Limits limits_of(const loom::Device& device) { return api::device_behind(device.handle())->info().limits; }

TEST_F(Metal, TransformsOnOldAndNewSystemsInEitherKindOfMemory) {
  for (const bool is_new : {true, false}) {
    system().has_math_mode = system().lists_devices = gpu->has_unified_memory = is_new;
    const loom::Device device("metal");
    EXPECT_EQ(device.name(), "metal:0");
    EXPECT_EQ(device.context(), gpu);
    EXPECT_EQ(failure_of(device, batched(3, {120})), "");
    EXPECT_THAT(loom::Plan(device, batched(3, {120})).source(), HasSubstr("simd_shuffle"));
    EXPECT_EQ(gpu->blits == 0, is_new);
    EXPECT_THAT(error_of([&] { loom::Plan(device, {8}, loom::Precision::fp64); }), StartsWith("unsupported"));
  }
}

TEST_F(Metal, ListsTheBestGpuFirstAndKnowsEachFamily) {
  gpu->model = "Intel(R) UHD Graphics 630";
  gpu->families = {mac2};
  Device* radeon = add_gpu();
  radeon->model = "AMD Radeon Pro 5500M";
  radeon->families = {mac2};
  radeon->has_unified_memory = false;
  radeon->shared_bytes = 64 << 10;
  Device* phone = add_gpu();
  phone->model = "Apple A10 GPU";
  phone->families = {apple1, apple3};
  phone->shared_bytes = 16 << 10;
  phone->max_threads.width = 512;
  add_gpu();

  const loom::Device best("metal");
  EXPECT_EQ(best.name(), "metal:1");
  EXPECT_EQ(best.description(), "AMD Radeon Pro 5500M, separate memory");
  const auto summary = [](const char* name) {
    const Limits limits = limits_of(loom::Device(name));
    EXPECT_TRUE(limits.has_int64 && !limits.has_fp64);
    return std::tuple(limits.tile_bytes >> 10, limits.max_threads, limits.has_shuffles, limits.longest_unshared);
  };
  EXPECT_EQ(summary("metal:0"), std::tuple(32, 256, false, 0));
  EXPECT_EQ(summary("metal:1"), std::tuple(32, 1024, true, 0));
  EXPECT_EQ(summary("metal:2"), std::tuple(16, 512, false, 256));
  EXPECT_EQ(summary("metal:3"), std::tuple(32, 1024, true, 256));
  EXPECT_EQ(loom::Device::wrap_metal(make<Queue>(phone).get()).name(), "metal:2");

  system().devices.clear();
  EXPECT_THAT(error_of([] { loom::Device("metal"); }), StartsWith("no_device: Metal finds no GPU"));
}

TEST_F(Metal, EncodesBetweenTheCallersWorkWithNoBlitWaitOrAllocation) {
  const Job job(gpu, untracked);
  for (const Dispatching type : {serial, concurrent}) {
    std::ranges::fill(job.input->bytes, std::byte{0xff});
    const auto commands = make<CommandBuffer>(job.queue.get());
    const auto encoder = make<Encoder>(commands.get(), type);
    encoder->add([&] { job.fill(); }, {});
    const auto before = std::tuple(gpu->blits, gpu->waits, gpu->buffers_made, Object::count_alive());
    gpu->dispatches = 0;
    job.plan->launch(job.launch(encoder.get()));
    EXPECT_EQ(std::tuple(gpu->blits, gpu->waits, gpu->buffers_made, Object::count_alive()), before);
    EXPECT_GT(gpu->dispatches, 1);
    EXPECT_EQ(gpu->barriers, type == concurrent ? gpu->dispatches + 1 : 0);
    bool was_right = false;
    encoder->add([&] { was_right = job.is_right(); }, {});
    encoder->end();
    run(commands);
    EXPECT_TRUE(was_right);
  }
  // Only the caller's encoder can be fenced.
  EXPECT_THAT(job.error_with(job.launch(nullptr)), HasSubstr("input is an MTLBuffer without hazard tracking"));
}

TEST_F(Metal, ARecordingKeepsAllThatAnUnretainingCommandBufferUses) {
  Job job(gpu);
  job.fill();
  const auto commands = make<CommandBuffer>(job.queue.get(), false);
  loom::Launch launch = job.launch(commands.get(), false);
  EXPECT_THAT(job.error_with(launch), StartsWith("invalid_argument: scratch and recording are null"));

  loom::Recording recording(*job.device);
  launch.recording = &recording;
  const int buffers = gpu->buffers_made;
  job.plan->launch(launch);
  recording.reset();
  job.plan->launch(launch);
  EXPECT_EQ(gpu->buffers_made, buffers + 1);
  EXPECT_EQ(commands->state, not_enqueued);
  job.plan.reset();
  job.device.reset();
  run(commands);
  EXPECT_TRUE(job.is_right());
}

TEST_F(Metal, QueuesRunWithoutWaitingAndNeverShareScratch) {
  Job job(gpu);
  job.fill();
  const auto other = make<Queue>(gpu);
  const int waits = gpu->waits;
  const int buffers = gpu->buffers_made;
  for (int i = 0; i < 3; ++i) job.plan->launch(job.launch(nullptr, false));
  EXPECT_EQ(gpu->buffers_made, buffers + 1);
  job.plan->launch(job.launch(other.get(), false));
  EXPECT_EQ(gpu->buffers_made, buffers + 2);
  EXPECT_EQ(gpu->waits, waits);

  // A plan's tables go up without waiting for the caller's work.
  const loom::Plan later(*job.device, {60});
  EXPECT_FALSE(job.is_right());
  job.device->synchronize(other.get());
  EXPECT_TRUE(job.is_right());

  job.plan.reset();
  job.queue->run();
  EXPECT_TRUE(job.is_right());
}

TEST_F(Metal, AFailedCommandBufferFailsEveryCopyUntilItIsSynchronized) {
  const Job job(gpu);
  job.fill();
  const auto download = [&] {
    Element element;
    loom::detail::check(loom_buffer_download(job.device->handle(), job.output.get(), 0, &element, 8, nullptr));
  };
  gpu->next_failure = 2;
  job.plan->launch(job.launch(nullptr));
  job.queue->run();
  job.plan->launch(job.launch(nullptr));  // which drops those that have finished
  EXPECT_EQ(error_of([&] { job.device->synchronize(make<Queue>(gpu).get()); }), "no error");
  const std::string timeout = "device: a Metal command buffer failed (the mock's failure): transform less at once";
  EXPECT_EQ(error_of(download), timeout);
  EXPECT_EQ(error_of(download), timeout);
  EXPECT_EQ(error_of([&] { job.device->synchronize(); }), timeout);
  EXPECT_EQ(error_of(download), "no error");

  gpu->next_failure = 8;
  EXPECT_THAT(error_of(download), StartsWith("out_of_memory"));
}

TEST_F(Metal, WhicheverCallFailsTheCallerIsToldNothingLeaksAndARetryIsRight) {
  shrunk(gpu)->has_unified_memory = false;
  const std::vector<Element> signal = check::random_input<float>(1, 256);
  loom::Problem problem = batched(1, {256});
  problem.placement = loom::Placement::in_place;
  for (gpu->failing_call = 0; gpu->calls >= gpu->failing_call && !HasFailure(); ++gpu->failing_call) {
    SCOPED_TRACE(gpu->failing_call);
    gpu->calls = 0;
    int errors = 0;
    {
      std::optional<loom::Device> device;
      std::optional<loom::Plan> plan;
      std::optional<loom::Buffer<Element>> data;
      const auto persist = [&](const std::function<void()>& step) {
        const std::string error = error_of(step);
        if (error == "no error") return;
        ++errors;
        EXPECT_THAT(error, testing::AnyOf(StartsWith("device: "), StartsWith("out_of_memory: ")));
        gpu->memory_bytes = 1 << 30;
        if (device) error_of([&] { device->synchronize(); });
        step();
      };
      persist([&] { device.emplace("metal"); });
      persist([&] { plan = loom::Plan(*device, problem); });
      EXPECT_GT(plan->scratch_bytes(), 0);
      persist([&] { data.emplace(*device, signal.size()); });
      persist([&] {
        data->upload(signal);
        plan->execute(*data, *data);
        EXPECT_TRUE(is_spectrum(data->to_vector(), signal));
      });
    }
    EXPECT_EQ(errors, gpu->calls > gpu->failing_call ? 1 : 0);
    EXPECT_EQ(Object::count_alive(), 1);  // the GPU
  }
  EXPECT_GT(gpu->failing_call, 30);
}

TEST_F(Metal, PlansAgainWhenAPipelineAllowsFewerThreads) {
  gpu->pipeline_threads = 32;
  const loom::Device device("metal");
  EXPECT_EQ(failure_of(device, batched(2, {2048})), "");
  EXPECT_GT(gpu->compilations, gpu->dispatches);
}

TEST_F(Metal, AnExportHoldsTheSource) {
  const loom::Device device("metal");
  const check::Trial trial{.problem = batched(2, {24})};
  const loom::Plan plan(device, trial.problem);
  const std::vector<std::byte> bytes = loom::export_plan(plan);
  EXPECT_THAT(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()), HasSubstr(plan.source()));
  const loom::Plan again = loom::import_plan(device, bytes);
  EXPECT_TRUE(loom::info_of(again).is_restored);
  EXPECT_TRUE(bits_of(device, again, trial) == bits_of(device, plan, trial));
}

TEST_F(Metal, KnowsWhetherAPipelineHasItsSubgroups) {
  gpu->width = 64;
  const std::shared_ptr<runtime::Gpu> device = runtime::metal::open(0);
  const std::string text = "#include <metal_stdlib>\nkernel void idle() {}";
  for (const int subgroup : {0, 32, 64}) {
    EXPECT_EQ(device->load({.name = "idle", .threads = 64, .subgroup = subgroup}, text)->has_its_subgroups(),
              subgroup != 32);
  }
  EXPECT_EQ(failure_of(as_device(device), batched(5, {120})), "");
  EXPECT_THAT(loom::Plan(as_device(device), batched(5, {120})).source(), Not(HasSubstr("simd_shuffle")));
}

TEST_F(Metal, PassesOnWhatTheCompilerSays) {
  const std::shared_ptr<runtime::Gpu> device = runtime::metal::open(0);
  const auto refusal = [&](const std::string& text) {
    try {
      device->load({.name = "idle"}, "#include <metal_stdlib>\n" + text);
    } catch (const Error& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  EXPECT_THAT(refusal("kernel void idle() { mistake; }"), HasSubstr("undeclared identifier 'mistake'"));
  EXPECT_THAT(refusal("kernel void other() {}"), HasSubstr("no kernel named idle"));
  gpu->pipeline_threads = 0;
  EXPECT_THAT(refusal("kernel void idle() {}"), HasSubstr("exceeds available temporary registers"));
}

TEST_F(Metal, CopiesAnyBytesOfAnyStorage) {
  const loom::Device device("metal");
  constexpr std::size_t size = 17 << 20;  // more than is staged at once
  std::vector<std::byte> pattern(size);
  for (std::size_t i = 0; i < size; ++i) pattern[i] = static_cast<std::byte>(i % 251);
  for (const Storage storage : {shared_storage, managed_storage, private_storage}) {
    const auto buffer = make<Buffer>(gpu, size, storage);
    std::vector<std::byte> expected = buffer->bytes;
    for (const auto& [offset, bytes] :
         {std::pair<std::size_t, std::size_t>{5, 1}, {3, 2}, {1, size - 3}, {8, size - 8}}) {
      ASSERT_EQ(loom_buffer_upload(device.handle(), buffer.get(), offset, pattern.data(), bytes, nullptr), 0);
      std::memcpy(&expected[offset], pattern.data(), bytes);
      EXPECT_TRUE(buffer->bytes == expected);
      std::vector<std::byte> back(bytes);
      ASSERT_EQ(loom_buffer_download(device.handle(), buffer.get(), offset, back.data(), bytes, nullptr), 0);
      EXPECT_EQ(std::memcmp(back.data(), pattern.data(), bytes), 0);
    }
    EXPECT_EQ(loom_buffer_upload(device.handle(), buffer.get(), 4, pattern.data(), size, nullptr),
              LOOM_ERROR_INVALID_ARGUMENT);
  }
  const auto odd = make<Buffer>(gpu, 7, private_storage);
  EXPECT_EQ(loom_buffer_upload(device.handle(), odd.get(), 0, pattern.data(), 7, nullptr), LOOM_ERROR_INVALID_ARGUMENT);
}

TEST_F(Metal, RefusesWrongObjectsByName) {
  const Job job(gpu);
  const auto error_with = [&](auto member, auto value) {
    loom::Launch launch = job.launch(nullptr);
    launch.*member = value;
    return job.error_with(launch);
  };
  using loom::Launch;
  Device* other = add_gpu();
  other->model = "Apple M9";
  EXPECT_THAT(error_with(&Launch::input, job.queue.get()), HasSubstr("which is not an MTLBuffer"));
  EXPECT_THAT(error_with(&Launch::output, make<Buffer>(other, 4096).get()),
              HasSubstr("output belongs to the GPU \"Apple M9\""));
  EXPECT_THAT(error_with(&Launch::output_offset, 32),
              HasSubstr("output needs bytes 32 to 1080 of a buffer that has 1072"));
  EXPECT_THAT(error_with(&Launch::input_offset, 4), HasSubstr("input_offset is 4"));
  EXPECT_THAT(error_with(&Launch::output, job.input.get()), HasSubstr("overlaps"));
  EXPECT_THAT(error_with(&Launch::queue, job.input.get()), HasSubstr("pass an MTLComputeCommandEncoder"));
  EXPECT_THAT(error_with(&Launch::queue, make<Queue>(other).get()), HasSubstr("queue belongs to the GPU"));
  const auto commands = make<CommandBuffer>(job.queue.get());
  EXPECT_THAT(error_of([&] { job.device->synchronize(commands.get()); }), HasSubstr("cannot wait for"));
  run(commands);
  EXPECT_THAT(error_with(&Launch::queue, commands.get()), HasSubstr("has been committed"));
  EXPECT_THAT(error_of([&] { loom::Device::wrap_metal(gpu); }), HasSubstr("pass an MTLCommandQueue"));
  EXPECT_THAT(error_of([&] { loom::Device::wrap_metal(nullptr); }), HasSubstr("pass an MTLCommandQueue"));
  EXPECT_EQ(gpu->dispatches, 0);

  EXPECT_THAT(error_of([&] { loom::Buffer<char>(*job.device, 1 << 29); }), HasSubstr("holds at most 268435456"));
  gpu->memory_bytes = 1 << 20;
  EXPECT_THAT(error_of([&] { loom::Buffer<char>(*job.device, 1 << 20); }), StartsWith("out_of_memory"));
  EXPECT_EQ(error_of([&] { loom::Buffer<char>(*job.device, 0); }), "no error");
}

TEST_F(Metal, ScansBytesInAConcurrentEncoder) {
  constexpr std::size_t count = 20'001;
  const auto queue = make<Queue>(gpu);
  const loom::Device device = loom::Device::wrap_metal(queue.get());
  const auto input = make<Buffer>(gpu, 3 + count);
  const auto output = make<Buffer>(gpu, 4 * count);
  std::vector<std::uint32_t> expected;
  for (std::uint32_t i = 0, sum = 0; i < count; ++i) {
    input->bytes[3 + i] = static_cast<std::byte>(i % 251);
    expected.push_back(sum += i % 251);
  }
  loom::Recording recording(device);
  const auto commands = make<CommandBuffer>(queue.get());
  const auto encoder = make<Encoder>(commands.get(), concurrent);
  loom::Collective(device, {.input_type = loom::Type::u8})
      .launch({.count = count,
               .input = input.get(),
               .input_offset = 3,
               .output = output.get(),
               .queue = encoder.get(),
               .recording = &recording});
  encoder->end();
  run(commands);
  EXPECT_GT(gpu->dispatches, 1);
  EXPECT_EQ(std::memcmp(output->bytes.data(), expected.data(), 4 * count), 0);
}

TEST_F(Metal, ThreadsShareADevice) {
  shrunk(gpu);
  const loom::Device device("metal");
  std::vector<std::future<std::string>> failures(4);
  for (int i = 0; i < 4; ++i) {
    failures[i] = std::async(std::launch::async, [&, i] {
      std::string all;
      for (int count = 1; count < 6; ++count)
        all += failure_of(device, {.problem = batched(2, {131}), .batch_count = count + i});
      return all;
    });
  }
  for (auto& failure : failures) EXPECT_EQ(failure.get(), "");
}

TEST_F(Metal, TheBenchmarkReadsTheGpusClock) {
  const bench::Results results = bench::run_benchmark(
      loom::Device("metal"), {.suites = {{"", {{16}}}}, .mib = 1, .peers = false}, [](auto, auto) {});
  ASSERT_EQ(results.cases.size(), 1);
  EXPECT_EQ(results.cases[0].timings[0].failure, "");
  EXPECT_NEAR(results.cases[0].timings[0].seconds, 0.5, 1e-9);
  EXPECT_NEAR(results.cases[0].floor_seconds, 0.5, 1e-9);
}

}  // namespace
}  // namespace loomfft::test::mock
