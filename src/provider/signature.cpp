// Signatures (provider-signature(7)). Signing goes to the library where that has the scheme; all else is
// forwarded.
#include <openssl/proverr.h>
#include <openssl/rand.h>
#include <openssl/rsa.h>

#include <algorithm>
#include <array>

#include "provider/keys.hpp"
#include "provider/provider.hpp"

namespace gpucrypt::provider {
namespace {

// RSA_PSS_SALTLEN_AUTO_DIGEST_MAX, which OpenSSL has from 3.1 on.
constexpr int kSaltAtMostDigest = -4;

// OpenSSL's codes for the salt, as signing reads them (EVP_PKEY_CTX_set_rsa_pss_saltlen(3)). Empty if there is no such.
std::optional<std::size_t> salt_bytes(int code, std::size_t digest_bytes, std::size_t key_bits) {
  const std::size_t encoded_bytes = (key_bits + 6) / 8;
  if (encoded_bytes < digest_bytes + 2) return std::nullopt;
  const std::size_t longest = encoded_bytes - digest_bytes - 2;
  switch (code) {
    case RSA_PSS_SALTLEN_DIGEST:
      return digest_bytes;
    case RSA_PSS_SALTLEN_AUTO:
    case RSA_PSS_SALTLEN_MAX:
      return longest;
    case kSaltAtMostDigest:
      return std::min(digest_bytes, longest);
    default:
      return code >= 0 ? std::optional(static_cast<std::size_t>(code)) : std::nullopt;
  }
}

// The library's workers draw from the global default context, which a program with contexts of its own may leave
// without a generator. A failed draw would fail the whole batch.
bool workers_can_draw_salt() {
  const ErrorQueueGuard guard;
  return RAND_get0_primary(OSSL_LIB_CTX_get0_global_default()) != nullptr;
}

// Empty if there is none.
DigestName digest_name_in(const OSSL_PARAM* params, const char* use) {
  DigestName name{};
  char* text = name.data();
  if (const OSSL_PARAM* found = OSSL_PARAM_locate_const(params, use)) {
    OSSL_PARAM_get_utf8_string(found, &text, name.size() - 1);
  }
  return name;
}

class SignatureContext final : public KeyedContext {
 public:
  SignatureContext(const Algorithm& algorithm, void* inner)
      : KeyedContext(algorithm, inner, OSSL_FUNC_SIGNATURE_FREECTX) {}

  int sign(unsigned char* out, std::size_t* length, std::size_t room, ByteView input) const {
    if (out != nullptr) {
      if (const std::optional<Result> result = sign_in_library(room, input)) {
        std::ranges::copy(result->bytes(), out);
        *length = result->bytes().size();
        return 1;
      }
      // OpenSSL does what the library cannot, and words the error for what nobody can.
      service().count_forwarded(Use::signature);
    }
    return call<OSSL_FUNC_signature_sign_fn>(OSSL_FUNC_SIGNATURE_SIGN, out, length, room, input.data(), input.size());
  }

  void admit_digest(const char* name) const { algorithm().provider().admit_digest(name); }

  void admit_digests(const OSSL_PARAM* params) const {
    for (const char* use : {OSSL_SIGNATURE_PARAM_DIGEST, OSSL_SIGNATURE_PARAM_MGF1_DIGEST}) {
      admit_digest(digest_name_in(params, use).data());
    }
  }

  int start(int id, void* key, const OSSL_PARAM* params) override {
    admit_digests(params);
    return KeyedContext::start(id, key, params);
  }

  int set_parameters(const OSSL_PARAM* params) const {
    admit_digests(params);
    return call<OSSL_FUNC_signature_set_ctx_params_fn>(OSSL_FUNC_SIGNATURE_SET_CTX_PARAMS, params);
  }

  bool get_parameters(OSSL_PARAM* params) const {
    return call<OSSL_FUNC_signature_get_ctx_params_fn>(OSSL_FUNC_SIGNATURE_GET_CTX_PARAMS, params) == 1;
  }

