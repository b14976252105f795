// The subcommands, apart from the parsing of the command line. Those that can find a wrong result return whether all
// was right; everything else that goes wrong is an exception.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/npy.hpp"

namespace loomfft::cli {

// In the order of their numbers in loomfft.h, without the defaults and the batch kind.
inline const std::vector<std::string> kind_names{"dft",  "real", "dct1", "dct2", "dct3",
                                                 "dct4", "dst1", "dst2", "dst3", "dst4"};
inline const std::vector<std::string> norm_names{"backward", "ortho", "forward", "none"};
inline const std::vector<std::string> precision_names{"fp32", "fp64", "two-float", "double-double"};
inline const std::vector<std::string> storage_names{"fp16", "bf16", "fp32", "fp64", "double-double", "int8", "int16"};
inline const std::vector<std::string> layout_names{"real", "interleaved", "split"};
inline const std::vector<std::string> mode_names{"full", "same", "valid", "causal", "circular"};

// What a transform and a convolution both have. An empty name or text is the default.
struct CommonArguments {
  std::vector<int> axes;
  std::vector<std::string> kinds{"dft"};  // one for all of those axes, or one for each
  std::vector<std::int64_t> lengths;      // of the last so many of them
  std::string precision;
  std::string input_storage;
  std::string output_storage;
  std::string intermediate_storage;
  std::string input_layout;
  std::string output_layout;
  std::string load;
  std::string store;
  std::vector<std::string> arrays;   // NAME=FILE, or NAME=SHAPE
  std::vector<std::string> scalars;  // NAME=NUMBER
};

struct TransformArguments {
  bool inverse = false;
  std::string norm = "backward";
  std::vector<std::string> input_windows{"0"};  // like the kinds
  std::vector<std::string> output_windows{"0"};
};

struct ConvolutionArguments {
  std::string filter;  // a file or a shape, or no_filter; empty for a transform
  std::string mode = "full";
  std::vector<int> summed;
  bool correlate = false;
  bool normalize = false;
  bool spectrum = false;
  std::vector<std::int64_t> taps;  // like the lengths
  std::string between;
};
inline const std::string no_filter = "none";

struct ProblemArguments : CommonArguments, TransformArguments, ConvolutionArguments {};

// An empty path is the default.
struct CacheArguments {
  std::string folder;
  bool is_off = false;
  std::string tuning_file;
};

struct FileArguments {
  CacheArguments cache;
  std::string input;
  RawArguments raw;  // of the input
  std::string output;
  ProblemArguments problem;
};

struct NufftArguments {
  CacheArguments cache;
  int type = 1;
  std::string points;
  std::string input;
  RawArguments raw;  // of the input
  std::string output;
  std::string modes;
  std::string targets;
  double tolerance = 1e-6;
  std::string precision;
  int sign = 0;
  double upsampling = 0;
  bool is_adjoint = false;
  bool has_fft_order = false;
  bool is_real = false;
  bool is_reproducible = false;
  bool skips_fft = false;
  bool explains = false;

  [[nodiscard]] bool starts_at_points() const { return (type != 2) != is_adjoint; }
};

struct PlanArguments {
  std::string shape;
  ProblemArguments problem;
  std::int64_t batch = 0;  // zero: no batch axis
  bool in_place = false;
  bool overwrite_input = false;
  std::string target;
  CacheArguments cache;
};

struct ExplainArguments {
  PlanArguments plan;
  int ranks = 0;  // zero: one device's plan
  bool pencils = false;
  bool transposed = false;
};

struct TuneArguments {
  PlanArguments plan;
  int candidates = 0;
};

// In the order of their numbers in loomfft_emit.h.
inline const std::vector<std::string> dialect_names{"cuda", "hip", "opencl", "metal", "glsl", "hlsl"};
inline const std::vector<std::string> level_names{"group", "subgroup", "thread"};
inline const std::vector<std::string> type_names{"i32", "u32", "i64", "u64", "fp32", "fp64"};

// Without a level or collectives, a plan's kernels. Otherwise a header, of whose plan only the shape and precision
// count.
struct EmitArguments {
  PlanArguments plan;
  std::string level;
  bool collectives = false;
  std::string dialect;
  std::optional<std::string> prefix;
  int threads = 0;
  int subgroup = 0;
  int shared_bytes = 0;
  std::vector<std::string> types;
};

struct SelftestArguments {
  bool quick = false;
  std::string lengths;
  std::int64_t step = 1;
  std::vector<std::string> kinds;
  bool long_lengths = false;
  std::uint64_t seed = 1;
};

struct BenchArguments {
  std::vector<std::string> suites;
  std::vector<std::string> shapes;
  std::vector<std::string> kinds;  // of the shapes; empty: c2c
  std::string precision;           // empty: each suite's own
  std::string storage;             // of the shapes
  std::string taps;                // if not empty, the one shape is convolved, as the next three say
  std::string mode = "circular";
  bool real = false;
  std::int64_t batch = 0;  // zero: as many as fit
  std::int64_t mib = 0;
  std::string part = "1/1";
  std::string json;
  std::vector<std::string> resumed;  // files
  int jobs = 0;                      // zero: threads of this process
  double seconds = 0;                // zero: no limit
  std::uint64_t seed = 1;
  bool no_peers = false;
  std::string nufft_peer;
  std::int64_t points = 0;  // zero: the usual number
};

void devices();
void fft(const std::string& device_name, const FileArguments& arguments);
void convolve(const std::string& device_name, const FileArguments& arguments);
void nufft(const std::string& device_name, const NufftArguments& arguments);
void explain(const std::string& device_name, const ExplainArguments& arguments);
void tune(const std::string& device_name, const TuneArguments& arguments);
void emit(const std::string& device_name, const EmitArguments& arguments);
void emit_header(const EmitArguments& arguments);  // what that does with a dialect
bool selftest(const std::string& device_name, const SelftestArguments& arguments);
bool benchmark(const std::string& device_name, const BenchArguments& arguments);
bool demonstrate(const std::string& device_name);

}  // namespace loomfft::cli
