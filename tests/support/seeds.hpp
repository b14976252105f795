// Runs a property for many seeds, and shrinks what fails.
#pragma once

#include <functional>
#include <string>

#include "check/random.hpp"

namespace loomfft::test {

// Says what is wrong with the case that it draws, or nothing. All its choices come from the dice.
using Property = std::function<std::string(check::Dice&)>;

struct Outcome {
  check::Dice::Rolls rolls;
  std::string failure;
};

Outcome outcome_of(const Property& property, std::uint64_t seed, check::Dice::Rolls first_rolls = {});

// A like failure from fewer or lower rolls. It works on the rolls and not on the problem, so whatever it tries is as
// valid as any other draw. It stops after half a minute.
Outcome shrink(const Property& property, Outcome failed);

// How many seeds a property takes.
struct Seeds {
  Seeds(int usual) : Seeds(usual, 20 * usual) {}
  Seeds(int usual, int in_long_tests);
  int count;
};

// Expects no failure from any of the seeds, and shrinks the first.
// LOOMFFT_SEED=N or FIRST-LAST takes those seeds instead, and LOOMFFT_ROLLS repeats a shrunk failure.
void for_seeds(Seeds seeds, const Property& property);

}  // namespace loomfft::test
