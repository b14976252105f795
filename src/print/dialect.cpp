#include "print/dialect.hpp"

namespace loomfft::print {
namespace {

// Run-time compilers have no headers for 16-bit floats. Several kernels may share a file, hence the guards.
constexpr std::string_view cuda_fp16 = R"(#ifndef LOOM_FP16
#define LOOM_FP16
__device__ __forceinline__ float loom_low_fp16(unsigned bits) {
  float x;
  asm("{ .reg .b16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, l; }" : "=f"(x) : "r"(bits));
  return x;
}
__device__ __forceinline__ float loom_high_fp16(unsigned bits) {
  float x;
  asm("{ .reg .b16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, h; }" : "=f"(x) : "r"(bits));
  return x;
}
__device__ __forceinline__ unsigned loom_to_fp16(float low, float high) {
  unsigned bits;
#if __CUDA_ARCH__ >= 800
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(bits) : "f"(low), "f"(high));
#else
  asm("{ .reg .b16 l, h; cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h}; }"
      : "=r"(bits) : "f"(low), "f"(high));
#endif
  return bits;
}
#endif
)";

constexpr std::string_view cuda_bf16 = R"(#ifndef LOOM_BF16
#define LOOM_BF16
__device__ __forceinline__ unsigned loom_to_bf16(float low, float high) {
  unsigned bits;
  asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(bits) : "f"(low), "f"(high));
  return bits;
}
#endif
)";

// These are within two units of the last place over the whole range. The correctly rounded ones call a subroutine.
constexpr std::string_view cuda_functions = R"(#ifndef LOOM_DIVIDE
#define LOOM_DIVIDE
__device__ __forceinline__ float loom_divide(float a, float b) {
  float x;
  asm("div.full.f32 %0, %1, %2;" : "=f"(x) : "f"(a), "f"(b));
  return x;
}
__device__ __forceinline__ float loom_sqrt(float a) {
  float x;
  asm("sqrt.approx.f32 %0, %1;" : "=f"(x) : "f"(a));
  return x;
}
#endif
)";

constexpr std::string_view cuda_counters = R"(#ifndef LOOM_COUNTERS
#define LOOM_COUNTERS
__device__ __forceinline__ void loom_signal(int* counter) {
  asm volatile("red.release.gpu.global.add.s32 [%0], 1;" : : "l"(counter) : "memory");
}
__device__ __forceinline__ void loom_await(const int* counter, int least) {
  int seen;
  do asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  while (seen < least);
}
#endif
)";

// The next kernel may start once all of this one's work groups have come here. It then waits here for this one's end.
constexpr std::string_view cuda_dependent_launch = R"(#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
)";

// An acquire empties caches, so the loop goes without.
constexpr std::string_view hip_counters = R"(#ifndef LOOM_COUNTERS
#define LOOM_COUNTERS
static __device__ inline void loom_signal(int* counter) {
  __hip_atomic_fetch_add(counter, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}
static __device__ inline void loom_await(int* counter, int least) {
  while (__hip_atomic_load(counter, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) < least) __builtin_amdgcn_s_sleep(1);
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
}
#endif
)";

// The built-in functions take the compiler's own vectors, and HIP's pairs are classes.
constexpr std::string_view hip_streaming = R"(#ifndef LOOM_STREAMING
#define LOOM_STREAMING
template <class T> struct loom_native { typedef T type; };
template <> struct loom_native<float2> { typedef float type __attribute__((vector_size(8))); };
template <> struct loom_native<double2> { typedef double type __attribute__((vector_size(16))); };
template <> struct loom_native<uint2> { typedef unsigned type __attribute__((vector_size(8))); };
template <class T> static __device__ inline T loom_load_streamed(const T* at) {
  typedef typename loom_native<T>::type native;
  const native loaded = __builtin_nontemporal_load((const native*)at);
  T value;
  __builtin_memcpy(&value, &loaded, sizeof value);
  return value;
}
template <class T> static __device__ inline void loom_store_streamed(T* at, T value) {
  typedef typename loom_native<T>::type native;
  native stored;
  __builtin_memcpy(&stored, &value, sizeof stored);
  __builtin_nontemporal_store(stored, (native*)at);
}
#endif
)";

// Vulkan promises doubles only the accuracy of floats. Each of Newton's steps adds 21 bits to that. Mesa 22's
// software driver leaves large doubles as they are in roundEven, so a sum does the rounding.
constexpr std::string_view glsl_functions = R"(#ifndef LOOM_DIVIDE
#define LOOM_DIVIDE
double loom_if_finite(double x, double otherwise) {
  return (unpackDouble2x32(x).y & 0x7fffffffu) < 0x7ff00000u ? x : otherwise;
}
double loom_divide(double a, double b) {
  precise double first = a / b;
  precise double slope = 1.0lf / b;
  precise double x = fma(fma(-first, b, a), slope, first);
  x = fma(fma(-x, b, a), slope, x);
  return loom_if_finite(x, first);
}
double loom_sqrt(double a) {
  precise double first = sqrt(a);
  precise double slope = 0.5lf / first;
  precise double x = fma(fma(-first, first, a), slope, first);
  x = fma(fma(-x, x, a), slope, x);
  return loom_if_finite(x, first);
}
double loom_round(double a) {
  const double whole = 4503599627370496.0lf;
  precise double x = (abs(a) + whole) - whole;
  return abs(a) < whole ? (a < 0.0lf ? -x : x) : a;
}
#endif
)";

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

