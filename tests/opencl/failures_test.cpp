// Each of the driver's calls fails in turn, through the library's table of functions.
#include <map>

#include "opencl/fixture.hpp"
#include "runtime/opencl/opencl.hpp"
#include "support/sabotage.hpp"

namespace loomfft::test {
namespace {

namespace opencl = runtime::opencl;
using opencl::Driver;
using ::testing::IsSupersetOf;
using ::testing::StartsWith;

Sabotage sabotage;

Driver& table() { return const_cast<Driver&>(opencl::driver()); }

// The tag gives each function its own variables. Any function may lack the host's memory; a failed release would only
// leak. The last argument takes the status of those that make an object, and the event of those that enqueue.
template <class Tag, class Result, class... Arguments>
void stand_in(Tag /*tag*/, std::string_view its_name, Result (*&function)(Arguments...)) {
  static const std::string_view name = its_name;
  static Result (*real)(Arguments...) = nullptr;
  real = function;
  if (real == nullptr) return;
  function = [](Arguments... arguments) -> Result {
    [[maybe_unused]] const auto last = std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
    if (name.starts_with("release")) {
      sabotage.count_objects(-1);
    } else if (sabotage.strikes(name)) {
      if constexpr (std::is_pointer_v<Result>) {
        *last = CL_OUT_OF_HOST_MEMORY;
        return nullptr;
      } else {
        return CL_OUT_OF_HOST_MEMORY;
      }
    }
    if constexpr (std::is_same_v<decltype(last), cl_event* const>) sabotage.count_objects(last != nullptr ? 1 : 0);
    if (name.starts_with("create") || name.starts_with("retain")) sabotage.count_objects(1);
    return real(arguments...);
  };
}

// Building takes a driver long even from its cache, so each source is built once.
std::mutex programs_mutex;
std::map<std::string, Owned<cl_program>> programs;
std::set<cl_program> built;
std::vector<std::string> options_built_with;

cl_program create_once(cl_context context, cl_uint count, const char** texts, const size_t* sizes, cl_int* result) {
  const std::lock_guard lock(programs_mutex);
  Owned<cl_program>& program = programs[*texts];
  if (!program) program.reset(clCreateProgramWithSource(context, count, texts, sizes, result));
  *result = clRetainProgram(program.get());
  return program.get();
}

cl_int build_once(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                  void (*notify)(cl_program, void*), void* user) {
  const std::lock_guard lock(programs_mutex);
  const bool is_kept = std::ranges::any_of(programs, [&](const auto& known) { return known.second.get() == program; });
  if (is_kept && !built.insert(program).second) return CL_SUCCESS;
  options_built_with.emplace_back(options);
  return clBuildProgram(program, count, devices, options, notify, user);
}

// clang-format off
#define LOOMFFT_FALLIBLE(F) \
  F(platform_info) F(device_info) F(create_context) F(retain_context) F(release_context) F(create_queue) F(queue_info) \
  F(retain_queue) F(release_queue) F(flush) F(finish) F(create_buffer) F(memory_info) F(release_memory) \
  F(create_program) F(create_program_from_binary) F(program_info) F(build_program) F(release_program) F(create_kernel) \
  F(work_group_info) F(subgroup_info) F(set_argument) F(release_kernel) F(enqueue_kernel) F(enqueue_write) \
  F(enqueue_read) F(enqueue_marker) F(enqueue_barrier) F(event_info) F(profiling_info) F(wait_for_events) \
  F(retain_event) F(release_event)
// clang-format on

class OpenclFailure : public Opencl {
 protected:
  void SetUp() override {
    Opencl::SetUp();
    if (IsSkipped() || HasFailure()) return;
    original_ = table();
    table().create_program = create_once;
    table().build_program = build_once;
#define LOOMFFT_STAND_IN(function) stand_in([] {}, #function, table().function);
    LOOMFFT_FALLIBLE(LOOMFFT_STAND_IN)
#undef LOOMFFT_STAND_IN
  }

  void TearDown() override {
    if (original_) table() = *original_;
    programs.clear();
    built.clear();
    options_built_with.clear();
  }

