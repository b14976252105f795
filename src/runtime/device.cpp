#include "runtime/device.hpp"

#include <algorithm>

#include "print/printer.hpp"
#include "runtime/kernel_images.hpp"
#include "runtime/recording.hpp"

namespace loomfft::runtime {

void check_alignment(const Reach& reach, int alignment) {
  const void* pointer = pointer_to(reach.address);
  if ((reinterpret_cast<std::uintptr_t>(pointer) & (alignment - 1)) == 0) return;
  fail(Status::invalid_argument, "{} is at {}: this device needs it aligned to {} bytes", reach.name, pointer,
       alignment);
}

void check_within(const Reach& reach, std::optional<std::int64_t> size) {
  if (reach.address.offset % reach.alignment() != 0) {
    fail(Status::invalid_argument, "{}{}offset is {}: this device needs it aligned to {} bytes", reach.name,
         std::string_view(reach.name).ends_with(']') ? '.' : '_', reach.address.offset, reach.alignment());
  }
  const std::int64_t first = reach.address.offset + reach.first;
  const std::int64_t end = reach.address.offset + reach.end;
  if (first < 0) {
    fail(Status::invalid_argument, "{} needs bytes {} to {} of its buffer: negative strides need an offset", reach.name,
         first, end);
  }
  if (size && end > *size) {
    fail(Status::invalid_argument,
         "{} needs bytes {} to {} of a buffer that has {}: allocate more, or check the strides", reach.name, first, end,
         *size);
  }
}

std::optional<std::int64_t> Device::distance(Address from, Address to) const {
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(pointer_to(to)) -
                                   reinterpret_cast<std::uintptr_t>(pointer_to(from)));
}

bool Device::is_aligned(Address address, int bytes) const {
  return reinterpret_cast<std::uintptr_t>(pointer_to(address)) % bytes == 0;
}

void check_submission(const Device& device, const Submission& submission) {
  if (submission.recording != nullptr && &submission.recording->device() != &device) {
    fail(Status::invalid_argument, "recording belongs to another device: make one for {}", device.info().name);
  }
  if (!device.info().has_events && (!submission.wait_events.empty() || submission.done_event != nullptr)) {
    fail(Status::invalid_argument, "{} is set, but {} has no events: leave it null, and order the work with the queue",
         submission.done_event != nullptr ? "done_event" : "wait_events", device.info().name);
  }
  if (std::ranges::count(submission.wait_events, nullptr) > 0) {
    fail(Status::invalid_argument, "wait_events holds a null: pass only valid events");
  }
}

Gpu::Gpu() : images_(std::make_unique<KernelImages>(*this)) {}
Gpu::~Gpu() = default;

std::shared_ptr<const Kernel> Gpu::compile(const ir::Kernel& kernel) { return images_->compile(kernel); }

std::string Gpu::source(const ir::Kernel& kernel) const { return print::source(kernel, dialect()); }

std::optional<Limits> limits_that_suit(const Gpu& gpu, const Kernel& kernel, int threads, Limits limits) {
  if (kernel.allowed_threads() < 1) {
    fail(Status::device, "the driver of {} allows the kernel no threads", gpu.info().name);
  }
  if (kernel.allowed_threads() < threads) {
    limits.max_threads = kernel.allowed_threads();
    return limits;
  }
  if (kernel.has_its_subgroups()) return std::nullopt;
  ensure(limits.has_shuffles, "only kernels that shuffle depend on their subgroups");
  limits.has_shuffles = false;
  return limits;
}

}  // namespace loomfft::runtime
