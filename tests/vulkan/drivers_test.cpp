// Opening and wrapping devices, compiling for them, and drivers with other limits than the one at hand.
#include <cstdlib>
#include <future>
#include <map>
#include <mutex>

#include "ir/builder.hpp"
#include "runtime/vulkan/memory.hpp"
#include "runtime/vulkan/spirv.hpp"
#include "vulkan/fixture.hpp"

namespace loomfft::test {
namespace {

namespace vulkan = runtime::vulkan;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// Stands between loomfft and the layers, through get_instance_proc_addr. It notes calls, and makes limits stricter.
struct Disguise {
  std::function<void(VkPhysicalDeviceProperties&)> properties = [](auto&) {};
  std::function<void(VkPhysicalDeviceSubgroupSizeControlProperties&)> subgroup_sizes = [](auto&) {};
  std::optional<VkDriverId> driver;
  std::map<std::string, PFN_vkVoidFunction, std::less<>> real;
  int allocations = 0;
  int descriptor_pools = 0;
  VkPipelineCache cache = VK_NULL_HANDLE;
  std::uint32_t pinned_subgroup = 0;
  bool full_subgroups = false;
} disguise;

#define REAL(name) reinterpret_cast<PFN_##name>(disguise.real.at(#name))

void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  REAL(vkGetPhysicalDeviceProperties)(device, properties);
  disguise.properties(*properties);
}

void get_more_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  REAL(vkGetPhysicalDeviceProperties2)(device, properties);
  for (auto* next = static_cast<VkBaseOutStructure*>(properties->pNext); next != nullptr; next = next->pNext) {
    if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES && disguise.driver) {
      reinterpret_cast<VkPhysicalDeviceDriverProperties*>(next)->driverID = *disguise.driver;
    }
    if (next->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES) continue;
    disguise.subgroup_sizes(*reinterpret_cast<VkPhysicalDeviceSubgroupSizeControlProperties*>(next));
  }
}

VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* callbacks,
                         VkDeviceMemory* memory) {
  ++disguise.allocations;
  return REAL(vkAllocateMemory)(device, info, callbacks, memory);
}

VkResult create_pool(VkDevice device, const VkDescriptorPoolCreateInfo* info, const VkAllocationCallbacks* callbacks,
                     VkDescriptorPool* pool) {
  ++disguise.descriptor_pools;
  return REAL(vkCreateDescriptorPool)(device, info, callbacks, pool);
}

VkResult create_pipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                          const VkComputePipelineCreateInfo* info, const VkAllocationCallbacks* callbacks,
                          VkPipeline* pipelines) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const auto* pinned = static_cast<const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo*>(info->stage.pNext);
  disguise.cache = cache;
  disguise.pinned_subgroup = pinned != nullptr ? pinned->requiredSubgroupSize : 0;
  disguise.full_subgroups = (info->stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT) != 0;
  return REAL(vkCreateComputePipelines)(device, cache, count, info, callbacks, pipelines);
}

PFN_vkVoidFunction device_function(VkDevice device, const char* name);

PFN_vkVoidFunction replaced(const std::string& name, PFN_vkVoidFunction real) {
  const auto plain = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  const std::map<std::string, PFN_vkVoidFunction> ours{{"vkGetDeviceProcAddr", plain(device_function)},
                                                       {"vkGetPhysicalDeviceProperties", plain(get_properties)},
                                                       {"vkGetPhysicalDeviceProperties2", plain(get_more_properties)},
                                                       {"vkAllocateMemory", plain(allocate_memory)},
                                                       {"vkCreateDescriptorPool", plain(create_pool)},
                                                       {"vkCreateComputePipelines", plain(create_pipelines)}};
  disguise.real[name] = real;
  return ours.contains(name) ? ours.at(name) : real;
}

PFN_vkVoidFunction device_function(VkDevice device, const char* name) {
  return replaced(name, REAL(vkGetDeviceProcAddr)(device, name));
}

PFN_vkVoidFunction instance_function(VkInstance instance, const char* name) {
  return replaced(name, vulkan::system_loader()(instance, name));
}

class VulkanDriver : public VulkanTest {
 protected:
  void SetUp() override { disguise = {}; }

  void put_on_disguise(VkPipelineCache cache = VK_NULL_HANDLE) {
    loom_vulkan_device description = application->description();
    description.get_instance_proc_addr = reinterpret_cast<PFN_vkVoidFunction>(instance_function);
    description.pipeline_cache = cache;
    gpu = application->wrap(description);
  }

  // Each thread writes the number of the thread that mirrors it in its subgroup.
  static ir::Kernel mirror(int threads, int subgroup) {
    ir::Builder builder("mirror", threads, subgroup);
    const int output = builder.buffer("numbers", ir::Type::i32, ir::Space::global);
    const ir::Index thread = builder.thread();
    const ir::Index lane = ir::Index(subgroup - 1) - thread % subgroup;
    builder.store(output, thread, builder.shuffle(builder.number(thread, ir::Type::i32), lane));
    return std::move(builder).finish();
  }

