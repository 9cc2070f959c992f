#include "cli/rsa_peers.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include <stdexcept>
#include <string>
#include <variant>

namespace gpucrypt::cli {
namespace {

void require(bool succeeded) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  throw std::runtime_error(std::string("OpenSSL failed: ") + (reason != nullptr ? reason : "it gave no reason"));
}

std::string name_of(rsa::Hash hash) { return std::string(rsa::hash_name(hash)); }
const EVP_MD* method_of(rsa::Hash hash) { return EVP_get_digestbyname(name_of(hash).c_str()); }

void set_padding(EVP_PKEY_CTX* context, int padding) { require(EVP_PKEY_CTX_set_rsa_padding(context, padding) > 0); }

void configure(EVP_PKEY_CTX* context, const rsa::Pkcs1Signature& scheme) {
  set_padding(context, RSA_PKCS1_PADDING);
  require(EVP_PKEY_CTX_set_signature_md(context, method_of(scheme.hash)) > 0);
}

void configure(EVP_PKEY_CTX* context, const rsa::Pss& scheme) {
  set_padding(context, RSA_PKCS1_PSS_PADDING);
  require(EVP_PKEY_CTX_set_signature_md(context, method_of(scheme.hash)) > 0);
  require(EVP_PKEY_CTX_set_rsa_mgf1_md(context, method_of(scheme.mgf1_hash.value_or(scheme.hash))) > 0);
  const int salt_length = scheme.salt_length ? static_cast<int>(*scheme.salt_length) : RSA_PSS_SALTLEN_DIGEST;
  require(EVP_PKEY_CTX_set_rsa_pss_saltlen(context, salt_length) > 0);
}

void configure(EVP_PKEY_CTX* context, const rsa::Oaep& scheme) {
  set_padding(context, RSA_PKCS1_OAEP_PADDING);
  require(EVP_PKEY_CTX_set_rsa_oaep_md(context, method_of(scheme.hash)) > 0);
  require(EVP_PKEY_CTX_set_rsa_mgf1_md(context, method_of(scheme.mgf1_hash.value_or(scheme.hash))) > 0);
  if (scheme.label.empty()) return;
  void* label = OPENSSL_memdup(scheme.label.data(), scheme.label.size());
  require(EVP_PKEY_CTX_set0_rsa_oaep_label(context, label, static_cast<int>(scheme.label.size())) > 0);
}

void configure(EVP_PKEY_CTX* context, rsa::Pkcs1Encryption /*scheme*/) { set_padding(context, RSA_PKCS1_PADDING); }
void configure(EVP_PKEY_CTX* context, rsa::Raw /*scheme*/) { set_padding(context, RSA_NO_PADDING); }

template <class Scheme>
OpensslContext make_context(const OpensslKey& key, int (*init)(EVP_PKEY_CTX*), const Scheme& scheme) {
  OpensslContext context(EVP_PKEY_CTX_new(key.get(), nullptr), EVP_PKEY_CTX_free);
  require(context && init(context.get()) > 0);
  std::visit([&](const auto& chosen) { configure(context.get(), chosen); }, scheme);
  return context;
}

// EVP_PKEY_sign, EVP_PKEY_encrypt and EVP_PKEY_decrypt are called alike.
std::optional<Bytes> apply(decltype(EVP_PKEY_sign) operation, const OpensslContext& context, ByteView input) {
  Bytes output(static_cast<std::size_t>(EVP_PKEY_get_size(EVP_PKEY_CTX_get0_pkey(context.get()))));
  std::size_t length = output.size();
  const std::uint8_t* first = input.empty() ? output.data() : input.data();  // it must not be null
  if (operation(context.get(), output.data(), &length, first, input.size()) <= 0) return std::nullopt;
  output.resize(length);
  return output;
}

Bytes required(const std::optional<Bytes>& output) {
  require(output.has_value());
  return output.value_or(Bytes());
}

}  // namespace

OpensslKey openssl_private_key(ByteView pem) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                                       BIO_free);
  OpensslKey key(PEM_read_bio_PrivateKey(text.get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
  require(key != nullptr);
  return key;
}

OpensslSignatures::OpensslSignatures(const OpensslKey& key, const rsa::SignatureScheme& scheme)
    : hash_(EVP_MD_fetch(nullptr, std::visit([](const auto& s) { return name_of(s.hash); }, scheme).c_str(), nullptr),
            EVP_MD_free),
      signing_(make_context(key, EVP_PKEY_sign_init, scheme)),
      verifying_(make_context(key, EVP_PKEY_verify_init, scheme)) {}

Bytes OpensslSignatures::digest(ByteView message) {
  Bytes digest(static_cast<std::size_t>(EVP_MD_get_size(hash_.get())));
  require(EVP_Digest(message.data(), message.size(), digest.data(), nullptr, hash_.get(), nullptr) > 0);
  return digest;
}

Bytes OpensslSignatures::sign(ByteView message) { return required(apply(EVP_PKEY_sign, signing_, digest(message))); }

bool OpensslSignatures::verify(ByteView message, ByteView signature) {
  const Bytes hashed = digest(message);
  const int verdict =
      EVP_PKEY_verify(verifying_.get(), signature.data(), signature.size(), hashed.data(), hashed.size());
  if (verdict != 1) ERR_clear_error();
  return verdict == 1;
}

OpensslEncryption::OpensslEncryption(const OpensslKey& key, const rsa::EncryptionScheme& scheme)
    : encrypting_(make_context(key, EVP_PKEY_encrypt_init, scheme)),
      decrypting_(make_context(key, EVP_PKEY_decrypt_init, scheme)) {}

Bytes OpensslEncryption::encrypt(ByteView message) { return required(apply(EVP_PKEY_encrypt, encrypting_, message)); }

std::optional<Bytes> OpensslEncryption::decrypt(ByteView ciphertext) {
  std::optional<Bytes> message = apply(EVP_PKEY_decrypt, decrypting_, ciphertext);
  if (!message) ERR_clear_error();
  return message;
}

}  // namespace gpucrypt::cli
