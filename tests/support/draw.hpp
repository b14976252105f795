// Draws problems, devices and planner's choices from a seed.
#pragma once

#include "check/random.hpp"
#include "check/trial.hpp"
#include "plan/planner.hpp"

namespace loomfft::test {

// Any rank, kinds, strides, placement, scaling and batch count, with at most about `most_elements`.
check::Trial draw_trial(check::Dice& dice, std::int64_t most_elements);

Limits draw_gpu_limits(check::Dice& dice);

// Any algorithm for the length whose Dfts are at most `longest`, with no prime above `largest_prime`.
algebra::Method draw_method(check::Dice& dice, std::int64_t length, std::int64_t longest, int largest_prime);

// Methods, cuts and tilings that are legal, however slow.
plan::Choices draw_choices(check::Dice& dice, const Problem& problem, const Limits& limits);

}  // namespace loomfft::test
