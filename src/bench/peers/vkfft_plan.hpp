// What VkFFT's modules share, whichever API VKFFT_BACKEND chooses: a job as VkFFT's configuration.
#pragma once

#include <vkFFT.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <variant>

#include "bench/library.hpp"

namespace loomfft::bench {

// A convolution takes two plans, both in place. One puts the filter's spectrum into the order that the other reads.
struct VkfftStage {
  ConvolutionJob job;
  bool is_filter;
};

using VkfftTask = std::variant<Job, VkfftStage>;

// VkFFT keeps pointers to what it is given, so a plan never moves.
class VkfftPlan {
 public:
  // `configuration` holds the API's own fields, and what they point to outlives the plan.
  VkfftPlan(const VkfftTask& task, VkFFTConfiguration configuration) : task_(task) {
    std::visit([&](const auto& one) { configure(one, configuration); }, task);
    configuration.bufferSize = &bytes_;
    scratch_bytes_ = bytes_;
    // The scratch itself comes with the launch. Given now, planning would write to it, on several threads at once.
    configuration.userTempBuffer = 1;
    configuration.tempBufferSize = &scratch_bytes_;

    // VkFFT cannot be asked how much scratch it needs, but refuses too little before it compiles that axis.
    VkFFTResult result = initializeVkFFT(&application_, configuration);
    while (result == VKFFT_ERROR_INVALID_user_tempBuffer_too_small && scratch_bytes_ < 16 * bytes_) {
      scratch_bytes_ += bytes_;
      application_ = {};
      result = initializeVkFFT(&application_, configuration);
    }
    check(result, "initializeVkFFT");
  }
  VkfftPlan(const VkfftPlan&) = delete;
  VkfftPlan& operator=(const VkfftPlan&) = delete;
  ~VkfftPlan() { deleteVkFFT(&application_); }

  [[nodiscard]] std::int64_t scratch_bytes() const { return static_cast<std::int64_t>(scratch_bytes_); }

  // VkFFT writes its descriptors again only if the handles lie at other addresses.
  void forget_buffers() { next_slots_ = 1 - used_slots_; }

  // `launch` holds the API's queue or command buffer, if it takes one.
  void append(const Buffers& buffers, VkFFTLaunchParams launch = {}) {
    used_slots_ = next_slots_;
    auto& [input, output, scratch, filter] = slots_.at(used_slots_);
    input = static_cast<Buffer>(buffers.input);
    output = static_cast<Buffer>(buffers.output);
    scratch = static_cast<Buffer>(buffers.scratch);
    filter = static_cast<Buffer>(buffers.operand);
    if (const auto* stage = std::get_if<VkfftStage>(&task_)) {
      launch.buffer = stage->is_filter ? &filter : &output;
      launch.kernel = stage->is_filter ? nullptr : &filter;
    } else {
      launch.inputBuffer = inverse_ ? &output : &input;
      launch.buffer = inverse_ ? &input : &output;
    }
    launch.outputBuffer = launch.buffer;  // its default, which it would otherwise keep from the first launch
    launch.tempBuffer = &scratch;
    check(VkFFTAppend(&application_, inverse_ ? 1 : -1, &launch), "VkFFTAppend");
  }

 private:
  using Buffer = std::remove_pointer_t<decltype(VkFFTLaunchParams::buffer)>;

  static void check(VkFFTResult result, const std::string& call) {
    if (result != VKFFT_SUCCESS) throw std::runtime_error(call + " gave " + getVkFFTErrorString(result));
  }

  // 1 to 4 for the four kinds that start with `first`, and otherwise 0.
  static pfUINT type_among(Kind kind, Kind first) {
    const int type = static_cast<int>(kind) - static_cast<int>(first) + 1;
    return type >= 1 && type <= 4 ? type : 0;
  }

  void configure(const Job& job, VkFFTConfiguration& configuration) {
    inverse_ = job.kind == Kind::c2r;
    outer_bytes_ = job.batch * (inverse_ ? job.output_bytes() : job.input_bytes());
    bytes_ = job.batch * (inverse_ ? job.input_bytes() : job.output_bytes());
    configuration.FFTdim = job.shape.size();
    std::copy(job.shape.rbegin(), job.shape.rend(), configuration.size);  // the contiguous axis comes first
    configuration.numberBatches = job.batch;
    configuration.doublePrecision = job.numbers.precision == Precision::fp64 ? 1 : 0;
    configuration.performR2C = job.kind == Kind::r2c || job.kind == Kind::c2r ? 1 : 0;
    configuration.performDCT = type_among(job.kind, Kind::dct1);
    configuration.performDST = type_among(job.kind, Kind::dst1);
    (inverse_ ? configuration.makeInversePlanOnly : configuration.makeForwardPlanOnly) = 1;
    // Out of place, it goes from a packed inputBuffer to the buffer that it works in, and C2R comes back that way.
    configuration.isInputFormatted = 1;
    configuration.inverseReturnToInputBuffer = inverse_ ? 1 : 0;
    configuration.inputBufferStride[0] = job.shape.back();
    configuration.inputBufferSize = &outer_bytes_;
  }

  void configure(const VkfftStage& stage, VkFFTConfiguration& configuration) {
    const ConvolutionJob& job = stage.job;
    const Shape padded = job.padded();
    configuration.FFTdim = padded.size();
    std::copy(padded.rbegin(), padded.rend(), configuration.size);
    filter_bytes_ = job.filters().bytes();
    bytes_ = stage.is_filter ? filter_bytes_ : job.input(true).bytes();
    if (stage.is_filter) {
      configuration.kernelConvolution = 1;
      configuration.makeForwardPlanOnly = 1;
      return;
    }
    configuration.performConvolution = 1;
    configuration.normalize = 1;
    configuration.kernelSize = &filter_bytes_;
    configuration.numberBatches = job.batch;
    configuration.singleKernelMultipleBatches = 1;
    for (std::size_t i = 0; i < padded.size(); ++i) {
      const std::size_t axis = padded.size() - 1 - i;
      if (padded[axis] == job.shape[axis]) continue;
      configuration.performZeropadding[i] = 1;
      configuration.fft_zeropad_left[i] = job.shape[axis];
      configuration.fft_zeropad_right[i] = padded[axis];
    }
  }

  VkfftTask task_;
  bool inverse_ = false;
  pfUINT outer_bytes_ = 0;  // of its inputBuffer
  pfUINT bytes_ = 0;
  pfUINT filter_bytes_ = 0;
  pfUINT scratch_bytes_ = 0;
  std::array<std::array<Buffer, 4>, 2> slots_{};
  std::size_t used_slots_ = 0;
  std::size_t next_slots_ = 0;
  VkFFTApplication application_{};
};

}  // namespace loomfft::bench
