// Every algorithm and every route between stages, through each real compiler and driver.
#include <gmock/gmock.h>

#include <bit>

#include "api/handles.hpp"
#include "conformance/every_device.hpp"
#include "plan/tiler.hpp"
#include "support/draw.hpp"
#include "support/relimited.hpp"

namespace loomfft::test {
namespace {

using Algorithms = OnDevice;
INSTANTIATE_TEST_SUITE_P(Gpu, Algorithms, ::testing::ValuesIn(OnDevice::gpus), by_name);

TEST_P(Algorithms, DrawnProblemsMatchWithPlannedAndForcedChoices) {
  const Seeds seeds = compiles_slowly() ? Seeds(8, 320) : is_played() ? Seeds(18, 720) : Seeds(180);
  for_seeds(seeds, [&](check::Dice& dice) {
    if (one_in(dice, 3)) {
      const auto smaller = std::make_shared<Relimited>(device(), draw_lower_limits(dice, limits()));
      return failure_of_drawn(dice, as_device(smaller), is_played() ? Sizes{500, 200} : Sizes{20000, 1200});
    }
    // A handle of its own, so that threads do not clear one another's forced plans.
    const loom::Device own = as_device(api::device_behind(device().handle()));
    return failure_of_drawn(dice, own, is_played() ? Sizes{20000, 500} : Sizes{1 << 20, 3000});
  });
}

TEST_P(Algorithms, EachRouteMatchesInPlaceAndWithBluestein) {
  using enum plan::Route::Kind;
  const int subgroup = limits().subgroup;
  std::vector<plan::Route> routes{{sliced, 2}, {sliced, 4}};
  for (const int lanes : {3, 4}) {
    if (limits().has_shuffles && lanes <= subgroup) routes.push_back({shuffled, lanes});
  }
  for (const plan::Route& route : routes) {
    for (const algebra::Factor& factor : {algebra::Factor{35}, {17, {35}}}) {
      loom::Problem problem = batched(9, {factor.length}, factor.padded.empty() ? loom::Precision::fp32 : widest());
      problem.placement = loom::Placement::in_place;
      const bool is_shuffled = route.kind == shuffled;
      const plan::Tiling tiling{.radices = {{5, 7}},
                                .lines = {is_shuffled ? 2 * (subgroup / route.parts) : 4},
                                .threads = is_shuffled ? 2 * subgroup : 12,
                                .route = route};
      force(device(), problem, {{{}, {factor}}, {factor.padded.empty() ? 1 : 2}, {tiling}});
      EXPECT_EQ(failure_of(device(), problem), "");
      EXPECT_THAT(loom::Plan(device(), problem).explain(), ::testing::HasSubstr(is_shuffled ? "shuffled" : "slices"));
    }
  }
}

TEST_P(Algorithms, TheLargestTileMatches) {
  const std::int64_t capacity = plan::tile_capacity(limits(), Precision::fp32);
  const auto length = std::min<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(capacity)), 16384);
  const loom::Problem problem = batched(2, {length});
  force(device(), problem, {{{}, {{length}}}, {1}});
  EXPECT_EQ(failure_of(device(), problem), "");
}

}  // namespace
}  // namespace loomfft::test
