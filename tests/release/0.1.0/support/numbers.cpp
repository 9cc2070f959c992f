#include "support/numbers.hpp"

#include <algorithm>

namespace gpucrypt::test {

mpz_class Random::number(std::size_t bits) {
  return bits == 0 ? mpz_class(0) : mpz_class(state_.get_z_bits(bits) | power_of_two(bits - 1));
}

mpz_class Random::runs(std::size_t bits) {
  mpz_class number = 0;
  for (bool ones = true; bits > 0; ones = !ones) {
    const std::size_t length = std::min(bits, 1 + index(150));
    number = (number << length) + (ones ? mpz_class(power_of_two(length) - 1) : mpz_class(0));
    bits -= length;
  }
  return number;
}

Bytes Random::bytes(std::size_t count) { return to_bytes(state_.get_z_bits(8 * count), count); }

mpz_class power_of_two(std::size_t exponent) { return mpz_class(1) << exponent; }

mpz_class gmp_power(const mpz_class& base, const mpz_class& exponent, const mpz_class& modulus) {
  mpz_class power;
  mpz_powm(power.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
  return power;
}

std::vector<mpz_class> hard_moduli(std::size_t bits, Random& random) {
  return {power_of_two(bits) - 1, power_of_two(bits - 1) | 1, random.runs(bits) | 1, random.odd_number(bits)};
}

std::string to_hex(ByteView bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  for (const std::uint8_t byte : bytes) hex += {kDigits[byte >> 4], kDigits[byte & 15]};
  return hex;
}

Bytes from_hex(std::string_view hex) {
  return hex.empty() ? Bytes{} : to_bytes(mpz_class(std::string(hex), 16), hex.size() / 2);
}

}  // namespace gpucrypt::test
