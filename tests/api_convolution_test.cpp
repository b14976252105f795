// The interface to convolutions: its shorthands, what it settles and refuses, and the life of a filter.
#include <gmock/gmock.h>

#include <functional>

#include "api/convolution_problems.hpp"
#include "support/devices.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Complex = std::complex<float>;
using Floats = std::vector<float>;
using Kind = loom::AxisKind;
using Given = loom::ConvolutionProblem;

auto near(const Floats& expected) { return ::testing::Pointwise(::testing::FloatNear(1e-4F), expected); }

Floats result_of(const loom::Device& device, const loom::Convolution& convolution, const Floats& input) {
  loom::Buffer<float> output(device, convolution.output_info().elements());
  convolution.execute(loom::Buffer(device, input), output);
  return output.to_vector();
}

Floats convolved(const Given& problem, const Floats& input, const Floats& filter) {
  const loom::Device cpu("cpu");
  loom::Convolution convolution(cpu, problem);
  convolution.set_filter(filter.data());
  return result_of(cpu, convolution, input);
}

// Three rows of 8 and one filter of 3 taps, after a change.
Given rows(const std::function<void(Given&)>& change) {
  Given problem = Given::row_major({3, 8}, {1, 3}, {Kind::batch, Kind::dft});
  change(problem);
  return problem;
}

std::string creating(const Given& problem) {
  return error_of([&] { loom::Convolution(loom::Device("cpu"), problem); });
}

TEST(ConvolutionShorthands, TwoShapesAndAModeGiveSciPysResults) {
  const auto in = [](loom::Mode mode) { return convolved(Given::real({4}, {3}, mode), {1, 2, 3, 4}, {1, 10, 100}); };
  EXPECT_THAT(in(loom::Mode::full), near({1, 12, 123, 234, 340, 400}));
  EXPECT_THAT(in(loom::Mode::same), near({12, 123, 234, 340}));
  EXPECT_THAT(in(loom::Mode::valid), near({123, 234}));
  EXPECT_THAT(in(loom::Mode::causal), near({1, 12, 123, 234}));
  EXPECT_THAT(in(loom::Mode::circular), near({341, 412, 123, 234}));
  EXPECT_THAT(error_of([] { Given::real({4, 4}, {3}); }), HasSubstr("the filter has rank 1 and the input 2"));
}

TEST(ConvolutionShorthands, InCTheyTakeRealOrComplexArrays) {
  const loom::Device cpu("cpu");
  const std::array<std::int64_t, 2> shape{1, 2};
  const Floats input{1, 2, 3, 4};
  const Floats filter{0, 1, 2, 0};
  const auto made_by = [&](auto create) {
    Floats output(6);
    loom_convolution* convolution = nullptr;
    EXPECT_EQ(create(cpu.handle(), 2, shape.data(), shape.data(), LOOM_MODE_FULL, LOOM_FP32, &convolution), 0);
    EXPECT_EQ(loom_convolution_set_filter(convolution, filter.data(), nullptr), 0);
    EXPECT_EQ(loom_convolution_execute(convolution, input.data(), output.data(), nullptr), 0);
    loom_convolution_release(convolution);
    return output;
  };
  EXPECT_THAT(made_by(loom_convolution_create_real), near({0, 1, 2, 0, 0, 0}));
  EXPECT_THAT(made_by(loom_convolution_create_complex), near({-2, 1, -2, 7, 6, 8}));
}

TEST(ConvolutionShorthands, StridesShapesAndPaddingAgree) {
  // 4 items of 2 channels, through a 3 x 2 matrix of filters.
  Given problem = Given::row_major({4, 1, 2, 10}, {1, 3, 2, 4}, {Kind::batch, Kind::batch, Kind::sum, Kind::real_dft});
  problem.axes[3].padded_extent = 20;
  const loom::Convolution taps(loom::Device("cpu"), problem);
  EXPECT_THAT(taps.input_info(7).shape, ElementsAre(7, 1, 2, 10));
  EXPECT_THAT(taps.filter_info().shape, ElementsAre(1, 3, 2, 4));
  EXPECT_THAT(taps.output_info().shape, ElementsAre(4, 3, 1, 13));
  EXPECT_EQ(std::tuple(taps.input_info().elements(), taps.filter_info().elements(), taps.output_info().elements()),
            std::tuple(80U, 24U, 156U));
  EXPECT_THAT(taps.padded_extents(), ElementsAre(4, 3, 2, 20));
  EXPECT_THAT(taps.explain(), AllOf(HasSubstr("one input for all"), HasSubstr("summed"), HasSubstr("from taps")));

  problem.filter_form = loom::FilterForm::spectrum;
  problem.set_row_major();
  const loom::ArrayInfo spectrum = loom::Convolution(loom::Device("cpu"), problem).filter_info();
  EXPECT_THAT(spectrum.shape, ElementsAre(1, 3, 2, 11));
  EXPECT_EQ(std::tuple(spectrum.elements(), spectrum.layout), std::tuple(66U, loom::Layout::interleaved));
  problem.axes[3].padded_extent = 0;
  EXPECT_THAT(error_of([&] { problem.set_row_major(); }), HasSubstr("a spectrum's strides depend on it"));
}

