// libcrypto's d2i_RSA functions are deprecated in favour of OSSL_DECODER, which in OpenSSL 3.0 takes most of a
// millisecond for a key and depends on the providers that the process has loaded.
#define OPENSSL_SUPPRESS_DEPRECATED

#include "primitives/rsa/key_der.hpp"

#include <openssl/ec.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/rsa.h>
#include <openssl/x509.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/der.hpp"
#include "primitives/rsa/hash.hpp"

namespace gpucrypt::rsa {
namespace {

using detail::Restriction;

[[noreturn]] void throw_damaged(const std::string& what) { throw Error(ErrorCode::bad_key, what + " is damaged"); }

[[noreturn]] void throw_other_algorithm(const std::string& name) {
  throw Error(ErrorCode::unsuitable_key, "the key's algorithm is " + name + ", not RSA");
}

[[noreturn]] void throw_wrong_password() { throw Error(ErrorCode::wrong_password, "the password is wrong"); }

// A test runs each command that a message advises.
constexpr const char* kConvertKey = "`openssl pkey -aes256 -provider default -provider legacy -in FILE -out NEW`";
constexpr const char* kConvertArchive = "`openssl pkcs12 -legacy -in FILE -out NEW`";

[[noreturn]] void throw_unknown_cipher(const std::string& command) {
  throw Error(ErrorCode::unsuitable_key,
              "the key is encrypted with a cipher that libcrypto does not offer here; convert it with " + command);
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
  if (nid != NID_rsassaPss)
    throw_other_algorithm(nid == NID_undef ? identifier_text(algorithm.algorithm, true) : OBJ_nid2sn(nid));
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

const char* as_chars(ByteView password) { return reinterpret_cast<const char*>(password.data()); }

// Setting up the cipher works with any password, so it tells the two failures apart.
[[noreturn]] void throw_undecrypted(const X509_ALGOR& scheme, const char* conversion) {
  const ErrorQueueGuard guard;
  const Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> cipher(EVP_CIPHER_CTX_new());
  if (!cipher || EVP_PBE_CipherInit(scheme.algorithm, "any", -1, scheme.parameter, cipher.get(), 0) != 1) {
    throw_unknown_cipher(conversion);
  }
  throw_wrong_password();
}

DecodedKey from_encrypted_pkcs8(const X509_SIG* encrypted, ByteView password, const char* conversion) {
  Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free> plain;
  {
    const ErrorQueueGuard guard;
    plain.reset(PKCS8_decrypt(encrypted, as_chars(password), static_cast<int>(password.size())));
  }
  if (plain) return from_pkcs8(plain.get());
  const X509_ALGOR* scheme = nullptr;
  X509_SIG_get0(encrypted, &scheme, nullptr);
  throw_undecrypted(*scheme, conversion);
}

// The password that the archive's MAC, if it has one, was made with. Programs differ on how to encode the empty one: as
// no bytes, which is libcrypto's null pointer, or as a terminating zero.
std::optional<ByteView> verified_password(PKCS12* archive, Half wanted, std::optional<ByteView> password) {
  if (PKCS12_mac_present(archive) != 1) return password;
  // The file chooses how long a try takes, and a public key may come from anyone. So that is never tried unasked.
  if (!password && wanted == Half::public_half) {
    throw Error(ErrorCode::wrong_password, "the PKCS#12 archive needs a password, even if that is empty");
  }
  const bool is_empty = !password || password->empty();
  for (const ByteView tried : is_empty ? std::vector<ByteView>{"", ByteView()} : std::vector{*password}) {
    const ErrorQueueGuard guard;
    if (PKCS12_verify_mac(archive, as_chars(tried), static_cast<int>(tried.size())) == 1) return tried;
    const unsigned long error = ERR_peek_last_error();
    if (ERR_GET_LIB(error) == ERR_LIB_PKCS12 && ERR_GET_REASON(error) == PKCS12_R_MAC_GENERATION_ERROR) {
      throw Error(ErrorCode::unsuitable_key, "the PKCS#12 archive has a MAC that libcrypto does not offer here");
    }
  }
  required(password);
  throw Error(ErrorCode::wrong_password, "the password is wrong, or the PKCS#12 archive has been altered");
}

void free_safes(STACK_OF(PKCS7) * safes) { sk_PKCS7_pop_free(safes, PKCS7_free); }
void free_bags(STACK_OF(PKCS12_SAFEBAG) * bags) { sk_PKCS12_SAFEBAG_pop_free(bags, PKCS12_SAFEBAG_free); }

// A PKCS#12 archive (RFC 7292) is a list of safes, each with bags that hold a key or a certificate. PKCS12_parse()
// opens all safes, and so needs the legacy provider for the RC2 that old programs put on certificates. This opens an
// encrypted safe only if the plain ones have no key, and changes no provider.
class Archive {
 public:
  Archive(PKCS12* archive, Half wanted, std::optional<ByteView> password)
      : password_(verified_password(archive, wanted, password)) {
    const ErrorQueueGuard guard;
    const Owned<STACK_OF(PKCS7), free_safes> safes(PKCS12_unpack_authsafes(archive));
    if (!safes) throw_damaged("the PKCS#12 archive");
    for (const int type : {NID_pkcs7_data, NID_pkcs7_encrypted}) {
      if (!keys_.empty()) break;
      for (int i = 0; i < sk_PKCS7_num(safes.get()); ++i) {
        PKCS7* safe = sk_PKCS7_value(safes.get(), i);
        if (OBJ_obj2nid(safe->type) == type) sort_bags(opened_.emplace_back(open(safe)).get());
      }
    }
  }

  // Its one key, or if there is none its first certificate's.
  [[nodiscard]] DecodedKey key() const {
    if (keys_.size() > 1) {
      throw Error(ErrorCode::unsuitable_key, "the PKCS#12 archive has " + std::to_string(keys_.size()) +
                                                 " keys; convert it with " + kConvertArchive + ", and keep one");
    }
    if (keys_.empty()) {
      if (!certificate_) throw Error(ErrorCode::unsuitable_key, "the PKCS#12 archive has no key or certificate");
      return from_subject_public_key_info(X509_get_X509_PUBKEY(certificate_.get()));
    }
    if (const PKCS8_PRIV_KEY_INFO* plain = PKCS12_SAFEBAG_get0_p8inf(keys_[0])) return from_pkcs8(plain);
    return from_encrypted_pkcs8(PKCS12_SAFEBAG_get0_pkcs8(keys_[0]), password(), kConvertArchive);
  }

 private:
  using Bags = Owned<STACK_OF(PKCS12_SAFEBAG), free_bags>;

  [[nodiscard]] ByteView password() const { return password_ ? *password_ : required(password_); }

  [[nodiscard]] Bags open(PKCS7* safe) const {
    // The contents are optional in ASN.1, and libcrypto before 3.0.13 does not look.
    if (safe->d.ptr == nullptr) throw_damaged("the PKCS#12 archive");
    const bool is_plain = PKCS7_type_is_data(safe);
    Bags bags(is_plain ? PKCS12_unpack_p7data(safe)
                       : PKCS12_unpack_p7encdata(safe, as_chars(password()), static_cast<int>(password().size())));
    if (bags) return bags;
    if (is_plain) throw_damaged("the PKCS#12 archive");
    throw_undecrypted(*safe->d.encrypted->enc_data->algorithm, kConvertArchive);
  }

  // libcrypto's parser bounds the depth.
  void sort_bags(const STACK_OF(PKCS12_SAFEBAG) * bags) {
    for (int i = 0; i < sk_PKCS12_SAFEBAG_num(bags); ++i) {
      const PKCS12_SAFEBAG* bag = sk_PKCS12_SAFEBAG_value(bags, i);
      const int type = PKCS12_SAFEBAG_get_nid(bag);
      if (type == NID_keyBag || type == NID_pkcs8ShroudedKeyBag) keys_.push_back(bag);
      if (type == NID_certBag && !certificate_) certificate_.reset(PKCS12_SAFEBAG_get1_cert(bag));
      if (type == NID_safeContentsBag) sort_bags(PKCS12_SAFEBAG_get0_safes(bag));
    }
  }

  std::optional<ByteView> password_;
  std::vector<Bags> opened_;
  std::vector<const PKCS12_SAFEBAG*> keys_;
  Owned<X509, X509_free> certificate_;
};

// Whether the bytes begin a SEQUENCE that is longer than they are.
bool is_cut_off(ByteView der) {
  // Its tag is also the character 0. A length of the long form tells it from text.
  if (der.size() < 2 || der[0] != (V_ASN1_SEQUENCE | V_ASN1_CONSTRUCTED) || der[1] < 0x80) return false;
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

std::optional<DecodedKey> decode_der(ByteView der, Half wanted, std::optional<ByteView> password) {
  if (is_cut_off(der)) throw Error(ErrorCode::bad_key, "the key is cut off: it is shorter than its header says");
  if (std::optional<DecodedKey> key = try_plain_private_key(der)) return key;
  if (const auto encrypted = try_parse<X509_SIG_free>(d2i_X509_SIG, der)) {
    return from_encrypted_pkcs8(encrypted.get(), required(password), kConvertKey);
  }
  if (const auto rsa = try_parse<RSA_free>(d2i_RSAPublicKey, der)) return public_key(rsa.get(), {});
  if (const auto wrapped = try_parse<X509_PUBKEY_free>(d2i_X509_PUBKEY, der)) {
    return from_subject_public_key_info(wrapped.get());
  }
  if (const auto certificate = try_parse<X509_free>(d2i_X509, der)) {
    return from_subject_public_key_info(X509_get_X509_PUBKEY(certificate.get()));
  }
  if (try_parse<EC_KEY_free>(d2i_ECPrivateKey, der)) throw_other_algorithm("EC");
  if (const auto archive = try_parse<PKCS12_free>(d2i_PKCS12, der))
    return Archive(archive.get(), wanted, password).key();
  return std::nullopt;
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
      throw_unknown_cipher(kConvertKey);
    }
    long length = std::ssize(der);
    if (PEM_do_header(&cipher, der.data(), &length, give_password, &secret) != 1) throw_wrong_password();
  }
  // One wrong password in 256 leaves padding that looks right.
  if (std::optional<DecodedKey> key = try_plain_private_key(der)) return *key;
  throw_wrong_password();
}

}  // namespace gpucrypt::rsa
