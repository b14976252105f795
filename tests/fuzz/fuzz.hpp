// A fuzzer's target takes any bytes. It may refuse them, but not crash, hang, or blame loomfft itself.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "loomfft.hpp"

namespace loomfft::test {

struct FuzzTarget {
  const char* name;
  void (*run)(std::string_view bytes);
  std::vector<std::string> (*examples)();  // to start from
};

std::vector<FuzzTarget> file_targets();
std::vector<FuzzTarget> struct_targets();
std::vector<FuzzTarget> mpi_targets();

// Ends the process, which makes libFuzzer keep the input.
[[noreturn]] void report(const std::string& fault);

// Whether the call succeeded. An internal error is a fault.
bool accepts(loom_status status);

// With no plans in memory.
loom::Device fresh_device(bool is_gpu = false);

}  // namespace loomfft::test
