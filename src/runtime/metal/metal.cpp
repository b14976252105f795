#include "runtime/metal/metal.hpp"

#include <algorithm>
#include <chrono>
#include <tuple>

#include "core/cache.hpp"
#include "runtime/metal/buffers.hpp"
#include "runtime/metal/committed.hpp"
#include "runtime/metal/pipeline.hpp"
#include "runtime/recording.hpp"
#include "runtime/typical.hpp"

namespace loomfft::runtime::metal {
namespace {

// In the order of their numbers. Before iOS 18 there is no list; and on macOS, a program without a window may have no
// default.
std::vector<Owned<MTL::Device>> all_devices() {
  std::vector<Owned<MTL::Device>> devices;
  if (const Owned<NS::Array> list(MTL::CopyAllDevices()); list) {
    for (NS::UInteger i = 0; i < list->count(); ++i) devices.push_back(retained(list->object<MTL::Device>(i)));
  }
  if (!devices.empty()) return devices;
  if (Owned<MTL::Device> only(MTL::CreateSystemDefaultDevice()); only) devices.push_back(std::move(only));
  return devices;
}

int ordinal_of(MTL::Device* device) {
  const std::vector<Owned<MTL::Device>> devices = all_devices();
  const auto found = std::ranges::find(devices, device->registryID(), [](const auto& d) { return d->registryID(); });
  return found != devices.end() ? static_cast<int>(found - devices.begin()) : 0;
}

// The families are from Apple's Metal feature set tables. Each of Apple's includes those before it.
Limits limits_of(MTL::Device* device, const std::string& model) {
  const bool is_mac = device->supportsFamily(MTL::GPUFamilyMac2);
  Vendor vendor = Vendor::other;
  if (device->supportsFamily(MTL::GPUFamilyApple1)) vendor = Vendor::apple;
  if (model.starts_with("AMD")) vendor = Vendor::amd;
  Limits limits = typical_limits(vendor, model);
  limits.tile_bytes = static_cast<std::int64_t>(std::min<NS::UInteger>(device->maxThreadgroupMemoryLength(), 32 << 10));
  limits.max_threads = std::min(limits.max_threads, static_cast<int>(device->maxThreadsPerThreadgroup().width));
  limits.max_groups = UINT32_MAX / limits.max_threads;  // a thread's position in the grid has 32 bits
  limits.has_fp64 = false;
  limits.has_int64 = is_mac || device->supportsFamily(MTL::GPUFamilyApple3);
  limits.has_narrow_storage = true;
  // Intel's compiler chooses a width for each kernel, so most would have to be compiled twice.
  limits.has_shuffles = device->supportsFamily(MTL::GPUFamilyApple6) || (is_mac && vendor == Vendor::amd);
  return limits;
}

Owned<MTL::CommandQueue> new_queue(MTL::Device* device) {
  Owned<MTL::CommandQueue> queue(device->newCommandQueue());
  if (!queue) fail(Status::device, "Metal gives no command queue on {}: release some", text_of(device->name()));
  return queue;
}

// What a launch's `queue` is. Exactly one is set.
struct Target {
  MTL::ComputeCommandEncoder* encoder = nullptr;
  MTL::CommandBuffer* commands = nullptr;
  MTL::CommandQueue* queue = nullptr;
};

class MetalGpu final : public Gpu {
 public:
  explicit MetalGpu(Owned<MTL::CommandQueue> queue)
      : device_(retained(queue->device())), queue_(std::move(queue)), uploads_(new_queue(device_.get())) {
    const std::string model = text_of(device_->name());
    // The simulator recommends nothing.
    const auto memory = std::max<std::uint64_t>(device_->recommendedMaxWorkingSetSize(), device_->maxBufferLength());
    info_ = {fmt::format("metal:{}", ordinal_of(device_.get())),
             fmt::format("{}, {} memory", model, device_->hasUnifiedMemory() ? "unified" : "separate"),
             static_cast<std::int64_t>(memory),
             {.context = device_.get(), .queue = queue_.get()},
             limits_of(device_.get(), model)};
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] void* own_queue() const override { return uploads_.get(); }

  void* allocate(std::int64_t bytes) override {
    const Pool pool;
    return new_buffer(device_.get(), bytes).release();
  }
  void free(void* buffer) noexcept override { Release()(static_cast<MTL::Buffer*>(buffer)); }

  void upload(Address to, const void* host, std::int64_t bytes, void* queue) override {
    const Pool pool;
    MTL::Buffer* buffer = checked_buffer(device_.get(), {"buffer", to, 0, bytes, 1});
    write(idle(queue), buffer, to.offset, {static_cast<const std::byte*>(host), static_cast<std::size_t>(bytes)});
  }
  void download(Address from, void* host, std::int64_t bytes, void* queue) override {
    const Pool pool;
    MTL::Buffer* buffer = checked_buffer(device_.get(), {"buffer", from, 0, bytes, 1});
    read(idle(queue), buffer, from.offset, {static_cast<std::byte*>(host), static_cast<std::size_t>(bytes)});
  }
  void synchronize(void* queue) override {
    const Pool pool;
    committed_.wait_and_forget(queue_of(queue));
  }