  /// The hash of a message that is being signed. The wrapped context would never give it up, so that one is set to
  /// sign digests.
  Owned<EVP_MD_CTX, EVP_MD_CTX_free> hashing{};

 private:
  [[nodiscard]] Service& service() const { return algorithm().provider().service(); }

  [[nodiscard]] std::optional<Result> sign_in_library(std::size_t room, ByteView input) const {
    if (!private_key || room < private_key->public_key().bytes()) return std::nullopt;
    const rsa::PrivateKey& key = *private_key;
    int padding = 0;
    int salt_code = 0;
    DigestName digest{};
    DigestName mgf1_digest{};
    std::array params = {
        OSSL_PARAM_construct_int(OSSL_SIGNATURE_PARAM_PAD_MODE, &padding),
        OSSL_PARAM_construct_int(OSSL_SIGNATURE_PARAM_PSS_SALTLEN, &salt_code),
        OSSL_PARAM_construct_utf8_string(OSSL_SIGNATURE_PARAM_DIGEST, digest.data(), digest.size() - 1),
        OSSL_PARAM_construct_utf8_string(OSSL_SIGNATURE_PARAM_MGF1_DIGEST, mgf1_digest.data(), mgf1_digest.size() - 1),
        OSSL_PARAM_construct_end()};
    if (!get_parameters(params.data())) return std::nullopt;
    if (digest.front() == '\0') return sign_without_digest(key, padding, input);

    const std::optional<rsa::Hash> hash = library_hash(digest.data());
    if (!hash) return std::nullopt;
    const auto sign_with = [&](const rsa::SignatureScheme& scheme) {
      return service().run(Use::signature,
                           [&] { return rsa::sign_digest_request(key, scheme, input, kPrivateOptions); });
    };
    if (padding == RSA_PKCS1_PADDING) return sign_with(rsa::Pkcs1Signature{*hash});
    if (padding != RSA_PKCS1_PSS_PADDING) return std::nullopt;
    const rsa::Pss pss{.hash = *hash,
                       .mgf1_hash = library_hash(mgf1_digest.data()),
                       .salt_length = salt_bytes(salt_code, input.size(), key.public_key().bits())};
    if (!pss.mgf1_hash || !pss.salt_length || !workers_can_draw_salt()) return std::nullopt;
    return sign_with(pss);
  }

