// Tilings for the passes of a chain, which share one kind of work group, and the cost model for them.
#pragma once

#include <span>
#include <vector>

#include "plan/chain.hpp"
#include "plan/tiler.hpp"

namespace loomfft::plan {

// In cycles of one unit, for the whole chain.
struct ChainCost {
  double memory = 0;  // if the cache holds all that lies between the passes
  double missed = 0;  // what comes on top if it holds none
  double cache = 0;
  double work = 0;
  double life = 0;  // of all its tiles, over the resident ones
  double tiles = 0;
  double idle_tickets = 0;
  double stalled = 0;     // how much too short the slacks are
  double live_bytes = 0;  // between the passes at any time, on the whole device
};

struct ChainCandidate {
  std::vector<Tiling> tilings;
  int slack;
  double cycles;
  ChainCost cost;
};

// Whether chaining can gain anything after this pass: not if the cache holds its whole result anyway.
bool overflows_cache(const Pass& pass, const Limits& limits);

// For blocks with that many bytes between two passes: whether the cache can hold enough of one, and whether smaller
// ones would gain nothing.
bool is_worth_chaining(double bytes, const Limits& limits);
bool is_small_block(double bytes, const Limits& limits);

// No chain of passes that move that many bytes, those at its two ends among them, is estimated at less.
double least_chain_cycles(double end_bytes, double all_bytes, const Limits& limits);

// By keeping that many bytes of loads and stores in the cache.
double most_saved_cycles(double bytes, const Limits& limits);

// The fastest first. `ranked` has each pass's own candidates.
std::vector<ChainCandidate> rank_chain_tilings(const Links& links, std::span<const std::span<const Candidate>> ranked,
                                               const Limits& limits, Precision precision);

}  // namespace loomfft::plan
