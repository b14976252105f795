// A compiled kernel, loaded into one context.
#pragma once

#include "runtime/device.hpp"
#include "runtime/streams/compiler.hpp"
#include "runtime/streams/driver.hpp"

namespace loomfft::runtime::streams {

class LoadedKernel final : public Kernel {
 public:
  LoadedKernel(const Driver& api, Handle context, const ir::Kernel& kernel, std::shared_ptr<const Binary> binary);

  [[nodiscard]] int allowed_threads() const override { return allowed_threads_; }
  [[nodiscard]] std::string image() const override { return binary_->image; }
  [[nodiscard]] Handle function() const { return function_; }
  // Another function in the place of Driver::launch.
  void launch_with(decltype(Driver::launch) launcher) { launcher_ = launcher; }
  // The context must be current.
  void launch(void* queue, std::int64_t groups, std::span<const Reach> buffers,
              std::span<const std::int64_t> scalars) const;

 private:
  const Driver& api_;
  decltype(Driver::launch) launcher_ = api_.launch;
  std::shared_ptr<const Binary> binary_;  // HIP does not promise to copy it
  Owned module_;
  Handle function_ = nullptr;
  int threads_;
  int shared_bytes_;
  int allowed_threads_ = 0;
};

}  // namespace loomfft::runtime::streams