TEST(ConvolutionDefaults, AnAxisIsHalvedOnlyIfEverythingIsReal) {
  using enum loom::Layout;
  const auto settled = [](loom::Layout input, loom::Layout filter, const std::function<void(Given&)>& change = {}) {
    Given given = rows([&](Given& it) { std::tie(it.input_layout, it.filter_layout) = std::tuple(input, filter); });
    if (change) change(given);
    const Convolution it = api::read_convolution(given, large_gpu());
    return fmt::format("{} of {} to {}", name_of(it.axes[1].kind), it.axes[1].padded_extent,
                       name_of(it.common.format(Side::output).layout));
  };
  const auto spectrum = [](Given& it) { it.filter_form = loom::FilterForm::spectrum; };
  EXPECT_EQ(settled(real, real), "real DFT of 0 to real");
  EXPECT_EQ(settled(real, by_default), "DFT of 0 to interleaved");
  EXPECT_EQ(settled(split, real), "DFT of 0 to interleaved");
  EXPECT_EQ(settled(real, by_default, spectrum), "real DFT of 10 to real");
  EXPECT_EQ(settled(real, interleaved, spectrum), "DFT of 10 to interleaved");
  EXPECT_EQ(settled(real, real, spectrum), "DFT of 10 to interleaved");
  EXPECT_EQ(settled(real, real, [](Given& it) { it.normalize = true; }), "real DFT of 10 to real");
  EXPECT_EQ(settled(real, real, [](Given& it) { it.expressions.load = "x * 1j"; }), "DFT of 0 to interleaved");
  EXPECT_EQ(settled(split, real, [](Given& it) { it.expressions.load = "abs(x)"; }), "real DFT of 0 to real");
  EXPECT_EQ(settled(split, real, [](Given& it) { it.expressions.store = "abs(x)"; }), "DFT of 0 to real");
}

TEST(ConvolutionDefaults, HalfASpectrumMayBeReal) {
  Given problem = Given::real({4}, {4}, loom::Mode::circular);
  problem.filter_form = loom::FilterForm::spectrum;
  problem.filter_layout = loom::Layout::real;
  // That of the taps 2, 1, 0, 1.
  EXPECT_THAT(convolved(problem, {1, 0, 0, 10}, {4, 2, 0}), near({12, 1, 10, 21}));
}

TEST(ConvolutionDefaults, AComplexOutputLetsBetweenMakeAnAnalyticSignal) {
  Given problem = Given::complex({4}, {}, loom::Mode::circular);
  problem.input_layout = loom::Layout::real;
  problem.output_layout = loom::Layout::interleaved;
  problem.expressions.between = "k0 > 0 ? 2 * x : 0";
  const Floats cosine{1, 0, -1, 0};
  Floats output(8);
  loom::Convolution(loom::Device("cpu"), problem).launch({.input = cosine.data(), .output = output.data()});
  EXPECT_THAT(output, near({1, 0, 0, 1, -1, 0, 0, -1}));
}

