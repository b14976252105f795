// A kernel as a compute pipeline: compiling it, and encoding a dispatch.
#pragma once

#include <vector>

#include "runtime/device.hpp"
#include "runtime/metal/apple.hpp"

namespace loomfft::runtime::metal {

class Pipeline final : public Kernel {
 public:
  Pipeline(MTL::Device* device, const ir::Kernel& kernel, const std::string& source);

  [[nodiscard]] int allowed_threads() const override { return allowed_threads_; }
  [[nodiscard]] bool has_its_subgroups() const override { return has_its_subgroups_; }
  // The system's own cache recognises it.
  [[nodiscard]] std::string image() const override { return source_; }

  // The arguments are as in Commands::run.
  void encode(MTL::ComputeCommandEncoder* encoder, std::int64_t groups, std::span<const Reach> buffers,
              std::span<const std::int64_t> scalars) const;

 private:
  Owned<MTL::ComputePipelineState> state_;
  std::string source_;
  std::vector<int> element_bytes_;  // of each buffer argument
  int threads_;
  int allowed_threads_;
  bool has_its_subgroups_;
};

}  // namespace loomfft::runtime::metal
