// The cases that the benchmark times.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "bench/fused_job.hpp"

namespace loomfft::bench {

using AnyJob = std::variant<Job, ConvolutionJob, WindowJob>;

enum class Batch {
  full,    // as many items as fit in the input
  medium,  // in a sixteenth of it
  single,  // one, which may take twice the input
};

// Every shape, as every kind, in each of the numbers; and then the fused jobs. Several may share a name.
struct Suite {
  std::string name;
  std::vector<Shape> shapes{};
  std::vector<Kind> kinds{Kind::c2c};
  std::vector<Numbers> numbers{{Precision::fp32}, {Precision::fp64}};
  bool by_default = true;  // whether it runs when none is named
  std::function<std::vector<AnyJob>(std::int64_t input_bytes)> fused{};
  std::string group{};  // a part of the suite that is also summed by itself
  Batch batch = Batch::full;
  int replays = 9;
};

// Its cases also time the host: planning and launching.
inline constexpr const char* latency_suite = "latency";

const std::vector<Suite>& all_suites();
std::vector<std::string> suite_names();

// The named suites, and then "custom" with the shapes. With neither, the default ones. Throws at an unknown name.
std::vector<Suite> choose_suites(const std::vector<std::string>& names, const std::vector<Shape>& shapes);

// Such as "256x256".
std::string shape_text(const Shape& shape);

// Such as "fp64", or "fp32/bf16" where the storage is not the default.
std::string numbers_text(Numbers numbers);

// What a report says of any job.
struct Label {
  std::string kind;
  Shape shape;
  std::string sizes;  // the shape, with the taps and the padding where they matter
  Numbers numbers;
  std::int64_t batch;
  std::int64_t moved_bytes;
};

Label label_of(const AnyJob& job);

// Such as "256x256 fp32", or "r2c 256x256 fp32".
std::string job_text(const AnyJob& job);

}  // namespace loomfft::bench
