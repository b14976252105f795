// Compiles compute shaders with glslang.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/device.hpp"

namespace loomfft::runtime::vulkan {

enum class Language { glsl, hlsl };

// SPIR-V 1.3, which every device takes, and whose subgroups do not vary in size unasked. The entry point is `main`.
// Throws the compiler's log. Any number of threads may compile at once.
std::vector<std::uint32_t> to_spirv(const std::string& source, Language language = Language::glsl);

// Whether SPIR-V has atomics on integers. Those of GLSL have the whole device as their scope.
bool has_atomics(std::span<const std::uint32_t> code);

// Tells this glslang from others.
std::string compiler_identity();

// As Gpu::load on a Vulkan device, for a shader that is already compiled. It takes its arguments as Gpu::dialect does.
std::shared_ptr<const Kernel> load_spirv(Gpu& gpu, const ir::Kernel& kernel, std::span<const std::uint32_t> code);

}  // namespace loomfft::runtime::vulkan
