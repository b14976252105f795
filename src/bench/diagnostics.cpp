// The C interface to the self-test and the benchmark.
#include "api/edge.hpp"
#include "bench/benchmark.hpp"
#include "bench/report.hpp"
#include "check/selftest.hpp"
#include "check/trials.hpp"
#include "loomfft_diagnostics.h"

namespace loomfft::bench {
namespace {

struct OwnedReport : loom_report {
  OwnedReport(bool all_right, std::string for_people, std::string for_programs = "")
      : loom_report{}, kept_text(std::move(for_people)), kept_json(std::move(for_programs)) {
    size = sizeof(loom_report);
    text = kept_text.c_str();
    json = kept_json.empty() ? nullptr : kept_json.c_str();
    passed = all_right ? 1 : 0;
  }
  std::string kept_text;
  std::string kept_json;
};

loom::Device shared(const loom_device* device) {
  return loom::Device::adopt(new loom_device(api::require(device, "device")));
}

template <class Struct>
Struct read_options(const Struct* options) {
  return options != nullptr ? api::read_struct(options, "options") : Struct{};
}

template <class Struct>
Progress progress_of(const Struct& options) {
  return [&options](std::size_t finished, std::size_t total) {
    if (options.progress != nullptr) options.progress(options.progress_context, finished, total);
  };
}

std::vector<std::string> names_in(const char* list) {
  std::vector<std::string> names;
  for (std::string_view rest = list != nullptr ? list : ""; !rest.empty();) {
    names.emplace_back(rest.substr(0, rest.find(',')));
    rest.remove_prefix(std::min(rest.size(), names.back().size() + 1));
  }
  return names;
}

std::vector<Shape> shapes_in(const loom_benchmark_options& given) {
  if (given.shape == nullptr && given.rank == 0) return {};
  if (given.rank < 1 || given.rank >= LOOM_MAX_RANK) {
    fail(Status::invalid_argument, "options.rank is {}: a shape has 1 to {} extents", given.rank, LOOM_MAX_RANK - 1);
  }
  const Shape shape(&api::require(given.shape, "options.shape"), given.shape + given.rank);
  double elements = 1;
  for (const std::int64_t extent : shape) elements *= static_cast<double>(extent);
  if (std::ranges::min(shape) < 1 || elements > static_cast<double>(max_elements)) {
    fail(Status::invalid_argument, "options.shape is {}: extents are positive, and their product is at most 2^48",
         shape_text(shape));
  }
  return {shape};
}

Options options_of(const loom_benchmark_options& given) {
  if (given.mib < 0) fail(Status::invalid_argument, "options.mib is {}: give a size, or zero", given.mib);
  Options options{.suites = choose_suites(names_in(given.suites), shapes_in(given)), .mib = given.mib, .peers = false};
  if (given.without_fp32 != 0) std::erase_if(options.precisions, std::not_fn(needs_fp64));
  if (given.without_fp64 != 0) std::erase_if(options.precisions, needs_fp64);
  if (options.precisions.empty()) {
    fail(Status::invalid_argument, "options.without_fp32 and options.without_fp64 are both set: clear one");
  }
  return options;
}

}  // namespace
}  // namespace loomfft::bench

using namespace loomfft;  // NOLINT(google-build-using-namespace)

void loom_report_release(loom_report* report) { delete static_cast<bench::OwnedReport*>(report); }

loom_status loom_selftest(loom_device* device, const loom_selftest_options* options, loom_report** report) {
  return api::guarded([&] {
    api::require(report, "report") = nullptr;
    const loom_selftest_options given = bench::read_options(options);
    const std::vector<check::Trial> trials =
        check::choose_trials({.quick = given.quick != 0,
                              .long_lengths = given.long_lengths != 0,
                              .first_length = given.first_length,
                              .last_length = given.last_length,
                              .length_step = given.length_step != 0 ? given.length_step : 1,
                              .kinds = bench::names_in(given.kinds),
                              .seed = std::max<std::uint64_t>(given.seed, 1)});
    check::Report found = check::selftest(bench::shared(device), trials, bench::progress_of(given));
    *report = new bench::OwnedReport(found.passed, std::move(found.text));
  });
}

loom_status loom_benchmark(loom_device* device, const loom_benchmark_options* options, loom_report** report) {
  return api::guarded([&] {
    api::require(report, "report") = nullptr;
    const loom_benchmark_options given = bench::read_options(options);
    const bench::Results results =
        bench::run_benchmark(bench::shared(device), bench::options_of(given), bench::progress_of(given));
    *report = new bench::OwnedReport(results.passed(), bench::as_table(results), bench::as_json(results));
  });
}
