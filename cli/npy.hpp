// Reads any numeric .npy file as complex numbers, and writes those.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace loomfft::cli {

struct Array {
  std::vector<std::int64_t> shape;
  bool fortran_order = false;
  std::variant<std::vector<std::complex<float>>, std::vector<std::complex<double>>> values;
};

// As in numpy.fft, half and single precision give complex64, and everything else complex128.
Array read_npy(const std::string& path);

void write_npy(const std::string& path, const Array& array);

}  // namespace loomfft::cli
