#include "conformance/every_device.hpp"

#include <algorithm>

#include "api/handles.hpp"
#include "support/pretend.hpp"

#ifdef LOOMFFT_HAS_VULKAN
#include "vulkan/validated.hpp"
#endif
#ifdef LOOMFFT_HAS_METAL_SHIM
#include "metal/shim.hpp"
#endif

namespace loomfft::test {
namespace {

std::optional<loom::Device> open(const std::string& name) {
  if (name == "pretend") {
    Limits limits = small_limits(4096, 8, 32);
    limits.chains_groups = true;
    return pretend_gpu(limits);
  }
  if (name == "cuda") return cuda_gpu();
#ifdef LOOMFFT_HAS_VULKAN
  if (name.starts_with("vulkan")) return vulkan_gpu({.opened = name == "vulkan"});
#endif
#ifdef LOOMFFT_HAS_METAL_SHIM
  if (name == "metal") return as_device(std::make_shared<ShimGpu>());
#endif
  try {
    return loom::Device(name.substr(0, name.find('_')));
  } catch (const loom::Error& error) {
    if (error.status() != loom::StatusCode::no_device) throw;
    return std::nullopt;
  }
}

}  // namespace

void OnDevice::SetUp() {
  opened_ = open(GetParam());
  if (!opened_) GTEST_SKIP() << "there is no " << GetParam() << " device";
  const std::vector<std::string> names = loom::device_names();
  // Real devices are listed up to the CPU.
  is_played_ = std::ranges::find(names, opened_->name()) > std::ranges::find(names, "cpu");
}

const Limits& OnDevice::limits() const { return api::device_behind(device().handle())->info().limits; }

}  // namespace loomfft::test
