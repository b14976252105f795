#include "plan/methods.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "algebra/real_recipes.hpp"
#include "core/numbers.hpp"
#include "plan/tiler.hpp"

namespace loomfft::plan {
namespace {

using algebra::Factor;
using algebra::Method;
using Numbers = std::vector<std::int64_t>;

// Above this prime, a direct butterfly may lose to Bluestein's algorithm.
constexpr int largest_cheap_prime = 23;
// Shorter lengths gain nothing from being split between passes.
constexpr int longest_unsplit = 32;

class Proposer {
 public:
  Proposer(const Limits& limits, Precision precision)
      : is_vector_loop_(limits.worker == TileWorker::vector_loop),
        capacity_(tile_capacity(limits, precision)),
        rader_capacity_(rader_capacity(limits, precision)),
        largest_prime_(static_cast<int>(std::min(longest_butterfly(limits, precision), capacity_))),
        longest_unsplit_(std::max(longest_unsplit, limits.longest_unshared)) {}

  std::vector<Method> propose(std::int64_t length, Company company) && {
    is_vector_loop_ ? add_for_vectors(length, company) : add_for_groups(length, company.has_neighbours);
    return std::move(methods_);
  }

 private:
  void add_for_groups(std::int64_t length, bool has_neighbours) {
    Numbers large = prime_factors(length);
    const bool is_cheap = large.back() <= std::min(largest_cheap_prime, largest_prime_);
    std::erase_if(large, [&](std::int64_t prime) { return prime <= largest_prime_; });
    const std::int64_t smooth = length / product(large);

    if (large.empty()) {
      for (const Numbers& factors : splits(length, 3)) add_both_ways(plain(factors));
      if (has_neighbours) add_uneven_splits(length);
    }
    if (!is_cheap) {
      for (const Numbers& padded : paddings(length, 6)) add_both_ways({{length, padded}});
    }
    if (!large.empty() && large.front() < length) add_large_primes_alone(large, smooth);
    if (!large.empty() && large.back() <= rader_capacity_) add_rader(length, large.back());
  }

  // Fewer than for work groups, since nothing is compiled and the search is most of the time to plan. Rader's algorithm
  // beats Bluestein's wherever it fits, if there are transforms to fill a vector. Otherwise a split must provide them.
  void add_for_vectors(std::int64_t length, Company company) {
    const std::int64_t lines = company.lines;
    constexpr std::int64_t enough_lines = 8;
    const std::int64_t longest_cached = company.has_neighbours ? 1024 : 2048;
    Numbers large = prime_factors(length);
    const std::int64_t prime = large.back();
    std::erase_if(
        large, [&](std::int64_t factor) { return factor <= std::max<std::int64_t>(rader_capacity_, largest_prime_); });
    if (large.empty()) {
      if (lines >= enough_lines && length <= std::min(longest_cached, rader_capacity_)) return add(plain({length}));
      for (const Numbers& factors : splits(length, 2)) add_both_ways(plain(factors));
      if (prime <= largest_prime_ || lines * (length / prime) >= enough_lines) return;
    }
    for (const std::int64_t padded : padded_lengths(length, 1, {4})) {
      const std::vector<Numbers> ways = splits(padded, 1);
      for (const Numbers& factors : std::span(ways).subspan(padded <= capacity_ && ways.size() > 1 ? 1 : 0)) {
        add({{length, factors}});
      }
    }
    if (!large.empty() && large.front() < length) add_large_primes_alone(large, length / product(large));
  }

  static Method plain(const Numbers& factors) {
    Method method;
    for (const std::int64_t factor : factors) method.push_back({factor});
    return method;
  }

  void add(const Method& method) {
    if (std::ranges::find(methods_, method) == methods_.end()) methods_.push_back(method);
  }

  void add_both_ways(Method method) {
    add(method);
    std::ranges::reverse(method);
    for (Factor& factor : method) std::ranges::reverse(factor.padded);
    add(method);
  }

  // Even splits of a smooth length into as few tiles' worth as possible, and into one more.
  [[nodiscard]] std::vector<Numbers> splits(std::int64_t length, int wanted) const {
    int count = 1;
    std::vector<Numbers> ways;
    while ((ways = even_factorings(length, count, capacity_, wanted)).empty()) ++count;
    if (length > longest_unsplit_) {
      for (Numbers& way : even_factorings(length, count + 1, capacity_, wanted)) ways.push_back(std::move(way));
    }
    return ways;
  }

  void add_uneven_splits(std::int64_t length) {
    if (length <= longest_unsplit_ || length > capacity_) return;
    const Numbers all = divisors(length);
    const std::size_t step = 1 + all.size() / 16;
    for (std::size_t i = 1; i + 1 < all.size(); i += step) add(plain({all[i], length / all[i]}));
  }

