// The kernel that interpolates at unsorted points. A thread has a point of its own, but neighbouring threads load one
// point's neighbouring cells, so that they ask the cache for few lines.
#include "core/error.hpp"
#include "ir/reals.hpp"
#include "nufft/gather.hpp"
#include "nufft/items.hpp"
#include "nufft/locator.hpp"
#include "nufft/taps.hpp"

namespace loomfft::nufft {
namespace {

using ir::Index;
using ir::Pair;
using ir::Real;
using ir::Space;

class Gatherer {
 public:
  Gatherer(Items& items, const Gridding& gridding, const Limits& limits)
      : builder_(items.builder),
        gridding_(gridding),
        layout_(gridding, limits),
        locator_(builder_, gridding, limits),
        width_(gridding.bell.width),
        last_(gridding.rank - 1),
        real_(ir::real_type(gridding.precision)),
        values_(builder_.buffer("values", gridding.has_real_values ? real_ : pair_of(real_), Space::global)),
        grid_(builder_.buffer("grid", cell_type(), Space::read_only)),
        sums_(builder_.buffer("sums", cell_type(), Space::shared, layout_.points * layout_.sums)),
        weights_(last_ > 0 ? builder_.buffer("weights", real_, Space::shared, layout_.points * layout_.weights) : -1),
        cells_(builder_.buffer("first_cells", ir::Type::i32, Space::shared, layout_.points * gridding.rank)),
        vectors_(builder_.scalar("vectors", {1, gridding.batch})),
        thread_(builder_.thread()),
        points_(items.count),
        point_(items.group * layout_.points + thread_) {
    ensure(layout_.points == builder_.threads(), "a work group has a thread for each point");
  }

  void gather() {
    const std::vector<Real> taps = stage();
    const Pair factor = gridding_.has_phases ? locator_.factor() : Pair(1, 0);
    builder_.barrier();
    const auto one_vector = [&](const Index& vector) {
      builder_.comment("Sum over all axes but the last.");
      repeat(width_, last_ == 0, [&](const Index& round) { sum_column(vector, round * layout_.points + thread_); });
      builder_.barrier();
      builder_.comment("Each thread finishes its own point.");
      Pair sum;
      for (int tap = 0; tap < width_; ++tap) sum = add(sum, load(sums_, thread_ * layout_.sums + tap), taps[tap]);
      builder_.when(point_ < points_, [&] {
        const auto& [cosine, sine] = factor;
        store(values_, vector * points_ + point_,
              {sum.first * cosine - sum.second * sine, sum.second * cosine + sum.first * sine},
              gridding_.has_real_values, ir::Caching::streamed);
      });
      if (gridding_.batch > 1) builder_.barrier();
    };
    gridding_.batch > 1 ? builder_.for_each(0, vectors_, 1, one_vector) : one_vector(0);
  }

 private:
  [[nodiscard]] ir::Type cell_type() const { return gridding_.parts() == 1 ? real_ : pair_of(real_); }

  static Pair add(const Pair& sum, const Pair& cell, const Real& weight) {
    return {cell.first * weight + sum.first, cell.second * weight + sum.second};
  }
  Pair load(int cells, const Index& index) {
    return gridding_.parts() == 1 ? Pair(builder_.real(builder_.load_number(cells, index)), 0)
                                  : builder_.load(cells, index);
  }
  void store(int buffer, const Index& index, const Pair& value, bool is_real,
             ir::Caching caching = ir::Caching::usual) {
    is_real ? builder_.store(buffer, index, builder_.number(value.first, real_), ir::Condition(), caching)
            : builder_.store(buffer, index, value, ir::Condition(), caching);
  }
  void repeat(int count, bool is_unrolled, const std::function<void(const Index&)>& body) {
    if (!is_unrolled) return builder_.for_each(0, count, 1, body);
    for (int i = 0; i < count; ++i) body(i);
  }

  // Gives the weights along the last axis. Threads beyond the last point take that one again.
  std::vector<Real> stage() {
    const std::vector<Polynomial> taps = Prolate(gridding_.bell).taps(gridding_.precision);
    locator_.load(builder_.within(min(point_, points_ - 1), {0, most_numbered}));
    for (int axis = 0; axis <= last_; ++axis) {
      builder_.store(cells_, axis * layout_.points + thread_, builder_.number(locator_.cell(axis), ir::Type::i32));
    }
    for (int axis = 0; axis < last_; ++axis) {
      const std::vector<Real> weights = values_at(taps, locator_.offset(axis));
      for (int tap = 0; tap < width_; ++tap) {
        builder_.store(weights_, thread_ * layout_.weights + axis * width_ + tap, builder_.number(weights[tap], real_));
      }
    }
    return values_at(taps, locator_.offset(last_));
  }

  // A column is one tap of one point along the last axis.
  void sum_column(const Index& vector, const Index& column) {
    const Index slot = column / width_;
    const auto cell = [&](int axis, const Index& tap) {
      const std::int64_t extent = gridding_.extents[axis];
      const Index first = builder_.index(builder_.load_number(cells_, axis * layout_.points + slot), {0, extent - 1});
      return wrapped(builder_, first + tap, extent);
    };
    const auto weight = [&](int axis, const Index& tap) {
      return builder_.real(builder_.load_number(weights_, slot * layout_.weights + axis * width_ + tap));
    };
    const Index lane = cell(last_, column % width_);
    const auto sum_rows = [&](const Index& plane) {
      Pair sum;
      for (int tap = 0; tap < width_; ++tap) {
        const Index row = plane * gridding_.extents[last_ - 1] + cell(last_ - 1, tap);
        sum = add(sum, load(grid_, row * gridding_.extents[last_] + lane), weight(last_ - 1, tap));
      }
      return sum;
    };
    Pair sum;
    if (last_ == 0) {
      sum = load(grid_, vector * gridding_.extents[0] + lane);
    } else if (last_ == 1) {
      sum = sum_rows(vector);
    } else {
      const std::array parts{builder_.variable(builder_.number(Real(0), real_)),
                             builder_.variable(builder_.number(Real(0), real_))};
      const auto held = [&] { return Pair(builder_.real(parts[0].get()), builder_.real(parts[1].get())); };
      builder_.for_each(0, width_, 1, [&](const Index& tap) {
        const Pair more = add(held(), sum_rows(vector * gridding_.extents[0] + cell(0, tap)), weight(0, tap));
        parts[0].set(builder_.number(more.first, real_));
        parts[1].set(builder_.number(more.second, real_));
      });
      sum = held();
    }
    store(sums_, slot * layout_.sums + column % width_, sum, gridding_.parts() == 1);
  }

  ir::Builder& builder_;
  const Gridding& gridding_;
  Gather layout_;
  Locator locator_;
  int width_;
  int last_;
  ir::Type real_;
  int values_;
  int grid_;
  int sums_;
  int weights_;
  int cells_;
  Index vectors_;
  Index thread_;
  Index points_;
  Index point_;
};

}  // namespace

ir::Kernel gather_kernel(const Gridding& gridding, const Limits& limits) {
  Items items("gather", limits);
  Gatherer(items, gridding, limits).gather();
  return std::move(items).finish("Interpolates a grid at unsorted points.");
}

}  // namespace loomfft::nufft
