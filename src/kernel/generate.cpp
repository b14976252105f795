#include "kernel/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "kernel/chain.hpp"
#include "kernel/grid.hpp"
#include "kernel/tile.hpp"

namespace loomfft::kernel {
namespace {

using ir::Caching;
using ir::Index;
using plan::Job;
using plan::Schedule;

// Tiles are numbered with the counted dimension slowest, so that nothing is divided by a number known only at launch.
// A launch's first tile comes in two parts, which keeps the divisions in 32 bits.
Position tile_position(ir::Builder& builder, const Schedule& schedule, const Limits& limits) {
  const std::int64_t inner = schedule.inner_tiles();
  const Index first_outer = builder.scalar("first_outer_tile", {0, max_elements});
  const Index first_inner = builder.scalar("first_inner_tile", {0, inner - 1});
  const Index number = first_inner + builder.group(most_groups(limits));
  const Position tile = Position(schedule.extents).with(schedule.grid, number % inner);
  return schedule.counted ? tile.with({*schedule.counted}, first_outer + number / inner) : tile;
}

ir::Kernel clearing_kernel(int threads, const Limits& limits) {
  ir::Builder builder("loomfft_clear_counters", threads);
  const int counters = builder.buffer("counters", ir::Type::i32, ir::Space::global);
  const Index count = builder.scalar("count", {1, most_tickets});
  const Index first = builder.scalar("first", {0, most_tickets});
  const Index which = first + builder.group(most_groups(limits)) * threads + builder.thread();
  builder.store(counters, which, builder.number(Index(0), ir::Type::i32), which < count);
  ir::Kernel kernel = std::move(builder).finish();
  kernel.summary = "sets the counters of a chain to zero\n";
  return kernel;
}

}  // namespace

ir::Kernel generate(const plan::Plan& plan, std::size_t kernel, algebra::TableSet& tables) {
  const Job& job = plan.kernels[kernel];
  if (job.kind == Job::Kind::clear_counters) return clearing_kernel(plan.threads_of(job), plan.limits);
  const auto [first, count] = plan.passes_of(job);
  const bool is_chain = job.kind == Job::Kind::chain;
  const std::span schedules = std::span(plan.schedules).subspan(first, count);
  const std::span tilings = std::span(plan.choices.tilings).subspan(first, count);
  const Limits limits = is_chain ? plan::within_chain(plan.limits) : plan.limits;
  const Precision precision = plan.problem.precision;
  const Signature signature = signature_of(plan, kernel);

  ir::Builder builder(is_chain ? fmt::format("loomfft_passes_{}_to_{}", first + 1, first + count)
                               : fmt::format("loomfft_pass_{}", first + 1),
                      tilings.front().threads, limits.subgroup);
  DeviceArrays arrays(builder, signature, precision, limits);
  const Constants constants(builder, schedules, tables, precision, limits);
  const Index batch_count = builder.scalar("batch_count", {1, max_elements});
  std::optional<ChainWriter> chain;
  std::optional<Position> tile;
  if (is_chain) {
    chain.emplace(builder, plan.chains[job.which], schedules, batch_count);
  } else {
    tile = tile_position(builder, schedules.front(), limits);
  }
  arrays.declare_alignment(builder);
  const ExtraArguments extras(builder, signature.extras, limits);

  bool holds_pairs = true;
  for (std::size_t i = 0; i < schedules.size(); ++i) holds_pairs &= !needs_single_reals(schedules[i], tilings[i]);
  TileMemory shared(builder, "tile", ir::real_type(precision), holds_pairs);
  const KernelScope scope{builder, limits, ir::real_type(precision), constants, extras, shared, batch_count};
  std::deque<TileWriter> writers;
  for (std::size_t i = 0; i < schedules.size(); ++i) writers.emplace_back(scope, schedules[i], tilings[i]);

  // What enters and leaves a chain must not push what lies between its passes out of the cache.
  const auto write = [&](std::size_t pass, const Position& position, const Index& items_back) {
    const auto array = [&](const Signature::End& end, const plan::Access& access, bool is_inner) {
      const Caching caching = is_inner ? Caching::coherent : is_chain ? Caching::streamed : Caching::usual;
      const std::int64_t item_pairs = plan.scratch.item_bytes / bytes_of(plan.problem.scratch_storage()) / 2;
      return arrays.at(end, caching, access.buffer == plan::Buffer::scratch ? items_back * item_pairs : 0);
    };
    writers[pass].write(position, array(signature.sources[pass], schedules[pass].load(), pass > 0),
                        array(signature.targets[pass], schedules[pass].store(), pass + 1 < writers.size()));
  };
  if (chain) chain->write(write);
  if (tile) write(0, *tile, 0);

  ir::Kernel code = std::move(builder).finish();
  for (auto buffer = std::ranges::find(code.buffers, "tables", &ir::Buffer::name); buffer != code.buffers.end();
       ++buffer) {
    buffer->keeps_loads_in_place = buffer->space == ir::Space::read_only;
  }
  if (is_chain) code.summary = plan::outline(plan.chains[job.which]);
  for (std::size_t pass = first; pass < first + count; ++pass) code.summary += plan::outline(plan, pass);
  code.resident_groups = tilings.front().resident_groups;
  return code;
}

}  // namespace loomfft::kernel
