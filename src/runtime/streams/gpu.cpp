#include "runtime/streams/gpu.hpp"

#include <algorithm>
#include <utility>

#include "runtime/streams/kernel.hpp"

namespace loomfft::runtime::streams {

class StreamGpu::InStream final : public Commands {
 public:
  InStream(const StreamGpu& gpu, Handle stream) : gpu_(gpu), stream_(stream) {}
  InStream(const InStream&) = delete;
  InStream& operator=(const InStream&) = delete;
  ~InStream() { gpu_.api_.failed(give_back()); }

  void run(const Kernel& kernel, std::int64_t groups, std::span<const Reach> buffers,
           std::span<const std::int64_t> scalars) override {
    static_cast<const LoadedKernel&>(kernel).launch(stream_, groups, buffers, scalars);
  }

  // Stream-ordered memory: safe across streams, and a capture turns it into memory that the graph owns. Without a pool
  // it is ordinary memory, and the launch waits for its own end.
  Address borrow(std::int64_t bytes) override {
    if (!gpu_.pool_ && gpu_.is_capturing(stream_)) {
      fail(Status::unsupported, "scratch is null in a graph capture, and {} has no memory pools: pass {} bytes of it",
           gpu_.info_.name, bytes);
    }
    Pointer memory = 0;
    const Result result = gpu_.pool_ ? gpu_.api_.pool_allocate(&memory, bytes, gpu_.pool_.get(), stream_)
                                     : gpu_.api_.memory_allocate(&memory, bytes);
    // Some versions of HIP answer a lack of memory with success and null.
    gpu_.check_allocation(result == 0 && memory == 0 ? out_of_memory : result, bytes);
    borrowed_ = memory;
    return {plain_pointer(memory)};
  }

  Result give_back() {
    const Pointer memory = std::exchange(borrowed_, 0);
    if (memory == 0) return 0;
    if (gpu_.pool_) return gpu_.api_.pool_free(memory, stream_);
    const Result waited = gpu_.api_.stream_synchronize(stream_);
    const Result freed = gpu_.api_.memory_free(memory);
    return waited != 0 ? waited : freed;
  }

