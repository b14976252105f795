// A benchmark's results, for people and for programs.
#pragma once

#include <string>

#include "bench/benchmark.hpp"

namespace loomfft::bench {

// A row for each case, the suites' geometric means, planning times, failures and notes.
std::string as_table(const Results& results);

// docs/command.md describes the format.
std::string as_json(const Results& results);

}  // namespace loomfft::bench
