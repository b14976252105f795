#include "algebra/rader.hpp"

#include <algorithm>
#include <numeric>

#include "algebra/recipes.hpp"
#include "core/error.hpp"
#include "core/numbers.hpp"

namespace loomfft::algebra {

std::vector<std::vector<std::int64_t>> coprime_groups(const std::vector<std::int64_t>& radices) {
  std::vector<std::vector<std::int64_t>> groups;
  for (std::vector<std::int64_t> rest = radices; !rest.empty();) {
    std::int64_t length = rest.front();
    for (std::size_t turn = 0; turn < rest.size(); ++turn) {
      for (const std::int64_t radix : rest) length = std::gcd(length, radix) > 1 ? std::lcm(length, radix) : length;
    }
    const auto end =
        std::stable_partition(rest.begin(), rest.end(), [&](std::int64_t radix) { return length % radix == 0; });
    groups.emplace_back(rest.begin(), end);
    rest.erase(rest.begin(), end);
  }
  return groups;
}

// Any order of the elements is as cheap as another here, so coprime groups need no twiddles between them (Good and
// Thomas). With n the length, and n_i a group's: q is the sum of q_i n / n_i, and bin k is at k_i = k mod n_i.
Rader rader(const Dft& dft, const std::vector<std::int64_t>& radices, Extents& extents, std::vector<Step>& steps) {
  const std::int64_t prime = extents[dft.dim];
  const std::int64_t length = product(radices);
  ensure(length == prime - 1 || length >= shortest_rader_padding(prime), "radices make up Rader's correlation");
  Rader result{dft.dim, {}, {}};
  Form bin;
  std::vector<Step> forth;
  for (const std::vector<std::int64_t>& group : coprime_groups(radices)) {
    const Dims digits = new_dims(extents, group);
    const std::int64_t others = length / product(group);
    std::int64_t unit = others;  // 1 modulo this group's length, and 0 modulo the others'
    while (unit % product(group) != 1) unit += others;
    result.digits.insert(result.digits.end(), digits.begin(), digits.end());
    result.exponent = result.exponent + others * Form::of_digits(digits, extents);
    bin = bin + unit * Form::of_digits(reversed(digits), extents);
    cooley_tukey(digits, extents, dft.inverse, false, forth);
  }
  steps.insert(steps.end(), forth.begin(), forth.end());
  steps.emplace_back(Lookup{{Table::Kind::rader_spectrum, prime, length}, bin, dft.inverse});
  steps.insert(steps.end(), forth.rbegin(), forth.rend());
  return result;
}

std::vector<std::int64_t> generator_powers(std::int64_t prime) {
  for (std::int64_t generator = 2;; ++generator) {
    std::vector<std::int64_t> powers{1};
    for (std::int64_t power = generator; power != 1; power = power * generator % prime) powers.push_back(power);
    if (std::ssize(powers) == prime - 1) return powers;
  }
}

}  // namespace loomfft::algebra
