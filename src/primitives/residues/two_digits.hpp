// Numbers modulo m^2 as two digits (kernels/common/residues.hpp), one at a time in 64-bit limbs. All are secret.
// A digit has as many limbs as m and is below it, and an output may be one of the inputs.
#pragma once

#include <cstddef>
#include <span>

#include "bignum/odd_modulus.hpp"
#include "kernels/cpu/limb_routines.hpp"

namespace gpucrypt::residues {

/// m^2, in twice as many bytes. It lives as long as m.
const OddModulus& square_of(const OddModulus& m);
/// The digits of 2^exponent. They are made on first use, and live as long as m.
LimbView digits_of_power_of_two(const OddModulus& m, std::size_t exponent);

/// Of one digit.
void add_modulo(std::span<Limb> out, LimbView a, LimbView b, LimbView m);
void subtract_modulo(std::span<Limb> out, LimbView a, LimbView b, LimbView m);

void add_two_digits(std::span<Limb> out, LimbView a, LimbView b, LimbView m);
void subtract_two_digits(std::span<Limb> out, LimbView a, LimbView b, LimbView m);

/// It holds scratch space, so each thread needs its own.
class TwoDigitArithmetic {
 public:
  TwoDigitArithmetic(const OddModulus& m, const LimbRoutines& routines);

  [[nodiscard]] std::size_t size() const { return 2 * limbs_; }

  /// out = a * b / R. b may be its first digit alone, and the digits of one factor may be any below R.
  void multiply(std::span<Limb> out, LimbView a, LimbView b);
  void square(std::span<Limb> out, LimbView a);

  /// From a number below m^2 to its digits, and back.
  void to_digits(std::span<Limb> x);
  void to_number(std::span<Limb> x);
  /// The same, times R and divided by R.
  void enter(std::span<Limb> x);
  void leave(std::span<Limb> x);

 private:
  void reduce(std::span<Limb> out, Limb cross_carry);

  const OddModulus& m_;
  const LimbRoutines& routines_;
  std::size_t limbs_;
  Limbs product_;
  Limbs cross_;
  Limbs spare_;
};

}  // namespace gpucrypt::residues
