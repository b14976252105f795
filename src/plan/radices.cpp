#include "plan/radices.hpp"

#include <algorithm>
#include <numeric>

#include "algebra/rader.hpp"
#include "core/numbers.hpp"

namespace loomfft::plan {
namespace {

using Numbers = std::vector<std::int64_t>;

// Goes through the descending lists of radices whose product is p - 1, or just enough for padding.
class RaderSearch {
 public:
  RaderSearch(std::int64_t prime, std::int64_t longest, std::int64_t comfortable, std::int64_t most_elements)
      : prime_(prime), longest_(longest), comfortable_(comfortable), most_elements_(most_elements) {}

  std::vector<Numbers> run() && {
    constexpr std::size_t wanted = 4;
    constexpr double hopeless = 1.3;  // times the work of the best
    for (const bool is_padded : {false, true}) {
      const std::size_t before = found_.size();
      int lengths_tried = 0;
      for (int count = 2; lengths_tried < 2 && std::int64_t{1} << count <= 4 * prime_; ++count) {
        extend(is_padded ? algebra::shortest_rader_padding(prime_) : prime_ - 1, count, is_padded);
        lengths_tried += found_.size() > before ? 1 : 0;
      }
    }
    std::ranges::sort(found_);
    std::vector<Numbers> best;
    for (auto& [work, radices] : found_) {
      if (best.size() < wanted && work <= hopeless * found_.front().first) best.push_back(std::move(radices));
    }
    return best;
  }

 private:
  void extend(std::int64_t rest, int count, bool is_padded) {
    if (count == 0) {
      if (product(radices_) <= most_elements_) found_.emplace_back(rough_work(), radices_);
      return;
    }
    constexpr int spare_radices = 3;  // beyond the shortest last one, which may share a factor with the others
    const std::int64_t most =
        std::min(radices_.empty() ? longest_ : radices_.back(), count == 1 ? rest + spare_radices : rest);
    for (std::int64_t radix = most; radix >= 2 && power_reaches(radix, count, rest); --radix) {
      if (is_padded ? prime_factors(radix).back() > largest_padding_prime : rest % radix != 0) continue;
      radices_.push_back(radix);
      extend(ceil_div(rest, radix), count - 1, is_padded);
      radices_.pop_back();
    }
  }

  static bool power_reaches(std::int64_t radix, int count, std::int64_t least) {
    for (; count > 0; --count) least = ceil_div(least, radix);
    return least == 1;
  }

  // In instructions. It decides only what the cost model gets to see.
  [[nodiscard]] double rough_work() const {
    constexpr double per_exchange = 9;
    constexpr double per_twiddle = 7;
    double each = per_twiddle * static_cast<double>(radices_.size() - algebra::coprime_groups(radices_).size());
    for (const std::int64_t radix : radices_) {
      const auto excess = static_cast<double>(std::max<std::int64_t>(radix - comfortable_, 0));
      each += butterfly_arithmetic(static_cast<int>(radix)) / static_cast<double>(radix) + per_exchange +
              12 * excess / static_cast<double>(comfortable_);
    }
    return each * static_cast<double>(product(radices_));
  }

  static constexpr int largest_padding_prime = 13;

  std::int64_t prime_;
  std::int64_t longest_;
  std::int64_t comfortable_;
  std::int64_t most_elements_;
  Numbers radices_;
  std::vector<std::pair<double, Numbers>> found_;
};

}  // namespace

double butterfly_arithmetic(int n) {
  const int first = first_butterfly_factor(n);
  if (n == 2 || n == 4) return n * n;
  if (first == n) return (n - 1.0) * (n + 4.0);
  const int second = n / first;
  const double twiddles = std::gcd(first, second) == 1 ? 0 : (first - 1.0) * (second - 1.0) * (n % 2 == 0 ? 2.5 : 4);
  return second * butterfly_arithmetic(first) + first * butterfly_arithmetic(second) + twiddles;
}

std::vector<Numbers> rader_radices(std::int64_t prime, std::int64_t longest, std::int64_t comfortable,
                                   std::int64_t most_elements) {
  return RaderSearch(prime, longest, comfortable, most_elements).run();
}

}  // namespace loomfft::plan
