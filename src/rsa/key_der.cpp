// libcrypto's d2i_RSA functions are deprecated in favour of OSSL_DECODER, which in OpenSSL 3.0 takes most of a
// millisecond for a key and depends on the providers that the process has loaded.
#define OPENSSL_SUPPRESS_DEPRECATED

#include "rsa/key_der.hpp"

#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "rsa/hash.hpp"
#include "rsa/libcrypto.hpp"

namespace gpucrypt::rsa {
namespace {

using detail::Restriction;

// Null if the bytes do not begin with that structure.
template <auto kFree, class T>
Owned<T, kFree> try_parse(T* (*d2i)(T**, const unsigned char**, long), ByteView der) {
  const ErrorQueueGuard guard;
  const unsigned char* next = der.data();
  return Owned<T, kFree>(der.empty() ? nullptr : d2i(nullptr, &next, std::ssize(der)));
}

[[noreturn]] void throw_damaged(const std::string& what) { throw Error(ErrorCode::bad_key, what + " is damaged"); }

[[noreturn]] void throw_other_algorithm(const std::string& name) {
  throw Error(ErrorCode::unsuitable_key, "the key's algorithm is " + name + ", not RSA");
}

[[noreturn]] void throw_wrong_password() { throw Error(ErrorCode::wrong_password, "the password is wrong"); }

[[noreturn]] void throw_unknown_cipher() {
  throw Error(ErrorCode::unsuitable_key,
              "the key is encrypted with a cipher that libcrypto does not offer here; encrypt it again with "
              "`openssl pkey -aes256 -provider default -provider legacy`");
}

ByteView required(std::optional<ByteView> password) {
  if (!password) throw Error(ErrorCode::wrong_password, "the key is encrypted and needs a password");
  return password->empty() ? ByteView("") : *password;  // libcrypto gives a null pointer its own meaning
}

ByteView bytes_of(const ASN1_STRING* string) {
  return {ASN1_STRING_get0_data(string), static_cast<std::size_t>(ASN1_STRING_length(string))};
}

// Empty unless the algorithm's parameters are a SEQUENCE.
ByteView parameters_of(const X509_ALGOR& algorithm) {
  const ASN1_TYPE* parameters = algorithm.parameter;
  return parameters != nullptr && parameters->type == V_ASN1_SEQUENCE ? bytes_of(parameters->value.sequence)
                                                                      : ByteView();
}

// In RSASSA-PSS-params, a hash that is not named is SHA-1.
Hash pss_hash(const X509_ALGOR* algorithm) {
  const std::optional<Hash> hash = algorithm == nullptr ? Hash::sha1 : hash_with_nid(OBJ_obj2nid(algorithm->algorithm));
  if (!hash)
    throw Error(ErrorCode::unsuitable_key, "the RSA-PSS key prescribes a hash other than SHA-1, SHA-2 or SHA-3");
  return *hash;
}

Pss pss_parameters(ByteView der) {
  constexpr const char* kWhat = "the RSA-PSS key's list of parameters";
  const auto parsed = try_parse<RSA_PSS_PARAMS_free>(d2i_RSA_PSS_PARAMS, der);
  if (!parsed) throw_damaged(kWhat);
  Owned<X509_ALGOR, X509_ALGOR_free> mgf1_hash;
  if (const X509_ALGOR* generator = parsed->maskGenAlgorithm) {
    mgf1_hash = try_parse<X509_ALGOR_free>(d2i_X509_ALGOR, parameters_of(*generator));
    if (OBJ_obj2nid(generator->algorithm) != NID_mgf1 || !mgf1_hash) throw_damaged(kWhat);
  }
  const ErrorQueueGuard guard;
  const long salt_length = parsed->saltLength != nullptr ? ASN1_INTEGER_get(parsed->saltLength) : 20;
  const long trailer = parsed->trailerField != nullptr ? ASN1_INTEGER_get(parsed->trailerField) : 1;
  if (salt_length < 0 || trailer != 1) throw_damaged(kWhat);
  return {.hash = pss_hash(parsed->hashAlgorithm),
          .mgf1_hash = pss_hash(mgf1_hash.get()),
          .salt_length = static_cast<std::size_t>(salt_length)};
}

Restriction restriction_of(const X509_ALGOR& algorithm) {
  const int nid = OBJ_obj2nid(algorithm.algorithm);
  if (nid == NID_rsaEncryption || nid == NID_rsa) return {};
  if (nid == NID_X9_62_id_ecPublicKey) throw_other_algorithm("EC");
  if (nid != NID_rsassaPss) throw_other_algorithm(nid == NID_undef ? "unknown" : OBJ_nid2sn(nid));
  const ByteView der = parameters_of(algorithm);
  if (der.empty()) return {.pss_only = true};
  return {.pss_only = true, .parameters = pss_parameters(der), .encoded_parameters = {der.begin(), der.end()}};
}

// Keeps the bytes that a key's numbers view.
class NumberStore {
 public:
  /// 0, which some tools write for a number they do not have, comes out empty.
  ByteView keep(const BIGNUM* number) {
    SecretBytes& bytes = kept_.emplace_back(static_cast<std::size_t>(BN_num_bytes(number)));
    BN_bn2bin(number, bytes.data());
    return bytes;
  }

