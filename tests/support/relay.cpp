#include "support/relay.hpp"

#include <array>
#include <vector>

#include "check/random.hpp"
#include "core/storage.hpp"
#include "ir/reals.hpp"

namespace loomfft::test {
namespace {

using ir::Caching;
using ir::Condition;
using ir::Index;
using ir::Space;

constexpr std::int64_t slots = 2;

std::int64_t groups_of(const Relay& relay) { return 2 * (relay.batches + 1) * relay.tiles; }

}  // namespace

// Counter 0 gives tickets, and counter 1 + 2 * batch + stage counts that stage's finished tiles.
ir::Kernel Relay::kernel(const Limits& limits) const {
  using enum Flaw;
  ir::Builder builder("relay", threads);
  const auto array = [&](const char* name, Space space) {
    return ir::RealArray(builder, name, space, storage, in_pairs, precision, limits).with(Caching::streamed);
  };
  const ir::RealArray input = array("input", Space::read_only);
  const ir::RealArray output = array("output", Space::global);
  const ir::RealArray ring = array("ring", Space::global);
  const int counters = builder.buffer("counters", ir::Type::i32, Space::global);
  const int drawn = builder.buffer("drawn", ir::Type::i32, Space::shared, 1);

  const Index thread = builder.thread();
  const ir::Range tickets{0, groups_of(*this) - 1};
  builder.store(drawn, 0, builder.number(builder.draw(counters, 0, tickets, thread < 1), ir::Type::i32), thread < 1);
  builder.barrier();
  const Index ticket = flaw == no_ticket
                           ? builder.group(groups_of(*this))
                           : builder.index(builder.load_number(flaw == counter_loaded ? counters : drawn, 0), tickets);
  const Index tile = ticket % tiles;
  const Index element = tile * threads + thread;
  const Index round = ticket / tiles / 2;
  const Condition is_first = ticket / tiles % 2 < 1;
  const std::int64_t size = tiles * threads;

  const auto load = [&](const ir::RealArray& from, const Index& index) {
    return in_pairs ? from.load_pair(index, Condition()) : ir::Pair(from.load_one(index, Condition()), 0);
  };
  const auto store = [&](const ir::RealArray& to, const Index& index, const ir::Pair& value) {
    return in_pairs ? to.store(index, value, Condition()) : to.store(index, value.first, Condition());
  };
  const auto meet = [&](Flaw weakened_by) {
    return flaw == weakened_by ? builder.barrier() : builder.device_barrier();
  };
  const auto await = [&](const Condition& condition, const Index& counter, std::int64_t least) {
    builder.when(condition && thread < 1, [&] { builder.await(counters, counter, least); });
    meet(weak_barrier_after);
  };
  const auto signal = [&](const Index& counter) {
    meet(weak_barrier_before);
    builder.when(thread < 1, [&] { builder.signal(counters, counter); });
  };

  builder.when(is_first && round < batches, [&] {
    await(slots - 1 < round, 2 + (round - slots) * 2, flaw == slot_reused_early ? tiles - 1 : tiles);
    store(flaw == incoherent_store ? ring : ring.with(Caching::coherent), round % slots * size + element,
          load(input, round * size + element));
    signal(1 + round * 2);
  });
  builder.when(!is_first && 0 < round, [&] {
    const Index batch = round - 1;
    await(Condition(), 1 + batch * 2,
          flaw == too_few_awaited    ? tiles - 1
          : flaw == too_many_awaited ? tiles + 1
                                     : tiles);
    const ir::RealArray from = flaw == incoherent_load ? ring : ring.with(Caching::coherent);
    const Index slot = (round + slots - 1) % slots * size;
    const ir::Pair a = load(from, slot + thread * tiles + tile);
    const ir::Pair b = load(from, slot + size - 1 - element);
    store(output, batch * size + element, {a.first + b.first, a.second + b.second});
    signal(2 + batch * 2);
  });
  return std::move(builder).finish();
}

std::int64_t Relay::errors_on(const std::shared_ptr<runtime::Gpu>& gpu) const {
  const int parts = in_pairs ? 2 : 1;
  const int element_bytes = parts * bytes_of(storage);
  const std::int64_t size = tiles * threads;
  check::Dice dice(1);
  std::vector<std::int64_t> numbers(batches * size * parts);
  std::vector<std::byte> bytes(numbers.size() * bytes_of(storage));
  for (std::int64_t i = 0; i < std::ssize(numbers); ++i) {
    numbers[i] = dice.between(-128, 128);  // sums are exact in every format
    store_real(static_cast<double>(numbers[i]), storage, bytes.data(), i);
  }
  const std::vector<std::int32_t> zeros(1 + 2 * batches);
  const std::int64_t ring_bytes = slots * size * element_bytes;
  const std::int64_t counter_bytes = 4 * std::ssize(zeros);
  const runtime::Memory data(gpu, std::ssize(bytes));
  const runtime::Memory ring(gpu, ring_bytes);
  const runtime::Memory counters(gpu, counter_bytes);
  gpu->upload(data.address(), bytes.data(), std::ssize(bytes), nullptr);
  if (flaw != Flaw::uninitialised_counters) gpu->upload(counters.address(), zeros.data(), counter_bytes, nullptr);

  const runtime::Reach in_place{"data", data.address(), 0, std::ssize(bytes), element_bytes};
  const std::array reaches{in_place, in_place, runtime::Reach{"ring", ring.address(), 0, ring_bytes, element_bytes},
                           runtime::Reach{"counters", counters.address(), 0, counter_bytes, 4}};
  const auto compiled = gpu->compile(kernel(gpu->info().limits));
  gpu->submit({}, [&](runtime::Commands& commands) { commands.run(*compiled, groups_of(*this), reaches, {}); });
  gpu->download(data.address(), bytes.data(), std::ssize(bytes), nullptr);

  std::int64_t errors = 0;
  for (std::int64_t i = 0; i < std::ssize(numbers); ++i) {
    const std::int64_t element = i / parts % size;
    const auto at = [&](std::int64_t other) { return numbers[i + (other - element) * parts]; };
    const std::int64_t wanted = at(element % threads * tiles + element / threads) + at(size - 1 - element);
    errors += load_real(storage, bytes.data(), i) == static_cast<double>(wanted) ? 0 : 1;
  }
  return errors;
}

std::vector<Relay> relays_of_every_element() {
  std::vector<Relay> relays{{.storage = Storage::fp64, .precision = Precision::two_float}};  // which moves words
  for (const Storage storage : {Storage::fp16, Storage::fp32, Storage::fp64}) {
    for (const bool in_pairs : {false, true}) relays.push_back({.storage = storage, .in_pairs = in_pairs});
  }
  return relays;
}

}  // namespace loomfft::test
