// What a GPU does alike under CUDA and HIP: memory, streams, scratch and timing.
#pragma once

#include "core/cache.hpp"
#include "runtime/device.hpp"
#include "runtime/streams/compiler.hpp"
#include "runtime/streams/driver.hpp"

namespace loomfft::runtime::streams {

class StreamGpu : public Gpu {
 public:
  [[nodiscard]] const DeviceInfo& info() const final { return info_; }
  [[nodiscard]] void* own_queue() const final { return uploads_.get(); }

  void* allocate(std::int64_t bytes) final;
  void free(void* buffer) noexcept final;
  void* allocate_on_host(std::int64_t bytes) final;
  void free_on_host(void* memory) noexcept final;
  void upload(Address to, const void* host, std::int64_t bytes, void* queue) final;
  void download(Address from, void* host, std::int64_t bytes, void* queue) final;
  void synchronize(void* queue) final;
  void check(std::span<const Reach> reaches, void* queue) override;
  void submit(const Submission& submission, const std::function<void(Commands&)>& work) final;
  std::vector<double> time(const std::function<void(void*)>& work, int repeats) final;
  std::shared_ptr<const Kernel> load(const ir::Kernel& kernel, const std::string& source) final;
  std::shared_ptr<const Kernel> load_image(const ir::Kernel& kernel, std::string_view image) final;

 protected:
  struct Hardware {
    int ordinal;
    bool has_pools;
    bool reaches_pageable_memory;
  };
  struct Allocation {
    Pointer start = 0;
    std::size_t size = 0;  // zero if it is unknown
  };

  StreamGpu(const Driver& api, Owned context, DeviceInfo info, const Hardware& hardware);

  [[nodiscard]] virtual std::shared_ptr<const Binary> build(const std::string& source) const = 0;
  // Returns a LoadedKernel.
  [[nodiscard]] virtual std::shared_ptr<const Kernel> load_binary(const ir::Kernel& kernel,
                                                                  std::shared_ptr<const Binary> binary) const = 0;
  // Nothing if the driver does not know the pointer.
  [[nodiscard]] virtual std::optional<Allocation> allocation_at(Pointer pointer) const = 0;
  // Whether a reach that leaves its allocation may go on in the next, as in memory that the caller mapped itself.
  [[nodiscard]] virtual bool may_go_on(const Reach& reach) const = 0;

  [[nodiscard]] Handle handle() const { return context_.get(); }

 private:
  class InStream;
  // These need the context to be current.
  [[nodiscard]] bool is_capturing(Handle stream) const;
  void check_waitable(Handle stream) const;
  [[nodiscard]] std::string flaw_of(const Reach& reach) const;
  [[nodiscard]] Owned new_stream() const;
  [[nodiscard]] Owned new_pool(int ordinal) const;
  void check_allocation(Result result, std::int64_t bytes) const;
  Owned record(const std::function<void(void*)>& work, Handle stream) const;

  const Driver& api_;
  Owned context_;  // released last
  DeviceInfo info_;
  bool reaches_pageable_memory_;
  Owned uploads_;
  Owned pool_;  // null if the device has none
  Cache<std::string, Kernel> kernels_{256, 64 << 20};
};

}  // namespace loomfft::runtime::streams
