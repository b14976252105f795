// Offsets and sizes beyond 32 bits, and beyond the digits of a float.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include "check/compare.hpp"
#include "check/host.hpp"
#include "check/random.hpp"
#include "check/stored.hpp"
#include "conformance/every_device.hpp"

namespace loomfft::test {
namespace {

using Element = std::complex<float>;
constexpr std::int64_t far = (std::int64_t{1} << 31) + 5;

// Two rows 8 * far bytes apart, in place. Real elements are smaller, and so lie more than 2^32 apart.
void expect_far_real_rows_match(const loom::Device& device, void* memory, loom::Problem problem) {
  const auto reals = [&](Side side) { return check::layout_of(problem, side) == loom::Layout::real ? 1 : 2; };
  const loom::Storage storage = check::storage_of(problem, Side::input);
  const int size = check::stored_bytes(storage);
  problem.placement = loom::Placement::in_place;
  problem.axes[0].input_stride = 8 * far / (size * reals(Side::input));
  problem.axes[0].output_stride = 8 * far / (size * reals(Side::output));

  std::vector<std::byte> bytes(800);
  const auto element = [&](Side side, std::int64_t i) {
    const auto part = [&](int p) { return check::load_real(storage, &bytes[(i * reals(side) + p) * size]).high; };
    return check::Exact(part(0), reals(side) == 2 ? part(1) : 0);
  };
  std::vector<check::Exact> input;
  std::vector<check::Exact> output;
  for (const std::int64_t row : {0, 1}) {
    for (int i = 0; i < 800; i += size)
      check::store_real(storage, check::random_element<double>(row, i).real(), &bytes[i]);
    for (int i = 0; i < check::shape_of(problem, Side::input)[1]; ++i) input.push_back(element(Side::input, i));
    loom::detail::check(loom_buffer_upload(device.handle(), memory, 8 * far * row, bytes.data(), 800, nullptr));
  }
  loom::Plan(device, problem).launch({.input = memory, .output = memory});
  for (const std::int64_t row : {0, 1}) {
    loom::detail::check(loom_buffer_download(device.handle(), memory, 8 * far * row, bytes.data(), 800, nullptr));
    for (int i = 0; i < check::shape_of(problem, Side::output)[1]; ++i) output.push_back(element(Side::output, i));
  }
  EXPECT_LT(check::relative_error(output, check::reference_transform(problem, input)), check::error_bound(problem))
      << describe(check::Trial{.problem = problem});
}

// Two rows that far apart, transformed along one axis and along both.
void expect_far_rows_match(const loom::Device& device, void* memory) {
  for (const loom::AxisKind kind : {loom::AxisKind::batch, loom::AxisKind::dft}) {
    for (const std::int64_t stride : {far, -far}) {
      const std::int64_t origin = stride < 0 ? far : 0;
      std::vector<Element> rows = check::random_input<float>(3, 200);
      std::vector<check::Exact> expected(rows.begin(), rows.end());
      check::reference_dft(expected, {2, 100}, {kind == loom::AxisKind::dft, true}, false);
      for (int row = 0; row < 2; ++row) {
        loom::detail::check(
            loom_buffer_upload(device.handle(), memory, 8 * (origin + row * stride), &rows[100 * row], 800, nullptr));
      }
      const auto offset = static_cast<std::uint64_t>(8 * origin);
      loom::Plan(device, {.axes = {{2, stride, stride, kind}, {100, 1, 1}}, .placement = loom::Placement::in_place})
          .launch({.input = memory, .input_offset = offset, .output = memory, .output_offset = offset});
      for (int row = 0; row < 2; ++row) {
        loom::detail::check(
            loom_buffer_download(device.handle(), memory, 8 * (origin + row * stride), &rows[100 * row], 800, nullptr));
      }
      EXPECT_LT(check::relative_error(rows, expected), check::error_bound({100}, Precision::fp32));
    }
    for (const loom::Direction direction : {loom::Direction::forward, loom::Direction::inverse}) {
      expect_far_real_rows_match(
          device, memory, {.axes = {{2, 0, 0, kind}, {100, 1, 1, loom::AxisKind::real_dft}}, .direction = direction});
    }
    expect_far_real_rows_match(device, memory,
                               {.axes = {{2, 0, 0, kind}, {100, 1, 1, loom::AxisKind::dct2}},
                                .input_storage = loom::Storage::fp16,
                                .output_storage = loom::Storage::fp16});
  }
}

// A few impulses have a spectrum that is known at every bin. This takes two arrays of 17 GB.
void expect_huge_scaled_transform_matches(const loom::Device& device) {
  constexpr std::int64_t length = std::int64_t{17} << 27;
  constexpr std::int64_t piece = 1 << 24;
  loom::Buffer<Element> input(device, length);
  loom::Buffer<Element> output(device, length);
  const std::vector<Element> zeros(piece);
  for (std::int64_t first = 0; first < length; first += piece) input.upload(zeros, first);
  const std::array<std::int64_t, 3> impulses{1, 1234567891, length - 7};
  for (const std::int64_t place : impulses) input.upload(std::array{Element(1)}, place);
  loom::Plan(device, {.axes = loom::row_major({length}), .scaling = loom::Scaling::forward}).execute(input, output);

  check::ErrorSum error;
  std::vector<Element> bins(4096);
  for (std::int64_t first = length - 4096; first >= 0; first -= 20000003) {
    output.download(bins, first);
    for (std::int64_t i = 0; i < 4096; ++i) {
      check::Exact sum;
      for (const std::int64_t place : impulses) {
        sum += std::polar(1.0L / length, -2 * std::acos(-1.0L) * (place * (first + i) % length) / length);
      }
      error.add(bins[i], sum);
    }
  }
  EXPECT_LT(error.relative(), check::error_bound({length}, Precision::fp32));
}

// Drivers that only play a GPU have no buffers of that size.
class Wide : public OnDevice {
 protected:
  [[nodiscard]] bool is_cpu() const { return device().name() == "cpu"; }

