#include "kernel/index_table.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace loomfft::kernel {

// The indices are a matrix with a column for each thread. Its rows are a butterfly's elements, or else the rounds.
Locate index_table(const TileWork& work, const Constants& constants, const plan::Stage& stage, const Dims& lanes,
                   Dim dim, const std::vector<std::int64_t>& indices) {
  const std::int64_t radix = work.phase.radix(stage);
  const std::int64_t columns = stage.digit ? std::ssize(indices) / radix : work.tiling.threads;
  const std::int64_t pitch = columns > work.limits.subgroup ? round_up(columns, work.limits.subgroup) : columns;
  const std::int64_t largest = std::ranges::max(indices);
  ensure(largest <= plan::most_looked_up, "two indices fit in a word");
  std::vector<std::uint32_t> words(ceil_div(ceil_div(std::ssize(indices), columns), 2) * pitch);
  for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
    const std::int64_t row = i / columns;
    words[row / 2 * pitch + i % columns] |= static_cast<std::uint32_t>(indices[i]) << (row % 2 * 16);
  }

  return [=, &builder = work.builder, load = constants.place(std::move(words)),
          number = Form::of_digits(algebra::reversed(lanes), work.phase.extents)](Butterfly butterfly,
                                                                                  const ir::Condition& exists) {
    const ir::Index which = butterfly.position(number);
    const std::int64_t first = butterfly.digit ? 0 : which.range().low / columns;
    const auto constant = [&](std::int64_t value) { return builder.number(ir::Index(value), ir::Type::u32); };
    butterfly.looked_up = dim;
    ir::Number word;
    for (std::int64_t row = first; row < first + radix; ++row) {
      if (row == first || row % 2 == 0) word = load(which - first * columns + row / 2 * pitch, exists);
      const ir::Number index = row % 2 == 0 ? word & constant(0xffff) : word >> constant(16);
      butterfly.indices.push_back(builder.index(index, {0, largest}));
    }
    return butterfly;
  };
}

}  // namespace loomfft::kernel
