// A non-uniform transform on one device, with the points that it has now.
#pragma once

#include "nufft/pipeline.hpp"
#include "nufft/survey.hpp"

namespace loomfft::nufft {

// One coordinate of all points, as the caller gives it.
struct GivenAxis {
  exec::Operand operand{};
  std::int64_t stride = 1;
};
struct GivenPoints {
  std::int64_t count = 0;
  std::array<GivenAxis, most_axes> axes{};
};

// All that a launch uses. A recording that keeps it keeps those points.
struct Prepared {
  std::shared_ptr<const Pipeline> pipeline;
  std::array<Sorted, 2> sorted;
};

class Transform {
 public:
  // The problem must be valid.
  Transform(Workshop workshop, const Problem& problem);

  // If it refuses them, the earlier points stay.
  void set_points(const GivenPoints& points, const GivenPoints& targets, void* queue);

  // Checks every argument before it starts anything. Any number of threads may, but not beside set_points.
  void launch(const exec::Launch& launch, bool is_adjoint) const;
  [[nodiscard]] std::int64_t scratch_bytes(std::optional<std::int64_t> vectors) const;

  [[nodiscard]] const Problem& problem() const { return problem_; }
  // Throws if there are no points yet.
  [[nodiscard]] const std::shared_ptr<Prepared>& prepared() const;
  // Null until a method is chosen.
  [[nodiscard]] const Pipeline* pipeline() const { return pipeline_.get(); }
  [[nodiscard]] const Prepared* points() const { return prepared_.get(); }

  // Has the last word on each method that is chosen from now on.
  std::function<void(Method&)> amend;

 private:
  [[nodiscard]] Coordinates checked(const GivenPoints& given, int side, void* queue) const;
  [[nodiscard]] std::int64_t checked_vectors(std::optional<std::int64_t> wanted) const;
  std::shared_ptr<const Pipeline> pipeline_for(const Outline& outline);

  Workshop workshop_;
  Problem problem_;
  runtime::DeviceInfo device_;  // with the limits that the driver has been found to keep to
  Surveyor surveyor_;
  std::shared_ptr<const Pipeline> pipeline_;
  Outline chosen_for_;
  std::shared_ptr<Prepared> prepared_;
};

}  // namespace loomfft::nufft
