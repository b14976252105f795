// The dialect of the Metal Shading Language.
#include "print/dialect.hpp"

namespace loomfft::print {

// Without a bound on its threads, the compiler takes registers freely and says afterwards how many threads are left.
constinit const Dialect metal{
    .name = "metal",
    .start = "#include <metal_stdlib>\n",
    .types = {"void", "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "long", "ulong", "float", "",
              "float2", "", "uint2"},
    .literal_suffixes = {"", "", "", "", "", "", "", "u", "L", "L", "UL", "f"},
    .fma = {"metal::fma"},
    .square_root = {"metal::sqrt"},
    .round = {"metal::rint"},
    .word_of_f32 = "as_type<uint>({a})",
    .f32_of_word = "as_type<float>({a})",
    .from_fp16 = {"(float)as_type<half>((ushort)({a}))", "(float)as_type<half>((ushort)(({a}) >> 16))"},
    .to_fp16 = "((uint)as_type<ushort>((half)({a})) | (uint)as_type<ushort>((half)({b})) << 16)",
    .shuffle = "metal::simd_shuffle({a}, (ushort)({lane}))",
    .barrier = "metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup)",
    .signature =
        "[[max_total_threads_per_threadgroup({threads})]]\n"
        "kernel void {name}({parameters},\n    constant long* arguments [[buffer({buffers})]],\n"
        "    uint thread_index [[thread_position_in_threadgroup]],\n"
        "    uint group_index [[threadgroup_position_in_grid]])",
    .separator = ",\n    ",
    .buffer = {.parameter = "device {const}{type}* {name}_buffer [[buffer({number})]]"},
    .origin = {.prologue = "  device {const}{type}* const {name} = {name}_buffer + arguments[{number}];\n"},
    .scalar = {.prologue = "  const {type} {name} = ({type})arguments[{number}];\n"},
    .shared = {.prologue = "  threadgroup {type} {name}[{size}];\n"},
    .draw = "metal::atomic_fetch_add_explicit((device metal::atomic_int*)&{element}, 1, metal::memory_order_relaxed)",
    .thread = "(int)thread_index",
    .group = "(int)group_index",
    .function = "static inline ",
    .own_array = {.parameter = "thread {type}* {name}"},
    .result = {.parameter = "thread {type}& {name}"},
    .callers_shared = {.parameter = "threadgroup {type}* {name}"},
    .fixed_array = "constant {type} {name}[{size}] = {{{values}}};\n",
};

}  // namespace loomfft::print
