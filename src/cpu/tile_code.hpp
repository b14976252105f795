// A pass as a list of SIMD loops. Every index map is tabled over the tile, so that the loops only add and look up.
//
// A tile is worked on in a workspace of slots. A slot holds one real for each lane, and the lanes are the lines of one
// free dimension. A phase numbers its elements by positions, each of which has two slots: the real and imaginary part.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "algebra/tables.hpp"
#include "core/roots.hpp"
#include "cpu/constants.hpp"
#include "cpu/routine.hpp"
#include "plan/schedule.hpp"

namespace loomfft::cpu {

// A form's value is grid.at(tile) + within[i] + lane * per_lane, at the i-th position that a loop visits.
struct Walk {
  algebra::Form grid;
  std::vector<std::int64_t> within;
  std::int64_t per_lane = 0;
};

struct Limit {
  Walk index;            // `within` is empty if it would be all zero
  std::int64_t limit;    // as in plan::Bound
  std::int64_t largest;  // of `within`
};

// Places in memory, counted in reals, with the limits outside which they do not exist.
struct Array {
  Walk offset;
  std::vector<Limit> limits;
};

// What the two reals of an element are multiplied by. Only plain numbers in their own storage may have any but 1.
using Gains = std::array<double, 2>;

// Between one or two neighbouring reals in memory and as many neighbouring slots.
struct Copy {
  Storage storage;
  int plane;
  int reals;
  Array array;
  std::vector<Slot> slots;
  Gains gains{1, 1};
};
struct Load : Copy {};  // lanes that do not exist become zero
struct Store : Copy {};

// The same where each lane has a row of memory to itself. It moves chunks of neighbouring reals, and transposes them.
struct Rows {
  static constexpr int chunk_bytes = 16;
  int plane;
  Array chunks;
  std::vector<Slot> slots;            // of each real of each chunk
  std::optional<std::int64_t> gains;  // likewise, in the code's own constants
};
struct RowLoad : Rows {};
struct RowStore : Rows {};

struct Clear {
  std::vector<Slot> slots;
};

// to = gain * from, or to += gain * from.
struct Forward {
  std::vector<Slot> from;
  std::vector<Slot> to;
  DoubleDouble gain = 1;
  bool adds = false;
};

// Where complex factors lie: among the code's own constants, in the plan's tables, or else in that extra array.
inline constexpr int in_constants = -2;
inline constexpr int in_tables = -1;

struct Factors {
  std::vector<Slot> slots;
  int source;
  Array table;
  bool conjugate;
};

// A Twiddle that is the same in every lane, but has too many roots for a table: each digit of the exponent a b picks a
// factor from a table of its own.
struct Roots {
  std::vector<Slot> slots;
  Walk a;
  Walk b;
  int digit_bits;
  std::vector<std::int64_t> starts;  // in the code's own constants
};

struct Scaling {
  std::vector<Slot> slots;
  DoubleDouble factor;
};

// An expression. Its value is zero outside the limits, and no extra array is read there.
struct Evaluation {
  Routine routine;
  std::vector<Slot> slots;  // of x, or of its real part
  Slot distance;            // from there to the value
  int reals;                // of the value
  std::vector<Limit> limits;
  std::vector<Walk> indices{};  // for each of the routine's
  std::vector<Walk> offsets{};  // for each of its reads, in reals
};

// A loop that butterflies do on their way, in a tile in which all its places exist. In another it runs by itself.
template <class Apart>
struct Fused {
  Walk first;         // the place of each butterfly's first element
  std::int64_t step;  // to its next
  std::optional<Apart> apart{};
};

// They are the same in every lane, or else neighbours.
struct FusedFactors : Fused<std::variant<Factors, Evaluation>> {
  int source = in_constants;
  bool conjugate = false;
  bool skips_first = false;  // since its factor is 1
};

// The loops of one stage: a load, the butterflies, a product and a store. A butterfly's elements are `step` apart.
struct Butterflies {
  int radix;
  bool inverse;
  std::vector<ExactRoot> roots;
  std::int64_t matrix;  // of a radix without code of its own: w(j k) in the code's own constants, by k / 2, j and k % 2
  std::vector<Slot> slots;
  Slot step;
  std::optional<Fused<Load>> load{};
  std::optional<FusedFactors> factors{};
  std::optional<Fused<Store>> store{};
};

// Two butterflies of 2, with the second element multiplied between them. They read and write any four slots.
struct Pairs {
  std::vector<Slot> from;
  std::vector<Slot> to;
  FusedFactors between;
  std::optional<FusedFactors> after;
  bool mirrors_output = false;  // the second element is conjugated there, and otherwise in the input
};

// Rader's algorithm in place of butterflies. It copies each one's elements to slots of its own, works there, and copies
// them back.
struct Correlations {
  std::vector<Slot> slots;
  Slot step;
  std::vector<Slot> inputs;  // for each element
  std::vector<Slot> outputs;
  std::size_t loops;  // among the code's inner ones
};

using Loop = std::variant<Load, Store, RowLoad, RowStore, Clear, Forward, Butterflies, Pairs, Correlations, Roots,
                          Factors, Scaling, Evaluation>;

struct TileCode {
  Precision precision;
  int lanes;
  int lines;               // at most so many
  std::int64_t positions;  // of the largest phase
  int slot_bytes;
  std::int64_t slots;
  Slot registers;           // where those of every Routine start, and those of all Correlations
  std::vector<Loop> loops;  // every load comes before every store, so a pass may work in place
  std::vector<std::vector<Loop>> inner{};
  Constants constants{precision};
};

// `shares_memory` says whether the schedule's source and target may. Adds the tables that the code reads to `tables`.
TileCode prepare(const plan::Schedule& whole, const plan::Raders& raders, Precision precision, bool shares_memory,
                 algebra::TableSet& tables);

}  // namespace loomfft::cpu
