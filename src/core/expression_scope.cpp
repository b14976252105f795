#include "core/expression_scope.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/numbers.hpp"

namespace loomfft::language {
namespace {

std::optional<Real> constant_named(std::string_view name) {
  if (name == "pi") return pi();
  if (name == "inf") return infinity;
  return name == "nan" ? std::optional<Real>(not_a_number) : std::nullopt;
}

// i, n or k and a number.
bool names_an_axis(std::string_view name) {
  return name.size() > 1 && name.find_first_of("ink") == 0 &&
         name.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

std::vector<std::string> declared(const Scope& scope) {
  std::vector<std::string> names;
  names.reserve(scope.arrays.size() + scope.scalars.size());
  for (const ExtraArray& array : scope.arrays) names.push_back(array.name);
  names.insert(names.end(), scope.scalars.begin(), scope.scalars.end());
  return names;
}

// Among the arrays and then the scalars. It is their number if there is no such name.
int place_of(std::string_view name, const Scope& scope) {
  const std::vector<std::string> names = declared(scope);
  return static_cast<int>(std::find(names.begin(), names.end(), name) - names.begin());
}

}  // namespace

Value Names::value_of(const Token& name) {
  if (name.text == "x") return scope_.x_is_complex ? Value(Complex{builder_.x(0), builder_.x(1)}) : builder_.x(0);
  if (const std::optional<Real> constant = constant_named(name.text)) return *constant;
  if (names_an_axis(name.text)) return of_axis(name);
  const int place = place_of(name.text, scope_);
  const auto arrays = static_cast<int>(scope_.arrays.size());
  if (place < arrays) return broadcast(name, place);
  if (place - arrays < std::ssize(scope_.scalars)) return builder_.scalar(place - arrays);
  if (function_named(name.text) != nullptr) name.place.refuse("{0} is a function; write {0}(...)", name.text);
  if (name.text == "j" || name.text == "i") name.place.refuse("this name is unknown; the imaginary unit is 1j");
  std::vector<std::string> known = declared(scope_);
  known.insert(known.begin(), {"x", "pi", "i0", "n0", "k0"});
  name.place.refuse("this name is unknown; declare it as an array or a scalar, or use one like {}",
                    fmt::join(known, ", "));
}

Value Names::of_axis(const Token& name) {
  const std::size_t rank = scope_.extents.size();
  std::size_t axis = 0;
  while (axis < rank && name.text.substr(1) != std::to_string(axis)) ++axis;
  const char letter = name.text[0];
  if (axis == rank) {
    name.place.refuse("there is no such axis; use {0}0 to {0}{1}", letter, std::ssize(scope_.extents) - 1);
  }
  if (letter == 'i') return integers_.index(axis);
  if (axis == 0 && scope_.is_counted) {
    name.place.refuse("each launch may change the extent of axis 0, so {} is unknown; use a scalar", name.text);
  }
  return letter == 'n' ? Real(static_cast<double>(scope_.periods.at(axis))) : frequency(axis);
}

// Long axes subtract in integers, or else the frequencies just below 0 would be lost to rounding.
Value Names::frequency(std::size_t axis) {
  const std::int64_t period = scope_.periods.at(axis);
  const std::int64_t first_negative = (period + 1) / 2;
  const Real i = integers_.index(axis).real();
  if (std::max(period, scope_.extents[axis]) <= std::int64_t{1} << digits_of(i).term) {
    return select(rough::less(i, static_cast<double>(first_negative)), i, i - static_cast<double>(period));
  }
  const Truth is_early = is_negative(integers_.index(axis, -first_negative).real());
  return select(is_early, i, integers_.index(axis, -period).real());
}

Value Names::broadcast(const Token& name, int array) {
  const std::vector<std::int64_t>& shape = scope_.arrays[array].shape;
  std::vector<Value> subscripts;
  std::int64_t axis = std::ssize(scope_.extents) - std::ssize(shape);
  for (const std::int64_t extent : shape) {
    const bool may_be_longer = axis == 0 && scope_.is_counted;
    const bool matches = axis >= 0 && (may_be_longer ? extent >= scope_.extents[0] : extent == scope_.extents[axis]);
    if (extent != 1 && !matches) {
      name.place.refuse("the shape ({}) of {} does not broadcast to ({}); change it, or give subscripts",
                        fmt::join(shape, ", "), name.text, fmt::join(scope_.extents, ", "));
    }
    subscripts.push_back(extent == 1 ? Real(0) : integers_.index(axis));
    subscripts.back().place = name.place;
    ++axis;
  }
  return element_of(name, subscripts);
}

Value Names::element_of(const Token& name, const std::vector<Value>& subscripts) {
  const int which = place_of(name.text, scope_);
  if (which >= std::ssize(scope_.arrays)) name.place.refuse("only arrays take subscripts; declare this as one");
  const ExtraArray& array = scope_.arrays[which];
  if (subscripts.size() != array.shape.size()) {
    name.place.refuse("{} has rank {}; give that many subscripts, not {}", array.name, array.shape.size(),
                      subscripts.size());
  }
  // Each subscript is within its extent, so nothing here exceeds the array's span.
  Expression::Reference reference{which, std::vector<std::int64_t>(scope_.extents.size())};
  for (std::size_t dimension = 0; dimension < subscripts.size(); ++dimension) {
    const Sum sum = proved(subscripts[dimension], which, dimension);
    const std::int64_t stride = array.strides.at(dimension);
    reference.constant += sum.constant * stride;
    for (std::size_t i = 0; i < sum.weights.size(); ++i) reference.weights[i] += sum.weights[i] * stride;
  }
  const Real real = builder_.reference(reference, 0);
  return array.format.layout == Layout::real ? Value(real) : Complex{real, builder_.reference(reference, 1)};
}

Sum Names::proved(const Value& subscript, int array, std::size_t dimension) {
  std::optional<Sum> sum = integers_.sum_of(subscript);
  if (!sum) {
    subscript.place.refuse(
        "this subscript is not affine; use integers and whole multiples of indices, as in 2 * i0 + 1");
  }
  const std::int64_t extent = scope_.arrays[array].shape[dimension];
  if (extent == 1) return {};
  Wide low = sum->constant;
  Wide high = sum->constant;
  for (std::size_t i = 0; i < sum->weights.size(); ++i) {
    if (scope_.extents[i] == 0 && !(i == 0 && scope_.is_counted)) sum->weights[i] = 0;
    (sum->weights[i] < 0 ? low : high) += Wide{sum->weights[i]} * std::max<std::int64_t>(scope_.extents[i] - 1, 0);
  }
  if (low < 0 || high >= extent) {
    subscript.place.refuse(
        "this subscript runs from {} to {}, and dimension {} of {} from 0 to {}; change it, or the array's shape", low,
        high, dimension, scope_.arrays[array].name, extent - 1);
  }
  if (scope_.is_counted && sum->weights[0] != 0) {
    const std::int64_t weight = sum->weights[0];
    const auto room = static_cast<std::int64_t>(weight < 0 ? low : extent - 1 - high);
    const std::int64_t count = std::max<std::int64_t>(scope_.extents[0], 1) + room / std::abs(weight);
    if (count < expression_.largest_count) {
      expression_.largest_count = count;
      expression_.limiting_array = array;
    }
    if (count == 1) sum->weights[0] = 0;
  }
  return *sum;
}

void check_names(const Scope& scope) {
  const std::vector<std::string> names = declared(scope);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& name = names[i];
    const auto refuse = [&](const char* reason) {
      const std::size_t arrays = scope.arrays.size();
      fail(Status::invalid_argument, "{} is {}, which {}",
           i < arrays ? fmt::format("arrays[{}].name", i) : fmt::format("scalar_names[{}]", i - arrays),
           quoted_start(name), reason);
    };
    if (!is_name(name)) refuse("is no name: use ASCII letters, digits and _, and do not begin with a digit");
    if (name == "x" || constant_named(name) || names_an_axis(name) || function_named(name) != nullptr) {
      refuse("is built in: choose another name");
    }
    if (place_of(name, scope) != static_cast<int>(i)) refuse("is declared twice: choose another name");
  }
}

}  // namespace loomfft::language
