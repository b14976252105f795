// Each primitive of ExpressionCode by itself, and the scalars of expressions, against the host's arithmetic.
#include <gmock/gmock.h>

#include <cmath>

#include "api/handles.hpp"
#include "check/random.hpp"
#include "collectives/toolchain.hpp"
#include "conformance/every_device.hpp"
#include "conformance/job.hpp"
#include "core/expression_code.hpp"
#include "kernel/evaluate.hpp"
#include "kernel/extras.hpp"

namespace loomfft::test {
namespace {

using ir::Condition;
using ir::Index;
using Instruction = ExpressionCode::Instruction;
using Op = ExpressionCode::Op;

constexpr std::int64_t case_count = 512;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::array<double, max_scalars> scalars{0.1, -1e30, 1 + 0x1p-40,        infinity,
                                                  NAN, -3,    0x1.00000fffffffp0, 1e300};

// Their operands a and b are instructions 0 and 1, and the last instruction is the result.
struct Case {
  std::string name;
  std::vector<Instruction> instructions;
  // Nothing where any result will do.
  std::function<std::optional<DoubleDouble>(DoubleDouble a, DoubleDouble b, std::int64_t element)> wanted;
  double tolerance = 0;  // relative
  ExpressionCode::Sum sum{};
};

bool is_short(Precision precision) { return !needs_fp64(precision); }

std::vector<Case> cases_for(Precision precision, const Limits& limits) {
  using Wanted = std::optional<DoubleDouble>;
  const Storage term = is_short(precision) ? Storage::fp32 : Storage::fp64;
  const int bias = is_short(precision) ? 127 : 1023;
  const double unit = is_short(precision) ? 0x1p-23 : 0x1p-52;
  const double whole_unit = is_twofold(precision) ? unit * unit : unit;
  const auto leading = [=](DoubleDouble a) { return rounded_to(term, a).high; };
  std::vector<Case> cases;
  const auto add = [&](const char* name, Op op, auto wanted, double tolerance = 0) {
    const auto of_leading = [=](auto a, auto b, auto) { return Wanted(wanted(leading(a), leading(b))); };
    cases.push_back({name, {{op, {0, op == Op::divide ? 1 : -1, -1}}}, of_leading, tolerance});
  };
  add(
      "divide", Op::divide, [](double a, double b) { return a / b; }, 3 * unit);
  add(
      "root", Op::square_root, [](double a, double) { return a < 0 ? Wanted() : std::sqrt(a); }, 3 * unit);
  const auto is_tie = [](double a) { return a - std::floor(a) == 0.5; };
  add("round", Op::round, [=](double a, double) { return is_tie(a) ? Wanted() : std::nearbyint(a); });
  cases.push_back(
      {"the square of a tie's error",
       {{Op::round, {0, -1, -1}}, {Op::negate, {0, -1, -1}}, {Op::add, {2, 3, -1}}, {Op::multiply, {4, 4, -1}}},
       [=](DoubleDouble a, auto...) { return is_tie(a.high) && a.low == 0 ? 0.25 : Wanted(); }});
  add("exponent", Op::exponent,
      [=](double a, double) { return std::isnan(a) ? bias + 1 : std::clamp(std::ilogb(a), -bias, bias + 1); });
  add("power", Op::power_of_two,
      [=](double a, double) { return a == std::floor(a) && a > -bias && a <= bias ? std::exp2(a) : Wanted(); });

  const auto choose = [&](const char* name, std::vector<Instruction> code, bool (*holds)(double, double)) {
    code.push_back({Op::select, {static_cast<int>(code.size()) + 1, 0, 1}});
    cases.push_back({name, code, [=](auto a, auto b, auto) { return holds(leading(a), leading(b)) ? a : b; }});
  };
  const Instruction less{Op::less, {0, 1, -1}};
  const Instruction is_number{Op::equal, {0, 0, -1}};
  choose("less", {less}, [](double a, double b) { return a < b; });
  choose("not less", {less, {Op::opposite, {2, -1, -1}}}, [](double a, double b) { return !(a < b); });
  choose("equal", {{Op::equal, {0, 1, -1}}}, [](double a, double b) { return a == b; });
  choose("is a number", {is_number}, [](double a, double) { return !std::isnan(a); });
  choose("either", {less, {Op::less, {1, 0, -1}}, {Op::either, {2, 3, -1}}},
         [](double a, double b) { return std::islessgreater(a, b); });
  choose("both", {is_number, {Op::equal, {1, 1, -1}}, {Op::both, {2, 3, -1}}},
         [](double a, double b) { return !std::isunordered(a, b); });

  const auto rounded = [=](DoubleDouble a) { return rounded_to(native_storage(precision), a); };
  for (const double number : {infinity, -infinity, double{NAN}, -1e300, 0.1}) {
    cases.push_back({"constant", {{.number = number}}, [=](auto...) { return rounded(number); }});
  }
  for (int which = 0; which < max_scalars; ++which) {
    cases.push_back({"scalar", {{.op = Op::scalar, .which = which}}, [=](auto...) { return rounded(scalars[which]); }});
  }
  // Within a float's digits, within 32 bits, and beyond a double's digits.
  for (const std::int64_t weight : {-3LL, 2000003LL, -0x123456789abcdLL}) {
    const std::int64_t constant = -weight * 100 + 1;
    const auto wanted = [=](auto, auto, std::int64_t element) {
      const std::int64_t sum = constant + weight * element;
      return rounded(DoubleDouble(static_cast<double>(sum - sum % 65536)) + static_cast<double>(sum % 65536));
    };
    // Without 64-bit integers the error is relative to the terms, which cancel in one element.
    const bool is_large = weight < -INT32_MAX;
    const auto unless_cancelled = [=](auto a, auto b, std::int64_t element) {
      return is_large && !limits.has_int64 && element < 200 ? Wanted() : wanted(a, b, element);
    };
    cases.push_back(
        {"index", {{.op = Op::index}}, unless_cancelled, is_large ? 4 * whole_unit : 0, {{weight}, constant}});
  }
  return cases;
}

// Every pair of the special numbers, and then others.
Numbers operands(Precision precision) {
  const double top = is_short(precision) ? 127 : 1023;
  const std::array special{0.0,     1.0,        -1.0,       0.5,      2.5,       -3.5,       top,
                           1 - top, 0x1p23 + 1, 0x1p52 + 1, infinity, -infinity, double{NAN}};
  Numbers numbers;
  for (const double a : special) {
    for (const double b : special) numbers.insert(numbers.end(), {a, b});
  }
  check::Dice dice(1);
  while (std::ssize(numbers) < 2 * case_count) {
    const double high = std::ldexp(static_cast<double>(static_cast<std::int64_t>(dice.bits())),
                                   static_cast<int>(dice.between(-90, -30)));
    numbers.push_back(DoubleDouble(high) + high * 0x1.234p-60);
  }
  return numbers;
}

Job job_for(Precision precision, const Limits& limits, const std::vector<Case>& cases) {
  const Storage storage = native_storage(precision);
  Job job{precision,
          limits,
          case_count,
          {source_of(storage, true, operands(precision)), target_of(storage, false, case_count * std::ssize(cases))}};
  kernel::Extras extras{.precision = precision};
  for (int which = 0; which < max_scalars; ++which) {
    extras.scalars.insert(which);
    std::array<std::int64_t, 2> words{};
    const std::size_t size = kernel::put_scalar(scalars[which], precision, words);
    job.scalars.insert(job.scalars.end(), words.begin(), words.begin() + static_cast<int>(size));
  }
  job.body = [=](ir::Builder& builder, const std::vector<ir::RealArray>& arrays, const Index& element) {
    const kernel::ExtraArguments arguments(builder, extras, limits);
    const kernel::Inputs inputs{
        kernel::value_of(arrays[0].load_pair(element, Condition())), {element}, {}, arguments.scalars()};
    for (std::int64_t i = 0; i < std::ssize(cases); ++i) {
      auto code =
          std::make_shared<ExpressionCode>(ExpressionCode{{{.op = Op::x}, {.op = Op::x, .part = 1}}, {cases[i].sum}});
      code->instructions.insert(code->instructions.end(), cases[i].instructions.begin(), cases[i].instructions.end());
      code->real = static_cast<int>(code->instructions.size()) - 1;
      const Expression expression{.scope = {.precision = precision}, .code = code};
      arrays[1].store(element + i * case_count, kernel::evaluate(builder, expression, inputs, limits).re, Condition());
    }
  };
  return job;
}

bool agrees(DoubleDouble got, DoubleDouble wanted, double tolerance) {
  if (std::isnan(wanted.high)) return std::isnan(got.high);
  if (std::isinf(wanted.high)) return got.high == wanted.high;
  return std::abs((got + -wanted).high) <= tolerance * std::abs(wanted.high);
}

class Primitives : public OnDevice {
 protected:
  [[nodiscard]] std::shared_ptr<runtime::Gpu> gpu() const {
    return std::dynamic_pointer_cast<runtime::Gpu>(api::device_behind(device().handle()));
  }

