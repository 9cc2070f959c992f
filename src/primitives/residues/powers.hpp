// Powers, fixed-base powers and multi-powers. Bases are secret, and so are exponents but for Pippenger's method.
#pragma once

#include <cstddef>

#include "primitives/residues/vector.hpp"

namespace gpucrypt::residues {

Vector powers(const Vector& x, const Numbers& exponents, std::size_t bits);
/// The exponent is public.
Vector powers_vartime(const Vector& x, ByteView exponent);
/// `signs` has a secret byte for each magnitude: 1 if the exponent is negative, or else 0. An item without an inverse
/// fails whatever its sign.
Vector signed_powers(const Vector& x, const Numbers& magnitudes, ByteView signs, std::size_t bits);
Vector multi_powers(const Vector& x, const Numbers& exponents, std::size_t bits);
/// x is G runs of `group` bases, and the exponents are R rows of as many. Result g R + r is run g to the row r.
Vector multi_powers_of_groups(const Vector& x, std::size_t group, const Numbers& exponents, std::size_t bits);
Vector multi_powers_vartime(const Vector& x, const Numbers& exponents);

/// Row j has the powers of base^(2^(window j)), so that a power is one product for each digit, and no squaring.
class detail::BaseTable {
 public:
  /// `base` has one item. Modulo a square, whether it has an inverse is public.
  BaseTable(const Vector& base, std::size_t bits);

  [[nodiscard]] Vector powers(const Numbers& exponents) const;

 private:
  std::size_t bits_;
  unsigned window_;
  Vector table_;
  bool is_split_ = false;
};

}  // namespace gpucrypt::residues
