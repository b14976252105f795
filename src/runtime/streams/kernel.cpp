#include "runtime/streams/kernel.hpp"

#include <bit>

#include "core/fixed_list.hpp"

namespace loomfft::runtime::streams {

LoadedKernel::LoadedKernel(const Driver& api, Handle context, const ir::Kernel& kernel,
                           std::shared_ptr<const Binary> binary)
    : api_(api),
      binary_(std::move(binary)),
      threads_(kernel.threads),
      shared_bytes_(static_cast<int>(kernel.shared_bytes())) {
  const Scope scope(api, context);
  Handle module = nullptr;
  api.check(api.module_load(&module, binary_->image.data()), "loading a kernel");
  module_ = api.own(context, module, api.module_unload);
  // This also ends lazy loading, which would otherwise happen in the first launch.
  api.check(api.module_get_function(&function_, module, kernel.name.c_str()), "finding a kernel");
  api.check(api.function_get_attribute(&allowed_threads_, FunctionAttribute::max_threads, function_),
            "asking for a kernel's limits");
}

void LoadedKernel::launch(void* queue, std::int64_t groups, std::span<const Reach> buffers,
                          std::span<const std::int64_t> scalars) const {
  static_assert(std::endian::native == std::endian::little, "a 32-bit scalar is passed as the start of a 64-bit one");
  constexpr std::size_t most = 64;
  FixedList<std::uint64_t, most> values;
  FixedList<void*, most> arguments;
  for (const Reach& buffer : buffers)
    arguments.push_back(&values.push_back(device_pointer(pointer_to(buffer.address))));
  for (const std::int64_t scalar : scalars) arguments.push_back(&values.push_back(scalar));

  api_.check(launcher_(function_, groups, 1, 1, threads_, 1, 1, shared_bytes_, queue, arguments.begin(), nullptr),
             "launching a kernel");
}

}  // namespace loomfft::runtime::streams
