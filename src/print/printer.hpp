// Turns IR into source text. The text needs no headers, is the same on every run, and ignores the locale.
#pragma once

#include <string>

#include "ir/kernel.hpp"
#include "print/dialect.hpp"

namespace loomfft::print {

std::string source(const ir::Kernel& kernel, const Dialect& dialect);

}  // namespace loomfft::print
