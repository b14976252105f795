// The constants that a pass reads, as a list of wishes. Whoever runs the pass fills them in.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "algebra/steps.hpp"

namespace loomfft::algebra {

// Entries of a table in the order in which they are going to be read: table[first + sum of index * weight], for all
// indices, the first fastest.
struct TableView {
  struct Run {
    std::int64_t extent;
    std::int64_t weight;
    bool operator==(const Run&) const = default;
  };
  Table table;
  std::vector<Run> runs;
  std::int64_t first = 0;

  // w(first + j step, order) for j < count.
  static TableView roots(std::int64_t order, std::int64_t step, std::int64_t count, std::int64_t first = 0);
  [[nodiscard]] std::int64_t size() const;
  bool operator==(const TableView&) const = default;
};

// Views that lie one after the other in one array.
class TableSet {
 public:
  // Each starts at a multiple of so many complex numbers, and so at a cache line.
  static constexpr int alignment = 16;

  // Returns where the view starts. Asking again for the same one adds nothing.
  std::int64_t place(const TableView& view);

  // Places a Lookup's entries, and returns their index there. A spectrum is laid out in the order of `dims`, the first
  // fastest. A chirp is read as the data beside it is, so it keeps its order; from `limit` on it is zero, and absent.
  struct Placed {
    std::int64_t start;
    Form index;
    std::optional<std::int64_t> limit;
  };
  Placed place(const Lookup& lookup, const Dims& dims, const Extents& extents);

  // Places integers, in an array whose complex numbers take `element_bytes` each. Returns the number of the first word.
  std::int64_t place(std::vector<std::uint32_t> words, int element_bytes);

  struct Words {
    std::vector<std::uint32_t> values;
    std::int64_t start;  // in words
  };
  [[nodiscard]] const std::vector<Words>& words() const { return words_; }

  struct Entry {
    TableView view;
    std::int64_t start;
  };
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::int64_t size() const { return size_; }

 private:
  std::vector<Entry> entries_;
  std::vector<Words> words_;
  std::int64_t size_ = 0;
};

// Large orders have too many roots for one table. Their exponents are cut into digits of this many bits, and a root is
// the product of one entry for each digit.
int root_digit_bits(std::int64_t largest_exponent, std::int64_t longest_table = 4096);

}  // namespace loomfft::algebra