  // As `openssl speed` and `openssl rsautl` sign.
  [[nodiscard]] std::optional<Result> sign_without_digest(const rsa::PrivateKey& key, int padding,
                                                          ByteView input) const {
    if (padding == RSA_NO_PADDING)
      return service().run(Use::signature, [&] { return rsa::sign_raw_request(key, input, kPrivateOptions); });
    const std::size_t size = key.public_key().bytes();
    if (padding != RSA_PKCS1_PADDING || input.size() > size - RSA_PKCS1_PADDING_SIZE) return std::nullopt;
    return service().run(Use::signature, [&] {
      SecretBytes block(size);
      RSA_padding_add_PKCS1_type_1(block.data(), static_cast<int>(size), input.data(), static_cast<int>(input.size()));
      return rsa::sign_raw_request(key, block, kPrivateOptions);
    });
  }
};

void* new_signature(void* provider, const char* /*properties*/) {
  // The caller's properties chose us, and would match nothing in the private library context.
  const Algorithm& own = algorithm_of(provider, Kind::signature);
  const auto make = own.inner<OSSL_FUNC_signature_newctx_fn>(OSSL_FUNC_SIGNATURE_NEWCTX);
  return wrap<SignatureContext>(own, make(own.inner_provider(), nullptr));
}

void* duplicate_signature(void* object) {
  const auto& source = unwrap<SignatureContext>(object);
  std::unique_ptr<Wrapper> made(wrap<SignatureContext>(
      source.algorithm(), source.call<OSSL_FUNC_signature_dupctx_fn>(OSSL_FUNC_SIGNATURE_DUPCTX)));
  if (!made) return nullptr;
  auto& copy = unwrap<SignatureContext>(made.get());
  copy.private_key = source.private_key;
  if (source.hashing) {
    copy.hashing.reset(EVP_MD_CTX_new());
    if (!copy.hashing || EVP_MD_CTX_copy_ex(copy.hashing.get(), source.hashing.get()) != 1) return nullptr;
  }
  return made.release();
}

int sign_input(void* object, unsigned char* out, std::size_t* length, std::size_t room, const unsigned char* input,
               std::size_t input_bytes) {
  return guarded([&] { return unwrap<SignatureContext>(object).sign(out, length, room, {input, input_bytes}); });
}

int start_signing_message(void* object, const char* digest_name, void* key, const OSSL_PARAM* params) {
  auto& context = unwrap<SignatureContext>(object);
  context.hashing.reset();
  if (context.start(OSSL_FUNC_SIGNATURE_SIGN_INIT, key, params) != 1) return 0;

  // The wrapped context judges the name, and may have one already from the key or the parameters.
  DigestName name{};
  std::array<OSSL_PARAM, 2> digest{};
  if (digest_name != nullptr) {
    digest[0] = OSSL_PARAM_construct_utf8_string(OSSL_SIGNATURE_PARAM_DIGEST, const_cast<char*>(digest_name), 0);
    if (context.set_parameters(digest.data()) != 1) return 0;
  }
  digest[0] = OSSL_PARAM_construct_utf8_string(OSSL_SIGNATURE_PARAM_DIGEST, name.data(), name.size() - 1);
  if (!context.get_parameters(digest.data())) return 0;

  const Owned<EVP_MD, EVP_MD_free> hash(EVP_MD_fetch(private_library(), name.data(), nullptr));
  Owned<EVP_MD_CTX, EVP_MD_CTX_free> hashing(EVP_MD_CTX_new());
  if (!hash || !hashing || EVP_DigestInit_ex2(hashing.get(), hash.get(), params) != 1) return 0;
  context.hashing = std::move(hashing);
  return 1;
}

int hash_message(void* object, const unsigned char* data, std::size_t bytes) {
  EVP_MD_CTX* hashing = unwrap<SignatureContext>(object).hashing.get();
  return hashing == nullptr ? 0 : EVP_DigestUpdate(hashing, data, bytes);
}

int finish_signing_message(void* object, unsigned char* out, std::size_t* length, std::size_t room) {
  EVP_MD_CTX* hashing = unwrap<SignatureContext>(object).hashing.get();
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned digest_bytes = 0;
  if (hashing == nullptr || (out != nullptr && EVP_DigestFinal_ex(hashing, digest.data(), &digest_bytes) != 1))
    return 0;
  return sign_input(object, out, length, room, digest.data(), digest_bytes);
}

int start_verifying_message(void* object, const char* digest_name, void* key, const OSSL_PARAM* params) {
  auto& context = unwrap<SignatureContext>(object);
  context.hashing.reset();
  context.use_key(key);
  context.admit_digest(digest_name);
  context.admit_digests(params);
  return context.call<OSSL_FUNC_signature_digest_verify_init_fn>(OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_INIT, digest_name,
                                                                 inner_of(key), params);
}

int set_signature_parameters(void* object, const OSSL_PARAM* params) {
  const auto& context = unwrap<SignatureContext>(object);
  const DigestName name = digest_name_in(params, OSSL_SIGNATURE_PARAM_DIGEST);
  if (name.front() != '\0' && context.hashing &&
      EVP_MD_is_a(EVP_MD_CTX_get0_md(context.hashing.get()), name.data()) != 1) {
    ERR_raise_data(ERR_LIB_PROV, PROV_R_DIGEST_NOT_ALLOWED, "the message is being hashed with another digest");
    return 0;
  }
  return context.set_parameters(params);
}

// A call about the message's hash goes to whichever context does the hashing.
template <int kId, auto kOwn, class... Arguments>
auto ask_hash(void* object, Arguments... arguments) {
  const auto& context = unwrap<SignatureContext>(object);
  using Answer = decltype(kOwn(nullptr, arguments...));
  return context.hashing ? kOwn(context.hashing.get(), arguments...)
                         : context.call<Answer(void*, Arguments...)>(kId, arguments...);
}

template <int kId, auto kOwn, class... Arguments>
void offer_hash_call(Algorithm& algorithm) {
  constexpr auto kFunction = &ask_hash<kId, kOwn, Arguments...>;
  algorithm.offer<std::remove_pointer_t<decltype(kFunction)>>(kId, kFunction);
}

}  // namespace

void offer_signature(Algorithm& algorithm) {
  algorithm.offer<OSSL_FUNC_signature_newctx_fn>(OSSL_FUNC_SIGNATURE_NEWCTX, new_signature);
  algorithm.offer<OSSL_FUNC_signature_dupctx_fn>(OSSL_FUNC_SIGNATURE_DUPCTX, duplicate_signature);
  algorithm.offer<OSSL_FUNC_signature_freectx_fn>(OSSL_FUNC_SIGNATURE_FREECTX, Wrapper::destroy);

  offer_start<OSSL_FUNC_SIGNATURE_SIGN_INIT>(algorithm);
  algorithm.offer<OSSL_FUNC_signature_sign_fn>(OSSL_FUNC_SIGNATURE_SIGN, sign_input);
  algorithm.offer<OSSL_FUNC_signature_digest_sign_init_fn>(OSSL_FUNC_SIGNATURE_DIGEST_SIGN_INIT, start_signing_message);
  algorithm.offer<OSSL_FUNC_signature_digest_sign_update_fn>(OSSL_FUNC_SIGNATURE_DIGEST_SIGN_UPDATE, hash_message);
  algorithm.offer<OSSL_FUNC_signature_digest_sign_final_fn>(OSSL_FUNC_SIGNATURE_DIGEST_SIGN_FINAL,
                                                            finish_signing_message);

  offer_start<OSSL_FUNC_SIGNATURE_VERIFY_INIT>(algorithm);
  offer_forwarded<OSSL_FUNC_SIGNATURE_VERIFY, OSSL_FUNC_signature_verify_fn>(algorithm);
  offer_start<OSSL_FUNC_SIGNATURE_VERIFY_RECOVER_INIT>(algorithm);
  offer_forwarded<OSSL_FUNC_SIGNATURE_VERIFY_RECOVER, OSSL_FUNC_signature_verify_recover_fn>(algorithm);
  algorithm.offer<OSSL_FUNC_signature_digest_verify_init_fn>(OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_INIT,
                                                             start_verifying_message);
  offer_forwarded<OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_UPDATE, OSSL_FUNC_signature_digest_verify_update_fn>(algorithm);
  offer_forwarded<OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_FINAL, OSSL_FUNC_signature_digest_verify_final_fn>(algorithm);

  algorithm.offer<OSSL_FUNC_signature_set_ctx_params_fn>(OSSL_FUNC_SIGNATURE_SET_CTX_PARAMS, set_signature_parameters);
  offer_forwarded<OSSL_FUNC_SIGNATURE_GET_CTX_PARAMS, OSSL_FUNC_signature_get_ctx_params_fn>(algorithm);
  offer_parameter_list<Kind::signature, OSSL_FUNC_SIGNATURE_SETTABLE_CTX_PARAMS>(algorithm);
  offer_parameter_list<Kind::signature, OSSL_FUNC_SIGNATURE_GETTABLE_CTX_PARAMS>(algorithm);
  offer_hash_call<OSSL_FUNC_SIGNATURE_SET_CTX_MD_PARAMS, EVP_MD_CTX_set_params, const OSSL_PARAM*>(algorithm);
  offer_hash_call<OSSL_FUNC_SIGNATURE_GET_CTX_MD_PARAMS, EVP_MD_CTX_get_params, OSSL_PARAM*>(algorithm);
  offer_hash_call<OSSL_FUNC_SIGNATURE_SETTABLE_CTX_MD_PARAMS, EVP_MD_CTX_settable_params>(algorithm);
  offer_hash_call<OSSL_FUNC_SIGNATURE_GETTABLE_CTX_MD_PARAMS, EVP_MD_CTX_gettable_params>(algorithm);
}

}  // namespace gpucrypt::provider
