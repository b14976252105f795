// Interpolation: a patch holds its cells in registers, and each thread gives its share of a point's value.
#include "nufft/items.hpp"
#include "nufft/walk.hpp"

namespace loomfft::nufft {
namespace {

using ir::Condition;
using ir::Index;
using ir::Real;

class Interpolator : public Walk {
 public:
  Interpolator(const Gridding& of, const Limits& limits)
      : Walk("interpolate", of, false, limits),
        columns_(patch.vectors * patch.rows),
        depth_(pencils.depth.size),
        outputs_(staging.points * patch.vectors),
        shares_(shared_reals("shares", staging.points * staging.values)),
        totals_(shared_reals("totals", staging.team > 1 ? outputs_ * staging.team * 2 : 0)) {}

  void interpolate() {
    for (int i = 0; i < columns_ * depth_; ++i) held_.push_back(builder.variable(number(0)));
    for (int i = 0; i < columns_; ++i) ahead_.push_back(builder.variable(number(0)));
    run({.move = std::bind_front(&Interpolator::move, this),
         .visit = std::bind_front(&Interpolator::share_out, this),
         .finish = std::bind_front(&Interpolator::sum_shares, this)});
  }

 private:
  using Parts = std::array<Real, 2>;

  ir::Number load_cell(int column, const Index& plane, const Condition& is_needed, const ir::Number& otherwise) {
    const int vector = column / patch.rows;
    return builder.load(grid, in_grid(column, plane), is_needed && (Condition(vector == 0) || has(vector)), otherwise);
  }

  void move(const Condition& slides, const Index& planes, const Index& key) {
    move_to(slides, planes, key);
    const Index end = first_plane() + depth_;
    const Index first = builder.within(end - planes, {0, pencils.pitch()});
    for_planes(first, planes, [&](int layer, const Index& distance) {
      for (int column = 0; column < columns_; ++column) {
        held_[column * depth_ + layer].set(
            load_cell(column, first + distance, !slides || 0 < distance, ahead_[column].get()));
      }
    });
    for (int column = 0; column < columns_ && depth_ > 1; ++column) {
      ahead_[column].set(load_cell(column, end, Condition(), number(0)));
    }
  }

  // An output is one vector's value of one staged point.
  [[nodiscard]] Index shares_of(const Index& output) const { return output * (staging.values / patch.vectors); }

  void share_out(const Index& slot, const Weights& weights) {
    std::vector<Real> columns(columns_);
    for (int layer = 0; layer < depth_; ++layer) {
      for (int column = 0; column < columns_; ++column) {
        columns[column] = builder.real(held_[column * depth_ + layer].get()) * weights.layers[layer] + columns[column];
      }
    }
    for (int vector = 0; vector < patch.vectors; ++vector) {
      Real sum = 0;
      for (int row = 0; row < patch.rows; ++row) sum = columns[vector * patch.rows + row] * weights.rows[row] + sum;
      builder.store(shares_, shares_of(vector * staging.points + slot) + thread, number(sum * weights.lane));
    }
  }

  // Of `count` reals that lie `stride` apart, and whose parts alternate.
  Parts sum_of(int buffer, const Index& first, int count, int stride) {
    std::array<Real, 4> sums;
    for (int i = 0; i < count; ++i)
      sums[i % 4] = sums[i % 4] + builder.real(builder.load_number(buffer, first + i * stride));
    const Parts both{sums[0] + sums[2], sums[1] + sums[3]};
    return pencils.parts == 2 ? both : Parts{both[0] + both[1], 0};
  }

  void store_value(const Index& point, const Index& vector, const Parts& sum) {
    const Index place = place_of(vector, load_numbered(builder, order, point));
    const auto [cosine, sine] = factors < 0 ? ir::Pair(1, 0) : builder.load(factors, point);
    const ir::Pair value{sum[0] * cosine - sum[1] * sine, sum[1] * cosine + sum[0] * sine};
    gridding.has_real_values ? builder.store(values, place, number(value.first)) : builder.store(values, place, value);
  }

  void sum_shares(const Index& first, const Index& count) {
    builder.comment("Sum the threads' shares.");
    const int threads = pencils.threads();
    const int team = staging.team;
    const auto is_wanted = [&](const Index& output) {
      return output % staging.points < count && has(output / staging.points);
    };
    if (team > 1) {
      const Index output = thread % outputs_;
      const Index member = thread / outputs_;
      builder.when(member < team && is_wanted(output), [&] {
        const Parts sum = sum_of(shares_, shares_of(output) + member * (threads / team), threads / team, 1);
        for (int part = 0; part < pencils.parts; ++part) {
          builder.store(totals_, (member * pencils.parts + part) * outputs_ + output, number(sum[part]));
        }
      });
      builder.barrier();
    }
    for (int done = 0; done < outputs_; done += threads) {
      const Index output = thread + done;
      builder.when(output < outputs_ && is_wanted(output), [&] {
        store_value(first + output % staging.points, output / staging.points,
                    team > 1 ? sum_of(totals_, output, team * pencils.parts, outputs_)
                             : sum_of(shares_, shares_of(output), threads, 1));
      });
    }
  }

  int columns_;
  int depth_;
  int outputs_;
  int shares_;
  int totals_;
  std::vector<ir::Variable> held_;   // by column and layer
  std::vector<ir::Variable> ahead_;  // the next plane, which is loaded while those are used
};

}  // namespace

ir::Kernel interpolate_kernel(const Gridding& gridding, const Limits& limits) {
  Interpolator interpolator(gridding, limits);
  interpolator.interpolate();
  return std::move(interpolator).finish("Interpolates a grid at sorted points.");
}

}  // namespace loomfft::nufft
