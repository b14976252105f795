#include "cpu/executor.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "cpu/positions.hpp"
#include "cpu/threads.hpp"
#include "plan/tiler.hpp"

namespace loomfft::cpu {
namespace {

// Beside this much work, taking a range is cheap.
constexpr std::int64_t elements_per_range = 1 << 14;

// Smaller arrays are likely to be in the cache already, and larger fetches would push out what is in use.
constexpr double least_fetched_bytes = 1 << 20;
constexpr std::int64_t most_fetched_lines = (1100 << 10) / cache_line_bytes;

// Ranges are long enough that most tiles are fetched by their own thread, and short enough to even out the threads.
std::int64_t grain_of(std::int64_t count, std::int64_t elements_each) {
  return std::max(ceil_div(elements_per_range, elements_each), count / (16 * thread_count()));
}

void aim(Operands& operands, const Executor::Buffers& buffers, plan::Buffer source, plan::Buffer target) {
  std::ranges::copy(buffers[static_cast<std::size_t>(source)], operands.source.begin());
  operands.target = buffers[static_cast<std::size_t>(target)];
}

}  // namespace

Executor::Executor(const plan::Plan& plan, std::size_t kernel, algebra::TableSet& tables)
    : item_bytes_(plan.scratch.item_bytes) {
  const plan::Job& job = plan.kernels[kernel];
  if (job.kind == plan::Job::Kind::chain) chain_ = plan.chains[job.which];
  const auto [first, count] = plan.passes_of(job);
  for (std::size_t i = 0; i < count; ++i) {
    const plan::Schedule& schedule = plan.schedules[first + i];
    const bool shares_memory = plan.problem.in_place || schedule.load().buffer == schedule.store().buffer;
    Pass& pass = passes_.emplace_back(
        Pass{prepare(schedule, plan.choices.tilings[first + i].rader, plan.problem.precision, shares_memory, tables),
             schedule.load().buffer,
             schedule.store().buffer,
             {},
             schedule.extents.size(),
             schedule.counted ? schedule.items_per_tile : 0,
             schedule.inner_tiles(),
             schedule.tile_elements()});
    pass.duration = duration_of(pass.code.loops, pass.code);
    algebra::Dims dims = schedule.grid;
    if (schedule.counted) dims.push_back(*schedule.counted);
    for (const algebra::Dim dim : dims) pass.grid.push_back({dim, schedule.extents[dim], -1, 0});
    if (!chain_) continue;
    block_elements_ += chain_->members[i].tiles * pass.tile_elements;
    block_duration_ += chain_->members[i].tiles * pass.duration;
    for (int side = 0; side < std::ssize(chain_->sides); ++side) {
      Axis& axis = *std::ranges::find(pass.grid, schedule.grid_along.at(chain_->sides[side].dim), &Axis::dim);
      axis.side = side;
      axis.across = chain_->members[i].across[side];
    }
  }
  plan_fetches(plan, first);
}

void Executor::plan_fetches(const plan::Plan& plan, std::size_t first) {
  if (plan.passes[first].load().bytes() + plan.passes[first].store().bytes() <= 2 * least_fetched_bytes) return;
  const Place origin = chain_ ? place_of(0) : Place();
  std::vector<plan::Buffer> warm;  // for a block
  if (chain_ && chain_->ring > 0) warm.push_back(plan::Buffer::scratch);
  const bool fetches_blocks =
      chain_ && chain_->members.front().tiles * passes_.front().tile_elements * element_bytes(plan.problem.precision) <=
                    most_fetched_lines * cache_line_bytes / 2;
  for (std::size_t i = 0; i < passes_.size(); ++i) {
    Pass& pass = passes_[i];
    const auto is_warm = [&](plan::Buffer buffer) { return fetches_blocks && std::ranges::count(warm, buffer) > 0; };
    if (is_warm(pass.source) && is_warm(pass.target)) continue;
    for (Footprint& footprint : footprints_of(pass.code)) {
      if (is_warm(footprint.is_store ? pass.target : pass.source) ||
          (footprint.is_store && pass.target == pass.source)) {
        continue;
      }
      if (fetches_blocks) {
        std::vector<std::int64_t> distances;
        GridIndex index(pass.dims);
        do {
          distances.push_back(footprint.origin.at(index));
        } while (pass.advance(index, origin.begin(), plan.problem.planned_count()));
        footprint.repeat(distances);
      }
      Fetches& fetches = fetches_blocks ? block_fetches_ : pass.fetches;
      if (fetches.lines + footprint.lines() > most_fetched_lines) continue;
      fetches.lines += footprint.lines();
      fetches.list.push_back({i, std::move(footprint)});
    }
    warm.insert(warm.end(), {pass.source, pass.target});
  }
}

std::int64_t Executor::constant_bytes() const {
  std::int64_t bytes = 0;
  for (const Pass& pass : passes_) bytes += pass.code.constants.bytes();
  return bytes;
}

std::int64_t Executor::Pass::extent(const Axis& axis, std::int64_t batch_count) const {
  if (items_per_tile == 0 || &axis != &grid.back()) return axis.extent;
  return items_per_tile == 1 ? batch_count : ceil_div(batch_count, items_per_tile);
}

void Executor::Pass::start(GridIndex& index, const std::int64_t* block) const {
  for (const Axis& axis : grid) {
    index[axis.dim] = block != nullptr && axis.side >= 0 ? block[axis.side] * axis.across : 0;
  }
}

bool Executor::Pass::advance(GridIndex& index, const std::int64_t* block, std::int64_t batch_count) const {
  for (const Axis& axis : grid) {
    const bool is_cut = block != nullptr && axis.side >= 0;
    const std::int64_t first = is_cut ? block[axis.side] * axis.across : 0;
    const std::int64_t next = ++index[axis.dim];
    if ((!is_cut || next < first + axis.across) && next < extent(axis, batch_count)) return true;
    index[axis.dim] = first;
  }
  return false;
}

Executor::Place Executor::place_of(std::int64_t block) const {
  Place place;
  for (const plan::Chain::Side& side : chain_->sides) {
    const bool is_last = &side == &chain_->sides.back();
    place.push_back(is_last ? block : block % side.blocks);
    if (!is_last) block /= side.blocks;
  }
  return place;
}

void Executor::fetch(const Fetch& fetch, const Buffers& buffers, const GridIndex& index, Workspace& workspace) const {
  const Pass& pass = passes_[fetch.pass];
  const auto buffer = static_cast<std::size_t>(fetch.footprint.is_store ? pass.target : pass.source);
  workspace.fetch(fetch.footprint, buffers[buffer][fetch.footprint.plane], index);
}

// With too few blocks for the threads to share evenly, they share each pass instead. Scratch then has room for all.
void Executor::run(const Buffers& buffers, Operands& operands) const {
  if (chain_) {
    const std::int64_t blocks = chain_->blocks(operands.batch_count);
    const bool is_small = blocks * block_elements_ < plan::least_shared_elements * std::ssize(passes_);
    const ThreadLimit limit(
        is_small ? 1
                 : static_cast<int>(std::min<std::int64_t>(chain_->ring / plan::blocks_per_thread, thread_count())));
    if (blocks >= plan::blocks_per_thread * thread_count() || blocks % thread_count() == 0) {
      return parallel_for_workers(
          blocks, grain_of(blocks, block_elements_),
          [&](int worker, std::int64_t begin, std::int64_t end) { run_blocks(buffers, operands, worker, begin, end); });
    }
  }
  for (const Pass& pass : passes_) {
    aim(operands, buffers, pass.source, pass.target);
    const std::int64_t tiles =
        pass.inner_tiles * (pass.items_per_tile > 0 ? pass.extent(pass.grid.back(), operands.batch_count) : 1);
    if (tiles * pass.tile_elements < plan::least_shared_elements) {
      run_range(pass, buffers, operands, 0, tiles);
    } else {
      parallel_for(tiles, grain_of(tiles, pass.tile_elements),
                   [&](std::int64_t begin, std::int64_t end) { run_range(pass, buffers, operands, begin, end); });
    }
  }
}

void Executor::run_tiles(const Pass& pass, const Buffers& buffers, const Tile& tile, const std::int64_t* block,
                         std::int64_t count, Workspace& workspace) const {
  const std::int64_t items = tile.operands.batch_count;
  GridIndex& next = workspace.next_index();
  do {
    if (!pass.fetches.list.empty()) {
      workspace.forget_fetches();
      next = tile.index;
      if (count > 1 && pass.advance(next, block, items)) {
        for (const Fetch& one : pass.fetches.list) fetch(one, buffers, next, workspace);
        workspace.start_fetching(pass.fetches.lines, pass.duration);
      }
    }
    run_tile(tile);
  } while (--count > 0 && pass.advance(tile.index, block, items));
}

void Executor::run_range(const Pass& pass, const Buffers& buffers, const Operands& operands, std::int64_t begin,
                         std::int64_t end) const {
  Workspace temporary;
  Workspace& workspace = Workspace::of_thread_or(temporary);
  const Tile tile = workspace.tile_for(pass.code, operands, pass.dims);
  std::int64_t rest = begin;
  for (const Axis& axis : pass.grid) {
    const bool is_last = rest == 0 || &axis == &pass.grid.back();
    tile.index[axis.dim] = is_last ? rest : rest % axis.extent;
    rest = is_last ? 0 : rest / axis.extent;
  }
  workspace.forget_fetches();
  run_tiles(pass, buffers, tile, nullptr, end - begin, workspace);
}

void Executor::run_blocks(Buffers buffers, Operands operands, int worker, std::int64_t begin, std::int64_t end) const {
  Workspace temporary;
  Workspace& workspace = Workspace::of_thread_or(temporary);
  void*& scratch = buffers[static_cast<std::size_t>(plan::Buffer::scratch)][0];
  auto* const ring = static_cast<std::byte*>(scratch);
  for (std::int64_t block = begin; block < end; ++block) {
    Place place = place_of(block);
    // Each thread keeps to one step of the ring, which then stays in its cache.
    if (chain_->ring > 0 && operands.batch_count >= chain_->ring_items()) {
      scratch = ring + (worker - place.end()[-1]) * chain_->sides.back().width * item_bytes_;
    }
    workspace.forget_fetches();
    if (block + 1 < end && !block_fetches_.list.empty()) {
      const Place next = place_of(block + 1);
      for (const Fetch& one : block_fetches_.list) {
        const Pass& pass = passes_[one.pass];
        GridIndex& index = workspace.tile_for(pass.code, operands, pass.dims).index;
        pass.start(index, next.begin());
        fetch(one, buffers, index, workspace);
      }
      workspace.start_fetching(block_fetches_.lines, block_duration_);
    }
    for (const Pass& pass : passes_) {
      aim(operands, buffers, pass.source, pass.target);
      const Tile tile = workspace.tile_for(pass.code, operands, pass.dims);
      pass.start(tile.index, place.begin());
      run_tiles(pass, buffers, tile, place.begin(), INT64_MAX, workspace);
    }
  }
}

}  // namespace loomfft::cpu
