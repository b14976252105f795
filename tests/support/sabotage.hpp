// Runs a scenario again and again, and fails another of its calls to a driver each time. It knows no API.
#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <climits>
#include <functional>
#include <mutex>
#include <set>

#include "support/devices.hpp"

namespace loomfft::test {

// As error_of, but for the library's inner exception too.
inline std::string inner_error_of(const std::function<void()>& work) {
  return error_of([&] {
    try {
      work();
    } catch (const Error& error) {
      throw loom::Error(static_cast<loom::StatusCode>(error.status()), error.what());
    }
  });
}

class Sabotage {
 public:
  using Names = std::set<std::string>;

  // What stands in for a function asks this. The library tries some calls again, so a function that has failed goes on
  // failing until the step ends, or `most` times.
  bool strikes(std::string_view function, int most = INT_MAX) {
    const std::lock_guard lock(mutex_);
    if (calls_left_ >= 0 && calls_left_-- == 0) {
      victim_ = function;
      failures_left_ = most;
    }
    return function == victim_ && failures_left_-- > 0;
  }

  // It also tells of the driver's objects as they come and go.
  void count_objects(int change) { objects_ += change; }

  // Returns the functions that were failed. The scenario must leave no object behind.
  Names at_each_call(const std::function<void()>& scenario) {
    Names victims;
    for (int call = 0; !::testing::Test::HasFailure(); ++call) {
      const int before = objects_;
      calls_left_ = call;
      victim_.clear();
      SCOPED_TRACE(fmt::format("failing call {}", call));
      scenario();
      calls_left_ = -1;
      failures_left_ = 0;
      EXPECT_EQ(objects_, before) << victim_;
      if (victim_.empty()) break;
      victims.insert(victim_);
    }
    return victims;
  }

  // A part of a scenario, for a driver that lacks memory. If that strikes here, the step must say so and then work when
  // it is repeated; but it may do without the `dispensable` functions.
  void step(const std::function<void()>& work, const Names& dispensable = {}) {
    const bool had_struck = has_struck();
    const std::string outcome = inner_error_of(work);
    if (had_struck || !has_struck()) {
      if (outcome != "no error") throw std::runtime_error(outcome);
      return;
    }
    failures_left_ = 0;
    if (outcome == "no error" && dispensable.contains(victim_)) return;
    EXPECT_THAT(outcome, ::testing::StartsWith("out_of_memory: ")) << victim_;
    work();
  }

  [[nodiscard]] bool has_struck() const { return !victim_.empty(); }

 private:
  std::mutex mutex_;  // a step may compile on several threads
  int calls_left_ = -1;
  int failures_left_ = 0;
  std::string victim_;
  std::atomic<int> objects_ = 0;
};

}  // namespace loomfft::test
