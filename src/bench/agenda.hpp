// The cases of a run, the order in which to take them, and the outcomes so far.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "bench/benchmark.hpp"

namespace loomfft::bench {

// Transforms that share a specimen, or one fused job.
using Task = std::vector<Case>;

// Equal arguments give equal tasks, so processes can name them by number.
class Agenda {
 public:
  // `heading` has no cases. Throws if there is nothing to time, or if the earlier results are of another setting.
  Agenda(Results heading, const Options& options);

  [[nodiscard]] const Results& heading() const { return heading_; }
  [[nodiscard]] const std::vector<Task>& tasks() const { return tasks_; }

  // Marks an even sample of about so many transforms.
  void plan_alone(std::size_t count);

  // Takes the outcome of one of the tasks' cases.
  void record(const Case& item);

  // Counts of the tasks' cases.
  [[nodiscard]] std::size_t finished() const { return finished_; }
  [[nodiscard]] std::size_t total() const { return total_; }

  // The cases that have an outcome, in the order of the suites.
  [[nodiscard]] Results results() const;

  // The numbers of the tasks that are not begun. With a time limit their order is random, so that any start is a fair
  // sample. Without one, the largest come first.
  std::deque<std::size_t> waiting;

 private:
  Case& slot_for(const Case& item);

  Results heading_;
  std::vector<Case> cases_;                    // without timings until they are recorded
  std::map<std::string, std::size_t> places_;  // in that list
  std::vector<Task> tasks_;
  std::size_t finished_ = 0;
  std::size_t total_ = 0;
};

// The case with one failure for all libraries.
Case failed(Case item, const Results& heading, const std::string& failure);

}  // namespace loomfft::bench
