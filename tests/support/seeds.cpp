#include "support/seeds.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <atomic>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "check/host.hpp"
#include "support/devices.hpp"

namespace loomfft::test {
namespace {

using Rolls = check::Dice::Rolls;

// A feature that is off takes no rolls, and a short axis takes a low one.
bool is_simpler(const Rolls& a, const Rolls& b) { return a.size() != b.size() ? a.size() < b.size() : a < b; }

Rolls without(Rolls rolls, std::size_t first, std::size_t count) {
  const auto place = [&](std::size_t i) {
    return rolls.begin() + static_cast<std::ptrdiff_t>(std::min(i, rolls.size()));
  };
  rolls.erase(place(first), place(first + count));
  return rolls;
}

class Shrinker {
 public:
  Shrinker(const Property& property, Outcome failed) : property_(property), best_(std::move(failed)) {}

  Outcome run() {
    for (Rolls before; before != best_.rolls;) {
      before = best_.rolls;
      for (std::size_t i = 0; i < best_.rolls.size(); ++i) {
        if (best_.rolls[i] > 0 && !change(i, 0)) lower(i);
        for (std::size_t count = 1; count <= longest_cut; ++count) attempt(without(best_.rolls, i, count));
      }
    }
    return best_;
  }

 private:
  static constexpr std::size_t longest_cut = 5;
  static constexpr std::size_t telling_characters = 12;  // such as "the error is"

  static constexpr std::uint64_t redraws = 8;

  bool attempt(const Rolls& rolls, std::uint64_t seed = 0) {
    if (std::chrono::steady_clock::now() > deadline_) return false;
    Outcome outcome = outcome_of(property_, seed, rolls);
    if (!outcome.failure.starts_with(best_.failure.substr(0, telling_characters))) return false;
    if (!is_simpler(outcome.rolls, best_.rolls)) return false;
    best_ = std::move(outcome);
    return true;
  }

  // What the old value drew next may have to go with it, so that the later rolls keep their meaning. If they cannot,
  // others may do.
  bool change(std::size_t i, std::uint64_t value) {
    Rolls rolls = best_.rolls;
    rolls[i] = value;
    for (std::size_t count = 0; count <= 3 * longest_cut && i + count < rolls.size(); ++count) {
      if (attempt(without(rolls, i + 1, count))) return true;
    }
    for (std::uint64_t seed = 1; seed <= redraws; ++seed) {
      if (attempt(without(rolls, i + 1, rolls.size()), seed)) return true;
    }
    return false;
  }

  void lower(std::size_t i) {
    for (std::uint64_t step = std::bit_floor(best_.rolls[i]); step > 0; step /= 2) {
      if (i >= best_.rolls.size() || best_.rolls[i] <= step) continue;
      Rolls rolls = best_.rolls;
      rolls[i] -= step;
      step == 1 ? change(i, rolls[i]) : attempt(rolls);
    }
  }

  const Property& property_;
  Outcome best_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + std::chrono::seconds(30);
};

// The first, and how many.
std::pair<std::int64_t, std::int64_t> seeds_for(int count) {
  const char* named = std::getenv("LOOMFFT_SEED");
  if (named == nullptr) return {0, count};
  const std::string text = named;
  const std::int64_t first = std::stoll(text);
  return {first, std::stoll(text.substr(text.find('-') + 1)) - first + 1};
}

}  // namespace

Outcome outcome_of(const Property& property, std::uint64_t seed, Rolls first_rolls) {
  Outcome outcome{std::move(first_rolls)};
  check::Dice dice(seed, &outcome.rolls);
  try {
    outcome.failure = property(dice);
  } catch (const std::exception& error) {
    outcome.failure = fmt::format("it threw: {}", error.what());
  }
  outcome.rolls.resize(dice.count());
  return outcome;
}

Outcome shrink(const Property& property, Outcome failed) { return Shrinker(property, std::move(failed)).run(); }

Seeds::Seeds(int usual, int in_long_tests) : count(long_tests() ? in_long_tests : usual) {}

void for_seeds(Seeds seeds, const Property& property) {
  if (const char* rolls = std::getenv("LOOMFFT_ROLLS")) {
    std::istringstream text(rolls);
    EXPECT_EQ(outcome_of(property, 0, {std::istream_iterator<std::uint64_t>(text), {}}).failure, "");
    return;
  }
  constexpr int enough_failures = 8;
  std::atomic<int> failures = 0;
  const auto range = seeds_for(seeds.count);
  check::parallel_for(range.second, [&](std::int64_t i) {
    if (failures >= enough_failures) return;
    SCOPED_TRACE(fmt::format("LOOMFFT_SEED={}", range.first + i));
    const Outcome outcome = outcome_of(property, range.first + i);
    if (outcome.failure.empty()) return;
    ADD_FAILURE() << outcome.failure;
    if (failures++ > 0) return;
    const Outcome least = shrink(property, outcome);
    ADD_FAILURE() << fmt::format("shrunk to LOOMFFT_ROLLS='{}':\n{}", fmt::join(least.rolls, " "), least.failure);
  });
}

}  // namespace loomfft::test