  void expect_right(Precision precision, const Limits& with) const {
    const std::vector<Case> cases = cases_for(precision, with);
    Job job = job_for(precision, with, cases);
    job.run(gpu());
    for (std::int64_t i = 0; i < std::ssize(cases); ++i) {
      for (std::int64_t element = 0; element < case_count; ++element) {
        const DoubleDouble a = job.arrays[0].at(2 * element);
        const DoubleDouble b = job.arrays[0].at(2 * element + 1);
        const DoubleDouble got = job.arrays[1].at(i * case_count + element);
        const std::optional<DoubleDouble> wanted = cases[i].wanted(a, b, element);
        if (!wanted || agrees(got, *wanted, cases[i].tolerance)) continue;
        ADD_FAILURE() << fmt::format("{}, case {}, {} of {} and {} in element {}: {} + {}, and not {} + {}",
                                     name_of(precision), i, cases[i].name, a.high, b.high, element, got.high, got.low,
                                     wanted->high, wanted->low);
        break;
      }
    }
  }
};

constexpr std::array precisions{Precision::fp32, Precision::fp64, Precision::two_float, Precision::double_double};

TEST_P(Primitives, KeepTheirPromisesInEveryPrecision) {
  for (const Precision precision : precisions) {
    if (limits().has_fp64 || is_short(precision)) expect_right(precision, limits());
  }
}

TEST_P(Primitives, NeedNeitherDoublesNor64BitIntegers) {
  Limits with = limits();
  with.has_fp64 = with.has_int64 = false;
  for (const Precision precision : {Precision::fp32, Precision::two_float}) {
    const ir::Kernel kernel = job_for(precision, with, cases_for(precision, with)).kernel();
    for (const ir::Type type : {ir::Type::f64, ir::Type::i64, ir::Type::u64}) {
      EXPECT_EQ(std::ranges::count(kernel.code, type, &ir::Instruction::type), 0) << name_of(type);
    }
  }
  expect_right(Precision::fp32, with);
}

INSTANTIATE_TEST_SUITE_P(Gpu, Primitives, ::testing::ValuesIn(OnDevice::gpus), by_name);
INSTANTIATE_TEST_SUITE_P(On, Primitives, ::testing::Values("pretend"), by_name);

TEST(Emit, NvrtcAndHiprtcCompileEveryPrimitive) {
  for (const std::string name : {"cuda", "hip"}) {
    const std::optional<Toolchain> toolchain = Toolchain::open(name);
    if (!toolchain) GTEST_SKIP() << "there is no compiler for " << name;
    for (const Precision precision : {Precision::two_float, Precision::fp64}) {
      const Limits limits = toolchain->limits();
      EXPECT_NO_THROW(toolchain->compile(job_for(precision, limits, cases_for(precision, limits)).kernel())) << name;
    }
  }
}

}  // namespace
}  // namespace loomfft::test
