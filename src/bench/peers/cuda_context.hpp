// Puts a peer's calls into the benchmark's CUDA context.
#pragma once

#include <cuda.h>

#include <stdexcept>
#include <string>

namespace loomfft::bench {

// The CUDA runtime, which the peers use, adopts the thread's current context.
class InContext {
 public:
  explicit InContext(CUcontext context) : result_(cuCtxPushCurrent(context)) {}
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext() {
    CUcontext popped = nullptr;
    if (result_ == CUDA_SUCCESS) cuCtxPopCurrent(&popped);
  }

  void check() const {
    if (result_ != CUDA_SUCCESS) throw std::runtime_error("cuCtxPushCurrent gave error " + std::to_string(result_));
  }

 private:
  CUresult result_;
};

}  // namespace loomfft::bench
