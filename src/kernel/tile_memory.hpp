// A work group's shared memory, which the exchanges and hand-offs of its tile use in turn.
#pragma once

#include <algorithm>
#include <string>

#include "kernel/butterfly.hpp"

namespace loomfft::kernel {

// GLSL cannot see one array as two types. So if anybody needs single reals, it holds those for everybody, and a complex
// number's parts lie in two planes.
class TileMemory {
 public:
  TileMemory(ir::Builder& builder, std::string name, ir::Type real, bool holds_pairs)
      : builder_(builder), name_(std::move(name)), real_(real), holds_pairs_(holds_pairs) {}

  [[nodiscard]] bool holds_pairs() const { return holds_pairs_; }
  // As the banks see it: the parts of a twofold pair lie apart.
  [[nodiscard]] int slot_bytes() const {
    return bytes_of(holds_pairs_ && !ir::is_twofold(real_) ? pair_of(real_) : real_);
  }

  // Everybody reserves before anybody loads or stores.
  void reserve(std::int64_t slots, int planes) { size_ = std::max(size_, holds_pairs_ ? slots : slots * planes); }

  // `plane` is what the user reserved for each.
  Value load(const ir::Index& slot, std::int64_t plane, const ir::Condition& exists = ir::Condition());
  void store(const ir::Index& slot, std::int64_t plane, const Value& value,
             const ir::Condition& exists = ir::Condition());
  ir::Real load_real(const ir::Index& slot, const ir::Condition& exists, const ir::Real& otherwise = 0);
  void store_real(const ir::Index& slot, const ir::Real& value, const ir::Condition& exists);

 private:
  int buffer();

  ir::Builder& builder_;
  std::string name_;
  ir::Type real_;
  bool holds_pairs_;
  std::int64_t size_ = 0;
  int buffer_ = -1;
};

}  // namespace loomfft::kernel
