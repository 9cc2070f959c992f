// The units of work that schemes hand to back ends. Numbers are big-endian, and no output overlaps an input.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "base/memo.hpp"
#include "gpucrypt/bytes.hpp"
#include "bignum/odd_modulus.hpp"
#include "plan/plan.hpp"

namespace gpucrypt {

/// result = base^exponent mod modulus. All four are secret; their lengths are not.
struct PowerItem {
  ByteView base;      ///< At most modulus->bytes() long, though its value may exceed the modulus. May be empty.
  ByteView exponent;  ///< At most 2,048 bytes. May be empty.
  const OddModulus* modulus = nullptr;
  std::uint8_t* result = nullptr;  ///< modulus->bytes() bytes

  [[nodiscard]] std::span<std::uint8_t> output() const { return {result, modulus->bytes()}; }
};

/// The same by a plan, which is public. The base may be secret if the plan does not invert.
struct PlanItem {
  ByteView base;
  const Plan* plan = nullptr;
  const OddModulus* modulus = nullptr;
  std::uint8_t* result = nullptr;
  /// The back end sets this for every item. If true, a step found no inverse and the result means nothing.
  bool no_inverse = false;

  [[nodiscard]] std::span<std::uint8_t> output() const { return {result, modulus->bytes()}; }
};

/// A private key with two primes, of any lengths and in either order. Only n, e and the lengths are public.
struct CrtKey {
  std::shared_ptr<const OddModulus> n;
  std::shared_ptr<const Plan> public_plan;  ///< Raises to e, without inverting.
  std::shared_ptr<const OddModulus> p;
  std::shared_ptr<const OddModulus> q;
  SecretBytes dp;         ///< d mod (p - 1), p->bytes() long
  SecretBytes dq;         ///< d mod (q - 1), q->bytes() long
  SecretBytes q_inverse;  ///< 1/q mod p, p->bytes() long
  Memo memo;              ///< For a back end's own form of the key.
};

/// result = input^d mod n, checked with the public key. Input and result are secret.
struct CrtItem {
  ByteView input;  ///< n->bytes() long, and below n
  const CrtKey* key = nullptr;
  std::uint8_t* result = nullptr;  ///< n->bytes() bytes
  /// The back end sets this for every item. If true, the result failed its check and was set to zero.
  bool faulty = false;
  bool blinded = false;  ///< rsa::Options::blinding

  [[nodiscard]] std::span<std::uint8_t> output() const { return {result, key->n->bytes()}; }
};

/// The sizes, in bits, by which items are grouped.
inline constexpr std::array<std::size_t, 12> kSizeClasses = {256,  512,  768,  1024, 1536,  2048,
                                                             3072, 4096, 6144, 8192, 12288, 16384};
/// The GPU serves moduli up to this size, and so keys whose n is no larger.
inline constexpr std::size_t kLargestCudaBits = 8192;

/// The smallest class that holds a number of this many bytes.
constexpr std::size_t size_class(std::size_t bytes) {
  for (const std::size_t bits : kSizeClasses) {
    if (8 * bytes <= bits) return bits;
  }
  return kSizeClasses.back();
}

}  // namespace gpucrypt
