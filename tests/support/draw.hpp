// Draws problems, devices and planner's choices from a seed.
#pragma once

#include <string>
#include <vector>

#include "check/random.hpp"
#include "check/trial.hpp"
#include "exec/compiled_convolution.hpp"
#include "plan/planner.hpp"
#include "support/seeds.hpp"

namespace loomfft::test {

// The lowest roll gives false, so that shrinking turns what is rare off.
inline bool one_in(check::Dice& dice, int n) { return dice.between(1, n) == n; }

template <class T>
T pick(check::Dice& dice, const std::vector<T>& from) {
  return from[dice.between(0, std::ssize(from) - 1)];
}

// Any rank, kinds, precision, storages, layouts, strides, placement, scaling and batch count, with or without windows
// and expressions, with at most about `most_elements`. A fifth are plain complex problems in fp32 or fp64.
check::Trial draw_trial(check::Dice& dice, std::int64_t most_elements, bool has_fp64 = true);

// The same for convolutions, with any mode, form of filter, conjugation, broadcasting and sums.
check::Trial draw_convolution(check::Dice& dice, std::int64_t most_elements, bool has_fp64 = true);

// What the two have in common.
loom::Precision draw_precision(check::Dice& dice, bool may_be_twofold, bool has_fp64);
loom::Storage draw_storage(check::Dice& dice, loom::Precision precision, Side side, bool has_fp64);
check::Shape draw_strides(check::Dice& dice, const check::Shape& shape);

Limits draw_gpu_limits(check::Dice& dice);
// Limits that a real GPU with these can also meet.
Limits draw_lower_limits(check::Dice& dice, Limits limits);

// Any algorithm for the length whose Dfts are at most `longest`, with no prime above `largest_prime`, but for those
// up to `longest_rader`.
algebra::Method draw_method(check::Dice& dice, std::int64_t length, std::int64_t longest, int largest_prime,
                            std::int64_t longest_rader = 0);

// Methods, cuts and tilings that are legal, however slow.
plan::Choices draw_choices(check::Dice& dice, const Problem& problem, const Limits& device);
exec::CompiledConvolution::Forced draw_convolution_choices(check::Dice& dice, const Convolution& convolution,
                                                           const Limits& limits);

// Draws choices for a trial, or the trial too, and runs it as failure_of does.
std::string failure_with_drawn_choices(check::Dice& dice, const loom::Device& device, const check::Trial& trial);
std::string failure_with_drawn_choices(check::Dice& dice, const loom::Device& device, std::int64_t most_elements);

// The most elements of a problem whose plan is the planner's, and of one whose plan is drawn. Zero draws no plans.
struct Sizes {
  std::int64_t planned;
  std::int64_t forced = 0;
};

// The differential tester: any transform or convolution, by any algorithm, against the reference.
std::string failure_of_drawn(check::Dice& dice, const loom::Device& device, Sizes sizes);

}  // namespace loomfft::test
