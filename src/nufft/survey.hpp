// Looks at the caller's points before anything else does: whether they are finite, and how far they reach.
#pragma once

#include "nufft/gridder.hpp"
#include "nufft/method.hpp"

namespace loomfft::nufft {

// For one thread at a time.
class Surveyor {
 public:
  Surveyor(const Workshop& workshop, Precision precision);

  // Throws if a coordinate is not finite, and names the first. It runs after the work in `queue`, and waits.
  Cloud survey(const Coordinates& points, int rank, void* queue);

 private:
  struct Found;
  std::vector<Found> on_gpu(const Coordinates& points, int rank, void* queue);
  [[nodiscard]] std::vector<Found> on_cpu(const Coordinates& points, int rank) const;

  std::shared_ptr<runtime::Device> device_;  // outlives the kernel
  Precision precision_;
  Limits limits_;
  std::shared_ptr<const runtime::Kernel> kernel_;
  runtime::Memory findings_;
};

}  // namespace loomfft::nufft
