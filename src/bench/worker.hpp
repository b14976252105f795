// A station in a process of its own.
#pragma once

#include <string>
#include <vector>

#include "bench/agenda.hpp"
#include "bench/child.hpp"

namespace loomfft::bench {

// Its process has failed or ended.
struct Lost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A request returns at once, and has one answer. Station says what they do. Answers throw Lost.
class Worker : public Child {
 public:
  // Its first answer is its heading. With an empty folder, plans are cached only in memory.
  Worker(const std::string& device, const Options& options, const std::string& cache_folder);

  // This comes before the others, and has no answer. The heading's size takes the place of the worker's own choice.
  void open(const Results& heading) const;

  void prepare(std::size_t task, const std::string& peers_excuse = {}) const;  // answered without cases

  // Each case comes in an answer of its own, before the one without cases.
  void time(bool warms_up) const;

  // Answered with the task's cases, with loomfft's `plan_seconds` alone. Nothing else is compiled before.
  void plan(std::size_t task) const;

  [[nodiscard]] Results answer() const;
};

}  // namespace loomfft::bench