  std::vector<int> run(const runtime::Kernel& kernel, int count) {
    const loom::Buffer<int> output(*gpu, std::vector<int>(count, -1));
    const runtime::Reach reach{"output", {output.handle()}, 0, 4 * std::int64_t{count}, 4};
    inside().submit({}, [&](runtime::Commands& commands) { commands.run(kernel, 1, {&reach, 1}, {}); });
    return output.to_vector();
  }

  void expect_mirrored(int threads, int subgroup) {
    const std::vector<int> numbers = run(*inside().compile(mirror(threads, subgroup)), threads);
    for (int i = 0; i < threads; ++i) ASSERT_EQ(numbers[i], i ^ (subgroup - 1)) << threads << " threads, at " << i;
  }
};

TEST_F(VulkanDriver, AnOpenedDeviceUsesAddressesAndFp64InEveryVersion) {
  for (const int minor : {1, 2, 3}) {
    if (!start({.opened = true, .minor_version = minor})) return;
    EXPECT_EQ(&inside().dialect(), &print::glsl_with_addresses) << minor;
    EXPECT_TRUE(inside().info().limits.has_narrow_storage) << minor;
    EXPECT_EQ(failure_of(*gpu, batched(3, {60}, loom::Precision::fp64)), "") << minor;
  }
}

TEST_F(VulkanDriver, ANamedDeviceGivesItsHandlesAndTheLockOfItsQueue) {
  if (!start({})) return;
  const loom::Device named("vulkan");
  const loom_device_info info = named.info();
  EXPECT_EQ(named.name(), gpu->name());
  EXPECT_EQ(named.description(), gpu->description());
  EXPECT_TRUE(info.instance && info.physical_device && info.context && info.queue);
  EXPECT_THAT(loom::device_names(), ::testing::Contains(named.name()));
  EXPECT_EQ(failure_of(named, batched(5, {2})), "");

  ASSERT_EQ(loom_vulkan_lock_queue(named.handle()), LOOM_SUCCESS);
  auto other = std::async(std::launch::async, [&] { named.synchronize(); });
  EXPECT_EQ(other.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  EXPECT_EQ(loom_vulkan_unlock_queue(named.handle()), LOOM_SUCCESS);
  other.get();
  EXPECT_EQ(loom_vulkan_lock_queue(loom::Device("cpu").handle()), LOOM_ERROR_INVALID_ARGUMENT);
}

TEST_F(VulkanDriver, WrappingNamesTheFieldThatIsWrong) {
  if (!start({})) return;
  const auto error = [&](const std::function<void(loom_vulkan_device&)>& spoil) {
    loom_vulkan_device description = application->description();
    spoil(description);
    return error_of([&] { loom::Device::wrap_vulkan(description); });
  };
  const auto names = [](const std::string& text) { return StartsWith("invalid_argument: vulkan." + text); };
  const VkApplicationInfo stranger{VK_STRUCTURE_TYPE_APPLICATION_INFO};
  EXPECT_THAT(error([](auto& given) { given.size = 8; }), names("size"));
  EXPECT_THAT(error([](auto& given) { given.queue = nullptr; }), names("queue is null"));
  EXPECT_THAT(error([](auto& given) { given.create_info = nullptr; }), names("create_info is null"));
  EXPECT_THAT(error([&](auto& given) { given.create_info = &stranger; }), names("create_info has sType 0"));
  EXPECT_THAT(error([](auto& given) { given.api_version = VK_API_VERSION_1_0; }), names("api_version is 0x400000"));
  EXPECT_THAT(error([](auto& given) { given.queue_family = 99; }), names("queue_family is 99"));
  EXPECT_THAT(error([](auto& given) { given.physical_device = given.device; }), names("physical_device is"));
  EXPECT_THAT(error([](auto& given) { given.lock_queue = [](void*) {}; }), names("unlock_queue is null"));
  EXPECT_THAT(error([](auto& given) { given.buffers_have_addresses = 1; }),
              AllOf(names("buffers_have_addresses is set"), HasSubstr("bufferDeviceAddress")));
}

TEST_F(VulkanDriver, WithoutADriverTheErrorSaysWhatToInstallAndTheCpuStillWorks) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a fresh process, which has not found the drivers yet
  const auto without_driver = [] {
    for (const char* name : {"VK_ICD_FILENAMES", "VK_DRIVER_FILES"}) setenv(name, "/dev/null/none.json", 1);
    std::fputs(error_of([] { loom::Device("vulkan"); }).c_str(), stderr);
    std::_Exit(failure_of(loom::Device("cpu"), batched(2, {12})).empty() ? 0 : 1);
  };
  EXPECT_EXIT(without_driver(), ::testing::ExitedWithCode(0), "no_device: Vulkan.*install .*choose another device");
}

