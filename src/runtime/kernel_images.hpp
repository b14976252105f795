// A GPU's kernels as bytes: it knows what each living kernel was made from, and holds the images that were imported.
#pragma once

#include <map>

#include "core/blob.hpp"
#include "runtime/device.hpp"

namespace loomfft::runtime {

struct KernelImage {
  std::string key;     // a hash of all that the compiler was given
  ir::Kernel shell{};  // without its code
  Blob bytes{};        // empty if the back end has no images
};

// Any thread may use it. Images that it is given must be from a GPU with the same description, limits and toolchain.
class KernelImages {
 public:
  explicit KernelImages(Gpu& gpu) : gpu_(gpu) {}

  // As Gpu::compile.
  std::shared_ptr<const Kernel> compile(const ir::Kernel& kernel);
  std::shared_ptr<const Kernel> restore(const KernelImage& image);
  void import(const KernelImage& image);

  [[nodiscard]] std::string key_of(const ir::Kernel& kernel) const;
  // Of a kernel from `compile` or `restore`.
  [[nodiscard]] KernelImage of(const Kernel& kernel) const;
  // One for each key, living or imported.
  [[nodiscard]] std::vector<KernelImage> all() const;

 private:
  struct Living {
    std::weak_ptr<const Kernel> kernel;  // the back end's objects must be gone before this base of it is
    std::string key;
    ir::Kernel shell;
  };

  std::shared_ptr<const Kernel> noted(std::shared_ptr<const Kernel> kernel, const KernelImage& image);

  Gpu& gpu_;
  std::map<const Kernel*, Living> living_;
  std::map<std::string, KernelImage> imported_;
};

}  // namespace loomfft::runtime
