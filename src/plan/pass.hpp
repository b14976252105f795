// A pass is one trip through memory. Most are a load, some steps and a store: one phase. A Fold between two Dfts starts
// another, to which each tile is handed off without leaving the chip.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "plan/access.hpp"

namespace loomfft::plan {

struct Phase {
  Dims coupled;  // the dimensions that its Dfts run along
  Dims held;     // the others that a tile must hold whole, for the sake of another phase
  Access load;
  std::vector<Step> steps;  // no Remaps or Folds
  Access store;
  bool operator==(const Phase&) const = default;
};

struct Pass {
  Extents extents;
  Dims free;  // the dimensions that tiles may divide in any way
  // The free dimension whose extent is the launch's batch count. `extents` has the planned one.
  std::optional<Dim> counted;
  std::vector<Phase> phases{};
  // The dimensions along which each slab of the target comes from the same slab of the source alone. Only those that
  // Ends::unmerged names are sure to be among `free`.
  Dims slabs{};
  // If the load and the store share memory: whether no tile writes what another reads; and whether a tile's stores need
  // a barrier before them, since with Folds a result may not depend on the element that it overwrites.
  bool is_safe = true;
  bool needs_barrier = false;
  bool operator==(const Pass&) const = default;

  [[nodiscard]] const Access& load() const { return phases.front().load; }
  [[nodiscard]] const Access& store() const { return phases.back().store; }
  [[nodiscard]] bool fills_scratch() const { return store().buffer == Buffer::scratch; }
  [[nodiscard]] std::int64_t planned_count() const { return counted ? extents[*counted] : 1; }
  // Those of each phase in turn.
  [[nodiscard]] Dims coupled() const;
  // The complex numbers that a tile needs room for, at one index of all the free dimensions.
  [[nodiscard]] std::int64_t line_elements() const;
};

struct Ends {
  Array source;
  Array target;
  bool share_memory = false;
  // A result that a Fold would store in scraps is first put in order by one more phase, if its lines are this short.
  std::int64_t longest_reordered = 0;
  Dims unmerged{};  // free dimensions that must stay as they are
};

// The fusion rule: steps make one pass if all that they couple is held side by side. Whether that fits is the tiler's
// question.
Pass fuse(std::span<const Step> steps, const Extents& extents, std::optional<Dim> counted, const Ends& ends);

}  // namespace loomfft::plan
