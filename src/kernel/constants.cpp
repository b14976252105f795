#include "kernel/constants.hpp"

#include <algorithm>

namespace loomfft::kernel {
namespace {

bool has_index_tables(std::span<const plan::Schedule> schedules) {
  return std::ranges::any_of(schedules, [](const plan::Schedule& schedule) {
    return std::ranges::any_of(schedule.phases, [](const auto& phase) { return phase.rader.has_value(); });
  });
}

}  // namespace

std::vector<int> Constants::element_bytes(std::span<const plan::Schedule> schedules, Precision precision) {
  const int entry = loomfft::element_bytes(precision);
  return has_index_tables(schedules) ? std::vector{entry, 4} : std::vector{entry};
}

Constants::Constants(ir::Builder& builder, std::span<const plan::Schedule> schedules, algebra::TableSet& wishes,
                     Precision precision, const Limits& limits)
    : builder_(builder),
      precision_(precision),
      wishes_(wishes),
      entries_(builder, "tables", ir::Space::read_only, native_storage(precision), true, precision, limits) {
  if (has_index_tables(schedules)) words_ = builder.buffer("index_tables", ir::Type::u32, ir::Space::read_only);
}

Constants::LoadWord Constants::place(std::vector<std::uint32_t> words) const {
  const std::int64_t start = wishes_.place(std::move(words), loomfft::element_bytes(precision_));
  return [this, start](const ir::Index& index, const ir::Condition& exists) {
    return builder_.load(words_, start + index, exists, builder_.number(ir::Index(0), ir::Type::u32));
  };
}

}  // namespace loomfft::kernel
