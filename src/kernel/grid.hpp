// The work groups of one of a plan's kernels. They may need several launches, in order.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "plan/planner.hpp"

namespace loomfft::kernel {

// Of one launch.
inline std::int64_t most_groups(const Limits& limits) { return std::min<std::int64_t>(limits.max_groups, 1 << 30); }

class Grid {
 public:
  Grid(const plan::Plan& plan, std::size_t kernel);

  [[nodiscard]] std::int64_t groups(std::int64_t batch_count) const;
  [[nodiscard]] std::int64_t groups_per_launch() const { return groups_per_launch_; }
  // What a launch's scalars start with.
  struct Scalars {
    std::array<std::int64_t, 3> values;
    std::size_t count;
  };
  [[nodiscard]] Scalars scalars(std::int64_t first_group, std::int64_t batch_count) const;

 private:
  plan::Job::Kind kind_;
  std::int64_t groups_per_launch_;
  std::int64_t threads_;
  std::int64_t inner_tiles_ = 1;
  std::int64_t items_per_tile_ = 0;  // none without a counted dimension
  plan::Chain chain_;
};

}  // namespace loomfft::kernel
