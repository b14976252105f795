#include "kernel/extras.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "core/expression_code.hpp"

namespace loomfft::kernel {
namespace {

using ir::Number;
using ir::Type;

// As put_scalar makes it. A double is all of a double-double.
Number declare_scalar(ir::Builder& builder, int number, Precision precision) {
  const auto word = [&](const char* part) {
    return builder.convert(builder.parameter(fmt::format("scalar_{}_{}", number, part), Type::i32), Type::u32);
  };
  const auto float_from = [&](const char* part) { return builder.from_words(std::array{word(part)}, Type::f32); };
  if (precision == Precision::fp32) return float_from("bits");
  if (precision == Precision::two_float) return builder.from_terms({float_from("high"), float_from("low")});
  const Number whole = builder.from_words(std::array{word("low"), word("high")}, Type::f64);
  return is_twofold(precision) ? builder.from_terms({whole, builder.number(ir::Real(), Type::f64)}) : whole;
}

void add_extras(const plan::ScheduledPhase& phase, Extras& extras) {
  const auto add = [&](const Expression& expression) {
    extras.precision = expression.scope.precision;
    for (const Expression::Reference& reference : expression.references) {
      extras.arrays.emplace(reference.array, expression.scope.arrays[reference.array].format);
    }
    for (const ExpressionCode::Instruction& instruction : expression.code->instructions) {
      if (instruction.op == ExpressionCode::Op::scalar) extras.scalars.insert(instruction.which);
    }
  };
  for (const plan::Access* access : {&phase.load, &phase.store}) {
    if (access->apply) add(*access->apply->expression);
  }
  for (const plan::Stage& stage : phase.stages) {
    for (const algebra::Step& step : stage.steps) {
      if (const auto* apply = std::get_if<algebra::Apply>(&step)) add(*apply->expression);
    }
  }
}

}  // namespace

Extras extras_of(std::span<const plan::Schedule> schedules) {
  Extras extras;
  for (const plan::Schedule& schedule : schedules) {
    for (const plan::ScheduledPhase& phase : schedule.phases) add_extras(phase, extras);
  }
  return extras;
}

std::size_t put_scalar(double value, Precision precision, std::span<std::int64_t> room) {
  if (needs_fp64(precision)) {
    const auto bits = std::bit_cast<std::int64_t>(value);
    room[0] = static_cast<std::int32_t>(bits);
    room[1] = bits >> 32;
    return 2;
  }
  const auto high = static_cast<float>(value);
  room[0] = std::bit_cast<std::int32_t>(high);
  if (precision == Precision::fp32) return 1;
  room[1] = std::isfinite(high) ? std::bit_cast<std::int32_t>(static_cast<float>(value - high)) : 0;
  return 2;
}

ExtraArguments::ExtraArguments(ir::Builder& builder, const Extras& extras, const Limits& limits) {
  for (const auto& [number, format] : extras.arrays) {
    arrays_.try_emplace(number, format.layout,
                        ir::RealArray(builder, fmt::format("extra_{}", number), ir::Space::read_only, format.storage,
                                      format.layout == Layout::interleaved, extras.precision, limits));
  }
  for (const int number : extras.scalars) scalars_.at(number) = declare_scalar(builder, number, extras.precision);
}

Value ExtraArguments::load(int array, const ir::Index& offset, const ir::Condition& condition) const {
  const auto& [layout, reals] = arrays_.at(array);
  if (layout == Layout::real) return {reals.load_one(offset, condition), 0};
  return value_of(reals.load_pair(offset, condition));
}

}  // namespace loomfft::kernel
