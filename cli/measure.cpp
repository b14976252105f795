// `loomfft selftest`, `bench`, and the command without arguments: how right and how fast a device is.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "bench/benchmark.hpp"
#include "bench/crew.hpp"
#include "bench/fused_suites.hpp"
#include "bench/nufft.hpp"
#include "bench/report.hpp"
#include "check/selftest.hpp"
#include "check/trials.hpp"
#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/output_file.hpp"
#include "core/error.hpp"

namespace loomfft::cli {
namespace {

// On stderr: a terminal gets one line that changes, and a log a line every few seconds.
class Progress {
 public:
  void operator()(std::size_t finished, std::size_t total) {
    const auto now = std::chrono::steady_clock::now();
    if (finished < total && now - shown_ < std::chrono::milliseconds(terminal_ ? 100 : 5000)) return;
    shown_ = now;
    fmt::print(stderr, "{} of {} done after {:.0f} s{}", finished, total,
               std::chrono::duration<double>(now - start_).count(), terminal_ && finished < total ? '\r' : '\n');
  }

 private:
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point shown_;
};

std::vector<check::Trial> trials_of(const SelftestArguments& arguments) {
  check::TrialChoice choice{.quick = arguments.quick,
                            .long_lengths = arguments.long_lengths,
                            .length_step = arguments.step,
                            .kinds = arguments.kinds,
                            .seed = arguments.seed};
  if (!arguments.lengths.empty()) {
    std::tie(choice.first_length, choice.last_length) =
        parse_ordered_pair(arguments.lengths, ':', std::int64_t{1} << 40, "--lengths 1:4096");
  }
  return check::choose_trials(choice);
}

// The command line has checked that the name is one of the enumeration's.
template <class Enum>
Enum named(const std::string& name) {
  int number = 0;
  while (name != name_of(static_cast<Enum>(number))) ++number;
  return static_cast<Enum>(number);
}

bench::Suite convolution_of(const BenchArguments& arguments, const std::vector<bench::Shape>& shapes) {
  if (shapes.size() != 1) fail(Status::invalid_argument, "--taps goes with one shape, but there are {}", shapes.size());
  if (arguments.storage == "fp64")
    fail(Status::invalid_argument, "--taps times fp32: choose --storage fp16, bf16 or fp32");
  return bench::custom_convolution(
      {.shape = shapes.front(),
       .taps = parse_shape(arguments.taps),
       .mode = named<bench::Mode>(arguments.mode),
       .batch = arguments.batch,
       .format = {arguments.storage.empty() ? Storage::fp32 : named<Storage>(arguments.storage),
                  arguments.real ? Layout::real : Layout::interleaved}});
}

bench::Results results_in_file(const std::string& path) {
  const std::ifstream file(path);
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  try {
    return bench::results_in(text.str());
  } catch (const std::exception& error) {
    fail(Status::invalid_argument, "{} is not the JSON of `loomfft bench`: {}", path, error.what());
  }
}

bench::Options options_of(const BenchArguments& arguments) {
  std::vector<bench::Shape> shapes;
  shapes.reserve(arguments.shapes.size());
  for (const std::string& shape : arguments.shapes) shapes.push_back(parse_shape(shape));
  bench::Options options{.suites = bench::choose_suites(arguments.suites, shapes),
                         .mib = arguments.mib,
                         .peers = !arguments.no_peers,
                         .seconds = arguments.seconds,
                         .seed = arguments.seed};
  for (const std::string& path : arguments.resumed) options.earlier.push_back(results_in_file(path));
  bench::Suite& custom = options.suites.back();
  if (!arguments.kinds.empty()) custom.kinds.clear();
  for (const std::string& kind : arguments.kinds) custom.kinds.push_back(named<bench::Kind>(kind));
  if (!arguments.precision.empty()) {
    options.precisions = {named<Precision>(arguments.precision)};
    custom.numbers = {{options.precisions.front()}};
  }
  // Beside the default storage, so that the report can compare the two.
  if (!arguments.storage.empty()) {
    const bench::Numbers asked{custom.numbers.front().precision, named<Storage>(arguments.storage)};
    custom.numbers.resize(1);
    if (asked != custom.numbers.front()) custom.numbers.push_back(asked);
  }
  if (!arguments.taps.empty()) custom = convolution_of(arguments, shapes);
  std::tie(options.part, options.parts) = parse_ordered_pair(arguments.part, '/', 1'000'000, "--part 2/8");
  return options;
}

// Prints the results of `run`, which is given the options. Any JSON file gets them as they come, and at the end.
template <class Options, class Run>
bool run_and_report(const std::string& json, Options options, const Run& run) {
  const auto save = [&](const auto& results) { write_whole(json, {bench::as_json(results)}); };
  if (!json.empty()) {
    check_writable(json);
    if (!std::filesystem::is_other(json)) options.save = save;  // a pipe would get every version
  }
  const auto results = run(options);
  fmt::print("{}", bench::as_table(results));
  if (!json.empty()) save(results);
  return results.passed();
}

bool benchmark_nuffts(const std::string& device_name, const BenchArguments& arguments) {
  const bool has_others = arguments.suites.size() > 1 || !arguments.shapes.empty() || !arguments.resumed.empty() ||
                          arguments.mib != 0 || arguments.jobs != 0 || arguments.seconds != 0;
  if (has_others) {
    fail(Status::invalid_argument,
         "the suite nufft runs by itself, and takes only --nufft-peer, --points, --precision, --part and --json");
  }
  bench::NufftOptions options{arguments.nufft_peer};
  if (arguments.points > 0) options.points = arguments.points;
  if (!arguments.precision.empty())
    options.precision = static_cast<loom::Precision>(named<Precision>(arguments.precision));
  std::tie(options.part, options.parts) = parse_ordered_pair(arguments.part, '/', 1'000'000, "--part 2/8");
  return run_and_report(arguments.json, std::move(options), [&](const bench::NufftOptions& all) {
    return bench::run_nuffts(loom::Device(device_name), all, Progress());
  });
}

}  // namespace

bool selftest(const std::string& device_name, const SelftestArguments& arguments) {
  const std::vector<check::Trial> trials = trials_of(arguments);
  const check::Report report = check::selftest(loom::Device(device_name), trials, Progress());
  fmt::print("{}", report.text);
  if (!report.passed) fmt::print("--seed {} repeats these trials. Please send us this report.\n", arguments.seed);
  return report.passed;
}

bool benchmark(const std::string& device_name, const BenchArguments& arguments) {
  if (std::ranges::count(arguments.suites, bench::nufft_suite) > 0) return benchmark_nuffts(device_name, arguments);
  if (!arguments.nufft_peer.empty() || arguments.points != 0) {
    fail(Status::invalid_argument, "--nufft-peer and --points go with the suite nufft: name that, or leave them out");
  }
  unsetenv("LOOMFFT_CACHE_DIR");  // cold plans must be cold
  const bool forks = arguments.jobs > 0 || std::ranges::count(arguments.suites, bench::latency_suite) > 0;
  return run_and_report(arguments.json, options_of(arguments), [&](const bench::Options& options) {
    return forks ? bench::run_in_processes(device_name, options, std::max(arguments.jobs, 1), Progress())
                 : bench::run_benchmark(loom::Device(device_name), options, Progress());
  });
}

bool demonstrate(const std::string& device_name) {
  const bench::Options options{.suites = {{"", {{1024}}}}, .precisions = {Precision::fp32}, .peers = false};
  const bench::Results results = bench::run_benchmark(loom::Device(device_name), options, [](auto, auto) {});
  const bench::Case& item = results.cases.front();
  const auto& job = std::get<bench::Job>(item.job);
  const bench::Timing& timing = item.timings.front();
  fmt::print("loomfft {} on {}, {}\n{} transforms of length {} in fp32, {} MiB of random data\n", loom_version(),
             results.device, results.description, job.batch, job.item_elements(), results.mib);
  if (!results.passed()) {
    fmt::print("FAILED: {}\n", timing.failure);
    return false;
  }
  fmt::print("  planned in {:.1f} ms\n", timing.plan_seconds * 1e3);
  fmt::print("  error {:.2e} against a more precise reference, within the bound of {:.2e}\n", timing.error,
             item.error_bound);
  fmt::print("  ran in {:.3f} ms: {:.1f} GB/s, {:.2f} times as long as a copy of the data\n", timing.seconds * 1e3,
             1e-9 * static_cast<double>(job.moved_bytes()) / timing.seconds, timing.seconds / item.floor_seconds);
  fmt::print("--help lists what else the command does.\n");
  return true;
}

}  // namespace loomfft::cli
