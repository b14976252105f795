// A user's pointwise work, parsed and typed. This is all that the planner knows of it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/precision.hpp"

namespace loomfft {

inline constexpr int max_extra_arrays = 4;
inline constexpr int max_scalars = 8;

// It is real or interleaved, and its strides count elements.
struct ExtraArray {
  std::string name;
  Format format;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;
  bool operator==(const ExtraArray&) const = default;
};

// What an expression may name.
struct Scope {
  std::string argument;  // for messages, such as "load"
  Precision precision = Precision::fp32;
  bool x_is_complex = true;
  std::vector<std::int64_t> extents{};  // of each index
  std::vector<std::int64_t> periods{};  // of each: the transform's length, which on a halved axis is not the extent
  bool is_counted = false;              // whether a launch may change the first extent
  std::vector<ExtraArray> arrays{};
  std::vector<std::string> scalars{};
  bool operator==(const Scope&) const = default;
};

struct ExpressionCode;

struct Expression {
  // The element of an extra array at constant + the sum of weight * index.
  struct Reference {
    int array;
    std::vector<std::int64_t> weights;  // for each index
    std::int64_t constant = 0;
    bool operator==(const Reference&) const = default;
  };

  std::string text;
  Scope scope;
  bool gives_complex = true;
  std::vector<Reference> references{};
  std::vector<bool> uses_index{};  // for each: as a number, and not only in references
  double instructions = 0;         // roughly, for one element in fp32 or fp64
  std::shared_ptr<const ExpressionCode> code{};
  std::int64_t largest_count = INT64_MAX;  // if the scope is counted: the most that its first extent may become
  int limiting_array = -1;                 // the extra array that sets that limit, if one does

  [[nodiscard]] bool has_complex_side() const { return scope.x_is_complex || gives_complex; }
  bool operator==(const Expression& other) const { return text == other.text && scope == other.scope; }
};

// Throws an error that points at its column.
Expression parse_expression(const std::string& text, Scope scope);

}  // namespace loomfft
