// The arguments of a plan's kernel, in the order in which it declares them and a launch binds them.
#pragma once

#include <string>
#include <vector>

#include "kernel/extras.hpp"
#include "plan/planner.hpp"

namespace loomfft::kernel {

// One plane of an array, as single reals or as pairs of them.
struct View {
  plan::Buffer buffer;
  Storage storage;
  int plane = 0;
  bool in_pairs = false;
  // A caller's real array may be aligned only for one real. Then a scalar says whether this view can be used.
  bool may_be_misaligned = false;
  bool operator==(const View&) const = default;

  [[nodiscard]] int element_bytes() const { return bytes_of(storage) * (in_pairs ? 2 : 1); }
};

// The buffers are the arrays, the views of the tables, the counters and the extra arrays. The scalars are those of
// Grid::scalars; one for each array that may be misaligned, 1 if it is not; and the extra ones.
struct Signature {
  struct Array {
    View view;
    std::string name;
    bool is_written;
  };
  // One or two of the arrays.
  using End = std::vector<std::size_t>;

  std::vector<Array> arrays;
  std::vector<End> sources;  // for each of the kernel's passes
  std::vector<End> targets;
  std::vector<int> table_bytes;  // of an element of each view
  bool has_counters = false;
  Extras extras;

  static constexpr std::size_t most_buffers = 16 + max_extra_arrays;
  static constexpr std::size_t most_scalars = 8 + 2 * std::size_t{max_scalars};
};

Signature signature_of(const plan::Plan& plan, std::size_t kernel);

}  // namespace loomfft::kernel
