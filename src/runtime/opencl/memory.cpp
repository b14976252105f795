#include "runtime/opencl/memory.hpp"

#include <algorithm>

namespace loomfft::runtime::opencl {
namespace {

template <class Value>
Value property(void* memory, cl_mem_info which) {
  return query<Value>(driver().memory_info, static_cast<cl_mem>(memory), which);
}

std::int64_t size_of(void* memory) { return static_cast<std::int64_t>(property<std::size_t>(memory, CL_MEM_SIZE)); }

bool are_views_of_same_bytes(void* a, void* b) {
  if (a == b) return false;
  const Address start_a = in_parent({a});
  const Address start_b = in_parent({b});
  return start_a.buffer == start_b.buffer && start_a.offset < start_b.offset + size_of(b) &&
         start_b.offset < start_a.offset + size_of(a);
}

// Negative if the work failed.
cl_int status_of(const ScratchPool::Block& block) {
  if (!block.last_use) return CL_COMPLETE;
  return try_query<cl_int>(driver().event_info, block.last_use.get(), CL_EVENT_COMMAND_EXECUTION_STATUS).value_or(-1);
}

}  // namespace

Owned<cl_mem> create_buffer(cl_context context, const Hardware& hardware, std::int64_t bytes) {
  cl_int result = CL_INVALID_BUFFER_SIZE;
  Owned<cl_mem> buffer;
  if (bytes <= hardware.max_buffer_bytes) {
    buffer.reset(
        driver().create_buffer(context, CL_MEM_READ_WRITE, std::max<std::int64_t>(bytes, 1), nullptr, &result));
  }
  if (result == CL_INVALID_BUFFER_SIZE) {
    fail(Status::out_of_memory,
         "a buffer of {} bytes is too large for {}, whose largest has {}: launch the batch in parts", bytes,
         hardware.description, hardware.max_buffer_bytes);
  }
  check_allocation(result, bytes);
  return buffer;
}

void check_allocation(cl_int result, std::int64_t bytes) {
  if (result == CL_SUCCESS) return;
  check(result == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : result,
        fmt::format("allocating {} bytes", bytes));
}

std::int64_t checked_size(cl_context context, const char* name, void* memory) {
  const auto type = try_query<cl_mem_object_type>(driver().memory_info, static_cast<cl_mem>(memory), CL_MEM_TYPE);
  if (type != cl_mem_object_type{CL_MEM_OBJECT_BUFFER}) {
    fail(Status::invalid_argument, "{} is {}, which is not an OpenCL buffer: pass a cl_mem from clCreateBuffer", name,
         memory);
  }
  if (property<cl_context>(memory, CL_MEM_CONTEXT) != context) {
    fail(Status::invalid_argument,
         "{} belongs to another OpenCL context than the device: wrap a queue of its context with "
         "loom_device_wrap_opencl",
         name);
  }
  return size_of(memory);
}

void check_reach(cl_context context, const Reach& reach) {
  void* memory = reach.address.buffer;
  check_within(reach, checked_size(context, reach.name, memory));
  // Whether a kernel reads its output depends on the plan, which the caller should not have to know.
  if ((property<cl_mem_flags>(memory, CL_MEM_FLAGS) & CL_MEM_WRITE_ONLY) != 0) {
    fail(Status::invalid_argument, "{} is CL_MEM_WRITE_ONLY, but kernels may read it: make it CL_MEM_READ_WRITE",
         reach.name);
  }
  // A driver may work in the host's memory where it lies.
  if (void* host = property<void*>(memory, CL_MEM_HOST_PTR)) check_alignment({reach.name, {host}}, reach.alignment());
}

bool starts_aligned(void* memory, int bytes) {
  return reinterpret_cast<std::uintptr_t>(property<void*>(memory, CL_MEM_HOST_PTR)) % bytes == 0;
}

Address in_parent(Address address) {
  auto* parent = property<cl_mem>(address.buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
  if (parent == nullptr) return address;
  return {parent, address.offset + static_cast<std::int64_t>(property<std::size_t>(address.buffer, CL_MEM_OFFSET))};
}

void choose_bindings(std::span<const Reach> reaches, std::span<const ir::Buffer> parameters, std::span<Address> bound) {
  for (std::size_t i = 0; i < reaches.size(); ++i) {
    const Address& address = reaches[i].address;
    if (parameters[i].space == ir::Space::global &&
        (property<cl_mem_flags>(address.buffer, CL_MEM_FLAGS) & CL_MEM_READ_ONLY) != 0) {
      fail(Status::invalid_argument, "{} is CL_MEM_READ_ONLY, but the launch writes to it: make it CL_MEM_READ_WRITE",
           reaches[i].name);
    }
    // OpenCL leaves it undefined to write through one of two overlapping views, so those are bound as their parent.
    const Address whole = in_parent(address);
    const auto overlaps = [&](const Reach& other) {
      return are_views_of_same_bytes(address.buffer, other.address.buffer);
    };
    bound[i] = whole.buffer != address.buffer && std::ranges::any_of(reaches, overlaps) ? whole : address;
  }
}

ScratchPool::Loan ScratchPool::borrow(std::int64_t bytes, cl_command_queue queue) {
  Loan loan;
  {
    const std::lock_guard lock(mutex_);
    const auto block = std::ranges::find_if(blocks_, [&](const Block& candidate) {
      const cl_int status = status_of(candidate);
      return candidate.bytes >= bytes && (status == CL_COMPLETE || (status > 0 && candidate.queue == queue));
    });
    if (block != blocks_.end()) loan.splice(loan.end(), blocks_, block);
  }
  if (loan.empty()) {
    {
      // The new block serves whatever these did. The driver frees each once its work is done.
      const std::lock_guard lock(mutex_);
      blocks_.remove_if([&](const Block& block) { return block.queue == queue || status_of(block) <= CL_COMPLETE; });
    }
    loan.push_back({create_buffer(context_, hardware_, bytes), bytes});
  }
  if (status_of(loan.front()) == CL_COMPLETE) loan.front().last_use.reset();
  loan.front().queue = queue;
  return loan;
}

void ScratchPool::give_back(Loan& loan) noexcept {
  const std::lock_guard lock(mutex_);
  blocks_.splice(blocks_.begin(), loan);
}

void ScratchPool::trim() {
  const std::lock_guard lock(mutex_);
  std::int64_t room = hardware_.memory_bytes / 16;
  blocks_.remove_if([&](const Block& block) {
    if (status_of(block) > CL_COMPLETE) return false;
    if (block.bytes > room) return true;
    room -= block.bytes;
    return false;
  });
}

}  // namespace loomfft::runtime::opencl
