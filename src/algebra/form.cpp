#include "algebra/form.hpp"

#include <algorithm>

namespace loomfft::algebra {

Dim new_dim(Extents& extents, std::int64_t extent) {
  extents.push_back(extent);
  return static_cast<Dim>(extents.size()) - 1;
}

Dims new_dims(Extents& extents, const std::vector<std::int64_t>& sizes) {
  Dims dims;
  for (const std::int64_t size : sizes) dims.push_back(new_dim(extents, size));
  return dims;
}

std::int64_t size_of(const Dims& dims, const Extents& extents) {
  std::int64_t size = 1;
  for (const Dim dim : dims) size *= extents[dim];
  return size;
}

bool contains(const Dims& dims, Dim dim) { return std::ranges::find(dims, dim) != dims.end(); }

Dims reversed(Dims dims) {
  std::ranges::reverse(dims);
  return dims;
}

Form Form::of_digits(const Dims& digits, const Extents& extents) {
  Form form;
  std::int64_t weight = 1;
  for (std::size_t i = digits.size(); i-- > 0;) {
    form.add(digits[i], weight);
    weight *= extents[digits[i]];
  }
  return form;
}

void Form::add(Dim dim, std::int64_t weight) {
  if (weight == 0) return;
  const auto term = std::ranges::lower_bound(terms_, dim, {}, &Term::dim);
  if (term == terms_.end() || term->dim != dim) {
    terms_.insert(term, {dim, weight});
  } else if (term->weight == -weight) {
    terms_.erase(term);
  } else {
    term->weight += weight;
  }
}

void Form::substitute(Dim dim, const Form& value) {
  const std::int64_t factor = weight(dim);
  if (factor == 0) return;
  add(dim, -factor);
  for (const Term& term : value.terms_) add(term.dim, term.weight * factor);
}

std::int64_t Form::weight(Dim dim) const {
  const auto term = std::ranges::find(terms_, dim, &Term::dim);
  return term == terms_.end() ? 0 : term->weight;
}

std::int64_t Form::at(const std::vector<std::int64_t>& index_by_dim) const {
  std::int64_t sum = 0;
  for (const Term& term : terms_) sum += term.weight * index_by_dim[term.dim];
  return sum;
}

std::int64_t Form::largest(const Extents& extents) const {
  std::int64_t sum = 0;
  for (const Term& term : terms_) sum += std::max<std::int64_t>(term.weight, 0) * (extents[term.dim] - 1);
  return sum;
}

bool advance(std::vector<std::int64_t>& index_by_dim, const Dims& dims, const Extents& extents) {
  for (const Dim dim : dims) {
    if (++index_by_dim[dim] < extents[dim]) return true;
    index_by_dim[dim] = 0;
  }
  return false;
}

}  // namespace loomfft::algebra