TEST_F(VulkanDriver, SmallBuffersShareTheFewAllocationsThatADriverAllows) {
  if (!start({})) return;
  disguise.properties = [](auto& properties) { properties.limits.maxMemoryAllocationCount = 4; };
  put_on_disguise();
  std::vector<Array> arrays;
  arrays.reserve(102);
  for (int i = 0; i < 100; ++i) arrays.emplace_back(*gpu, noise(i, 500));
  for (int i = 0; i < 100; ++i) ASSERT_EQ(arrays[i].to_vector(), noise(i, 500));
  EXPECT_EQ(disguise.allocations, 2);  // one is for the copies
  for (int i = 0; i < 2; ++i) arrays.emplace_back(*gpu, 1 << 20);
  EXPECT_THAT(error_of([&] { Array(*gpu, 1 << 20); }), AllOf(StartsWith("out_of_memory"), HasSubstr("4 allocations")));
  arrays.pop_back();
  EXPECT_EQ(error_of([&] { Array(*gpu, 1 << 20); }), "no error");
}

TEST_F(VulkanDriver, RepeatedLaunchesReuseTheirScratchAndPools) {
  if (!start({})) return;
  put_on_disguise();
  const loom::Plan plan(*gpu, in_place(4 * long_length));  // its scratch has an allocation to itself
  const Array array(*gpu, Elements(4 * long_length));
  loom::Recording recording(*gpu);
  for (int round = 0; round < 2; ++round) {
    disguise.allocations = disguise.descriptor_pools = 0;
    application->run(application->record([&](VkCommandBuffer into) {
      plan.launch({.input = array.handle(), .output = array.handle(), .queue = into, .recording = &recording});
    }));
    recording.reset();
    EXPECT_EQ(disguise.descriptor_pools, round == 0 ? 1 : 0);
    plan.execute(array.handle(), array.handle());
    gpu->synchronize();
    EXPECT_EQ(disguise.allocations, round == 0 ? 2 : 0);  // the recording's scratch, and the own queue's
  }
}

TEST_F(VulkanDriver, TightLimitsOnDescriptorsAndGroupsAreKept) {
  if (!start({})) return;
  disguise.properties = [](auto& properties) {
    properties.limits.minStorageBufferOffsetAlignment = 256;
    properties.limits.maxStorageBufferRange = 1 << 18;
    properties.limits.maxComputeWorkGroupCount[0] = 3;
    properties.limits.maxComputeWorkGroupInvocations = 128;
  };
  put_on_disguise();
  EXPECT_EQ(gpu->info().max_threads, 128);
  EXPECT_EQ(failure_of(*gpu, loom::Problem{.axes = {{700, -21, 23, loom::AxisKind::batch}, {20, 1, -1}}}), "");
  EXPECT_THAT(failure_of(*gpu, in_place(long_length)), HasSubstr("reaches only 262144"));
}

TEST_F(VulkanDriver, PipelinesGoIntoTheCallersCache) {
  if (!start({})) return;
  const VkPipelineCacheCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
  VkPipelineCache cache = VK_NULL_HANDLE;
  ASSERT_EQ(application->api().vkCreatePipelineCache(application->device(), &info, nullptr, &cache), VK_SUCCESS);
  for (VkPipelineCache given : {cache, VkPipelineCache{}}) {
    put_on_disguise(given);
    EXPECT_EQ(failure_of(*gpu, batched(5, {2})), "");
    EXPECT_NE(disguise.cache, VK_NULL_HANDLE);
    EXPECT_EQ(disguise.cache == cache, given == cache);
  }
  application->api().vkDestroyPipelineCache(application->device(), cache, nullptr);
}

TEST_F(VulkanDriver, ShufflesWorkInFullPartialAndNarrowerSubgroups) {
  if (!start({})) return;
  put_on_disguise();
  const int size = gpu->info().subgroup_size;
  ASSERT_GE(size, 4);
  expect_mirrored(3 * size, size);
  EXPECT_TRUE(disguise.full_subgroups);
  expect_mirrored(size + size / 2, size / 2);
  EXPECT_FALSE(disguise.full_subgroups);
  EXPECT_FALSE(inside().compile(mirror(2 * size, 2 * size))->has_its_subgroups());
}

