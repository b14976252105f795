// Devices for tests, and a way to make one run a plan of the test's choosing.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "check/trial.hpp"
#include "exec/compiled_convolution.hpp"
#include "loomfft.hpp"
#include "plan/planner.hpp"
#include "runtime/device.hpp"

namespace loomfft::test {

// Whether LOOMFFT_LONG_TESTS asks for the exhaustive versions.
bool long_tests();

// The limits of an H100.
Limits large_gpu();

loom::Device as_device(const std::shared_ptr<runtime::Device>& device);
loom::Device pretend_gpu(const Limits& limits);
// The real CPU, planning as if it had this many bytes for a tile.
loom::Device small_cpu(std::int64_t tile_bytes, int max_radix = 64);

// Nothing on a machine without an NVIDIA GPU. On one with, a failure to open it is thrown.
std::optional<loom::Device> cuda_gpu();

// The library's own form of a problem.
Problem inner(const loom::Problem& problem);
Convolution inner(const loom::ConvolutionProblem& problem, const Limits& limits);

// From now on the device answers this problem with these choices.
void force(const loom::Device& device, const loom::Problem& problem, const plan::Choices& choices);
void force(const loom::Device& device, const loom::ConvolutionProblem& problem,
           const exec::CompiledConvolution::Forced& choices);

// Empty if the transform matches the reference and leaves all other memory alone. Otherwise all that it takes to repeat
// the failure.
std::string failure_of(const loom::Device& device, const check::Trial& trial);
inline std::string failure_of(const loom::Device& device, const loom::Problem& problem) {
  return failure_of(device, check::Trial{.problem = problem, .seed = 1});
}
inline std::string failure_of(const loom::Device& device, const loom::ConvolutionProblem& problem) {
  return failure_of(device, check::trial_of(problem));
}

using check::batched;

// The status and message with which `call` fails, as "invalid_argument: ...".
template <class Call>
std::string error_of(const Call& call) {
  constexpr std::array names{"", "invalid_argument", "unsupported", "no_device", "out_of_memory", "device", "internal"};
  try {
    call();
  } catch (const loom::Error& error) {
    return fmt::format("{}: {}", names.at(static_cast<int>(error.status())), error.what());
  }
  return "no error";
}

}  // namespace loomfft::test
