// The dialects of GLSL for Vulkan: with descriptors, and with buffer addresses.
#include "print/dialect.hpp"

namespace loomfft::print {
namespace {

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

constinit const Dialect glsl = make_glsl();
constinit const Dialect glsl_with_addresses = make_glsl_with_addresses();

}  // namespace loomfft::print
