// New private keys as PEM.
#define OPENSSL_SUPPRESS_DEPRECATED  // as in key_der.cpp

#include <openssl/evp.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include <vector>

#include "base/der.hpp"
#include "gpucrypt/rsa_keygen.hpp"
#include "primitives/rsa/key_generation.hpp"
#include "primitives/rsa/key_state.hpp"

namespace gpucrypt::rsa {
namespace {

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
