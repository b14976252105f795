#include "runtime/metal/pipeline.hpp"

#include <algorithm>
#include <array>

namespace loomfft::runtime::metal {
namespace {

// Metal compiles with fast math unless told otherwise. The option for that changed in macOS 15 and iOS 18.
Owned<MTL::CompileOptions> exact_options() {
  Owned<MTL::CompileOptions> options(MTL::CompileOptions::alloc()->init());
  // The default would follow the SDK that the application was linked with.
  options->setLanguageVersion(MTL::LanguageVersion3_0);
  if (responds(options.get(), "setMathMode:")) {
    options->setMathMode(MTL::MathModeSafe);
    options->setMathFloatingPointFunctions(MTL::MathFloatingPointFunctionsPrecise);
  } else {
    options->setFastMathEnabled(false);
  }
  return options;
}

// The IR has already fused what should be. No option keeps Metal from fusing more, not even the safe mode.
constexpr const char* unfused = "#pragma STDC FP_CONTRACT OFF\n#pragma METAL fp contract(off)\n#line 1\n";

NS::String* string_of(const std::string& text) {
  NS::String* string = NS::String::string(text.c_str(), NS::UTF8StringEncoding);
  if (string == nullptr) fail(Status::invalid_argument, "a kernel's source is not UTF-8: convert it");
  return string;
}

Owned<MTL::ComputePipelineState> compile(MTL::Device* device, const std::string& name, const std::string& source) {
  const Pool pool;
  NS::Error* error = nullptr;  // warnings set it too, so only the results tell of failure
  const Owned<MTL::Library> library(device->newLibrary(string_of(unfused + source), exact_options().get(), &error));
  if (!library) fail(Status::device, "Metal cannot compile the kernel {}: {}", name, text_of(error));
  const Owned<MTL::Function> function(library->newFunction(string_of(name)));
  if (!function) fail(Status::device, "Metal finds no kernel named {} in its source", name);
  error = nullptr;
  Owned<MTL::ComputePipelineState> state(device->newComputePipelineState(function.get(), &error));
  if (!state) fail(Status::device, "Metal cannot make a pipeline of the kernel {}: {}", name, text_of(error));
  return state;
}

}  // namespace

Pipeline::Pipeline(MTL::Device* device, const ir::Kernel& kernel, const std::string& source)
    : state_(compile(device, kernel.name, source)),
      source_(source),
      element_bytes_(kernel.argument_bytes()),
      threads_(kernel.threads),
      allowed_threads_(static_cast<int>(state_->maxTotalThreadsPerThreadgroup())),
      has_its_subgroups_(kernel.subgroup == 0 || static_cast<int>(state_->threadExecutionWidth()) == kernel.subgroup) {}

// Buffers are bound whole, since some GPUs want offsets aligned to more than an element.
void Pipeline::encode(MTL::ComputeCommandEncoder* encoder, std::int64_t groups, std::span<const Reach> buffers,
                      std::span<const std::int64_t> scalars) const {
  constexpr std::size_t buffer_slots = 31;
  std::array<std::int64_t, 64> numbers{};
  const std::size_t count = buffers.size() + scalars.size();
  ensure(buffers.size() < buffer_slots && count <= numbers.size(), "a kernel has no more arguments than Metal takes");
  ensure(threads_ <= allowed_threads_ && has_its_subgroups_, "only kernels that suit the GPU are launched");

  encoder->setComputePipelineState(state_.get());
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    encoder->setBuffer(static_cast<MTL::Buffer*>(buffers[i].address.buffer), 0, i);
    numbers[i] = buffers[i].address.offset / element_bytes_.at(i);
  }
  std::ranges::copy(scalars, numbers.begin() + std::ssize(buffers));
  if (count > 0) encoder->setBytes(numbers.data(), count * sizeof(std::int64_t), buffers.size());
  encoder->dispatchThreadgroups(MTL::Size(groups, 1, 1), MTL::Size(threads_, 1, 1));
}

}  // namespace loomfft::runtime::metal
