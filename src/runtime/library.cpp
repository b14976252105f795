#include "runtime/library.hpp"

#include <dlfcn.h>

#include "core/error.hpp"

namespace loomfft::runtime {

std::optional<Library> Library::load(const std::vector<std::string>& candidates, std::string& why) {
  for (const std::string& candidate : candidates) {
    if (void* handle = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL)) return Library(handle, candidate);
    const char* reason = dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own
    if (why.empty() && reason != nullptr) why = reason;
  }
  return std::nullopt;
}

void* Library::find(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) fail(Status::no_device, "{} has no {}: install a newer version of it", name_, symbol);
  return address;
}

}  // namespace loomfft::runtime
