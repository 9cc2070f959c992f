#pragma once

#include <vector>

#include "gpucrypt/paillier_array.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/paillier.hpp"

namespace gpucrypt::test {

using paillier::EncryptedArray;
using paillier::PackedArray;
using paillier::Plain;
using paillier::PrivateKey;
using paillier::PublicKey;
using paillier::Shape;

/// Keys are checked on the CPU, whatever computes with them.
inline PrivateKey key_of(const GmpPaillier& judge) {
  return PrivateKey::from_primes(Engine({.backend = Backend::cpu}), to_bytes(judge.p), to_bytes(judge.q));
}

inline std::vector<Bytes> bytes_of(const std::vector<mpz_class>& numbers) {
  std::vector<Bytes> each;
  for (const mpz_class& number : numbers) each.push_back(to_bytes(number));
  return each;
}

/// A generated key of 1024 bits, and a judge who knows its primes.
class PaillierTest : public testing::Test {
 protected:
  /// The integers in an array's ciphertexts, as GMP decrypts them.
  [[nodiscard]] std::vector<mpz_class> integers_in(const EncryptedArray& array) const {
    std::vector<mpz_class> integers;
    for (const ByteView ciphertext : array.ciphertexts({.rerandomize = false})) {
      const mpz_class m = judge_.decrypt(to_mpz(ciphertext));
      integers.emplace_back(2 * m > judge_.n ? m - judge_.n : m);
    }
    return integers;
  }
  [[nodiscard]] EncryptedArray encrypt(const Plain& values, const paillier::EncryptOptions& options = {}) const {
    return paillier::encrypt(engine_, public_key_, values, options);
  }
  template <class Array>
  [[nodiscard]] paillier::Decrypted decrypt(const Array& array) const {
    return paillier::decrypt(engine_, key_, array);
  }

  Engine engine_{{.backend = Backend::cpu}};
  PrivateKey key_ = PrivateKey::generate(engine_, 1024);
  PublicKey public_key_ = key_.public_key();
  GmpPaillier judge_{to_mpz(key_.p()), to_mpz(key_.q())};
  Random random_{1999};
};

}  // namespace gpucrypt::test
