// Prints the instructions of a kernel or a function as statements, and decides which values get a variable.
#pragma once

#include <string>

#include "print/dialect.hpp"

namespace loomfft::print {

// The statements, without the brackets around them.
std::string body(const ir::Kernel& kernel, const Dialect& dialect);

}  // namespace loomfft::print
