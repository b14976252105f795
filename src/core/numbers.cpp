#include "core/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace loomfft {
namespace {

// Depth-first search for factorings, ranked by the sum of their factors, which is least when they are equal.
class FactoringSearch {
 public:
  FactoringSearch(std::int64_t n, std::int64_t largest, int wanted) : wanted_(wanted) {
    const std::vector<std::int64_t> primes = prime_factors(n);
    for (const std::int64_t d : divisors(n)) {
      if (d > 1 && (d <= largest || std::ranges::binary_search(primes, d))) usable_.push_back(d);
    }
  }

  void extend(std::int64_t rest, int count, std::int64_t sum) {
    if (count == 0) {
      if (rest == 1) best_.emplace(sum, factors_);
      if (std::ssize(best_) > wanted_) best_.erase(std::prev(best_.end()));
      return;
    }
    const double mean = std::pow(static_cast<double>(rest), 1.0 / count);
    for (auto d = std::ranges::lower_bound(usable_, static_cast<std::int64_t>(mean)); d != usable_.end(); ++d) {
      if (*d > rest || (!factors_.empty() && *d > factors_.back())) return;
      if (rest % *d != 0) continue;
      const std::int64_t left = rest / *d;
      const double least = count > 1 ? (count - 1) * std::pow(static_cast<double>(left), 1.0 / (count - 1)) : 0;
      if (std::ssize(best_) == wanted_ && *d > mean && sum + *d + least >= best_.rbegin()->first) return;
      factors_.push_back(*d);
      extend(left, count - 1, sum + *d);
      factors_.pop_back();
    }
  }

  [[nodiscard]] std::vector<std::vector<std::int64_t>> results() const {
    std::vector<std::vector<std::int64_t>> ways;
    for (const auto& [sum, factors] : best_) ways.push_back(factors);
    return ways;
  }

 private:
  int wanted_;
  std::vector<std::int64_t> usable_;
  std::vector<std::int64_t> factors_;
  std::multimap<std::int64_t, std::vector<std::int64_t>> best_;
};

}  // namespace

std::vector<std::int64_t> prime_factors(std::int64_t n) {
  std::vector<std::int64_t> primes;
  for (std::int64_t p = 2; p * p <= n; p += p == 2 ? 1 : 2) {
    for (; n % p == 0; n /= p) primes.push_back(p);
  }
  if (n > 1) primes.push_back(n);
  return primes;
}

std::vector<std::int64_t> divisors(std::int64_t n) {
  std::vector<std::int64_t> result{1};
  std::int64_t previous = 0;
  std::size_t newest = 0;  // where the multiples of the latest prime power start
  for (const std::int64_t p : prime_factors(n)) {
    const std::size_t end = result.size();
    for (std::size_t i = p == previous ? newest : 0; i < end; ++i) result.push_back(result[i] * p);
    previous = p;
    newest = end;
  }
  std::ranges::sort(result);
  return result;
}

std::vector<std::int64_t> smooth_numbers(std::int64_t low, std::int64_t high, int largest_prime) {
  std::vector<std::int64_t> result{1};
  for (int p = 2; p <= largest_prime; ++p) {
    if (smallest_factor(p) != p) continue;
    for (std::size_t i = 0; i < result.size(); ++i) {
      if (result[i] <= high / p) result.push_back(result[i] * p);
    }
  }
  std::erase_if(result, [&](std::int64_t n) { return n < low || n > high; });
  std::ranges::sort(result);
  return result;
}

std::vector<std::vector<std::int64_t>> even_factorings(std::int64_t n, int count, std::int64_t largest, int wanted) {
  FactoringSearch search(n, largest, wanted);
  search.extend(n, count, 0);
  return search.results();
}

}  // namespace loomfft
