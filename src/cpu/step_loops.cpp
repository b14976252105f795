#include "cpu/step_loops.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "cpu/correlations.hpp"
#include "plan/tiler.hpp"

namespace loomfft::cpu {
namespace {

using algebra::Dft;
using algebra::Dim;
using algebra::Dims;
using algebra::Form;
using algebra::Step;
using algebra::Twiddle;

class StepLoops {
 public:
  StepLoops(const Setting& setting, algebra::TableSet& tables, TileCode& code)
      : schedule_(setting.schedule),
        raders_(setting.raders),
        positions_(setting.positions),
        tables_(tables),
        code_(code),
        lane_(lane_dims(schedule_)),
        has_vectors_(!is_twofold(code.precision) && code.lines == code.lanes) {}

  std::vector<Loop> run(std::span<const Step> steps, const Dims& last_order) && {
    for (auto next = steps.begin(); next != steps.end();) {
      const Step& step = *next++;
      if (const auto* dft = std::get_if<Dft>(&step)) {
        add_butterflies(*dft, std::any_of(next, steps.end(), algebra::is<Dft>) ? positions_.digits() : last_order);
      } else if (const auto* scale = std::get_if<algebra::Scale>(&step)) {
        add_apart(Scaling{all_slots(), scale->factor});
      } else if (const auto* lookup = std::get_if<algebra::Lookup>(&step)) {
        add_lookup(*lookup);
      } else if (const auto* apply = std::get_if<algebra::Apply>(&step)) {
        add_evaluation(*apply);
      } else {
        ensure(std::holds_alternative<Twiddle>(step), "Remaps and Folds have dissolved into the accesses");
        std::vector twiddles{std::get<Twiddle>(step)};
        for (; next != steps.end() && std::holds_alternative<Twiddle>(*next); ++next) {
          twiddles.push_back(std::get<Twiddle>(*next));
        }
        add_twiddles(twiddles);
      }
    }
    return std::move(loops_);
  }

 private:
  [[nodiscard]] std::vector<Slot> all_slots() const { return positions_.slots(positions_.digits()); }

  void add_apart(Loop loop) {
    loops_.push_back(std::move(loop));
    open_.reset();
  }

  void add_butterflies(const Dft& dft, Dims order) {
    const auto radix = static_cast<int>(schedule_.extents[dft.dim]);
    if (radix == 1) return;
    std::erase(order, dft.dim);
    if (raders_.contains(radix)) return add_apart(correlations(dft, order));
    Butterflies loop{
        radix, dft.inverse, {}, 0, positions_.slots(order), static_cast<Slot>(2 * positions_.number().weight(dft.dim))};
    if (is_twofold(code_.precision) || !plan::takes_matrix(radix)) {
      for (int k = 0; k < radix; ++k) loop.roots.push_back(exact_root(k, radix));
    } else {
      std::vector<std::int64_t> exponents;
      for (int k = 1; k <= radix / 2; k += 2) {
        for (int j = 1; j <= radix / 2; ++j) exponents.insert(exponents.end(), {j * k, j * (k + 1)});
      }
      loop.matrix = code_.constants.add_roots(exponents, radix, false);
    }
    loops_.emplace_back(std::move(loop));
    open_ = {dft.dim, std::move(order)};
  }

  Correlations correlations(const Dft& dft, const Dims& order) {
    Correlations loop =
        correlations_for(dft, schedule_.extents, raders_.at(schedule_.extents[dft.dim]), tables_, code_);
    loop.slots = positions_.slots(order);
    loop.step = static_cast<Slot>(2 * positions_.number().weight(dft.dim));
    return loop;
  }

  // The dimensions that a table for the next step should have, the fastest first.
  [[nodiscard]] Dims table_order() const {
    Dims dims = lane_;
    if (open_) dims.push_back(open_->digit);
    const Dims& digits = open_ ? open_->order : positions_.digits();
    dims.insert(dims.end(), digits.begin(), digits.end());
    dims.insert(dims.end(), schedule_.grid.begin(), schedule_.grid.end());
    return dims;
  }

