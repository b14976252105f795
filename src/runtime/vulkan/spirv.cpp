#include "runtime/vulkan/spirv.hpp"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>

namespace loomfft::runtime::vulkan {

std::string compiler_identity() {
  const glslang::Version version = glslang::GetVersion();
  return fmt::format("glslang {}.{}.{}", version.major, version.minor, version.patch);
}

// After a header of five words, each instruction starts with its length and its operation, in 16 bits each.
bool has_atomics(std::span<const std::uint32_t> code) {
  constexpr std::uint32_t atomic_load = 227;
  constexpr std::uint32_t atomic_xor = 242;
  for (std::size_t at = 5; at < code.size(); at += std::max(code[at] >> 16, 1U)) {
    if (const std::uint32_t op = code[at] & 0xffff; op >= atomic_load && op <= atomic_xor) return true;
  }
  return false;
}

std::vector<std::uint32_t> to_spirv(const std::string& source, Language language) {
  // glslang counts its users. We never leave, so it keeps its tables of built-ins, which are slow to make.
  static const bool started = glslang::InitializeProcess();
  ensure(started, "glslang starts");

  const bool is_hlsl = language == Language::hlsl;
  const auto rules =
      static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules | (is_hlsl ? EShMsgReadHlsl : EShMsgDefault));
  const char* const text = source.c_str();
  glslang::TShader shader(EShLangCompute);
  shader.setStrings(&text, 1);
  shader.setEntryPoint("main");
  shader.setEnvInput(is_hlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl, EShLangCompute,
                     glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
  if (!shader.parse(GetDefaultResources(), 450, false, rules)) {
    fail(Status::device, "glslang cannot compile a kernel:\n{}", shader.getInfoLog());
  }
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) fail(Status::device, "glslang cannot link a kernel:\n{}", program.getInfoLog());

  // Drivers optimise for themselves, but what comes of HLSL may not be legal until it is inlined.
  glslang::SpvOptions options;
  options.disableOptimizer = !is_hlsl;
  spv::SpvBuildLogger log;
  std::vector<std::uint32_t> code;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), code, &log, &options);
  const std::string messages = log.getAllMessages();
  if (messages.find("error: ") != std::string::npos || messages.find("Missing functionality") != std::string::npos) {
    fail(Status::device, "glslang cannot translate a kernel:\n{}", messages);
  }
  return code;
}

}  // namespace loomfft::runtime::vulkan
