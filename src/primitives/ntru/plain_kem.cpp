#include "primitives/ntru/plain_kem.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "gpucrypt/error.hpp"
#include "kernels/common/ntru/trits.hpp"

namespace gpucrypt::plain_kem {
namespace {

using ring::Polynomial;

bool is_hrss(const KemSet& set) { return set.weight == 0; }

struct PrivateKey {
  PrivateKey(const KemSet& set, const std::uint8_t* bytes)
      : f(ring::unpack_trits(bytes, set.n)),
        f_inverse(ring::unpack_trits(bytes + set.trit_bytes, set.n)),
        h_inverse(ring::unpack_mod_q(bytes + 2 * set.trit_bytes, set.n, set.log_q)),
        rejection_key(bytes + set.private_key_bytes - kKemSecretBytes, kKemSecretBytes) {}

  Polynomial f;          // trits
  Polynomial f_inverse;  // mod (3, Phi)
  Polynomial h_inverse;  // mod (q, Phi)
  ByteView rejection_key;
};

SecretBytes sha3_256(ByteView message) {
  SecretBytes digest(kKemSecretBytes);
  if (EVP_Digest(message.data(), message.size(), digest.data(), nullptr, EVP_sha3_256(), nullptr) != 1) {
    throw Error(ErrorCode::backend_unavailable, "libcrypto has no SHA3-256");
  }
  return digest;
}

SecretBytes hash_trits(const KemSet& set, const Polynomial& r, const Polynomial& m) {
  SecretBytes packed(2 * static_cast<std::size_t>(set.trit_bytes));
  ring::pack_trits(packed.data(), r);
  ring::pack_trits(packed.data() + set.trit_bytes, m);
  return sha3_256(packed);
}

// g or m, from the second part of the randomness.
Polynomial sample_second(const KemSet& set, const std::uint8_t* randomness) {
  const std::uint8_t* random = randomness + set.n - 1;
  if (is_hrss(set)) return ring::sample_uniform(random, set.n);
  Polynomial trits = ring::sample_fixed_weight(random, set.n - 1, set.weight / 2, set.weight / 2);
  trits.push_back(0);
  return trits;
}

// Ternary_Plus: if neighbours correlate negatively, the even coefficients change sign.
Polynomial with_non_negative_correlation(Polynomial v) {
  const Polynomial values = ring::to_signed(v);
  std::uint16_t correlation = 0;
  for (std::size_t i = 0; i + 1 < v.size(); ++i) correlation += unsigned{values[i]} * values[i + 1];
  const auto sign = static_cast<unsigned>(opaque(1 + (correlation >> 15)));  // as a trit
  for (std::size_t i = 0; i < v.size(); i += 2) v[i] = trits::mod3(v[i] * sign);
  return v;
}

// HRSS lifts m to (x - 1) * b, where b = m/(x - 1) mod (3, Phi). Mod 3 that is m + c * Phi for the c that makes its
// value at 1 vanish, and dividing by x - 1 is taking negated running sums. n is its own inverse mod 3.
Polynomial lift(const KemSet& set, const Polynomial& m) {
  if (!is_hrss(set)) return ring::to_signed(m);
  const unsigned c = trits::mod3(ring::value_at_1(m) * (2U * set.n % 3));
  unsigned sum = 0;
  const Polynomial b = ring::map(m, [&](unsigned trit) { return trits::mod3(2 * (sum += trit + c)); });
  return ring::times_x_minus_1(ring::to_signed(b));
}

Bytes packed_public_key(const KemSet& set, const Polynomial& h) {
  Bytes bytes(set.packed_bytes);
  ring::pack_mod_q(bytes.data(), h, set.log_q);
  declassify_bytes(bytes);
  return bytes;
}

// Zero if (r, m) and the ciphertext's spare bits are what an encapsulation can give.
unsigned fault_in(const KemSet& set, const Polynomial& r, const Polynomial& m, const std::uint8_t* ciphertext) {
  const int spare_bits = 8 * set.packed_bytes - (set.n - 1) * set.log_q;
  unsigned fault = ciphertext[set.packed_bytes - 1] >> (8 - spare_bits);
  for (const unsigned coefficient : r) fault |= trits::excess(coefficient, set.log_q);
  if (is_hrss(set)) return fault;
  const unsigned ones = ring::value_at_1(ring::map(m, [](unsigned trit) { return trit & 1; }));
  const unsigned minus_ones = ring::value_at_1(ring::map(m, [](unsigned trit) { return trit >> 1; }));
  return fault | (ones ^ set.weight / 2) | (minus_ones ^ set.weight / 2);
}

}  // namespace

KeyPair generate(const KemSet& set, ByteView randomness, ring::Multiply multiply) {
  Polynomial f_trits = ring::sample_uniform(randomness.data(), set.n);
  Polynomial g_trits = sample_second(set, randomness.data());
  if (is_hrss(set)) {
    f_trits = with_non_negative_correlation(f_trits);
    g_trits = with_non_negative_correlation(g_trits);
  }
  const Polynomial f = ring::to_signed(f_trits);
  Polynomial g = ring::map(ring::to_signed(g_trits), [](unsigned coefficient) { return 3 * coefficient; });
  if (is_hrss(set)) g = ring::times_x_minus_1(g);

  // One inversion serves both h = g/f and 1/h.
  const Polynomial inverse = ring::inverse_mod_q(multiply(g, f), multiply);
  SecretBytes key(set.private_key_bytes);
  ring::pack_trits(key.data(), f_trits);
  ring::pack_trits(key.data() + set.trit_bytes, ring::mod_3_phi(ring::inverse_mod_3(f_trits, multiply)));
  ring::pack_mod_q(key.data() + 2 * set.trit_bytes, ring::mod_phi(multiply(multiply(inverse, f), f)), set.log_q);
  std::ranges::copy(randomness.last(kKemSecretBytes), key.end() - kKemSecretBytes);
  return {.private_key = key, .public_key = packed_public_key(set, multiply(multiply(inverse, g), g))};
}

bool is_consistent(const KemSet& set, ByteView private_key, ByteView public_key, ring::Multiply multiply) {
  const PrivateKey key(set, private_key.data());
  const Polynomial h = ring::unpack_sum_zero(public_key.data(), set.n, set.log_q);
  const unsigned q_mask = (1U << set.log_q) - 1;
  std::uint64_t fault = 0;
  for (Polynomial one : {ring::mod_3_phi(multiply(key.f, key.f_inverse)), ring::mod_phi(multiply(h, key.h_inverse))}) {
    one[0] ^= 1;
    for (const unsigned coefficient : one) fault |= coefficient & q_mask;
  }
  // h * f is 3g, or in HRSS 3(x - 1)g, so its coefficients are from -6 to 6.
  for (const unsigned coefficient : multiply(h, ring::to_signed(key.f))) {
    fault |= mask_if_less(12, (coefficient + 6) & q_mask);
  }
  return declassify(mask_if_zero(fault)) != 0;
}

Bytes public_key_of(const KemSet& set, ByteView private_key, ring::Multiply multiply) {
  // The inverse is right mod Phi. Of the polynomials that are, h is the one whose value at 1 is 0.
  const Polynomial h = ring::inverse_mod_q(PrivateKey(set, private_key.data()).h_inverse, multiply);
  unsigned n_inverse = 1;
  for (int right_bits = 1; right_bits < 16; right_bits *= 2) n_inverse *= 2 - set.n * n_inverse;
  const unsigned surplus = ring::value_at_1(h) * n_inverse;
  return packed_public_key(set, ring::map(h, [&](unsigned coefficient) { return coefficient - surplus; }));
}

void encapsulate(const KemSet& set, const KemItem& item) {
  const ring::Multiply multiply;
  const Polynomial r = ring::sample_uniform(item.input, set.n);
  const Polynomial m = sample_second(set, item.input);
  const Polynomial h = ring::unpack_sum_zero(item.key, set.n, set.log_q);
  ring::pack_mod_q(item.ciphertext, ring::add(multiply(ring::to_signed(r), h), lift(set, m)), set.log_q);
  std::ranges::copy(hash_trits(set, r, m), item.secret);
}

void decapsulate(const KemSet& set, const KemItem& item) {
  const ring::Multiply multiply;
  const PrivateKey key(set, item.key);
  const Polynomial c = ring::unpack_sum_zero(item.input, set.n, set.log_q);
  const Polynomial m_times_f = ring::map(multiply(c, ring::to_signed(key.f)), [&](unsigned coefficient) {
    return trits::centred_mod3(coefficient, set.log_q);
  });
  const Polynomial m = ring::mod_3_phi(multiply(m_times_f, key.f_inverse));
  const Polynomial r = ring::mod_phi(multiply(ring::subtract(c, lift(set, m)), key.h_inverse));
  const SecretBytes secret = hash_trits(set, ring::map(r, trits::from_signed<unsigned>), m);

  SecretBytes rejection_input(key.rejection_key.begin(), key.rejection_key.end());
  rejection_input.insert(rejection_input.end(), item.input, item.input + set.packed_bytes);
  const SecretBytes rejection = sha3_256(rejection_input);
  const Mask genuine = mask_if_zero(fault_in(set, r, m, item.input));
  for (int i = 0; i < kKemSecretBytes; ++i) {
    item.secret[i] = static_cast<std::uint8_t>(choose(genuine, secret[i], rejection[i]));
  }
}

}  // namespace gpucrypt::plain_kem
