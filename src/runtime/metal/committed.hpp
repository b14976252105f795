// The command buffers that the library commits itself. Metal reports a failure only in the command buffer that had it,
// so each is kept until it has finished.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "core/error.hpp"
#include "runtime/metal/apple.hpp"

namespace loomfft::runtime::metal {

// It lasts as long as the current Pool, and retains what it uses.
MTL::CommandBuffer* new_commands(MTL::CommandQueue* queue);

// Commits and waits. Throws if the commands failed.
void run_now(MTL::CommandBuffer* commands);

// Any thread may use it.
class Committed {
 public:
  Committed();

  void commit(MTL::CommandQueue* queue, MTL::CommandBuffer* commands);

  // Wait for all the work in the queue, the caller's too, and throw if any that was committed here has failed. Threads
  // share queues, so a failure is thrown to every one that waits, until wait_and_forget has thrown it.
  void wait(MTL::CommandQueue* queue);
  void wait_and_forget(MTL::CommandQueue* queue);

 private:
  struct Entry {
    Owned<MTL::CommandQueue> queue;
    Owned<MTL::CommandBuffer> commands;
  };

  void drop_finished();
  std::optional<Error> failure_after_waiting(MTL::CommandQueue* queue, bool forget);

  std::mutex mutex_;
  std::vector<Entry> running_;
  std::vector<Entry> failed_;  // the first of each queue
};

}  // namespace loomfft::runtime::metal