 private:
  std::optional<Driver> original_;
};

TEST_F(OpenclFailure, ALackOfMemoryInAnyCallIsReportedLeaksNothingAndLeavesTheDeviceUsable) {
  const auto queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Sabotage::Names victims = sabotage.at_each_call([&] {
    std::optional<loom::Device> device;
    std::optional<loom::Plan> plan;
    std::optional<loom::Buffer<Element>> data;
    void* done = nullptr;
    sabotage.step([&] { device = loom::Device::wrap_opencl(queue.get()); });
    sabotage.step([&] { plan = in_place_plan(*device); });
    sabotage.step([&] { data.emplace(*device, elements); });
    sabotage.step([&] { plan->launch({.batch_count = 0, .done_event = &done}); });
    const Owned<cl_event> first(static_cast<cl_event>(done));
    const std::array<void*, 1> waits{first.get()};
    sabotage.step([&] {
      data->upload(signal(1));
      plan->launch({.input = data->handle(), .output = data->handle(), .wait_events = waits, .done_event = &done});
    });
    const Owned<cl_event> second(static_cast<cl_event>(done));
    sabotage.step([&] { device->synchronize(); });
    sabotage.step([&] { EXPECT_TRUE(is_spectrum(data->to_vector(), 1)); });
  });
  EXPECT_THAT(victims, IsSupersetOf({"build_program", "create_buffer", "device_info", "enqueue_barrier",
                                     "enqueue_kernel", "enqueue_marker", "enqueue_read", "event_info", "flush"}));
}

TEST_F(OpenclFailure, OpeningADeviceMayFailInAnyCall) {
  const int ordinal = opencl::find().front().ordinal;
  EXPECT_THAT(sabotage.at_each_call([&] { sabotage.step([&] { opencl::open(ordinal); }); }),
              ::testing::ElementsAre("create_context", "create_queue"));
}

TEST_F(OpenclFailure, TimingMayFailInAnyCall) {
  const auto time = [] { return inside(gpu()).time([](void*) {}, 1); };
  time();  // the device keeps its kernel
  EXPECT_THAT(sabotage.at_each_call([&] { sabotage.step(time); }), ::testing::Contains("profiling_info"));
}

TEST_F(OpenclFailure, AnImageIsBuiltWithTheOptionsOfItsSourceAndMayFailInAnyCall) {
  const ir::Kernel shell{.name = "counts"};
  // The options depend on this text.
  const auto kernel = inside(gpu()).load(
      shell, fmt::format("#if 0\n{}#endif\nkernel void counts() {{}}", print::opencl.chaining.needs));
  const Sabotage::Names victims =
      sabotage.at_each_call([&] { sabotage.step([&] { inside(gpu()).load_image(shell, kernel->image()); }); });
  EXPECT_THAT(victims, IsSupersetOf({"create_program_from_binary", "program_info"}));
  EXPECT_THAT(options_built_with, ::testing::Each(options_built_with.at(1)));
}

// A driver finds memory for a buffer at its first use, so it would refuse that scratch in every later launch too.
TEST_F(OpenclFailure, TheScratchOfALaunchThatFailedIsNotLentAgain) {
  const loom::Device device = loom::Device::wrap_opencl(gpu().info().queue);
  const auto refused = [](runtime::Commands& commands) {
    commands.borrow(1 << 20);
    opencl::check(CL_MEM_OBJECT_ALLOCATION_FAILURE, "launching a kernel");
  };
  EXPECT_THROW(inside(device).submit({}, refused), Error);
  inside(device).submit({}, [](runtime::Commands& commands) {
    EXPECT_EQ(opencl::query<size_t>(clGetMemObjectInfo, static_cast<cl_mem>(commands.borrow(64).buffer), CL_MEM_SIZE),
              64);
  });
}

TEST_F(OpenclFailure, ABufferThatLacksResourcesLacksMemory) {
  table().create_buffer = [](cl_context, cl_mem_flags, size_t, void*, cl_int* result) -> cl_mem {
    *result = CL_OUT_OF_RESOURCES;
    return nullptr;
  };
  EXPECT_THAT(error_of([] { loom::Buffer<char>(gpu(), 1); }), StartsWith("out_of_memory: "));
}

}  // namespace
}  // namespace loomfft::test
