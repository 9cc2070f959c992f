#include "gpucrypt/rsa.hpp"

#include <array>
#include <optional>

#include "capi/buffers.hpp"
#include "gpucrypt/rsa_keygen.hpp"

struct gpucrypt_rsa_key {
  explicit gpucrypt_rsa_key(const gpucrypt::rsa::PublicKey& key) : public_key(key) {}
  explicit gpucrypt_rsa_key(const gpucrypt::rsa::PrivateKey& key) : public_key(key.public_key()), private_key(key) {}

  gpucrypt::rsa::PublicKey public_key;
  std::optional<gpucrypt::rsa::PrivateKey> private_key;
};

struct gpucrypt_rsa_scheme {
  std::optional<gpucrypt::rsa::SignatureScheme> signature{};
  std::optional<gpucrypt::rsa::EncryptionScheme> encryption{};
  gpucrypt::rsa::Options options{};
  bool prehashed = false;

  [[nodiscard]] bool is_raw() const { return encryption && std::holds_alternative<gpucrypt::rsa::Raw>(*encryption); }
};

namespace gpucrypt::capi {
namespace {

rsa::Hash hash_of(const gpucrypt_option& option) {
  using enum rsa::Hash;
  // In the order of their constants.
  constexpr std::array kHashes = {sha1,       sha224,   sha256,   sha384,   sha512,  sha512_224,
                                  sha512_256, sha3_224, sha3_256, sha3_384, sha3_512};
  return kHashes[value_of(option, 1, kHashes.size()) - 1];
}

// An option applies if the padding has a member for it.
template <class Padding>
gpucrypt_rsa_scheme scheme_with(Padding padding, std::span<const gpucrypt_option> options) {
  constexpr bool kSigns = std::constructible_from<rsa::SignatureScheme, Padding>;
  gpucrypt_rsa_scheme scheme;
  const auto applies = [&](const gpucrypt_option& option) {
    if constexpr (requires { padding.hash; }) {
      if (option.name == GPUCRYPT_RSA_HASH) return padding.hash = hash_of(option), true;
    }
    if constexpr (requires { padding.mgf1_hash; }) {
      if (option.name == GPUCRYPT_RSA_MGF1_HASH) return padding.mgf1_hash = hash_of(option), true;
    }
    if constexpr (requires { padding.salt_length; }) {
      if (option.name == GPUCRYPT_RSA_SALT_LENGTH) return padding.salt_length = value_of(option), true;
    }
    if (kSigns && option.name == GPUCRYPT_RSA_PREHASHED) return scheme.prehashed = value_of<bool>(option), true;
    if (option.name == GPUCRYPT_RSA_BLINDING) return scheme.options.blinding = value_of<bool>(option), true;
    return false;
  };
  for (const gpucrypt_option& option : options) {
    if (!applies(option)) refuse_option(option, "this padding");
  }
  if constexpr (kSigns) {
    scheme.signature = std::move(padding);
  } else {
    scheme.encryption = std::move(padding);
  }
  return scheme;
}

const rsa::SignatureScheme& for_signatures(const gpucrypt_rsa_scheme* scheme) {
  const auto& signature = required(scheme, "scheme").signature;
  if (!signature) refuse("this needs a scheme with PSS or PKCS#1 signature padding");
  return *signature;
}

const rsa::EncryptionScheme& for_encryption(const gpucrypt_rsa_scheme* scheme) {
  const auto& encryption = required(scheme, "scheme").encryption;
  if (!encryption) refuse("this needs a scheme for encryption, and got one for signatures");
  return *encryption;
}

rsa::PublicKeys public_keys(gpucrypt_rsa_key* const* keys, std::size_t key_count, std::size_t count) {
  return keys_of<rsa::PublicKey>(keys, key_count, count, std::mem_fn(&gpucrypt_rsa_key::public_key));
}

rsa::PrivateKeys private_keys(gpucrypt_rsa_key* const* keys, std::size_t key_count, std::size_t count) {
  return keys_of<rsa::PrivateKey>(keys, key_count, count, private_part<gpucrypt_rsa_key>);
}

// For keys that have been checked.
Output::Room sizes_of(gpucrypt_rsa_key* const* keys, std::size_t key_count) {
  return [=](std::size_t item) { return keys[key_count == 1 ? 0 : item]->public_key.bytes(); };
}

}  // namespace

extern "C" {

gpucrypt_error gpucrypt_rsa_parse_private(const void* data, std::size_t size, const void* password,
                                          std::size_t password_size, gpucrypt_rsa_key** key) {
  return create(key, [&] {
    rsa::LoadOptions options;
    if (password != nullptr || password_size != 0) options.password = bytes_of(password, password_size, "password");
    return rsa::PrivateKey::parse(bytes_of(data, size, "data"), options);
  });
}

gpucrypt_error gpucrypt_rsa_parse_public(const void* data, std::size_t size, gpucrypt_rsa_key** key) {
  return create(key, [&] { return rsa::PublicKey::parse(bytes_of(data, size, "data")); });
}

gpucrypt_error gpucrypt_rsa_generate_pem(const gpucrypt_engine* engine, std::size_t bits, gpucrypt_bytes** pem) {
  return create(pem, [&] { return rsa::generate_private_pems(engine_of(engine), bits, 1).front(); });
}

gpucrypt_error gpucrypt_rsa_export_public(const gpucrypt_rsa_key* key, gpucrypt_bytes** pem) {
  return create(pem, [&] { return required(key, "key").public_key.pem(); });
}

std::size_t gpucrypt_rsa_key_size(const gpucrypt_rsa_key* key) { return key != nullptr ? key->public_key.bytes() : 0; }

void gpucrypt_rsa_key_free(gpucrypt_rsa_key* key) { destroy(key); }

gpucrypt_error gpucrypt_rsa_scheme_new(std::int32_t padding, const gpucrypt_option* options, std::size_t option_count,
                                       const void* label, std::size_t label_size, gpucrypt_rsa_scheme** scheme) {
  return create(scheme, [&] {
    const std::span<const gpucrypt_option> list = array_of(options, option_count, "options");
    const ByteView text = bytes_of(label, label_size, "label");
    if (padding == GPUCRYPT_PADDING_OAEP) return scheme_with(rsa::Oaep{.label = {text.begin(), text.end()}}, list);
    if (!text.empty()) refuse("only OAEP has a label");
    if (padding == GPUCRYPT_PADDING_PSS) return scheme_with(rsa::Pss{}, list);
    if (padding == GPUCRYPT_PADDING_PKCS1_SIGNATURE) return scheme_with(rsa::Pkcs1Signature{}, list);
    if (padding == GPUCRYPT_PADDING_PKCS1_ENCRYPTION) return scheme_with(rsa::Pkcs1Encryption{}, list);
    if (padding == GPUCRYPT_PADDING_NONE) return scheme_with(rsa::Raw{}, list);
    refuse("there is no padding " + std::to_string(padding));
  });
}

void gpucrypt_rsa_scheme_free(gpucrypt_rsa_scheme* scheme) { destroy(scheme); }

gpucrypt_error gpucrypt_rsa_sign(const gpucrypt_engine* engine, gpucrypt_rsa_key* const* keys, std::size_t key_count,
                                 const gpucrypt_rsa_scheme* scheme, const gpucrypt_input* messages,
                                 const gpucrypt_output* signatures) {
  return guarded([&] {
    Output output(signatures, "signatures");
    const rsa::PrivateKeys signers = private_keys(keys, key_count, output.count());
    const Batch texts = batch_of(messages, output.count(), "messages");
    output.expect(sizes_of(keys, key_count));
    const rsa::Options& options = required(scheme, "scheme").options;
    if (scheme->is_raw()) return output.write(rsa::sign_raw(engine_of(engine), signers, texts, options));
    return output.write(scheme->prehashed
                            ? rsa::sign_digests(engine_of(engine), signers, for_signatures(scheme), texts, options)
                            : rsa::sign(engine_of(engine), signers, for_signatures(scheme), texts, options));
  });
}

gpucrypt_error gpucrypt_rsa_verify(const gpucrypt_engine* engine, gpucrypt_rsa_key* const* keys, std::size_t key_count,
                                   const gpucrypt_rsa_scheme* scheme, const gpucrypt_input* messages,
                                   const gpucrypt_input* signatures, std::size_t count, gpucrypt_status* statuses) {
  return guarded([&] {
    const gpucrypt_output no_bytes{
        .data = nullptr, .count = count, .width = 0, .lengths = nullptr, .statuses = statuses};
    Output output(&no_bytes, "statuses");
    const rsa::PublicKeys signers = public_keys(keys, key_count, count);
    const rsa::SignatureScheme& padding = for_signatures(scheme);
    const Batch texts = batch_of(messages, count, "messages");
    const Batch claims = batch_of(signatures, count, "signatures");
    output.expect([](std::size_t /*item*/) { return 0; });
    return output.write(scheme->prehashed ? rsa::verify_digests(engine_of(engine), signers, padding, texts, claims)
                                          : rsa::verify(engine_of(engine), signers, padding, texts, claims));
  });
}

gpucrypt_error gpucrypt_rsa_encrypt(const gpucrypt_engine* engine, gpucrypt_rsa_key* const* keys, std::size_t key_count,
                                    const gpucrypt_rsa_scheme* scheme, const gpucrypt_input* messages,
                                    const gpucrypt_output* ciphertexts) {
  return guarded([&] {
    Output output(ciphertexts, "ciphertexts");
    const rsa::PublicKeys receivers = public_keys(keys, key_count, output.count());
    output.expect(sizes_of(keys, key_count));
    return output.write(rsa::encrypt(engine_of(engine), receivers, for_encryption(scheme),
                                     batch_of(messages, output.count(), "messages")));
  });
}

gpucrypt_error gpucrypt_rsa_decrypt(const gpucrypt_engine* engine, gpucrypt_rsa_key* const* keys, std::size_t key_count,
                                    const gpucrypt_rsa_scheme* scheme, const gpucrypt_input* ciphertexts,
                                    const gpucrypt_output* messages) {
  return guarded([&] {
    Output output(messages, "messages");
    const rsa::PrivateKeys receivers = private_keys(keys, key_count, output.count());
    const rsa::EncryptionScheme& padding = for_encryption(scheme);
    output.expect(sizes_of(keys, key_count), scheme->is_raw() ? Output::Lengths::as_the_room : Output::Lengths::secret);
    return output.write(rsa::decrypt(engine_of(engine), receivers, padding,
                                     batch_of(ciphertexts, output.count(), "ciphertexts"), scheme->options));
  });
}

gpucrypt_error gpucrypt_rsa_sign_request(const gpucrypt_rsa_key* key, const gpucrypt_rsa_scheme* scheme,
                                         const void* message, std::size_t size, gpucrypt_request** request) {
  return create(request, [&] {
    const rsa::PrivateKey& signer = private_part(required(key, "key"));
    const ByteView text = bytes_of(message, size, "message");
    if (required(scheme, "scheme").is_raw()) return rsa::sign_raw_request(signer, text, scheme->options);
    return (scheme->prehashed ? rsa::sign_digest_request : rsa::sign_request)(signer, for_signatures(scheme), text,
                                                                              scheme->options);
  });
}

gpucrypt_error gpucrypt_rsa_verify_request(const gpucrypt_rsa_key* key, const gpucrypt_rsa_scheme* scheme,
                                           const void* message, std::size_t size, const void* signature,
                                           std::size_t signature_size, gpucrypt_request** request) {
  return create(request, [&] {
    const rsa::SignatureScheme& padding = for_signatures(scheme);
    return (scheme->prehashed ? rsa::verify_digest_request : rsa::verify_request)(
        required(key, "key").public_key, padding, bytes_of(message, size, "message"),
        bytes_of(signature, signature_size, "signature"));
  });
}

gpucrypt_error gpucrypt_rsa_encrypt_request(const gpucrypt_rsa_key* key, const gpucrypt_rsa_scheme* scheme,
                                            const void* message, std::size_t size, gpucrypt_request** request) {
  return create(request, [&] {
    return rsa::encrypt_request(required(key, "key").public_key, for_encryption(scheme),
                                bytes_of(message, size, "message"));
  });
}

gpucrypt_error gpucrypt_rsa_decrypt_request(const gpucrypt_rsa_key* key, const gpucrypt_rsa_scheme* scheme,
                                            const void* ciphertext, std::size_t size, gpucrypt_request** request) {
  return create(request, [&] {
    const rsa::EncryptionScheme& padding = for_encryption(scheme);
    return rsa::decrypt_request(private_part(required(key, "key")), padding, bytes_of(ciphertext, size, "ciphertext"),
                                scheme->options);
  });
}

}  // extern "C"
}  // namespace gpucrypt::capi
