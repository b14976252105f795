// A convolution that is ready to run on one device, but for its filter.
#pragma once

#include <memory>
#include <optional>

#include "core/convolution.hpp"
#include "exec/compiled_plan.hpp"
#include "plan/convolution.hpp"

namespace loomfft::exec {

struct ConvolutionImage;

// It never changes, so that equal convolutions can share it. Each keeps its own spectrum.
class CompiledConvolution {
 public:
  // The convolution must be valid. `forced` is a round trip from plan::round_trip_for, and the planner's choices for
  // it.
  struct Forced {
    Problem problem;
    plan::Choices choices;
  };
  CompiledConvolution(const std::shared_ptr<runtime::Device>& device, const Convolution& convolution,
                      const std::optional<Forced>& forced = std::nullopt);
  // These are as a CompiledPlan's.
  CompiledConvolution(const ConvolutionImage& image, const std::shared_ptr<runtime::Device>& device,
                      const Convolution& convolution);
  [[nodiscard]] ConvolutionImage image(std::int64_t most_table_bytes) const;

  // Its launches take the spectrum as one more extra array, the last.
  [[nodiscard]] const CompiledPlan& round_trip() const { return round_trip_; }
  // From the caller's filter to that spectrum; null if there is none.
  [[nodiscard]] const CompiledPlan* filter() const { return filter_ ? &*filter_ : nullptr; }
  [[nodiscard]] std::int64_t spectrum_bytes() const;

  Origin origin;

 private:
  CompiledPlan round_trip_;
  std::optional<CompiledPlan> filter_;
};

}  // namespace loomfft::exec
