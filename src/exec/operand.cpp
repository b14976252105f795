#include "exec/operand.hpp"

#include <string_view>

namespace loomfft::exec {

runtime::Reach checked_reach(const char* name, const Operand& operand, std::int64_t first, std::int64_t end,
                             int element_bytes) {
  if (operand.address.buffer == nullptr) {
    fail(Status::invalid_argument, "{} is null: pass a buffer of the plan's device", name);
  }
  const runtime::Reach reach{name, operand.address, first * element_bytes, end * element_bytes, element_bytes};
  const std::int64_t low = operand.address.offset + reach.first;
  const std::int64_t high = operand.address.offset + reach.end;
  if (operand.bytes > 0 && (low < 0 || high > operand.bytes)) {
    fail(Status::invalid_argument, "{0}{1}bytes is {2}, but the launch needs bytes {3} to {4} of {0}: {5}", name,
         std::string_view(name).ends_with(']') ? '.' : '_', operand.bytes, low, high,
         low < 0 ? "negative strides need an offset" : "pass a larger buffer");
  }
  return reach;
}

runtime::Reach checked_scratch(const Operand& scratch, std::int64_t bytes, int element_bytes) {
  if (scratch.bytes - scratch.address.offset < bytes) {
    fail(Status::invalid_argument,
         "scratch_bytes is {} and scratch_offset {}, but the launch needs {} bytes of scratch", scratch.bytes,
         scratch.address.offset, bytes);
  }
  return {"scratch", scratch.address, 0, bytes, element_bytes};
}

void check_apart(const runtime::Device& device, const runtime::Reach& written, const runtime::Reach& other,
                 const char* remedy) {
  const std::optional<std::int64_t> apart = device.distance(other.address, written.address);
  if (!apart || *apart >= other.end || -*apart >= written.end) return;
  fail(Status::invalid_argument, "{} is {} bytes from {} and overlaps it: {}", written.name, *apart, other.name,
       remedy);
}

}  // namespace loomfft::exec
