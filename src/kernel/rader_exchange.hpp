// The exchange of a phase of Rader's algorithm, and the permutations at its two ends. The elements at index 0 are set
// aside, in slots of their own. Where the phase gathers or scatters, they are further shares of that stage.
#pragma once

#include <tuple>

#include "kernel/constants.hpp"
#include "kernel/moves.hpp"
#include "kernel/shared_exchange.hpp"

namespace loomfft::kernel {

class RaderExchange final : public SharedExchange {
 public:
  RaderExchange(const TileWork& work, const Constants& constants);

  [[nodiscard]] Shares deal(std::size_t stage) const override;
  void receive(std::size_t stage, Share& share) override;
  void send(Share& share) override;
  Value trade_index_zero(const Share& share, const ir::Condition& has_first_bin) override;

  // For a load or a store that is no permuting hand-off.
  [[nodiscard]] Locate along_prime(std::size_t stage) const;

  // A permuting hand-off between one of this phase's stages and one of its neighbour's, and how each finds its slots.
  using Handoff = std::tuple<Port, Locate, Locate>;
  [[nodiscard]] Handoff meet(std::size_t stage, const TileWork& neighbour, std::size_t its_stage) const;

 private:
  // The index along the prime's dimension, which is the prime itself for padding.
  [[nodiscard]] std::int64_t index_at(const std::vector<std::int64_t>& index_by_dim) const;

  const Constants& constants_;
  const algebra::Rader& rader_;
  std::int64_t prime_;
  std::int64_t length_;  // of the correlation
  std::vector<std::int64_t> powers_;
  Form line_;  // its number in the tile
};

}  // namespace loomfft::kernel
