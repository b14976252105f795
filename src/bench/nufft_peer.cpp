#include "bench/nufft_peer.hpp"

#include "core/error.hpp"

namespace loomfft::bench {
namespace {

// The start of cuFINUFFT's options, which its releases agree on, and room for the rest.
struct GpuOptions {
  double upsampling;
  int method;
  int sorts;
  std::array<char, 1024> rest;
};

// `Count` is the type of the number of targets, in which the two differ.
template <class Real, class Count>
class PeerPlan final : public NufftRunner {
 public:
  PeerPlan(const runtime::Library& library, const std::string& prefix, const loom::NufftProblem& problem, void* options)
      : starts_at_modes_(problem.type == 2) {
    int (*make)(int, int, const std::int64_t*, int, int, Real, void**, void*) = nullptr;
    library.bind(make, (prefix + "_makeplan").c_str());
    library.bind(set_points_, (prefix + "_setpts").c_str());
    library.bind(execute_, (prefix + "_execute").c_str());
    library.bind(destroy_, (prefix + "_destroy").c_str());
    std::array<std::int64_t, 3> modes{1, 1, 1};
    std::ranges::reverse_copy(problem.modes, modes.begin());
    check(make(problem.type, problem.rank, modes.data(), problem.type == 2 ? -1 : 1,
               static_cast<int>(problem.batch_count), static_cast<Real>(problem.tolerance), &plan_, options));
  }
  PeerPlan(const PeerPlan&) = delete;
  PeerPlan& operator=(const PeerPlan&) = delete;
  ~PeerPlan() override { destroy_(plan_); }

  void set_points(const loom::Points& points, const loom::Points& targets) override {
    // Its first axis is the contiguous one.
    const auto axis = [](const loom::Points& of, std::size_t i) {
      return i < of.axes.size() ? static_cast<const Real*>(of.axes[of.axes.size() - 1 - i].reals.buffer) : nullptr;
    };
    check(set_points_(plan_, points.count, axis(points, 0), axis(points, 1), axis(points, 2),
                      static_cast<Count>(targets.count), axis(targets, 0), axis(targets, 1), axis(targets, 2)));
  }

  void execute(void* input, void* output) override {
    check(starts_at_modes_ ? execute_(plan_, output, input) : execute_(plan_, input, output));
  }

 private:
  static void check(int status) {
    if (status != 0) fail(Status::device, "it failed with error {}", status);
  }

  using Axis = const Real*;
  bool starts_at_modes_;
  void* plan_ = nullptr;
  int (*set_points_)(void*, std::int64_t, Axis, Axis, Axis, Count, Axis, Axis, Axis) = nullptr;
  int (*execute_)(void*, void*, void*) = nullptr;
  int (*destroy_)(void*) = nullptr;
};

runtime::Library load(const std::string& path) {
  std::string why;
  const std::optional<runtime::Library> library = runtime::Library::load({path}, why);
  if (!library) fail(Status::invalid_argument, "cannot load the peer: {}", why);
  return *library;
}

}  // namespace

NufftPeer::NufftPeer(const std::string& path, const loom::Device& device)
    : library_(load(path)), is_on_gpu_(device.name() != "cpu") {
  if (is_on_gpu_ && device.name() != "cuda:0") {
    fail(Status::invalid_argument,
         "the device is {}, but cuFINUFFT runs on cuda:0 and FINUFFT on cpu: choose one of those", device.name());
  }
  void (*any)() = nullptr;
  library_.bind(any, is_on_gpu_ ? "cufinufft_makeplan" : "finufft_makeplan");
}

std::vector<NufftPeer::Way> NufftPeer::ways(const loom::NufftProblem& problem) const {
  if (!is_on_gpu_) return {{"defaults"}};
  // Those that are left out take many times as long.
  std::vector<Way> ways;
  if (problem.type != 2) ways.push_back({"method 3", 3});
  if (problem.type != 1 || problem.rank < 3) ways.push_back({"method 1", 1});
  ways.push_back({"method 2", 2});
  if (problem.rank < 3) ways.push_back({"method 1, unsorted", 1, false});
  return ways;
}

std::unique_ptr<NufftRunner> NufftPeer::plan(const loom::NufftProblem& problem, const Way& way) const {
  const bool is_single = problem.precision == loom::Precision::fp32;
  if (!is_on_gpu_) {
    if (is_single) return std::make_unique<PeerPlan<float, std::int64_t>>(library_, "finufftf", problem, nullptr);
    return std::make_unique<PeerPlan<double, std::int64_t>>(library_, "finufft", problem, nullptr);
  }
  void (*set_defaults)(GpuOptions*) = nullptr;
  library_.bind(set_defaults, "cufinufft_default_opts");
  GpuOptions options{};
  set_defaults(&options);
  options.method = way.method;
  options.sorts = way.sorts ? 1 : 0;
  if (is_single) return std::make_unique<PeerPlan<float, int>>(library_, "cufinufftf", problem, &options);
  return std::make_unique<PeerPlan<double, int>>(library_, "cufinufft", problem, &options);
}

}  // namespace loomfft::bench
