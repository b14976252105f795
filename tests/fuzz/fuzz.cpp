// fuzz --target=NAME CORPUS [libFuzzer's flags], or with a file in place of the corpus to repeat a finding.
#include "fuzz/fuzz.hpp"

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "faults/heap.hpp"
#include "store/imaged_gpu.hpp"

namespace loomfft::test {
namespace {

// Valid problems may have any size. Lack of memory keeps them quick, and is an answer like any other.
constexpr std::size_t largest_block = 1 << 20;

FuzzTarget chosen;

void choose(const std::vector<std::string_view>& arguments) {
  std::vector<FuzzTarget> targets = file_targets();
  std::ranges::copy(struct_targets(), std::back_inserter(targets));
#ifdef LOOMFFT_HAS_MPI
  std::ranges::copy(mpi_targets(), std::back_inserter(targets));
#endif
  if (arguments.size() == 2 && arguments[1] == "--list") {
    for (const FuzzTarget& target : targets) fmt::print("{}\n", target.name);
    std::exit(0);
  }
  for (const FuzzTarget& target : targets) {
    if (arguments.size() > 2 && arguments[1] == fmt::format("--target={}", target.name)) chosen = target;
  }
  if (chosen.name == nullptr) report("give --target=NAME and a folder; --list has the names");
  const std::filesystem::path corpus = arguments[2];
  if (is_regular_file(corpus)) return;
  create_directories(corpus);
  int number = 0;
  for (const std::string& example : chosen.examples()) write_file(corpus / fmt::format("example{}", number++), example);
}

}  // namespace

void report(const std::string& fault) {
  fmt::print(stderr, "fuzz: {}\n", fault);
  std::abort();
}

bool accepts(loom_status status) {
  if (status == LOOM_ERROR_INTERNAL || status == LOOM_ERROR_DEVICE) report(loom_last_error());
  return status == LOOM_SUCCESS;
}

loom::Device fresh_device(bool is_gpu) { return is_gpu ? pretend_gpu(small_limits(4096, 8, 64)) : small_cpu(1 << 16); }

}  // namespace loomfft::test

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer declares these.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  loomfft::test::choose({*arguments, *arguments + *count});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace loomfft::test;  // NOLINT(google-build-using-namespace)
  heap.largest_block = largest_block;
  try {
    chosen.run({bytes, size});
  } catch (const loom::Error& error) {
    accepts(static_cast<loom_status>(error.status()));
  } catch (const loomfft::Error& error) {
    if (error.status() == loomfft::Status::internal) report(error.what());
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the C interface makes that a status
  }
  heap.largest_block = SIZE_MAX;
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
