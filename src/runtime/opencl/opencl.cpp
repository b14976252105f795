#include "runtime/opencl/opencl.hpp"

#include <algorithm>
#include <array>

#include "core/cache.hpp"
#include "runtime/opencl/kernel.hpp"
#include "runtime/opencl/memory.hpp"

namespace loomfft::runtime::opencl {
namespace {

// A queue that has been checked.
struct Queue {
  cl_command_queue handle;
  bool in_order;

  // Puts what follows after all that came before.
  void order() const {
    if (!in_order) check(driver().enqueue_barrier(handle, 0, nullptr, nullptr), "ordering a queue");
  }
};

// One launch. Barriers make an out-of-order queue keep the promise of Commands.
class InQueue final : public Commands {
 public:
  InQueue(Queue queue, const Submission& submission, ScratchPool& pool)
      : queue_(queue),
        after_(reinterpret_cast<const cl_event*>(submission.wait_events.data()), submission.wait_events.size()),
        wants_event_(submission.done_event != nullptr),
        pool_(pool) {}

  void run(const Kernel& kernel, std::int64_t groups, std::span<const Reach> buffers,
           std::span<const std::int64_t> scalars) override {
    if (groups == 0) return;
    queue_.order();
    cl_event done = nullptr;
    static_cast<const BuiltKernel&>(kernel).enqueue(queue_.handle, groups, buffers, scalars, after_,
                                                    wants_event_ || !loan_.empty() ? &done : nullptr);
    last_.reset(done);
    after_ = {};
  }

  Address borrow(std::int64_t bytes) override {
    loan_ = pool_.borrow(bytes, queue_.handle);
    if (cl_event last_use = loan_.front().last_use.get()) {
      longer_wait_.assign(after_.begin(), after_.end());
      longer_wait_.push_back(last_use);
      after_ = longer_wait_;
    }
    return {loan_.front().memory.get()};
  }

  // Returns a new reference to the event of the launch's end, if one was asked for.
  Owned<cl_event> finish() {
    const Driver& api = driver();
    if (!after_.empty() || (wants_event_ && !last_)) {
      queue_.order();
      cl_event mark = nullptr;
      check(api.enqueue_marker(queue_.handle, after_.size(), after_.empty() ? nullptr : after_.data(), &mark),
            "marking an empty launch");
      last_.reset(mark);
    }
    queue_.order();
    Owned<cl_event> done;
    if (wants_event_) {
      // Another queue may wait for an event only once its own has been flushed.
      check(api.flush(queue_.handle), "flushing a queue");
      check(api.retain_event(last_.get()), "retaining an event");
      done.reset(last_.get());
    }
    // A launch that fails does not come here. Its scratch may be what the driver found no memory for.
    if (!loan_.empty() && last_) loan_.front().last_use = std::move(last_);
    if (!loan_.empty()) pool_.give_back(loan_);
    return done;
  }

 private:
  Queue queue_;
  std::span<const cl_event> after_;  // what the next command waits for
  std::vector<cl_event> longer_wait_;
  bool wants_event_;
  ScratchPool& pool_;
  ScratchPool::Loan loan_;
  Owned<cl_event> last_;
};

class OpenclGpu final : public Gpu {
 public:
  // Without a queue it makes its own.
  OpenclGpu(std::string name, Hardware hardware, Owned<cl_context> context, Owned<cl_command_queue> queue)
      : hardware_(std::move(hardware)),
        context_(std::move(context)),
        queue_(queue ? std::move(queue) : new_queue(0)),
        uploads_(new_queue(0)),
        info_{std::move(name),        hardware_.description,
              hardware_.memory_bytes, {context_.get(), queue_.get(), hardware_.device, hardware_.platform},
              hardware_.limits,
              /*has_events=*/true} {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] void* own_queue() const override { return uploads_.get(); }

  // Drivers put allocating off until a buffer's first use. Writing to it has them tell of a lack of memory now.
  void* allocate(std::int64_t bytes) override {
    scratch_.trim();
    Owned<cl_mem> buffer = create_buffer(context_.get(), hardware_, bytes);
    const char zero = 0;
    check_allocation(copy_and_wait(api_.enqueue_write, uploads_.get(), {buffer.get()}, &zero, 1), bytes);
    return buffer.release();
  }
  void free(void* buffer) noexcept override { api_.release_memory(static_cast<cl_mem>(buffer)); }

