// A C++ program of release 0.1.
#include <cstdio>
#include <cstdlib>
#include <loomfft.hpp>
#include <loomfft_collectives.hpp>
#include <loomfft_convolution.hpp>
#include <loomfft_nufft.hpp>
#include <loomfft_planning.hpp>

namespace {

using Complex = std::complex<float>;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "%s is wrong\n", what);
  std::exit(1);
}

bool is_near(Complex a, Complex b) { return std::abs(a - b) < 1e-4F; }

void transform(const loom::Device& device) {
  const loom::Buffer<Complex> input(device, {1, 2, 3, 4});
  loom::Buffer<Complex> output(device, 4);
  const loom::Plan plan(device, {2, 2});
  loom::import_plan(device, loom::export_plan(plan)).execute(input, output);
  expect(is_near(output.to_vector()[2], -4), "an imported transform");

  loom::Problem problem = loom::Problem::dft({4}, loom::Precision::fp32, loom::Direction::inverse);
  problem.scaling = loom::Scaling::none;
  problem.axes[0].output_window = loom::Window::centred(4);
  problem.expressions = {.store = "x * gain", .scalar_names = {"gain"}};
  loom::Plan(device, problem).launch({.input = input.handle(), .output = output.handle(), .scalars = {2}});
  expect(is_near(output.to_vector()[2], 20), "a centred transform");

  const std::vector<double> reals{1, 1, 1};
  std::vector<double> cosines(3);
  loom::Plan(device, loom::Problem::dct({3}, 2, loom::Precision::fp64)).execute(reals.data(), cosines.data());
  expect(std::abs(cosines[0] - 6) < 1e-12, "a cosine transform");
}

void convolve(const loom::Device& device) {
  loom::Convolution convolution(device, loom::ConvolutionProblem::real({3}, {2}, loom::Mode::valid));
  loom::Buffer<float> output(device, convolution.output_info().elements());
  convolution.set_filter(loom::Buffer<float>(device, {1, 10}));
  convolution.execute(loom::Buffer<float>(device, {1, 2, 4}), output);
  expect(is_near(output.to_vector()[1], 24), "a convolution");
}

void spread(const loom::Device& device) {
  loom::Nufft nufft(device, {.type = 1, .modes = {3}});
  loom::Buffer<Complex> modes(device, 3);
  nufft.set_points(loom::Points::of(loom::Buffer(device, std::vector{0.5F})));
  nufft.execute(loom::Buffer(device, std::vector<Complex>{1}), modes);
  expect(is_near(modes.to_vector()[2], std::polar(1.0F, 0.5F)), "a non-uniform transform");
}

void reduce(const loom::Device& device) {
  const loom::Collective most(
      device, {.kind = loom::CollectiveKind::reduce, .op = loom::Operator::max, .input_type = loom::type_of<int>()});
  loom::Buffer<int> result(device, 1);
  most.execute(loom::Buffer<int>(device, {4, 9, 2}), result);
  expect(result.to_vector()[0] == 9, "a reduction");
}

}  // namespace

int main() {
  try {
    const loom::Device device = loom::with_planning(loom::Device("cpu"), {.cache_folder = ""});
    transform(device);
    convolve(device);
    spread(device);
    reduce(device);
    const loom::Plan empty(device, {0});
  } catch (const loom::Error& error) {
    expect(
        error.status() == loom::StatusCode::invalid_argument && std::string(error.what()).starts_with("axes[0].extent"),
        error.what());
    return 0;
  }
  return 1;
}