// Pointers are not __restrict__: input and output may be one array, and without it the compiler cannot hoist every
// table load to the top, which spills registers.
constexpr Dialect make_cuda() {
  return {
      .name = "cuda",
      .for_fp16 = cuda_fp16,
      .for_bf16 = cuda_bf16,
      .for_functions = {cuda_functions},
      .types = {"void", "bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned",
                "long long", "long long", "unsigned long long", "float", "double", "float2", "double2", "uint2"},
      .literal_suffixes = {"", "", "", "", "", "", "", "u", "LL", "LL", "ULL", "f"},
      .make_pair = "make_{type}({a}, {b})",
      .fma = {"fmaf", "fma"},
      .quotient = {"loom_divide"},
      .square_root = {"loom_sqrt", "sqrt"},
      .round = {"rintf", "rint"},
      .word_of_f32 = "__float_as_uint({a})",
      .words_of_f64 = {"(unsigned)__double2loint({a})", "(unsigned)__double2hiint({a})"},
      .f32_of_word = "__uint_as_float({a})",
      .f64_of_words = "__hiloint2double((int)({b}), (int)({a}))",
      .from_fp16 = {"loom_low_fp16({a})", "loom_high_fp16({a})"},
      .to_fp16 = "loom_to_fp16({a}, {b})",
      .to_bf16 = "loom_to_bf16({a}, {b})",
      .shuffle = "__shfl_sync(0xffffffffu, {a}, {lane}, {subgroup})",
      .barrier = "__syncthreads()",
      .signature = "extern \"C\" __global__ void __launch_bounds__({threads}, {groups})\n{name}({parameters})",
      .buffer = {.parameter = "{const}{type}* {name}"},
      .scalar = {.parameter = "{type} {name}"},
      .shared_memory = "  extern __shared__ __align__(16) char shared_memory[];\n",
      .shared = {.prologue = "  {type}* const {name} = ({type}*)(shared_memory + {offset});  // {size} elements\n"},
      .streamed = {"__ldcs(&{element})", "__stcs(&{element}, {value})"},
      .coherent = {"__ldcg(&{element})", "__stcg(&{element}, {value})"},
      .draw = "atomicAdd(&{element}, 1)",
      .accumulate = {"atomicAdd(&{element}, {value})", "atomicAdd(&{element}, {value})"},
      .chaining = {cuda_counters, "loom_signal(&{element})", "loom_await(&{element}, {least})", "__syncthreads()"},
      .awaits_earlier_kernels = cuda_dependent_launch,
      .thread = "(int)threadIdx.x",
      .group = "(int)blockIdx.x",
      .function = "static __device__ __forceinline__ ",
      .own_array = {.parameter = "{type} {name}[{size}]"},
      .result = {.parameter = "{type}& {name}"},
      .callers_shared = {.parameter = "{type}* {name}"},
      .fixed_array = "static __device__ const {type} {name}[{size}] = {{{values}}};\n",
      .fixed_pair = "{{{a}, {b}}}",
  };
}

// The second launch bound means something else here: wavefronts on each SIMD unit.
constexpr Dialect make_hip() {
  Dialect dialect = make_cuda();
  dialect.name = "hip";
  dialect.for_fp16 = dialect.for_bf16 = dialect.to_bf16 = "";
  dialect.for_functions = dialect.quotient = {};
  dialect.square_root = {"sqrtf", "sqrt"};
  dialect.from_fp16 = {"(float)__builtin_bit_cast(_Float16, (unsigned short)({a}))",
                       "(float)__builtin_bit_cast(_Float16, (unsigned short)(({a}) >> 16))"};
  dialect.to_fp16 =
      "((unsigned)__builtin_bit_cast(unsigned short, (_Float16)({a})) | "
      "(unsigned)__builtin_bit_cast(unsigned short, (_Float16)({b})) << 16)";
  dialect.shuffle = "__shfl({a}, {lane}, {subgroup})";
  dialect.signature = "extern \"C\" __global__ void __launch_bounds__({threads})\n{name}({parameters})";
  dialect.shared_memory = "  extern __shared__ __attribute__((aligned(16))) char shared_memory[];\n";
  dialect.streamed = {"loom_load_streamed(&{element})", "loom_store_streamed(&{element}, {value})", hip_streaming};
  dialect.coherent = {};  // the release and the acquire see to the caches
  dialect.awaits_earlier_kernels = "";
  dialect.chaining.needs = hip_counters;
  dialect.draw = "__hip_atomic_fetch_add(&{element}, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)";
  dialect.accumulate = {};  // unless a compiler may assume a kind of memory, it loops over compare-and-swap
  dialect.function = "static __device__ inline __attribute__((always_inline)) ";
  return dialect;
}

