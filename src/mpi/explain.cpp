#include "mpi/explain.hpp"

#include <fmt/format.h>

#include "core/words.hpp"
#include "mpi/exchange.hpp"
#include "mpi/itinerary.hpp"

namespace loomfft::mpi {
namespace {

std::string explain_stage(const Route& route, const Stage& stage) {
  const Box& box = stage.after.largest().box;
  std::vector<int> axes = stage.axes;
  std::ranges::sort(axes);
  return fmt::format("transform {} {}: boxes of up to {}, {}, on {}\n", axes.size() == 1 ? "axis" : "axes",
                     fmt::join(axes, ", "), fmt::join(shape_of(box), "x"),
                     how_many(volume(box) * route.element_bytes(stage.after), "byte"),
                     how_many(std::ssize(stage.after.parts), "rank"));
}

}  // namespace

Traffic traffic_after(const Route& route, std::size_t stage) {
  const Exchange exchange(route, stage);
  Traffic traffic;
  std::vector<int> last_sender(route.ranks, -1);
  for (int rank = 0; rank < route.ranks; ++rank) {
    std::int64_t bytes = 0;
    std::int64_t messages = 0;
    std::int64_t peers = 0;
    for (const std::vector<Piece>& round : exchange.sent_by(rank)) {
      for (const Piece& piece : round) {
        if (piece.receiver == rank) continue;
        bytes += volume(piece.box) * route.element_bytes(route.stages[stage].after);
        messages += exchange.message_count(piece);
        if (std::exchange(last_sender[piece.receiver], rank) != rank) ++peers;
      }
    }
    traffic = {traffic.bytes + bytes, traffic.messages + messages, std::max(traffic.most_bytes, bytes),
               std::max(traffic.most_messages, messages), std::max(traffic.most_peers, peers)};
  }
  return traffic;
}

std::string explain(const Route& route) {
  std::string text = fmt::format("{}{} on {}\n", route.line ? "one axis as a matrix of " : "",
                                 fmt::join(route.problem.shape, "x"), how_many(route.ranks, "rank"));
  std::int64_t moved = 0;
  for (std::size_t i = 0; i < route.stages.size(); ++i) {
    const Stage& stage = route.stages[i];
    if (!stage.is_idle()) text += explain_stage(route, stage);
    if (i + 1 == route.stages.size()) break;
    const Traffic traffic = traffic_after(route, i);
    moved += traffic.bytes;
    text += fmt::format("exchange {}: {} in {} and {}\n  a rank sends up to {} in {} to {}\n", i + 1,
                        how_many(traffic.bytes, "byte"), how_many(traffic.messages, "message"),
                        how_many(stage.rounds, "round"), how_many(traffic.most_bytes, "byte"),
                        how_many(traffic.most_messages, "message"), how_many(traffic.most_peers, "other"));
  }
  std::int64_t scratch = 0;
  for (int rank = 0; rank < route.ranks && route.stages.size() > 1; ++rank)
    scratch = std::max(scratch, scratch_limit(route, rank));
  return text +
         fmt::format(
             "bytes moved: {} between ranks\nscratch: up to {} on a rank, and what a long axis needs on one device\n",
             moved, how_many(scratch, "byte"));
}

}  // namespace loomfft::mpi
