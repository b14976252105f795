#include "kernel/banks.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace loomfft::kernel {
namespace {

// Only a stride's remainder modulo the row of banks matters. So the digits are nested in some order, each stride is
// rounded up to a chosen remainder, and the remainders and the free orders of lanes are improved one at a time.
class LayoutSearch {
 public:
  LayoutSearch(const plan::Schedule& schedule, int row, std::int64_t most_elements, Dims nesting)
      : schedule_(schedule), row_(row), most_(most_elements), nesting_(std::move(nesting)) {}

  SharedLayout run() {
    std::vector<int> remainders(nesting_.size(), unpadded);
    SharedLayout best = layout_for(remainders);
    for (bool improved = true; improved && best.conflicts > 1;) {
      improved = false;
      for (std::size_t i = 1; i < remainders.size(); ++i) {
        std::vector<int> trial = remainders;
        for (trial[i] = unpadded; trial[i] < row_; ++trial[i]) {
          SharedLayout layout = layout_for(trial);
          if (std::pair(layout.conflicts, layout.size) >= std::pair(best.conflicts, best.size)) continue;
          best = std::move(layout);
          remainders = trial;
          improved = true;
        }
      }
    }
    return best;
  }

 private:
  static constexpr int unpadded = -1;
  static constexpr int sampled_rows = 12;

  [[nodiscard]] SharedLayout layout_for(const std::vector<int>& remainders) const {
    SharedLayout layout{.size = 1};
    for (std::size_t i = 0; i < nesting_.size(); ++i) {
      const std::int64_t padding = remainders[i] == unpadded ? 0 : (remainders[i] - layout.size % row_ + row_) % row_;
      layout.slot.add(nesting_[i], layout.size + padding);
      layout.size += (layout.size + padding) * (schedule_.extents[nesting_[i]] - 1);
    }
    layout.conflicts = std::numeric_limits<double>::infinity();
    if (layout.size > most_) return layout;

    // The first and the last stage follow global memory, and use shared memory once. The others use it twice.
    const std::size_t last = schedule_.stages.size() - 1;
    double total = 0;
    for (std::size_t stage = 0; stage <= last; ++stage) {
      const bool is_inner = stage > 0 && stage < last;
      layout.lanes.push_back(schedule_.lanes(stage));
      total += is_inner ? 2 * improve_order(layout.lanes.back(), layout.slot) : turns(layout.lanes.back(), layout.slot);
    }
    layout.conflicts = total / (2.0 * static_cast<double>(last));
    return layout;
  }

  // Tries each digit in the first place, and then in the second.
  double improve_order(Dims& lanes, const Form& slot) const {
    double best = turns(lanes, slot);
    for (std::ptrdiff_t place = 0; place < 2; ++place) {
      const Dims start = lanes;
      for (std::ptrdiff_t i = place + 1; i < std::ssize(start) && best > 1; ++i) {
        Dims trial = start;
        std::rotate(trial.begin() + place, trial.begin() + i, trial.begin() + i + 1);
        if (const double result = turns(trial, slot); result < best) std::tie(best, lanes) = std::pair(result, trial);
      }
    }
    return best;
  }

  // A row's worth of neighbouring threads is served together, in as many turns as the fullest bank has of them.
  [[nodiscard]] double turns(const Dims& lanes, const Form& slot) const {
    const std::int64_t threads = std::min<std::int64_t>(size_of(lanes), std::int64_t{sampled_rows} * row_);
    std::vector<std::int64_t> index(schedule_.extents.size());
    std::vector<int> in_bank(row_);
    int total = 0;
    int rows = 0;
    for (std::int64_t first = 0; first < threads; first += row_, ++rows) {
      std::ranges::fill(in_bank, 0);
      for (std::int64_t thread = first; thread < std::min(first + row_, threads); ++thread) {
        ++in_bank[slot.at(index) % row_];
        algebra::advance(index, lanes, schedule_.extents);
      }
      total += std::ranges::max(in_bank);
    }
    return static_cast<double>(total) / rows;
  }

  [[nodiscard]] std::int64_t size_of(const Dims& dims) const { return algebra::size_of(dims, schedule_.extents); }

  const plan::Schedule& schedule_;
  int row_;  // elements that fill all the banks once
  std::int64_t most_;
  Dims nesting_;  // the innermost first
};

}  // namespace

SharedLayout lay_out(const plan::Schedule& schedule, const Limits& limits, int element_bytes,
                     std::int64_t most_elements) {
  if (schedule.stages.size() == 1) return {.lanes = {schedule.lanes(0)}};
  const int row = std::max(limits.banks * 4 / element_bytes, 1);
  SharedLayout best = LayoutSearch(schedule, row, most_elements, schedule.digits).run();
  if (best.conflicts == 1) return best;
  SharedLayout other =
      LayoutSearch(schedule, row, most_elements, plan::in_memory_order(schedule.digits, schedule.store.offset)).run();
  return other.conflicts < best.conflicts ? other : best;
}

}  // namespace loomfft::kernel
