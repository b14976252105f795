#include "support/pretend.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

namespace loomfft::test {

Limits small_limits(std::int64_t shared_bytes, int subgroup, int max_threads) {
  return {.units = 2,
          .tile_bytes = shared_bytes,
          .subgroup = subgroup,
          .max_threads = max_threads,
          .max_slices = 1,
          .shared_per_unit = 2 * shared_bytes};
}

class PretendGpu::Interpreted final : public PretendKernel {
 public:
  Interpreted(PretendGpu& gpu, ir::Kernel code) : gpu_(gpu), code_(std::move(code)) {}

  [[nodiscard]] int allowed_threads() const override { return gpu_.allowed_threads; }

  [[nodiscard]] bool has_its_subgroups() const override { return code_.subgroup == 0 || !gpu_.has_other_subgroups; }

  void launch(std::int64_t groups, std::span<const runtime::Reach> buffers,
              std::span<const std::int64_t> scalars) const override {
    const Limits& limits = gpu_.info_.limits;
    if (groups < 1 || groups > limits.max_groups || code_.threads > allowed_threads() || !has_its_subgroups())
      throw Fault("an illegal launch");
    std::vector<BoundBuffer> bound;
    for (const runtime::Reach& reach : buffers)
      bound.push_back({&gpu_.memory_.at(reach.address.buffer), reach.address.offset});
    std::vector<std::int64_t> order(groups);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, gpu_.random_);
    const Statistics counted =
        interpret(code_, limits, order, bound, scalars, gpu_.scheduling.value_or(draw_scheduling(groups)));
    gpu_.statistics.shared_accesses += counted.shared_accesses;
    gpu_.statistics.shuffles += counted.shuffles;
    gpu_.statistics.shared_turns += counted.shared_turns;
  }

 private:
  // Every device's random numbers are the same, so the launch has a say too.
  [[nodiscard]] Scheduling draw_scheduling(std::int64_t groups) const {
    std::mt19937_64 random(gpu_.random_() + groups + code_.code.size());
    return {std::array{1, 2, 3, 8, 40}[random() % 5], static_cast<Scheduling::Favourite>(random() % 3), random()};
  }

  PretendGpu& gpu_;
  ir::Kernel code_;
};

class PretendGpu::AtOnce final : public runtime::Commands {
 public:
  explicit AtOnce(PretendGpu& gpu) : gpu_(gpu) {}
  AtOnce(const AtOnce&) = delete;
  AtOnce& operator=(const AtOnce&) = delete;
  ~AtOnce() { gpu_.free(scratch_); }

  void run(const runtime::Kernel& kernel, std::int64_t groups, std::span<const runtime::Reach> buffers,
           std::span<const std::int64_t> scalars) override {
    static_cast<const PretendKernel&>(kernel).launch(groups, buffers, scalars);
  }
  runtime::Address borrow(std::int64_t bytes) override { return {scratch_ = gpu_.allocate(bytes)}; }

 private:
  PretendGpu& gpu_;
  void* scratch_ = nullptr;
};

void PretendGpu::submit(const runtime::Submission& /*submission*/,
                        const std::function<void(runtime::Commands&)>& work) {
  const std::lock_guard lock(memory_mutex_);
  AtOnce commands(*this);
  work(commands);
}

std::int64_t PretendGpu::bytes_in_use() const {
  const std::lock_guard lock(memory_mutex_);
  std::int64_t bytes = 0;
  for (const auto& [handle, memory] : memory_) bytes += std::ssize(memory.bytes);
  return bytes;
}

void* PretendGpu::allocate(std::int64_t bytes) {
  const std::lock_guard lock(memory_mutex_);
  if (bytes > info_.memory_bytes - bytes_in_use()) fail(Status::out_of_memory, "pretend is out of memory");
  TrackedMemory memory(std::max<std::int64_t>(bytes, 1));
  void* handle = memory.bytes.data();
  memory_.emplace(handle, std::move(memory));
  ++allocations;
  return handle;
}

void PretendGpu::free(void* buffer) noexcept {
  const std::lock_guard lock(memory_mutex_);
  memory_.erase(buffer);
}

TrackedMemory& PretendGpu::memory_for(runtime::Address address, std::int64_t bytes) {
  const std::lock_guard lock(memory_mutex_);
  TrackedMemory& memory = memory_.at(address.buffer);
  if (address.offset < 0 || address.offset + bytes > std::ssize(memory.bytes)) throw Fault("a copy out of range");
  return memory;
}

void PretendGpu::upload(runtime::Address to, const void* host, std::int64_t bytes, void* /*queue*/) {
  const std::lock_guard lock(memory_mutex_);
  TrackedMemory& memory = memory_for(to, bytes);
  std::memcpy(pointer_to(to), host, bytes);
  memory.define(to.offset, bytes);
}

void PretendGpu::download(runtime::Address from, void* host, std::int64_t bytes, void* /*queue*/) {
  std::memcpy(host, &memory_for(from, bytes).bytes[from.offset], bytes);
}

void PretendGpu::check(std::span<const runtime::Reach> reaches, void* /*queue*/) {
  for (const runtime::Reach& reach : reaches) check_alignment(reach, reach.alignment());
}

std::vector<double> PretendGpu::time(const std::function<void(void*)>& /*work*/, int /*repeats*/) {
  fail(Status::unsupported, "pretend has no clock");
}

std::shared_ptr<const runtime::Kernel> PretendGpu::load(const ir::Kernel& kernel, const std::string& /*source*/) {
  if (kernel.threads > info_.limits.max_threads || kernel.shared_bytes() > info_.limits.tile_bytes) {
    throw Fault(fmt::format("a kernel of {} threads and {} shared bytes is beyond the device's {} and {}:\n{}",
                            kernel.threads, kernel.shared_bytes(), info_.limits.max_threads, info_.limits.tile_bytes,
                            kernel.summary));
  }
  if (refuses_kernels) fail(Status::device, "pretend refuses the kernel");
  ++compilations;
  return std::make_shared<Interpreted>(*this, kernel);
}

}  // namespace loomfft::test
