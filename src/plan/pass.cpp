#include "plan/pass.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace loomfft::plan {
namespace {

using algebra::contains;
using algebra::Remap;

std::vector<Form*> all_forms(Pass& pass) {
  std::vector<Form*> forms;
  for (Access* access : {&pass.load, &pass.store}) {
    forms.push_back(&access->offset);
    for (Bound& bound : access->bounds) forms.push_back(&bound.index);
  }
  for (Step& step : pass.steps) std::ranges::copy(forms_of(step), std::back_inserter(forms));
  return forms;
}

// Grows a pass step by step. The pass keeps the finest dimensions that it has met: splitting and padding rewrite what
// came before, and merging and cropping what comes after.
class Fusion {
 public:
  explicit Fusion(Pass start) : pass_(std::move(start)) {}

  bool join(Step step) {
    if (const auto* remap = std::get_if<Remap>(&step)) return refine(*remap) || coarsen(*remap);
    if (const auto* dft = std::get_if<algebra::Dft>(&step)) {
      if (merged_.contains(dft->dim)) return false;
      if (std::erase(pass_.free, dft->dim) > 0) pass_.coupled.push_back(dft->dim);
    }
    for (Form* form : forms_of(step)) resolve(*form);
    pass_.steps.push_back(std::move(step));
    return true;
  }

  Pass finish(const Access& store) && {
    pass_.store = {store.buffer, store.base, store.offset, std::move(pass_.store.bounds)};
    resolve(pass_.store.offset);
    return std::move(pass_);
  }

 private:
  [[nodiscard]] std::int64_t size_of(const Dims& dims) const { return algebra::size_of(dims, pass_.extents); }

  void resolve(Form& form) const {
    for (const auto& [dim, value] : merged_) form.substitute(dim, value);
  }

  bool refine(const Remap& remap) {
    const Dim dim = remap.from.front();
    if (remap.from.size() > 1 || !contains(pass_.free, dim) || size_of(remap.to) < pass_.extents[dim]) return false;
    const Form number = Form::of_digits(remap.to, pass_.extents);
    for (Form* form : all_forms(pass_)) form->substitute(dim, number);
    if (size_of(remap.to) > pass_.extents[dim]) pass_.load.bounds.push_back({number, pass_.extents[dim]});
    pass_.free = remapped(pass_.free, remap);
    return true;
  }

  bool coarsen(const Remap& remap) {
    const Dim dim = remap.to.front();
    if (remap.to.size() > 1 || size_of(remap.from) < pass_.extents[dim]) return false;
    Form number = Form::of_digits(remap.from, pass_.extents);
    resolve(number);
    if (size_of(remap.from) > pass_.extents[dim]) pass_.store.bounds.push_back({number, pass_.extents[dim]});
    merged_[dim] = number;
    return true;
  }

  Pass pass_;
  std::map<Dim, Form> merged_;
};

// Two free dimensions that every index map reads as one number become one, which gives tiles longer runs to cut from.
void merge_free_dims(Pass& pass) {
  const std::vector<Form*> forms = all_forms(pass);
  const auto remove = [&](Dim dim) {
    for (Form* form : forms) form->substitute(dim, {});
    std::erase(pass.free, dim);
  };
  const Dims candidates = in_memory_order(pass.free, pass.store.offset);
  for (const Dim high : candidates) {
    if (high == pass.counted) continue;
    const auto low = std::ranges::find_if(pass.free, [&](Dim dim) {
      return dim != high && dim != pass.counted && std::ranges::all_of(forms, [&](const Form* form) {
               return form->weight(high) == form->weight(dim) * pass.extents[dim];
             });
    });
    if (low != pass.free.end()) pass.extents[*low] *= pass.extents[high];
    if (low != pass.free.end() || pass.extents[high] == 1) remove(high);
  }
}

// The offsets within a tile, as (stride, extent) runs that are as long as possible.
std::vector<std::pair<std::int64_t, std::int64_t>> footprint(const Pass& pass, const Form& offset) {
  std::vector<std::pair<std::int64_t, std::int64_t>> runs;
  for (const Dim dim : in_memory_order(pass.coupled, offset)) {
    if (!runs.empty() && runs.back().first * runs.back().second == offset.weight(dim)) {
      runs.back().second *= pass.extents[dim];
    } else {
      runs.emplace_back(offset.weight(dim), pass.extents[dim]);
    }
  }
  return runs;
}

}  // namespace

void Access::substitute(Dim dim, const Form& value) {
  offset.substitute(dim, value);
  for (Bound& bound : bounds) bound.index.substitute(dim, value);
}

std::optional<Pass> fuse(std::span<const Step> steps, const Extents& extents, const Dims& dims,
                         std::optional<Dim> counted, const Access& load, const Access& store) {
  Fusion fusion({.extents = extents, .free = dims, .counted = counted, .load = load});
  for (const Step& step : steps) {
    if (!fusion.join(step)) return std::nullopt;
  }
  Pass pass = std::move(fusion).finish(store);
  merge_free_dims(pass);
  return pass;
}

bool safe_in_place(const Pass& pass) {
  const Access& load = pass.load;
  const Access& store = pass.store;
  if (load.base != store.base) return false;
  if (load.offset == store.offset) return true;
  if (!load.bounds.empty() || !store.bounds.empty()) return false;
  return std::ranges::all_of(pass.free, [&](Dim dim) { return load.offset.weight(dim) == store.offset.weight(dim); }) &&
         footprint(pass, load.offset) == footprint(pass, store.offset);
}

double elements_moved(const Pass& pass, const Access& access) {
  double elements =
      static_cast<double>(algebra::size_of(pass.coupled, pass.extents)) * algebra::size_of(pass.free, pass.extents);
  for (const Bound& bound : access.bounds) elements = elements / (bound.index.largest(pass.extents) + 1) * bound.limit;
  return elements;
}

Dims in_memory_order(Dims dims, const Form& offset) {
  std::ranges::sort(
      dims, {}, [&](Dim dim) { return std::pair(static_cast<std::uint64_t>(std::abs(offset.weight(dim))) - 1, dim); });
  return dims;
}

}  // namespace loomfft::plan
