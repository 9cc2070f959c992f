// Encryption (provider-asym_cipher(7)). Decrypting goes to the library where that has the scheme; all else is
// forwarded. Plaintexts are secret, and so is whether a PKCS#1 v1.5 padding was good.
#include <openssl/rand.h>
#include <openssl/rsa.h>

#include <array>

#include "provider/keys.hpp"
#include "provider/plaintext.hpp"
#include "provider/premaster.hpp"
#include "provider/provider.hpp"

namespace gpucrypt::provider {
namespace {

// What the wrapped context has been set to.
struct Decryption {
  int padding = 0;
  DigestName digest{};
  DigestName mgf1_digest{};
  ByteView label{};
  unsigned client_version = 0;
  unsigned negotiated_version = 0;
  unsigned implicit_rejection = 0;  // stays 0 before OpenSSL 3.2
};

class CipherContext final : public KeyedContext {
 public:
  CipherContext(const Algorithm& algorithm, void* inner)
      : KeyedContext(algorithm, inner, OSSL_FUNC_ASYM_CIPHER_FREECTX) {}

  int decrypt(unsigned char* out, std::size_t* length, std::size_t room, ByteView ciphertext) const {
    if (out != nullptr) {
      if (const std::optional<int> verdict = decrypt_in_library({out, room}, *length, ciphertext)) return *verdict;
      // OpenSSL does what the library cannot, and words the error for what is wrong in public.
      algorithm().provider().service().count_forwarded(Use::decryption);
    }
    return call<OSSL_FUNC_asym_cipher_decrypt_fn>(OSSL_FUNC_ASYM_CIPHER_DECRYPT, out, length, room, ciphertext.data(),
                                                  ciphertext.size());
  }

 private:
  [[nodiscard]] std::optional<Decryption> asked() const {
    Decryption how;
    void* label = nullptr;
    std::array params = {
        OSSL_PARAM_construct_octet_ptr(OSSL_ASYM_CIPHER_PARAM_OAEP_LABEL, &label, 0),
        OSSL_PARAM_construct_int(OSSL_ASYM_CIPHER_PARAM_PAD_MODE, &how.padding),
        OSSL_PARAM_construct_utf8_string(OSSL_ASYM_CIPHER_PARAM_OAEP_DIGEST, how.digest.data(), how.digest.size() - 1),
        OSSL_PARAM_construct_utf8_string(OSSL_ASYM_CIPHER_PARAM_MGF1_DIGEST, how.mgf1_digest.data(),
                                         how.mgf1_digest.size() - 1),
        OSSL_PARAM_construct_uint(OSSL_ASYM_CIPHER_PARAM_TLS_CLIENT_VERSION, &how.client_version),
        OSSL_PARAM_construct_uint(OSSL_ASYM_CIPHER_PARAM_TLS_NEGOTIATED_VERSION, &how.negotiated_version),
        OSSL_PARAM_construct_uint("implicit-rejection", &how.implicit_rejection),
        OSSL_PARAM_construct_end()};
    if (call<OSSL_FUNC_asym_cipher_get_ctx_params_fn>(OSSL_FUNC_ASYM_CIPHER_GET_CTX_PARAMS, params.data()) != 1) {
      return std::nullopt;
    }
    if (label != nullptr) how.label = {label, params.front().return_size};
    return how;
  }

  // The library's part. Where it is Raw, the padding is checked afterwards.
  [[nodiscard]] std::optional<rsa::EncryptionScheme> scheme_for(const Decryption& how) const {
    switch (how.padding) {
      case RSA_NO_PADDING:
        return rsa::Raw{};
      case RSA_PKCS1_PADDING:
        if (how.implicit_rejection != 0) return rsa::Pkcs1Encryption{};
        return rsa::Raw{};
      case RSA_PKCS1_WITH_TLS_PADDING:
        if (how.client_version == 0) return std::nullopt;
        return rsa::Raw{};
      case RSA_PKCS1_OAEP_PADDING: {
        const auto hash = how.digest.front() == '\0' ? rsa::Hash::sha1 : library_hash(how.digest.data());
        const auto mgf1_hash = how.mgf1_digest.front() == '\0' ? hash : library_hash(how.mgf1_digest.data());
        if (!hash || !mgf1_hash) return std::nullopt;
        return rsa::Oaep{.hash = *hash, .mgf1_hash = mgf1_hash, .label = {how.label.begin(), how.label.end()}};
      }
      default:
        return std::nullopt;
    }
  }

