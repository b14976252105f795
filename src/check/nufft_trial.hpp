// Holds a non-uniform transform and its adjoint to direct sums and to each other, and to the promise that other memory
// stays as it was.
#pragma once

#include "check/trial.hpp"

namespace loomfft::check {

// Sets the trial's points, and returns the largest error of any vector in either direction. Throws what else is wrong.
double nufft_error(const loom::Device& device, loom::Nufft& nufft, const Trial& trial);

Footprint footprint_of(const NufftCase& item);

}  // namespace loomfft::check
