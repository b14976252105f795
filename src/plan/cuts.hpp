// Where a program may be cut into passes, and which of the caller's arrays could hold the tensor there.
#pragma once

#include <cstddef>
#include <vector>

#include "core/problem.hpp"
#include "plan/access.hpp"

namespace loomfft::plan {

// The output is a home wherever the tensor fits in its shape and loses no digits there, with every element already in
// the place that the final merges will give it. So is the input, if it may be written.
struct Cut {
  std::ptrdiff_t step;         // the first after it
  Dims dims;                   // the outermost first, as scratch holds them
  std::vector<Array> homes{};  // the better first
  int exponent = 0;            // fp16 holds the tensor times 2^exponent
};

// The first is the start, the last is the end, and there is one between every two Dfts.
std::vector<Cut> find_cuts(const Problem& problem, const algebra::Program& program);

// Where a lone pass stops if it cannot work in place. It has no home.
Cut cut_before_crops(const Cut& last, const algebra::Program& program);

}  // namespace loomfft::plan
