// Buffer assignment: where the tensor lies between passes.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/limits.hpp"
#include "core/problem.hpp"
#include "plan/chain.hpp"
#include "plan/cuts.hpp"

namespace loomfft::plan {

struct Assignment {
  std::vector<Pass> passes;
  std::int64_t scratch_per_item = 0;  // complex numbers
  // For each chain that was asked for. Nothing if one batch item would overwrite what another has yet to read.
  std::vector<std::optional<Links>> links{};
};

// At each cut the tensor lies in a home, if that is safe, and otherwise in scratch. So the first pass does all the
// reordering, and the later ones work in place.
class Buffers {
 public:
  Buffers(const Problem& problem, algebra::Program program, const Limits& limits);

  // Cuts are numbered as find_cuts() lists them.
  [[nodiscard]] int cut_count() const { return static_cast<int>(cuts_.size()); }
  [[nodiscard]] bool needs_scratch(int cut) const { return cuts_[cut].homes.empty(); }
  // As the program has it: a pass may merge dimensions.
  [[nodiscard]] std::int64_t extent(Dim dim) const { return program_.extents[dim]; }

  // The pass between two cuts. It is for costing: if it is not safe, assign() moves one end to scratch.
  [[nodiscard]] Pass pass(int from, int to) const;

  // Likewise the passes between these cuts, for a chain of that depth.
  [[nodiscard]] std::optional<Links> links(std::span<const int> cuts, int depth) const;

  // The passes that end at these cuts, and one more that only copies if a lone pass cannot work in place.
  [[nodiscard]] Assignment assign(const std::vector<int>& ends, std::span<const Chaining> chains = {}) const;

 private:
  // One of a cut's homes, or a region of scratch.
  struct Place {
    const Cut* cut;
    std::optional<Array> home;
    int region = 0;
  };

  // A place, and the array there.
  struct Stop {
    Place place;
    Array array;
  };

  [[nodiscard]] std::int64_t item_reals(const Cut& cut) const;
  [[nodiscard]] Array array_at(const Place& place, std::int64_t base, std::int64_t item_stride) const;
  [[nodiscard]] bool share_memory(const Place& a, const Place& b) const;
  [[nodiscard]] Place usual_place(int cut, int region) const;
  [[nodiscard]] std::vector<Stop> stops_at(std::span<const Place> path, std::int64_t& item_stride) const;
  [[nodiscard]] Pass pass(const Stop& start, const Stop& end, const Dims& unmerged = {}) const;
  [[nodiscard]] bool keeps_blocks_apart(std::span<const Stop> stops, const Dims& divided) const;
  [[nodiscard]] std::optional<Links> links(std::span<const Stop> stops, int depth) const;
  [[nodiscard]] Pass trial_pass(const Place& from, const Place& to) const;
  [[nodiscard]] bool is_safe(const Place& from, const Place& to) const;

  algebra::Program program_;
  std::optional<Dim> counted_;
  bool in_place_;
  Storage scratch_storage_;
  std::int64_t longest_reordered_;
  std::vector<Cut> cuts_;
  Cut before_crops_;
};

}  // namespace loomfft::plan
