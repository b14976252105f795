// What an expression becomes: straight-line code over booleans and real numbers of its scope's precision. Complex
// numbers and all functions are already written out, so that a back end has only these primitives to provide.
//
// A back end may:
// - round a product and the sum that uses it once or twice;
// - flush subnormal numbers to zero, and lose the sign of a zero;
// - give NaN for a twofold sum or product that has an infinite operand, or overflows.
// It must not regroup sums or products, nor assume that numbers are finite: equal(a, a) is the test for NaN.
//
// No sum or product has a constant operand of 0.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/double_double.hpp"

namespace loomfft {

struct ExpressionCode {
  // The operands are a, b and c.
  enum class Op {
    constant,   // `number`, rounded to the precision. It may be infinite or NaN, and then has a low term of 0.
    x,          // `part` 0 is the real part. 1 is the imaginary, and occurs only if the scope's x is complex.
    index,      // the exact integer sums[which], rounded to the precision with its sign kept
    scalar,     // the scope's scalars[which]
    reference,  // `part` of the element that Expression::references[which] names. 1 only if its array is complex.

    negate,
    add,
    multiply,
    multiply_add,  // a * b + c
    select,        // the real b if the boolean a holds, or else the real c, whatever the other one is

    // These see only the leading term of a twofold operand, and a twofold result has a low term of 0.
    divide,        // a / b, within a few units of the last place
    square_root,   // likewise. It is 0 at 0, infinite at infinity, and anything below 0.
    round,         // the nearest integer; a tie may go either way. Large numbers, infinities and NaN stay as they are.
    exponent,      // a's exponent field less its bias: floor(log2 |a|) if a is normal; -127 or -1023 at 0 and for
                   // subnormals; 128 or 1024 for infinities and NaN
    power_of_two,  // 2^a for an integer a from -126 to 127, or -1022 to 1023; anything for other a, even NaN
    less,          // the boolean a < b, which is false if either is NaN
    equal,         // the boolean a == b, likewise

    // From booleans to a boolean.
    both,
    either,
    opposite,
  };

  struct Instruction {
    Op op = Op::constant;
    std::array<int, 3> operands{-1, -1, -1};  // earlier instructions, and then -1
    int which = 0;
    int part = 0;
    DoubleDouble number{};
  };

  // constant + the sum of weight * index. Neither it nor any partial sum reaches 2^62 in magnitude.
  struct Sum {
    std::vector<std::int64_t> weights;  // for each index
    std::int64_t constant = 0;
    bool operator==(const Sum&) const = default;
  };

  static constexpr bool gives_boolean(Op op) { return op >= Op::less; }

  std::vector<Instruction> instructions;  // no two are equal, and the result needs them all
  std::vector<Sum> sums;
  int real = -1;       // the instructions that give the result
  int imaginary = -1;  // -1 unless Expression::gives_complex
};

}  // namespace loomfft
