#include "support/ordering.hpp"

#include <algorithm>
#include <iterator>

namespace loomfft::test {

bool Past::has(std::int64_t group, int barriers) const {
  if (!entries_) return false;
  const auto later = std::ranges::upper_bound(*entries_, std::pair(group, barriers));
  return later != entries_->end() && later->first == group;
}

void Past::join(const Past& other) {
  if (!entries_) entries_ = other.entries_;
  if (!other.entries_ || other.entries_ == entries_) return;
  Entries all;
  std::ranges::merge(*entries_, *other.entries_, std::back_inserter(all));
  const auto dropped = std::unique(all.rbegin(), all.rend(), [](auto a, auto b) { return a.first == b.first; });
  entries_ = std::make_shared<const Entries>(dropped.base(), all.end());
}

const Past& Counter::acquired_at(std::int64_t least) {
  const auto [entry, is_new] = acquired_.try_emplace(least);
  for (std::int64_t i = 0; is_new && i < least - initial_; ++i) entry->second.join(releases_.at(i));
  return entry->second;
}

}  // namespace loomfft::test
