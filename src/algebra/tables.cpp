#include "algebra/tables.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/numbers.hpp"

namespace loomfft::algebra {

TableView TableView::roots(std::int64_t order, std::int64_t step, std::int64_t count, std::int64_t first) {
  const std::int64_t common = std::gcd(std::gcd(order, step), first);
  return {{Table::Kind::roots, order / common}, {{count, step / common % (order / common)}}, first / common};
}

std::int64_t TableView::size() const {
  std::int64_t size = 1;
  for (const Run& run : runs) size *= run.extent;
  return size;
}

std::int64_t TableSet::place(const TableView& view) {
  const auto known = std::ranges::find(entries_, view, &Entry::view);
  if (known != entries_.end()) return known->start;
  entries_.push_back({view, round_up(size_, alignment)});
  size_ = entries_.back().start + view.size();
  return entries_.back().start;
}

std::int64_t TableSet::place(std::vector<std::uint32_t> words, int element_bytes) {
  const auto known = std::ranges::find(words_, words, &Words::values);
  if (known != words_.end()) return known->start;
  const std::int64_t start = round_up(size_, alignment);
  size_ = start + ceil_div(std::ssize(words), element_bytes / 4);
  return words_.emplace_back(Words{std::move(words), start * (element_bytes / 4)}).start;
}

TableSet::Placed TableSet::place(const Lookup& lookup, const Dims& dims, const Extents& extents) {
  if (const Table& table = lookup.table; table.kind == Table::Kind::chirp) {
    return {place({table, {{table.length, 1}}}), lookup.index, table.length};
  }
  TableView view{lookup.table, {}};
  Form index;
  for (const Dim dim : dims) {
    if (lookup.index.weight(dim) == 0) continue;
    index.add(dim, view.size());
    view.runs.push_back({extents[dim], lookup.index.weight(dim)});
  }
  return {place(view), index, std::nullopt};
}

int root_digit_bits(std::int64_t largest_exponent, std::int64_t longest_table) {
  // Two tables of 11 bits take 32 KiB in fp32, and mostly stay in a first-level cache.
  const int most = std::min(std::countr_zero(static_cast<std::uint64_t>(longest_table)), 11);
  const int bits = std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(largest_exponent))), 1);
  return static_cast<int>(ceil_div(bits, ceil_div(bits, most)));
}

}  // namespace loomfft::algebra
