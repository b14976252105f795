#include "kernel/exchange.hpp"

#include "kernel/shared_exchange.hpp"

namespace loomfft::kernel {

std::unique_ptr<Exchange> make_exchange(const TileWork& work) {
  using enum plan::Route::Kind;
  if (work.tiling.route.kind == shuffled) return make_shuffled_exchange(work);
  return work.tiling.route.kind == sliced ? make_sliced_exchange(work) : std::make_unique<SharedExchange>(work);
}

Shares deal_in_order(const TileWork& work, std::optional<Dim> digit, const Dims& lanes) {
  const std::int64_t butterflies = algebra::size_of(lanes, work.phase.extents);
  Shares shares;
  for (std::int64_t first = 0; first < butterflies; first += work.tiling.threads) {
    const ir::Index which = work.thread + first;
    shares.push_back({{work.tile.with(lanes, which), digit, lanes}, which < butterflies});
  }
  return shares;
}

}  // namespace loomfft::kernel
