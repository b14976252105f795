// Makes one visitor for std::visit out of several lambdas.
#pragma once

namespace loomfft {

template <class... Lambdas>
struct Overloaded : Lambdas... {
  using Lambdas::operator()...;
};
template <class... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

}  // namespace loomfft
