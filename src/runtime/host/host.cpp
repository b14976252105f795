#include "runtime/host/host.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <new>

#include "core/error.hpp"

namespace loomfft::runtime {
namespace {

// The CPU's work is done by whoever submits it, so only the scratch is left to provide.
class AtOnce final : public Commands {
 public:
  explicit AtOnce(std::shared_ptr<Device> host) : host_(std::move(host)) {}

  void run(const Kernel& /*kernel*/, std::int64_t /*groups*/, std::span<const Reach> /*buffers*/,
           std::span<const std::int64_t> /*scalars*/) override {
    ensure(false, "the CPU has no kernels");
  }
  Address borrow(std::int64_t bytes) override { return (scratch_ = Memory(host_, bytes)).address(); }

 private:
  std::shared_ptr<Device> host_;
  Memory scratch_;
};

constexpr std::align_val_t alignment{64};

class Host final : public Device {
 public:
  explicit Host(DeviceInfo info) : info_(std::move(info)) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  void* allocate(std::int64_t bytes) override {
    // A system that overcommits would grant more than it has, and kill the process that used it.
    void* memory = bytes <= info_.memory_bytes ? ::operator new(bytes, alignment, std::nothrow) : nullptr;
    if (memory == nullptr) {
      fail(Status::out_of_memory, "the CPU is out of memory: {} bytes were asked for, and it has {} in all", bytes,
           info_.memory_bytes);
    }
    return memory;
  }
  void free(void* buffer) noexcept override { ::operator delete(buffer, alignment); }

  void upload(Address to, const void* host, std::int64_t bytes, void* queue) override {
    synchronize(queue);
    std::memmove(pointer_to(to), host, bytes);
  }
  void download(Address from, void* host, std::int64_t bytes, void* queue) override {
    synchronize(queue);
    std::memmove(host, pointer_to(from), bytes);
  }
  void synchronize(void* queue) override {
    if (queue != nullptr) fail(Status::invalid_argument, "queue is {}, but the CPU has no queues: pass null", queue);
  }

  void check(std::span<const Reach> reaches, void* queue) override {
    synchronize(queue);
    for (const Reach& reach : reaches) check_alignment(reach, std::max(reach.alignment() / 2, 1));
  }

  void submit(const Submission& submission, const std::function<void(Commands&)>& work) override {
    synchronize(submission.queue);
    AtOnce commands(shared_from_this());
    work(commands);
  }

  std::vector<double> time(const std::function<void(void*)>& work, int repeats) override {
    work(nullptr);
    std::vector<double> seconds;
    for (int i = 0; i < repeats; ++i) {
      const auto start = std::chrono::steady_clock::now();
      work(nullptr);
      seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return seconds;
  }

 private:
  DeviceInfo info_;
};

}  // namespace

std::int64_t host_memory_bytes() { return std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE); }

std::shared_ptr<Device> make_host(std::string description, const Limits& limits) {
  return std::make_shared<Host>(DeviceInfo{"cpu", std::move(description), host_memory_bytes(), {}, limits});
}

}  // namespace loomfft::runtime
