// The RSA primitives (RFC 8017, section 5), on the engine's back ends.
#pragma once

#include <cstdint>
#include <span>

#include "engine/engine_core.hpp"
#include "gpucrypt/rsa.hpp"
#include "primitives/rsa/key_state.hpp"

namespace gpucrypt::rsa {

/// result = input^d mod n if there are `secrets`, else input^e mod n. Input and result are secret, and as long as n.
struct Power {
  const detail::PublicState* key = nullptr;
  const detail::PrivateState* secrets = nullptr;
  std::uint8_t* input = nullptr;  ///< Below n. If null, there is nothing to compute.
  std::uint8_t* result = nullptr;
  /// Set if a private result failed its check twice. It must then not leave.
  bool faulty = false;
};

inline Power power_by(const PublicKey& key) { return {.key = &detail::Access::public_half(key)}; }
inline Power power_by(const PrivateKey& key) {
  return {.key = &detail::Access::public_half(key), .secrets = &detail::Access::secrets(key)};
}

/// For at least one power like `sample`. With `shared`, all have its key.
Workload workload_of(std::size_t count, const Power& sample, bool shared, const Options& options);

/// At least one power. All are public or all are private, and they are in the order of their results' addresses.
void compute_powers(EngineCore& engine, std::span<Power> powers, const Options& options);

}  // namespace gpucrypt::rsa
