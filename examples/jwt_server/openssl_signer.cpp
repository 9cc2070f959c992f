#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include <memory>
#include <stdexcept>

#include "signer.hpp"

namespace jwt {

Signer openssl_signer(const std::filesystem::path& key_file) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> file(BIO_new_file(key_file.c_str(), "r"), BIO_free);
  const std::shared_ptr<EVP_PKEY> key(file ? PEM_read_bio_PrivateKey(file.get(), nullptr, nullptr, nullptr) : nullptr,
                                      EVP_PKEY_free);
  if (!key) throw std::runtime_error("OpenSSL finds no PEM private key in " + key_file.string());

  return [key](Algorithm algorithm, std::string_view text) {
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    const gpucrypt::ByteView message(text);
    gpucrypt::SecretBytes signature(static_cast<std::size_t>(EVP_PKEY_get_size(key.get())));
    std::size_t length = signature.size();
    EVP_PKEY_CTX* padding = nullptr;
    bool ok = context && EVP_DigestSignInit(context.get(), &padding, EVP_sha256(), nullptr, key.get()) > 0;
    if (algorithm == Algorithm::ps256) {
      ok = ok && EVP_PKEY_CTX_set_rsa_padding(padding, RSA_PKCS1_PSS_PADDING) > 0 &&
           EVP_PKEY_CTX_set_rsa_pss_saltlen(padding, RSA_PSS_SALTLEN_DIGEST) > 0;
    }
    if (!ok || EVP_DigestSign(context.get(), signature.data(), &length, message.data(), message.size()) <= 0)
      throw std::runtime_error("OpenSSL could not sign");
    return signature;
  };
}

}  // namespace jwt
