// What the benchmark times. The peers' modules include this too, so it needs nothing to be linked.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

#include "core/precision.hpp"

namespace loomfft::bench {

inline constexpr std::int64_t mebibyte = 1 << 20;

using Shape = std::vector<std::int64_t>;

// R2C and C2R halve the last axis. A round trip is the one and then the other. Cosines and sines are on every axis.
enum class Kind { c2c, r2c, c2r, round_trip, dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4 };

inline constexpr std::array kind_names{"c2c",  "r2c",  "c2r",  "r2c+c2r", "dct1", "dct2",
                                       "dct3", "dct4", "dst1", "dst2",    "dst3", "dst4"};

constexpr const char* name_of(Kind kind) { return kind_names[static_cast<std::size_t>(kind)]; }
using loomfft::name_of;

struct Numbers {
  Precision precision = Precision::fp32;
  Storage storage = default_storage(precision);      // of the input and the output
  auto operator<=>(const Numbers&) const = default;  // NOLINT(modernize-use-nullptr): it mistakes the 0 of <=>
};

// An unscaled, out-of-place transform of every axis of `batch` packed row-major arrays. Only C2R is inverse.
struct Job {
  Shape shape;  // of R2C and C2R: on the real side
  std::int64_t batch = 1;
  Kind kind = Kind::c2c;
  Numbers numbers{};
  bool operator==(const Job&) const = default;

  // The single transforms that make up the job. Each reads what the one before it wrote.
  [[nodiscard]] std::vector<Job> legs() const {
    if (kind != Kind::round_trip) return {*this};
    return {{shape, batch, Kind::r2c, numbers}, {shape, batch, Kind::c2r, numbers}};
  }

  // The peers' C2R works in its input, so loomfft's may too.
  [[nodiscard]] bool may_overwrite_input() const { return kind == Kind::c2r; }

  [[nodiscard]] std::int64_t item_elements() const {
    std::int64_t elements = 1;
    for (const std::int64_t extent : shape) elements *= extent;
    return elements;
  }
  [[nodiscard]] std::int64_t input_reals() const { return reals(kind == Kind::c2r); }
  [[nodiscard]] std::int64_t output_reals() const { return reals(kind == Kind::r2c); }

  // Of one item.
  [[nodiscard]] std::int64_t input_bytes() const { return input_reals() * bytes_of(numbers.storage); }
  [[nodiscard]] std::int64_t output_bytes() const { return output_reals() * bytes_of(numbers.storage); }

  // What all the legs must read and write, for the whole batch.
  [[nodiscard]] std::int64_t moved_bytes() const {
    std::int64_t bytes = 0;
    for (const Job& leg : legs()) bytes += batch * (leg.input_bytes() + leg.output_bytes());
    return bytes;
  }

 private:
  [[nodiscard]] std::int64_t reals(bool is_half_spectrum) const {
    if (is_half_spectrum) return item_elements() / shape.back() * (shape.back() / 2 + 1) * 2;
    return item_elements() * (kind == Kind::c2c ? 2 : 1);
  }
};

}  // namespace loomfft::bench
