// Compiles HIP source with hiprtc, which is loaded on first use. It needs no GPU.
#pragma once

#include <string_view>

#include "runtime/streams/compiler.hpp"

namespace loomfft::runtime::hip {

// The width of the wavefronts that `compile` makes code for: 32 from gfx1000 on, and 64 before.
int wavefront_of(std::string_view architecture);

// `architecture` is a name such as "gfx90a:sramecc+:xnack-". A runtime may not load code from a later major version of
// ROCm than its own, so the first call picks the newest hiprtc up to `runtime_major`; failing that, the one inside
// `runtime_library`, where early versions of ROCm 5 have it. LOOMFFT_HIPRTC may name the library instead.
streams::Binary compile(const std::string& source, const std::string& architecture, int runtime_major,
                        const std::string& runtime_library);

// The one that `compile` uses. Throws if there is none.
const streams::Compiler& compiler(int runtime_major, const std::string& runtime_library);
// Tells it from other versions, mostly without loading it.
const std::string& compiler_identity(int runtime_major, const std::string& runtime_library);

}  // namespace loomfft::runtime::hip
