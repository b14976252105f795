// The tile lives in shared memory. Every element has one slot for the whole phase, and a butterfly sends its results to
// the slots that it received from. So nobody overwrites what another thread has yet to read, one barrier between two
// stages is enough, and a thread needs registers for one butterfly only.
#pragma once

#include "kernel/banks.hpp"
#include "kernel/exchange.hpp"

namespace loomfft::kernel {

class SharedExchange : public Exchange {
 public:
  // It keeps room for the elements that the phase sets aside, after those of its layout.
  explicit SharedExchange(const TileWork& work);

  [[nodiscard]] Shares deal(std::size_t stage) const override;
  void move(std::size_t stage, const Shares& previous, Shares& next) override;
  void receive(std::size_t stage, Share& share) override;
  void send(Share& share) override;

 protected:
  [[nodiscard]] const TileWork& work() const { return work_; }
  [[nodiscard]] std::int64_t slots() const { return layout_.size; }
  [[nodiscard]] std::int64_t plane() const { return layout_.size + work_.phase.set_aside(); }

 private:
  const TileWork& work_;
  SharedLayout layout_;
};

}  // namespace loomfft::kernel
