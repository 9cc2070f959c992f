// RSA's private operation by the Chinese remainder theorem. Numbers are big-endian.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "base/memo.hpp"
#include "primitives/modexp/operations.hpp"

namespace gpucrypt {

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

  [[nodiscard]] std::size_t longer_prime_bytes() const { return std::max(p->bytes(), q->bytes()); }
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
  [[nodiscard]] ByteView dp() const { return key->dp; }
  [[nodiscard]] ByteView dq() const { return key->dq; }
  [[nodiscard]] ByteView q_inverse() const { return key->q_inverse; }
  [[nodiscard]] LimbView p() const { return key->p->limbs(); }
  [[nodiscard]] LimbView q() const { return key->q->limbs(); }
};

/// What neighbouring items may share.
inline const CrtKey* owner_of(const CrtItem& item) { return item.key; }

struct CrtShape {
  std::size_t modulus_bytes = 0;
  std::size_t prime_bytes = 0;  ///< of the longer
  bool shared_key = false;
};

/// In a group, the size classes of n and of the longer prime are each the same, and items with the same key are
/// neighbours.
struct Crt {
  using Shape = CrtShape;
  using Item = CrtItem;

  static auto columns(const Shape& /*shape*/) {
    return std::array{column<&Item::input>("input", Role::secret_input),
                      column<&Item::p>("p", Role::secret_input),
                      column<&Item::q>("q", Role::secret_input),
                      column<&Item::dp>("dP", Role::secret_input),
                      column<&Item::dq>("dQ", Role::secret_input),
                      column<&Item::q_inverse>("qInv", Role::secret_input),
                      column<&Item::result, &Item::output>("result", Role::secret_output),
                      column<&Item::faulty>("faulty", Role::public_output)};
  }
  static void reference(const Shape& shape, std::span<Item> items);
  /// The first has a right key, and the second a wrong one, whose result must be withheld. Exponents are one byte.
  static Item sample(const Shape& shape, std::size_t which, SampleArena& arena);
  static Workload workload(const Shape& shape, std::size_t items);

  static constexpr std::size_t kSampleCases = 2;
  static auto place_of(const Item& item) {
    return std::pair(std::pair(size_class(item.key->n->bytes()), size_class(item.key->longer_prime_bytes())),
                     identity(item.key));
  }
  static PlaceId place_id_of(const Item& item) { return {identity(item.key), 0}; }
  static Shape shape_of(std::span<const Item> group) {
    const CrtKey& key = *group.front().key;
    return {key.n->bytes(), key.longer_prime_bytes(), &key == group.back().key};
  }
  static Shape timing_shape(const Shape& shape) { return shape; }
};

}  // namespace gpucrypt
