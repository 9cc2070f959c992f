// New RSA keys in batches, from random probable primes as in FIPS 186-5, appendix A.1.3.
#pragma once

#include <cstddef>
#include <vector>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/rsa_keys.hpp"

namespace gpucrypt::rsa {

/// `count` keys with two primes, e = 65537 and a modulus of exactly `bits` bits. Throws unless that is an even number
/// from kMinKeyBits to kMaxKeyBits. A PrivateKey cannot be stored: for that, see generate_private_pems().
///
/// Secrets: all but n and e is secret, and steers no branch and no address.
[[nodiscard]] GPUCRYPT_API std::vector<PrivateKey> generate_private_keys(const Engine& engine, std::size_t bits,
                                                                         std::size_t count);

/// The same, each as PKCS#8 PEM. The last step, libcrypto's encoding of the finished numbers, is not constant-time.
[[nodiscard]] GPUCRYPT_API std::vector<SecretBytes> generate_private_pems(const Engine& engine, std::size_t bits,
                                                                          std::size_t count,
                                                                          const GenerateOptions& options = {});

}  // namespace gpucrypt::rsa
