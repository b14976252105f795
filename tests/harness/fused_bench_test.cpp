// The benchmark's convolutions, beside a peer with faults.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "api/handles.hpp"
#include "bench/fused.hpp"
#include "bench/own_fused.hpp"
#include "bench/report.hpp"

namespace loomfft::bench {
namespace {

// Has loomfft's ways, and two more: one with a tap too few, and one that leaves out the last item.
class FaultyPeer final : public Library {
 public:
  explicit FaultyPeer(bool has_right_ways) : has_right_ways_(has_right_ways) {}

  [[nodiscard]] std::string name() const override { return {}; }
  [[nodiscard]] std::string version() const override { return {}; }
  [[nodiscard]] std::string objection(const Job& /*job*/) const override { return "it only convolves"; }
  [[nodiscard]] std::unique_ptr<Runner> plan(const Job& /*job*/) const override { return nullptr; }
  [[nodiscard]] std::string objection_to_convolution(const ConvolutionJob& /*job*/) const override { return {}; }

  [[nodiscard]] Ways plan_convolution(const ConvolutionJob& job) const override {
    const loom::Device device("cpu");
    Ways ways = has_right_ways_ ? plan_own_convolution(device, job) : Ways();
    ConvolutionJob fewer_items = job;
    ConvolutionJob fewer_taps = job;
    --fewer_items.batch;
    --fewer_taps.taps.back();
    for (const auto& other : {fewer_items, fewer_taps})
      ways.push_back(std::move(plan_own_convolution(device, other)[0]));
    return ways;
  }

 private:
  bool has_right_ways_;
};

TEST(FusedBenchmark, TimesAPeersWrongResultButDoesNotCountIt) {
  const loom::Device device("cpu");
  Libraries libraries;
  libraries.push_back(own_library(device));
  libraries.push_back(std::make_unique<FaultyPeer>(true));
  libraries.push_back(std::make_unique<FaultyPeer>(false));
  const ConvolutionJob job{{64}, {40}, Mode::circular, 9};
  Results results{.libraries = {{"loomfft", "1"}, {"A", "1"}, {"B", "1"}},
                  .cases = {{.suite = "conv", .job = job, .floor_seconds = 1, .error_bound = error_bound(job)}}};
  Rig rig(api::device_behind(device.handle()), 1 << 20);
  FusedCase(device, libraries, results.cases[0]).measure(rig);
  EXPECT_TRUE(results.passed());

  const nlohmann::json json = nlohmann::json::parse(as_json(results));
  const std::vector<Timing>& timings = results.cases[0].timings;
  EXPECT_EQ(timings[1].failure, "");
  EXPECT_EQ(timings[1].ways.size(), 2);
  EXPECT_TRUE(timings[2].failure.starts_with("wrong result")) << timings[2].failure;
  EXPECT_GT(json["cases"][0]["results"]["B"]["wrong_us"].get<double>(), 0);
  const nlohmann::json& suite = json["suites"][0];
  EXPECT_TRUE(suite["speed_up"]["B"].is_null());
  EXPECT_EQ(suite["speed_up"]["faster"], suite["speed_up"]["A"]);
  const double speed_up = timings[2].seconds / timings[0].seconds;
  EXPECT_NEAR(suite["speed_up_with_wrong"]["B"].get<double>(), speed_up, 1e-9 * speed_up);
  EXPECT_NE(as_table(results).find(fmt::format("!{:.2f}", speed_up)), std::string::npos);
}

}  // namespace
}  // namespace loomfft::bench
