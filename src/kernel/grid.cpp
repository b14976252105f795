#include "kernel/grid.hpp"

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "kernel/chain.hpp"

namespace loomfft::kernel {

using plan::Job;
using plan::Schedule;

Grid::Grid(const plan::Plan& plan, std::size_t kernel)
    : kind_(plan.kernels[kernel].kind),
      groups_per_launch_(most_groups(plan.limits)),
      threads_(plan.threads_of(plan.kernels[kernel])) {
  const std::size_t which = plan.kernels[kernel].which;
  if (kind_ != Job::Kind::pass) {
    chain_ = plan.chains[which];
    return;
  }
  const Schedule& schedule = plan.schedules[which];
  inner_tiles_ = schedule.inner_tiles();
  if (schedule.counted) items_per_tile_ = schedule.items_per_tile;
}

std::int64_t Grid::groups(std::int64_t batch_count) const {
  if (kind_ == Job::Kind::pass) {
    return inner_tiles_ * (items_per_tile_ > 0 ? ceil_div(batch_count, items_per_tile_) : 1);
  }
  const std::int64_t tickets = chain_.tickets(batch_count);
  if (tickets > most_tickets) {
    fail(Status::unsupported, "batch_count is {}, which makes {} tiles, and a launch can number {}: split the batch",
         batch_count, tickets, most_tickets);
  }
  return kind_ == Job::Kind::chain ? tickets : ceil_div(chain_.counters(batch_count), threads_);
}

Grid::Scalars Grid::scalars(std::int64_t first_group, std::int64_t batch_count) const {
  if (kind_ == Job::Kind::pass) return {{batch_count, first_group / inner_tiles_, first_group % inner_tiles_}, 3};
  if (kind_ == Job::Kind::clear_counters) return {{chain_.counters(batch_count), first_group * threads_}, 2};
  return {{batch_count, chain_.blocks(batch_count) * chain_.rounds_per_block}, 2};
}

}  // namespace loomfft::kernel
