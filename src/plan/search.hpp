// Looks for the fastest methods, cuts and chains.
#pragma once

#include <deque>
#include <limits>
#include <vector>

#include "plan/buffers.hpp"
#include "plan/chain_tiler.hpp"
#include "plan/planner.hpp"

namespace loomfft::plan {

inline constexpr double never = std::numeric_limits<double>::infinity();

struct Path {
  double cycles = never;
  std::vector<int> ends{};
  std::vector<Chaining> chains{};

  [[nodiscard]] bool beats(const Path& other) const;
};

class Search {
 public:
  // Both must outlive it.
  Search(const Problem& problem, const Limits& limits);

  [[nodiscard]] Buffers buffers_for(const std::vector<algebra::Method>& methods) const;
  // For each axis.
  [[nodiscard]] std::vector<std::vector<algebra::Method>> proposals() const;

  // Both may miss what cannot be faster than `to_beat`.
  std::vector<algebra::Method> best_methods(double to_beat);
  Path best_path(const Buffers& buffers, double to_beat, bool may_chain = true);

  // The fastest first. There are none if it does not fit.
  std::span<const Candidate> tilings(const Pass& pass);
  std::span<const ChainCandidate> tilings(const Links& links);

 private:
  // One kernel: a pass that fits in a tile, or a chain of them.
  struct Leg {
    std::vector<int> cuts;
    std::vector<const Pass*> passes;
    double least;  // cycles, with any tiling
    bool detours;  // through scratch, since a pass cannot work in place
    bool needs_scratch;
  };

  [[nodiscard]] std::vector<Leg> passes_of(const Buffers& buffers, std::deque<Pass>& passes) const;
  [[nodiscard]] std::vector<Leg> with_chains(const Buffers& buffers, const std::vector<Leg>& passes,
                                             double to_beat) const;
  Path best_path(const Buffers& buffers, const std::vector<Leg>& legs, double to_beat);
  Path shortest_path(const Buffers& buffers, const std::vector<Leg>& legs, double to_beat);
  [[nodiscard]] bool may_have_cached_blocks(const Buffers& buffers, const Leg& leg) const;
  double least_by_passes(const Leg& leg);
  Path along(const Buffers& buffers, const Leg& leg);

  const Problem& problem_;
  const Limits& limits_;
  std::vector<int> order_;
  int chains_left_ = 0;
  std::deque<std::pair<Pass, std::vector<Candidate>>> tiled_;
  std::deque<std::pair<Links, std::vector<ChainCandidate>>> chained_;
};

}  // namespace loomfft::plan
