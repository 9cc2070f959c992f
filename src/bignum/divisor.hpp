#pragma once

#include <cstddef>

#include "base/limbs.hpp"

namespace gpucrypt {

/// Remainders by a secret divisor, odd or even, whose true length is secret too. GMP's mpn_sec_div_r will not do: it
/// needs a top limb that is not zero, branches on that limb and looks it up in a table.
class Divisor {
 public:
  /// `value` is secret and not zero. It may have leading zero limbs.
  explicit Divisor(LimbView value);
  Divisor(const Divisor&) = delete;
  Divisor& operator=(const Divisor&) = delete;
  ~Divisor();

  /// x mod the divisor, in as many limbs as the divisor was given in. `x` is secret and of any length.
  [[nodiscard]] Limbs remainder(LimbView x) const;
  /// 2^exponent mod the divisor.
  [[nodiscard]] Limbs power_of_two(std::size_t exponent) const;

 private:
  [[nodiscard]] Limb estimate_quotient(Limb high, Limb low) const;

  Limbs normalized_;  // the divisor << shift_, whose top bit is set
  Limb shift_;
  Limb reciprocal_ = 0;  // floor((2^128 - 1) / top limb of normalized_) - 2^64
};

}  // namespace gpucrypt