TEST(ConvolutionErrors, ImpossibleAxesNameTheirCause) {
  const auto with = [](loom::ConvolutionAxis axis, loom::Mode mode = loom::Mode::full) {
    return creating({.axes = {axis}, .mode = mode});
  };
  const auto circular = loom::Mode::circular;
  EXPECT_THAT(with({0, 3}), StartsWith("invalid_argument: axes[0].input_extent is 0"));
  EXPECT_THAT(with({8, 0}), HasSubstr("filter_extent is 0"));
  EXPECT_THAT(with({INT64_MAX, INT64_MAX}), HasSubstr("give 1 to 2^48"));
  EXPECT_THAT(with({max_elements, 2}), HasSubstr("more than 2^48 elements"));
  EXPECT_THAT(with({8, 3, 1, 1, 1, -1}), HasSubstr("padded_extent is -1"));
  EXPECT_THAT(with({8, 3, 1, 1, 1, 9}), HasSubstr("would wrap around: give at least 10"));
  EXPECT_EQ(with({8, 3, 1, 1, 1, 8}, loom::Mode::valid), "no error");
  EXPECT_THAT(with({8, 3, 1, 1, 1, 10}, circular), HasSubstr("the circular mode does not pad"));
  EXPECT_THAT(with({8, 9}, circular), HasSubstr("at most the input_extent, 8"));
  EXPECT_THAT(with({8, 3, 1, 1, 1, 0, Kind::dct2}, circular), HasSubstr("axes[0].kind is DCT-II"));
  EXPECT_THAT(with({8, 3, 1, 1, 1, 0, Kind::batch}), HasSubstr("make them equal, or one of them 1"));
  EXPECT_THAT(with({8, 1, 1, 1, 1, 8, Kind::batch}), HasSubstr("the axis is not transformed"));
  EXPECT_THAT(with({1, 3, 1, 1, 1, 0, Kind::sum}), HasSubstr("is summed, with input_extent 1 and filter_extent 3"));
  EXPECT_THAT(with({33, 33, 1, 1, 1, 0, Kind::sum}), StartsWith("unsupported: axes[0].input_extent is 33"));
  EXPECT_THAT(with({8, 3, 1, 1, 1, 0, static_cast<Kind>(12)}), HasSubstr("axes[0].kind is 12"));
  EXPECT_THAT(with({8, 3}, static_cast<loom::Mode>(5)), HasSubstr("mode is 5"));
  EXPECT_THAT(with({8, 3, INT64_MIN}), HasSubstr("axes[0].input_stride is"));
  EXPECT_THAT(with({8, 3, 1, max_elements}), HasSubstr("axes[0].filter_stride is"));
  EXPECT_THAT(creating(rows([](Given& it) { it.axes[0].output_stride = 8; })),
              HasSubstr("output elements overlap: axes[0].output_stride is 8"));
  EXPECT_THAT(creating(Given::real({4, 8}, {5, 3}, loom::Mode::valid)),
              HasSubstr("longer than the input on axes[0] (5 > 4) and shorter on axes[1] (3 < 8)"));
  EXPECT_THAT(creating(Given::row_major({4, 8}, {2, 3}, {Kind::real_dft, Kind::real_dft})),
              HasSubstr("only one axis is halved"));
}

TEST(ConvolutionErrors, ImpossibleOptionsNameTheirCause) {
  const auto with = [](const std::function<void(Given&)>& change) { return creating(rows(change)); };
  EXPECT_THAT(with([](Given& it) { it.output_layout = loom::Layout::real; }), HasSubstr("input_layout is complex"));
  EXPECT_THAT(with([](Given& it) { it.output_storage = loom::Storage::int8; }), HasSubstr("for input only"));
  EXPECT_THAT(with([](Given& it) { it.forward_factor = 1e300; }), HasSubstr("forward_factor is 1e+300"));
  EXPECT_THAT(with([](Given& it) { it.inverse_factor = NAN; }), HasSubstr("inverse_factor is nan"));
  EXPECT_THAT(with([](Given& it) { it.conjugation = static_cast<loom::Conjugation>(4); }),
              HasSubstr("conjugation is 4"));
  EXPECT_THAT(with([](Given& it) { it.filter_form = loom::FilterForm::none; }), HasSubstr("filter_extent is 3, but"));
  Given real = Given::real({8}, {3});
  real.filter_layout = loom::Layout::split;
  EXPECT_THAT(creating(real), HasSubstr("is a real DFT, but filter_layout is complex"));

  const auto unfiltered = [](Kind kind, const std::function<void(Given&)>& change) {
    Given problem = Given::row_major({8}, {}, {kind}, loom::Mode::circular);
    problem.expressions.between = "2 * x";
    change(problem);
    return creating(problem);
  };
  EXPECT_THAT(unfiltered(Kind::dft, [](Given& it) { it.expressions = {}; }), HasSubstr("neither a filter nor"));
  EXPECT_THAT(unfiltered(Kind::dft, [](Given& it) { it.normalize = true; }), HasSubstr("write unit(x)"));
  EXPECT_THAT(unfiltered(Kind::dft, [](Given& it) { it.conjugation = loom::Conjugation::both; }),
              HasSubstr("names the filter"));
  EXPECT_THAT(unfiltered(Kind::dft, [](Given& it) { it.filter_layout = loom::Layout::real; }),
              HasSubstr("filter_layout is set"));
  EXPECT_THAT(unfiltered(Kind::sum, [](Given&) {}), HasSubstr("sums products, but there is no filter"));
  EXPECT_EQ(unfiltered(Kind::dct2, [](Given&) {}), "no error");
  EXPECT_THAT(unfiltered(Kind::dct2, [](Given& it) { it.expressions.between = "x * 1j"; }),
              HasSubstr("between gives a complex"));
  EXPECT_THAT(unfiltered(Kind::dst1, [](Given& it) { it.conjugation = loom::Conjugation::input; }),
              HasSubstr("write conj(x)"));
}

