// Texts and files. A checksum would stop the fuzzer at the door, so some targets also make it right again.
#include <filesystem>

#include "cli/npy.hpp"
#include "cli/npy_header.hpp"
#include "faults/heap.hpp"
#include "fuzz/fuzz.hpp"
#include "loomfft_planning.hpp"
#include "store/envelope.hpp"
#include "store/imaged_gpu.hpp"
#include "store/images.hpp"
#include "support/draw.hpp"
#include "support/folder.hpp"

namespace loomfft::test {
namespace {

using Texts = std::vector<std::string>;

void expect_right(const loom::Device& device, const loom::Problem& problem) {
  if (const std::string failure = failure_of(device, problem); !failure.empty()) report(failure);
}

// The first byte chooses the precision and the device.
void run_expression(std::string_view bytes) {
  if (bytes.empty()) return;
  const loom::Device device = fresh_device((bytes[0] & 28) == 4);
  loom::Problem problem = batched(2, {4}, static_cast<loom::Precision>(bytes[0] & 3));
  problem.expressions = {
      .store = std::string(bytes.substr(1)), .arrays = {{"a", {4}}, {"b", {3, 5}}}, .scalar_names = {"s"}};
  const loom::Plan plan(device, problem);
  const auto buffer = [&](std::size_t size) { return loom::Buffer(device, std::vector<char>(size, 63)); };
  const std::size_t real = plan.input_info().element_bytes / 2;
  const std::array buffers{buffer(16 * real), buffer(plan.output_info().bytes), buffer(4 * real), buffer(15 * real)};
  plan.launch({.input = buffers[0].handle(),
               .output = buffers[1].handle(),
               .arrays = {buffers[2], buffers[3]},
               .scalars = {2}});
}

Texts example_expressions() {
  return {"0x * a[i1] + b[i0, 4 - i1] * s", "1log(norm(x) + 1e-3) ^ 2.5", "2i1 < 2 && !(s == 0) ? conj(x) : -x / 3j",
          "$exp(1j * pi * k1 / n1) * sqrt(abs(x))", "3min(real(x), imag(x)) + atan2(s, i0) + floor(cos(i1))"};
}

void run_npy(std::string_view bytes) {
  const Folder folder;
  const std::string path = folder.path() + "/array.npy";
  write_file(path, std::string(bytes));
  heap.largest_block = 32 << 20;  // it reads in pieces of 1 MiB
  cli::NpyArray array = cli::read_array(path);
  cli::make_row_major(array);
  cli::write_npy(path, array);
  const cli::NpyArray again = cli::read_array(path);
  if (again.shape != array.shape || again.type != array.type || again.data != array.data) report("the copy differs");
}

Texts example_arrays() {
  const std::string data(48, 'x');
  return {cli::npy_header_bytes({"<c8", false, {2, 3}}) + data, cli::npy_header_bytes({">f4", true, {3, 2, 2}}) + data,
          cli::npy_header_bytes({"|b1", false, {}}) + data};
}

std::string exported(const loom::Device& device, const check::Trial& trial) {
  return as_text(trial.convolution ? loom::export_convolution({device, *trial.convolution})
                                   : loom::export_plan({device, trial.problem}));
}

Texts drawn_sections(std::size_t section, bool is_gpu) {
  Texts texts;
  for (int seed = 0; seed < 8; ++seed) {
    check::Dice dice(seed);
    const std::string bytes =
        exported(fresh_device(is_gpu), (seed % 2 == 0 ? draw_trial : draw_convolution)(dice, 20, true));
    texts.emplace_back(store::unseal(Blob(bytes)).at(section).view());
  }
  return texts;
}

// As they are, and as the statement of an export from another release.
void run_import(std::string_view bytes) {
  const loom::Device device = fresh_device();
  const auto take = [&](const char* kind, auto import) {
    for (const std::string& data :
         {std::string(bytes), store::seal({Blob(kind), Blob(std::string(bytes)), Blob("")})}) {
      if (error_of([&] { import(device, as_bytes(data)); }).starts_with("internal")) report(loom_last_error());
    }
  };
  take("plan", loom::import_plan);
  take("convolution", loom::import_convolution);
  take("kernels", loom::import_kernels);
}

Texts example_imports() {
  Texts texts = drawn_sections(1, false);
  texts.push_back(exported(fresh_device(), {.problem = batched(1, {4})}));
  return texts;
}

// An image holds code, and one with the right checksum is trusted to run. But reading it must be safe.
void run_image(std::string_view bytes) {
  const auto read = [&]<class Image>(const char* kind, const Image& /*type*/) {
    const std::string data = store::seal({Blob(kind), Blob(), Blob("stamp"), Blob(std::string(bytes)), Blob("blob")});
    try {
      std::ignore = store::Stored<Image>::read(Blob(data), "stamp");
    } catch (const Error& error) {
      if (error.status() == Status::internal) throw;
    }
  };
  read("plan", exec::PlanImage());
  read("convolution", exec::ConvolutionImage());
  read("kernels", store::Kernels());
  std::ignore = store::read_winner(std::string(bytes));
}

const loom::Problem& kept_problem() {
  static const loom::Problem problem = batched(2, {6});
  return problem;
}

// The name and the contents of the file with that ending, after one plan.
std::pair<std::string, std::string> written(const char* extension, loom::Measuring measuring) {
  const Folder folder;
  const loom::Plan plan(loom::with_planning(fresh_device(), {.cache_folder = folder.path(), .measuring = measuring}),
                        kept_problem());
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    const std::filesystem::path& file = entry.path();
    if (file.extension() == extension) return {file.filename(), contents_of(file)};
  }
  report("no file was written");
}

// Whatever a cache folder holds, the result is right.
void run_in_folder(const std::string& name, std::string_view bytes) {
  const Folder folder;
  const std::string path = folder.path() + "/" + name;
  write_file(path, std::string(bytes));
  expect_right(loom::with_planning(fresh_device(), {.cache_folder = folder.path()}), kept_problem());
  write_file(path, std::string(bytes));
  expect_right(loom::with_planning(fresh_device(), {.tuning_file = path}), kept_problem());
}

void run_cache(std::string_view bytes) {
  static const std::string name = written(".plan", loom::Measuring::never).first;
  run_in_folder(name, bytes);
}

}  // namespace

std::vector<FuzzTarget> file_targets() {
  return {{"expression", run_expression, example_expressions},
          {"npy", run_npy, example_arrays},
          {"import", run_import, example_imports},
          {"image", run_image, [] { return drawn_sections(3, true); }},
          {"cache", run_cache, [] { return Texts{written(".plan", loom::Measuring::never).second}; }},
          {"tuning", [](std::string_view bytes) { run_in_folder("tuning.txt", bytes); },
           [] { return Texts{written(".txt", loom::Measuring::always).second}; }}};
}

}  // namespace loomfft::test
