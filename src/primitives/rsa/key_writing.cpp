// New private keys and public halves, as PEM or as a JWK.
#define OPENSSL_SUPPRESS_DEPRECATED  // as in key_der.cpp

#include "primitives/rsa/key_writing.hpp"

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

#include <string>
#include <vector>

#include "base/der.hpp"
#include "gpucrypt/rsa_keygen.hpp"
#include "primitives/rsa/hash.hpp"
#include "primitives/rsa/key_base64url.hpp"
#include "primitives/rsa/key_generation.hpp"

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

bool assign_numbers(EVP_PKEY* key, const PrivateNumbers& from) {
  std::vector<Owned<BIGNUM, BN_clear_free>> numbers;
  for (const ByteView bytes : {from.n, from.e, from.d, from.p, from.q, from.dp, from.dq, from.qi}) {
    const auto& number = numbers.emplace_back(BN_secure_new());
    if (!number || BN_bin2bn(bytes.data(), static_cast<int>(bytes.size()), number.get()) == nullptr) return false;
  }
  const Owned<RSA, RSA_free> rsa(RSA_new());
  const auto give = [&](std::size_t index) { return numbers[index].release(); };
  return rsa && RSA_set0_key(rsa.get(), give(0), give(1), give(2)) == 1 &&
         RSA_set0_factors(rsa.get(), give(3), give(4)) == 1 &&
         RSA_set0_crt_params(rsa.get(), give(5), give(6), give(7)) == 1 && EVP_PKEY_set1_RSA(key, rsa.get()) == 1;
}

// Empty if there is none.
ByteView password_in(const GenerateOptions& options) {
  const ByteView password = options.password ? ByteView(*options.password) : ByteView();
  if (options.password && password.empty()) throw Error(ErrorCode::invalid_argument, "the password is empty");
  return password;
}

SecretBytes private_pem(const EVP_PKEY* key, ByteView password) {
  const MemoryFile text(BIO_new(BIO_s_secmem()));
  if (!text || PEM_write_bio_PKCS8PrivateKey(text.get(), key, password.empty() ? nullptr : EVP_aes_256_cbc(),
                                             reinterpret_cast<const char*>(password.data()),
                                             static_cast<int>(password.size()), nullptr, nullptr) != 1) {
    throw_crypto_failure("write the new key");
  }
  return contents_of<SecretBytes>(text);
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

SecretBytes generate_private_pem(std::size_t bits, const GenerateOptions& options) {
  require_new_key_size(bits);
  const ByteView password = password_in(options);
  const ErrorQueueGuard guard;
  const Owned<EVP_PKEY, EVP_PKEY_free> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", bits));
  if (!key) throw_crypto_failure("generate a key");
  return private_pem(key.get(), password);
}

std::vector<SecretBytes> generate_private_pems(const Engine& engine, std::size_t bits, std::size_t count,
                                               const GenerateOptions& options) {
  const ByteView password = password_in(options);
  std::vector<SecretBytes> pems(count);
  generate_key_numbers(engine, bits, count, [&](std::size_t index, const PrivateNumbers& numbers) {
    (void)detail::make_private_state(numbers);  // which checks them, in case a device has erred
    const ErrorQueueGuard guard;
    const Owned<EVP_PKEY, EVP_PKEY_free> key(EVP_PKEY_new());
    if (!key || !assign_numbers(key.get(), numbers)) throw_crypto_failure("take the new key's numbers");
    pems[index] = private_pem(key.get(), password);
  });
  return pems;
}

}  // namespace gpucrypt::rsa
