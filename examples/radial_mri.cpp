// Reconstructs an MRI image from radial spokes, by conjugate gradients on the normal equations, and writes it as a PGM
// picture. The samples are the exact Fourier transform of a phantom of ellipses, so they owe nothing to loomfft.
#include <cmath>
#include <cstdio>
#include <fstream>
#include <loomfft_nufft.hpp>
#include <numbers>

namespace {

using Values = std::vector<std::complex<float>>;
constexpr double pi = std::numbers::pi;
constexpr int side = 128;
constexpr int spokes = 201;
constexpr int samples = 2 * side;

// In pixels from the middle.
struct Ellipse {
  double brightness, y, x, height, width;
};
constexpr std::array phantom{Ellipse{1, 0, 0, 58, 45},     Ellipse{-0.7, 1, 0, 54, 41}, Ellipse{-0.2, -4, -14, 22, 7},
                             Ellipse{-0.2, -4, 14, 18, 6}, Ellipse{0.3, -32, 0, 9, 13}, Ellipse{0.5, 30, -8, 4, 4},
                             Ellipse{0.4, 34, 9, 3, 6}};

// J1(r) / r, from Bessel's integral.
double jinc(double r) {
  constexpr int steps = 160;
  double sum = 0;
  for (int i = 0; i < steps; ++i) {
    const double angle = pi * (i + 0.5) / steps;
    sum += std::cos(r * std::cos(angle)) * std::sin(angle) * std::sin(angle);
  }
  return sum / steps;
}

std::complex<float> measure(double ky, double kx) {
  std::complex<double> sum = 0;
  for (const auto& [brightness, y, x, height, width] : phantom) {
    sum += 2 * pi * brightness * height * width * jinc(std::hypot(height * ky, width * kx)) *
           std::polar(1.0, -ky * y - kx * x);
  }
  return std::complex<float>(sum);
}

double brightness_at(int row, int column) {
  double sum = 0;
  for (const auto& [brightness, y, x, height, width] : phantom) {
    if (std::hypot((row - side / 2.0 - y) / height, (column - side / 2.0 - x) / width) < 1) sum += brightness;
  }
  return sum;
}

float dot(const Values& a, const Values& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::real(std::conj(a[i]) * b[i]);
  return static_cast<float>(sum);
}

Values reconstruct(const loom::Device& device, const std::vector<float>& places, const Values& measured) {
  // Type 2 goes from the image to the samples, and its adjoint back.
  loom::Nufft scanner(device, {.type = 2, .modes = {side, side}, .tolerance = 1e-4});
  scanner.set_points(loom::Points::interleaved(loom::Buffer(device, places), 2));
  loom::Buffer<std::complex<float>> image(device, std::size_t{side} * side);
  loom::Buffer<std::complex<float>> data(device, measured.size());

  // Spokes crowd in the middle, so each sample is weighted by its radius.
  const auto back_project = [&](Values values) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] *= std::hypot(places[2 * i], places[2 * i + 1]);
    data.upload(values);
    scanner.execute_adjoint(data, image);
    return image.to_vector();
  };
  Values solution(image.size());
  Values residual = back_project(measured);
  Values direction = residual;
  for (int step = 0; step < 10; ++step) {
    image.upload(direction);
    scanner.execute(image, data);
    const Values response = back_project(data.to_vector());
    const float before = dot(residual, residual);
    const float length = before / dot(direction, response);
    for (std::size_t i = 0; i < solution.size(); ++i) {
      solution[i] += length * direction[i];
      residual[i] -= length * response[i];
    }
    const float kept = dot(residual, residual) / before;
    for (std::size_t i = 0; i < solution.size(); ++i) direction[i] = residual[i] + kept * direction[i];
  }
  return solution;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<float> places;
  Values measured;
  for (int spoke = 0; spoke < spokes; ++spoke) {
    for (int sample = 0; sample < samples; ++sample) {
      const std::complex<double> k = pi * (2 * sample + 1 - samples) / samples * std::polar(1.0, pi * spoke / spokes);
      places.insert(places.end(), {static_cast<float>(k.imag()), static_cast<float>(k.real())});
      measured.push_back(measure(k.imag(), k.real()));
    }
  }
  const loom::Device device;
  const Values image = reconstruct(device, places, measured);

  const char* path = argc > 1 ? argv[1] : "radial_mri.pgm";
  std::ofstream picture(path, std::ios::binary);
  picture << "P5 " << side << ' ' << side << " 255\n";
  double error = 0;
  for (int i = 0; i < side * side; ++i) {
    picture.put(static_cast<char>(std::lround(255 * std::clamp(image[i].real(), 0.0F, 1.0F))));
    error += std::abs(image[i].real() - brightness_at(i / side, i % side)) / (side * side);
  }
  if (!picture.flush()) throw std::runtime_error(std::string("cannot write ") + path);
  std::printf("%d spokes on %s: %s is off by %.3f on average, mostly at the edges\n", spokes, device.name().c_str(),
              path, error);
  return error < 0.03 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
