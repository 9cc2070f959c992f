// What PublicKey and PrivateKey hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "gpucrypt/rsa_keys.hpp"
#include "primitives/rsa/crt.hpp"

namespace gpucrypt::rsa::detail {

/// What an RSA-PSS key (RFC 4055) may be used for.
struct Restriction {
  bool pss_only = false;
  /// With all three members given. The salt's length is a minimum.
  std::optional<Pss> parameters{};
  /// The same as the key's file had them, in DER.
  Bytes encoded_parameters{};
};

struct PublicState {
  Bytes n;  ///< Without leading zeros, like e.
  Bytes e;
  std::size_t bits;
  std::shared_ptr<const OddModulus> modulus;
  std::shared_ptr<const Plan> plan;
  Restriction restriction;
};

struct PrivateState {
  std::shared_ptr<const PublicState> public_half;
  SecretBytes d;  ///< As long as n.
  SecretBytes rejection_key;
  /// Null unless the key has exactly two primes, and they are known.
  std::unique_ptr<CrtKey> crt;
};

/// The way into the public classes.
struct Access {
  static PublicKey key(std::shared_ptr<const PublicState> state) { return PublicKey(std::move(state)); }
  static PrivateKey key(std::shared_ptr<const PrivateState> state) { return PrivateKey(std::move(state)); }
  static const PublicState& public_half(const PublicKey& key) { return *key.state_; }
  static const PublicState& public_half(const PrivateKey& key) { return *key.state_->public_half; }
  static const PrivateState& secrets(const PrivateKey& key) { return *key.state_; }
};

/// Both throw if the numbers do not make a key.
std::shared_ptr<const PublicState> make_public_state(const PublicNumbers& numbers, Restriction restriction = {});
/// All but n and e is secret, except for each prime's length in bytes and whether the numbers agree.
std::shared_ptr<PrivateState> make_private_state(const PrivateNumbers& numbers, Restriction restriction = {});

}  // namespace gpucrypt::rsa::detail

namespace gpucrypt::rsa {

/// What a caller wants of a key file.
enum class Half : std::uint8_t { public_half, private_half };

/// What a key file gives.
struct DecodedKey {
  std::shared_ptr<const detail::PublicState> public_half;
  /// Null for a public key or a certificate.
  std::shared_ptr<const detail::PrivateState> secrets{};
};

}  // namespace gpucrypt::rsa
