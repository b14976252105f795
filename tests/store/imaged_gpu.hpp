// A pretend GPU whose kernels have images, and that has a clock.
#pragma once

#include <deque>
#include <fstream>
#include <mutex>
#include <sstream>

#include "support/devices.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {

class ImagedGpu : public PretendGpu {
 public:
  explicit ImagedGpu(const Limits& limits = small_limits(2048)) : PretendGpu(limits) {}

  std::string compiler = "version 1";
  bool refuses_images = false;
  int timings = 0;
  std::atomic<int> sources = 0;  // that it has compiled

  static void forget_images() { known = std::deque<ir::Kernel>(); }

  [[nodiscard]] std::string toolchain() const override { return compiler; }

  std::shared_ptr<const runtime::Kernel> load(const ir::Kernel& kernel, const std::string& source) override {
    ++sources;
    const std::lock_guard lock(mutex);
    known.push_back(kernel);
    return std::make_shared<Imaged>(*this, PretendGpu::load(kernel, source), known.size() - 1, kernel.threads);
  }
  std::shared_ptr<const runtime::Kernel> load_image(const ir::Kernel& kernel, std::string_view image) override {
    if (refuses_images) fail(Status::device, "pretend refuses the image");
    const std::lock_guard lock(mutex);
    const std::size_t number = std::stoul(std::string(image));
    return std::make_shared<Imaged>(*this, PretendGpu::load(known.at(number), ""), number, kernel.threads);
  }

  // Against the cost model's expectations, the first plan to be timed is the slowest. Otherwise, the more threads
  // start, the sooner they are done.
  std::vector<double> time(const std::function<void(void*)>& work, int repeats) override {
    ++timings;
    started_ = 0;
    work(nullptr);
    if (!first_timed_) first_timed_ = last_launched_;
    return std::vector(repeats, (first_timed_ == last_launched_ ? 2e3 : 1) + 1e3 / static_cast<double>(started_));
  }

 private:
  class Imaged : public PretendKernel {
   public:
    Imaged(ImagedGpu& gpu, std::shared_ptr<const runtime::Kernel> inner, std::size_t number, int threads)
        : gpu_(gpu), inner_(std::move(inner)), number_(number), threads_(threads) {}
    [[nodiscard]] int allowed_threads() const override { return inner_->allowed_threads(); }
    [[nodiscard]] bool has_its_subgroups() const override { return inner_->has_its_subgroups(); }
    [[nodiscard]] std::string image() const override { return std::to_string(number_); }
    void launch(std::int64_t groups, std::span<const runtime::Reach> buffers,
                std::span<const std::int64_t> scalars) const override {
      gpu_.last_launched_ = number_;
      gpu_.started_ += groups * threads_;
      static_cast<const PretendKernel&>(*inner_).launch(groups, buffers, scalars);
    }

   private:
    ImagedGpu& gpu_;
    std::shared_ptr<const runtime::Kernel> inner_;
    std::size_t number_;
    int threads_;
  };

  // An image is a place in this list, which all such GPUs share.
  static inline std::mutex mutex;
  static inline std::deque<ir::Kernel> known;
  std::int64_t started_ = 0;
  std::size_t last_launched_ = 0;
  std::optional<std::size_t> first_timed_;
};

inline std::vector<std::byte> as_bytes(const std::string& text) {
  const auto* first = reinterpret_cast<const std::byte*>(text.data());
  return {first, first + text.size()};
}
inline std::string as_text(const std::vector<std::byte>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::string contents_of(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}
inline void write_file(const std::string& path, const std::string& contents) {
  std::ofstream(path, std::ios::binary) << contents;
}

}  // namespace loomfft::test
