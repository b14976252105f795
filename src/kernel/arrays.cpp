#include "kernel/arrays.hpp"

namespace loomfft::kernel {
namespace {

using ir::Condition;
using ir::Index;
using plan::Move;

Form halved(const Form& even) {
  Form half = Form::of_constant(even.constant() / 2);
  for (const Form::Term& term : even.terms()) half.add(term.dim, term.weight / 2);
  return half;
}

}  // namespace

DeviceArrays::DeviceArrays(ir::Builder& builder, const Signature& signature, Precision precision, const Limits& limits)
    : signature_(signature) {
  for (const auto& [view, name, is_written] : signature.arrays) {
    arrays_.emplace_back(builder, name, is_written ? ir::Space::global : ir::Space::read_only, view.storage,
                         view.in_pairs, precision, limits);
  }
}

void DeviceArrays::declare_alignment(ir::Builder& builder) {
  for (const Signature::Array& array : signature_.arrays) {
    is_aligned_.push_back(array.view.may_be_misaligned ? 0 < builder.scalar(array.name + "_are_aligned", {0, 1})
                                                       : Condition());
  }
}

DeviceArray DeviceArrays::at(const Signature::End& end, ir::Caching caching, const Index& pairs_back) const {
  DeviceArray array;
  array.pairs_back_ = pairs_back;
  for (const std::size_t i : end) array.arrays_.push_back(arrays_[i].with(caching));
  array.has_pairs_ = signature_.arrays[end.back()].view.in_pairs;
  array.is_aligned_ = is_aligned_[end.back()];
  return array;
}

void DeviceArray::for_each_port(const std::function<void(const Port&, const Condition&)>& use) const {
  use(port(has_pairs_), is_aligned_);
  if (!is_aligned_.always()) use(port(false), !is_aligned_);
}

const ir::RealArray& DeviceArray::array(int plane, bool in_pairs) const {
  return in_pairs || plane == 1 ? arrays_.back() : arrays_.front();
}

Port DeviceArray::port(bool with_pairs) const {
  const auto load = [=, this](const Move& move, const Butterfly& butterfly, std::int64_t i, const Condition& exists) {
    Port::Reals reals;
    if (with_pairs && move.is_aligned_pair()) {
      std::tie(reals[0], reals[1]) =
          array(0, true).load_pair(butterfly.at(halved(move.offset), i) - pairs_back_, exists);
      return reals;
    }
    for (std::size_t j = 0; j < move.parts.size(); ++j) {
      const Move::Part& part = move.parts[j];
      if (part.plane == Move::Part::absent) continue;
      reals[j] =
          array(part.plane, false).load_one(butterfly.at(move.offset, i) - pairs_back_ * 2 + part.displacement, exists);
    }
    return reals;
  };
  const auto store = [=, this](const Move& move, const Butterfly& butterfly, std::int64_t i, const Port::Reals& reals,
                               const Condition& exists) {
    if (with_pairs && move.is_aligned_pair()) {
      return array(0, true).store(butterfly.at(halved(move.offset), i) - pairs_back_, ir::Pair(reals[0], reals[1]),
                                  exists);
    }
    for (std::size_t j = 0; j < move.parts.size(); ++j) {
      const Move::Part& part = move.parts[j];
      if (part.plane == Move::Part::absent) continue;
      array(part.plane, false)
          .store(butterfly.at(move.offset, i) - pairs_back_ * 2 + part.displacement, reals[j], exists);
    }
  };
  return {load, store};
}

}  // namespace loomfft::kernel
