// The way from Paillier's public handles to their states, and back.
#pragma once

#include <memory>
#include <utility>

#include "gpucrypt/paillier_array.hpp"

namespace gpucrypt::paillier {

struct detail::Access {
  template <class Handle>
  static const auto& state(const Handle& handle) {
    return *handle.state_;
  }
  template <class Handle, class State>
  static Handle handle(std::shared_ptr<State> state) {
    return Handle(std::shared_ptr<const State>(std::move(state)));
  }
  template <class Handle, class State>
  static Handle make(State state) {
    return handle<Handle>(std::make_shared<State>(std::move(state)));
  }

  static std::shared_ptr<const PrivateState> shared_state(const PrivateKey& key) { return key.state_; }
  static const PublicKey& public_key(const EncryptionKey& key) { return key.public_key_; }
  /// Null for a public key.
  static const PrivateState* private_state(const EncryptionKey& key) { return key.private_state_.get(); }
};

using detail::Access;

}  // namespace gpucrypt::paillier