TEST(ConvolutionErrors, FactorsWhoseProductIsInfiniteAreRefused) {
  auto problem = loom::ConvolutionProblem::complex({8}, {3});
  problem.forward_factor = problem.inverse_factor = 1e30;
  EXPECT_THAT(error_of([&] { loom::Convolution(loom::Device("cpu"), problem); }),
              ::testing::StartsWith("invalid_argument: the product of the scaling factors"));
}

TEST(ConvolutionErrors, BadLaunchesNameTheirCause) {
  const loom::Device cpu("cpu");
  loom::Convolution convolution(cpu, Given::row_major({2, 8}, {2, 3}, {Kind::batch, Kind::real_dft}));
  const loom::Buffer input(cpu, Floats(16));
  loom::Buffer<float> output(cpu, 20);
  const auto setting = [&](const loom::Launch& launch) { return error_of([&] { convolution.launch_filter(launch); }); };
  EXPECT_THAT(setting({.input = input.handle(), .input_bytes = 20}), HasSubstr("needs bytes 0 to 24 of input"));
  EXPECT_THAT(setting({.input = input.handle(), .output = output.handle()}), HasSubstr("output is set"));
  EXPECT_THAT(setting({.input = input.handle(), .batch_count = 1}), HasSubstr("batch_count is set"));
  EXPECT_THAT(setting({.input = input.handle(), .scalars = {1}}), HasSubstr("scalar_count is set"));
  EXPECT_THAT(error_of([&] { convolution.set_filter(loom::Buffer<Complex>(cpu, 6)); }),
              HasSubstr("filter holds complex fp32, but the plan's filter is real fp32"));
  EXPECT_THAT(error_of([&] { convolution.execute(input, output); }), HasSubstr("filter has not been set"));
  convolution.set_filter(input);
  EXPECT_THAT(error_of([&] { convolution.execute(input, output, {.batch_count = 3}); }),
              HasSubstr("make axes[0] a batch axis with a filter_extent of 1"));
  EXPECT_THAT(error_of([&] { convolution.execute(output, output); }), HasSubstr("overlaps it"));

  Given problem = Given::real({8}, {});
  problem.expressions.between = "x";
  EXPECT_THAT(error_of([&] { loom::Convolution(cpu, problem).set_filter(input); }), HasSubstr("has no filter"));
}

TEST(ConvolutionErrors, EveryNullPointerIsNamed) {
  const loom::Device cpu("cpu");
  const loom::Convolution made(cpu, Given::real({8}, {3}));
  const std::int64_t extent = 8;
  loom_convolution* result = nullptr;
  const auto expect_null = [](const std::string& name, loom_status status) {
    EXPECT_EQ(status, LOOM_ERROR_INVALID_ARGUMENT) << name;
    EXPECT_THAT(loom_last_error(), StartsWith(name + " is null"));
  };
  expect_null("device", loom_convolution_create_real(nullptr, 1, &extent, &extent, 0, 0, &result));
  expect_null("input_shape", loom_convolution_create_real(cpu.handle(), 1, nullptr, &extent, 0, 0, &result));
  expect_null("filter_shape", loom_convolution_create_complex(cpu.handle(), 1, &extent, nullptr, 0, 0, &result));
  expect_null("convolution", loom_convolution_create(cpu.handle(), nullptr, nullptr));
  expect_null("problem", loom_convolution_create(cpu.handle(), nullptr, &result));
  expect_null("axes", loom_convolution_axes_set_row_major(nullptr, 1, 0, 0));
  expect_null("convolution", loom_convolution_set_filter(nullptr, &extent, nullptr));
  expect_null("convolution", loom_convolution_execute(nullptr, nullptr, nullptr, nullptr));
  expect_null("filter", loom_convolution_set_filter(made.handle(), nullptr, nullptr));
  expect_null("launch", loom_convolution_launch_filter(made.handle(), nullptr));
  expect_null("bytes", loom_convolution_scratch_bytes(made.handle(), 1, nullptr));
  expect_null("info", loom_convolution_get_filter_info(made.handle(), nullptr));
  expect_null("text", loom_convolution_explain(made.handle(), nullptr));
  expect_null("extents", loom_convolution_get_padded_extents(made.handle(), nullptr));
  loom_convolution_release(nullptr);
}