  // Promising lengths for Bluestein's convolution, the most promising first.
  [[nodiscard]] Numbers padded_lengths(std::int64_t length, std::size_t wanted,
                                       std::initializer_list<int> fractions) const {
    const std::int64_t least = algebra::shortest_padding(length);
    const std::int64_t power_of_two = power_of_two_from(least);
    Numbers lengths = smooth_numbers(least, power_of_two, std::min(least <= capacity_ ? 13 : 7, largest_prime_));
    std::vector<std::pair<double, std::int64_t>> ranked;
    for (const std::int64_t padded : lengths) ranked.emplace_back(rough_work(padded), padded);
    std::ranges::sort(ranked);
    lengths.clear();
    for (std::size_t i = 0; i < std::min(wanted, ranked.size()); ++i) lengths.push_back(ranked[i].second);
    // Powers of two have the cheapest butterflies and no bank conflicts, so try those with one other radix as well.
    for (const int parts : fractions) {
      const std::int64_t padded = round_up(least, std::max<std::int64_t>(power_of_two / parts, 1));
      if (prime_factors(padded).back() <= std::min(largest_cheap_prime, largest_prime_)) lengths.push_back(padded);
    }
    return lengths;
  }

  // Their factors.
  [[nodiscard]] std::vector<Numbers> paddings(std::int64_t length, std::size_t wanted) const {
    std::vector<Numbers> result;
    for (const std::int64_t padded : padded_lengths(length, wanted, {1, 4, 8, 16, 32})) {
      // A convolution that fits in a tile needs no scratch, and is never split.
      for (Numbers& way : padded <= capacity_ ? std::vector<Numbers>{{padded}} : splits(padded, 1)) {
        if (std::ranges::find(result, way) == result.end()) result.push_back(std::move(way));
      }
    }
    return result;
  }

  // The tiler gives large primes Rader's algorithm. A correlation that needs padding takes twice the room, so there are
  // splits for both cases.
  void add_rader(std::int64_t length, std::int64_t prime) {
    for (const std::int64_t room : {rader_capacity_, rader_capacity_ * 4 / 9}) {
      if (prime > room) return;
      std::vector<Numbers> ways;
      for (int count = 1; ways.empty(); ++count) ways = even_factorings(length, count, room, 2);
      for (const Numbers& factors : ways) add_both_ways(plain(factors));
    }
  }

  // Four-step, with Bluestein's algorithm for each large prime by itself.
  void add_large_primes_alone(const Numbers& large, std::int64_t smooth) {
    std::vector<std::vector<Numbers>> options;
    for (const std::int64_t prime : large) options.push_back(paddings(prime, 2));
    for (std::size_t option = 0; option < options.back().size(); ++option) {
      Method method = smooth > 1 ? plain(splits(smooth, 1).front()) : Method();
      for (std::size_t i = 0; i < large.size(); ++i) {
        method.push_back({large[i], options[i][std::min(option, options[i].size() - 1)]});
      }
      add_both_ways(method);
    }
  }

  bool is_vector_loop_;
  std::int64_t capacity_;
  std::int64_t rader_capacity_;
  int largest_prime_;
  int longest_unsplit_;  // the parts of a split would have too many digits to be shuffled
  std::vector<Method> methods_;
};

// Up to this length a real transform may gain more from staying in one phase than from pairing its reals up.
constexpr std::int64_t longest_unpaired = 64;

// Those of half the length, with the factor 2 at the end. After a first pass, the last factor takes it in.
std::vector<Method> paired_methods(std::int64_t length, std::int64_t lines, const Limits& limits, Precision precision) {
  std::vector<Method> methods = Proposer(limits, precision).propose(length / 2, {false, lines});
  for (Method& method : methods) {
    Factor& last = method.back();
    if (method.size() > 1 && last.padded.empty() && 2 * last.length <= tile_capacity(limits, precision)) {
      last.length *= 2;
    } else {
      method.push_back({2});
    }
  }
  return methods;
}

}  // namespace

double rough_work(std::int64_t length) {
  double per_element = 8;
  for (const std::int64_t prime : prime_factors(length)) per_element += std::log2(prime) * (prime == 2 ? 1 : 1.3);
  return per_element * static_cast<double>(length);
}

std::vector<Method> propose_methods(const Axis& axis, Company company, const Limits& limits, Precision precision) {
  const std::int64_t length = algebra::method_length(axis);
  if (length == 1) return {Method()};
  const bool can_pair = algebra::has_real_dft(axis) && length % 2 == 0 && length > 2;
  std::vector<Method> methods =
      can_pair ? paired_methods(length, company.lines, limits, precision) : std::vector<Method>();
  if (can_pair && length > longest_unpaired) return methods;
  company.has_neighbours = company.has_neighbours && axis.kind == AxisKind::dft;
  for (Method& method : Proposer(limits, precision).propose(length, company)) {
    methods.push_back(std::move(method));
  }
  return methods;
}

}  // namespace loomfft::plan
