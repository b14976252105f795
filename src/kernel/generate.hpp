// Writes a plan's kernels, in which each work group transforms one tile.
#pragma once

#include <array>
#include <cstdint>

#include "algebra/tables.hpp"
#include "ir/kernel.hpp"
#include "plan/planner.hpp"

namespace loomfft::kernel {

// Its arguments are signature_of(plan, kernel). It adds the constants that it reads to the tables.
ir::Kernel generate(const plan::Plan& plan, std::size_t kernel, algebra::TableSet& tables);

// The work groups of a kernel. It may need several launches, in order.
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