  void check(std::span<const Reach> reaches, void* queue) override {
    const Pool pool;
    for (const Reach& reach : reaches) {
      const MTL::Buffer* buffer = checked_buffer(device_.get(), reach);
      // Only fences order encoders around such a buffer, and the caller cannot reach an encoder of ours to put one in.
      if (buffer->hazardTrackingMode() == MTL::HazardTrackingModeUntracked && target_of(queue).encoder == nullptr) {
        fail(Status::invalid_argument,
             "{} is an MTLBuffer without hazard tracking, so nothing would order the launch: pass an "
             "MTLComputeCommandEncoder as queue, and fence that yourself",
             reach.name);
      }
    }
  }

  [[nodiscard]] std::optional<std::int64_t> distance(Address from, Address to) const override {
    return from.buffer == to.buffer ? std::optional(to.offset - from.offset) : std::nullopt;
  }

  [[nodiscard]] bool is_aligned(Address address, int bytes) const override { return address.offset % bytes == 0; }

  void submit(const Submission& submission, const std::function<void(Commands&)>& work) override {
    const Pool pool;
    Encoding encoding(*this, target_of(submission.queue), submission.recording);
    work(encoding);
    encoding.finish();
  }

  // A command buffer runs only once, so each repeat is encoded anew. That is not part of its time.
  std::vector<double> time(const std::function<void(void*)>& work, int repeats) override {
    std::vector<double> seconds;
    for (int i = 0; i <= repeats; ++i) {
      const Pool pool;
      MTL::CommandBuffer* commands = new_commands(idle(nullptr));
      work(commands);
      const auto start = std::chrono::steady_clock::now();
      run_now(commands);
      const double on_host = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      const double on_device = commands->GPUEndTime() - commands->GPUStartTime();
      if (i > 0) seconds.push_back(on_device > 0 ? on_device : on_host);  // a virtual GPU may have no clock
    }
    return seconds;
  }

  [[nodiscard]] const print::Dialect& dialect() const override { return print::metal; }

  std::shared_ptr<const Kernel> load(const ir::Kernel& kernel, const std::string& text) override {
    return kernels_.get(
        {kernel.threads, kernel.subgroup, kernel.name, text},
        [&] { return std::make_shared<const Pipeline>(device_.get(), kernel, text); },
        [&](const Kernel&) { return std::ssize(text); });
  }

 private:
  // A launch is one encoder, the caller's or a serial one that is opened for its first kernel.
  class Encoding final : public Commands {
   public:
    Encoding(MetalGpu& gpu, const Target& target, Recording* recording)
        : gpu_(gpu), target_(target), recording_(recording) {}
    Encoding(const Encoding&) = delete;
    Encoding& operator=(const Encoding&) = delete;
    ~Encoding() { close(); }

    void run(const Kernel& kernel, std::int64_t groups, std::span<const Reach> buffers,
             std::span<const std::int64_t> scalars) override {
      if (encoder_ == nullptr) open();
      static_cast<const Pipeline&>(kernel).encode(encoder_, groups, buffers, scalars);
      order();
    }

    Address borrow(std::int64_t bytes) override {
      if (recording_ != nullptr) return recording_->scratch(bytes);
      if (target_.queue == nullptr) {
        fail(Status::invalid_argument,
             "scratch and recording are null, but the launch is only recorded: pass {} bytes of scratch, or a "
             "loom_recording to hold them",
             bytes);
      }
      scratch_ = gpu_.scratch_for(target_.queue, bytes);
      return {scratch_.get()};
    }

    // Without this, a command buffer of our own is dropped unrun.
    void finish() {
      close();
      if (own_commands_ != nullptr) gpu_.committed_.commit(target_.queue, own_commands_);
    }

   private:
    void open() {
      if (target_.queue != nullptr) own_commands_ = new_commands(target_.queue);
      MTL::CommandBuffer* commands = own_commands_ != nullptr ? own_commands_ : target_.commands;
      encoder_ = commands != nullptr ? commands->computeCommandEncoder() : target_.encoder;
      if (encoder_ == nullptr) fail(Status::device, "Metal gives no compute encoder: end the one that is open");
      is_concurrent_ = encoder_ == target_.encoder && encoder_->dispatchType() == MTL::DispatchTypeConcurrent;
      order();
    }
    // A serial encoder orders its dispatches by itself, whether or not hazards are tracked.
    void order() {
      if (is_concurrent_) encoder_->memoryBarrier(MTL::BarrierScopeBuffers);
    }
    void close() {
      if (encoder_ != nullptr && encoder_ != target_.encoder) encoder_->endEncoding();
      encoder_ = nullptr;
    }

