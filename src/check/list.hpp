// What the self-test's lists are built with.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "check/definitions.hpp"
#include "check/random.hpp"
#include "check/trial.hpp"

namespace loomfft::check {

inline bool is_prime(std::int64_t n) {
  for (std::int64_t d = 2; d * d <= n; ++d) {
    if (n % d == 0) return false;
  }
  return n > 1;
}

inline bool is_rough_composite(std::int64_t n) { return !is_prime(n) && !is_smooth(n); }

struct Kind {
  const char* name;
  loom::AxisKind axis;
  loom::Direction direction = loom::Direction::forward;
};

// The inverse of a cosine or sine kind is another of them.
inline constexpr std::array<Kind, 11> all_kinds{{{"c2c", loom::AxisKind::dft},
                                                 {"r2c", loom::AxisKind::real_dft},
                                                 {"c2r", loom::AxisKind::real_dft, loom::Direction::inverse},
                                                 {"dct1", loom::AxisKind::dct1},
                                                 {"dct2", loom::AxisKind::dct2},
                                                 {"dct3", loom::AxisKind::dct3},
                                                 {"dct4", loom::AxisKind::dct4},
                                                 {"dst1", loom::AxisKind::dst1},
                                                 {"dst2", loom::AxisKind::dst2},
                                                 {"dst3", loom::AxisKind::dst3},
                                                 {"dst4", loom::AxisKind::dst4}}};

// Short lines come in larger batches, which fill several work groups and average the error over enough elements.
inline loom::Problem lines_of(std::int64_t length, const Kind& kind = all_kinds[0]) {
  return batched_kinds(length > 100'000 ? 1 : 3 + 2000 / length, {length}, {kind.axis}, kind.direction);
}

class List {
 public:
  explicit List(std::uint64_t seed) : dice_(seed) {}
  Dice& dice() { return dice_; }

  void add_one(const std::string& group, const loom::Problem& problem, std::optional<std::int64_t> batch_count = {}) {
    trials_.push_back({group, problem, batch_count, dice_.bits() >> 32});
  }
  void add_one(const std::string& group, Trial trial) {
    trial.group = group;
    trial.seed = dice_.bits() >> 32;
    trials_.push_back(std::move(trial));
  }
  // In fp32 and in fp64.
  void add(const std::string& group, loom::Problem problem, std::optional<std::int64_t> batch_count = {}) {
    for (const loom::Precision precision : {loom::Precision::fp32, loom::Precision::fp64}) {
      problem.precision = precision;
      add_one(group, problem, batch_count);
    }
  }
  void add(const std::string& group, loom::ConvolutionProblem problem) {
    for (const loom::Precision precision : {loom::Precision::fp32, loom::Precision::fp64}) {
      problem.precision = precision;
      add_one(group, trial_of(problem));
    }
  }
  void add_lines(const std::string& group, const Shape& lengths) {
    for (const std::int64_t length : lengths) add(group, lines_of(length));
  }

  // The nearest length of a kind, at or below a random one in [low, high].
  std::int64_t draw(std::int64_t low, std::int64_t high, bool (*is_wanted)(std::int64_t)) {
    std::int64_t length = dice_.between(low, high);
    while (!is_wanted(length)) --length;
    return length;
  }

  std::vector<Trial> take() { return std::move(trials_); }

 private:
  Dice dice_;
  std::vector<Trial> trials_;
};

// Windows, expressions and convolutions.
void add_quick_fusions(List& list);
void add_broad_fusions(List& list);

void add_quick_nuffts(List& list);
void add_broad_nuffts(List& list);

}  // namespace loomfft::check
