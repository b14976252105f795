// Plans, checks and times a case that is more than a transform.
#pragma once

#include "bench/benchmark.hpp"
#include "bench/fused_specimen.hpp"
#include "bench/libraries.hpp"
#include "bench/rig.hpp"

namespace loomfft::bench {

class FusedCase {
 public:
  // Makes the plans and the reference, on all cores. It keeps a reference to `item`.
  FusedCase(const loom::Device& device, const Libraries& libraries, Case& item);

  // Fills in the item's timings, and releases what it held.
  void measure(Rig& rig);

 private:
  struct Prepared {
    std::optional<FusedSpecimen> specimen;
    std::vector<Ways> ways;  // by library
    Runners plain;           // of a window
  };

  std::shared_ptr<runtime::Device> device_;
  Case& item_;
  Prepared prepared_;
};

}  // namespace loomfft::bench
