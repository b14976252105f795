#include "algebra/frame.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "algebra/axis_steps.hpp"
#include "core/checks.hpp"
#include "core/error.hpp"

namespace loomfft::algebra {
namespace {

bool has_complex_side(const std::optional<Expression>& expression) {
  return expression && expression->has_complex_side();
}

// What unfolding as_complex() does, but as a Fold that can join a store.
Fold with_zero_imaginary_parts() {
  return {{}, {part}, {{.index = {Form()}}, {.index = {Form::of_constant(1)}, .is_nonzero = {never()}}}};
}

// Whether the outermost of these steps that moves `part` keeps the two parts of a number together.
template <class Steps>
bool keeps_numbers_whole(Steps first, const Steps& last) {
  for (; first != last && !std::holds_alternative<Dft>(*first); ++first) {
    const auto* fold = std::get_if<Fold>(&*first);
    if (fold != nullptr && contains(fold->wide, part) != contains(fold->narrow, part)) return false;
  }
  return true;
}

}  // namespace

Apply make_apply(const Expression& expression, std::vector<Form> index) {
  for (std::size_t i = 0; i < index.size(); ++i) {
    const auto moves = [&](const Expression::Reference& reference) { return reference.weights[i] != 0; };
    if (!expression.uses_index[i] && std::ranges::none_of(expression.references, moves)) index[i] = {};
  }
  return {std::make_shared<const Expression>(expression), std::move(index)};
}

// An expression with a complex side is applied to a complex tensor, whatever its other side is.
Frame::Frame(const Problem& problem)
    : problem_(problem), is_complex_(problem.is_complex(Side::input) || has_complex_side(problem.load)) {
  for (const Axis& axis : problem.axes) program_.extents.push_back(std::max<std::int64_t>(axis.extent, 1));
  program_.extents = first_extents(program_.extents);
  for (Dim axis = 0; axis < std::ssize(problem.axes); ++axis) {
    for (std::vector<Opening>& side : openings_) side.push_back({axis});
  }
  become(problem.is_complex(Side::input));
}

// The pieces of all the early steps multiply, since one load or store takes them in. So beyond a few, those that can
// wait do.
void Frame::set_opening(Side side, int axis, Opening opening) {
  constexpr std::size_t wanted_pieces = 9;
  constexpr std::size_t most_pieces = 256;
  const auto pieces_of = [](const Opening& its) {
    const Fold* fold = its.early ? std::get_if<Fold>(&*its.early) : nullptr;
    return fold != nullptr ? fold->pieces.size() : 1;
  };
  std::vector<Opening>& openings = openings_[static_cast<int>(side)];
  std::size_t pieces = pieces_of(opening);
  for (const Opening& other : openings) pieces *= pieces_of(other);
  if (pieces > wanted_pieces && pieces_of(opening) > 1 && !opening.late && !opening.skips_gap) {
    std::swap(opening.early, opening.late);
  } else if (pieces > most_pieces) {
    fail(Status::unsupported,
         "axes[{}] has a window that wraps around a gap, as do too many others: use LOOM_PACKING_FROM_START", axis);
  }
  openings[axis] = std::move(opening);
}

void Frame::append(const std::vector<Step>& steps) {
  program_.steps.insert(program_.steps.end(), steps.begin(), steps.end());
}

void Frame::open(int axis) {
  if (const std::optional<Step>& step = openings_[0][axis].late) append({*step});
}

void Frame::close(int axis) {
  if (const std::optional<Step>& step = openings_[1][axis].late) append(inverted({*step}));
}

void Frame::become(bool is_complex) {
  if (std::exchange(is_complex_, is_complex) != is_complex) append({as_complex(is_complex)});
}

// Each of the caller's factors is finite, but their product with one another and with a recipe's need not be.
void Frame::scale(DoubleDouble factor) {
  check_factor(factor.high, "the product of the scaling factors", problem_.precision);
  if (factor != 1) append({Scale{factor}});
}

// Both terms have one sign, so an infinity stays one.
void Frame::scale_closely(DoubleDouble factor) {
  const bool is_single = problem_.precision == Precision::fp32;
  const auto rest_of = [&](double high) { return factor.high - high + factor.low; };
  double high = is_single ? static_cast<float>(factor.high) : factor.high;
  if (std::signbit(rest_of(high)) != std::signbit(high) && rest_of(high) != 0) {
    high = is_single ? std::nextafter(static_cast<float>(high), 0.0F) : std::nextafter(high, 0.0);
  }
  const double low = is_single ? static_cast<float>(rest_of(high)) : rest_of(high);
  if (is_twofold(problem_.precision) || !std::isnormal(low)) return scale(factor);
  const Scope scope{.argument = "factor", .precision = problem_.precision};
  become(true);
  pause();
  append({make_apply(parse_expression(fmt::format("x * ({}) + x * ({})", high, low), scope), {})});
  pause();
}

void Frame::pause() { append({Dft{new_dim(program_.extents, 1), false}}); }

std::vector<Step> Frame::early_steps(Side side, std::ptrdiff_t& splits) const {
  std::vector<Step> steps;
  for (const Opening& opening : openings_[static_cast<int>(side)]) {
    if (!opening.early) continue;
    steps.insert(std::holds_alternative<Remap>(*opening.early) ? steps.begin() + splits++ : steps.end(),
                 *opening.early);
  }
  return steps;
}

Dims Frame::array_dims(Side side, bool is_complex) const {
  Dims dims;
  for (const Opening& opening : openings_[static_cast<int>(side)]) dims.push_back(opening.stored);
  if (is_complex) dims.push_back(part);
  return dims;
}

Apply Frame::placed(const Expression& expression, Side side) const {
  std::vector<Form> index;
  for (const Opening& opening : openings_[static_cast<int>(side)]) {
    const Remap* split = opening.early ? std::get_if<Remap>(&*opening.early) : nullptr;
    index.push_back(split != nullptr ? Form::of_digits(split->to, program_.extents) : Form(opening.stored));
  }
  return make_apply(expression, std::move(index));
}

// A load or store applies its expression to whole elements. If the steps beside it take those apart, a pause comes
// first.
Program Frame::finish() && {
  if (!problem_.is_complex(Side::output)) become(false);
  if (!is_complex_ && (problem_.is_complex(Side::output) || has_complex_side(problem_.store))) {
    append({with_zero_imaginary_parts()});
    is_complex_ = true;
  }
  std::vector<Step>& steps = program_.steps;
  if (has_complex_side(problem_.store) && !keeps_numbers_whole(steps.rbegin(), steps.rend())) pause();
  if (has_complex_side(problem_.load) && !keeps_numbers_whole(steps.begin(), steps.end())) {
    pause();
    std::rotate(steps.begin(), steps.end() - 1, steps.end());
  }

  const std::vector<Step> early = early_steps(Side::input, program_.splits);
  steps.insert(steps.begin(), early.begin(), early.end());
  const std::vector<Step> last = inverted(early_steps(Side::output, program_.merges));
  append(last);
  program_.crops = std::ssize(last) - program_.merges;
  program_.input = array_dims(Side::input, problem_.is_complex(Side::input) || has_complex_side(problem_.load));
  program_.output = array_dims(Side::output, is_complex_);
  if (problem_.load) program_.load = placed(*problem_.load, Side::input);
  if (problem_.store) program_.store = placed(*problem_.store, Side::output);
  return std::move(program_);
}

}  // namespace loomfft::algebra
