// Where the command keeps plans and tuning.
#pragma once

#include "cli/commands.hpp"
#include "loomfft_planning.hpp"

namespace loomfft::cli {

// Unless the arguments or LOOMFFT_CACHE_DIR say otherwise, it has the user's cache folder. That is always spelled out.
loom::Planning planning_of(const CacheArguments& arguments);

}  // namespace loomfft::cli