  // If the latest butterflies can multiply by the factors at `offset`, they do, and the result is not null.
  FusedFactors* fuse(int source, const Form& offset, bool conjugate) {
    const std::int64_t per_lane = positions_.per_lane(offset);
    if (!open_ || (per_lane == 0 ? conjugate : per_lane != 2 || !has_vectors_)) return nullptr;
    std::optional<FusedFactors>& factors = std::get<Butterflies>(loops_.back()).factors;
    factors = {{positions_.walk(offset, open_->order), offset.weight(open_->digit)}, source, conjugate};
    open_.reset();
    return &*factors;
  }

  [[nodiscard]] Dims dims_of(std::span<const Twiddle> twiddles) const {
    Dims dims = table_order();
    std::erase_if(dims, [&](Dim dim) {
      return std::ranges::none_of(twiddles,
                                  [&](const Twiddle& one) { return one.a.weight(dim) != 0 || one.b.weight(dim) != 0; });
    });
    return dims;
  }

  // A table that all tiles share may be as large as one of them. Another is read once for each transform.
  [[nodiscard]] bool fits_table(std::span<const Twiddle> twiddles) const {
    const std::int64_t entries = algebra::size_of(dims_of(twiddles), schedule_.extents);
    return entries <= positions_.count() * code_.lines ||
           entries * element_bytes(code_.precision) <= plan::most_twiddle_bytes;
  }

  [[nodiscard]] bool share_table(std::span<const Twiddle> two) const {
    constexpr std::int64_t largest_joined = std::int64_t{1} << 30;  // so that their common multiple cannot overflow
    const std::int64_t larger = std::max(two[0].order, two[1].order);
    return larger < largest_joined && std::lcm(two[0].order, two[1].order) <= 8 * larger && fits_table(two);
  }

  void add_twiddles(std::span<const Twiddle> twiddles) {
    while (!twiddles.empty()) {
      const std::size_t count = twiddles.size() > 1 && share_table(twiddles.first(2)) ? 2 : 1;
      add_tabled_or_split(twiddles.first(count));
      twiddles = twiddles.subspan(count);
    }
  }

  // w((a + c lane) b) is w(c lane b), which has a small table, times w(a b), which is the same in every lane.
  void add_tabled_or_split(std::span<const Twiddle> twiddles) {
    if (fits_table(twiddles)) return add_tabled(twiddles);
    Twiddle rest = twiddles.front();
    if (positions_.per_lane(rest.b) != 0) std::swap(rest.a, rest.b);
    if (const std::int64_t weight = positions_.per_lane(rest.a)) {
      const Twiddle along_lanes{weight * Form(lane_.front()), rest.b, rest.order, rest.conjugate};
      rest.a = rest.a - along_lanes.a;
      add_tabled({&along_lanes, 1});
    }
    if (rest.a == Form()) return;
    fits_table({&rest, 1}) ? add_tabled({&rest, 1}) : add_roots(rest);
  }

  void add_tabled(std::span<const Twiddle> twiddles) {
    const Dims dims = dims_of(twiddles);
    std::int64_t order = 1;
    for (const Twiddle& twiddle : twiddles) order = std::lcm(order, twiddle.order);
    const bool conjugate = twiddles.front().conjugate;
    std::vector<std::int64_t> exponents(algebra::size_of(dims, schedule_.extents));
    bool skips_first = open_.has_value();
    for (const Twiddle& twiddle : twiddles) {
      const std::vector<std::int64_t> a = positions_.tabulate(twiddle.a, dims);
      const std::vector<std::int64_t> b = positions_.tabulate(twiddle.b, dims);
      const std::int64_t weight = order / twiddle.order;
      for (std::size_t i = 0; i < exponents.size(); ++i) {
        const std::int64_t own = a[i] * b[i] < twiddle.order ? a[i] * b[i] : a[i] * b[i] % twiddle.order;
        exponents[i] += twiddle.conjugate == conjugate ? weight * own : order - weight * own;
      }
      skips_first = skips_first && (twiddle.a == Form(open_->digit) || twiddle.b == Form(open_->digit));
    }
    const Form offset = 2 * Form::of_digits(algebra::reversed(dims), schedule_.extents) +
                        code_.constants.add_roots(exponents, order, conjugate);
    if (FusedFactors* fused = fuse(in_constants, offset, false)) {
      fused->skips_first = skips_first;
    } else {
      add_apart(Factors{all_slots(), in_constants, positions_.array(offset, {}), false});
    }
  }