 private:
  const StreamGpu& gpu_;
  Handle stream_;
  Pointer borrowed_ = 0;
};

StreamGpu::StreamGpu(const Driver& api, Owned context, DeviceInfo info, const Hardware& hardware)
    : api_(api),
      context_(std::move(context)),
      info_(std::move(info)),
      reaches_pageable_memory_(hardware.reaches_pageable_memory) {
  const Scope scope(api_, handle());
  uploads_ = new_stream();
  if (hardware.has_pools) pool_ = new_pool(hardware.ordinal);
  if (!pool_) info_.limits.chains_groups = false;  // a chain's counters would make more launches wait
}

void* StreamGpu::allocate(std::int64_t bytes) {
  const Scope scope(api_, handle());
  Pointer memory = 0;
  check_allocation(api_.memory_allocate(&memory, std::max<std::int64_t>(bytes, 1)), bytes);
  return plain_pointer(memory);
}
void StreamGpu::free(void* buffer) noexcept {
  release_in(api_, handle(), [&] { return api_.memory_free(device_pointer(buffer)); });
}

void* StreamGpu::allocate_on_host(std::int64_t bytes) {
  const Scope scope(api_, handle());
  void* memory = nullptr;
  const Result result = api_.pinned_allocate(&memory, std::max<std::int64_t>(bytes, 1), 0);
  if (api_.failed(result) && result == out_of_memory) {
    fail(Status::out_of_memory, "the host cannot pin {} bytes: free some memory", bytes);
  }
  api_.check(result, "allocating pinned memory");
  return memory;
}
void StreamGpu::free_on_host(void* memory) noexcept {
  release_in(api_, handle(), [&] { return api_.pinned_free(memory); });
}

// A bad access would end CUDA's context or HIP's process, so whatever the driver knows of a pointer is checked first.
void StreamGpu::check(std::span<const Reach> reaches, void* queue) {
  const Scope scope(api_, handle());
  for (const Reach& reach : reaches) {
    check_alignment(reach, reach.alignment());
    const std::string flaw = flaw_of(reach);
    // A graph's own memory exists only when it runs.
    if (!flaw.empty() && !is_capturing(queue)) fail(Status::invalid_argument, "{}", flaw);
  }
}

void StreamGpu::submit(const Submission& submission, const std::function<void(Commands&)>& work) {
  const Scope scope(api_, handle());
  if (!api_.captures_kernels && is_capturing(submission.queue)) {
    fail(Status::unsupported,
         "queue is capturing a graph, which this version of {0} may leave the kernels out of: launch outside the "
         "capture, or update {0}",
         api_.name);
  }
  InStream commands(*this, submission.queue);
  work(commands);
  api_.check(commands.give_back(), "giving scratch back");
}

void StreamGpu::upload(Address to, const void* host, std::int64_t bytes, void* queue) {
  const Scope scope(api_, handle());
  check_waitable(queue);
  api_.check(api_.copy_to_device(device_pointer(pointer_to(to)), host, bytes, queue), "copying to the device");
  api_.check(api_.stream_synchronize(queue), "waiting for a stream");
}
void StreamGpu::download(Address from, void* host, std::int64_t bytes, void* queue) {
  const Scope scope(api_, handle());
  check_waitable(queue);
  api_.check(api_.copy_to_host(host, device_pointer(pointer_to(from)), bytes, queue), "copying from the device");
  api_.check(api_.stream_synchronize(queue), "waiting for a stream");
}
void StreamGpu::synchronize(void* queue) {
  const Scope scope(api_, handle());
  check_waitable(queue);
  api_.check(api_.stream_synchronize(queue), "waiting for a stream");
}

std::vector<double> StreamGpu::time(const std::function<void(void*)>& work, int repeats) {
  const Scope scope(api_, handle());
  const Owned stream = new_stream();
  const Owned graph = api_.captures_kernels ? record(work, stream.get()) : nullptr;
  std::vector<Owned> marks;
  for (int i = 0; i <= repeats; ++i) {
    Handle event = nullptr;
    api_.check(api_.event_create(&event, 0), "making an event");
    marks.push_back(api_.own(handle(), event, api_.event_destroy));
  }
  try {
    for (const Owned& mark : marks) {
      if (graph) {
        api_.check(api_.graph_launch(graph.get(), stream.get()), "launching a graph");
      } else {
        work(stream.get());
      }
      api_.check(api_.event_record(mark.get(), stream.get()), "recording an event");
    }
  } catch (...) {
    api_.failed(api_.stream_synchronize(stream.get()));  // nobody else can wait for it, before releasing the plan
    throw;
  }
  api_.check(api_.stream_synchronize(stream.get()), "waiting for a stream");
  std::vector<double> seconds;
  for (int i = 0; i < repeats; ++i) {
    float milliseconds = 0;
    api_.check(api_.event_elapsed(&milliseconds, marks[i].get(), marks[i + 1].get()), "reading events");
    seconds.push_back(1e-3 * milliseconds);
  }
  return seconds;
}

std::shared_ptr<const Kernel> StreamGpu::load(const ir::Kernel& kernel, const std::string& source) {
  return kernels_.get(
      source, [&] { return load_binary(kernel, build(source)); }, [&](const Kernel&) { return std::ssize(source); });
}

std::shared_ptr<const Kernel> StreamGpu::load_image(const ir::Kernel& kernel, std::string_view image) {
  return load_binary(kernel, std::make_shared<const Binary>(Binary{std::string(image)}));
}

bool StreamGpu::is_capturing(Handle stream) const {
  int capturing = 0;
  api_.check(api_.stream_is_capturing(stream, &capturing), "looking at the queue");
  return capturing != 0;
}

// Waiting would spoil the capture.
void StreamGpu::check_waitable(Handle stream) const {
  if (!is_capturing(stream)) return;
  fail(Status::invalid_argument,
       "queue is capturing a graph, and this call would wait for it: pass another stream, or end the capture first");
}

// Empty if there is none.
std::string StreamGpu::flaw_of(const Reach& reach) const {
  const Pointer origin = device_pointer(pointer_to(reach.address));
  const std::optional<Allocation> allocation = allocation_at(origin);
  if (!allocation && !reaches_pageable_memory_) {
    return fmt::format(
        "{} is at {}, which is not memory that {} can reach: copy the data to the device, or choose the device \"cpu\"",
        reach.name, plain_pointer(origin), info_.name);
  }
  if (!allocation || allocation->size == 0) return {};
  const auto first = static_cast<std::int64_t>(origin - allocation->start) + reach.first;
  const auto end = static_cast<std::int64_t>(origin - allocation->start) + reach.end;
  if ((first >= 0 && end <= static_cast<std::int64_t>(allocation->size)) || may_go_on(reach)) return {};
  return fmt::format("{} needs bytes {} to {} of an allocation that has {}: allocate more, or check the strides",
                     reach.name, first, end, allocation->size);
}

Owned StreamGpu::new_stream() const {
  Handle stream = nullptr;
  api_.check(api_.stream_create(&stream, non_blocking_stream), "making a stream");
  return api_.own(handle(), stream, api_.stream_destroy);
}

// A pool of our own leaves the settings of the device's default one alone. Between launches it keeps up to a
// sixteenth of the memory, so that repeated ones do not go back to the system.
Owned StreamGpu::new_pool(int ordinal) const {
  const PoolProperties properties{.device = ordinal};
  Handle pool = nullptr;
  const Result result = api_.pool_create(&pool, &properties);
  if (api_.failed(result) && result == not_supported) return nullptr;
  api_.check(result, "making a memory pool");
  Owned owned = api_.own(handle(), pool, api_.pool_destroy);
  std::uint64_t kept = info_.memory_bytes / 16;
  api_.check(api_.pool_set_attribute(pool, pool_release_threshold, &kept), "setting up a memory pool");
  return owned;
}

void StreamGpu::check_allocation(Result result, std::int64_t bytes) const {
  if (!api_.failed(result)) return;
  if (result != out_of_memory) return api_.check(result, "allocating memory");
  std::size_t available = 0;
  std::size_t total = 0;
  api_.failed(api_.memory_get_info(&available, &total));
  fail(Status::out_of_memory, "{} is out of memory: {} bytes were asked for, and {} of its {} are free", info_.name,
       bytes, available, total);
}

Owned StreamGpu::record(const std::function<void(void*)>& work, Handle stream) const {
  Handle graph = nullptr;
  api_.check(api_.begin_capture(stream, relaxed_capture), "starting a capture");
  try {
    work(stream);
  } catch (...) {
    if (!api_.failed(api_.end_capture(stream, &graph))) api_.failed(api_.graph_destroy(graph));
    throw;
  }
  api_.check(api_.end_capture(stream, &graph), "ending a capture");
  const Owned recorded = api_.own(handle(), graph, api_.graph_destroy);
  Handle runnable = nullptr;
  api_.check(api_.graph_instantiate(&runnable, graph, 0), "instantiating a graph");
  return api_.own(handle(), runnable, api_.graph_exec_destroy);
}

}  // namespace loomfft::runtime::streams
