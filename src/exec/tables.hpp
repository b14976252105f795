// Computes the constants that a plan's passes asked for, and puts them on its device.
#pragma once

#include <memory>

#include "algebra/tables.hpp"
#include "core/problem.hpp"
#include "runtime/device.hpp"

namespace loomfft::exec {

// It writes every byte, since an export holds the gaps between tables too.
runtime::Memory upload_tables(const std::shared_ptr<runtime::Device>& device, const algebra::TableSet& tables,
                              Precision precision);

}  // namespace loomfft::exec
