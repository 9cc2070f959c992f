// Key management (provider-keymgmt(7)), and the base of the contexts that use a key.
#pragma once

#include <optional>

#include "gpucrypt/rsa_keys.hpp"
#include "provider/forwarding.hpp"

namespace gpucrypt::provider {

void offer_rsa_keys(Algorithm& algorithm);
void offer_pss_keys(Algorithm& algorithm);

/// A signature's or a cipher's context.
class KeyedContext : public Wrapper {
 public:
  using Wrapper::Wrapper;

  /// Calls one of the functions that start an operation. A null key means the same key again.
  virtual int start(int id, void* key, const OSSL_PARAM* params);
  void use_key(const void* key);

  /// Empty unless the key is private and the library serves it.
  std::optional<rsa::PrivateKey> private_key{};
};

template <int kId>
void offer_start(Algorithm& algorithm) {
  algorithm.offer<int(void*, void*, const OSSL_PARAM*)>(kId, [](void* context, void* key, const OSSL_PARAM* params) {
    return unwrap<KeyedContext>(context).start(kId, key, params);
  });
}

}  // namespace gpucrypt::provider
