// The contract of a SIMD kernel for products modulo m^2, on two digits as kernels/common/residues.hpp defines them.
// Every number is secret.
#pragma once

#include "kernels/cpu/lane_kernel.hpp"

namespace gpucrypt {

/// multiply, square, select and decode take pairs: two neighbouring numbers, x0 and then x1. encode takes one number.
/// The context is that of m, and R is at least 2^8 times as large as a modulus of its size can be.
///
/// A digit is not reduced. Of a product, z0 < x0 y0 / R + m and z1 < (x0 y1 + x1 y0) / R + m + 1. Where digits are
/// signed, as doubles are, decode adds m to z0 and m + 1 to z1.
struct TwoDigitKernel : LaneKernel {
  /// out = a * b / R mod m, for single numbers.
  void (*multiply_digit)(const LaneContext& context, LaneWord* out, const LaneWord* a, const LaneWord* b);
  /// x = x * a * b / R^2, for single numbers a and b, and a pair that holds x1 R mod m in place of x1. In that form a b
  /// needs no second reduction, so this takes four products and three reductions, where one at a time takes four of
  /// each.
  void (*multiply_by_digits)(const LaneContext& context, LaneWord* x, const LaneWord* a, const LaneWord* b);
  /// A window of a power: squares x `times` times, at least once, and selects `out` from a whole table meanwhile.
  void (*square_and_select)(const LaneContext& context, LaneWord* x, unsigned times, LaneWord* out,
                            const LaneWord* table, std::size_t entries, const LaneWord* digits);
};

/// Defined on x86-64 only.
extern const TwoDigitKernel kAvx2TwoDigits;
extern const TwoDigitKernel kAvx512TwoDigits;
extern const TwoDigitKernel kIfmaTwoDigits;

}  // namespace gpucrypt
