// Plans and kernels as bytes: what comes back, what is made afresh, and what is refused.
#include <gmock/gmock.h>

#include "core/hash.hpp"
#include "store/envelope.hpp"
#include "store/imaged_gpu.hpp"
#include "support/bits.hpp"
#include "support/draw.hpp"

namespace loomfft::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;
using Bytes = std::vector<std::byte>;

check::Trial draw_either(check::Dice& dice) {
  return one_in(dice, 2) ? draw_convolution(dice, 300) : draw_trial(dice, 500);
}

TEST(Export, DrawnChoicesComeBackBitForBitWithoutACompiler) {
  for_seeds(80, [](check::Dice& dice) {
    const Limits limits = draw_gpu_limits(dice);
    const bool is_cpu = one_in(dice, 3);
    const auto second = std::make_shared<ImagedGpu>(limits);
    const loom::Device from = is_cpu ? small_cpu(8192) : as_device(std::make_shared<ImagedGpu>(limits));
    const loom::Device to = is_cpu ? small_cpu(8192) : as_device(second);
    const check::Trial trial = draw_either(dice);
    if (std::string failure = failure_with_drawn_choices(dice, from, trial); !failure.empty()) return failure;
    return with_plan(from, trial, [&](const auto& plan) {
      const auto again = imported(to, plan);
      const bool is_same = loom::info_of(again).is_restored && again.explain() == plan.explain() &&
                           second->sources == 0 && bits_of(to, again, trial) == bits_of(from, plan, trial);
      return is_same ? "" : describe(trial);
    });
  });
}

TEST(Export, HoldsNothingOfWhatWasInMemoryBefore) {
  for_seeds(20, [](check::Dice& dice) {
    const check::Trial trial = draw_trial(dice, 500);
    const auto after_filling = [&](char stale) {
      for (std::size_t size = 64; size < 1 << 16; size += size / 4) std::ignore = std::string(size, stale).back();
      return loom::export_plan({small_cpu(8192), trial.problem});
    };
    return after_filling('a') == after_filling('b') ? "" : describe(trial);
  });
}

TEST(Export, OnAnotherDeviceTheProblemIsPlannedAfresh) {
  for_seeds(200, [](check::Dice& dice) {
    const loom::Device from = small_cpu(8192);
    const check::Trial trial = draw_either(dice);
    const loom::Device to = small_cpu(16384);
    const auto expected =
        with_plan(small_cpu(16384), trial, [&](const auto& plan) { return bits_of(to, plan, trial); });
    return with_plan(from, trial, [&](const auto& plan) {
      const auto again = imported(to, plan);
      return !loom::info_of(again).is_restored && bits_of(to, again, trial) == expected ? "" : describe(trial);
    });
  });
}

TEST(Export, APaddingThatTheResultDependsOnStaysOnEveryDevice) {
  auto problem = loom::ConvolutionProblem::complex({100}, {22});
  problem.normalize = true;
  const loom::Convolution on_gpu(pretend_gpu(large_gpu()), problem);
  const loom::Device cpu("cpu");
  ASSERT_NE(loom::Convolution(cpu, problem).padded_extents(), on_gpu.padded_extents());
  EXPECT_EQ(imported(cpu, on_gpu).padded_extents(), on_gpu.padded_extents());
}

TEST(Export, LimitsThatTheDriverLoweredComeBack) {
  const auto first = std::make_shared<ImagedGpu>(small_limits(4096, 4, 64));
  const auto second = std::make_shared<ImagedGpu>(small_limits(4096, 4, 64));
  first->allowed_threads = second->allowed_threads = 4;
  const check::Trial trial = check::trial_of(loom::ConvolutionProblem::complex({300}, {200}));
  const loom::Convolution plan(as_device(first), *trial.convolution);
  const loom::Convolution again = imported(as_device(second), plan);
  EXPECT_EQ(second->sources, 0);
  EXPECT_LT(second->compilations, first->compilations);
  EXPECT_EQ(again.source(), plan.source());
  EXPECT_TRUE(bits_of(as_device(second), again, trial) == bits_of(as_device(first), plan, trial));
}

