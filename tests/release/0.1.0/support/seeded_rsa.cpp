#include "support/seeded_rsa.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <utility>

#include "support/numbers.hpp"

namespace gpucrypt::test {
namespace {

// What mpz_nextprime would add, for indices 0 and 1. At 8192 bits it takes half a minute.
struct KnownGaps {
  std::size_t bits;
  std::array<unsigned, 2> gaps;
};
constexpr std::array<KnownGaps, 7> kKnownGaps = {{{512, {92, 8}},
                                                  {1024, {176, 498}},
                                                  {1536, {126, 2028}},
                                                  {2048, {1120, 812}},
                                                  {3072, {3328, 712}},
                                                  {4096, {892, 3324}},
                                                  {8192, {6618, 1186}}}};

mpz_class inverse(const mpz_class& x, const mpz_class& modulus) { return gmp_power(x, -1, modulus); }

// Written by hand, since libcrypto would not write the faulty keys that tests need.
Bytes der_element(std::uint8_t tag, const std::vector<Bytes>& parts) {
  Bytes contents;
  for (const Bytes& part : parts) contents.insert(contents.end(), part.begin(), part.end());
  Bytes element = to_bytes(contents.size());
  if (contents.size() >= 0x80) element.insert(element.begin(), static_cast<std::uint8_t>(0x80 | element.size()));
  element.insert(element.begin(), tag);
  element.insert(element.end(), contents.begin(), contents.end());
  return element;
}

Bytes der_integer(const mpz_class& x) {
  return der_element(2, {to_bytes(x, mpz_sizeinbase(x.get_mpz_t(), 2) / 8 + 1)});
}
Bytes der_sequence(const std::vector<Bytes>& parts) { return der_element(0x30, parts); }

}  // namespace

mpz_class seeded_prime(std::size_t bits, unsigned index) {
  mpz_class start = gmp_power(2 * index + 3, 1000003 + 2 * bits, power_of_two(bits)) | 3 * power_of_two(bits - 2);
  const auto known = std::ranges::find(kKnownGaps, bits, &KnownGaps::bits);
  if (known != kKnownGaps.end() && index < known->gaps.size()) return start + known->gaps[index];
  mpz_nextprime(start.get_mpz_t(), start.get_mpz_t());
  return start;
}

SeededKey::SeededKey(std::size_t bits, unsigned variant)
    : SeededKey(std::vector{seeded_prime((bits + 1) / 2, 2 * variant), seeded_prime(bits / 2, 2 * variant + 1)}) {}

SeededKey::SeededKey(std::vector<mpz_class> all_primes, const mpz_class& least_e)
    : primes(std::move(all_primes)), e(least_e) {
  mpz_class order = 1;
  for (const mpz_class& prime : primes) {
    n *= prime;
    order = lcm(order, prime - 1);
  }
  while (gcd(e, order) != 1) ++e;
  d = inverse(e, order);
  dp = d % (primes[0] - 1);
  dq = d % (primes[1] - 1);
  qi = inverse(primes[1], primes[0]);
}

Bytes SeededKey::der() const {
  std::vector<Bytes> fields;
  for (const mpz_class& x : {mpz_class(primes.size() > 2 ? 1 : 0), n, e, d, primes[0], primes[1], dp, dq, qi}) {
    fields.push_back(der_integer(x));
  }
  std::vector<Bytes> others;
  mpz_class before = primes[0] * primes[1];
  for (std::size_t i = 2; i < primes.size(); before *= primes[i++]) {
    others.push_back(der_sequence(
        {der_integer(primes[i]), der_integer(d % (primes[i] - 1)), der_integer(inverse(before, primes[i]))}));
  }
  if (!others.empty()) fields.push_back(der_sequence(others));
  return der_sequence(fields);
}

std::string SeededKey::pem() const { return armour("RSA PRIVATE KEY", der()); }

Bytes SeededKey::raise_to_e(ByteView block) const { return to_bytes(gmp_power(to_mpz(block), e, n), bytes()); }

std::string armour(const std::string& label, ByteView der) {
  constexpr std::size_t kBytesInALine = 48;
  std::string text = "-----BEGIN " + label + "-----\n";
  for (std::size_t done = 0; done < der.size(); done += kBytesInALine) {
    std::array<unsigned char, 65> line{};
    const int length =
        EVP_EncodeBlock(line.data(), &der[done], static_cast<int>(std::min(kBytesInALine, der.size() - done)));
    text.append(line.begin(), line.begin() + length) += '\n';
  }
  return text + "-----END " + label + "-----\n";
}

}  // namespace gpucrypt::test
