// The 2-D transform of a plane wave, through the C++ interface, on the best device.
#include <complex>
#include <cstdio>
#include <loomfft.hpp>
#include <numbers>
#include <vector>

int main() try {
  constexpr int rows = 48;
  constexpr int columns = 64;
  std::vector<std::complex<float>> image;
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      image.emplace_back(std::polar(1.0, 2 * std::numbers::pi * (3.0 * y / rows + 5.0 * x / columns)));
    }
  }

  const loom::Device device;
  const loom::Plan plan(device, {rows, columns});
  loom::Buffer<std::complex<float>> input(device, image), output(device, image.size());
  plan.execute(input, output);
  std::vector spectrum = output.to_vector();

  // The whole wave lies in bin (3, 5).
  std::complex<float>& peak = spectrum[3 * columns + 5];
  std::printf("on %s, bin (3, 5) holds %.2f\n", device.name().c_str(), peak.real());
  peak -= rows * columns;
  float squared_error = 0;
  for (const std::complex<float> bin : spectrum) squared_error += std::norm(bin);
  return squared_error < 1e-4 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
