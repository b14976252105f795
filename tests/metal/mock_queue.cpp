// The mock's queues, command buffers and encoders.
#include <algorithm>
#include <cstring>

#include "metal/mock.hpp"

namespace loomfft::test::mock {
namespace {

template <bool Blits>
Implementation new_encoder() {
  return reinterpret_cast<Implementation>(+[](CommandBuffer* commands, SEL) {
    const std::lock_guard lock(big_lock());
    return commands->device->fails() ? nullptr : autoreleased(new Encoder(commands, serial, Blits));
  });
}

}  // namespace

const Methods& Queue::methods() const {
  static const Methods all{{"device", method<&Queue::device>()}, {"commandBuffer", method<&Queue::new_commands>()}};
  return all;
}

// A full queue blocks until the GPU has caught up.
CommandBuffer* Queue::new_commands() {
  if (pending.size() >= 64) run(pending.front().get());
  return device->fails() ? nullptr : autoreleased(new CommandBuffer(this));
}

void Queue::run(const CommandBuffer* last) {
  const Ref<Queue> self(this);
  while (!pending.empty() && (last == nullptr || last->state == committed)) {
    const Ref<CommandBuffer> first = pending.front();
    pending.pop_front();
    first->run();
    if (first.get() == last) return;
  }
}

const Methods& CommandBuffer::methods() const {
  static const Methods all{{"device", method<&CommandBuffer::device>()},
                           {"status", method<&CommandBuffer::state>()},
                           {"error", method<&CommandBuffer::error>()},
                           {"GPUStartTime", method<&CommandBuffer::start_time>()},
                           {"GPUEndTime", method<&CommandBuffer::end_time>()},
                           {"commit", method<&CommandBuffer::commit>()},
                           {"waitUntilCompleted", method<&CommandBuffer::wait>()},
                           {"computeCommandEncoder", new_encoder<false>()},
                           {"blitCommandEncoder", new_encoder<true>()}};
  return all;
}

void CommandBuffer::commit() {
  demand(state == not_enqueued && !is_encoding, "a command buffer is committed once, with no encoder open");
  state = committed;
  queue->pending.emplace_back(this);
}

void CommandBuffer::wait() {
  ++device->waits;
  if (demand(state != not_enqueued, "only a committed command buffer is waited for")) queue->run(this);
}

void CommandBuffer::run() {
  constexpr long internal_error = 1;
  long code = stages.empty() ? 0 : std::exchange(device->next_failure, 0);
  if (device->fails()) code = internal_error;
  if (code != 0) {
    error = Ref<Failure>::adopt(new Failure(code, "the mock's failure"));
    stages.clear();
  }
  start_time = device->clock;
  for (const auto& stage : stages) std::for_each(stage.rbegin(), stage.rend(), [](const auto& step) { step(); });
  end_time = device->clock;
  state = error.get() != nullptr ? failed : completed;
  stages.clear();
  references.clear();
}

Encoder::Encoder(CommandBuffer* owner, Dispatching type, bool blits)
    : commands(owner), device(owner->device), dispatching(type), is_blit(blits) {
  demand(commands->state == not_enqueued && !commands->is_encoding, "a command buffer has one encoder, before commit");
  commands->is_encoding = true;
  commands->stages.emplace_back();
}

Encoder::~Encoder() { demand(has_ended_, "an encoder is ended before it is released"); }

const Methods& Encoder::methods() const {
  static const Methods blit{{"endEncoding", method<&Encoder::end>()},
                            {"copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:", method<&Encoder::copy>()}};
  static const Methods compute{{"endEncoding", method<&Encoder::end>()},
                               {"device", method<&Encoder::device>()},
                               {"dispatchType", method<&Encoder::dispatching>()},
                               {"setComputePipelineState:", method<&Encoder::set_pipeline>()},
                               {"setBuffer:offset:atIndex:", method<&Encoder::set_buffer>()},
                               {"setBytes:length:atIndex:", method<&Encoder::set_bytes>()},
                               {"dispatchThreadgroups:threadsPerThreadgroup:", method<&Encoder::dispatch>()},
                               {"memoryBarrierWithScope:", method<&Encoder::barrier>()}};
  return is_blit ? blit : compute;
}

void Encoder::add(std::function<void()> step, const std::vector<Object*>& used) {
  demand(!has_ended_, "an encoder is not used after its end");
  if (commands->retains) commands->references.insert(commands->references.end(), used.begin(), used.end());
  if (dispatching == serial) commands->stages.emplace_back();
  commands->stages.back().emplace_back([step = std::move(step), used] {
    if (demand(std::ranges::all_of(used, is_alive), "what a command buffer uses outlives it")) step();
  });
}

void Encoder::end() {
  demand(!std::exchange(has_ended_, true), "an encoder is ended once");
  commands->is_encoding = false;
}

void Encoder::set_buffer(Buffer* buffer, std::size_t offset, std::size_t index) {
  demand(is_alive(buffer) && buffer->device.get() == device.get(), "a buffer is of the encoder's device");
  demand(offset % 256 == 0 && offset < buffer->length, "an offset is aligned for any GPU, and within the buffer");
  bindings_.at(index) = {buffer, offset};
}

void Encoder::set_bytes(const std::byte* bytes, std::size_t length, std::size_t index) {
  demand(length > 0 && length <= 4096, "bytes in an encoder are at most 4 KiB");
  bindings_.at(index) = {.bytes = {bytes, bytes + length}};
}

void Encoder::dispatch(Size groups, Size threads) {
  demand(groups.height * groups.depth * threads.height * threads.depth == 1, "the mock's grids have one dimension");
  demand(threads.width <= pipeline_->max_threads, "a work group has no more threads than its pipeline allows");
  std::vector<Object*> used{pipeline_};
  for (const int index : pipeline_->function->buffers) {
    if (bindings_[index].buffer != nullptr) used.push_back(bindings_[index].buffer);
  }
  ++device->dispatches;
  add(
      [groups, threads, pipeline = pipeline_, bindings = bindings_, gpu = device.get()]() mutable {
        std::array<void*, 31> bound{};
        for (const int index : pipeline->function->buffers) {
          Binding& binding = bindings[index];
          bound[index] = binding.buffer != nullptr ? &binding.buffer->bytes[binding.offset] : binding.bytes.data();
        }
        pipeline->function->dispatch(bound, groups.width, threads.width, pipeline->width);
        gpu->clock += 0.5;
      },
      used);
}

void Encoder::barrier(std::size_t scope) {
  ++device->barriers;
  if (demand(scope == 1, "a barrier between kernels covers buffers")) commands->stages.emplace_back();
}

void Encoder::copy(Buffer* from, std::size_t from_offset, Buffer* to, std::size_t to_offset, std::size_t size) {
  demand((from_offset | to_offset | size) % 4 == 0 && size > 0, "a blit moves whole words");
  if (!demand(from_offset + size <= from->length && to_offset + size <= to->length, "a blit stays in its buffers"))
    return;
  ++device->blits;
  add([=] { std::memcpy(&to->bytes[to_offset], &from->bytes[from_offset], size); }, {from, to});
}

}  // namespace loomfft::test::mock
