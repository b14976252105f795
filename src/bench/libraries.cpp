// Adapts loomfft to the benchmark, and loads the peers' modules.
#include "bench/libraries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include <array>
#include <filesystem>

#include "bench/own_fused.hpp"
#include "store/public_terms.hpp"

namespace loomfft::bench {
namespace {

loom::AxisKind axis_kind(Kind kind, bool is_last) {
  if (kind < Kind::dct1) return kind != Kind::c2c && is_last ? loom::AxisKind::real_dft : loom::AxisKind::dft;
  return static_cast<loom::AxisKind>(LOOM_AXIS_DCT1 + static_cast<int>(kind) - static_cast<int>(Kind::dct1));
}

class OwnRunner final : public Runner {
 public:
  OwnRunner(const loom::Device& device, const Job& job)
      : plan_(device, problem_of(job)), launcher_(device, plan_.scratch_bytes()) {}

  [[nodiscard]] std::int64_t scratch_bytes() const override { return launcher_.scratch_bytes(); }
  void launch(const Buffers& buffers, void* queue) override { plan_.launch(launcher_.launch_of(buffers, queue)); }

 private:
  loom::Plan plan_;
  Launcher launcher_;
};

class OwnLibrary final : public Library {
 public:
  explicit OwnLibrary(loom::Device device) : device_(std::move(device)) {}
  [[nodiscard]] std::string name() const override { return "loomfft"; }
  [[nodiscard]] std::string version() const override { return loom_version(); }
  [[nodiscard]] std::string objection(const Job& /*job*/) const override { return {}; }
  [[nodiscard]] std::unique_ptr<Runner> plan(const Job& job) const override {
    return std::make_unique<OwnRunner>(device_, job);
  }
  [[nodiscard]] std::string objection_to_convolution(const ConvolutionJob& /*job*/) const override { return {}; }
  [[nodiscard]] Ways plan_convolution(const ConvolutionJob& job) const override {
    return plan_own_convolution(device_, job);
  }

 private:
  loom::Device device_;
};

struct PeerModule {
  const char* back_end;
  const char* name;
};
constexpr std::array peer_modules{PeerModule{"cuda", "cufft"},
                                  PeerModule{"cuda", "vkfft"},
                                  PeerModule{"opencl", "vkfft_opencl"},
                                  PeerModule{"vulkan", "vkfft_vulkan"},
                                  PeerModule{"cpu", "fftw"},
                                  PeerModule{"cpu", "mkl"},
                                  PeerModule{"cpu", "ducc"}};

std::filesystem::path this_program() {
#ifdef __APPLE__
  std::array<char, 4096> path{};
  std::uint32_t size = path.size();
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.data());
#else
  return std::filesystem::read_symlink("/proc/self/exe");
#endif
}

// The module stays loaded until the process ends.
std::unique_ptr<Library> load_peer(const std::string& name, const loom::Device& device) {
  const std::filesystem::path folder = this_program().parent_path();
  const std::string file = fmt::format("loomfft_peer_{}.so", name);
  for (const std::filesystem::path& path : {folder / file, folder / LOOMFFT_PEERS_FROM_COMMAND / file}) {
    if (!std::filesystem::exists(path)) continue;
    void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* open = module != nullptr ? dlsym(module, "loomfft_open_peer") : nullptr;
    if (open == nullptr) throw std::runtime_error(dlerror());
    const loom_device_info info = device.info();
    return std::unique_ptr<Library>(reinterpret_cast<decltype(&loomfft_open_peer)>(open)(&info));
  }
  throw std::runtime_error("it was not found when loomfft was built");
}

}  // namespace

loom::Problem problem_of(const Job& job) {
  const loom::Storage storage = store::to_public(job.numbers.storage);
  loom::Problem problem{.precision = static_cast<loom::Precision>(job.numbers.precision),
                        .direction = job.kind == Kind::c2r ? loom::Direction::inverse : loom::Direction::forward,
                        .scaling = loom::Scaling::none,
                        .input_storage = storage,
                        .output_storage = storage,
                        .may_overwrite_input = job.may_overwrite_input()};
  problem.axes.resize(job.shape.size() + 1);
  std::int64_t input_stride = 1;
  std::int64_t output_stride = 1;
  for (std::size_t i = job.shape.size(); i > 0; --i) {
    const std::int64_t extent = job.shape[i - 1];
    const bool is_last = i == job.shape.size();
    problem.axes[i] = {extent, input_stride, output_stride, axis_kind(job.kind, is_last)};
    input_stride *= is_last && job.kind == Kind::c2r ? extent / 2 + 1 : extent;
    output_stride *= is_last && job.kind == Kind::r2c ? extent / 2 + 1 : extent;
  }
  problem.axes.front() = {job.batch, input_stride, output_stride, loom::AxisKind::batch};
  return problem;
}

std::unique_ptr<Library> own_library(const loom::Device& device) { return std::make_unique<OwnLibrary>(device); }

Libraries load_peers(const loom::Device& device, std::vector<std::string>& notes) {
  Libraries peers;
  for (const auto& [back_end, name] : peer_modules) {
    if (!device.name().starts_with(back_end)) continue;
    try {
      peers.push_back(load_peer(name, device));
    } catch (const std::exception& error) {
      notes.push_back(fmt::format("no {}: {}", name, error.what()));
    }
  }
  return peers;
}

}  // namespace loomfft::bench
