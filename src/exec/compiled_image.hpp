// All that took time when a plan was made, as plain data. It means something only to this very build of the library, on
// a device like the one that it came from.
#pragma once

#include <vector>

#include "plan/convolution.hpp"
#include "runtime/kernel_images.hpp"

namespace loomfft::exec {

struct PlanImage {
  Limits limits{};  // the device's, or lower ones that its driver asked for
  plan::Choices choices{};
  std::vector<runtime::KernelImage> kernels{};  // none on the CPU
  Blob tables{};                                // empty if they are to be computed again
};

struct ConvolutionImage {
  std::vector<plan::Padding> paddings{};
  // The round trip; and the filter's plan, if any, which leaves the bins in the order of that very round trip.
  std::vector<PlanImage> plans{};
};

}  // namespace loomfft::exec