  // Whether it is a GPU with so much memory, and allows a buffer of half that. NVIDIA's Vulkan allows only 4 GB.
  [[nodiscard]] bool has_room(double bytes) const {
    if (is_cpu() || is_played() || static_cast<double>(device().memory_bytes()) < bytes) return false;
    const std::string answer = error_of([&] { loom::Buffer<char>(device(), static_cast<std::size_t>(bytes / 2)); });
    return answer.find("one of its buffers holds at most") == std::string::npos;
  }
};
INSTANTIATE_TEST_SUITE_P(On, Wide, ::testing::Values("cpu"), by_name);
INSTANTIATE_TEST_SUITE_P(Large, Wide, ::testing::Values("cuda", "hip", "opencl", "vulkan"), by_name);

TEST_P(Wide, RowsTwoTo31ApartMatch) {
  if (!is_cpu()) {
    if (!has_room(20e9)) GTEST_SKIP() << "needs a buffer of 17 GB";
    return expect_far_rows_match(device(), loom::Buffer<Element>(device(), far + 100).handle());
  }
  const std::size_t bytes = 8 * (far + 100);  // of which two pages are touched
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  expect_far_rows_match(device(), memory);
  munmap(memory, bytes);
}

// As bytes, they fit in a smaller buffer. Each row is an impulse.
TEST_P(Wide, RowsOfBytesTwoTo31ApartMatch) {
  if (!has_room(5e9)) GTEST_SKIP() << "needs a buffer of 2 GB";
  loom::Buffer<std::int8_t> input(device(), far + 100);
  loom::Buffer<Element> output(device(), 200);
  for (const loom::AxisKind kind : {loom::AxisKind::batch, loom::AxisKind::dft}) {
    std::vector<check::Exact> expected;
    for (const int row : {0, 1}) {
      std::vector<std::int8_t> values(100);
      values[3 + row] = 7;
      input.upload(values, row * far);
      expected.insert(expected.end(), values.begin(), values.end());
    }
    check::reference_dft(expected, {2, 100}, {kind == loom::AxisKind::dft, true}, false);
    const loom::Problem problem{.axes = {{2, far, 100, kind}, {100, 1, 1}},
                                .input_storage = loom::Storage::int8,
                                .input_layout = loom::Layout::real};
    loom::Plan(device(), problem).execute(input, output);
    EXPECT_LT(check::relative_error(output.to_vector(), expected), check::error_bound({100}, Precision::fp32));
  }
}

TEST_P(Wide, MoreThanTwoTo31ElementsMatch) {
  if (is_cpu() ? !long_tests() || check::available_bytes() < 40e9 : !has_room(40e9)) {
    GTEST_SKIP() << "needs 40 GB, and on the CPU the long tests";
  }
  expect_huge_scaled_transform_matches(device());
}

TEST_P(Wide, AFineGridOfMoreThan2To24CellsKeepsItsDigitsInFp32) {
  if (is_played()) GTEST_SKIP() << "needs a GPU";
  const check::NufftCase item{{.modes = {9'000'000}, .rank = 1, .tolerance = 1e-5, .upsampling = 2}, 3000};
  const check::PointLists points = item.coordinates(false, 1);
  const check::Complexes strengths = item.values(true, 1, 1);
  loom::Nufft nufft(device(), item.problem);
  nufft.set_points(check::PointBuffers(device(), item, points).points);
  ASSERT_GT(nufft.info().grid[0], 1 << 24);
  const loom::Buffer<char> input(device(), item.bytes_of(strengths, true));
  const loom::Buffer<char> modes(device(), 8 * item.count(false));
  nufft.launch({.input = input.handle(), .output = modes.handle()});
  const check::DirectSums sums(item, points, {}, strengths, false, 300);
  EXPECT_LE(sums.error_of(item.values_in(modes.to_vector(), false)), 2e-5);
}

// The strengths take 27 GB. Every vector but the last is zero.
TEST_P(Wide, AHundredThousandNonUniformTransformsMatch) {
  if (!has_room(45e9)) GTEST_SKIP() << "needs buffers of 27 and 13 GB";
  constexpr std::int64_t vectors = 100'000;
  const check::NufftCase item{{.modes = {129, 129}, .rank = 2, .tolerance = 1e-4, .batch_count = vectors}, 33282};
  const check::PointLists points = item.coordinates(false, 1);
  const check::Complexes strengths = item.values(true, 1, 1);
  loom::Nufft nufft(device(), item.problem);
  nufft.set_points(check::PointBuffers(device(), item, points).points);
  const std::vector<char> last = item.bytes_of(strengths, true);
  std::vector<char> modes(8 * item.count(false));
  loom::Buffer<char> input(device(), vectors * last.size());
  const loom::Buffer<char> output(device(), vectors * modes.size());
  const std::vector<char> zeros(500 * last.size());
  for (std::size_t first = 0; first < input.size(); first += zeros.size()) input.upload(zeros, first);
  input.upload(last, input.size() - last.size());
  nufft.launch({.input = input.handle(), .output = output.handle()});
  output.download(modes, output.size() - modes.size());
  EXPECT_LE(check::DirectSums(item, points, {}, strengths, false, 300).error_of(item.values_in(modes, false)), 2e-4);
  output.download(modes, output.size() - 2 * modes.size());
  EXPECT_EQ(item.values_in(modes, false), check::Complexes(item.count(false)));
}

}  // namespace
}  // namespace loomfft::test
