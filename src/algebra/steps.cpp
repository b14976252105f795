#include "algebra/steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/overloaded.hpp"

namespace loomfft::algebra {

DoubleDouble Gain::value() const {
  const DoubleDouble power = std::ldexp(sign, root_twos >> 1);
  return root_twos % 2 == 0 ? power : power * square_root(2);
}

Form offset_of(const Expression::Reference& reference, const std::vector<Form>& index) {
  Form offset = Form::of_constant(reference.constant);
  for (std::size_t i = 0; i < index.size(); ++i) offset = std::move(offset) + reference.weights[i] * index[i];
  return offset;
}

std::vector<Form*> forms_of(Step& step) {
  if (auto* twiddle = std::get_if<Twiddle>(&step)) return {&twiddle->a, &twiddle->b};
  if (auto* lookup = std::get_if<Lookup>(&step)) return {&lookup->index};
  std::vector<Form*> forms;
  if (auto* apply = std::get_if<Apply>(&step)) {
    for (Form& index : apply->index) forms.push_back(&index);
    for (Bound& bound : apply->bounds) forms.push_back(&bound.index);
  }
  return forms;
}

bool touches(const Step& step, Dim dim) {
  return std::visit(
      Overloaded{
          [&](const Dft& dft) { return dft.dim == dim; },
          [&](const Remap& remap) { return contains(remap.from, dim) || contains(remap.to, dim); },
          [&](const Fold& fold) { return contains(fold.wide, dim) || contains(fold.narrow, dim); },
          [&](const Scale&) { return false; },
          [&](const Twiddle& twiddle) { return twiddle.a.weight(dim) != 0 || twiddle.b.weight(dim) != 0; },
          [&](const Lookup& lookup) { return lookup.index.weight(dim) != 0; },
          [&](const Apply& apply) {
            return std::ranges::any_of(apply.index, [&](const Form& index) { return index.weight(dim) != 0; });
          },
      },
      step);
}

Dims dims_after(Dims dims, const Step& step) {
  const auto replace = [&](const Dims& from, const Dims& to) {
    const auto is_old = [&](Dim dim) { return contains(from, dim); };
    const auto place = std::ranges::find_if(dims, is_old) - dims.begin();
    std::erase_if(dims, is_old);
    dims.insert(dims.begin() + place, to.begin(), to.end());
    if (std::erase(dims, part) > 0) dims.push_back(part);
  };
  if (const auto* remap = std::get_if<Remap>(&step)) replace(remap->from, remap->to);
  if (const auto* fold = std::get_if<Fold>(&step)) {
    fold->unfolds ? replace(fold->narrow, fold->wide) : replace(fold->wide, fold->narrow);
  }
  return dims;
}

// A Lookup is conjugated, not divided by: so Bluestein's steps become their adjoint, which is the inverse Dft.
std::vector<Step> inverted(std::vector<Step> steps) {
  std::ranges::reverse(steps);
  for (Step& step : steps) {
    std::visit(Overloaded{
                   [](Dft& dft) { dft.inverse = !dft.inverse; },
                   [](Remap& remap) { std::swap(remap.from, remap.to); },
                   [](Fold& fold) { fold.unfolds = !fold.unfolds; },
                   [](Scale& scale) { scale.factor = reciprocal(scale.factor); },
                   [](Apply&) { fail(Status::internal, "an expression cannot be inverted"); },
                   [](auto& map) { map.conjugate = !map.conjugate; },
               },
               step);
  }
  return steps;
}

std::string describe(const Step& step, const Extents& extents) {
  return std::visit(
      Overloaded{
          [&](const Dft& dft) { return fmt::format("{}DFT {}", dft.inverse ? "inverse " : "", extents[dft.dim]); },
          [&](const Remap& remap) {
            return fmt::format("remap {} to {}", size_of(remap.from, extents), size_of(remap.to, extents));
          },
          [&](const Fold& fold) { return std::string(fold.unfolds ? "unfold" : "fold"); },
          [&](const Scale&) { return std::string("scale"); },
          [&](const Apply& apply) { return apply.expression->scope.argument; },
          [&](const Twiddle& twiddle) { return fmt::format("twiddles of order {}", twiddle.order); },
          [&](const Lookup& lookup) {
            if (lookup.table.kind == Table::Kind::rader_spectrum) return std::string("Rader's spectrum");
            return std::string(lookup.table.kind == Table::Kind::chirp ? "chirp" : "chirp's spectrum");
          },
      },
      step);
}

}  // namespace loomfft::algebra