  // 1 or 0 as libcrypto expects it, or nothing if the call is to be forwarded.
  std::optional<int> decrypt_in_library(std::span<std::uint8_t> out, std::size_t& length, ByteView ciphertext) const {
    if (!private_key || ciphertext.size() != private_key->public_key().bytes()) return std::nullopt;
    const std::optional<Decryption> how = asked();
    if (!how) return std::nullopt;
    const bool for_tls = how->padding == RSA_PKCS1_WITH_TLS_PADDING;
    const std::optional<rsa::EncryptionScheme> scheme = scheme_for(*how);
    if (!scheme || out.size() < (for_tls ? kPremasterBytes : ciphertext.size())) return std::nullopt;

    const std::optional<Result> result =
        algorithm().provider().service().run(Use::decryption, [&, &key = *private_key, &chosen = *scheme] {
          return rsa::decrypt_request(key, chosen, ciphertext, kPrivateOptions);
        });
    if (!result) return std::nullopt;
    if (!result->ok()) {
      ERR_raise(ERR_LIB_RSA, RSA_R_OAEP_DECODING_ERROR);
      return 0;
    }
    if (for_tls) return unpad_premaster(out, length, result->bytes(), *how);
    if (how->padding == RSA_PKCS1_PADDING && how->implicit_rejection == 0) {
      return unpad_or_fail(out, length, result->bytes());
    }
    // A Result's buffer is as long as the modulus, whatever the message's length.
    length = result->bytes().size();
    copy_plaintext(out, {result->bytes().data(), ciphertext.size()}, length);
    return 1;
  }

  int unpad_premaster(std::span<std::uint8_t> out, std::size_t& length, ByteView block, const Decryption& how) const {
    if (RAND_priv_bytes_ex(private_library(), out.data(), kPremasterBytes, 0) != 1) return 0;
    const unsigned other_version = how.negotiated_version != 0 ? how.negotiated_version : how.client_version;
    take_premaster(out.first<kPremasterBytes>(), block, {how.client_version, other_version});
    length = kPremasterBytes;
    return 1;
  }

  // libcrypto's own check, which has no branch on the block. It gives the message's length, or -1.
  static int unpad_or_fail(std::span<std::uint8_t> out, std::size_t& length, ByteView block) {
    const int size = static_cast<int>(block.size());
    const auto found =
        static_cast<std::size_t>(RSA_padding_check_PKCS1_type_2(out.data(), size, block.data(), size, size));
    std::size_t good = (found >> (8 * sizeof found - 1)) - 1;
    asm("" : "+r"(good));
    length = (found & good) | (length & ~good);
    return static_cast<int>(good & 1);
  }
};

void* new_cipher(void* provider) {
  const Algorithm& own = algorithm_of(provider, Kind::cipher);
  const auto make = own.inner<OSSL_FUNC_asym_cipher_newctx_fn>(OSSL_FUNC_ASYM_CIPHER_NEWCTX);
  return wrap<CipherContext>(own, make(own.provider().programs_default().context));
}

void* duplicate_cipher(void* object) {
  const auto& source = unwrap<CipherContext>(object);
  void* copy = wrap<CipherContext>(source.algorithm(),
                                   source.call<OSSL_FUNC_asym_cipher_dupctx_fn>(OSSL_FUNC_ASYM_CIPHER_DUPCTX));
  if (copy != nullptr) unwrap<CipherContext>(copy).private_key = source.private_key;
  return copy;
}

int decrypt_input(void* object, unsigned char* out, std::size_t* length, std::size_t room, const unsigned char* input,
                  std::size_t input_bytes) {
  return guarded([&] { return unwrap<CipherContext>(object).decrypt(out, length, room, {input, input_bytes}); });
}

}  // namespace

void offer_cipher(Algorithm& algorithm) {
  algorithm.offer<OSSL_FUNC_asym_cipher_newctx_fn>(OSSL_FUNC_ASYM_CIPHER_NEWCTX, new_cipher);
  algorithm.offer<OSSL_FUNC_asym_cipher_dupctx_fn>(OSSL_FUNC_ASYM_CIPHER_DUPCTX, duplicate_cipher);
  algorithm.offer<OSSL_FUNC_asym_cipher_freectx_fn>(OSSL_FUNC_ASYM_CIPHER_FREECTX, Wrapper::destroy);
  offer_start<OSSL_FUNC_ASYM_CIPHER_DECRYPT_INIT>(algorithm);
  algorithm.offer<OSSL_FUNC_asym_cipher_decrypt_fn>(OSSL_FUNC_ASYM_CIPHER_DECRYPT, decrypt_input);
  offer_start<OSSL_FUNC_ASYM_CIPHER_ENCRYPT_INIT>(algorithm);
  offer_forwarded<OSSL_FUNC_ASYM_CIPHER_ENCRYPT, OSSL_FUNC_asym_cipher_encrypt_fn>(algorithm);
  offer_forwarded<OSSL_FUNC_ASYM_CIPHER_SET_CTX_PARAMS, OSSL_FUNC_asym_cipher_set_ctx_params_fn>(algorithm);
  offer_forwarded<OSSL_FUNC_ASYM_CIPHER_GET_CTX_PARAMS, OSSL_FUNC_asym_cipher_get_ctx_params_fn>(algorithm);
  offer_parameter_list<Kind::cipher, OSSL_FUNC_ASYM_CIPHER_SETTABLE_CTX_PARAMS>(algorithm);
  offer_parameter_list<Kind::cipher, OSSL_FUNC_ASYM_CIPHER_GETTABLE_CTX_PARAMS>(algorithm);
}

}  // namespace gpucrypt::provider
