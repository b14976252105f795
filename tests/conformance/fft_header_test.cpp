// The transforms that are emitted for users' kernels, built and run by each language's own compiler.
#include <gmock/gmock.h>

#include <atomic>
#include <complex>
#include <set>

#include "check/compare.hpp"
#include "check/random.hpp"
#include "check/reference.hpp"
#include "collectives/toolchain.hpp"
#include "conformance/every_device.hpp"
#include "exec/headers.hpp"
#include "loomfft_emit.h"
#include "support/draw.hpp"

namespace loomfft::test {
namespace {

using plan::Embedding;
using plan::Level;
using ::testing::HasSubstr;

constexpr int groups = 2;

std::int64_t macro(const print::Header& header, const std::string& name) {
  return std::ranges::find(header.constants, name, &std::pair<std::string, std::int64_t>::first)->second;
}

// Each transform is computed forward and, straight after, inverse. The two results lie side by side.
std::string body_for(Level level, std::string_view pair, std::int64_t per_group) {
  const bool is_alone = level == Level::thread;
  std::string body = fmt::format("const int first = (group_id * {} + {}) * MY_LENGTH;\n{} x[MY_ELEMENTS];\n", per_group,
                                 is_alone                ? "thread_id"
                                 : level == Level::group ? "0"
                                                         : "my_transform_index(thread_id)",
                                 pair);
  for (const int inverse : {0, 1}) {
    body += fmt::format(R"({{
      for (int i = 0; i < MY_ELEMENTS; ++i) {{
        const int n = {0};
        x[i] = SOURCE(n >= 0 ? first + n : 0);
      }}
      my_{1}(x{2});
      for (int j = 0; j < MY_ELEMENTS; ++j) {{
        const int k = {3};
        if (k >= 0) TARGET(2 * first + {4} * MY_LENGTH + k) = x[j];
      }}
    }})",
                        is_alone ? "i < MY_LENGTH ? i : -1" : "my_input_index(thread_id, i)",
                        inverse == 1 ? "inverse" : "forward",
                        is_alone                ? ""
                        : level == Level::group ? ", thread_id WITH_SCRATCH"
                                                : ", thread_id",
                        is_alone ? "j" : "my_output_index(thread_id, j)", inverse);
  }
  return body;
}

template <class Real>
std::string failure_as(const Toolchain& toolchain, const Embedding& wanted) {
  const print::Header header = exec::fft_header("my", wanted, toolchain.dialect());
  const std::int64_t length = wanted.length;
  const std::int64_t threads = wanted.level == Level::group    ? macro(header, "MY_THREADS")
                               : wanted.level == Level::thread ? 3
                                                               : 2 * wanted.subgroup;
  const std::int64_t per_group = wanted.level == Level::group    ? 1
                                 : wanted.level == Level::thread ? 3
                                                                 : 2 * macro(header, "MY_PER_SUBGROUP");
  if (wanted.threads > 0 && macro(header, "MY_THREADS") != wanted.threads)
    return "it has other threads than were asked for";
  if (header.functions.front().shared_bytes() > wanted.shared_bytes) return "it has too much shared memory";

  const ir::Type pair = sizeof(Real) == 4 ? ir::Type::f32x2 : ir::Type::f64x2;
  const UserKernel kernel{header, static_cast<int>(threads), pair,
                          body_for(wanted.level, toolchain.dialect().type(pair), per_group)};
  const auto input = check::random_input<Real>(1, groups * per_group * length);
  const auto output = toolchain.run(kernel, groups, input, 2 * input.size());
  const double bound = check::error_bound({length}, wanted.precision);
  for (std::int64_t row = 0; row * length < std::ssize(output); ++row) {
    std::vector<check::Exact> exact(&input[row / 2 * length], &input[row / 2 * length] + length);
    check::reference_dft(exact, {length}, {true}, row % 2 == 1);
    check::ErrorSum error;
    for (std::int64_t k = 0; k < length; ++k) error.add(output[row * length + k], exact[k]);
    if (!(error.relative() <= bound))
      return fmt::format("row {} has the error {}:\n{}", row, error.relative(), header.summary);
  }
  return "";
}

std::string failure_in(const Toolchain& toolchain, const Embedding& wanted) {
  return wanted.precision == Precision::fp32 ? failure_as<float>(toolchain, wanted)
                                             : failure_as<double>(toolchain, wanted);
}

class FftHeader : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    toolchain = Toolchain::open(GetParam());
    if (!toolchain) GTEST_SKIP() << GetParam() << " is missing";
  }
  [[nodiscard]] Precision widest() const {
    return toolchain->limits().has_fp64 && GetParam() != std::string("hlsl") ? Precision::fp64 : Precision::fp32;
  }

  std::optional<Toolchain> toolchain;
};
INSTANTIATE_TEST_SUITE_P(In, FftHeader, ::testing::ValuesIn(Toolchain::names), by_name);

