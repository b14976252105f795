// A kernel, built for one device of one OpenCL context.
#pragma once

#include <mutex>

#include "runtime/opencl/hardware.hpp"

namespace loomfft::runtime::opencl {

// All that the driver's compiler is given. Equal ones make equal kernels.
struct Program {
  std::string options;
  std::string text;
  bool is_binary = false;  // whether the text is what the driver made of a source
  bool operator==(const Program&) const = default;
};

Program program_for(const Hardware& hardware, const ir::Kernel& kernel, const std::string& source);
// From BuiltKernel::image.
Program program_in(std::string_view image);

class BuiltKernel final : public Kernel {
 public:
  BuiltKernel(cl_context context, const Hardware& hardware, const ir::Kernel& kernel, const Program& program);

  [[nodiscard]] int allowed_threads() const override { return allowed_threads_; }
  [[nodiscard]] bool has_its_subgroups() const override { return has_its_subgroups_; }
  // A line with the options, since a binary must be built with the very same again; and then the binary.
  [[nodiscard]] std::string image() const override;

  // `done` may be null.
  void enqueue(cl_command_queue queue, std::int64_t groups, std::span<const Reach> buffers,
               std::span<const std::int64_t> scalars, std::span<const cl_event> after, cl_event* done) const;

 private:
  cl_device_id device_;
  std::string options_;
  Owned<cl_program> program_;
  Owned<cl_kernel> kernel_;
  mutable std::mutex arguments_;  // a cl_kernel holds one set of them, until it is enqueued
  std::vector<ir::Buffer> buffers_;
  int threads_;
  int allowed_threads_ = 0;
  bool has_its_subgroups_ = true;
};

}  // namespace loomfft::runtime::opencl
