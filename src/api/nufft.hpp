// What lies behind the C interface's handle of a non-uniform transform.
#pragma once

#include "api/launches.hpp"
#include "loomfft_nufft.h"
#include "nufft/transform.hpp"

struct loom_nufft {  // NOLINT(readability-identifier-naming)
  std::shared_ptr<loomfft::api::OpenDevice> open;
  loomfft::nufft::Transform transform;
  loomfft::api::LazyText explanation{};
};
