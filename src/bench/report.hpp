// A benchmark's results, for people and for programs.
#pragma once

#include <string>

#include "bench/benchmark.hpp"

namespace loomfft::bench {

// A row for each case, the suites' geometric means, planning times, failures and notes.
std::string as_table(const Results& results);

// docs/benchmark.md describes the format.
std::string as_json(const Results& results);

// The reverse. Throws, with the reason, if the text is anything else.
Results results_in(const std::string& json);

}  // namespace loomfft::bench
