#include "nufft/walk.hpp"

#include "core/error.hpp"
#include "ir/reals.hpp"
#include "nufft/taps.hpp"

namespace loomfft::nufft {

using ir::Condition;
using ir::Index;
using ir::Number;
using ir::Real;
using ir::Space;
using ir::Type;

Walk::Walk(const std::string& name, const Gridding& of, bool spreads, const Limits& limits, int copies)
    : gridding(of),
      patch(of.patch),
      pencils(of),
      staging(staging_of(of, spreads, limits)),
      real(ir::real_type(of.precision)),
      blocks(ceil_div(of.batch, patch.vectors)),
      builder("loomfft_" + name, pencils.threads()),
      order(builder.buffer("order", Type::i32, Space::read_only)),
      places(builder.buffer("places", Type::u32x2, Space::read_only)),
      offsets(builder.buffer("offsets", real, Space::read_only)),
      taps_(Prolate(of.bell).taps(of.precision)),
      subgroup_(limits.subgroup) {
  ensure(staging.points > 0, "a patch fits its device");
  if (of.has_phases) factors = builder.buffer("factors", pair_of(real), Space::read_only);
  values =
      builder.buffer("values", of.has_real_values ? real : pair_of(real), spreads ? Space::read_only : Space::global);
  grid = builder.buffer("grid", real, spreads ? Space::global : Space::read_only);
  first_point = builder.scalar("first_point", {0, most_numbered});
  end_point = builder.scalar("end_point", {0, most_numbered});
  share_size = builder.scalar("share_size", {1, largest_share});
  all_points_ = builder.scalar("all_points", {0, most_numbered});
  vectors_ = builder.scalar("vectors", {1, of.batch});
  const Index group = builder.group(most_groups(limits));
  copy = copies > 1 ? group % copies : 0;
  block = blocks > 1 ? group / copies % blocks : 0;
  share = group / (copies * blocks);
  thread = builder.thread();
  plane_ = builder.variable(0, {0, pencils.pitch() - 1});
  for (int row = 0; row < patch.rows; ++row) {
    cells_.push_back(builder.variable(0, {0, pencils.rows.extent * pencils.lanes.extent * pencils.parts - 1}));
  }
}

// Each array starts where wide loads can.
int Walk::shared_reals(const std::string& name, int reals) {
  return reals == 0 ? -1 : builder.buffer(name, real, Space::shared, round_up(reals, 16 / bytes_of(real)));
}

ir::Kernel Walk::finish(const std::string& summary) && {
  ir::Kernel kernel = std::move(builder).finish();
  kernel.summary = fmt::format("{}\nA point covers {} cells of each axis, and a patch {} x {} x {}.", summary,
                               gridding.bell.width, pencils.depth.size, pencils.rows.size, pencils.lanes.size);
  kernel.resident_groups = staging.resident_groups;
  return kernel;
}

// Neighbouring threads have a cell's two parts, so that a row's accesses are contiguous.
void Walk::move_to(const Condition& slides, const Index& planes, const Index& key) {
  builder.when(slides, [&] { plane_.set(first_plane() + planes); });
  builder.when(!slides, [&] {
    const Index pencil = key / pencils.pitch();
    const Index lane = pencil % pencils.lanes.pencils() * pencils.lanes.bin() + thread / pencils.parts % patch.lanes;
    const Index first_row =
        pencil / pencils.lanes.pencils() * pencils.rows.bin() + thread / (pencils.parts * patch.lanes) * patch.rows;
    for (int row = 0; row < patch.rows; ++row) {
      const Index cell = (first_row + row) % pencils.rows.extent * pencils.lanes.extent + lane % pencils.lanes.extent;
      cells_[row].set(cell * pencils.parts + thread % pencils.parts);
    }
    plane_.set(key % pencils.pitch());
  });
}

// Mostly there is one plane, so the layers are tested four at a time first.
void Walk::for_planes(const Index& first, const Index& count, const std::function<void(int, const Index&)>& body) {
  const int depth = pencils.depth.size;
  const Index start = first % depth;
  const auto bits = [&](const Index& value) { return builder.number(value, Type::u32); };
  const Number run = ((bits(1) << bits(count)) + bits(UINT32_MAX)) << bits(start);
  const Number layers = run | run >> bits(depth);
  const auto has_any = [&](int layer, int end) {
    return Condition(count.range().low == depth) || (layers & bits((1 << end) - (1 << layer))) != bits(0);
  };
  for (int four = 0; four < depth; four += 4) {
    const int end = std::min(four + 4, depth);
    builder.when(has_any(four, end), [&] {
      for (int layer = four; layer < end; ++layer) {
        builder.when(has_any(layer, layer + 1), [&] { body(layer, wrapped(builder, layer + depth - start, depth)); });
      }
    });
  }
}

Index Walk::in_grid(int column, const Index& plane) {
  const std::int64_t plane_reals = pencils.rows.extent * pencils.lanes.extent * pencils.parts;
  const Index vector = block * patch.vectors + column / patch.rows;
  const Index own = pencils.depth.axis < 0 ? 0 : wrapped(builder, plane, pencils.depth.extent);
  return (vector * pencils.depth.extent + own) * plane_reals + cells_[column % patch.rows].index();
}

Index Walk::key_of(const Index& point) {
  return builder.index(builder.half(builder.load_number(places, point), 0), {0, pencils.keys() - 1});
}

// The weights lie where the patch has their cells, amid zeros.
void Walk::stage_side(const PatchSide& side, int buffer, const Index& row, const Index& point, int start_bit) {
  const Real offset = builder.real(builder.load_number(offsets, point * gridding.rank + side.axis));
  const Index both = builder.index(builder.half(builder.load_number(places, point), 1), {0, 0xffff});
  const Index start = builder.within(both / (1 << start_bit) % 256, {0, side.bin() - 1});
  for (int cell = 0; cell < side.size; ++cell) {
    if (cell < side.bin() - 1 || cell >= side.width) builder.store(buffer, row + cell, number(0));
  }
  const std::vector<Real> weights = values_at(taps_, offset);
  for (int tap = 0; tap < side.width; ++tap) builder.store(buffer, row + start + tap, number(weights[tap]));
}

void Walk::stage_layers(const Index& row, const Index& point) {
  const int depth = pencils.depth.size;
  const Index start = key_of(point) % pencils.pitch() % depth;
  const std::vector<Real> weights = values_at(taps_, builder.real(builder.load_number(offsets, point * gridding.rank)));
  for (int tap = 0; tap < depth; ++tap) {
    builder.store(layer_weights_, row + wrapped(builder, start + tap, depth), number(weights[tap]));
  }
}

// Each subgroup takes another job, if there are several.
void Walk::stage(const Actions& actions, const Index& first, const Index& count) {
  const int crew = std::min(builder.threads(), std::max(staging.points, subgroup_));
  const Index slot = thread % crew;
  const Index point = first + slot;
  std::vector<std::function<void()>> jobs;
  if (actions.stage) jobs.emplace_back([&] { actions.stage(point, slot); });
  jobs.emplace_back([&] {
    builder.store(keys_, slot, builder.number(key_of(point) + 1, Type::i32));
    stage_side(pencils.lanes, lane_weights_, slot * staging.lanes, point, 0);
  });
  if (staging.rows > 0)
    jobs.emplace_back([&] { stage_side(pencils.rows, row_weights_, slot * staging.rows, point, 8); });
  if (staging.depth > 0) jobs.emplace_back([&] { stage_layers(slot * staging.depth, point); });
  const int crews = std::min<int>(builder.threads() / crew, std::ssize(jobs));
  for (int own = 0; own < crews; ++own) {
    builder.when(own * crew - 1 < thread && thread < (own + 1) * crew && slot < count, [&] {
      for (std::size_t job = own; job < jobs.size(); job += crews) jobs[job]();
    });
  }
}

Walk::Weights Walk::weights_of(const Index& slot) {
  const auto load = [&](int buffer, const Index& index) {
    return buffer < 0 ? Real(1) : builder.real(builder.load_number(buffer, index));
  };
  Weights weights{load(lane_weights_, slot * staging.lanes + thread / pencils.parts % patch.lanes)};
  const Index first_row = slot * staging.rows + thread / (pencils.parts * patch.lanes) * patch.rows;
  for (int row = 0; row < patch.rows; ++row) weights.rows.push_back(load(row_weights_, first_row + row));
  for (int layer = 0; layer < pencils.depth.size; ++layer) {
    weights.layers.push_back(load(layer_weights_, slot * staging.depth + layer));
  }
  return weights;
}

// The inner loop is over points with one key, and does nothing else. Staged keys count from 1, and a 0 follows
// the last. So the loops also end in the lanes beyond the work group, which lavapipe runs with loads that give 0.
void Walk::visit_staged(const Actions& actions, const ir::Variable& held) {
  const int depth = pencils.depth.size;
  const auto integer = [&](const Index& value) { return builder.number(value, Type::i32); };
  const ir::Variable slot = builder.variable(0, {0, staging.points - 1});
  const ir::Variable next = builder.variable(builder.load_number(keys_, 0));
  const auto visit_point = [&] {
    const Index own = slot.index();
    next.set(builder.load_number(keys_, own + 1));
    actions.visit(own, weights_of(own));
    slot.set(own + 1);
  };
  const auto visit_key = [&] {
    const Number staged = next.get();
    const Index key = builder.index(staged, {1, pencils.keys()}) - 1;
    const Index gap = builder.within(key - held.index(), {-pencils.keys(), pencils.keys() + depth});
    builder.when(integer(gap) != integer(0), [&] {
      builder.comment("Move the patch.");
      const Condition slides = Condition(depth > 1) && 0 < gap && gap < depth;
      actions.move(slides, builder.index(select(slides, integer(gap), integer(depth)), {1, depth}), key);
      held.set(key);
    });
    builder.loop([&] { return !(next.get() != staged); }, visit_point);
  };
  builder.loop([&] { return next.get() != integer(0); }, visit_key);
}

void Walk::run(const Actions& actions) {
  lane_weights_ = shared_reals("lane_weights", staging.points * staging.lanes);
  row_weights_ = shared_reals("row_weights", staging.points * staging.rows);
  layer_weights_ = shared_reals("layer_weights", staging.points * staging.depth);
  keys_ = builder.buffer("staged_keys", Type::i32, Space::shared, staging.points + 1);
  const int depth = pencils.depth.size;
  const Index begin = builder.within(first_point + share * share_size, {0, most_numbered});
  const Number last = builder.number(min(begin + share_size, end_point), Type::i32);
  const Index end = builder.index(select(has(0), last, builder.number(Index(0), Type::i32)), {0, most_numbered});
  const ir::Variable held = builder.variable(-depth, {-depth, pencils.keys() - 1});

  builder.for_each(begin, end, staging.points, [&](const Index& first) {
    const Index count = builder.within(min(end - first, staging.points), {1, staging.points});
    builder.comment("Stage some points, with their weights.");
    stage(actions, first, count);
    builder.store(keys_, count, builder.number(Index(0), Type::i32), thread < 1);
    builder.barrier();
    visit_staged(actions, held);
    builder.barrier();
    if (actions.finish) actions.finish(first, count);
  });
}

}  // namespace loomfft::nufft