TEST_P(FftHeader, MatchesTheReferenceAtEachLevel) {
  EXPECT_EQ(failure_in(*toolchain, {Level::thread, 12, widest()}), "");
  EXPECT_EQ(failure_in(*toolchain, {Level::group, 4096}), "");
  EXPECT_EQ(failure_in(*toolchain, {.length = 67, .precision = widest(), .threads = 20}), "");
  if (const int subgroup = toolchain->subgroup(); subgroup > 0) {
    EXPECT_EQ(failure_in(*toolchain, {Level::subgroup, 35, widest(), 3, subgroup}), "");
    EXPECT_EQ(failure_in(*toolchain, {Level::subgroup, 64, Precision::fp32, 0, subgroup}), "");
  }
}

using DrawnFftHeader = FftHeader;
INSTANTIATE_TEST_SUITE_P(In, DrawnFftHeader, ::testing::Values("metal", "opencl"), by_name);

TEST_P(DrawnFftHeader, MatchesTheReferenceOrIsRefusedForItsSize) {
  std::atomic<int> refused = 0;
  std::atomic<int> all = 0;
  for_seeds(GetParam() == std::string("metal") ? Seeds(24, 960) : Seeds(5, 200), [&](check::Dice& dice) -> std::string {
    Embedding wanted{.level = static_cast<Level>(dice.between(toolchain->subgroup() > 0 ? 0 : 2, 2)),
                     .precision = dice.coin() ? Precision::fp32 : widest(),
                     .subgroup = std::max(toolchain->subgroup(), 2),
                     .shared_bytes = 1024 << dice.between(1, 4)};
    wanted.length = dice.between(2, wanted.level == Level::thread ? 100 : wanted.level == Level::subgroup ? 130 : 700);
    if (wanted.level != Level::thread && dice.coin()) {
      wanted.threads =
          static_cast<int>(wanted.level == Level::group ? dice.between(24, 130) : dice.between(2, wanted.subgroup));
    }
    ++all;
    try {
      return failure_in(*toolchain, wanted);
    } catch (const Error& error) {
      ++refused;
      return std::string_view(error.what()).find("does not fit") != std::string_view::npos ? "" : error.what();
    }
  });
  EXPECT_LE(refused, all / 3 + 1);
}

TEST(Emit, PowersOfTwoHaveThePlainLayout) {
  for (const std::int64_t length : {256, 1024, 4096, 8192}) {
    EXPECT_THAT(exec::fft_header("a", {Level::group, length}, print::cuda).summary, HasSubstr("Both indices are"))
        << length;
  }
  EXPECT_THAT(exec::fft_header("a", {Level::subgroup, 256}, print::cuda).summary, HasSubstr("Both indices are"));
}

TEST(Emit, HeadersThatDifferDoNotShareAGuard) {
  std::set<std::string> guards;
  for (const auto& [level, subgroup] : {std::pair(Level::group, 32), {Level::subgroup, 16}, {Level::subgroup, 32}}) {
    guards.insert(exec::fft_header("a", {level, 64, Precision::fp32, 8, subgroup}, print::glsl).guard);
  }
  EXPECT_EQ(guards.size(), 3);
}

TEST(Emit, AWrongRequestIsRefusedWithItsRemedy) {
  const auto emitting = [](const std::function<void(loom_fft_header&)>& change) {
    loom_fft_header header{.size = sizeof header, .length = 64, .dialect = LOOM_DIALECT_METAL};
    change(header);
    char* text = nullptr;
    std::string error = error_of([&] { loom::detail::check(loom_emit_fft(&header, &text)); });
    EXPECT_EQ(text != nullptr, error == "no error");
    loom_text_free(text);
    return error;
  };
  EXPECT_EQ(emitting([](auto&) {}), "no error");
  EXPECT_THAT(emitting([](auto& h) { h.dialect = 0; }), HasSubstr("invalid_argument: dialect is 0"));
  EXPECT_THAT(emitting([](auto& h) { h.level = 3; }), HasSubstr("invalid_argument: level is 3"));
  EXPECT_THAT(emitting([](auto& h) { h.length = 1; }), HasSubstr("invalid_argument: length is 1"));
  EXPECT_THAT(emitting([](auto& h) { h.threads = 1025; }), HasSubstr("invalid_argument: threads is 1025"));
  EXPECT_THAT(emitting([](auto& h) { h.prefix = "a-b"; }), HasSubstr("invalid_argument: prefix is"));
  EXPECT_THAT(emitting([](auto& h) { h.shared_bytes = -1; }), HasSubstr("invalid_argument: shared_bytes is -1"));
  EXPECT_THAT(emitting([](auto& h) { h.level = LOOM_FFT_LEVEL_SUBGROUP; }), HasSubstr("subgroup_size is 0"));
  EXPECT_THAT(emitting([](auto& h) { h.precision = LOOM_FP64; }),
              HasSubstr("unsupported: the dialect metal has no fp64"));
  EXPECT_THAT(emitting([](auto& h) {
                h = {h.size, nullptr, 4099, LOOM_DIALECT_OPENCL};
              }),
              HasSubstr("constant memory"));
  EXPECT_THAT(emitting([](auto& h) { h.length = 4096, h.threads = 1; }), HasSubstr("allow more threads"));
  for (const std::int64_t length : {std::int64_t{16381}, std::int64_t{1} << 20, INT64_MAX}) {
    EXPECT_THAT(emitting([&](auto& h) { h.length = length; }), HasSubstr("does not fit in such a work group"));
  }
}

}  // namespace
}  // namespace loomfft::test
