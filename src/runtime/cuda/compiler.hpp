// Compiles CUDA source with NVRTC, which is loaded on first use. It needs no GPU.
#pragma once

#include "runtime/streams/compiler.hpp"

namespace loomfft::runtime::cuda {

// The image is machine code; or PTX, for a GPU that is newer than the compiler. The log has the registers and spills.
using streams::Binary;

// `architecture` is 90 for sm_90. A driver cannot load code from a later major version of CUDA than its own, so the
// first call picks the newest NVRTC up to `driver_major`. LOOMFFT_NVRTC may name the library instead.
Binary compile(const std::string& source, int architecture, int driver_major);

// The one that `compile` uses. Throws if there is none.
const streams::Compiler& compiler(int driver_major);
// Tells it from other versions, mostly without loading it.
const std::string& compiler_identity(int driver_major);

}  // namespace loomfft::runtime::cuda
