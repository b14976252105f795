#include "core/lattice.hpp"

#include <algorithm>
#include <numeric>

#include "core/numbers.hpp"

namespace loomfft {

void Lattice::add(std::int64_t stride, std::int64_t low, std::int64_t high) {
  if (stride == 0 || (low == 0 && high == 0)) return;
  const Term term = stride > 0 ? Term{stride, low, high} : Term{-stride, -high, -low};
  int place = 0;
  while (place < count_ && terms_[place].stride > term.stride) ++place;
  if (place < count_ && terms_[place].stride == term.stride) {
    terms_[place].low += term.low;
    terms_[place].high += term.high;
    return;
  }
  for (int i = count_++; i > place; --i) terms_[i] = terms_[i - 1];
  terms_[place] = term;
}

Answer Lattice::reaches(std::int64_t target) const {
  int budget = 1 << 18;
  return search(0, target, budget);
}

Answer Lattice::search(int first, std::int64_t target, int& budget) const {
  if (first == count_) return target == 0 ? Answer::yes : Answer::no;
  std::int64_t rest_low = 0;
  std::int64_t rest_high = 0;
  std::int64_t rest_step = 0;
  for (int i = first + 1; i < count_; ++i) {
    rest_low += terms_[i].stride * terms_[i].low;
    rest_high += terms_[i].stride * terms_[i].high;
    rest_step = std::gcd(rest_step, terms_[i].stride);
  }
  const Term& term = terms_[first];
  const std::int64_t step = std::gcd(term.stride, rest_step);

  // The larger strides make only multiples of their common divisor, and the smaller ones must bridge the rest.
  std::int64_t low = rest_low;
  std::int64_t high = rest_high;
  std::int64_t common = term.stride;
  for (int i = first + 1;; ++i) {
    if (floor_div(target - low, common) * common < target - high) return Answer::no;
    if (i == count_) break;
    low -= terms_[i].stride * terms_[i].low;
    high -= terms_[i].stride * terms_[i].high;
    common = std::gcd(common, terms_[i].stride);
  }

  // The other terms make multiples of rest_step, so once one x fits that, only every (rest_step / step)-th does.
  std::int64_t x = std::max(term.low, -floor_div(rest_high - target, term.stride));
  while (x <= std::min(term.high, floor_div(target - rest_low, term.stride))) {
    if (--budget < 0) return Answer::too_hard;
    const std::int64_t rest = target - x * term.stride;
    if (rest_step != 0 && rest % rest_step != 0) {
      ++x;
      continue;
    }
    if (const Answer answer = search(first + 1, rest, budget); answer != Answer::no) return answer;
    x += std::max<std::int64_t>(rest_step / step, 1);
  }
  return Answer::no;
}

}  // namespace loomfft
