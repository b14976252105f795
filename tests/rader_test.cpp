// Rader's algorithm: for every small prime, and where the planner takes it.
#include <gmock/gmock.h>

#include "algebra/rader.hpp"
#include "core/numbers.hpp"
#include "runtime/registry.hpp"
#include "support/devices.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

using Numbers = std::vector<std::int64_t>;

TEST(Rader, EverySmallPrimeMatchesWithAndWithoutPaddingInBothDirections) {
  const loom::Device device = pretend_gpu(small_limits(32768));
  for (std::int64_t prime = 5; prime < 128; ++prime) {
    if (prime_factors(prime).size() > 1) continue;
    const Numbers exact = prime_factors(prime - 1);
    const Numbers padded{8, ceil_div(algebra::shortest_rader_padding(prime), 8) + 1};
    for (const Numbers& radices : {exact, padded}) {
      for (const bool is_staged : {false, true}) {
        loom::Problem problem = batched(5, {prime}, loom::Precision::fp64);
        problem.direction = is_staged ? loom::Direction::inverse : loom::Direction::forward;
        const plan::Tiling tiling{{{prime}}, {3}, is_staged, is_staged, 16, 1, {}, {{prime, radices}}};
        force(device, problem, {{{}, {{prime}}}, {1}, {tiling}});
        EXPECT_EQ(failure_of(device, problem), "");
      }
    }
  }
}

TEST(Rader, IsPlannedWhereThePrimeFollowsASmoothNumber) {
  for (const char* target : {"sm_90", "apple"}) {
    for (const auto& [length, prime] : {std::pair(1201, 1201), {3529, 3529}, {7 * 421, 421}, {6 * 281, 281}}) {
      const plan::Plan plan =
          plan::make_plan(inner(batched(10000, {length})), runtime::nominal_gpu(target)->info().limits);
      ASSERT_EQ(plan.passes.size(), 1) << explain(plan);
      EXPECT_TRUE(plan.choices.tilings.front().rader.contains(prime)) << target << ": " << explain(plan);
    }
  }
}

}  // namespace
}  // namespace loomfft::test
