#include "kernel/tile_memory.hpp"

namespace loomfft::kernel {

Value TileMemory::load(const ir::Index& slot, std::int64_t plane, const ir::Condition& exists) {
  if (holds_pairs_) return value_of(builder_.load(buffer(), slot, exists));
  return {load_real(slot, exists), load_real(slot + plane, exists)};
}

void TileMemory::store(const ir::Index& slot, std::int64_t plane, const Value& value, const ir::Condition& exists) {
  if (holds_pairs_) return builder_.store(buffer(), slot, {value.re, value.im}, exists);
  store_real(slot, value.re, exists);
  store_real(slot + plane, value.im, exists);
}

ir::Real TileMemory::load_real(const ir::Index& slot, const ir::Condition& exists, const ir::Real& otherwise) {
  return builder_.real(builder_.load(buffer(), slot, exists, builder_.number(otherwise, real_)));
}

void TileMemory::store_real(const ir::Index& slot, const ir::Real& value, const ir::Condition& exists) {
  builder_.store(buffer(), slot, builder_.number(value, real_), exists);
}

int TileMemory::buffer() {
  if (buffer_ < 0) buffer_ = builder_.buffer(name_, holds_pairs_ ? pair_of(real_) : real_, ir::Space::shared, size_);
  return buffer_;
}

}  // namespace loomfft::kernel
