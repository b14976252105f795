// Index maps. A tensor has numbered dimensions, and every index into memory or into a table is a linear form over them.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

namespace loomfft::algebra {

using Dim = int;
using Dims = std::vector<Dim>;

// The extent of each dimension, by its number.
using Extents = std::vector<std::int64_t>;

// Adds a dimension.
Dim new_dim(Extents& extents, std::int64_t extent);
Dims new_dims(Extents& extents, const std::vector<std::int64_t>& sizes);

std::int64_t size_of(const Dims& dims, const Extents& extents);
bool contains(const Dims& dims, Dim dim);
Dims reversed(Dims dims);

// A sum of weight * index.
class Form {
 public:
  struct Term {
    Dim dim;
    std::int64_t weight;
    bool operator==(const Term&) const = default;
  };

  Form() = default;
  explicit Form(Dim dim) : terms_{{dim, 1}} {}

  // The number whose digits these are, the most significant first.
  static Form of_digits(const Dims& digits, const Extents& extents);

  void add(Dim dim, std::int64_t weight);
  // Replaces the index along `dim` by `value`.
  void substitute(Dim dim, const Form& value);

  [[nodiscard]] std::int64_t weight(Dim dim) const;
  [[nodiscard]] std::int64_t at(const std::vector<std::int64_t>& index_by_dim) const;
  [[nodiscard]] std::int64_t largest(const Extents& extents) const;
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  bool operator==(const Form&) const = default;

 private:
  std::vector<Term> terms_;  // by rising dim, without zero weights
};

// Steps an index through all values of `dims`, the first fastest. Returns false when it wraps around to zero.
bool advance(std::vector<std::int64_t>& index_by_dim, const Dims& dims, const Extents& extents);

}  // namespace loomfft::algebra
