// A method that is ready to run on one device: its gridders and its uniform transforms, in both directions.
#pragma once

#include "nufft/gridder.hpp"
#include "nufft/method.hpp"

namespace loomfft::nufft {

// It never changes.
class Pipeline {
 public:
  // Throws Unsuited.
  Pipeline(const Workshop& workshop, const Problem& problem, const Method& method, const Limits& limits);

  [[nodiscard]] const Method& method() const { return method_; }
  // Of the points, or with 1 of the targets.
  [[nodiscard]] const Gridder& gridder(int side) const { return *gridders_[side]; }

  // The caller's arrays: the points' values, and the modes, the grid or the targets' values.
  struct Ends {
    runtime::Address at_points;
    runtime::Address other;
    bool starts_at_points;
  };
  [[nodiscard]] std::int64_t other_bytes(const std::array<Sorted, 2>& sorted) const;  // of one vector
  [[nodiscard]] std::int64_t scratch_bytes(const std::array<Sorted, 2>& sorted, std::int64_t vectors) const;
  void run(runtime::Commands& commands, const std::array<Sorted, 2>& sorted, Ends ends, runtime::Address scratch,
           std::int64_t vectors) const;

  [[nodiscard]] std::string explain() const;

 private:
  // Where things lie in scratch.
  struct Offsets {
    std::int64_t fine_grids;
    std::int64_t rest;
  };
  [[nodiscard]] Offsets offsets_of(std::int64_t vectors) const;
  [[nodiscard]] const Gridding& fine() const { return method_.targets ? *method_.targets : method_.points; }
  void plan_transforms(const Workshop& workshop);
  void transform(runtime::Commands& commands, bool to_modes, runtime::Address modes, const Vectors& grids) const;

  std::shared_ptr<runtime::Device> device_;
  Problem problem_;
  Method method_;
  Extents modes_;  // of the uniform transforms
  std::array<std::unique_ptr<const Gridder>, 2> gridders_;
  std::shared_ptr<const exec::CompiledPlan> to_modes_;
  std::shared_ptr<const exec::CompiledPlan> to_grid_;
  runtime::Memory corrections_;  // of each axis's modes in turn
};

}  // namespace loomfft::nufft
