// What differs between the C-family kernel languages. Patterns are fmt format strings with named fields.
#pragma once

#include <array>
#include <string_view>

#include "ir/kernel.hpp"

namespace loomfft::print {

using Pattern = std::string_view;
using ByType = std::array<std::string_view, ir::type_count>;

// What one argument adds to the source. Each part may use {type}, {name}, {const}, {coherent}, {number} among the
// arguments, {bytes} of an element, {size} in elements, and {offset} in bytes within shared memory.
struct Declaration {
  Pattern global{};     // lines before the signature
  Pattern parameter{};  // in the signature
  Pattern prologue{};   // lines at the start of the body
};

// Loads and stores of an {element} in device memory, with one kind of caching.
struct Access {
  Pattern load = "{element}";
  Pattern store = "{element} = {value}";
  std::string_view needs{};  // at the start of the text
};

// What lets work groups wait for one another; empty where they cannot. A counter is an {element} in device memory.
struct Chaining {
  std::string_view needs{};
  Pattern signal{};  // a statement
  Pattern await{};   // likewise: {least}
  std::string_view barrier{};
};

struct Dialect {
  std::string_view name;

  // What the text starts with: always for a kernel, and the rest where it is needed.
  std::string_view kernel_start{};
  std::string_view start{};
  std::string_view for_fp64{};
  std::string_view for_int64{};
  std::string_view for_narrow{};
  std::string_view for_shuffles{};
  std::string_view for_fp64_words{};
  std::string_view for_fp16{};
  std::string_view for_bf16{};
  std::array<std::string_view, 2> for_functions{};  // quotients, square roots and rounding, in fp32 and in fp64

  ByType types;  // empty where it has none
  ByType literal_suffixes;
  bool has_wide_indices = true;
  Pattern cast = "({type})({value})";
  Pattern make_pair = "{type}({a}, {b})";
  std::array<std::string_view, 2> fma{"fma", "fma"};  // in fp32 and in fp64
  std::array<std::string_view, 2> quotient{};         // likewise; empty where `/` will do
  std::array<std::string_view, 2> square_root{"sqrt", "sqrt"};
  std::array<std::string_view, 2> round{"rint", "rint"};
  Pattern word_of_f32;  // {a}
  std::array<Pattern, 2> words_of_f64{};
  Pattern f32_of_word;
  Pattern f64_of_words{};              // {a}, {b}
  std::array<Pattern, 2> from_fp16{};  // {a}; for its low bits and its high ones
  Pattern to_fp16{};                   // {a}, {b}
  Pattern to_bf16{};
  // Qualifies a variable, where no option keeps the compiler from rearranging the arithmetic that leads to it.
  std::string_view as_written{};
  Pattern shuffle;  // {a}, {lane}, {subgroup}
  std::string_view barrier;

  // Kernels.
  Pattern signature{};  // {name}, {threads}, {groups}, {parameters}, and how many {buffers}
  std::string_view separator = ", ";
  Pattern pinned_subgroup{};  // before the signature of a kernel that shuffles: {subgroup}
  std::string_view read_only = "const ";
  bool read_only_moves_loads = false;  // then a buffer that keeps its loads in place goes without it
  Declaration buffer{};
  Declaration origin{};
  Declaration scalar{};
  std::string_view shared_memory{};  // what a body with shared buffers starts with
  Declaration shared{};
  // Of a buffer in device memory: {name}, {index}; or the index as {base} and a constant {displacement} of {bytes}.
  Pattern element = "{name}[{index}]";
  Access streamed{};
  Access coherent{};
  Pattern draw{};                       // {element}
  std::array<Pattern, 2> accumulate{};  // {element}, {value}; in fp32 and in fp64, where there are such atomics
  std::string_view for_accumulating{};  // at the start of the text
  Chaining chaining{};
  std::string_view coherent_buffer{};  // qualifies all global buffers, where one has coherent accesses
  // Lines that every thread passes before it touches device memory. With them, a kernel may be started while the one
  // before it still runs.
  std::string_view awaits_earlier_kernels{};
  std::string_view thread{};
  std::string_view thread_by_subgroup{};  // if that differs, for kernels that shuffle
  std::string_view group{};

  // Functions.
  std::string_view function{};  // before the result's type
  bool has_overloading = true;
  Declaration own_array{};
  Declaration result{};
  Pattern result_element = "{name}";
  Declaration callers_shared{};
  Pattern fixed_array{};             // {type}, {name}, {size}, {values}
  bool copies_fixed_arrays = false;  // whenever one is indexed, in some compilers: so each should be short
  std::int64_t most_fixed_bytes = INT64_MAX;
  Pattern fixed_pair = "{type}({a}, {b})";

  [[nodiscard]] std::string_view type(ir::Type which) const { return types[static_cast<std::size_t>(which)]; }
};

// A kernel's arguments are its buffers and its scalars. Where a buffer is bound whole, its origin says at which of its
// elements the kernel's index 0 lies.
//
// Pointers, then the scalars. Shared memory is sized at launch.
extern const Dialect cuda;
extern const Dialect hip;
// The buffers, then their origins, then the scalars; both as 64 bits.
extern const Dialect opencl;
// The buffers at indices from 0. At the next index, if there are any, their origins and then the scalars, as 64 bits.
extern const Dialect metal;
// Storage buffers at bindings from 0 of set 0. Push constants hold their origins and then the scalars, as 32 bits.
// Every index is 32 bits wide, so each bound range must have fewer than 2^31 elements.
extern const Dialect glsl;
// Push constants hold the buffers' addresses and then the scalars, each aligned to its own size.
extern const Dialect glsl_with_addresses;
// For functions only.
extern const Dialect hlsl;

}  // namespace loomfft::print
