// What the handles of keys hold.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "gpucrypt/mlkem.hpp"
#include "primitives/mlkem/operations.hpp"

namespace gpucrypt::mlkem {

struct detail::PublicKeyState {
  Params params;
  Bytes bytes;
  KeptExpansion expansion{};

  PublicKeyState(Params of, Bytes encoded) : params(of), bytes(std::move(encoded)) {}
};

struct detail::PrivateKeyState {
  std::shared_ptr<PublicKeyState> public_half;
  /// The expanded form, and then the seed if that is known.
  SecretBytes bytes;
};

struct detail::Access {
  template <class Key>
  static const auto& state(const Key& key) {
    return *key.state_;
  }
  static PublicKey handle(std::shared_ptr<const PublicKeyState> state) { return PublicKey(std::move(state)); }
  static PrivateKey handle(std::shared_ptr<const PrivateKeyState> state) { return PrivateKey(std::move(state)); }
};

/// Why an item fails, or Status::ok.
struct Fault {
  Status status = Status::ok;
  std::string message{};
};

/// The checks of FIPS 203, section 7.2.
Fault check_public_key(Params params, ByteView encoded);

/// The decapsulation of a ciphertext of the right length.
DecapsulateItem decapsulation(const detail::PrivateKeyState& key, const std::uint8_t* ciphertext, std::uint8_t* secret);

}  // namespace gpucrypt::mlkem