TEST(Export, AnotherCompilerOrADriverThatRefusesMeansCompilingAgain) {
  const check::Trial trial{.problem = batched(3, {200})};
  const loom::Device device = as_device(std::make_shared<ImagedGpu>());
  const loom::Plan plan(device, trial.problem);
  for (const int change : {0, 1, 2}) {
    const auto gpu = std::make_shared<ImagedGpu>();
    if (change == 0) gpu->compiler = "version 2";
    if (change == 1) gpu->refuses_images = true;
    if (change == 2) gpu->allowed_threads = 2;
    const loom::Device other = as_device(gpu);
    const loom::Plan again = imported(other, plan);
    EXPECT_FALSE(loom::info_of(again).is_restored);
    EXPECT_GT(gpu->sources, 0);
    EXPECT_EQ(failure_of(other, trial), "");
  }
}

TEST(Export, ImportedKernelsSpareTheCompilerWhereTheySuit) {
  const loom::Problem problem = batched(2, {1000});
  const auto first = std::make_shared<ImagedGpu>();
  const loom::Plan plan(as_device(first), problem);
  const Bytes kernels = loom::export_kernels(as_device(first));
  for (const int change : {0, 1, 2}) {
    const auto gpu = std::make_shared<ImagedGpu>();
    if (change == 1) gpu->compiler = "version 2";
    if (change == 2) gpu->refuses_images = true;
    const loom::Device device = as_device(gpu);
    EXPECT_EQ(loom::import_kernels(device, kernels), change == 1 ? 0 : first->sources.load());
    EXPECT_EQ(loom::export_kernels(device) == kernels, change != 1);
    EXPECT_EQ(failure_of(device, problem), "");
    EXPECT_EQ(gpu->sources, change == 0 ? 0 : first->sources.load());
  }
  const loom::Device cpu("cpu");
  EXPECT_EQ(loom::import_kernels(cpu, kernels), 0);
  EXPECT_EQ(loom::import_kernels(cpu, loom::export_kernels(cpu)), 0);
}

TEST(Export, EveryTruncationAndEveryChangedByteIsRefused) {
  const loom::Device device("cpu");
  const Bytes whole = loom::export_plan(loom::Plan(device, {12}));
  const auto refusal = [&](const Bytes& bytes) { return error_of([&] { loom::import_plan(device, bytes); }); };
  ASSERT_EQ(refusal(whole), "no error");
  for (std::size_t i = 0; i < whole.size(); ++i) {
    Bytes changed = whole;
    changed[i] ^= std::byte{1} << i % 8;
    ASSERT_THAT(refusal(changed), StartsWith("invalid_argument: data ")) << i;
    changed = whole;
    changed.resize(i);
    ASSERT_THAT(refusal(changed), HasSubstr(i < 56 ? "cut short" : "but says that it has")) << i;
  }
  EXPECT_THAT(error_of([&] { loom::import_convolution(device, whole); }), HasSubstr(R"("plan", not "convolution")"));
  EXPECT_THAT(error_of([&] { loom::import_kernels(device, whole); }), HasSubstr(R"("plan", not "kernels")"));
  loom_plan* plan = nullptr;
  EXPECT_EQ(loom_plan_import(device.handle(), nullptr, 8, &plan), LOOM_ERROR_INVALID_ARGUMENT);
}

TEST(Export, WhatALaterReleaseWroteIsUnsupported) {
  const loom::Device device("cpu");
  const auto refusal = [&](const std::string& text) {
    return error_of([&] { loom::import_plan(device, as_bytes(text)); });
  };
  const auto stating = [](const char* statement) {
    return store::seal({Blob("plan"), Blob(statement), Blob("stale")});
  };
  EXPECT_EQ(refusal(stating(R"({"axes":[{"extent":4}]})")), "no error");
  EXPECT_THAT(refusal(stating(R"({"axes":[{"warp":4}]})")), StartsWith(R"(unsupported: data has "warp")"));
  EXPECT_THAT(refusal(stating(R"({"precision":"fp8"})")), StartsWith(R"(unsupported: data has "fp8")"));
  EXPECT_THAT(refusal(stating(R"({"axes":[{"extent":-4}]})")), StartsWith("invalid_argument"));
  EXPECT_THAT(refusal(stating(R"({"axes":[{"extent":1e300}]})")), StartsWith("invalid_argument: data states no"));
  EXPECT_THAT(refusal(stating(R"({"axes":7})")), StartsWith("invalid_argument: data states no problem"));

  std::string later = stating("");
  later[8] = 2;
  later.resize(later.size() - hash_digits);
  EXPECT_THAT(refusal(later + hash_of(later)), StartsWith("unsupported: data has format version 2"));
}

