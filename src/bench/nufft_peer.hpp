// cuFINUFFT or FINUFFT, from a shared library that the user names.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "loomfft_nufft.hpp"
#include "runtime/library.hpp"

namespace loomfft::bench {

// A plan of the peer's, or of ours. Its calls need not wait for the device.
class NufftRunner {
 public:
  virtual ~NufftRunner() = default;
  virtual void set_points(const loom::Points& points, const loom::Points& targets) = 0;
  virtual void execute(void* input, void* output) = 0;
};

class NufftPeer {
 public:
  struct Way {
    std::string name;
    int method = 0;
    bool sorts = true;
  };

  // Throws unless the library is the one for this device.
  NufftPeer(const std::string& path, const loom::Device& device);

  [[nodiscard]] std::string name() const { return is_on_gpu_ ? "cuFINUFFT" : "FINUFFT"; }
  [[nodiscard]] std::vector<Way> ways(const loom::NufftProblem& problem) const;
  [[nodiscard]] std::unique_ptr<NufftRunner> plan(const loom::NufftProblem& problem, const Way& way) const;

 private:
  runtime::Library library_;
  bool is_on_gpu_;
};

}  // namespace loomfft::bench
