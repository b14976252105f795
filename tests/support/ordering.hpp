// What counters tell the work groups of one launch about one another's progress, for the interpreter.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace loomfft::test {

// For some work groups, up to which of their barriers their accesses lie in the past: a sparse vector clock.
class Past {
 public:
  Past() = default;
  Past(std::int64_t group, int barriers) : entries_(std::make_shared<const Entries>(Entries{{group, barriers}})) {}

  // Whether that holds for what the group did when it had passed so many barriers.
  [[nodiscard]] bool has(std::int64_t group, int barriers) const;
  void join(const Past& other);

 private:
  using Entries = std::vector<std::pair<std::int64_t, int>>;  // ascending
  std::shared_ptr<const Entries> entries_;
};

class Counter {
 public:
  explicit Counter(std::int64_t initial) : initial_(initial) {}

  void add(const Past& released) { releases_.push_back(released); }
  // What an await is sure of. It might have ended as soon as the counter got that far, so later signals do not count.
  const Past& acquired_at(std::int64_t least);

 private:
  std::int64_t initial_;
  std::vector<Past> releases_;
  std::map<std::int64_t, Past> acquired_;
};

}  // namespace loomfft::test
