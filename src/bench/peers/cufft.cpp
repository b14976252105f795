// NVIDIA's cuFFT as a peer.
#include "bench/peers/cufft_convolution.hpp"
#include "bench/peers/cufft_plan.hpp"

namespace loomfft::bench {
namespace {

class CufftRunner final : public Runner {
 public:
  CufftRunner(CUcontext context, const Job& job) : context_(context), plan_(context, job) {}

  [[nodiscard]] std::int64_t scratch_bytes() const override { return plan_.scratch_bytes(); }

  void launch(const Buffers& buffers, void* queue) override {
    const InContext scope(context_);
    scope.check();
    plan_.launch(buffers, queue);
  }

  void launch_often(const Buffers& buffers, int count) override {
    const InContext scope(context_);
    scope.check();
    plan_.launch(buffers, nullptr);
    for (int i = 1; i < count; ++i) plan_.launch_again(buffers);
  }

 private:
  CUcontext context_;
  CufftPlan plan_;
};

class Cufft final : public Library {
 public:
  explicit Cufft(CUcontext context) : context_(context) {}

  [[nodiscard]] std::string name() const override { return "cuFFT"; }

  [[nodiscard]] std::string version() const override {
    std::string text;
    for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
      int number = 0;
      CufftPlan::check(cufftGetProperty(part, &number), "cufftGetProperty");
      text += (text.empty() ? "" : ".") + std::to_string(number);
    }
    return text;
  }

  [[nodiscard]] std::string objection(const Job& job) const override {
    if (job.kind >= Kind::dct1) return "it has no cosine or sine transforms";
    return job.shape.size() > 3 ? "it takes at most 3 axes" : objection_to(job.numbers);
  }

  [[nodiscard]] std::unique_ptr<Runner> plan(const Job& job) const override {
    const InContext scope(context_);
    scope.check();
    return std::make_unique<CufftRunner>(context_, job);
  }

  [[nodiscard]] std::string objection_to_convolution(const ConvolutionJob& job) const override {
    return cufft_objection(job);
  }

  [[nodiscard]] Ways plan_convolution(const ConvolutionJob& job) const override {
    const InContext scope(context_);
    scope.check();
    return cufft_ways(context_, job);
  }

 private:
  CUcontext context_;
};

}  // namespace
}  // namespace loomfft::bench

loomfft::bench::Library* loomfft_open_peer(const loom_device_info* device) {
  return new loomfft::bench::Cufft(static_cast<CUcontext>(device->context));
}
