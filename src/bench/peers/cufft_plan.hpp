// One of cuFFT's plans, for a job of one leg.
#pragma once

#include <cufft.h>

#include <memory>

#include "bench/library.hpp"
#include "bench/peers/cuda_context.hpp"

namespace loomfft::bench {

// Made and launched with its context current.
class CufftPlan {
 public:
  CufftPlan(CUcontext context, const Job& job) : type_(type_of(job)), owner_(nullptr, Destroy{context}) {
    check(cufftCreate(&plan_), "cufftCreate");
    owner_.reset(&plan_);
    std::vector<long long> shape(job.shape.begin(), job.shape.end());
    check(cufftSetAutoAllocation(plan_, 0), "cufftSetAutoAllocation");
    // Without embeddings the data is packed, which lets cuFFT choose among all its kernels.
    const long long input_distance = job.input_reals() / (job.kind == Kind::r2c ? 1 : 2);
    const long long output_distance = job.output_reals() / (job.kind == Kind::c2r ? 1 : 2);
    check(cufftMakePlanMany64(plan_, static_cast<int>(shape.size()), shape.data(), nullptr, 1, input_distance, nullptr,
                              1, output_distance, type_, job.batch, &scratch_),
          "cufftMakePlanMany64");
  }
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;

  [[nodiscard]] std::int64_t scratch_bytes() const { return static_cast<std::int64_t>(scratch_); }

  // Only C2C heeds the direction.
  void launch(const Buffers& buffers, void* queue, int direction = CUFFT_FORWARD) {
    if (scratch_ > 0 && buffers.scratch != work_area_) {
      check(cufftSetWorkArea(plan_, buffers.scratch), "cufftSetWorkArea");
      work_area_ = buffers.scratch;
    }
    check(cufftSetStream(plan_, static_cast<cudaStream_t>(queue)), "cufftSetStream");
    launch_again(buffers, direction);
  }

  // With the last launch's scratch and queue.
  void launch_again(const Buffers& buffers, int direction = CUFFT_FORWARD) {
    check(execute(buffers, direction), "cufftExec");
  }

  static void check(cufftResult result, const char* call) {
    if (result != CUFFT_SUCCESS) throw std::runtime_error(std::string(call) + " gave error " + std::to_string(result));
  }

 private:
  struct Destroy {
    CUcontext context;
    void operator()(const cufftHandle* plan) const {
      const InContext scope(context);
      cufftDestroy(*plan);
    }
  };

  static cufftType type_of(const Job& job) {
    const bool fp64 = job.numbers.precision == Precision::fp64;
    if (job.kind == Kind::r2c) return fp64 ? CUFFT_D2Z : CUFFT_R2C;
    if (job.kind == Kind::c2r) return fp64 ? CUFFT_Z2D : CUFFT_C2R;
    return fp64 ? CUFFT_Z2Z : CUFFT_C2C;
  }

  template <class In, class Out, class... Rest>
  cufftResult call(cufftResult (*function)(cufftHandle, In*, Out*, Rest...), const Buffers& buffers,
                   Rest... rest) const {
    return function(plan_, static_cast<In*>(buffers.input), static_cast<Out*>(buffers.output), rest...);
  }

  [[nodiscard]] cufftResult execute(const Buffers& buffers, int direction) const {
    switch (type_) {
      case CUFFT_R2C:
        return call(cufftExecR2C, buffers);
      case CUFFT_D2Z:
        return call(cufftExecD2Z, buffers);
      case CUFFT_C2R:
        return call(cufftExecC2R, buffers);
      case CUFFT_Z2D:
        return call(cufftExecZ2D, buffers);
      case CUFFT_C2C:
        return call(cufftExecC2C, buffers, direction);
      case CUFFT_Z2Z:
        return call(cufftExecZ2Z, buffers, direction);
    }
    return CUFFT_INVALID_TYPE;
  }

  cufftType type_;
  cufftHandle plan_ = 0;
  std::unique_ptr<cufftHandle, Destroy> owner_;
  std::size_t scratch_ = 0;
  void* work_area_ = nullptr;
};

}  // namespace loomfft::bench
