// A collective over a buffer that is ready to run on one device.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "core/collective.hpp"
#include "exec/operand.hpp"

namespace loomfft::exec {

struct CollectiveLaunch {
  std::uint64_t count = 0;
  Operand input{};
  Operand output{};
  Operand flags{};
  Operand kept_count{};
  Operand scratch{};
  runtime::Submission submission{};
};

class Collective {
 public:
  // The problem must be valid.
  Collective(std::shared_ptr<runtime::Device> device, const CollectiveProblem& problem, runtime::Compile compile = {});

  [[nodiscard]] std::int64_t scratch_bytes(std::uint64_t count) const;

  // Checks every argument before it starts anything.
  void launch(const CollectiveLaunch& launch) const;

 private:
  // One that is not used ends at 0.
  struct Arrays {
    std::int64_t count;
    runtime::Reach input;
    runtime::Reach output;
    runtime::Reach flags;
    runtime::Reach kept_count;
    runtime::Reach scratch;
  };

  // The kernels for the elements, or for the totals of their tiles and of those totals' tiles.
  struct Level {
    std::int64_t tile = 0;
    std::shared_ptr<const runtime::Kernel> totals{};
    std::shared_ptr<const runtime::Kernel> finish{};  // the scan or the compaction
  };

  // Returns the limits to try again with, if the driver cannot run some kernel as it is.
  std::optional<Limits> prepare(const runtime::Gpu& gpu, const runtime::Compile& compile, const Limits& limits);
  [[nodiscard]] Arrays check(const CollectiveLaunch& launch) const;
  void run_on_cpu(const Arrays& arrays) const;
  void run(runtime::Commands& commands, const Level& level, const Arrays& arrays) const;
  void sweep(runtime::Commands& commands, const runtime::Kernel& kernel, std::int64_t tiles, std::int64_t count,
             std::initializer_list<runtime::Reach> buffers) const;

  std::shared_ptr<runtime::Device> device_;  // outlives the kernels
  CollectiveProblem problem_;
  bool is_on_gpu_ = false;
  std::int64_t max_count_;
  Element total_;  // of a tile, in scratch
  Level elements_;
  Level totals_;
};

}  // namespace loomfft::exec
