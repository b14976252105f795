// Accesses are the vertices of a bipartite graph, elements its edges, and banks their colours. By König's theorem as
// many colours suffice as a vertex has edges, and its proof is the algorithm.
#include "kernel/colouring.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/error.hpp"

namespace loomfft::kernel {
namespace {

class Colouring {
 public:
  Colouring(const std::vector<Accesses>& elements, const std::vector<Pinned>& pinned, int banks)
      : elements_(elements), banks_(banks), bank_of_(elements.size()), used_(banks) {
    std::int64_t accesses = 0;
    for (const auto& [first, second] : elements) accesses = std::max({accesses, first + 1, second + 1});
    for (const Pinned& one : pinned) accesses = std::max(accesses, one.access + 1);
    for (std::vector<std::int64_t>& side : users_) side.assign(accesses * banks, nobody);
    for (const auto& [access, slot] : pinned) users_[0][access * banks + slot % banks] = a_pinned_one;
  }

  std::vector<int> run() && {
    for (std::int64_t element = 0; element < std::ssize(elements_); ++element) add(element);
    return std::move(bank_of_);
  }

 private:
  static constexpr std::int64_t nobody = -1;
  static constexpr std::int64_t a_pinned_one = -2;

  // Who has this bank, in the access that the element is part of.
  std::int64_t& user(int side, std::int64_t element, int bank) {
    return users_[side][(side == 0 ? elements_[element].first : elements_[element].second) * banks_ + bank];
  }

  void give(std::int64_t element, int bank) {
    user(0, element, bank) = user(1, element, bank) = element;
    bank_of_[element] = bank;
    ++used_[bank];
  }

  // The least used of the banks that pass, or -1.
  template <class Test>
  int emptiest(const Test& passes) const {
    int best = -1;
    for (int bank = 0; bank < banks_; ++bank) {
      if (passes(bank) && (best < 0 || used_[bank] < used_[best])) best = bank;
    }
    return best;
  }

  void add(std::int64_t element) {
    const auto is_free = [&](int side, int bank) { return user(side, element, bank) == nobody; };
    const int common = emptiest([&](int bank) { return is_free(0, bank) && is_free(1, bank); });
    if (common >= 0) return give(element, common);

    // Swapping the two banks along the path that alternates between them frees the first on both sides.
    const std::array banks{emptiest([&](int bank) { return is_free(0, bank); }),
                           emptiest([&](int bank) { return is_free(1, bank); })};
    ensure(banks[0] >= 0 && banks[1] >= 0, "no access has more elements than there are banks");
    std::vector<std::int64_t> path;
    for (std::int64_t next = user(1, element, banks[0]); next >= 0;) {
      const int side = static_cast<int>(path.size() % 2);
      path.push_back(next);
      next = user(side, next, banks[1 - side]);
    }
    for (const std::int64_t other : path) {
      user(0, other, bank_of_[other]) = user(1, other, bank_of_[other]) = nobody;
      --used_[bank_of_[other]];
    }
    for (std::size_t i = 0; i < path.size(); ++i) give(path[i], banks[1 - i % 2]);
    give(element, banks[0]);
  }

  const std::vector<Accesses>& elements_;
  int banks_;
  std::array<std::vector<std::int64_t>, 2> users_;
  std::vector<int> bank_of_;
  std::vector<std::int64_t> used_;
};

}  // namespace

std::vector<std::int64_t> colour_slots(const std::vector<Accesses>& elements, const std::vector<Pinned>& pinned,
                                       int banks, std::int64_t slots) {
  ensure(std::ssize(elements) <= slots, "every element has a slot");
  const std::vector<int> bank_of = Colouring(elements, pinned, banks).run();
  std::vector<std::int64_t> taken(banks);
  const auto is_full = [&](int bank) { return bank + taken[bank] * banks >= slots; };
  std::vector<std::int64_t> result(elements.size(), -1);
  for (const bool may_conflict : {false, true}) {
    for (std::size_t i = 0; i < elements.size(); ++i) {
      if (result[i] >= 0) continue;
      int bank = bank_of[i];
      while (may_conflict && is_full(bank)) bank = (bank + 1) % banks;
      if (!is_full(bank)) result[i] = bank + taken[bank]++ * banks;
    }
  }
  return result;
}

}  // namespace loomfft::kernel
