// Random non-uniform transforms, and random ways to run them.
#pragma once

#include "check/random.hpp"
#include "check/trial.hpp"
#include "runtime/device.hpp"

namespace loomfft::test {

// About `size` modes and points, with a tolerance of at most so many digits.
check::Trial draw_nufft(check::Dice& dice, std::int64_t size, int digits, bool has_fp64 = true);

// Every kernel of a transform that is large in all ways, and of a small reproducible one of type 3.
std::vector<ir::Kernel> nufft_kernels(runtime::DeviceInfo device);

// As failure_of. On a GPU, half of the time the patches are drawn too.
std::string nufft_failure(check::Dice& dice, const loom::Device& device, const check::Trial& trial);

}  // namespace loomfft::test
