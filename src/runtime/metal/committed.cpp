#include "runtime/metal/committed.hpp"

#include <algorithm>

namespace loomfft::runtime::metal {
namespace {

Error failure_of(const MTL::CommandBuffer* commands) {
  const NS::Error* error = commands->error();
  const auto code = static_cast<MTL::CommandBufferError>(error != nullptr ? error->code() : 0);
  const char* remedy = "call loom_device_synchronize, and launch again";
  if (code == MTL::CommandBufferErrorOutOfMemory) remedy = "free some memory, or transform less at once";
  if (code == MTL::CommandBufferErrorTimeout) remedy = "transform less at once";
  if (code == MTL::CommandBufferErrorNotPermitted) remedy = "an app may use the GPU only in the foreground";
  return {code == MTL::CommandBufferErrorOutOfMemory ? Status::out_of_memory : Status::device,
          fmt::format("a Metal command buffer failed ({}): {}", text_of(error), remedy)};
}

}  // namespace

MTL::CommandBuffer* new_commands(MTL::CommandQueue* queue) {
  MTL::CommandBuffer* commands = queue->commandBuffer();
  if (commands == nullptr) fail(Status::device, "Metal gives no command buffer: open the device again");
  return commands;
}

void run_now(MTL::CommandBuffer* commands) {
  commands->commit();
  commands->waitUntilCompleted();
  if (commands->status() == MTL::CommandBufferStatusError) throw failure_of(commands);
}

// A queue holds 64 unfinished command buffers by default, so with this room a launch allocates nothing here.
Committed::Committed() { running_.reserve(256); }

void Committed::commit(MTL::CommandQueue* queue, MTL::CommandBuffer* commands) {
  const std::lock_guard lock(mutex_);
  drop_finished();
  running_.push_back({retained(queue), retained(commands)});
  commands->commit();
}

void Committed::drop_finished() {
  for (Entry& entry : running_) {
    const MTL::CommandBufferStatus status = entry.commands->status();
    if (status == MTL::CommandBufferStatusError && std::ranges::count(failed_, entry.queue, &Entry::queue) == 0) {
      failed_.push_back(std::move(entry));
    } else if (status == MTL::CommandBufferStatusError || status == MTL::CommandBufferStatusCompleted) {
      entry.commands.reset();
    }
  }
  std::erase_if(running_, [](const Entry& entry) { return !entry.commands; });
}

std::optional<Error> Committed::failure_after_waiting(MTL::CommandQueue* queue, bool forget) {
  std::vector<Owned<MTL::CommandBuffer>> earlier;
  std::unique_lock lock(mutex_);
  for (const Entry& entry : running_) {
    if (entry.queue.get() == queue) earlier.push_back(retained(entry.commands.get()));
  }
  lock.unlock();
  // A queue cannot be waited for, but its command buffers finish in order.
  MTL::CommandBuffer* last = new_commands(queue);
  last->commit();
  last->waitUntilCompleted();
  for (const Owned<MTL::CommandBuffer>& commands : earlier) commands->waitUntilCompleted();

  lock.lock();
  drop_finished();
  const auto failed = std::ranges::find(failed_, queue, [](const Entry& entry) { return entry.queue.get(); });
  if (failed == failed_.end()) {
    return last->status() == MTL::CommandBufferStatusError ? std::optional(failure_of(last)) : std::nullopt;
  }
  Error failure = failure_of(failed->commands.get());
  if (forget) failed_.erase(failed);
  return failure;
}

void Committed::wait(MTL::CommandQueue* queue) {
  if (const std::optional<Error> failure = failure_after_waiting(queue, false)) throw Error(*failure);
}

void Committed::wait_and_forget(MTL::CommandQueue* queue) {
  if (const std::optional<Error> failure = failure_after_waiting(queue, true)) throw Error(*failure);
}

}  // namespace loomfft::runtime::metal