TEST(ConvolutionFilters, AnEmptyBatchSucceedsAndTouchesNothing) {
  for (const loom::Device& device : {loom::Device("cpu"), pretend_gpu(large_gpu())}) {
    const loom::Buffer filter(device, Floats(6));
    for (const auto& [items, filters] : {std::pair(0, 1), {1, 0}, {0, 0}}) {
      for (const bool is_outermost : {true, false}) {
        Given problem = Given::row_major({2, items, 8}, {2, filters, 3}, {Kind::batch, Kind::batch, Kind::real_dft});
        if (is_outermost) problem.axes.erase(problem.axes.begin());
        loom::Convolution convolution(device, problem);
        convolution.set_filter(filters > 0 ? filter.handle() : nullptr);
        convolution.launch({});
        EXPECT_EQ(convolution.output_info().bytes, 0);
      }
    }
  }
}

TEST(ConvolutionFilters, EqualConvolutionsShareKernelsButNotFilters) {
  const auto gpu = std::make_shared<PretendGpu>(large_gpu());
  const loom::Device device = as_device(gpu);
  loom::Convolution first(device, Given::real({3}, {2}));
  first.set_filter(loom::Buffer(device, Floats{1, 1}));
  const int compilations = gpu->compilations;
  loom::Convolution second(device, Given::real({3}, {2}));
  EXPECT_EQ(gpu->compilations, compilations);
  EXPECT_THAT(error_of([&] { result_of(device, second, {1, 2, 3}); }), HasSubstr("filter has not been set"));
  second.set_filter(loom::Buffer(device, Floats{1, -1}));
  EXPECT_THAT(result_of(device, first, {1, 2, 3}), near({1, 3, 5, 3}));
  EXPECT_THAT(result_of(device, second, {1, 2, 3}), near({1, 1, 1, -3}));
  first.set_filter(loom::Buffer(device, Floats{0, 2}));
  EXPECT_THAT(result_of(device, first, {1, 2, 3}), near({0, 2, 4, 6}));
  EXPECT_THAT(result_of(device, second, {1, 2, 3}), near({1, 1, 1, -3}));
}

TEST(ConvolutionFilters, GivenScratchNeitherKindOfLaunchAllocates) {
  const auto gpu = std::make_shared<PretendGpu>(small_limits(256));
  const loom::Device device = as_device(gpu);
  loom::Convolution convolution(device, Given::real({202}, {202}, loom::Mode::circular));
  const loom::Buffer ones(device, Floats(202, 1.F / 16));
  loom::Buffer<float> output(device, 202);
  ASSERT_GT(convolution.scratch_bytes(), 0);
  const loom::Buffer<char> scratch(device, convolution.scratch_bytes());
  const loom::Launch launch{.input = ones.handle(), .scratch = scratch.handle(), .scratch_bytes = scratch.size()};
  const int allocations = gpu->allocations;
  convolution.launch_filter(launch);
  convolution.execute(ones, output, launch);
  EXPECT_EQ(gpu->allocations, allocations);
  EXPECT_THAT(output.to_vector(), near(Floats(202, 202.F / 256)));
}

TEST(ConvolutionFilters, TheirMemoryLastsAsLongAsTheConvolutionOrARecording) {
  const auto gpu = std::make_shared<PretendGpu>(large_gpu());
  const loom::Device device = as_device(gpu);
  const Given problem = Given::complex({64}, {3}, loom::Mode::circular);
  const loom::Buffer input(device, std::vector<Complex>(64));
  loom::Buffer<Complex> output(device, 64);
  const auto use = [&](loom::Recording* for_filter, loom::Recording* for_launch) {
    loom::Convolution convolution(device, problem);
    convolution.launch_filter({.input = input.handle(), .recording = for_filter});
    convolution.execute(input, output, {.recording = for_launch});
  };
  use(nullptr, nullptr);
  const std::int64_t before = gpu->bytes_in_use();
  for (int i = 0; i < 20; ++i) use(nullptr, nullptr);
  EXPECT_EQ(gpu->bytes_in_use(), before);
  loom::Recording recording(device);
  use(&recording, nullptr);
  const std::int64_t spectrum = gpu->bytes_in_use() - before;
  EXPECT_GT(spectrum, 0);
  use(nullptr, &recording);
  EXPECT_EQ(gpu->bytes_in_use(), before + 2 * spectrum);
  recording.reset();
  EXPECT_EQ(gpu->bytes_in_use(), before);
}

}  // namespace
}  // namespace loomfft::test
