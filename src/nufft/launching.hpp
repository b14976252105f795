// What the gridders of a GPU share on the host: laying out memory, and launching kernels.
#pragma once

#include <future>

#include "core/fixed_list.hpp"
#include "nufft/gridder.hpp"
#include "nufft/kernels.hpp"

namespace loomfft::nufft {

using KernelPointer = std::shared_ptr<const runtime::Kernel>;

inline constexpr int word_bytes = 4;

// Hands out consecutive pieces of some memory.
class Carver {
 public:
  explicit Carver(runtime::Address start) : next_(start) {}
  runtime::Reach operator()(const char* name, std::int64_t count, int element_bytes) {
    const runtime::Reach piece{name, next_, 0, count * element_bytes, element_bytes};
    next_.offset += round_up(piece.end, 16);
    return piece;
  }
  [[nodiscard]] std::int64_t end() const { return next_.offset; }

 private:
  runtime::Address next_;
};

template <class T>
using Arguments = FixedList<T, 8>;

// Compiles kernels beside each other.
class Compilations {
 public:
  Compilations(const Workshop& workshop, const Limits& limits) : workshop_(workshop), limits_(limits) {}
  void start(KernelPointer& kernel, ir::Kernel code) {
    pending_.emplace_back(&kernel,
                          std::async([this, made = std::move(code)] { return workshop_.suited(made, limits_); }));
  }
  // Throws Unsuited.
  void finish() {
    for (auto& [kernel, compiled] : pending_) *kernel = compiled.get();
  }

 private:
  const Workshop& workshop_;
  const Limits& limits_;
  std::vector<std::pair<KernelPointer*, std::future<KernelPointer>>> pending_;
};

// For a kernel with a thread for each item. The second scalar is their number.
inline void for_items(runtime::Commands& commands, const runtime::Kernel& kernel, const Limits& limits,
                      const Arguments<runtime::Reach>& buffers, Arguments<std::int64_t> scalars) {
  const std::int64_t groups = ceil_div(scalars[1], item_threads(limits));
  for (std::int64_t& first = scalars[0]; first < groups; first += most_groups(limits)) {
    commands.run(kernel, std::min(most_groups(limits), groups - first), buffers, scalars);
  }
}

}  // namespace loomfft::nufft
