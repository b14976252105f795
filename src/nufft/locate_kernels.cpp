// The kernels that find where points lie among a GPU's pencils.
#include "ir/collectives.hpp"
#include "ir/reals.hpp"
#include "nufft/items.hpp"
#include "nufft/locator.hpp"
#include "nufft/pencils.hpp"

namespace loomfft::nufft {
namespace {

using ir::Condition;
using ir::Index;
using ir::Space;
using ir::Type;

Index pencil_of(const Locator& locator, const Pencils& pencils) {
  return locator.cell(pencils.rows.axis) / pencils.rows.bin() * pencils.lanes.pencils() +
         locator.cell(pencils.lanes.axis) / pencils.lanes.bin();
}

Index sorting_key(ir::Builder& builder, const Locator& locator, const Pencils& pencils, const Index& point) {
  const Index plane = locator.cell(pencils.depth.axis);
  if (!pencils.patch.is_coloured) {
    const Index chunk = point / pencils.patch.chunk_points % pencils.patch.chunks;
    return (pencils.patch.chunks > 1 ? chunk * pencils.keys_of_colour() : 0) +
           pencil_of(locator, pencils) * pencils.depth.extent + plane;
  }
  const Condition wraps = pencils.depth.extent < plane + pencils.depth.size;
  Index colour = builder.index(ir::as_number(builder, wraps), {0, 1});
  Index place = 0;
  for (const PatchSide& side : {pencils.rows, pencils.lanes}) {
    const Index pencil = locator.cell(side.axis) / side.bin();
    const Index period = min(pencil / side.period(), side.periods() - 1);
    colour = colour * side.colours() + builder.within(pencil - period * side.period(), {0, side.colours() - 1});
    place = place * side.periods() + period;
  }
  return colour * pencils.keys_of_colour() + place * pencils.depth.extent + plane;
}

}  // namespace

ir::Kernel count_kernel(const Gridding& gridding, const Limits& limits) {
  Items items("count", limits);
  ir::Builder& builder = items.builder;
  Locator locator(builder, gridding, limits);
  const int counts = builder.buffer("counts", Type::i32, Space::global);
  const int keys = builder.buffer("keys", Type::i32, Space::global);
  const int ranks = builder.buffer("ranks", Type::i32, Space::global);
  return std::move(items).each("Finds each point's sorting key, and counts it.", [&](const Index& point) {
    locator.load(point);
    const Index key = sorting_key(builder, locator, Pencils(gridding), point);
    builder.store(keys, point, builder.number(key, Type::i32));
    builder.store(ranks, point, builder.number(builder.draw(counts, key, {0, most_numbered}, Condition()), Type::i32));
  });
}

ir::Kernel record_kernel(const Gridding& gridding, const Limits& limits) {
  Items items("record", limits);
  ir::Builder& builder = items.builder;
  Locator locator(builder, gridding, limits);
  const Type real = ir::real_type(gridding.precision);
  const int order = builder.buffer("order", Type::i32, Space::read_only);
  const int places = builder.buffer("places", Type::u32x2, Space::global);
  const int offsets = builder.buffer("offsets", real, Space::global);
  const int factors = gridding.has_phases ? builder.buffer("factors", pair_of(real), Space::global) : -1;
  return std::move(items).each("Notes where each of the sorted points lies.", [&](const Index& point) {
    locator.load(load_numbered(builder, order, point));
    const Pencils pencils(gridding);
    const Index key = pencil_of(locator, pencils) * pencils.pitch() + locator.cell(pencils.depth.axis);
    const Index start = locator.cell(pencils.lanes.axis) % pencils.lanes.bin() +
                        locator.cell(pencils.rows.axis) % pencils.rows.bin() * 256;
    builder.store(places, point, builder.pair(builder.number(key, Type::u32), builder.number(start, Type::u32)));
    for (int axis = 0; axis < gridding.rank; ++axis) {
      builder.store(offsets, point * gridding.rank + axis, builder.number(locator.offset(axis), real));
    }
    if (gridding.has_phases) builder.store(factors, point, locator.factor());
  });
}

}  // namespace loomfft::nufft
