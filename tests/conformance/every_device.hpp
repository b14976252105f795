// A fixture for what must hold on every back end.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <optional>
#include <string>

#include "support/devices.hpp"

namespace loomfft::test {

// A device that is missing is skipped. Vulkan runs under the validation layers, and Metal over the shim unless on a
// Mac.
class OnDevice : public ::testing::TestWithParam<const char*> {
 public:
  static constexpr std::array gpus{"cuda", "hip", "metal", "opencl", "vulkan", "vulkan_descriptors"};

 protected:
  void SetUp() override;

  [[nodiscard]] const loom::Device& device() const { return *opened_; }
  [[nodiscard]] const Limits& limits() const;
  [[nodiscard]] loom::Precision widest() const {
    return limits().has_fp64 ? loom::Precision::fp64 : loom::Precision::fp32;
  }
  // Whether the CPU only plays this GPU, and so is slow at it.
  [[nodiscard]] bool is_played() const { return is_played_; }
  // Whether each kernel takes about a second, so that only long tests can afford many.
  [[nodiscard]] bool compiles_slowly() const { return is_played_ && !device().name().starts_with("vulkan"); }

 private:
  std::optional<loom::Device> opened_;
  bool is_played_ = false;
};

inline const auto by_name = [](const auto& instance) { return std::string(instance.param); };

}  // namespace loomfft::test