TEST_F(VulkanDriver, SubgroupsThatMayVaryArePinnedOrNotUsed) {
  if (!start({})) return;
  const int size = gpu->info().subgroup_size;
  disguise.subgroup_sizes = [size](auto& sizes) {
    sizes.minSubgroupSize = 2;
    sizes.maxSubgroupSize = size;
    sizes.maxComputeWorkgroupSubgroups = 2;
  };
  put_on_disguise();
  const int pinned = gpu->info().subgroup_size;
  expect_mirrored(2 * pinned, pinned);
  EXPECT_EQ(disguise.pinned_subgroup, pinned);
  EXPECT_EQ(inside().compile(mirror(4 * pinned, pinned))->allowed_threads(), 2 * pinned);

  disguise.properties = [](auto& properties) { properties.vendorID = 0x8086; };
  start({.features = false});
  put_on_disguise();
  EXPECT_EQ(gpu->info().subgroup_size, 0);
}

TEST_F(VulkanDriver, AmdsGpusShuffleAndChainButNotThroughMoltenVk) {
  if (!start({})) return;
  const auto limits_of = [&](std::uint32_t vendor, VkDriverId driver) {
    disguise.properties = [vendor](auto& properties) { properties.vendorID = vendor; };
    disguise.driver = driver;
    put_on_disguise();
    return inside().info().limits;
  };
  const Limits native = limits_of(0x1002, VK_DRIVER_ID_MESA_RADV);
  EXPECT_TRUE(native.has_shuffles && native.chains_groups);
  const Limits layered = limits_of(0x1002, VK_DRIVER_ID_MOLTENVK);
  EXPECT_FALSE(layered.has_shuffles || layered.chains_groups);
  EXPECT_TRUE(limits_of(0x106b, VK_DRIVER_ID_MOLTENVK).has_shuffles);
}

TEST_F(VulkanDriver, AMemoryModelWithoutDeviceScopeRefusesOnlyAtomics) {
  if (!start({.minor_version = 1})) return;
  loom_vulkan_device description = application->description();
  VkDeviceCreateInfo create_info = *static_cast<const VkDeviceCreateInfo*>(description.create_info);
  VkPhysicalDeviceVulkanMemoryModelFeatures model{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, .vulkanMemoryModel = VK_TRUE};
  vulkan::chain(create_info, model);
  description.create_info = &create_info;
  gpu = application->wrap(description);
  EXPECT_EQ(failure_of(*gpu, batched(5, {2})), "");
  const auto sort_points = [&] {
    loom::Nufft(*gpu, {.modes = {3}, .tolerance = 1e-4})
        .set_points(loom::Points::of(loom::Buffer(*gpu, std::vector{1.0F})));
  };
  EXPECT_THAT(error_of(sort_points), AllOf(StartsWith("unsupported"), HasSubstr("vulkanMemoryModelDeviceScope")));
}

TEST(VulkanMemory, ATypeIsAllowedOrdinaryAndOfAHeapThatIsLargeEnough) {
  constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkMemoryPropertyFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  constexpr VkMemoryPropertyFlags cached = mapped | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  const VkPhysicalDeviceMemoryProperties memory{5,
                                                {{local | VK_MEMORY_PROPERTY_PROTECTED_BIT, 1},
                                                 {local | mapped, 0},
                                                 {local | mapped, 1},
                                                 {cached | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD, 1},
                                                 {local | cached, 1}},
                                                2,
                                                {{100}, {1000}}};
  using enum vulkan::Allocator::Place;
  EXPECT_EQ(vulkan::memory_type(memory, 0b11111, device, 100), 1U);
  EXPECT_EQ(vulkan::memory_type(memory, 0b11111, device, 101), 2U);
  EXPECT_EQ(vulkan::memory_type(memory, 0b11111, device, 1001), std::nullopt);
  EXPECT_EQ(vulkan::memory_type(memory, 0b11111, host, 100), 4U);
  EXPECT_EQ(vulkan::memory_type(memory, 0b01111, host, 100), 1U);
}

TEST_F(VulkanDriver, HlslCompilesAndRuns) {
  if (!start({})) return;
  const std::vector<std::uint32_t> code = vulkan::to_spirv(R"(
    [[vk::binding(0)]] RWStructuredBuffer<int> squares;
    [numthreads(4, 1, 1)] void main(uint3 id : SV_GroupThreadID) { squares[id.x] = id.x * id.x; })",
                                                           vulkan::Language::hlsl);
  const ir::Kernel kernel{.name = "squares", .threads = 4, .buffers = {{"squares", ir::Type::i32}}};
  EXPECT_THAT(run(*vulkan::load_spirv(inside(), kernel, code), 4), ::testing::ElementsAre(0, 1, 4, 9));
}

TEST(VulkanCompiler, AnErrorCarriesTheLog) {
  EXPECT_THAT([] { vulkan::to_spirv("#version 450\nvoid main() { nowhere = 1; }"); },
              ::testing::ThrowsMessage<Error>(HasSubstr("'nowhere' : undeclared identifier")));
}

}  // namespace
}  // namespace loomfft::test
