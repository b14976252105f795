// A GPU that claims other limits than it has.
#pragma once

#include "api/handles.hpp"

namespace loomfft::test {

class Relimited final : public runtime::Gpu {
 public:
  Relimited(const loom::Device& gpu, const Limits& limits)
      : gpu_(std::dynamic_pointer_cast<runtime::Gpu>(api::device_behind(gpu.handle()))), info_(gpu_->info()) {
    info_.limits = limits;
  }

  [[nodiscard]] const runtime::DeviceInfo& info() const override { return info_; }
  [[nodiscard]] const print::Dialect& dialect() const override { return gpu_->dialect(); }
  void* allocate(std::int64_t bytes) override { return gpu_->allocate(bytes); }
  void free(void* buffer) noexcept override { gpu_->free(buffer); }
  void upload(runtime::Address to, const void* host, std::int64_t bytes, void* queue) override {
    gpu_->upload(to, host, bytes, queue);
  }
  void download(runtime::Address from, void* host, std::int64_t bytes, void* queue) override {
    gpu_->download(from, host, bytes, queue);
  }
  void synchronize(void* queue) override { gpu_->synchronize(queue); }
  void check(std::span<const runtime::Reach> reaches, void* queue) override { gpu_->check(reaches, queue); }
  [[nodiscard]] std::optional<std::int64_t> distance(runtime::Address from, runtime::Address to) const override {
    return gpu_->distance(from, to);
  }
  [[nodiscard]] bool is_aligned(runtime::Address address, int bytes) const override {
    return gpu_->is_aligned(address, bytes);
  }
  void submit(const runtime::Submission& submission, const std::function<void(runtime::Commands&)>& work) override {
    gpu_->submit(submission, work);
  }
  std::vector<double> time(const std::function<void(void*)>& work, int repeats) override {
    return gpu_->time(work, repeats);
  }
  std::shared_ptr<const runtime::Kernel> load(const ir::Kernel& kernel, const std::string& source) override {
    return gpu_->load(kernel, source);
  }

 private:
  std::shared_ptr<runtime::Gpu> gpu_;
  runtime::DeviceInfo info_;
};

}  // namespace loomfft::test
