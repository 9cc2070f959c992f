// RSA by OpenSSL: the peer and the oracle of `speed`, the benchmarks and the tests.
#pragma once

#include <openssl/evp.h>

#include <memory>
#include <optional>

#include "gpucrypt/rsa_schemes.hpp"

namespace gpucrypt::speed {

using OpensslKey = std::shared_ptr<EVP_PKEY>;
using OpensslContext = std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)>;

/// From unencrypted PEM. Throws if OpenSSL cannot read it.
OpensslKey openssl_private_key(ByteArgument pem);

/// Contexts are set up once, as a careful program would. For one thread. Throws if OpenSSL refuses the scheme.
class OpensslSignatures {
 public:
  OpensslSignatures(const OpensslKey& key, const rsa::SignatureScheme& scheme);

  Bytes digest(ByteView message);
  Bytes sign(ByteView message);
  bool verify(ByteView message, ByteArgument signature);

 private:
  std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> hash_;
  OpensslContext signing_;
  OpensslContext verifying_;
};

/// Likewise.
class OpensslEncryption {
 public:
  OpensslEncryption(const OpensslKey& key, const rsa::EncryptionScheme& scheme);

  Bytes encrypt(ByteView message);
  /// Nothing if OpenSSL refuses the ciphertext.
  std::optional<Bytes> decrypt(ByteArgument ciphertext);

 private:
  OpensslContext encrypting_;
  OpensslContext decrypting_;
};

}  // namespace gpucrypt::speed
