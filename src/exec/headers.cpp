#include "exec/headers.hpp"

#include "cpu/float_mode.hpp"
#include "exec/devices.hpp"
#include "exec/tables.hpp"
#include "kernel/fft_header.hpp"

namespace loomfft::exec {

print::Header fft_header(const std::string& prefix, const plan::Embedding& wanted, const print::Dialect& dialect) {
  const cpu::FloatMode exact_constants(FE_DFL_ENV);
  kernel::HeaderTables tables{dialect.copies_fixed_arrays};
  print::Header header = kernel::fft_header(prefix, wanted, tables);
  const runtime::Memory memory = upload_tables(open_device("cpu"), tables.wanted, Precision::fp64);
  const auto* values = reinterpret_cast<const double*>(pointer_to(memory.address()));
  for (ir::Kernel& function : header.functions) {
    for (ir::Buffer& buffer : function.buffers) {
      if (buffer.space != ir::Space::fixed) continue;
      if (!tables.in_parts) buffer.size = tables.wanted.size();
      const double* first = values + 2 * tables.starts.at(buffer.name);
      buffer.values.assign(first, first + 2 * buffer.size);
    }
  }
  return header;
}

}  // namespace loomfft::exec