    MetalGpu& gpu_;
    Target target_;
    Recording* recording_;
    MTL::CommandBuffer* own_commands_ = nullptr;
    MTL::ComputeCommandEncoder* encoder_ = nullptr;
    bool is_concurrent_ = false;
    Owned<MTL::Buffer> scratch_;  // until the command buffer has retained it
  };

  [[nodiscard]] Target target_of(void* queue) const {
    if (queue == nullptr) return {.queue = queue_.get()};
    if (auto* encoder = as<MTL::ComputeCommandEncoder>(queue)) {
      check_same_device(encoder->device(), device_.get(), "queue");
      return {.encoder = encoder};
    }
    if (auto* commands = as<MTL::CommandBuffer>(queue)) {
      check_same_device(commands->device(), device_.get(), "queue");
      if (commands->status() <= MTL::CommandBufferStatusEnqueued) return {.commands = commands};
      fail(Status::invalid_argument, "queue is an MTLCommandBuffer that has been committed: pass a new one");
    }
    if (auto* plain = as<MTL::CommandQueue>(queue)) {
      check_same_device(plain->device(), device_.get(), "queue");
      return {.queue = plain};
    }
    fail(Status::invalid_argument,
         "queue is {}: pass an MTLComputeCommandEncoder, an MTLCommandBuffer, an MTLCommandQueue or null", queue);
  }

  [[nodiscard]] MTL::CommandQueue* queue_of(void* queue) const {
    if (MTL::CommandQueue* plain = target_of(queue).queue) return plain;
    fail(Status::invalid_argument,
         "queue is a command buffer or an encoder, which loomfft cannot wait for: commit it, and pass its "
         "MTLCommandQueue");
  }

  MTL::CommandQueue* idle(void* queue) {
    MTL::CommandQueue* plain = queue_of(queue);
    committed_.wait(plain);
    return plain;
  }

  // Hazard tracking orders the encoders of one queue that use a buffer, so the launches in the device's own queue share
  // their scratch, up to a sixteenth of the memory. Any other gets a buffer that goes with its command buffer.
  Owned<MTL::Buffer> scratch_for(MTL::CommandQueue* queue, std::int64_t bytes) {
    if (queue != queue_.get() || bytes > info_.memory_bytes / 16) return new_buffer(device_.get(), bytes);
    const std::lock_guard lock(scratch_mutex_);
    if (!scratch_ || static_cast<std::int64_t>(scratch_->length()) < bytes) {
      scratch_.reset();
      scratch_ = new_buffer(device_.get(), bytes);
    }
    return retained(scratch_.get());
  }

  Owned<MTL::Device> device_;
  Owned<MTL::CommandQueue> queue_;
  Owned<MTL::CommandQueue> uploads_;
  DeviceInfo info_;
  Committed committed_;
  std::mutex scratch_mutex_;
  Owned<MTL::Buffer> scratch_;
  Cache<std::tuple<int, int, std::string, std::string>, Kernel> kernels_{256, 64 << 20};
};

}  // namespace

std::vector<Found> find() {
  const Pool pool;
  std::vector<Found> found;
  for (const Owned<MTL::Device>& device : all_devices()) {
    // Apple's own count as discrete, since no other back end would serve them better.
    const bool is_lesser = device->hasUnifiedMemory() && !device->supportsFamily(MTL::GPUFamilyApple1);
    found.push_back({static_cast<int>(found.size()), is_lesser ? Found::Kind::integrated : Found::Kind::discrete});
  }
  if (found.empty()) {
    fail(Status::no_device, "Metal finds no GPU, as in some virtual machines and sandboxes: choose the device \"cpu\"");
  }
  std::ranges::stable_sort(found, {}, &Found::kind);
  return found;
}

std::shared_ptr<Gpu> open(int ordinal) {
  const Pool pool;
  const std::vector<Owned<MTL::Device>> devices = all_devices();
  if (ordinal < 0 || ordinal >= std::ssize(devices)) {
    fail(Status::no_device, "device is \"metal:{}\", but Metal has {} GPUs now: choose another", ordinal,
         devices.size());
  }
  return std::make_shared<MetalGpu>(new_queue(devices[ordinal].get()));
}

std::shared_ptr<Gpu> wrap(void* queue) {
  const Pool pool;
  auto* plain = queue != nullptr ? as<MTL::CommandQueue>(queue) : nullptr;
  if (plain == nullptr)
    fail(Status::invalid_argument, "queue is {}: pass an MTLCommandQueue, or open \"metal\"", queue);
  return std::make_shared<MetalGpu>(retained(plain));
}

}  // namespace loomfft::runtime::metal
