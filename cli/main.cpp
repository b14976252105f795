// The loomfft command: its options, its help and its exit status.
#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <limits>

#include "bench/nufft.hpp"
#include "bench/suites.hpp"
#include "cli/commands.hpp"
#include "loomfft_planning.h"

namespace loomfft::cli {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

void add_device(CLI::App& app, std::string& device) {
  app.add_option("--device", device, "Such as cpu, vulkan or cuda:1. Default: the best GPU, else the CPU");
}

CLI::Range positive() { return {std::int64_t{1}, std::int64_t{1} << 48, "POSITIVE"}; }

void add_common(CLI::App& app, CommonArguments& arguments, bool has_file) {
  const auto add_choice = [&](const char* name, auto& value, const std::vector<std::string>& names, const char* help) {
    return app.add_option(name, value, help)->check(CLI::IsMember(names));
  };
  const auto only = [](const std::vector<std::string>& names, int count) {
    return std::vector(names.begin(), names.begin() + count);
  };
  app.add_option("--axes", arguments.axes,
                 "The axes to transform; negative ones count from the end. Default: all, or all of a filter's")
      ->delimiter(',');
  add_choice("--kind", arguments.kinds, kind_names,
             "One for each of those axes, or one for all; real then halves the last. Default: dft")
      ->delimiter(',');
  app.add_option("--length", arguments.lengths, "Of the transforms along those axes, or the last few: NumPy's s")
      ->delimiter(',')
      ->check(positive());
  add_choice("--precision", arguments.precision, precision_names,
             has_file ? "The arithmetic. Default: as NumPy's for the file's type" : "The arithmetic. Default: fp32");
  add_choice(
      "--input-storage", arguments.input_storage, storage_names,
      has_file ? "Needed for bf16, as uint16, and double-double, as a last axis of 2" : "Default: the precision's");
  add_choice("--input-layout", arguments.input_layout, layout_names,
             has_file ? "Makes complex numbers of a last (interleaved) or a first (split) axis of 2"
                      : "Default: real where the kinds imply it, else interleaved");
  add_choice("--output-storage", arguments.output_storage, only(storage_names, 5), "Default: the precision's");
  add_choice("--output-layout", arguments.output_layout, layout_names, "Default: real if the result is");
  add_choice("--intermediate-storage", arguments.intermediate_storage, only(storage_names, 2),
             "Between passes, for speed in fp32. Default: the precision's");
  app.add_option("--load", arguments.load, "An expression that replaces each element x of the input, such as 'x * w'");
  app.add_option("--store", arguments.store, "The same for the result, such as 'log(norm(x))'");
  app.add_option("--array", arguments.arrays,
                 has_file ? "NAME=FILE, for the expressions" : "NAME=SHAPE[:LAYOUT][:STORAGE], for the expressions")
      ->allow_extra_args(false);
  app.add_option("--scalar", arguments.scalars, "NAME=NUMBER, for the expressions")->allow_extra_args(false);
}

std::vector<CLI::Option*> add_transform(CLI::App& app, TransformArguments& arguments) {
  return {app.add_flag("--inverse", arguments.inverse, "The inverse transform"),
          app.add_option("--norm", arguments.norm, "The scaling, as in NumPy and SciPy. Default: backward")
              ->check(CLI::IsMember(norm_names)),
          app.add_option("--input-window", arguments.input_windows,
                         "Where the input starts on each axis, or on all: an index, centred or ends. Default: 0")
              ->delimiter(','),
          app.add_option("--output-window", arguments.output_windows,
                         "The same for the output, with an optional count, as in centred:64")
              ->delimiter(',')};
}

std::vector<CLI::Option*> add_convolution(CLI::App& app, ConvolutionArguments& arguments) {
  CLI::Option* spectrum =
      app.add_flag("--spectrum", arguments.spectrum, "The filter is fftn of the taps, or with --kind real rfftn");
  return {spectrum,
          app.add_option("--taps", arguments.taps, "How many there are along each axis. Default: as many as fit")
              ->delimiter(',')
              ->check(positive())
              ->needs(spectrum),
          app.add_option("--mode", arguments.mode, "What is kept, as in SciPy. Default: full")
              ->check(CLI::IsMember(mode_names)),
          app.add_option("--sum", arguments.summed, "Axes of channels, whose products are summed")->delimiter(','),
          app.add_flag("--correlate", arguments.correlate, "Conjugate and reverse the filter"),
          app.add_flag("--normalize", arguments.normalize, "Divide each bin by its magnitude: phase correlation"),
          app.add_option("--between", arguments.between, "An expression that replaces each bin x of the product")};
}

void add_cache(CLI::App& app, CacheArguments& arguments) {
  const auto add_path = [&](const char* name, std::string& path, const char* help) {
    return app.add_option(name, path, help)
        ->check([](const std::string& text) { return text.empty() ? "give a path" : ""; })
        ->group("The cache folder");
  };
  CLI::Option* folder = add_path("--cache-folder", arguments.folder,
                                 "Keeps plans and tuning. Default: $LOOMFFT_CACHE_DIR, else the user's cache folder");
  app.add_flag("--no-cache", arguments.is_off, "Neither read nor write it")
      ->group(folder->get_group())
      ->excludes(folder);
  add_path("--tuning-file", arguments.tuning_file, "The winners of loomfft tune. Default: tuning.txt in that folder");
}

void add_raw(CLI::App& app, RawArguments& arguments) {
  CLI::Option* type = app.add_option("--dtype", arguments.type, "Its elements, such as complex64, int16 or '>f4'")
                          ->check([](const std::string& text) { return text.empty() ? "give a type" : ""; })
                          ->group("An input of raw binary");
  app.add_option("--shape", arguments.shape, "Its row-major shape, such as 256x256. Default: one axis")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->group(type->get_group())
      ->needs(type);
}

void add_options(CLI::App& app, FileArguments& arguments) {
  const bool convolves = app.get_name() == "convolve";
  app.add_option(convolves ? "SIGNAL" : "IN", arguments.input, "A .npy file of real or complex numbers")->required();
  if (convolves) app.add_option("FILTER", arguments.problem.filter, "Another, or with --between: none")->required();
  app.add_option("OUT", arguments.output, "The .npy file to write")->required();
  add_common(app, arguments.problem, true);
  convolves ? add_convolution(app, arguments.problem) : add_transform(app, arguments.problem);
  add_raw(app, arguments.raw);
  add_cache(app, arguments.cache);
}

void add_options(CLI::App& app, NufftArguments& arguments) {
  app.add_option("TYPE", arguments.type, "1: points to modes; 2: modes to points; 3: points to targets")
      ->required()
      ->check(CLI::Range(1, 3));
  app.add_option("POINTS", arguments.points, "A .npy file with a row of 1, 2 or 3 coordinates for each point")
      ->required();
  app.add_option("IN", arguments.input, "A .npy file of strengths or modes; any axes before theirs are a batch")
      ->required();
  app.add_option("OUT", arguments.output, "The .npy file to write")->required();
  CLI::Option* modes = app.add_option("--modes", arguments.modes, "Their shape, such as 64x64, unless IN has it");
  app.add_option("--targets", arguments.targets, "For type 3: a file like POINTS")->excludes(modes);
  app.add_option("--tolerance", arguments.tolerance, "The relative error. Default: 1e-6")->check(CLI::PositiveNumber);
  app.add_option("--precision", arguments.precision, "The arithmetic. Default: the finest of the files'")
      ->check(CLI::IsMember({"fp32", "fp64"}));
  app.add_option("--sign", arguments.sign, "Of the exponent. Default: -1 in type 2, otherwise 1")
      ->check(CLI::IsMember({-1, 1}));
  app.add_flag("--adjoint", arguments.is_adjoint, "The conjugate transpose: from the other end, with the other sign");
  app.add_flag("--fft-order", arguments.has_fft_order, "The modes start at 0, as an FFT's do, and not at the least");
  app.add_flag("--real", arguments.is_real, "Write only the real parts of the values at the points");
  app.add_flag("--reproducible", arguments.is_reproducible, "The same bits on every run");
  app.add_flag("--skip-fft", arguments.skips_fft, "Only spread to, or interpolate from, a grid of the modes' shape");
  app.add_option("--upsampling", arguments.upsampling, "The fine grid over the modes, 1.2 to 4. Default: by cost");
  app.add_flag("--explain", arguments.explains, "Print what was chosen");
  add_raw(app, arguments.raw);
  add_cache(app, arguments.cache);
}

void add_options(CLI::App& app, PlanArguments& arguments) {
  app.add_option("SHAPE", arguments.shape, "A row-major array, such as 256x256; of a real DFT, the real one")
      ->required();
  add_common(app, arguments.problem, false);
  app.add_option("--batch", arguments.batch, "How many such arrays")->check(positive());
  app.add_flag("--in-place", arguments.in_place, "The output replaces the input, and a real axis is padded");
  CLI::Option* overwrite =
      app.add_flag("--overwrite-input", arguments.overwrite_input, "The plan may work in its input");
  app.add_option("--target", arguments.target, "A GPU that need not be present, such as sm_90, gfx942 or apple");
  CLI::Option* filter = app.add_option("--filter", arguments.problem.filter, "SHAPE[:LAYOUT][:STORAGE], or none")
                            ->group("A convolution")
                            ->check([](const std::string& text) { return text.empty() ? "give a shape, or none" : ""; })
                            ->excludes(overwrite);
  for (CLI::Option* option : add_transform(app, arguments.problem)) option->excludes(filter);
  for (CLI::Option* option : add_convolution(app, arguments.problem)) option->needs(filter)->group(filter->get_group());
  add_cache(app, arguments.cache);
}

void add_options(CLI::App& app, ExplainArguments& arguments) {
  add_options(app, arguments.plan);
  CLI::Option* ranks =
      app.add_option("--ranks", arguments.ranks, "The exchanges between so many ranks, which hold slabs")
          ->group("A transform over MPI")
          ->check(CLI::Range(1, 1 << 20));
  app.add_flag("--pencils", arguments.pencils, "They hold pencils instead")->group(ranks->get_group())->needs(ranks);
  app.add_flag("--transposed", arguments.transposed, "The spectrum holds axis 0 whole")
      ->group(ranks->get_group())
      ->needs(ranks);
  for (const char* name : {"--target", "--filter", "--length", "--overwrite-input", "--array", "--scalar", "--load",
                           "--store", "--input-window", "--output-window", "--input-layout", "--output-layout",
                           "--input-storage", "--output-storage", "--intermediate-storage"}) {
    ranks->excludes(app.get_option(name));
  }
}

void add_options(CLI::App& app, TuneArguments& arguments) {
  add_options(app, arguments.plan);
  app.remove_option(app.get_option("--target"));
  app.add_option("--candidates", arguments.candidates, "How many of the cost model's best to time. Default: 8")
      ->check(CLI::Range(1, LOOM_MAX_CANDIDATES));
}

void add_options(CLI::App& app, EmitArguments& arguments) {
  add_options(app, arguments.plan);
  const std::vector<CLI::Option*> of_a_plan = app.get_options();
  CLI::Option* shape = app.get_option("SHAPE")->required(false);
  const auto add = [&](const char* name, auto& value, const char* help) {
    return app.add_option(name, value, help)->group("A header for your own kernels");
  };
  CLI::Option* dialect = add("--dialect", arguments.dialect, "Its language")->check(CLI::IsMember(dialect_names));
  CLI::Option* level = add("--level", arguments.level, "A transform of length SHAPE, shared by this many threads")
                           ->check(CLI::IsMember(level_names))
                           ->needs(dialect, shape);
  CLI::Option* threads = add("--threads", arguments.threads, "Of one transform, or of the collectives' work group");
  CLI::Option* collectives = app.add_flag("--collectives", arguments.collectives, "The collectives instead")
                                 ->group(dialect->get_group())
                                 ->needs(dialect, threads)
                                 ->excludes(level, shape, app.get_option("--precision"));
  threads->needs(dialect);
  add("--subgroup", arguments.subgroup,
      "The lanes that may shuffle: needed at the subgroup level, and optional for the collectives")
      ->needs(dialect);
  add("--shared-bytes", arguments.shared_bytes, "The most that a transform may use. Default: 32768")->needs(level);
  add("--types", arguments.types, "Of the collectives. Default: i32,u32,fp32")
      ->delimiter(',')
      ->check(CLI::IsMember(type_names))
      ->needs(collectives);
  add("--prefix", arguments.prefix, "Of every name. Default: loom_fft, or loom")->needs(dialect);
  for (CLI::Option* option : of_a_plan) {
    if (option != shape && option != app.get_option("--precision") && option != app.get_help_ptr())
      dialect->excludes(option);
  }
  app.callback([=] {
    if (dialect->empty() && shape->empty()) throw CLI::RequiredError("SHAPE");
    if (!dialect->empty() && level->empty() && collectives->empty())
      throw CLI::RequiredError("--level or --collectives");
  });
}

void add_options(CLI::App& app, SelftestArguments& arguments) {
  app.add_flag("--quick", arguments.quick, "Only a few trials of each kind, for slow compilers and drivers");
  app.add_option("--lengths", arguments.lengths, "Check every length of a range instead, such as 1:4096");
  app.add_option("--step", arguments.step, "With --lengths: take only every so many");
  app.add_option("--kind", arguments.kinds,
                 "For --lengths (default: c2c) and --long (default: all): any of c2c,r2c,c2r,dct1,...,dst4,all")
      ->delimiter(',');
  app.add_flag("--long", arguments.long_lengths, "Check a sample of lengths up to 2^26 instead");
  app.add_option("--seed", arguments.seed, "Chooses the sample and the data. Default: 1");
}

void add_options(CLI::App& app, BenchArguments& arguments) {
  std::vector<std::string> suites = bench::suite_names();
  suites.emplace_back(bench::nufft_suite);
  app.add_option("SUITE", arguments.suites, "Default: those from pow2 to half")->check(CLI::IsMember(suites));
  CLI::Option* shape =
      app.add_option("--shape", arguments.shapes, "A shape of your own, such as 64x64; may be repeated")
          ->delimiter(',')
          ->allow_extra_args(false);
  app.add_option("--kind", arguments.kinds, "Of your shapes; may be repeated. Default: c2c")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(std::vector<std::string>(bench::kind_names.begin(), bench::kind_names.end())))
      ->needs(shape);
  app.add_option("--storage", arguments.storage, "Times your shapes in this storage too")
      ->check(CLI::IsMember({"fp16", "bf16", "fp32", "fp64"}))
      ->needs(shape);
  app.add_option("--precision", arguments.precision,
                 "Only this arithmetic. Default: all of a suite's; fp32 and fp64 for a shape")
      ->check(CLI::IsMember({"fp32", "fp64", "two-float", "double-double"}));
  CLI::Option* taps = app.add_option("--taps", arguments.taps, "Convolves your one shape with a filter of this shape")
                          ->needs(shape)
                          ->excludes("--kind", "--precision");
  app.add_option("--mode", arguments.mode, "Of that convolution. Default: circular")
      ->check(CLI::IsMember(std::vector<std::string>(bench::mode_names.begin(), bench::mode_names.end())))
      ->needs(taps);
  app.add_flag("--real", arguments.real, "Its data and its filter are real")->needs(taps);
  app.add_option("--batch", arguments.batch, "Its items. Default: as many as fit")->check(positive())->needs(taps);
  app.add_option("--mib", arguments.mib, "MiB of input. Default: 512 on a GPU, 64 on the CPU, less in a small memory")
      ->check(positive());
  app.add_option("--part", arguments.part, "Such as 2/8: every 8th shape, starting with the 2nd");
  app.add_option("--json", arguments.json, "Also write the results to this file");
  app.add_option("--resume", arguments.resumed, "Keep this file's results, and time only the rest; may be repeated")
      ->allow_extra_args(false);
  app.add_option("--jobs", arguments.jobs, "Plan in this many processes, which is faster than threads")
      ->check(CLI::Range(1, 1024));
  app.add_option("--seconds", arguments.seconds, "Take the cases in a random order, and stop after about this long")
      ->check(CLI::Range(0.001, 1e7, "POSITIVE"));
  app.add_option("--seed", arguments.seed, "Chooses that order. Default: 1")->needs("--seconds");
  CLI::Option* no_peers = app.add_flag("--no-peers", arguments.no_peers, "Do not time other libraries");
  app.add_option("--nufft-peer", arguments.nufft_peer,
                 "For nufft: the shared library of cuFINUFFT, or on the CPU FINUFFT")
      ->excludes(no_peers);
  app.add_option("--points", arguments.points, "For nufft: how many, with modes to match. Default: 10000000")
      ->check(CLI::Range(1, 1'000'000'000));
}

int run(int argc, char** argv) {
  CLI::App app("Fourier transforms on a GPU or the CPU. Without a subcommand, it runs, checks and times one.",
               "loomfft");
  app.set_version_flag("--version", std::string("loomfft ") + loom_version());
  app.require_subcommand(0, 1);
  std::string device;
  add_device(app, device);

  const auto add = [&](const char* name, const char* help, auto& arguments) {
    CLI::App* command = app.add_subcommand(name, help);
    add_options(*command, arguments);
    add_device(*command, device);
    return command;
  };
  FileArguments file_arguments;
  NufftArguments nufft_arguments;
  ExplainArguments explain_arguments;
  TuneArguments tune_arguments;
  EmitArguments emit_arguments;
  SelftestArguments selftest_arguments;
  BenchArguments bench_arguments;
  app.add_subcommand("devices", "List the devices, and say why any back end is missing");
  add("fft", "Transform a .npy file", file_arguments);
  add("convolve", "Convolve or correlate two .npy files", file_arguments);
  add("nufft", "Transform between scattered points and modes, in .npy files", nufft_arguments);
  add("explain", "Show a plan: passes, radices, bytes moved and scratch", explain_arguments);
  add("tune", "Time a plan's best candidates, and keep the winner for later planning", tune_arguments);
  add("emit", "Print the source of a plan's kernels, or a header for your own", emit_arguments);
  add("selftest", "Check a device against the reference, and print a report", selftest_arguments);
  add("bench", "Time a device, beside the peers that are installed", bench_arguments);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : exit_usage;
  }

  bool passed = true;
  if (app.got_subcommand("devices")) devices();
  if (app.got_subcommand("fft")) fft(device, file_arguments);
  if (app.got_subcommand("convolve")) convolve(device, file_arguments);
  if (app.got_subcommand("nufft")) nufft(device, nufft_arguments);
  if (app.got_subcommand("explain")) explain(device, explain_arguments);
  if (app.got_subcommand("tune")) tune(device, tune_arguments);
  if (app.got_subcommand("emit")) emit(device, emit_arguments);
  if (app.got_subcommand("selftest")) passed = selftest(device, selftest_arguments);
  if (app.got_subcommand("bench")) passed = benchmark(device, bench_arguments);
  if (app.get_subcommands().empty()) passed = demonstrate(device);
  if (std::fflush(stdout) != 0) throw std::system_error(errno, std::generic_category(), "cannot write the output");
  return passed ? 0 : exit_failure;
}

}  // namespace
}  // namespace loomfft::cli

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like any other, and is cleaned up after
  try {
    return loomfft::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("loomfft: the host is out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "loomfft: %s\n", error.what());
  }
  return loomfft::cli::exit_failure;
}
