// Checks and times non-uniform transforms, beside cuFINUFFT or FINUFFT.
#pragma once

#include <optional>

#include "check/nufft_case.hpp"
#include "check/selftest.hpp"

namespace loomfft::bench {

inline constexpr const char* nufft_suite = "nufft";
inline constexpr std::int64_t usual_points = 10'000'000;

struct NufftTiming {
  std::string way;
  std::string failure{};  // if not empty, the times do not count
  double tolerance = 0;
  double error = 0;
  double seconds = 0;
  double set_points_seconds = 0;
};

struct NufftRow {
  std::string group;
  check::NufftCase item;
  NufftTiming own{};
  std::vector<NufftTiming> peers{};  // each of its ways
};

struct NufftResults {
  std::string device;
  std::string description;
  std::string peer;  // empty if there is none
  std::vector<NufftRow> rows;

  [[nodiscard]] bool passed() const;
};

struct NufftOptions {
  std::string peer_path{};
  std::int64_t points = usual_points;  // the modes are scaled to keep the density
  std::optional<loom::Precision> precision{};
  int part = 1;  // takes every `parts`-th case, starting with this one
  int parts = 1;
  std::function<void(const NufftResults&)> save{};  // is given the results after each case
};

NufftResults run_nuffts(const loom::Device& device, const NufftOptions& options, const check::Progress& progress);

// json.cpp has the second.
std::string as_table(const NufftResults& results);
std::string as_json(const NufftResults& results);

}  // namespace loomfft::bench
