#include "runtime/kernel_images.hpp"

#include "core/bookkeeping.hpp"
#include "core/hash.hpp"

namespace loomfft::runtime {
namespace {

std::string key_for(const ir::Kernel& kernel, const std::string& source) {
  return hash_of(fmt::format("{} {} {} {}", kernel.threads, kernel.subgroup, kernel.resident_groups, source));
}

}  // namespace

std::string KernelImages::key_of(const ir::Kernel& kernel) const { return key_for(kernel, gpu_.source(kernel)); }

std::shared_ptr<const Kernel> KernelImages::compile(const ir::Kernel& kernel) {
  const std::string source = gpu_.source(kernel);
  KernelImage image{key_for(kernel, source), kernel};
  image.shell.code = std::vector<ir::Instruction>();
  image.shell.texts = std::vector<std::string>();
  if (const auto lock = lock_bookkeeping(); imported_.contains(image.key)) image.bytes = imported_.at(image.key).bytes;
  try {
    if (!image.bytes.empty()) return restore(image);
  } catch (const Error& error) {
    if (error.status() != Status::device) throw;  // a driver may refuse an image for reasons of its own
  }
  return noted(gpu_.load(kernel, source), image);
}

std::shared_ptr<const Kernel> KernelImages::restore(const KernelImage& image) {
  return noted(gpu_.load_image(image.shell, image.bytes.view()), image);
}

void KernelImages::import(const KernelImage& image) {
  const auto lock = lock_bookkeeping();
  imported_.insert_or_assign(image.key, image);
}

KernelImage KernelImages::of(const Kernel& kernel) const {
  Blob bytes(kernel.image());
  const auto lock = lock_bookkeeping();
  const Living& living = living_.at(&kernel);
  return {living.key, living.shell, std::move(bytes)};
}

std::vector<KernelImage> KernelImages::all() const {
  auto lock = lock_bookkeeping();
  std::map<std::string, KernelImage> by_key = imported_;
  const std::map<const Kernel*, Living> living = living_;
  lock.unlock();
  for (const auto& [address, entry] : living) {
    const std::shared_ptr<const Kernel> kernel = entry.kernel.lock();
    if (kernel) by_key.insert_or_assign(entry.key, of(*kernel));
  }
  std::vector<KernelImage> images;
  for (auto& [key, image] : by_key) {
    if (!image.bytes.empty()) images.push_back(std::move(image));
  }
  return images;
}

std::shared_ptr<const Kernel> KernelImages::noted(std::shared_ptr<const Kernel> kernel, const KernelImage& image) {
  const auto lock = lock_bookkeeping();
  std::erase_if(living_, [](const auto& entry) { return entry.second.kernel.expired(); });
  living_.insert_or_assign(kernel.get(), Living{kernel, image.key, image.shell});
  return kernel;
}

}  // namespace loomfft::runtime
