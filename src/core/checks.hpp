// The rules that transforms and convolutions have in common, and those that hold before their expressions are parsed.
// Each throws if it is broken, and otherwise allocates nothing.
#pragma once

#include "core/footprint.hpp"
#include "core/problem.hpp"

namespace loomfft {

// The extents, kinds and windows.
void check_axes(const Problem& problem);

// The one form of all valid windows that put the same elements in the same places.
Window normalised(Window window, std::int64_t whole_extent);

// Whether a transform's result is complex, before any store expression.
bool result_is_complex(const Problem& problem);

// The output's layout suits the store expression's value, or else the result. `why` says why that is complex.
void check_output_layout(const Problem& problem, bool result_is_complex, const char* why);

void check_storages(const Problem& problem);
void check_factor(double factor, const char* name, Precision precision);

// `array` is what the names of its strides start with, such as "input".
void check_span(const Strided& strided, const char* array);
void check_distinct(const Strided& strided, const char* array, const char* other_remedy = "");

}  // namespace loomfft
