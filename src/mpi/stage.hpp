// Where an array lies between two exchanges, and what the ranks do to it there.
#pragma once

#include <algorithm>
#include <span>

#include "mpi/boxes.hpp"

namespace loomfft::mpi {

// A box that lies packed in a rank's array, `offset` elements from its start.
struct Part {
  int rank = 0;
  Box box{};
  std::int64_t offset = 0;
  bool operator==(const Part&) const = default;
};

// A rank has at most one part, except at the two ends of a long line.
struct Holding {
  std::vector<Part> parts{};  // by rank; none is empty
  Order order{};
  bool is_real = false;
  bool operator==(const Holding&) const = default;

  static Holding of(const Boxes& boxes, Order order, bool is_real) {
    Holding holding{.order = std::move(order), .is_real = is_real};
    for (std::size_t rank = 0; rank < boxes.size(); ++rank) {
      if (volume(boxes[rank]) > 0) holding.parts.push_back({static_cast<int>(rank), boxes[rank]});
    }
    return holding;
  }

  [[nodiscard]] std::span<const Part> parts_of(int rank) const {
    // Clang before 16 cannot compile the subrange that equal_range returns.
    return {std::ranges::lower_bound(parts, rank, {}, &Part::rank),
            std::ranges::upper_bound(parts, rank, {}, &Part::rank)};
  }
  [[nodiscard]] std::int64_t elements_of(int rank) const {
    std::int64_t sum = 0;
    for (const Part& part : parts_of(rank)) sum += volume(part.box);
    return sum;
  }
  [[nodiscard]] const Part& largest() const {
    return *std::ranges::max_element(parts, {}, [](const Part& part) { return volume(part.box); });
  }
};

// Each rank transforms some axes, which it holds whole, and sends the result on to the next stage. The first and the
// last stage may be idle: then messages leave from the caller's input, or arrive in the caller's output.
struct Stage {
  Holding before{};
  Holding after{};
  std::vector<int> axes{};
  // Each round transforms one chunk, while the messages of the round before are under way.
  int rounds = 1;
  int chunk_axis = 0;

  [[nodiscard]] bool is_idle() const { return axes.empty(); }
  [[nodiscard]] bool transforms(int axis) const { return std::ranges::count(axes, axis) > 0; }
  [[nodiscard]] Box chunk(Box box, int round) const {
    box[chunk_axis] = block(box[chunk_axis], rounds, round);
    return box;
  }
};

}  // namespace loomfft::mpi
