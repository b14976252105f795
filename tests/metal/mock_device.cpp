// The mock's devices, with their buffers and their compiler.
#include <algorithm>

#include "core/cache.hpp"
#include "metal/mock.hpp"

namespace loomfft::test::mock {
namespace {

template <class Function>
Implementation function(Function* plain) {
  return reinterpret_cast<Implementation>(plain);
}

struct Options final : Object {
  [[nodiscard]] const Methods& methods() const override {
    static const Methods older{{"init", method<&Options::init>()},
                               {"setLanguageVersion:", method<&Options::set_version>()},
                               {"setFastMathEnabled:", method<&Options::set_fast_math>()}};
    static const Methods newer = [] {
      Methods all = older;
      all["setMathMode:"] = method<&Options::set_mode>();
      all["setMathFloatingPointFunctions:"] = method<&Options::set_functions>();
      return all;
    }();
    return system().has_math_mode ? newer : older;
  }
  Options* init() { return this; }
  void set_version(std::size_t number) { version = number; }
  void set_fast_math(bool fast) { is_safe = is_precise = !fast; }
  void set_mode(long mode) { is_safe = mode == 0; }
  void set_functions(long kind) { is_precise = kind == 1; }

  std::size_t version = 0;
  bool is_safe = false;
  bool is_precise = false;
};

Options* new_options(void* /*class*/, SEL /*selector*/) { return new Options; }
[[maybe_unused]] const bool has_options = (add_class("MTLCompileOptions", {{"alloc", function(new_options)}}), true);

// A library, or with `chosen` one of its functions.
struct Code final : Object {
  Code(Device* owner, std::shared_ptr<const MetalProgram> whole, const MetalProgram::Function* one = nullptr)
      : device(owner), program(std::move(whole)), chosen(one) {}
  [[nodiscard]] const Methods& methods() const override {
    static const Methods all{{"newFunctionWithName:", method<&Code::new_function>()}};
    return all;
  }
  Code* new_function(String* name) {
    const MetalProgram::Function* found = program->find(name->text);
    return found != nullptr && !device->fails() ? new Code(device.get(), program, found) : nullptr;
  }
  Ref<Device> device;
  std::shared_ptr<const MetalProgram> program;
  const MetalProgram::Function* chosen;
};

struct List final : Object {
  [[nodiscard]] const Methods& methods() const override {
    static const Methods all{{"count", method<&List::count>()}, {"objectAtIndex:", method<&List::at>()}};
    return all;
  }
  std::size_t count() { return devices.size(); }
  Device* at(std::size_t index) { return devices.at(index).get(); }
  std::vector<Ref<Device>> devices = system().devices;
};

String* name_of(Device* device, SEL /*selector*/) { return autoreleased(new String(device->model)); }
Device* identity_of(Device* device, SEL /*selector*/) { return device; }
bool supports(Device* device, SEL /*selector*/, long family) { return device->families.contains(family); }
Queue* new_queue(Device* device, SEL /*selector*/) {
  const std::lock_guard lock(big_lock());
  return device->fails() ? nullptr : new Queue(device);
}

Buffer* new_buffer(Device* device, SEL /*selector*/, std::size_t length, std::size_t options) {
  const std::lock_guard lock(big_lock());
  demand(length > 0 && length <= device->largest_buffer, "a buffer's length is within the device's limits");
  if (device->fails()) device->memory_bytes = 0;  // it lasts, since the library tries again by itself
  if (device->bytes_in_use + length > device->memory_bytes) return nullptr;
  return new Buffer(device, length, static_cast<Storage>(options >> 4 & 15), options >> 8 == 1 ? untracked : tracked);
}

// As the system's cache does.
std::shared_ptr<const MetalProgram> compiled(const std::string& source) {
  static auto& programs = *new Cache<std::string, MetalProgram>(256, 1);
  return programs.get(
      source, [&] { return std::make_shared<const MetalProgram>(source); }, [](const MetalProgram&) { return 0; });
}

Code* new_library(Device* device, SEL /*selector*/, String* source, Options* options, Failure** error) {
  demand(options->is_safe && options->is_precise, "exact results are asked for");
  demand(source->text.find("#pragma METAL fp contract(off)\n") < source->text.find("#include"),
         "a text says so itself, if its products and sums must not be fused");
  demand(options->version >= 0x20003, "a text with 64-bit integers in buffers is Metal 2.3 or later");
  try {
    const auto program = compiled(source->text);
    const std::lock_guard lock(big_lock());
    if (device->fails()) fail(Status::device, "the compiler was interrupted");
    ++device->compilations;
    *error = autoreleased(new Failure(4, "only a warning"));
    return new Code(device, program);
  } catch (const Error& refusal) {
    *error = autoreleased(new Failure(3, refusal.what()));
    return nullptr;
  }
}

Pipeline* new_pipeline(Device* device, SEL /*selector*/, Code* code, Failure** error) {
  const std::lock_guard lock(big_lock());
  if (device->pipeline_threads == 0 || device->fails()) {
    *error = autoreleased(new Failure(2, "Compute function exceeds available temporary registers"));
    return nullptr;
  }
  auto* pipeline = new Pipeline;
  pipeline->program = code->program;
  pipeline->function = code->chosen;
  pipeline->max_threads = std::min<std::size_t>(device->pipeline_threads, code->chosen->max_threads);
  pipeline->width = device->width;
  return pipeline;
}

}  // namespace

System& system() {
  static System& the_system = *new System;
  return the_system;
}

const Methods& Device::methods() const {
  static const Methods all{{"name", function(name_of)},
                           {"registryID", function(identity_of)},
                           {"supportsFamily:", function(supports)},
                           {"hasUnifiedMemory", method<&Device::has_unified_memory>()},
                           {"maxThreadgroupMemoryLength", method<&Device::shared_bytes>()},
                           {"maxThreadsPerThreadgroup", method<&Device::max_threads>()},
                           {"maxBufferLength", method<&Device::largest_buffer>()},
                           {"recommendedMaxWorkingSetSize", method<&Device::memory_bytes>()},
                           {"currentAllocatedSize", method<&Device::bytes_in_use>()},
                           {"newCommandQueue", function(new_queue)},
                           {"newBufferWithLength:options:", function(new_buffer)},
                           {"newLibraryWithSource:options:error:", function(new_library)},
                           {"newComputePipelineStateWithFunction:error:", function(new_pipeline)}};
  return all;
}

const Methods& Pipeline::methods() const {
  static const Methods all{{"maxTotalThreadsPerThreadgroup", method<&Pipeline::max_threads>()},
                           {"threadExecutionWidth", method<&Pipeline::width>()}};
  return all;
}

Buffer::Buffer(Device* owner, std::size_t size, Storage mode, Tracking hazards)
    : device(owner), length(size), storage(mode), tracking(hazards), bytes(size, std::byte{0xff}) {
  device->bytes_in_use += length;
  ++device->buffers_made;
}
Buffer::~Buffer() { device->bytes_in_use -= length; }

void* Buffer::contents() {
  demand(storage == shared_storage, "the host touches only shared storage, unless it keeps the copies in step");
  return bytes.data();
}

const Methods& Buffer::methods() const {
  static const Methods all{{"device", method<&Buffer::device>()},
                           {"length", method<&Buffer::length>()},
                           {"storageMode", method<&Buffer::storage>()},
                           {"hazardTrackingMode", method<&Buffer::tracking>()},
                           {"contents", method<&Buffer::contents>()}};
  return all;
}

extern "C" Object* MTLCopyAllDevices() { return system().lists_devices ? new List : nullptr; }

extern "C" Object* MTLCreateSystemDefaultDevice() {
  return system().devices.empty() ? nullptr : system().devices.front()->retain();
}

}  // namespace loomfft::test::mock
