#include "exec/devices.hpp"

#include "cpu/processor.hpp"
#include "runtime/host/host.hpp"
#include "runtime/registry.hpp"

namespace loomfft::exec {

std::shared_ptr<runtime::Device> open_device(const std::string& name) {
  const std::string full = runtime::full_name(name);
  if (full == "cpu") return runtime::make_host(cpu::description(), cpu::limits());
  return runtime::open_gpu(full);
}

}  // namespace loomfft::exec
