// The numbers of new keys, as FIPS 186-5 has them in appendices A.1.1 and A.1.3.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "gpucrypt/engine.hpp"
#include "gpucrypt/rsa_keys.hpp"

namespace gpucrypt::rsa {

/// Throws unless new keys can have this size.
void require_new_key_size(std::size_t bits);

/// d = 1 / 65537 mod lcm(p - 1, q - 1), in twice the bytes of a prime. p and q are equally long, with `prime_bits` >
/// 100 bits. There is none if 65537 has no inverse, if |p - q| <= 2^(prime_bits - 100), or if d <= 2^prime_bits.
///
/// All is secret but whether there is one.
std::optional<SecretBytes> private_exponent_for(ByteView p, ByteView q, std::size_t prime_bits);

/// Makes `count` keys, and calls take(index, numbers) for each, on many threads. All but n and e is secret.
void generate_key_numbers(const Engine& engine, std::size_t bits, std::size_t count,
                          const std::function<void(std::size_t index, const PrivateNumbers& numbers)>& take);

}  // namespace gpucrypt::rsa
