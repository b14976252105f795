// The constants of the cost model for work groups.
//
// They are fitted to the times of some 5,000 plans on an H100: several for each of the benchmark's shapes and of
// hundreds of random ones, chained or not, mostly on 512 MiB. An estimate that is too low counted double, since the
// planner seeks those out. The median error is 5%, and the chosen plan is 1 to 3% slower than the best one timed.
#pragma once

namespace loomfft::plan {

inline constexpr int line_bytes = 128;
inline constexpr int sector_bytes = 32;

// Memory, as shares of the time for the useful bytes.
inline constexpr double per_wasted_line = 0.161;
inline constexpr double per_wasted_sector = 0.584;  // of a store
inline constexpr double bytes_per_stored_run = 2.5;
inline constexpr double per_full_first_level = 0.136;  // loads in flight need room there
inline constexpr double starved_subgroups = 2.3;       // so few on a unit keep too few loads in flight
inline constexpr double lone_unit_time = 0.334;        // for a unit that need not share the bandwidth

// Instructions.
inline constexpr double per_butterfly = 4;         // for its addresses
inline constexpr double arithmetic_stalls = 1.05;  // cycles for each one at the peak rate
inline constexpr double cycles_per_cache_line = 0.765;
inline constexpr double odd_radix_conflicts = 1.23;
inline constexpr double per_table_overflow = 1.34;      // of table loads, when the tables are as large as the cache
inline constexpr double staged_store_conflicts = 6.17;  // further turns in shared memory

// Longer code than this misses the instruction cache. A work group's subgroups run close enough together to share a
// fetch, so that costs small groups the most.
inline constexpr double cached_instructions = 8500;
inline constexpr double cycles_per_fetch = 2.87;

// Registers.
inline constexpr double base_registers = 18;
inline constexpr double cycles_per_spill = 0.24;
inline constexpr double bytes_per_spill = 3.33;  // of memory traffic, since the first-level cache has no room for them
inline constexpr double prime_temporaries = 0.25;  // for each element of a long prime butterfly
inline constexpr double wide_temporaries = 2;      // times that beyond fp32, where the constants take registers too

// Latency, in cycles.
inline constexpr double per_tile = 300;
inline constexpr double per_stage = 50;
inline constexpr double per_instruction = 1.5;
inline constexpr double crowded_share = 0.828;  // of the allowed registers, beyond which a compiler cannot load ahead
inline constexpr double per_crowded_instruction = 2.49;
inline constexpr double most_crowded_instructions = 3000;  // or the longest kernels would seem slower than they are
inline constexpr double exposed_memory = 0.191;
inline constexpr double exposed_work = 0.917;

// Tiles of one phase with a long prime. These are fitted to 2,200 more kernels, for 200 lengths that have one up to 61.
inline constexpr int longest_short_prime = 7;
inline constexpr int shortest_dominant_prime = 29;  // two of these have enough arithmetic to hide both latencies below
inline constexpr double ragged_start =
    2000;  // cycles of latency, where a branch holds back a first stage's table loads
inline constexpr double per_prime_product = 2;  // likewise, for each of a butterfly's p x p, and each word of a real
inline constexpr double shuffled_sector_waste = 0.65;  // as a share, since one subgroup soon fills the rest of a sector

// Sliced tiles. These are fitted to 3,100 kernels on that card, through Vulkan and OpenCL, for some 70 lengths.
inline constexpr double registers_per_round = 7.8;
inline constexpr double sliced_spills = 6.3;
inline constexpr double sliced_conflicts = 1.8;
inline constexpr double per_sliced_move = 0.4;
inline constexpr double per_slice = 65;  // cycles of latency in each stage

// Tiles of several phases.
inline constexpr double registers_per_waiting_round = 7;
inline constexpr double per_storing_round = 208;  // cycles of latency, where a last stage reads tables
inline constexpr double per_piece = 6;            // instructions of a butterfly, for each further move of an access

// Rader's algorithm.
inline constexpr double registers_per_index = 0.375;
inline constexpr double per_index_stage = 764;     // cycles of latency
inline constexpr double gathered_requests = 3.48;  // times those of single elements in order
inline constexpr double scattered_waste = 6.22;    // likewise, of sectors
inline constexpr double per_looked_up = 2;         // instructions of an element
inline constexpr double gather_conflicts = 3;      // in a hand-off that has no colouring

// A compiler that takes no bound on the registers uses somewhere between these multiples of the estimate. One more may
// cost a resident work group, so a tiling must be good at both ends.
inline constexpr double fewest_unbounded_registers = 1.1;
inline constexpr double most_unbounded_registers = 1.4;

// These are estimates. Where shuffles and shared memory both reach the memory's limit, shuffles measured 1% slower.
inline constexpr double unpadded_conflicts =
    4;  // of a tile that fills shared memory, and has strides of whole rows of banks
inline constexpr double per_select = 1.5;
inline constexpr double shuffled_memory = 1.01;
inline constexpr double per_twofold_operation = 12;

}  // namespace loomfft::plan