  void add_roots(const Twiddle& twiddle) {
    const std::int64_t largest = twiddle.a.largest(schedule_.extents) * twiddle.b.largest(schedule_.extents);
    const int bits = algebra::root_digit_bits(largest);
    const Dims& order = positions_.digits();
    Roots loop{all_slots(), positions_.walk(twiddle.a, order), positions_.walk(twiddle.b, order), bits};
    std::vector<std::int64_t> exponents(std::size_t{1} << bits);
    for (std::int64_t below = 1; below <= largest; below <<= bits) {
      for (std::int64_t i = 0; i < std::ssize(exponents); ++i) exponents[i] = i * below;
      loop.starts.push_back(code_.constants.add_roots(exponents, twiddle.order, twiddle.conjugate));
    }
    add_apart(std::move(loop));
  }

  void add_lookup(const algebra::Lookup& lookup) {
    const auto placed = tables_.place(lookup, table_order(), schedule_.extents);
    algebra::Bounds bounds;
    if (placed.limit) bounds.push_back({placed.index, *placed.limit});
    const Form offset = 2 * (placed.index + placed.start);
    Factors apart{all_slots(), in_tables, positions_.array(offset, bounds), lookup.conjugate};
    if (FusedFactors* fused = fuse(in_tables, offset, lookup.conjugate)) {
      fused->apart = std::move(apart);
    } else {
      add_apart(std::move(apart));
    }
  }

  // Where each lane reads cache lines of its own, it must use them up in one go.
  [[nodiscard]] Form order_for(const algebra::Apply& apply) const {
    for (const Expression::Reference& reference : apply.expression->references) {
      Form offset = algebra::offset_of(reference, apply.index);
      if (positions_.per_lane(offset) != 0) return offset;
    }
    return positions_.number();
  }

  void add_evaluation(const algebra::Apply& apply) {
    const Positions::Reached reached = positions_.reached(order_for(apply), apply.bounds);
    Evaluation loop = positions_.evaluation(*apply.expression, apply.index, reached, 0, 2);
    Clear clear;
    for (const Slot slot : positions_.slots_outside(reached)) clear.slots.insert(clear.slots.end(), {slot, slot + 1});
    const Routine& routine = loop.routine;
    if (routine.product != Routine::Product::none && clear.slots.empty()) {
      const Routine::Read& read = routine.reads.front();
      const Form offset = 2 * algebra::offset_of(apply.expression->references[read.reference], apply.index);
      if (FusedFactors* fused = fuse(read.array, offset, routine.product == Routine::Product::conjugate)) {
        fused->apart = std::move(loop);
        return;
      }
    }
    add_apart(std::move(loop));
    if (!clear.slots.empty()) add_apart(std::move(clear));
  }

  // The latest loop, if it is butterflies that could still take a product in.
  struct Open {
    Dim digit;
    Dims order;  // of the butterflies
  };

  const plan::Schedule& schedule_;
  const plan::Raders& raders_;
  const Positions& positions_;
  algebra::TableSet& tables_;
  TileCode& code_;
  Dims lane_;
  bool has_vectors_;  // of plain numbers, with a line in every lane
  std::optional<Open> open_;
  std::vector<Loop> loops_;
};

}  // namespace

std::vector<Loop> loops_of(std::span<const Step> steps, const Setting& setting, const Dims& last_order,
                           algebra::TableSet& tables, TileCode& code) {
  return StepLoops(setting, tables, code).run(steps, last_order);
}

}  // namespace loomfft::cpu
