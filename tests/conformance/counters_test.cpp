// Work groups that wait for one another, on every device that claims they can.
#include "api/handles.hpp"
#include "conformance/every_device.hpp"
#include "support/relay.hpp"

namespace loomfft::test {
namespace {

using Counters = OnDevice;

// On a real GPU there are more work groups than fit at once, and a slot's lines are still cached when it is refilled.
TEST_P(Counters, OrderWhatWorkGroupsPassOnInEveryTypeOfElement) {
  const auto gpu = std::dynamic_pointer_cast<runtime::Gpu>(api::device_behind(device().handle()));
  if (!limits().chains_groups) {
    EXPECT_FALSE(is_played() && !gpu->dialect().chaining.barrier.empty()) << "CI would never run this dialect's chains";
    return;
  }
  for (Relay relay : relays_of_every_element()) {
    if (bytes_of(relay.storage) < 4 && !relay.in_pairs && !limits().has_narrow_storage) continue;
    relay.threads = is_played() ? 24 : 160;
    relay.tiles = is_played() ? 5 : 67;
    relay.batches = is_played() ? 40 : 100;
    EXPECT_EQ(relay.errors_on(gpu), 0) << name_of(relay.storage) << (relay.in_pairs ? " in pairs" : "");
  }
}

INSTANTIATE_TEST_SUITE_P(On, Counters, ::testing::Values("pretend"), by_name);
INSTANTIATE_TEST_SUITE_P(Gpu, Counters, ::testing::ValuesIn(OnDevice::gpus), by_name);

}  // namespace
}  // namespace loomfft::test
