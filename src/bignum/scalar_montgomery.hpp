#pragma once

#include <cstddef>
#include <span>

#include "base/limbs.hpp"
#include "bignum/odd_modulus.hpp"
#include "kernels/cpu/limb_routines.hpp"

namespace gpucrypt {

/// Montgomery arithmetic on one item, in 64-bit limbs. Operands and the modulus are secret.
/// Numbers have size() limbs and stay below R = 2^(64 size()), not below m. An output may be one of the inputs.
/// It holds scratch space, so each thread needs its own.
class ScalarMontgomery {
 public:
  ScalarMontgomery(const OddModulus& modulus, const LimbRoutines& routines)
      : modulus_(modulus), routines_(routines), product_(2 * size()) {}

  [[nodiscard]] std::size_t size() const { return modulus_.limbs().size(); }

  /// out = a * b / R
  void multiply(std::span<Limb> out, LimbView a, LimbView b);
  void square(std::span<Limb> out, LimbView a);

  /// x = x * R
  void enter(std::span<Limb> x);
  /// x = x / R, and now below m.
  void leave(std::span<Limb> x);

  /// out = x mod m, and below m. Up to 2 size() limbs, this takes a fraction of a division's time.
  void remainder(std::span<Limb> out, LimbView x);
  /// Brings a number that is below 2m below m.
  void subtract_modulus_if_it_fits(std::span<Limb> x) const;

 private:
  void reduce(std::span<Limb> out, LimbView x);
  void reduce_product(std::span<Limb> out);

  const OddModulus& modulus_;
  const LimbRoutines& routines_;
  Limbs product_;
};

/// HostPowers::product. All numbers are secret.
void scalar_product(const LimbRoutines& routines, std::span<Limb> out, LimbView a, LimbView b,
                    const OddModulus& modulus);

}  // namespace gpucrypt
