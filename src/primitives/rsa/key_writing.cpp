// Public keys as PEM, DER or a JWK.
#define OPENSSL_SUPPRESS_DEPRECATED  // as in key_der.cpp

#include "primitives/rsa/key_writing.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

#include <string>

#include "base/der.hpp"
#include "primitives/rsa/hash.hpp"
#include "primitives/rsa/key_base64url.hpp"

namespace gpucrypt::rsa {
namespace {

BIGNUM* new_number(ByteView bytes) { return BN_bin2bn(bytes.data(), static_cast<int>(bytes.size()), nullptr); }

// The set0 functions take over what they are given.
bool describe_key(X509_PUBKEY* description, const detail::PublicState& key, const detail::Restriction& restriction) {
  const Owned<RSA, RSA_free> rsa(RSA_new());
  if (!rsa || RSA_set0_key(rsa.get(), new_number(key.n), new_number(key.e), nullptr) != 1) return false;
  unsigned char* der = nullptr;
  const int length = i2d_RSAPublicKey(rsa.get(), &der);
  if (length <= 0) return false;

  ASN1_OBJECT* algorithm = OBJ_nid2obj(restriction.pss_only ? NID_rsassaPss : NID_rsaEncryption);
  if (restriction.encoded_parameters.empty()) {
    const int parameter_type = restriction.pss_only ? V_ASN1_UNDEF : V_ASN1_NULL;
    return X509_PUBKEY_set0_param(description, algorithm, parameter_type, nullptr, der, length) == 1;
  }
  ASN1_STRING* parameters = ASN1_STRING_new();
  const Bytes& encoded = restriction.encoded_parameters;
  return X509_PUBKEY_set0_param(description, algorithm, V_ASN1_SEQUENCE, parameters, der, length) == 1 &&
         parameters != nullptr && ASN1_STRING_set(parameters, encoded.data(), static_cast<int>(encoded.size())) == 1;
}

// What RFC 7638, section 3.2, hashes: the required members in order, without white space. Base64url needs no escapes.
std::string required_jwk_members(const detail::PublicState& key) {
  return R"("e":")" + encode_base64url(key.e) + R"(","kty":"RSA","n":")" + encode_base64url(key.n) + '"';
}

}  // namespace

std::string PublicKey::thumbprint() const {
  return encode_base64url(Digest(Hash::sha256, {"{", required_jwk_members(*state_), "}"}));
}

std::string PublicKey::jwk() const {
  return '{' + required_jwk_members(*state_) + R"(,"kid":")" + thumbprint() + R"("})";
}

std::string PublicKey::pem() const {
  const ErrorQueueGuard guard;
  const Owned<X509_PUBKEY, X509_PUBKEY_free> description(X509_PUBKEY_new());
  const MemoryFile text(BIO_new(BIO_s_mem()));
  if (!description || !text || !describe_key(description.get(), *state_, state_->restriction) ||
      PEM_write_bio_X509_PUBKEY(text.get(), description.get()) != 1) {
    throw_crypto_failure("write the public key");
  }
  return contents_of<std::string>(text);
}

Bytes pss_public_key_der(const detail::PublicState& key, ByteView parameters) {
  const ErrorQueueGuard guard;
  const detail::Restriction restriction{.pss_only = true, .encoded_parameters = {parameters.begin(), parameters.end()}};
  const Owned<X509_PUBKEY, X509_PUBKEY_free> description(X509_PUBKEY_new());
  const MemoryFile der(BIO_new(BIO_s_mem()));
  if (!description || !der || !describe_key(description.get(), key, restriction) ||
      i2d_X509_PUBKEY_bio(der.get(), description.get()) != 1) {
    throw_crypto_failure("write the public key");
  }
  return contents_of<Bytes>(der);
}

}  // namespace gpucrypt::rsa
