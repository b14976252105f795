#include "kernel/tile.hpp"

#include "kernel/handoff.hpp"
#include "kernel/rader_exchange.hpp"
#include "kernel/stages.hpp"

namespace loomfft::kernel {
namespace {

using ir::Index;

void load_from(const DeviceArray& source, const TileWork& work, const Index& batch_count, Shares& shares) {
  for (Share& share : shares) share.values.assign(loaded_values(work, share.butterfly), {0, 0});
  source.for_each_port([&](const Port& port, const ir::Condition& applies) {
    where(work, applies, shares, [&] {
      for (Share& share : shares) share.values = load_share(work, port, share.butterfly, share.exists, batch_count);
    });
  });
}

void store_to(const DeviceArray& target, const TileWork& work, const Expressions& expressions, const Index& batch_count,
              const Share& share) {
  target.for_each_port([&](const Port& port, const ir::Condition& applies) {
    work.builder.when(applies, [&] { store_share(work, port, expressions, share, batch_count); });
  });
}

}  // namespace

bool needs_single_reals(const plan::Schedule& schedule, const plan::Tiling& tiling) {
  return schedule.hands_off_single_reals() || tiling.route.kind == plan::Route::Kind::sliced;
}

TileWriter::TileWriter(const KernelScope& scope, const plan::Schedule& schedule, const plan::Tiling& tiling)
    : scope_(scope), schedule_(schedule) {
  for (const plan::ScheduledPhase& phase : schedule.phases) {
    phases_.push_back({scope.builder, phase, tiling, scope.limits, scope.real, scope.builder.thread(),
                       Position(schedule.extents), scope.shared});
  }
  handoffs_.resize(phases_.size() - 1);
  for (std::size_t i = 0; i < phases_.size(); ++i) {
    const TileWork& work = phases_[i];
    exchanges_.push_back(work.phase.rader ? make_rader_exchange(i) : make_exchange(work));
    if (i > 0 && !work.phase.load.permutes) handoffs_[i - 1] = make_handoff(phases_[i - 1], work, schedule);
  }
}

std::unique_ptr<Exchange> TileWriter::make_rader_exchange(std::size_t i) {
  TileWork& work = phases_[i];
  auto exchange = std::make_unique<RaderExchange>(work, scope_.constants);
  const std::size_t last = work.phase.stages.size() - 1;
  if (work.phase.load.permutes) {
    TileWork& before = phases_[i - 1];
    std::tie(handoffs_[i - 1], work.locate_load, before.locate_store) =
        exchange->meet(0, before, before.phase.stages.size() - 1);
  } else {
    work.locate_load = exchange->along_prime(0);
  }
  if (work.phase.store.permutes) {
    std::tie(handoffs_[i], work.locate_store, phases_[i + 1].locate_load) = exchange->meet(last, phases_[i + 1], 0);
  } else {
    work.locate_store = exchange->along_prime(last);
  }
  return exchange;
}

void TileWriter::write(const Position& tile, const DeviceArray& source, const DeviceArray& target) {
  const Index& batch_count = scope_.batch_count;
  Maps maps([&](const Index& index, const ir::Condition& exists) { return scope_.constants.entry(index, exists); },
            scope_.constants.wishes(), schedule_);
  const Expressions expressions(scope_.builder, schedule_, scope_.limits, batch_count, scope_.extras);
  for (std::size_t i = 0; i < phases_.size(); ++i) {
    TileWork& work = phases_[i];
    work.tile = tile;
    Ends ends;
    if (i == 0) {
      ends.load_all = [&](Shares& shares) { load_from(source, work, batch_count, shares); };
      ends.load = [&](Share& share) { finish_load(work, expressions, share); };
    } else {
      scope_.builder.barrier();
      ends.load = [&](Share& share) {
        share.values = load_share(work, handoffs_[i - 1], share.butterfly, ir::Condition(), 0);
      };
    }
    ends.store = [&](const Share& share, std::size_t /*round*/, std::size_t /*rounds*/) {
      i < handoffs_.size() ? store_share(work, handoffs_[i], expressions, share, 0)
                           : store_to(target, work, expressions, batch_count, share);
    };
    write_stages(work, *exchanges_[i], maps, ends, &expressions);
  }
}

}  // namespace loomfft::kernel
