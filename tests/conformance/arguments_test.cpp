// The extra arrays and scalars of a kernel: as many as there can be, only those that it uses, and none of their names.
#include <gmock/gmock.h>

#include <cmath>

#include "conformance/every_device.hpp"
#include "loomfft_convolution.hpp"

namespace loomfft::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr int samples = 64;

template <class T>
std::vector<T> wave(int seed) {
  std::vector<T> values(samples);
  for (int i = 0; i < samples; ++i) values[i] = static_cast<T>(std::sin(seed + 0.7 * i * i));
  return values;
}

class Arguments : public OnDevice {
 protected:
  // One kernel has both views of its two real arrays, the tables, four extra arrays and the filter.
  template <class T>
  void convolve(loom::Precision precision, int scalar_count, double tolerance) const {
    auto problem = loom::ConvolutionProblem::real({samples}, {samples}, loom::Mode::circular, precision);
    problem.expressions = {.load = "x * a + b", .store = "x * c + d"};
    std::vector<loom::Buffer<T>> arrays;
    loom::Launch launch;
    for (const char* name : {"a", "b", "c", "d"}) {
      problem.expressions.arrays.push_back({name, {samples}});
      launch.arrays.push_back(arrays.emplace_back(device(), wave<T>(*name)));
    }
    double offset = 0;
    for (int i = 0; i < scalar_count; ++i) {
      problem.expressions.scalar_names.push_back(fmt::format("s{}", i));
      problem.expressions.store += fmt::format(" + {} * s{}", i + 1, i);
      launch.scalars.push_back(std::cos(i));
      offset += (i + 1) * std::cos(i);
    }
    loom::Convolution convolution(device(), problem);
    ASSERT_THAT(convolution.source(), AllOf(HasSubstr("source_pairs"), HasSubstr("target_pairs"), HasSubstr("extra_4"),
                                            Not(HasSubstr("loomfft_pass_2"))));
    const loom::Buffer<T> input(device(), wave<T>(1));
    const loom::Buffer<T> filter(device(), wave<T>(2));
    const loom::Buffer<T> output(device(), samples);
    convolution.set_filter(filter);
    launch.input = input.handle();
    launch.output = output.handle();
    convolution.launch(launch);

    const std::vector<T> got = output.to_vector();
    const auto at = [](int seed, int i) { return double{wave<T>(seed)[i % samples]}; };
    for (int i = 0; i < samples; ++i) {
      double sum = 0;
      for (int j = 0; j < samples; ++j) sum += (at(1, j) * at('a', j) + at('b', j)) * at(2, samples + i - j);
      EXPECT_NEAR(got[i], sum * at('c', i) + at('d', i) + offset, tolerance) << i;
    }
  }
};

TEST_P(Arguments, TheLongestListIsPassedOrRefusedWhenPlanning) {
  const std::string error = error_of([&] { convolve<double>(loom::Precision::two_float, LOOM_MAX_SCALARS, 1e-11); });
  if (error == "no error") return;
  // Only addresses can outgrow the 128 bytes that Vulkan is sure of. This fills those exactly.
  EXPECT_STREQ(GetParam(), "vulkan");
  EXPECT_THAT(error, AllOf(HasSubstr("unsupported: "), HasSubstr("172 bytes"), HasSubstr("use fewer scalars")));
  convolve<float>(loom::Precision::fp32, 5, 1e-4);
}

INSTANTIATE_TEST_SUITE_P(Gpu, Arguments, ::testing::ValuesIn(OnDevice::gpus), by_name);
INSTANTIATE_TEST_SUITE_P(On, Arguments, ::testing::Values("pretend"), by_name);

TEST(Emit, AKernelDeclaresOnlyWhatItUsesAndNoneOfTheUsersWords) {
  loom::Problem problem = loom::Problem::dft({4096});
  problem.expressions = {.load = "x * secret_a * secret_s",
                         .store = "x * secret_c + secret_u",
                         .arrays = {{"secret_a", {4096}}, {"secret_b", {4096}}, {"secret_c", {4096}}},
                         .scalar_names = {"secret_s", "secret_t", "secret_u"}};
  const std::string source = loom::Plan(pretend_gpu({.tile_bytes = 4096, .shared_per_unit = 8192}), problem).source();
  EXPECT_THAT(source, Not(HasSubstr("secret")));
  const std::size_t second = source.find("loomfft_pass_2");
  ASSERT_NE(second, std::string::npos);
  const auto has_only = [](int number, int other) {
    const auto has = [](const char* stem, int which) { return HasSubstr(fmt::format("{}_{}", stem, which)); };
    return AllOf(has("extra", number), has("scalar", number), Not(has("extra", 1)), Not(has("scalar", 1)),
                 Not(has("extra", other)), Not(has("scalar", other)));
  };
  EXPECT_THAT(source.substr(0, second), has_only(0, 2));
  EXPECT_THAT(source.substr(second), has_only(2, 0));
}

}  // namespace
}  // namespace loomfft::test
