// NtruKernels::encapsulate and decapsulate, step for step as in src/primitives/ntru/plain_kem.cpp.
#pragma once

#include "kernels/cpu/ntru/kem_steps.hpp"
#include "kernels/cpu/ntru/lane_product.hpp"
#include "kernels/cpu/ntru/lanes.hpp"

namespace gpucrypt::ntru_lanes {
namespace {

template <class V>
void hash_trits(V* digest, const V* r, const V* m, const KemSet& set, int count, Arena<V> arena) {
  V* words = arena.take_bytes(2 * set.trit_bytes);
  pack_trits(words, r, set);
  pack_trits(words + set.trit_bytes / 2, m, set);
  hash(digest, words, 2 * set.trit_bytes, count);
}

template <class V>
void sample_r_and_m(V* r, V* m, const Inputs<V>& randomness, const KemSet& set, Arena<V> arena) {
  const int r_bytes = set.n - 1;
  V* words = arena.take_bytes(set.sample_bytes - r_bytes);
  gather(words, randomness, 0, r_bytes);
  sample_uniform(r, words, set.n);
  gather(words, randomness, r_bytes, set.sample_bytes - r_bytes);
  if (set.weight == 0) return sample_uniform(m, words, set.n);
  sample_fixed_weight(m, words, set, randomness.count, arena);
}

template <class V>
void encapsulate(const KemSet& set, const KemItem* items, int count, void* scratch) {
  Arena<V> arena(scratch, set.n);
  V* r = arena.take(padded_size(set.n));
  V* m = arena.take(set.n);
  sample_r_and_m<V>(r, m, {items, count, &KemItem::input}, set, arena);
  V secret[kKemSecretBytes / 2];
  hash_trits(secret, r, m, set, count, arena);
  scatter<V>({items, count, &KemItem::secret}, secret, kKemSecretBytes);

  V* words = arena.take_bytes(set.packed_bytes);
  V* h = arena.take(set.n);
  V* c = arena.take(padded_size(set.n));
  gather<V>(words, {items, count, &KemItem::key}, 0, set.packed_bytes);
  unpack_sum_zero(h, words, set);
  for (int i = 0; i < set.n; ++i) r[i] = trits::to_signed(r[i]);
  multiply(c, r, h, set.n, count, arena);
  lift(m, set, [&](int i, V lifted) { c[i] += lifted; });
  pack_mod_q(words, c, set);
  scatter<V>({items, count, &KemItem::ciphertext}, words, set.packed_bytes);
}

/// Zero in the lanes whose m has the set's weight, half of it in minus ones.
template <class V>
V weight_fault(const V* m, const KemSet& set) {
  if (set.weight == 0) return V{};
  V ones{};
  V minus_ones{};
  for (int i = 0; i < set.n; ++i) {
    ones += m[i] & 1;
    minus_ones += m[i] >> 1;
  }
  const auto half = static_cast<std::uint16_t>(set.weight / 2);
  return (ones ^ half) | (minus_ones ^ half);
}

/// Sets `secret` to the hash of (r, m). Returns zero in the lanes where those are what an encapsulation can give.
template <class V>
V decrypt(V* secret, const V* ciphertext, const Inputs<V>& keys, const KemSet& set, Arena<V> arena) {
  const int n = set.n;
  V* words = arena.take_bytes(set.packed_bytes);
  V* key_part = arena.take(n + 4);
  V* c = arena.take(padded_size(n));
  V* a = arena.take(padded_size(n));
  V* m = arena.take(padded_size(n));
  unpack_sum_zero(c, ciphertext, set);

  gather(words, keys, 0, 2 * set.trit_bytes);
  unpack_trits(key_part, words, set);
  for (int i = 0; i < n; ++i) key_part[i] = trits::to_signed(key_part[i]);
  multiply(a, c, key_part, n, keys.count, arena);
  for (int i = 0; i < n; ++i) a[i] = trits::centred_mod3(a[i], set.log_q);
  unpack_trits(key_part, words + set.trit_bytes / 2, set);
  multiply(m, a, key_part, n, keys.count, arena);
  for (int i = 0; i < n; ++i) m[i] = trits::mod3<V>(m[i] + m[n - 1] + m[n - 1]);
  V fault = weight_fault(m, set);

  lift(m, set, [&](int i, V lifted) { c[i] -= lifted; });
  gather(words, keys, 2 * set.trit_bytes, set.packed_bytes);
  unpack_sum_zero(key_part, words, set);
  key_part[n - 1] = V{};
  V* r = a;
  multiply(r, c, key_part, n, keys.count, arena);
  for (int i = 0; i < n; ++i) {
    const V coefficient = r[i] - r[n - 1];
    fault |= trits::excess(coefficient, set.log_q);
    r[i] = trits::from_signed(coefficient);
  }
  hash_trits(secret, r, m, set, keys.count, arena);
  return fault;
}

template <class V>
void decapsulate(const KemSet& set, const KemItem* items, int count, void* scratch) {
  constexpr int kSecretRows = kKemSecretBytes / 2;
  Arena<V> arena(scratch, set.n);
  const Inputs<V> keys(items, count, &KemItem::key);
  V* rejection_input = arena.take_bytes(kKemSecretBytes + set.packed_bytes);
  V* ciphertext = rejection_input + kSecretRows;
  gather(rejection_input, keys, set.private_key_bytes - kKemSecretBytes, kKemSecretBytes);
  gather<V>(ciphertext, {items, count, &KemItem::input}, 0, set.packed_bytes);
  V rejection[kSecretRows];
  hash(rejection, rejection_input, kKemSecretBytes + set.packed_bytes, count);

  V secret[kSecretRows];
  V fault = decrypt(secret, ciphertext, keys, set, arena);
  const int unused_bits = 8 * set.packed_bytes - (set.n - 1) * set.log_q;
  fault |= byte_from(ciphertext, set.packed_bytes - 1) >> (8 - unused_bits);
  const V rejected = -((fault | -fault) >> 15);
  for (int i = 0; i < kSecretRows; ++i) secret[i] ^= (secret[i] ^ rejection[i]) & rejected;
  scatter<V>({items, count, &KemItem::secret}, secret, kKemSecretBytes);
}

}  // namespace
}  // namespace gpucrypt::ntru_lanes
