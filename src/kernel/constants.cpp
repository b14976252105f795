#include "kernel/constants.hpp"

namespace loomfft::kernel {

std::vector<int> Constants::element_bytes(std::span<const plan::Schedule> /*schedules*/, Precision precision) {
  return {loomfft::element_bytes(precision)};
}

Constants::Constants(ir::Builder& builder, std::span<const plan::Schedule> /*schedules*/, algebra::TableSet& wishes,
                     Precision precision, const Limits& limits)
    : wishes_(wishes),
      entries_(builder, "tables", ir::Space::read_only, native_storage(precision), true, precision, limits) {}

}  // namespace loomfft::kernel
