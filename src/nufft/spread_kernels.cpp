// Spreading: a patch sums in registers, and adds a plane to the grid only when that leaves it.
#include "nufft/items.hpp"
#include "nufft/walk.hpp"

namespace loomfft::nufft {
namespace {

using ir::Condition;
using ir::Index;
using ir::Number;
using ir::Real;
using ir::Type;
using ir::Variable;

class Spreader : public Walk {
 public:
  Spreader(const std::string& name, const Gridding& of, const Limits& limits, int copies = 1)
      : Walk(name, of, true, limits, copies),
        carries_(patch.is_coloured ? builder.buffer("carries", real, ir::Space::global) : -1),
        columns_(patch.vectors * patch.rows),
        depth_(pencils.depth.size) {}

  void spread() {
    strengths_ = shared_reals("strengths", staging.points * staging.values);
    for (int i = 0; i < pencils.sums(); ++i) sums_.push_back(builder.variable(number(0)));
    run({.stage = std::bind_front(&Spreader::stage_strengths, this),
         .move =
             [&](const Condition& slides, const Index& planes, const Index& key) {
               flush(planes);
               move_to(slides, planes, key);
             },
         .visit = std::bind_front(&Spreader::add_point, this)});
    builder.comment("The last patch.");
    if (!patch.is_coloured) return flush(depth_);
    for (int i = 0; i < pencils.sums(); ++i)
      builder.store(carries_, carry_of(share, i / depth_, i % depth_), sums_[i].get());
  }

  // A plane may lie in the carries of several shares in a row. The first of them adds them all, in order.
  void add_carries() {
    const auto end_of = [&](const Index& which) { return first_point + (which + 1) * share_size; };
    const auto last_key = [&](const Index& which) { return key_of(min(end_of(which), end_point) - 1); };
    const Index plane = last_key(share) + copy;
    const Index before = builder.within(share - min(share, 1), {0, share.range().high});
    builder.when(has(0) && (share < 1 || last_key(before) + depth_ - 1 < plane), [&] {
      for (int column = 0; column < columns_; ++column) sums_.push_back(builder.variable(number(0)));
      const Variable other = builder.variable(share, {0, most_numbered});
      const auto covers = [&] { return end_of(other.index() - 1) < end_point && last_key(other.index()) - 1 < plane; };
      builder.loop(covers, [&] {
        const Index which = other.index();
        for (int column = 0; column < columns_; ++column) {
          sums_[column].set(sums_[column].get() +
                            builder.load_number(carries_, carry_of(which, column, plane % pencils.pitch() % depth_)));
        }
        other.set(which + 1);
      });
      move_to(Condition(false), 0, plane);
      add_to_grid(first_plane(), 0, 1);
    });
  }

 private:
  [[nodiscard]] Index carry_of(const Index& which, int column, const Index& layer) const {
    return (((which * blocks + block) * columns_ + column) * depth_ + layer) * pencils.threads() + thread;
  }

  void stage_strengths(const Index& point, const Index& slot) {
    const Index own = load_numbered(builder, order, point);
    const auto [cosine, sine] = factors < 0 ? ir::Pair(1, 0) : builder.load(factors, point);
    for (int vector = 0; vector < patch.vectors; ++vector) {
      const Index place = place_of(vector, own);
      const Condition exists = vector == 0 ? Condition() : has(vector);
      const auto [x, y] = gridding.has_real_values
                              ? ir::Pair(builder.real(builder.load(values, place, exists, number(0))), 0)
                              : builder.load(values, place, exists);
      const std::array parts{x * cosine + y * sine, y * cosine - x * sine};
      for (int part = 0; part < pencils.parts; ++part) {
        builder.store(strengths_, slot * staging.values + vector * pencils.parts + part, number(parts[part]));
      }
    }
  }

  void add_point(const Index& slot, const Weights& weights) {
    auto sum = sums_.begin();
    for (int vector = 0; vector < patch.vectors; ++vector) {
      const Index place = slot * staging.values + vector * pencils.parts + thread % pencils.parts;
      const Real strength = builder.real(builder.load_number(strengths_, place)) * weights.lane;
      for (const Real& row : weights.rows) {
        for (const Real& layer : weights.layers) {
          sum->set(number(strength * row * layer + builder.real(sum->get())));
          ++sum;
        }
      }
    }
  }

  // Every `stride`-th sum from `first` on. Zeros are left out, and so are the vectors that the launch lacks.
  void add_to_grid(const Index& plane, int first, int stride) {
    std::vector<Index> cells;
    std::vector<Number> added;
    std::vector<Number> earlier;
    for (int column = 0; column < columns_; ++column) {
      cells.push_back(in_grid(column, plane));
      added.push_back(sums_[first + column * stride].get());
      if (patch.is_coloured) earlier.push_back(builder.load(grid, cells.back(), added.back() != number(0), number(0)));
    }
    for (int column = 0; column < columns_; ++column) {
      const Condition counts = added[column] != number(0);
      if (patch.is_coloured) {
        builder.store(grid, cells[column], earlier[column] + added[column], counts);
      } else {
        builder.accumulate(grid, cells[column], added[column], counts);
      }
    }
  }

  void flush(const Index& planes) {
    const Index first = first_plane();
    for_planes(first, planes, [&](int layer, const Index& distance) {
      add_to_grid(first + distance, layer, depth_);
      for (int column = 0; column < columns_; ++column) sums_[column * depth_ + layer].set(number(0));
    });
  }

  int carries_;
  int columns_;
  int depth_;
  int strengths_ = -1;
  std::vector<Variable> sums_;  // by column and layer
};

}  // namespace

ir::Kernel spread_kernel(const Gridding& gridding, const Limits& limits) {
  Spreader spreader("spread", gridding, limits);
  spreader.spread();
  return std::move(spreader).finish("Spreads sorted points to a grid.");
}

ir::Kernel carry_kernel(const Gridding& gridding, const Limits& limits) {
  Spreader spreader("carry", gridding, limits, Pencils(gridding).depth.size);
  spreader.add_carries();
  return std::move(spreader).finish("Adds the last patch of each work group that spread.");
}

}  // namespace loomfft::nufft
