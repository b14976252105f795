#include "algebra/steps.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/overloaded.hpp"

namespace loomfft::algebra {

std::vector<Form*> forms_of(Step& step) {
  if (auto* twiddle = std::get_if<Twiddle>(&step)) return {&twiddle->a, &twiddle->b};
  if (auto* lookup = std::get_if<Lookup>(&step)) return {&lookup->index};
  return {};
}

bool touches(const Step& step, Dim dim) {
  return std::visit(
      Overloaded{
          [&](const Dft& dft) { return dft.dim == dim; },
          [&](const Remap& remap) { return contains(remap.from, dim) || contains(remap.to, dim); },
          [&](const Scale&) { return false; },
          [&](const Twiddle& twiddle) { return twiddle.a.weight(dim) != 0 || twiddle.b.weight(dim) != 0; },
          [&](const Lookup& lookup) { return lookup.index.weight(dim) != 0; },
      },
      step);
}

Dims remapped(Dims dims, const Remap& remap) {
  const auto is_old = [&](Dim dim) { return contains(remap.from, dim); };
  const auto place = std::ranges::find_if(dims, is_old) - dims.begin();
  std::erase_if(dims, is_old);
  dims.insert(dims.begin() + place, remap.to.begin(), remap.to.end());
  return dims;
}

std::string describe(const Step& step, const Extents& extents) {
  return std::visit(
      Overloaded{
          [&](const Dft& dft) { return fmt::format("{}DFT {}", dft.inverse ? "inverse " : "", extents[dft.dim]); },
          [&](const Remap& remap) {
            return fmt::format("remap {} to {}", size_of(remap.from, extents), size_of(remap.to, extents));
          },
          [&](const Scale&) { return std::string("scale"); },
          [&](const Twiddle& twiddle) { return fmt::format("twiddles of order {}", twiddle.order); },
          [&](const Lookup& lookup) {
            return std::string(lookup.table.kind == Table::Kind::chirp ? "chirp" : "chirp's spectrum");
          },
      },
      step);
}

}  // namespace loomfft::algebra
