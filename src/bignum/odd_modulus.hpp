#pragma once

#include <cstddef>

#include "base/limbs.hpp"
#include "base/memo.hpp"
#include "bignum/divisor.hpp"

namespace gpucrypt {

/// An odd modulus m >= 1 and its Montgomery constants. All is secret but its length in bytes, which may include
/// leading zeros. It never changes, and threads may share it.
class OddModulus {
 public:
  explicit OddModulus(ByteView big_endian);
  OddModulus(const OddModulus&) = delete;
  OddModulus& operator=(const OddModulus&) = delete;
  ~OddModulus();

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] LimbView limbs() const { return limbs_; }
  /// -1/m mod 2^64. Its low bits serve narrower limbs.
  [[nodiscard]] Limb negated_inverse() const { return negated_inverse_; }
  [[nodiscard]] const Divisor& divisor() const { return divisor_; }

  /// R^2 mod m for R = 2^r_bits, in limbs().size() limbs. Each back end has its own R, so it is made on first use.
  [[nodiscard]] LimbView r_squared(std::size_t r_bits) const;

  /// For what else a back end derives from the modulus.
  [[nodiscard]] const Memo& memo() const { return memo_; }

 private:
  std::size_t bytes_;
  Limbs limbs_;
  Limb negated_inverse_;
  Divisor divisor_;
  Memo r_squares_;  // apart from memo_, whose makers call r_squared()
  Memo memo_;
};

}  // namespace gpucrypt
