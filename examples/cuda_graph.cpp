// loomfft inside a CUDA program: the program's own memory and stream, and a round trip captured in a graph.
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <loomfft.hpp>
#include <stdexcept>
#include <vector>

namespace {

constexpr int exit_skipped = 77;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

int main() try {
  if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
    std::puts("skipped: there is no CUDA device");
    return exit_skipped;
  }

  constexpr int length = 131;
  constexpr int batch = 100;
  std::vector<std::complex<float>> host(std::size_t{batch} * length);
  const std::size_t bytes = host.size() * sizeof host[0];
  void* signal = nullptr;
  void* spectrum = nullptr;
  void* restored = nullptr;
  cudaStream_t stream = nullptr;
  for (void** buffer : {&signal, &spectrum, &restored}) check(cudaMalloc(buffer, bytes));
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));

  // The runtime has made its context current. Plan before capturing, since planning allocates and copies.
  const loom::Device device = loom::Device::wrap_cuda();
  const std::vector<loom::Axis> rows = loom::row_major({batch, length}, {1});
  const loom::Plan forward(device, loom::Problem{.axes = rows});
  const loom::Plan inverse(device, loom::Problem{.axes = rows, .direction = loom::Direction::inverse});

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t round_trip = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  forward.execute(signal, spectrum, stream);
  inverse.execute(spectrum, restored, stream);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&round_trip, graph, 0));

  // Each replay gets new data: an impulse in every row, whose spectrum is exp(-2 pi i k position / length).
  double error = 0;
  for (const int position : {1, 70}) {
    std::fill(host.begin(), host.end(), 0);
    for (int row = 0; row < batch; ++row) host[row * length + position] = 1;
    std::vector<std::complex<float>> bins(host.size());
    std::vector<std::complex<float>> again(host.size());
    check(cudaMemcpyAsync(signal, host.data(), bytes, cudaMemcpyHostToDevice, stream));
    check(cudaGraphLaunch(round_trip, stream));
    check(cudaMemcpyAsync(bins.data(), spectrum, bytes, cudaMemcpyDeviceToHost, stream));
    check(cudaMemcpyAsync(again.data(), restored, bytes, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    for (std::size_t i = 0; i < host.size(); ++i) {
      const double angle = -2 * std::acos(-1.0) * static_cast<double>(i % length * position) / length;
      error += std::abs(std::complex<double>(bins[i]) - std::polar(1.0, angle)) + std::abs(again[i] - host[i]);
    }
  }
  error /= static_cast<double>(host.size());
  std::printf("two replays on %s: the mean error is %.1e\n", device.description().c_str(), error);

  check(cudaGraphExecDestroy(round_trip));
  check(cudaGraphDestroy(graph));
  check(cudaStreamDestroy(stream));
  for (void* buffer : {signal, spectrum, restored}) check(cudaFree(buffer));
  return error < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
