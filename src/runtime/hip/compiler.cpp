#include "runtime/hip/compiler.hpp"

#include <mutex>

#include "core/error.hpp"
#include "runtime/hip/driver.hpp"

namespace loomfft::runtime::hip {
namespace {

std::vector<std::string> candidates(int runtime_major, const std::string& runtime_library) {
  if (std::string named = streams::environment("LOOMFFT_HIPRTC"); !named.empty()) return {named};
  std::vector<std::string> paths = rocm_paths("hiprtc", runtime_major);
  // A runtime in a folder of its own has its compiler beside it.
  const std::string folder = runtime_library.substr(0, runtime_library.rfind('/') + 1);
  if (!folder.empty()) paths.insert(paths.begin(), fmt::format("{}libhiprtc.so.{}", folder, runtime_major));
  if (runtime_major == 5) paths.push_back(runtime_library);
  return paths;
}

streams::Compiler load(int runtime_major, const std::string& runtime_library) {
  std::string why;
  const std::optional<Library> library = Library::load(candidates(runtime_major, runtime_library), why);
  if (!library) {
    fail(Status::no_device,
         "there is no hiprtc, HIP's run-time compiler ({}): install that of ROCm {}, set LOOMFFT_HIPRTC to the "
         "library's path, or choose the device \"vulkan\", \"opencl\" or \"cpu\"",
         why, runtime_major);
  }
  return {*library, "hiprtc", "hiprtc"};
}

}  // namespace

int wavefront_of(std::string_view architecture) { return architecture.starts_with("gfx1") ? 32 : 64; }

const streams::Compiler& compiler(int runtime_major, const std::string& runtime_library) {
  static const auto& hiprtc = *new streams::Compiler(load(runtime_major, runtime_library));
  return hiprtc;
}

const std::string& compiler_identity(int runtime_major, const std::string& runtime_library) {
  const auto loaded = [&]() -> const streams::Compiler& { return compiler(runtime_major, runtime_library); };
  static const auto& identity = *new std::string(streams::identify(candidates(runtime_major, runtime_library), loaded));
  return identity;
}

streams::Binary compile(const std::string& source, const std::string& architecture, int runtime_major,
                        const std::string& runtime_library) {
  const streams::Compiler& hiprtc = compiler(runtime_major, runtime_library);
  const std::string target = "--gpu-architecture=" + architecture;
  // The IR has already fused what should be. Two buffers of different types may be one array.
  const std::array options{target.c_str(), "-O3", "-ffp-contract=off", "-fno-strict-aliasing"};
  // ROCm 5.2's crashes if two threads compile at once.
  static std::mutex mutex;
  const auto lock = runtime_major < 6 ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
  return hiprtc.compile(source, "loomfft.hip", options, "Code");
}

}  // namespace loomfft::runtime::hip
