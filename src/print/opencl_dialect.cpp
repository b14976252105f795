// The dialect of OpenCL C.
#include "print/dialect.hpp"

namespace loomfft::print {
namespace {

// NVIDIA's OpenCL has no atomics that order other accesses beyond a work group, but takes PTX.
constexpr std::string_view opencl_counters = R"(#ifndef LOOM_COUNTERS
#define LOOM_COUNTERS
#ifdef cl_nv_pragma_unroll
static inline void loom_signal(__global int* counter) {
  __asm__ volatile("red.release.gpu.global.add.s32 [%0], 1;" : : "l"(counter) : "memory");
}
static inline void loom_await(__global int* counter, int least) {
  int seen;
  do __asm__ volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  while (seen < least);
}
#else
#define LOOM_ATOMIC(counter) ((__global atomic_int*)(counter))
#define loom_signal(counter) \
  atomic_fetch_add_explicit(LOOM_ATOMIC(counter), 1, memory_order_release, memory_scope_device)
#define loom_await(counter, least) \
  do {} while (atomic_load_explicit(LOOM_ATOMIC(counter), memory_order_acquire, memory_scope_device) < (least))
#endif
#endif
)";

// These need no extension.
constexpr std::string_view opencl_fp16 = R"(#ifndef LOOM_FP16
#define LOOM_FP16
static inline float loom_from_fp16(ushort bits) { return vload_half(0, (const __private half*)&bits); }
static inline uint loom_to_fp16(float x) {
  ushort bits;
  vstore_half_rte(x, 0, (__private half*)&bits);
  return bits;
}
#endif
)";

}  // namespace

constinit const Dialect opencl{
    .name = "opencl",
    .kernel_start = "#pragma OPENCL FP_CONTRACT OFF\n",
    .for_fp64 = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n",
    .for_shuffles =
        "#ifdef cl_khr_subgroup_shuffle\n#define LOOM_SHUFFLE sub_group_shuffle\n"
        "#else\n#define LOOM_SHUFFLE intel_sub_group_shuffle\n#endif\n",
    .for_fp16 = opencl_fp16,
    .types = {"void", "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "long", "ulong", "float",
              "double", "float2", "double2", "uint2"},
    .literal_suffixes = {"", "", "", "", "", "", "", "u", "L", "L", "UL", "f"},
    .make_pair = "({type})({a}, {b})",
    .word_of_f32 = "as_uint({a})",
    .words_of_f64 = {"(uint)as_ulong({a})", "(uint)(as_ulong({a}) >> 32)"},
    .f32_of_word = "as_float({a})",
    .f64_of_words = "as_double(upsample({b}, {a}))",
    .from_fp16 = {"loom_from_fp16((ushort)({a}))", "loom_from_fp16((ushort)(({a}) >> 16))"},
    .to_fp16 = "(loom_to_fp16({a}) | loom_to_fp16({b}) << 16)",
    .shuffle = "LOOM_SHUFFLE({a}, get_sub_group_local_id() / {subgroup}u * {subgroup}u + (uint)({lane}))",
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE)",
    .signature = "__kernel __attribute__((reqd_work_group_size({threads}, 1, 1)))\nvoid {name}({parameters})",
    .pinned_subgroup =
        "#ifdef cl_intel_required_subgroup_size\n__attribute__((intel_reqd_sub_group_size({subgroup})))\n#endif\n",
    .buffer = {.parameter = "__global {const}{type}* {name}_buffer"},
    .origin = {.parameter = "long {name}_origin",
               .prologue = "  __global {const}{type}* const {name} = {name}_buffer + {name}_origin;\n"},
    .scalar = {.parameter = "long {name}_argument", .prologue = "  const {type} {name} = ({type}){name}_argument;\n"},
    .shared = {.prologue = "  __local {type} {name}[{size}];\n"},
    // Given a plain sum, NVIDIA's compiler works out every address by itself, in 64 bits.
    .element = "(&{name}[{base}])[{displacement}]",
    .draw = "atomic_inc(&{element})",
    // Only NVIDIA's compiler is given these.
    .accumulate = {R"(__asm__ volatile("red.global.add.f32 [%0], %1;" : : "l"(&{element}), "f"({value}) : "memory"))",
                   R"(__asm__ volatile("red.global.add.f64 [%0], %1;" : : "l"(&{element}), "d"({value}) : "memory"))"},
    .chaining = {opencl_counters, "loom_signal(&{element})", "loom_await(&{element}, {least})",
                 "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
    .thread = "(int)get_local_id(0)",
    .thread_by_subgroup = "(int)(get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id())",
    .group = "(int)get_group_id(0)",
    // PoCL 3 sometimes miscompiles a barrier in a function that is left for it to inline.
    .function = "static inline __attribute__((always_inline)) ",
    .has_overloading = false,
    .own_array = {.parameter = "{type} {name}[{size}]"},
    .result = {.parameter = "{type}* {name}"},
    .result_element = "*{name}",
    .callers_shared = {.parameter = "__local {type}* {name}"},
    .fixed_array = "__constant {type} {name}[{size}] = {{{values}}};\n",
    .most_fixed_bytes = 65536,
    .fixed_pair = "({type})({a}, {b})",
};

}  // namespace loomfft::print
