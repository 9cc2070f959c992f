// Base blinding of RSA's private operation: (x * r^e)^d / r = x^d mod n, for a secret random r.
//
// A modulus keeps a few pairs (r^e, 1/r). As Kocher proposed (1996), each use squares both numbers, and after 128 uses
// they are drawn anew. One thread holds a pair at a time, and the child of a fork draws its own, so none serves twice.
#pragma once

#include <cstddef>
#include <vector>

#include "primitives/modexp/host_powers.hpp"
#include "primitives/modexp/operations.hpp"

namespace gpucrypt {

/// The blinding of some items, from before their private powers until after. Inputs, results and pairs are secret.
class Blinding {
 public:
  /// Each item has the input, which is below n and as long, as its base; the key's public plan and n; and the place
  /// where the private power will be. `powers` must outlive this. Throws if there are no random bytes.
  Blinding(std::vector<PlanItem> items, const HostPowers& powers);

  /// What to raise to d in place of an item's base.
  [[nodiscard]] ByteView input(std::size_t item) const { return items_[item].base; }
  /// Turns each result into the power of the item's own base. It has then still to be checked.
  void unblind() const;

 private:
  const HostPowers& powers_;
  std::vector<PlanItem> items_;  // with the blinded inputs as bases
  SecretBytes inputs_;
  Limbs inverses_;
};

/// To be called when a blinded result has failed its check: a fault in a pair would spoil all that follow from it.
void discard_blinding_pairs(const OddModulus& n);

}  // namespace gpucrypt
