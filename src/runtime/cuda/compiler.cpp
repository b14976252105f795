#include "runtime/cuda/compiler.hpp"

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "runtime/library.hpp"

namespace loomfft::runtime::cuda {
namespace {

using streams::environment;

struct Nvrtc : streams::Compiler {
  using Compiler::Compiler;
  std::vector<int> architectures;  // ascending
};

std::vector<std::string> candidates(int driver_major) {
  if (std::string named = environment("LOOMFFT_NVRTC"); !named.empty()) return {named};
  std::vector<std::string> paths;
  for (int major = driver_major; major >= 11; --major) {
    const std::string file = major == 11 ? "libnvrtc.so.11.2" : fmt::format("libnvrtc.so.{}", major);
    paths.push_back(file);
    for (const std::string& toolkit :
         {environment("CUDA_HOME"), environment("CUDA_PATH"), std::string("/usr/local/cuda")}) {
      if (!toolkit.empty()) paths.push_back(fmt::format("{}/lib64/{}", toolkit, file));
    }
  }
  return paths;
}

Nvrtc load(int driver_major) {
  std::string why;
  const std::optional<Library> library = Library::load(candidates(driver_major), why);
  if (!library) {
    fail(Status::no_device,
         "there is no NVRTC, CUDA's run-time compiler ({0}): install the toolkit for CUDA {1}, or with Python the "
         "extra loomfft[cuda{1}]; set LOOMFFT_NVRTC to the library's path; or choose the device \"vulkan\", "
         "\"opencl\" or \"cpu\"",
         why, driver_major);
  }
  Nvrtc api(*library, "nvrtc", "NVRTC");
  int (*count_architectures)(int*) = nullptr;
  int (*get_architectures)(int*) = nullptr;
  library->bind(count_architectures, "nvrtcGetNumSupportedArchs");
  library->bind(get_architectures, "nvrtcGetSupportedArchs");
  int count = 0;
  count_architectures(&count);
  api.architectures.resize(count);
  get_architectures(api.architectures.data());

  // NVRTC asks for its other half by name. In a folder that the system does not search, that must be loaded already.
  const std::string folder = library->name().substr(0, library->name().rfind('/') + 1);
  if (!folder.empty()) Library::load({fmt::format("{}libnvrtc-builtins.so.{}.{}", folder, api.major, api.minor)}, why);
  return api;
}

const Nvrtc& nvrtc(int driver_major) {
  static const Nvrtc& api = *new Nvrtc(load(driver_major));  // a thread may still compile at exit
  return api;
}

}  // namespace

const streams::Compiler& compiler(int driver_major) { return nvrtc(driver_major); }

const std::string& compiler_identity(int driver_major) {
  static const auto& identity = *new std::string(streams::identify(
      candidates(driver_major), [&]() -> const streams::Compiler& { return compiler(driver_major); }));
  return identity;
}

Binary compile(const std::string& source, int architecture, int driver_major) {
  const Nvrtc& api = nvrtc(driver_major);
  const auto later = std::ranges::upper_bound(api.architectures, architecture);
  if (later == api.architectures.begin()) {
    fail(Status::unsupported, "NVRTC {}.{} no longer compiles for sm_{}: set LOOMFFT_NVRTC to an older one", api.major,
         api.minor, architecture);
  }
  const bool is_known = later[-1] == architecture;
  const std::string target = fmt::format("--gpu-architecture={}_{}", is_known ? "sm" : "compute", later[-1]);
  // The IR has already fused what should be.
  std::vector options{target.c_str(), "--fmad=false", "--ptxas-options=-v"};
  if (std::pair(api.major, api.minor) >= std::pair(12, 4)) options.push_back("--minimal");  // starts sooner
  // Later versions would write to a cache in the user's home, and wait for one another's lock on it.
  if (std::pair(api.major, api.minor) >= std::pair(12, 9)) options.push_back("--no-cache");
  return api.compile(source, "loomfft.cu", options, is_known ? "CUBIN" : "PTX");
}

}  // namespace loomfft::runtime::cuda
