// Buffer assignment: where a program may be cut into passes, and where the tensor lies at each cut.
#pragma once

#include <optional>
#include <vector>

#include "core/problem.hpp"
#include "plan/pass.hpp"

namespace loomfft::plan {

struct Assignment {
  std::vector<Pass> passes;
  std::int64_t scratch_per_item = 0;  // elements
};

// Between passes, the tensor lies in the output wherever it fits there, with every element already in the place that
// the final merges will give it. So the first pass does all the reordering, and the later ones work in place.
class Buffers {
 public:
  Buffers(const Problem& problem, algebra::Program program);

  // Cut 0 is the start, the last cut is the end, and there is one between every two Dfts.
  [[nodiscard]] int cut_count() const { return static_cast<int>(cuts_.size()); }
  [[nodiscard]] bool fits_in_output(int cut) const { return cuts_[cut].in_output.has_value(); }

  // The pass between two cuts, if its steps fuse. It is for costing: assign() may still move it to scratch.
  [[nodiscard]] std::optional<Pass> pass(int from, int to) const;

  // The passes that end at these cuts, and one more that only copies if a lone pass cannot work in place.
  [[nodiscard]] Assignment assign(const std::vector<int>& ends) const;

 private:
  struct Cut {
    std::ptrdiff_t step;
    Dims dims;  // the outermost first, as scratch holds them
    std::optional<Access> in_output;
  };

  [[nodiscard]] std::int64_t item_elements(const Cut& cut) const;
  [[nodiscard]] Access in_scratch(const Cut& cut, std::int64_t base, std::int64_t item_stride) const;
  [[nodiscard]] Access usual_place(int cut) const;
  [[nodiscard]] std::optional<Pass> pass(const Cut& from, const Cut& to, const Access& load, const Access& store) const;

  algebra::Program program_;
  std::optional<Dim> counted_;
  bool in_place_;
  Access input_;
  std::vector<Cut> cuts_;
};

}  // namespace loomfft::plan