// A real subgroup may be a multiple of the assumed one, here and in OpenCL and HLSL. Vulkan does not say which lane an
// invocation's index falls in, so a kernel that shuffles numbers its threads by their lanes.
constexpr Dialect make_glsl() {
  return {
      .name = "glsl",
      .kernel_start = "#version 450\n",
      .for_int64 = "#extension GL_ARB_gpu_shader_int64 : require\n",
      .for_narrow =
          "#extension GL_EXT_shader_8bit_storage : require\n"
          "#extension GL_EXT_shader_16bit_storage : require\n",
      .for_shuffles = "#extension GL_KHR_shader_subgroup_shuffle : require\n",
      .for_functions = {"", glsl_functions},
      .types = {"void", "bool", "int8_t", "uint8_t", "int16_t", "uint16_t", "int", "uint", "int", "int64_t", "uint64_t",
                "float", "double", "vec2", "dvec2", "uvec2"},
      .literal_suffixes = {"", "", "", "", "", "", "", "u", "", "l", "ul", "f", "lf"},
      .has_wide_indices = false,
      .cast = "{type}({value})",
      .quotient = {"", "loom_divide"},
      .square_root = {"sqrt", "loom_sqrt"},
      .round = {"roundEven", "loom_round"},
      .word_of_f32 = "floatBitsToUint({a})",
      .words_of_f64 = {"unpackDouble2x32({a}).x", "unpackDouble2x32({a}).y"},
      .f32_of_word = "uintBitsToFloat({a})",
      .f64_of_words = "packDouble2x32(uvec2({a}, {b}))",
      .from_fp16 = {"unpackHalf2x16({a}).x", "unpackHalf2x16({a}).y"},
      .to_fp16 = "packHalf2x16(vec2({a}, {b}))",
      .as_written = "precise ",
      .shuffle = "subgroupShuffle({a}, gl_SubgroupInvocationID / {subgroup}u * {subgroup}u + uint({lane}))",
      .barrier = "barrier()",
      .signature =
          "layout(push_constant) uniform arguments {{\n  {parameters};\n}};\n"
          "layout(local_size_x = {threads}) in;\n\nvoid main()",
      .separator = ";\n  ",
      .read_only = "readonly ",
      .read_only_moves_loads = true,
      .buffer = {.global = "layout(set = 0, binding = {number}, std430) {const}{coherent}buffer {name}_block {{ {type} "
                           "{name}[]; }};\n"},
      .origin = {.parameter = "int {name}_origin"},
      .scalar = {.parameter = "int {name}_argument", .prologue = "  const {type} {name} = {type}({name}_argument);\n"},
      .shared = {.global = "shared {type} {name}[{size}];\n"},
      .element = "{name}[{name}_origin + {index}]",
      .draw = "atomicAdd({element}, 1)",
      .accumulate = {"atomicAdd({element}, {value})", "atomicAdd({element}, {value})"},
      .for_accumulating = "#extension GL_EXT_shader_atomic_float : require\n",
      .chaining = {"", "memoryBarrierBuffer(); atomicAdd({element}, 1)",
                   "while (atomicOr({element}, 0) < {least}) {{}} memoryBarrierBuffer()",
                   "memoryBarrierBuffer(); barrier()"},
      .coherent_buffer = "coherent ",
      .thread = "int(gl_LocalInvocationID.x)",
      .thread_by_subgroup = "int(gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID)",
      .group = "int(gl_WorkGroupID.x)",
      .own_array = {.parameter = "inout {type} {name}[{size}]"},
      .result = {.parameter = "out {type} {name}"},
      .callers_shared = {.global = "shared {type} {name}[{size}];\n"},
      .fixed_array = "const {type} {name}[{size}] = {{{values}}};\n",
      .copies_fixed_arrays = true,
  };
}

// SPIR-V's sums may wrap, so a driver can share one base among several addresses only if their constants come last.
constexpr Dialect make_glsl_with_addresses() {
  Dialect dialect = make_glsl();
  dialect.kernel_start =
      "#version 450\n#extension GL_ARB_gpu_shader_int64 : require\n#extension GL_EXT_buffer_reference : require\n";
  dialect.for_int64 = "";
  dialect.types[static_cast<std::size_t>(ir::Type::wide)] = "int64_t";
  dialect.literal_suffixes[static_cast<std::size_t>(ir::Type::wide)] = "l";
  dialect.has_wide_indices = true;
  dialect.buffer = {.global =
                        "layout(buffer_reference, std430, buffer_reference_align = {bytes}) {const}{coherent}buffer "
                        "{name}_at {{ {type} value; }};\n",
                    .parameter = "int64_t {name}"};
  dialect.origin = {};
  dialect.scalar = {.parameter = "{type} {name}"};
  dialect.element = "{name}_at(uint64_t({name} + int64_t({base}) * {bytes}l + {displacement}l * {bytes}l)).value";
  return dialect;
}

}  // namespace

constinit const Dialect cuda = make_cuda();
constinit const Dialect hip = make_hip();
constinit const Dialect glsl = make_glsl();
constinit const Dialect glsl_with_addresses = make_glsl_with_addresses();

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
