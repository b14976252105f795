// Runs a pass or a chain on the CPU: tiles or blocks are shared out among threads, and each tile is worked through with
// SIMD loops.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/fixed_list.hpp"
#include "cpu/simd.hpp"
#include "cpu/workspace.hpp"
#include "plan/planner.hpp"

namespace loomfft::cpu {

class Executor {
 public:
  // By plan::Buffer, and then by plane.
  using Buffers = std::array<std::array<void*, 2>, 3>;

  // For one of the plan's kernels. Adds the tables that it reads to `tables`.
  Executor(const plan::Plan& plan, std::size_t kernel, algebra::TableSet& tables);

  // It sets the source and the target of `operands` itself.
  void run(const Buffers& buffers, Operands& operands) const;

  [[nodiscard]] std::int64_t constant_bytes() const;

 private:
  // Of the grid, the fastest first.
  struct Axis {
    algebra::Dim dim;
    std::int64_t extent;  // unless it is the counted one
    int side;             // of the chain's blocks, or -1
    std::int64_t across;  // the tiles side by side in a block
  };

  struct Fetch {
    std::size_t pass;
    Footprint footprint;
  };
  struct Fetches {
    std::vector<Fetch> list{};
    std::int64_t lines = 0;
  };

  struct Pass {
    TileCode code;
    plan::Buffer source;
    plan::Buffer target;
    std::vector<Axis> grid;
    std::size_t dims;
    std::int64_t items_per_tile;  // zero unless the last axis is counted
    std::int64_t inner_tiles;
    std::int64_t tile_elements;
    std::int64_t duration;
    Fetches fetches{};  // for a tile

    [[nodiscard]] std::int64_t extent(const Axis& axis, std::int64_t batch_count) const;
    // These take a block's place along each side, or null for the whole grid. The second is false after the last tile.
    void start(GridIndex& index, const std::int64_t* block) const;
    bool advance(GridIndex& index, const std::int64_t* block, std::int64_t batch_count) const;
  };

  using Place = FixedList<std::int64_t, 64>;  // of a block; each side but one has two blocks or more

  void plan_fetches(const plan::Plan& plan, std::size_t first);
  [[nodiscard]] Place place_of(std::int64_t block) const;
  void fetch(const Fetch& fetch, const Buffers& buffers, const GridIndex& index, Workspace& workspace) const;
  // From the tile's index on, with a fetch for each next one.
  void run_tiles(const Pass& pass, const Buffers& buffers, const Tile& tile, const std::int64_t* block,
                 std::int64_t count, Workspace& workspace) const;
  void run_range(const Pass& pass, const Buffers& buffers, const Operands& operands, std::int64_t begin,
                 std::int64_t end) const;
  void run_blocks(Buffers buffers, Operands operands, int worker, std::int64_t begin, std::int64_t end) const;

  std::vector<Pass> passes_;
  std::optional<plan::Chain> chain_;
  std::int64_t block_elements_ = 0;
  std::int64_t block_duration_ = 0;
  Fetches block_fetches_;    // if a block is too large for that, each tile fetches for the next
  std::int64_t item_bytes_;  // in scratch
};

}  // namespace loomfft::cpu
