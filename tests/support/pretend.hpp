// A GPU with any limits, played by the interpreter. Its kernels run at once, with their work groups shuffled.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>

#include "runtime/device.hpp"
#include "support/interpreter.hpp"

namespace loomfft::test {

// A small device: `shared_bytes` a work group, in one slice, and a few threads.
Limits small_limits(std::int64_t shared_bytes, int subgroup = 4, int max_threads = 16);

// What a PretendGpu runs.
class PretendKernel : public runtime::Kernel {
 public:
  virtual void launch(std::int64_t groups, std::span<const runtime::Reach> buffers,
                      std::span<const std::int64_t> scalars) const = 0;
};

// Launches from several threads take turns.
class PretendGpu : public runtime::Gpu {
 public:
  explicit PretendGpu(const Limits& limits, std::int64_t memory_bytes = std::int64_t{1} << 30)
      : info_{"pretend", "the interpreter", memory_bytes, {}, limits} {}

  // Ways in which a driver can disappoint.
  int allowed_threads = INT32_MAX;
  bool refuses_kernels = false;
  bool has_other_subgroups = false;
  std::optional<Scheduling> scheduling;  // otherwise each launch draws its own

  // What has happened so far.
  int allocations = 0;
  std::atomic<int> compilations = 0;
  Statistics statistics;
  [[nodiscard]] std::int64_t bytes_in_use() const;

  [[nodiscard]] const runtime::DeviceInfo& info() const override { return info_; }
  void* allocate(std::int64_t bytes) override;
  void free(void* buffer) noexcept override;
  void upload(runtime::Address to, const void* host, std::int64_t bytes, void* queue) override;
  void download(runtime::Address from, void* host, std::int64_t bytes, void* queue) override;
  void synchronize(void* /*queue*/) override {}
  void check(std::span<const runtime::Reach> reaches, void* queue) override;
  void submit(const runtime::Submission& submission, const std::function<void(runtime::Commands&)>& work) override;
  std::vector<double> time(const std::function<void(void*)>& work, int repeats) override;
  [[nodiscard]] const print::Dialect& dialect() const override { return print::cuda; }
  // Unlike a real device, it runs the kernel's code and not the source.
  std::shared_ptr<const runtime::Kernel> load(const ir::Kernel& kernel, const std::string& source) override;

 private:
  class Interpreted;
  class AtOnce;
  TrackedMemory& memory_for(runtime::Address address, std::int64_t bytes);

  runtime::DeviceInfo info_;
  mutable std::recursive_mutex memory_mutex_;
  std::map<void*, TrackedMemory> memory_;
  std::mt19937_64 random_{1};
};

}  // namespace loomfft::test
