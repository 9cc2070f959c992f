// Test keys as JWKs, written without the library.
#pragma once

#include <openssl/evp.h>

#include <string>

#include "gpucrypt/gmp.hpp"
#include "support/seeded_rsa.hpp"

namespace gpucrypt::test {

inline std::string base64url(ByteView bytes) {
  Bytes digits(bytes.size() * 4 / 3 + 5);
  digits.resize(EVP_EncodeBlock(digits.data(), bytes.data(), static_cast<int>(bytes.size())));
  std::string text;
  for (const std::uint8_t c : digits) {
    if (c != '=') text += static_cast<char>(c == '+' ? '-' : c == '/' ? '_' : c);
  }
  return text;
}

/// With every member of RFC 7518, section 6.3.2, except that a third prime comes without its d and t.
inline std::string private_jwk(const SeededKey& seed) {
  const auto member = [](const std::string& name, const mpz_class& number) {
    return '"' + name + R"(": ")" + base64url(to_bytes(number)) + '"';
  };
  std::string text = R"({"kty": "RSA")";
  for (const std::string& next :
       {member("n", seed.n), member("e", seed.e), member("d", seed.d), member("p", seed.primes[0]),
        member("q", seed.primes[1]), member("dp", seed.dp), member("dq", seed.dq), member("qi", seed.qi)}) {
    text += ", " + next;
  }
  return text + (seed.primes.size() > 2 ? R"(, "oth": [{)" + member("r", seed.primes[2]) + "}]}" : "}");
}

}  // namespace gpucrypt::test