// The files in version1 were exported once, from lavapipe, and must never be replaced. Between them these problems set
// every field of that version.
loom::Expressions golden_expressions() {
  return {.load = "x * w[i1] * s",
          .arrays = {{"w", {16}, {2}, loom::Storage::fp32, loom::Layout::real}},
          .scalar_names = {"s"}};
}

loom::Problem golden_problem() {
  using enum loom::AxisKind;
  loom::Problem problem{.axes = {{3, 40, 50, batch}, {12, 2, 3, dft, {9, 7, loom::Packing::closed_up}, {2, 5}}},
                        .direction = loom::Direction::inverse,
                        .scaling = loom::Scaling::factor,
                        .factor = 0.1,
                        .input_storage = loom::Storage::int16,
                        .output_storage = loom::Storage::fp32,
                        .input_layout = loom::Layout::real,
                        .output_layout = loom::Layout::split,
                        .intermediate_storage = loom::Storage::bf16,
                        .may_overwrite_input = true,
                        .expressions = golden_expressions()};
  problem.expressions.store = "x + 1";
  return problem;
}

loom::ConvolutionProblem golden_convolution() {
  loom::ConvolutionProblem problem{.axes = {{2, 1, 40, 0, 40, 0, loom::AxisKind::batch}, {16, 3, 2, 3, 2, 20}},
                                   .mode = loom::Mode::same,
                                   .precision = loom::Precision::fp64,
                                   .placement = loom::Placement::in_place,
                                   .filter_form = loom::FilterForm::spectrum,
                                   .conjugation = loom::Conjugation::filter,
                                   .normalize = true,
                                   .filter_storage = loom::Storage::fp32,
                                   .filter_layout = loom::Layout::split,
                                   .forward_factor = 3,
                                   .inverse_factor = 0.7,
                                   .expressions = golden_expressions()};
  problem.expressions.between = "x * 2";
  return problem;
}

Bytes golden(const char* name) { return as_bytes(contents_of(fmt::format("{}/{}", LOOMFFT_GOLDEN, name))); }

// It holds all of the problem.
std::string statement_in(const Bytes& bytes) { return std::string(store::unseal(Blob(as_text(bytes))).at(1).view()); }

TEST(Export, Version1OpensWhole) {
  const loom::Device device = small_cpu(8192);
  const loom::Plan plan = loom::import_plan(device, golden("plan.bin"));
  const loom::Plan stated(small_cpu(8192), golden_problem());
  EXPECT_EQ(statement_in(loom::export_plan(plan)), statement_in(loom::export_plan(stated)));
  EXPECT_EQ(statement_in(golden("plan.bin")), statement_in(loom::export_plan(stated)));
  EXPECT_EQ(plan.explain(), stated.explain());

  const loom::Convolution convolution = loom::import_convolution(device, golden("convolution.bin"));
  const loom::Convolution stated_convolution(small_cpu(8192), golden_convolution());
  EXPECT_EQ(statement_in(loom::export_convolution(convolution)),
            statement_in(loom::export_convolution(stated_convolution)));
  EXPECT_EQ(convolution.explain(), stated_convolution.explain());
  EXPECT_EQ(loom::info_of(convolution).placement, LOOM_IN_PLACE);

  EXPECT_EQ(loom::import_kernels(device, golden("kernels.bin")), 0);
}

}  // namespace
}  // namespace loomfft::test
