// What the kernels that spread and interpolate share. A work group takes an equal share of the sorted points, however
// they cluster, and its patch follows them along their pencils.
#pragma once

#include "ir/builder.hpp"
#include "nufft/kernels.hpp"
#include "nufft/patch_cost.hpp"

namespace loomfft::nufft {

class Walk {
 public:
  // A point's weights for this thread's lane, for its rows and for the layers.
  struct Weights {
    ir::Real lane;
    std::vector<ir::Real> rows;
    std::vector<ir::Real> layers;
  };

  // What a kernel does. A slot is a point's number among the staged ones.
  struct Actions {
    std::function<void(const ir::Index& point, const ir::Index& slot)> stage{};
    // The patch slides by fewer planes than its depth, or jumps to another key, which changes all of them.
    std::function<void(const ir::Condition& slides, const ir::Index& planes, const ir::Index& key)> move{};
    std::function<void(const ir::Index& slot, const Weights& weights)> visit{};
    // After the staged points, and a barrier.
    std::function<void(const ir::Index& first, const ir::Index& count)> finish{};
  };

  // Each share of each block of vectors has `copies` work groups.
  Walk(const std::string& name, const Gridding& of, bool spreads, const Limits& limits, int copies = 1);

  int shared_reals(const std::string& name, int reals);
  void run(const Actions& actions);
  ir::Kernel finish(const std::string& summary) &&;

  // The patch is a ring of layers, so that sliding moves nothing: plane p lies in layer p % depth. Planes count on
  // beyond the grid's last one.
  [[nodiscard]] ir::Index first_plane() const { return plane_.index(); }
  void move_to(const ir::Condition& slides, const ir::Index& planes, const ir::Index& key);
  // Calls body(layer, how far it is from `first`) for `count` planes.
  void for_planes(const ir::Index& first, const ir::Index& count,
                  const std::function<void(int, const ir::Index&)>& body);
  // In the grid: this thread's real. A column is a row of a vector.
  [[nodiscard]] ir::Index in_grid(int column, const ir::Index& plane);

  [[nodiscard]] ir::Index key_of(const ir::Index& point);
  // Whether a vector of this block is part of the launch.
  [[nodiscard]] ir::Condition has(const ir::Index& vector) const { return block * patch.vectors + vector < vectors_; }
  // In the values.
  [[nodiscard]] ir::Index place_of(const ir::Index& vector, const ir::Index& number) const {
    return (block * patch.vectors + vector) * all_points_ + number;
  }
  [[nodiscard]] ir::Number number(const ir::Real& value) { return builder.number(value, real); }

  const Gridding& gridding;
  const Patch& patch;
  const Pencils pencils;
  const Staging staging;
  const ir::Type real;
  const std::int64_t blocks;
  ir::Builder builder;
  int order;
  int places;
  int offsets;
  int factors = -1;
  int values;
  int grid;
  ir::Index first_point;
  ir::Index end_point;
  ir::Index share_size;
  ir::Index share;
  ir::Index block;
  ir::Index copy;
  ir::Index thread;

 private:
  void stage_side(const PatchSide& side, int buffer, const ir::Index& row, const ir::Index& point, int start_bit);
  void stage_layers(const ir::Index& row, const ir::Index& point);
  void stage(const Actions& actions, const ir::Index& first, const ir::Index& count);
  void visit_staged(const Actions& actions, const ir::Variable& held);
  Weights weights_of(const ir::Index& slot);

  std::vector<Polynomial> taps_;
  int subgroup_;
  ir::Index all_points_;
  ir::Index vectors_;
  ir::Variable plane_;
  std::vector<ir::Variable> cells_;  // for each row
  int lane_weights_ = -1;
  int row_weights_ = -1;
  int layer_weights_ = -1;
  int keys_ = -1;
};

}  // namespace loomfft::nufft
