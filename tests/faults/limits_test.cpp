// What passes a limit of docs/limits.md, or any memory, is refused at once, in a process that has little of either.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "loomfft_collectives.hpp"
#include "support/devices.hpp"
#include "support/pretend.hpp"

namespace loomfft::test {
namespace {

using Shape = std::vector<std::int64_t>;
using loom::AxisKind;
using loom::ConvolutionProblem;
using loom::Problem;

constexpr std::int64_t two_to(int power) { return std::int64_t{1} << power; }
constexpr std::int64_t huge_prime = two_to(47) - 115;

void cap_process(rlim_t seconds) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t bytes = pages * getpagesize() + (512 << 20);
  for (const auto& [resource, most] : {std::pair(RLIMIT_AS, bytes), {RLIMIT_CPU, seconds}}) {
    const rlimit limit{most, most};
    setrlimit(resource, &limit);
  }
}

// On the CPU and on a large GPU, each with 512 MiB.
template <class Plan, class Stated>
void expect_answer(const Stated& problem, const std::string& pattern, rlim_t seconds = 1) {
  for (const bool is_cpu : {true, false}) {
    const auto answer = [&] {
      cap_process(seconds);
      const loom::Device device = is_cpu ? loom::Device("cpu") : pretend_gpu(large_gpu());
      std::fputs(error_of([&] { Plan(device, problem); }).c_str(), stderr);
      _exit(0);
    };
    EXPECT_EXIT(answer(), ::testing::ExitedWithCode(0), pattern) << (is_cpu ? "on the CPU" : "on the GPU");
  }
}

void expect_plan(const Problem& problem, const std::string& pattern) { expect_answer<loom::Plan>(problem, pattern); }

Problem storing(std::string expression) {
  Problem problem = Problem::dft({8});
  problem.expressions.store = std::move(expression);
  return problem;
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

TEST(LimitsDeathTest, OnRank) {
  expect_answer<loom::Plan>(Problem::dft(Shape(16, 2)), "^no error", 10);
  expect_plan({loom::row_major(Shape(17, 2))}, "^invalid_argument: rank is 17");
  expect_plan({loom::row_major(Shape(1'000'000, 1))}, "^invalid_argument: rank is 1000000");
  expect_answer<loom::Convolution>(ConvolutionProblem{std::vector<loom::ConvolutionAxis>(17)}, "rank is 17");
  expect_answer<loom::Nufft>(loom::NufftProblem{.modes = {2, 2, 2, 2}}, "^invalid_argument: .* 4");
}

TEST(LimitsDeathTest, OnSize) {
  const std::string refused = "^invalid_argument: ";
  for (const Shape& shape :
       {Shape{two_to(48) + 1}, {INT64_MAX}, {two_to(32), two_to(32)}, Shape(16, 9), Shape(16, 16)}) {
    expect_plan({loom::row_major(shape)}, refused + "axes");
  }
  for (const std::int64_t stride : {two_to(48), INT64_MAX, INT64_MIN}) expect_plan({{{3, stride, 1}}}, refused);
  expect_answer<loom::Convolution>(ConvolutionProblem{{{two_to(48), two_to(48), 1, 1, 1}}}, refused);
  expect_answer<loom::Convolution>(ConvolutionProblem{{{8, 2, 1, 1, 1, INT64_MAX}}}, refused);
  expect_answer<loom::Nufft>(loom::NufftProblem{.modes = {two_to(20), two_to(20), two_to(20)}}, refused);
}

// A plan's tables may fit even where its arrays cannot.
TEST(LimitsDeathTest, WithinThemButBeyondTheMemory) {
  const std::string answered = "^(no error|out_of_memory: )";
  constexpr rlim_t seconds = 30;
  expect_answer<loom::Plan>(Problem::dft({huge_prime}), "^out_of_memory: ", seconds);
  std::vector<Shape> shapes{{two_to(48)}, {two_to(31) - 1}, {3 * 1000003LL * 1000033}};
  std::vector<Shape> convolved{{two_to(46)}, Shape(8, 4)};
  if (long_tests()) {  // the slowest to plan
    shapes.insert(shapes.end(), {Shape(16, 3), Shape(16, 8), Shape(8, 61)});
    convolved.insert(convolved.end(), {Shape(3, 20000), Shape(16, 2)});
  }
  for (const Shape& shape : shapes) {
    SCOPED_TRACE(::testing::PrintToString(shape));
    for (const Problem& problem : {Problem::dft(shape), Problem::real_dft(shape), Problem::dct(shape, 1)}) {
      expect_answer<loom::Plan>(problem, answered, seconds);
    }
  }
  for (const Shape& shape : convolved) {
    expect_answer<loom::Convolution>(ConvolutionProblem::real(shape, shape), answered, seconds);
  }
  expect_answer<loom::Nufft>(loom::NufftProblem{.modes = {60000, 60000, 60000}, .expected_points = 9},
                             "^out_of_memory: ");
}

TEST(LimitsDeathTest, OnExpressions) {
  const std::string refused = "^invalid_argument: store, column ";
  expect_plan(storing("x" + std::string(4095, ' ')), "^no error");
  expect_plan(storing("x" + std::string(4096, ' ')), refused);
  expect_plan(storing(repeated("x+", 20'000'000) + "x"), refused);
  for (const char* opening : {"(", "-", "sin(", "x^", "1?x:"})
    expect_plan(storing(repeated(opening, 1000) + "x"), refused);
  std::string many_operations = "x";
  for (int i = 2; i < 300; ++i) many_operations += fmt::format("+sin(x*{})", i);
  expect_plan(storing(many_operations), refused + ".*operations");
  expect_plan(storing("x*1e999999999999999999*2^99999999999999"), refused);
}

}  // namespace
}  // namespace loomfft::test
