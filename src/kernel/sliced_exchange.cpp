// The tile lives in registers, and passes through a smaller shared memory in slices: the real parts and then the
// imaginary ones, which takes no more registers. If that is not enough, each is cut along the digit of the stage that
// receives. Then a sender has all its values in one slice, and a receiver knows statically which of its own come next.
#include <algorithm>

#include "core/error.hpp"
#include "kernel/banks.hpp"
#include "kernel/exchange.hpp"

namespace loomfft::kernel {
namespace {

using ir::Index;

class SlicedExchange final : public Exchange {
 public:
  explicit SlicedExchange(const TileWork& work) : work_(work), builder_(work.builder), lanes_{work.phase.lanes(0)} {
    const plan::ScheduledPhase& phase = work.phase;
    const int bytes = bytes_of(work.real);
    const std::int64_t elements = phase.elements();
    const std::int64_t room =
        room_for(elements * 2 / work.tiling.route.parts, bytes, work.tiling.resident_groups, work.limits);
    std::int64_t size = 0;
    for (std::size_t stage = 1; stage < phase.stages.size(); ++stage) {
      const std::optional<Dim> digit =
          phase.stages[stage].digit ? phase.stages[stage].digit : phase.stages[stage - 1].digit;
      ensure(digit.has_value(), "a sliced pass transforms something");
      const std::int64_t extent = phase.extents[*digit];
      Extents held = phase.extents;
      held[*digit] = ceil_div(extent, ceil_div(extent, std::min(room * extent / elements, extent)));
      const std::vector<Visitor> visitors{
          {lanes_.back(), false, 1},
          {phase.lanes(stage), stage + 1 < phase.stages.size() && !phase.array_read_in(stage), 1}};
      const SharedLayout layout = lay_out(phase, held, visitors, row_elements(work.limits, bytes), room);
      cuts_.push_back({*digit, held[*digit], layout.slot});
      lanes_.push_back(layout.lanes.back());
      size = std::max(size, layout.size);
    }
    work.shared.reserve(size, 1);
  }

  [[nodiscard]] Shares deal(std::size_t stage) const override {
    return deal_in_order(work_, work_.phase.stages[stage].digit, lanes_[stage]);
  }

  void move(std::size_t stage, const Shares& previous, Shares& next) override {
    const Cut& cut = cuts_[stage - 1];
    for (Share& share : next) share.values.assign(work_.phase.radix(work_.phase.stages[stage]), {0, 0});
    for (ir::Real Value::*part : {&Value::re, &Value::im}) {
      for (std::int64_t first = 0; first < work_.phase.extents[cut.digit]; first += cut.steps) {
        if (std::exchange(is_in_use_, true)) builder_.barrier();
        for_slice(previous, cut, first, [&](const Value& value, const Index& slot, const ir::Condition& is_in) {
          work_.shared.store_real(slot, value.*part, is_in);
        });
        builder_.barrier();
        for_slice(next, cut, first, [&](Value& value, const Index& slot, const ir::Condition& is_in) {
          value.*part = work_.shared.load_real(slot, is_in, value.*part);
        });
      }
    }
  }

 private:
  // A slice has `steps` neighbouring values of the digit.
  struct Cut {
    Dim digit;
    std::int64_t steps;
    Form slot;
  };

  template <class AnyShares, class Visit>
  void for_slice(AnyShares& shares, const Cut& cut, std::int64_t first, const Visit& visit) {
    const std::int64_t end = first + cut.steps;
    for (auto& share : shares) {
      builder_.named(share.butterfly.position(cut.slot), "slot");
      for (std::int64_t i = 0; i < std::ssize(share.values); ++i) {
        const Index step = share.butterfly.at(Form(cut.digit), i);
        ir::Condition is_in = share.exists && !(step < first);
        if (end < work_.phase.extents[cut.digit]) is_in = is_in && step < end;
        visit(share.values[i], share.butterfly.at(cut.slot, i) - first * cut.slot.weight(cut.digit), is_in);
      }
    }
  }

  const TileWork& work_;
  ir::Builder& builder_;
  std::vector<Dims> lanes_;  // for each stage
  std::vector<Cut> cuts_;    // for each but the first
  bool is_in_use_ = false;
};

}  // namespace

std::unique_ptr<Exchange> make_sliced_exchange(const TileWork& work) { return std::make_unique<SlicedExchange>(work); }

}  // namespace loomfft::kernel