 private:
  std::vector<SecretBytes> kept_;
};

DecodedKey private_key(const RSA* rsa, Restriction restriction) {
  NumberStore store;
  PrivateNumbers numbers{.n = store.keep(RSA_get0_n(rsa)),
                         .e = store.keep(RSA_get0_e(rsa)),
                         .d = store.keep(RSA_get0_d(rsa)),
                         .p = store.keep(RSA_get0_p(rsa)),
                         .q = store.keep(RSA_get0_q(rsa)),
                         .dp = store.keep(RSA_get0_dmp1(rsa)),
                         .dq = store.keep(RSA_get0_dmq1(rsa)),
                         .qi = store.keep(RSA_get0_iqmp(rsa))};
  std::vector<const BIGNUM*> others(static_cast<std::size_t>(RSA_get_multi_prime_extra_count(rsa)));
  RSA_get0_multi_prime_factors(rsa, others.data());
  for (const BIGNUM* prime : others) numbers.other_primes.push_back(store.keep(prime));
  const auto secrets = detail::make_private_state(numbers, std::move(restriction));
  return {.public_half = secrets->public_half, .secrets = secrets};
}

DecodedKey public_key(const RSA* rsa, Restriction restriction) {
  NumberStore store;
  return {.public_half = detail::make_public_state({.n = store.keep(RSA_get0_n(rsa)), .e = store.keep(RSA_get0_e(rsa))},
                                                   std::move(restriction))};
}

DecodedKey from_pkcs8(const PKCS8_PRIV_KEY_INFO* wrapped) {
  const unsigned char* inner = nullptr;
  int length = 0;
  const X509_ALGOR* algorithm = nullptr;
  PKCS8_pkey_get0(nullptr, &inner, &length, &algorithm, wrapped);
  Restriction restriction = restriction_of(*algorithm);
  const auto rsa = try_parse<RSA_free>(d2i_RSAPrivateKey, {inner, static_cast<std::size_t>(length)});
  if (!rsa) throw_damaged("the private key");
  return private_key(rsa.get(), std::move(restriction));
}

DecodedKey from_subject_public_key_info(const X509_PUBKEY* wrapped) {
  const unsigned char* inner = nullptr;
  int length = 0;
  X509_ALGOR* algorithm = nullptr;
  X509_PUBKEY_get0_param(nullptr, &inner, &length, &algorithm, wrapped);
  Restriction restriction = restriction_of(*algorithm);
  const auto rsa = try_parse<RSA_free>(d2i_RSAPublicKey, {inner, static_cast<std::size_t>(length)});
  if (!rsa) throw_damaged("the public key");
  return public_key(rsa.get(), std::move(restriction));
}

DecodedKey from_encrypted_pkcs8(const X509_SIG* encrypted, ByteView password) {
  const ErrorQueueGuard guard;
  const auto* text = reinterpret_cast<const char*>(password.data());
  const auto length = static_cast<int>(password.size());
  const Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free> plain(PKCS8_decrypt(encrypted, text, length));
  if (plain) return from_pkcs8(plain.get());

  // Setting up the cipher works with any password, so it tells the two failures apart.
  const X509_ALGOR* scheme = nullptr;
  X509_SIG_get0(encrypted, &scheme, nullptr);
  const Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> cipher(EVP_CIPHER_CTX_new());
  if (!cipher || EVP_PBE_CipherInit(scheme->algorithm, text, length, scheme->parameter, cipher.get(), 0) != 1) {
    throw_unknown_cipher();
  }
  throw_wrong_password();
}

// Whether the bytes begin a SEQUENCE that is longer than they are.
bool is_cut_off(ByteView der) {
  if (der.size() < 2 || der[0] != (V_ASN1_SEQUENCE | V_ASN1_CONSTRUCTED)) return false;
  const ErrorQueueGuard guard;
  const unsigned char* next = der.data();
  long length = 0;
  int tag = 0;
  int tag_class = 0;
  constexpr int kErrorBit = 0x80;
  return (ASN1_get_object(&next, &length, &tag, &tag_class, std::ssize(der)) & kErrorBit) != 0;
}

std::optional<DecodedKey> try_plain_private_key(ByteView der) {
  if (const auto pkcs8 = try_parse<PKCS8_PRIV_KEY_INFO_free>(d2i_PKCS8_PRIV_KEY_INFO, der)) {
    return from_pkcs8(pkcs8.get());
  }
  if (const auto rsa = try_parse<RSA_free>(d2i_RSAPrivateKey, der)) return private_key(rsa.get(), {});
  return std::nullopt;
}

int give_password(char* buffer, int room, int /*for_writing*/, void* password) {
  const ByteView bytes = *static_cast<const ByteView*>(password);
  if (std::ssize(bytes) > room) return -1;
  std::ranges::copy(bytes, buffer);
  return static_cast<int>(bytes.size());
}

}  // namespace

DecodedKey decode_key(ByteView der, std::optional<ByteView> password) {
  if (is_cut_off(der)) throw Error(ErrorCode::bad_key, "the key is cut off: it is shorter than its header says");
  if (std::optional<DecodedKey> key = try_plain_private_key(der)) return *key;
  if (const auto encrypted = try_parse<X509_SIG_free>(d2i_X509_SIG, der)) {
    return from_encrypted_pkcs8(encrypted.get(), required(password));
  }
  if (const auto rsa = try_parse<RSA_free>(d2i_RSAPublicKey, der)) return public_key(rsa.get(), {});
  if (const auto wrapped = try_parse<X509_PUBKEY_free>(d2i_X509_PUBKEY, der)) {
    return from_subject_public_key_info(wrapped.get());
  }
  if (const auto certificate = try_parse<X509_free>(d2i_X509, der)) {
    return from_subject_public_key_info(X509_get_X509_PUBKEY(certificate.get()));
  }
  if (try_parse<EC_KEY_free>(d2i_ECPrivateKey, der)) throw_other_algorithm("EC");
  if (try_parse<PKCS12_free>(d2i_PKCS12, der)) {
    throw Error(ErrorCode::unsuitable_key,
                "this is a PKCS#12 archive; take the key out with `openssl pkcs12 -nocerts`");
  }
  throw Error(ErrorCode::bad_key, "this is not a key or certificate in PEM or DER, or it is damaged");
}

DecodedKey decode_encrypted_pem_key(ByteView encrypted, const std::string& dek_info, std::optional<ByteView> password) {
  ByteView secret = required(password);
  SecretBytes der(encrypted.begin(), encrypted.end());
  {
    const ErrorQueueGuard guard;
    std::string header = "Proc-Type: 4,ENCRYPTED\nDEK-Info: " + dek_info + "\n";
    EVP_CIPHER_INFO cipher;
    if (PEM_get_EVP_CIPHER_INFO(header.data(), &cipher) != 1) throw_damaged("the key's DEK-Info line");
    if (!Owned<EVP_CIPHER, EVP_CIPHER_free>(EVP_CIPHER_fetch(nullptr, EVP_CIPHER_get0_name(cipher.cipher), nullptr))) {
      throw_unknown_cipher();
    }
    long length = std::ssize(der);
    if (PEM_do_header(&cipher, der.data(), &length, give_password, &secret) != 1) throw_wrong_password();
  }
  // One wrong password in 256 leaves padding that looks right.
  if (std::optional<DecodedKey> key = try_plain_private_key(der)) return *key;
  throw_wrong_password();
}

}  // namespace gpucrypt::rsa
