#pragma once

#include <cstddef>
#include <string>

#include "gpucrypt/blind_rsa.hpp"
#include "primitives/rsa/key_state.hpp"
#include "primitives/rsa/signature_padding.hpp"

namespace gpucrypt::blind_rsa {

using rsa::detail::PublicState;

inline const PublicState& state_of(const rsa::PublicKey& key) { return rsa::detail::Access::public_half(key); }

/// What a variant stands for (RFC 9474, section 5).
struct Scheme {
  rsa::Hash hash;
  std::size_t salt_bytes;
  std::size_t prefix_bytes;

  /// Throws if `variant` is none of the enumerators.
  static Scheme of(Variant variant);

  /// Why the key cannot serve, or nothing.
  [[nodiscard]] std::string key_problem(const PublicState& key) const;
  /// Throws unless there is one key that can serve, or a key for each item.
  void check_keys(const rsa::PublicKeys& keys, std::size_t items) const;
  [[nodiscard]] rsa::PssPadding padding(const PublicState& key) const { return {rsa::Pss{hash}, key.bits}; }
};

}  // namespace gpucrypt::blind_rsa
