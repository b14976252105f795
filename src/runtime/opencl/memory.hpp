// OpenCL buffers: making them, looking at the caller's, and lending scratch.
#pragma once

#include <list>
#include <mutex>

#include "runtime/opencl/hardware.hpp"

namespace loomfft::runtime::opencl {

Owned<cl_mem> create_buffer(cl_context context, const Hardware& hardware, std::int64_t bytes);

// For a call that makes a buffer, or is the first to use it.
void check_allocation(cl_int result, std::int64_t bytes);

// Throws unless `memory` is a buffer of this context. Returns its size.
std::int64_t checked_size(cl_context context, const char* name, void* memory);

// Throws if kernels of this context cannot use the reach.
void check_reach(cl_context context, const Reach& reach);

// Only a buffer in the caller's own memory may not.
bool starts_aligned(void* memory, int bytes);

// The same place, in a buffer that is not a sub-buffer.
Address in_parent(Address address);

// Fills `bound` with what to pass to a kernel for each reach. Throws if it would write to a read-only buffer.
void choose_bindings(std::span<const Reach> reaches, std::span<const ir::Buffer> parameters, std::span<Address> bound);

// Scratch for the launches that bring none. A block is lent again to the queue that used it last, or to any queue once
// that work is done; so no queue ever waits for another.
class ScratchPool {
 public:
  struct Block {
    Owned<cl_mem> memory;
    std::int64_t bytes = 0;
    cl_command_queue queue = nullptr;  // not retained, so the borrower must also wait for `last_use`
    Owned<cl_event> last_use;
  };
  // Holds at most one block. Giving it back cannot fail, and dropping it frees the block once its work is done.
  using Loan = std::list<Block>;

  ScratchPool(cl_context context, const Hardware& hardware) : context_(context), hardware_(hardware) {}

  Loan borrow(std::int64_t bytes, cl_command_queue queue);
  void give_back(Loan& loan) noexcept;
  // Frees idle blocks, but for the latest that fit in a sixteenth of the device's memory.
  void trim();

 private:
  cl_context context_;
  const Hardware& hardware_;
  std::mutex mutex_;
  std::list<Block> blocks_;  // the most recently used first
};

}  // namespace loomfft::runtime::opencl
