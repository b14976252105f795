#include "kernel/shared_exchange.hpp"

namespace loomfft::kernel {

SharedExchange::SharedExchange(const TileWork& work) : work_(work), layout_{.lanes = {work.phase.lanes(0)}} {
  const std::size_t stages = work.phase.stages.size();
  if (stages == 1) return;
  // The first and the last stage follow the load and the store, and use these slots once. The others use it twice.
  std::vector<Visitor> visitors;
  for (std::size_t stage = 0; stage < stages; ++stage) {
    const bool is_inner = stage > 0 && stage + 1 < stages;
    visitors.push_back({work.phase.lanes(stage), is_inner && !work.phase.array_read_in(stage), is_inner ? 2.0 : 1.0});
  }
  const std::int64_t aside = work.phase.set_aside();
  const std::int64_t room =
      room_for(work.phase.elements() + aside, bytes_of(pair_of(work.real)), work.tiling.resident_groups, work.limits);
  layout_ = lay_out(work.phase, work.phase.extents, visitors, row_elements(work.limits, work.shared.slot_bytes()),
                    room - aside);
  work.shared.reserve(plane(), 2);
}

Shares SharedExchange::deal(std::size_t stage) const {
  return deal_in_order(work_, work_.phase.stages[stage].digit, layout_.lanes[stage]);
}

void SharedExchange::move(std::size_t /*stage*/, const Shares& /*previous*/, Shares& /*next*/) {
  work_.builder.barrier();
}

void SharedExchange::receive(std::size_t /*stage*/, Share& share) {
  work_.builder.named(share.butterfly.position(layout_.slot), "slot");
  for (std::int64_t i = 0; i < share.butterfly.size(); ++i) {
    share.values.push_back(work_.shared.load(share.butterfly.at(layout_.slot, i), plane()));
  }
}

void SharedExchange::send(Share& share) {
  work_.builder.named(share.butterfly.position(layout_.slot), "slot");
  for (std::int64_t i = 0; i < std::ssize(share.values); ++i) {
    work_.shared.store(share.butterfly.at(layout_.slot, i), plane(), share.values[i]);
  }
  share.values.clear();
}

}  // namespace loomfft::kernel