  void upload(Address to, const void* host, std::int64_t bytes, void* queue) override {
    opencl::check(copy_and_wait(api_.enqueue_write, ready_to_copy(to, bytes, queue), to, host, bytes),
                  "copying to the device");
  }
  void download(Address from, void* host, std::int64_t bytes, void* queue) override {
    opencl::check(copy_and_wait(api_.enqueue_read, ready_to_copy(from, bytes, queue), from, host, bytes),
                  "copying from the device");
    scratch_.trim();
  }
  void synchronize(void* queue) override {
    opencl::check(api_.finish(checked(queue).handle), "waiting for a queue");
    scratch_.trim();
  }

  void check(std::span<const Reach> reaches, void* /*queue*/) override {
    for (const Reach& reach : reaches) check_reach(context_.get(), reach);
  }

  [[nodiscard]] std::optional<std::int64_t> distance(Address from, Address to) const override {
    if (from.buffer != to.buffer) {
      from = in_parent(from);
      to = in_parent(to);
    }
    return from.buffer == to.buffer ? std::optional(to.offset - from.offset) : std::nullopt;
  }

  [[nodiscard]] bool is_aligned(Address address, int bytes) const override {
    return address.offset % bytes == 0 && starts_aligned(address.buffer, bytes);
  }

  void submit(const Submission& submission, const std::function<void(Commands&)>& work) override {
    check_events(submission.wait_events);
    InQueue commands(checked(submission.queue), submission, scratch_);
    work(commands);
    if (Owned<cl_event> done = commands.finish()) *submission.done_event = done.release();
  }

  // Each run lies between two empty kernels, since not every driver gives markers a time.
  std::vector<double> time(const std::function<void(void*)>& work, int repeats) override {
    const auto mark = load({.name = "mark"}, "kernel void mark() {}\n");
    const Owned<cl_command_queue> queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    std::vector<Owned<cl_event>> marks(repeats + 1);
    for (Owned<cl_event>& event : marks) {
      work(queue.get());
      cl_event done = nullptr;
      static_cast<const BuiltKernel&>(*mark).enqueue(queue.get(), 1, {}, {}, {}, &done);
      event.reset(done);
    }
    synchronize(queue.get());
    std::vector<double> seconds(repeats);
    for (int i = 0; i < repeats; ++i) {
      const auto start = query<cl_ulong>(api_.profiling_info, marks[i].get(), CL_PROFILING_COMMAND_END);
      const auto end = query<cl_ulong>(api_.profiling_info, marks[i + 1].get(), CL_PROFILING_COMMAND_START);
      seconds[i] = 1e-9 * static_cast<double>(std::max(end, start) - start);
    }
    return seconds;
  }

  [[nodiscard]] const print::Dialect& dialect() const override { return print::opencl; }

  std::shared_ptr<const Kernel> load(const ir::Kernel& kernel, const std::string& text) override {
    const Program program = program_for(hardware_, kernel, text);
    return kernels_.get(
        program, [&] { return std::make_shared<const BuiltKernel>(context_.get(), hardware_, kernel, program); },
        [&](const Kernel&) { return std::ssize(text); });
  }

  std::shared_ptr<const Kernel> load_image(const ir::Kernel& kernel, std::string_view image) override {
    return std::make_shared<const BuiltKernel>(context_.get(), hardware_, kernel, program_in(image));
  }

 private:
  [[nodiscard]] Owned<cl_command_queue> new_queue(cl_command_queue_properties properties) const {
    return create("making a queue", api_.create_queue, context_.get(), hardware_.device, properties);
  }

