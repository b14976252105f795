// The dialect of HLSL. It has functions for users' shaders, and no kernels.
#include "print/dialect.hpp"

namespace loomfft::print {

constinit const Dialect hlsl{
    .name = "hlsl",
    .for_fp64_words =
        "#ifndef LOOM_WORDS\n#define LOOM_WORDS\n"
        "uint2 loom_words(double x) {\n  uint low, high;\n  asuint(x, low, high);\n"
        "  return uint2(low, high);\n}\n#endif\n",
    .types = {"void", "bool", "", "", "", "", "int", "uint", "int", "int64_t", "uint64_t", "float", "double", "float2",
              "double2"},
    .literal_suffixes = {"", "", "", "", "", "", "", "u", "", "ll", "ull", "f", "L"},
    .has_wide_indices = false,
    .fma = {"mad", "fma"},
    .round = {"round", "round"},
    .word_of_f32 = "asuint({a})",
    .words_of_f64 = {"loom_words({a}).x", "loom_words({a}).y"},
    .f32_of_word = "asfloat({a})",
    .f64_of_words = "asdouble({a}, {b})",
    .shuffle = "WaveReadLaneAt({a}, WaveGetLaneIndex() / {subgroup}u * {subgroup}u + (uint)({lane}))",
    .barrier = "GroupMemoryBarrierWithGroupSync()",
    .own_array = {.parameter = "inout {type} {name}[{size}]"},
    .result = {.parameter = "out {type} {name}"},
    .callers_shared = {.global = "groupshared {type} {name}[{size}];\n"},
    .fixed_array = "static const {type} {name}[{size}] = {{{values}}};\n",
    .copies_fixed_arrays = true,
};

}  // namespace loomfft::print
