#include "mpi/exchange.hpp"

#include "core/numbers.hpp"

namespace loomfft::mpi {
namespace {

BoxIndex index_of(const Holding& holding) {
  Boxes boxes(holding.parts.size());
  std::ranges::transform(holding.parts, boxes.begin(), &Part::box);
  return BoxIndex(std::move(boxes));
}

}  // namespace

View View::within(const Box& outer, const Order& order, const Box& box, std::int64_t offset) {
  View view{offset, packed_strides(outer, order)};
  for (std::size_t i = 0; i < box.size(); ++i) view.offset += (box[i].start - outer[i].start) * view.strides[i];
  return view;
}

Exchange::Exchange(const Route& route, std::size_t stage)
    : route_(route),
      stage_(route.stages[stage]),
      receivers_(route.stages[stage + 1].before),
      sender_index_(index_of(stage_.after)),
      receiver_index_(index_of(receivers_)) {}

void Exchange::add_pieces(const Part& from, const Part& to, std::vector<std::vector<Piece>>& rounds) const {
  const Order& order = receivers_.order;
  for (int round = 0; round < stage_.rounds; ++round) {
    const Box chunk = stage_.chunk(from.box, round);
    const Box box = intersection(chunk, to.box);
    if (volume(box) == 0) continue;
    rounds[round].push_back(
        {from.rank, to.rank, box,
         stage_.is_idle() ? View::within(from.box, order, box, from.offset) : View::within(chunk, order, box),
         View::within(to.box, order, box, to.offset)});
  }
}

std::vector<std::vector<Piece>> Exchange::sent_by(int rank) const {
  std::vector<std::vector<Piece>> rounds(stage_.rounds);
  for (const Part& from : stage_.after.parts_of(rank)) {
    std::vector<int> met = receiver_index_.meeting(from.box);
    std::stable_partition(met.begin(), met.end(), [&](int i) { return receivers_.parts[i].rank > rank; });
    for (const int i : met) add_pieces(from, receivers_.parts[i], rounds);
  }
  return rounds;
}

std::vector<std::vector<Piece>> Exchange::received_by(int rank) const {
  // Only one side of an exchange has ranks with several parts, so the order of the loops does not matter.
  std::vector<std::vector<Piece>> rounds(stage_.rounds);
  for (const Part& to : receivers_.parts_of(rank)) {
    for (const int i : sender_index_.meeting(to.box)) add_pieces(stage_.after.parts[i], to, rounds);
  }
  return rounds;
}

Shape Exchange::grain_of(const Piece& piece) const {
  const Order& order = receivers_.order;
  std::int64_t run = 1;
  for (const int axis : innermost_first(order)) {
    if (piece.from.strides[axis] == run && piece.to.strides[axis] == run) run *= piece.box[axis].count;
  }
  const int bytes = route_.element_bytes(receivers_);
  std::int64_t room = std::min(run * bytes >= route_.tuning.long_run_bytes ? run : volume(piece.box),
                               route_.tuning.max_message_bytes / bytes);
  Shape grain(order.size());
  for (const int axis : innermost_first(order)) {
    grain[axis] = std::clamp<std::int64_t>(room, 1, piece.box[axis].count);
    room /= piece.box[axis].count;
  }
  return grain;
}

std::int64_t Exchange::message_count(const Piece& piece) const {
  const Shape grain = grain_of(piece);
  std::int64_t count = 1;
  for (std::size_t i = 0; i < grain.size(); ++i) count *= ceil_div(piece.box[i].count, grain[i]);
  return count;
}

std::vector<Piece> Exchange::messages_of(const Piece& piece) const {
  const Shape grain = grain_of(piece);
  std::vector<Piece> messages{piece};
  for (const int axis : receivers_.order) {
    std::vector<Piece> finer;
    for (const Piece& coarse : messages) {
      const Interval all = coarse.box[axis];
      for (std::int64_t done = 0; done < all.count; done += grain[axis]) {
        Piece& message = finer.emplace_back(coarse);
        message.box[axis] = {all.start + done, std::min(grain[axis], all.count - done)};
        message.from.offset += done * message.from.strides[axis];
        message.to.offset += done * message.to.strides[axis];
      }
    }
    messages = std::move(finer);
  }
  return messages;
}

}  // namespace loomfft::mpi