  Queue checked(void* given) const {
    auto* queue = given != nullptr ? static_cast<cl_command_queue>(given) : queue_.get();
    if (try_query<cl_context>(api_.queue_info, queue, CL_QUEUE_CONTEXT) != context_.get() ||
        try_query<cl_device_id>(api_.queue_info, queue, CL_QUEUE_DEVICE) != hardware_.device) {
      fail(Status::invalid_argument,
           "queue is {}, which is not a queue of the context and the device of {}: plan on a device that wraps it",
           given, info_.name);
    }
    const auto properties = query<cl_command_queue_properties>(api_.queue_info, queue, CL_QUEUE_PROPERTIES);
    return {queue, (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0};
  }

  void check_events(std::span<void* const> events) const {
    for (std::size_t i = 0; i < events.size(); ++i) {
      const auto context = try_query<cl_context>(api_.event_info, static_cast<cl_event>(events[i]), CL_EVENT_CONTEXT);
      if (context == context_.get()) continue;
      fail(Status::invalid_argument,
           "wait_events[{}] is {}, which is not an event of the context of {}: wait for it before the launch", i,
           events[i], info_.name);
    }
  }

  cl_command_queue ready_to_copy(Address address, std::int64_t bytes, void* given) const {
    check_within({"buffer", address, 0, bytes, 1}, checked_size(context_.get(), "buffer", address.buffer));
    const Queue queue = checked(given);
    queue.order();
    return queue.handle;
  }

  // A blocking write may return before another queue can see it, so this waits for the event.
  template <class Enqueue, class Host>
  cl_int copy_and_wait(Enqueue enqueue, cl_command_queue queue, Address address, Host* host, std::int64_t bytes) const {
    cl_event done = nullptr;
    const cl_int result =
        enqueue(queue, static_cast<cl_mem>(address.buffer), CL_TRUE, address.offset, bytes, host, 0, nullptr, &done);
    if (result != CL_SUCCESS) return result;
    const Owned<cl_event> owner(done);
    return api_.wait_for_events(1, &done);
  }

  const Driver& api_ = driver();
  Hardware hardware_;
  Owned<cl_context> context_;  // released last
  Owned<cl_command_queue> queue_;
  Owned<cl_command_queue> uploads_;
  DeviceInfo info_;
  ScratchPool scratch_{context_.get(), hardware_};
  Cache<Program, Kernel> kernels_{256, 64 << 20};
};

// A sub-device has no number.
std::string name_of(cl_device_id device) {
  const std::vector<Hardware>& all = all_hardware();
  const auto known = std::ranges::find(all, device, &Hardware::device);
  return known != all.end() ? fmt::format("opencl:{}", known - all.begin()) : "opencl";
}

}  // namespace

std::vector<Found> find() {
  const std::vector<Hardware>& all = all_hardware();
  std::vector<Found> result;
  result.reserve(all.size());
  for (int ordinal = 0; ordinal < std::ssize(all); ++ordinal) result.push_back({ordinal, all[ordinal].kind});
  std::ranges::stable_sort(result, std::less(), [&](const Found& found) {
    const Limits& limits = all[found.ordinal].limits;
    return std::pair(found.kind, -limits.units * limits.bytes_per_cycle);
  });
  return result;
}

std::shared_ptr<Gpu> open(int ordinal) {
  const Hardware& hardware = all_hardware().at(ordinal);
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(hardware.platform), 0};
  Owned<cl_context> context =
      create("starting a device", driver().create_context, properties.data(), 1, &hardware.device, nullptr, nullptr);
  return std::make_shared<OpenclGpu>(name_of(hardware.device), hardware, std::move(context), nullptr);
}

std::shared_ptr<Gpu> wrap(void* queue) {
  if (queue == nullptr) fail(Status::invalid_argument, R"(queue is null: pass a cl_command_queue, or open "opencl")");
  const Driver& api = driver();
  auto* handle = static_cast<cl_command_queue>(queue);
  auto* context = query<cl_context>(api.queue_info, handle, CL_QUEUE_CONTEXT);
  const Hardware hardware = inspect(query<cl_device_id>(api.queue_info, handle, CL_QUEUE_DEVICE));
  check(api.retain_context(context), "retaining a context");
  Owned<cl_context> our_context(context);
  check(api.retain_queue(handle), "retaining a queue");
  Owned<cl_command_queue> our_queue(handle);
  return std::make_shared<OpenclGpu>(name_of(hardware.device), hardware, std::move(our_context), std::move(our_queue));
}

}  // namespace loomfft::runtime::opencl
