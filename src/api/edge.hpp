// What the parts of the C interface share: open devices, and readers of common arguments.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>

#include "api/statuses.hpp"
#include "core/cache.hpp"
#include "core/error.hpp"
#include "cpu/threads.hpp"
#include "exec/compiled_convolution.hpp"
#include "loomfft.h"
#include "runtime/recording.hpp"
#include "store/public_terms.hpp"

namespace loom {
struct Planning;
}
namespace loomfft::store {
class Planning;
}

namespace loomfft::api {

// A device and its plans, which all handles that were opened by its name share.
struct OpenDevice {
  explicit OpenDevice(const std::shared_ptr<runtime::Device>& opened);
  OpenDevice(const std::shared_ptr<runtime::Device>& opened, const loom::Planning& options);
  std::shared_ptr<runtime::Device> device;
  std::shared_ptr<store::Planning> planning;
  // If this one only plans in another way: so that opening the name again still gives the same device.
  std::shared_ptr<OpenDevice> original;
  Cache<Problem, exec::CompiledPlan> plans{64, 256 << 20};
  Cache<Convolution, exec::CompiledConvolution> convolutions{32, 128 << 20};
  Cache<std::string, runtime::Kernel> kernels{64, 0};  // of non-uniform transforms, by KernelImages::key_of
};

// Throws unless 0 <= value <= last.
std::int32_t read_choice(std::int32_t value, std::int32_t last, const std::string& name, const char* choices);
Precision read_precision(loom_precision precision);

exec::Operand read_operand(const void* buffer, std::uint64_t offset, const char* offset_name, std::uint64_t bytes,
                           const char* bytes_name);

// Its recording, if there is one, keeps `launched` alive.
runtime::Submission read_submission(void* queue, loom_recording* recording, void* const* wait_events,
                                    std::uint64_t wait_count, void** done_event, std::shared_ptr<const void> launched);

// For a launch, or the points of a non-uniform transform.
template <class Struct>
cpu::ThreadLimit limit_threads(const Struct& given) {
  if (given.max_threads < 0) {
    fail(Status::invalid_argument, "max_threads is {}: give a count, or zero for every core", given.max_threads);
  }
  return cpu::ThreadLimit(given.max_threads);
}

// Calls `read(item, its name)` for each struct of a list.
template <class Struct, class Read>
void read_list(const Struct* items, std::int32_t count, const char* name, const char* item_name, const Read& read) {
  const std::size_t size = count > 0 ? require(items, name).size : 0;
  for (int i = 0; i < count; ++i) {
    const std::string label = fmt::format("{}[{}]", item_name, i);
    const Struct& item = store::item_of(items, i);
    if (item.size != size) {
      fail(Status::invalid_argument, "{}.size is {}: set it to {}, as in {}[0]", label, item.size, size, item_name);
    }
    read(read_struct(&item, label.c_str()), label);
  }
}

// Kept plans hold tables. If memory runs out, they go, and `attempt` gets a second chance. So it must be safe
// to repeat, which a launch is not: it may have overwritten its input before it failed.
template <class Attempt>
auto making_room(OpenDevice& open, const Attempt& attempt) {
  try {
    return attempt();
  } catch (const Error& error) {
    if (error.status() != Status::out_of_memory) throw;
  }
  for (OpenDevice* keeper = &open; keeper != nullptr; keeper = keeper->original.get()) {
    keeper->plans.clear();
    keeper->convolutions.clear();
  }
  return attempt();
}

}  // namespace loomfft::api

struct loom_device {  // NOLINT(readability-identifier-naming)
  std::shared_ptr<loomfft::api::OpenDevice> open;
};

struct loom_recording {  // NOLINT(readability-identifier-naming)
  loomfft::runtime::Recording held;
};
