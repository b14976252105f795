// One known item of a batch, and what the reference makes of it.
#pragma once

#include <cstdint>
#include <tuple>
#include <variant>
#include <vector>

#include "bench/job.hpp"
#include "check/reference.hpp"

namespace loomfft::bench {

// The error that loomfft promises. Those of a round trip's legs add up.
double error_bound(const Job& job);

// Its values are exact in the job's storage. They are floats in all but the halves, so fp32 and fp64 share a specimen.
class Specimen {
 public:
  // Jobs with the same key have the same specimen.
  using Key = std::tuple<Shape, Kind, int, bool>;
  static Key key(const Job& job);

  // About what the host needs to make one.
  static std::int64_t peak_bytes(const Job& job);

  // It serves the jobs of its key whose precision is no finer than this one's.
  explicit Specimen(const Job& job);

  // The item times `factor`, which is a power of two or its negative.
  void write_input(void* array, Storage storage, double factor) const;

  // The relative L2 error of what a leg made of that.
  [[nodiscard]] double error_after(std::size_t leg, const void* array, Storage storage, double factor) const;

 private:
  [[nodiscard]] std::complex<double> input(std::int64_t index) const;
  template <class Complex>
  std::vector<std::vector<Complex>> transformed() const;

  Job job_;  // of one item
  template <class Complex>
  using ByLeg = std::vector<std::vector<Complex>>;
  std::variant<ByLeg<std::complex<double>>, ByLeg<check::Exact>, ByLeg<check::TwoDoubleComplex>> expected_;
};

}  // namespace loomfft::bench
