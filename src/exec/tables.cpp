#include "exec/tables.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "algebra/rader.hpp"
#include "core/numbers.hpp"
#include "core/roots.hpp"
#include "core/storage.hpp"
#include "cpu/threads.hpp"
#include "exec/compiled_plan.hpp"
#include "exec/devices.hpp"
#include "runtime/host/host.hpp"

namespace loomfft::exec {
namespace {

using algebra::Table;
using algebra::TableSet;
using algebra::TableView;

constexpr std::int64_t entries_per_range = 1 << 13;

// Complex numbers on the host, as a precision keeps them. They start as zeros.
class Entries {
 public:
  Entries(std::int64_t count, Precision precision)
      : storage_(native_storage(precision)), bytes_(count * element_bytes(precision)) {}

  [[nodiscard]] ExactRoot at(std::int64_t i) const {
    return {load_real(storage_, bytes_.data(), 2 * i), load_real(storage_, bytes_.data(), 2 * i + 1)};
  }
  void set(std::int64_t i, const ExactRoot& value) {
    store_real(value.re, storage_, bytes_.data(), 2 * i);
    store_real(value.im, storage_, bytes_.data(), 2 * i + 1);
  }
  [[nodiscard]] std::vector<std::byte>& bytes() { return bytes_; }

 private:
  Storage storage_;
  std::vector<std::byte> bytes_;
};

class Chirp {
 public:
  explicit Chirp(std::int64_t length) : order_(2 * length), roots_(order_, length) {}
  ExactRoot operator()(std::int64_t j) const { return roots_(multiply_mod(j, j, order_)); }

 private:
  std::int64_t order_;
  RootSource roots_;
};

// What a spectrum is computed in. Two floats have five bits fewer than a double.
Precision for_spectrum(Precision precision) {
  return precision == Precision::double_double ? precision : Precision::fp64;
}

Entries wrapped_chirp(const Table& table, Precision precision) {
  const std::int64_t n = table.padded;
  Entries wrapped(n, precision);
  const Chirp chirp(table.length);
  cpu::parallel_for(table.length, entries_per_range, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t j = begin; j < end; ++j) {
      const ExactRoot root = chirp(j);
      for (const std::int64_t place : {j, (n - j) % n}) wrapped.set(place, {root.re, -root.im});
    }
  });
  return wrapped;
}

Entries permuted_roots(const Table& table, Precision precision) {
  const std::int64_t n = table.padded;
  Entries permuted(n, precision);
  const RootSource roots(table.length, n);
  const std::vector<std::int64_t> powers = algebra::generator_powers(table.length);
  for (std::int64_t j = 0; j < std::min(n, algebra::shortest_rader_padding(table.length)); ++j) {
    permuted.set((n - j) % n, roots(powers[j % (table.length - 1)]));
  }
  return permuted;
}

// Unscaled, by our own transform on the CPU. That length has only short butterflies, so this ends.
Entries spectrum_of(const Table& table, Precision precision) {
  Entries sequence =
      table.kind == Table::Kind::chirp_spectrum ? wrapped_chirp(table, precision) : permuted_roots(table, precision);
  Entries spectrum(table.padded, precision);
  const Problem problem{.axes = {{table.padded, 1, 1}}, .precision = precision};
  const CompiledPlan transform(open_device("cpu"), problem);
  transform.launch({.input = {{sequence.bytes().data()}}, .output = {{spectrum.bytes().data()}}});
  return spectrum;
}

// Zeros follow them, up to where the next table starts.
template <class Entry>
Entries filled(const TableView& view, Precision precision, const Entry& entry) {
  Entries values(round_up(view.size(), TableSet::alignment), precision);
  cpu::parallel_for(view.size(), entries_per_range, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      std::int64_t rest = i;
      std::int64_t index = view.first;
      for (const TableView::Run& run : view.runs) {
        index += rest % run.extent * run.weight;
        rest /= run.extent;
      }
      values.set(i, entry(index));
    }
  });
  return values;
}

Entries entries_of(const TableView& view, Precision precision) {
  const Table& table = view.table;
  if (table.kind == Table::Kind::roots) return filled(view, precision, RootSource(table.length, view.size()));
  if (table.kind == Table::Kind::chirp) return filled(view, precision, Chirp(table.length));
  const Entries spectrum = spectrum_of(table, for_spectrum(precision));
  const auto n = static_cast<double>(table.padded);
  return filled(view, precision, [&](std::int64_t j) {
    // Rader's is periodic. A tile at the ragged end of the grid reads past a chirp's, for elements that it then drops.
    const ExactRoot value = spectrum.at(j % table.padded);
    return ExactRoot{value.re / n, value.im / n};
  });
}

// The system may promise memory that it does not have, and then kill the process.
void check_host_memory(const TableView& view, Precision precision) {
  const std::int64_t needed =
      view.size() * element_bytes(precision) + view.table.padded * 2 * element_bytes(for_spectrum(precision));
  if (needed <= runtime::host_memory_bytes()) return;
  fail(Status::out_of_memory,
       "the host is out of memory: the tables for a factor of {} take {} bytes to compute, and it has {}; choose a "
       "length with smaller prime factors",
       view.table.length, needed, runtime::host_memory_bytes());
}

}  // namespace

runtime::Memory upload_tables(const std::shared_ptr<runtime::Device>& device, const TableSet& tables,
                              Precision precision) {
  if (tables.size() == 0) return {};
  const int bytes = element_bytes(precision);
  for (const auto& entry : tables.entries()) check_host_memory(entry.view, precision);
  const std::int64_t end = tables.size() * bytes;
  runtime::Memory memory(device, end);
  const auto upload = [&](std::int64_t first, std::span<const std::byte> padded) {
    device->upload(memory.address(first), padded.data(), std::min<std::int64_t>(std::ssize(padded), end - first),
                   device->own_queue());
  };
  for (const auto& [view, start] : tables.entries()) upload(start * bytes, entries_of(view, precision).bytes());
  for (const auto& [words, start] : tables.words()) {
    std::vector<std::uint32_t> padded = words;
    padded.resize(round_up(std::ssize(words), TableSet::alignment * bytes / 4));
    upload(start * 4, std::as_bytes(std::span(padded)));
  }
  return memory;
}

}  // namespace loomfft::exec
