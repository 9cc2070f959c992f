// The KEM's encodings, samplers and hash, with one item in each lane. src/primitives/ntru/plain_kem.cpp has them
// plainly.
#pragma once

#include "kernels/common/keccak.hpp"
#include "kernels/common/ntru/trits.hpp"
#include "kernels/cpu/ntru/lanes.hpp"
#include "kernels/cpu/ntru/sorting_network.hpp"

namespace gpucrypt::ntru_lanes {
namespace {

/// n - 1 coefficients, and a last one that makes their sum 0. The bits above log_q are arbitrary.
template <class V>
void unpack_sum_zero(V* polynomial, const V* words, const KemSet& set) {
  V sum{};
  for (int i = 0; i < set.n - 1; ++i) sum += polynomial[i] = bits_from(words, i * set.log_q);
  polynomial[set.n - 1] = -sum;
}

template <class V>
void pack_mod_q(V* words, const V* polynomial, const KemSet& set) {
  V word{};
  for (int i = 0, filled = 0; i < set.n - 1; ++i) {
    const V coefficient = trits::mod_q(polynomial[i], set.log_q);
    word |= coefficient << filled;
    filled += set.log_q;
    if (filled < 16) continue;
    filled -= 16;
    *words++ = word;
    word = coefficient >> (set.log_q - filled);
  }
  *words = word;
}

/// `polynomial` has n + 4 rows.
template <class V>
void unpack_trits(V* polynomial, const V* words, const KemSet& set) {
  for (int byte = 0; byte < set.trit_bytes; ++byte) {
    V rest = byte_from(words, byte);
    for (int i = 5 * byte; i < 5 * byte + 5; ++i) {
      const V above = trits::third(rest);
      polynomial[i] = rest - above * 3;
      rest = above;
    }
  }
  polynomial[set.n - 1] = V{};
}

template <class V>
void pack_trits(V* words, const V* polynomial, const KemSet& set) {
  const auto byte = [&](int first) {
    V sum{};
    for (int i = smaller(first + 5, set.n - 1) - 1; i >= first; --i) sum = sum + sum + sum + polynomial[i];
    return sum;
  };
  for (int word = 0; word < set.trit_bytes / 2; ++word) words[word] = byte(10 * word) | byte(10 * word + 5) << 8;
}

template <class V>
void sample_uniform(V* polynomial, const V* random_words, int n) {
  for (int i = 0; i < n - 1; ++i) {
    const V byte = byte_from(random_words, i);
    polynomial[i] = byte - trits::third(byte) * 3;
  }
  polynomial[n - 1] = V{};
}

/// Keys take 32 bits, so the even lanes are sorted first and then the odd ones.
template <class V>
[[gnu::noinline]] void sample_fixed_weight(V* polynomial, const V* random_words, const KemSet& set, int count,
                                           Arena<V> arena) {
  using Pairs = Vector<std::uint32_t, sizeof(V)>;
  using Keys = Vector<std::int32_t, sizeof(V)>;
  const int size = set.n - 1;
  auto* keys = reinterpret_cast<Keys*>(arena.take(size));
  for (int i = 0; i < set.n; ++i) polynomial[i] = V{};
  for (int shift = 0; shift < 16 * smaller(count, 2); shift += 16) {
    for (int i = 0; i < size; ++i) {
      const V low = bits_from(random_words, kSortKeyBits * i) << 2 | trits::unsorted(i, set.weight / 2, set.weight / 2);
      const V high = bits_from(random_words, kSortKeyBits * i + 14);
      keys[i] = reinterpret_cast<Keys>((reinterpret_cast<Pairs>(low) >> shift & 0xffff) |
                                       reinterpret_cast<Pairs>(high) >> shift << 16);
    }
    sort_by_network(keys, size, [](Keys& a, Keys& b) {
      const Keys x = a;
      const Keys y = b;
      a = x < y ? x : y;  // on vectors this is a minimum or a blend, never a branch
      b = x < y ? y : x;
    });
    for (int i = 0; i < size; ++i) polynomial[i] |= reinterpret_cast<V>((keys[i] & 3) << shift);
  }
}

/// Calls `use(i, coefficient i of Lift(m))` for each i.
template <class V, class Use>
void lift(const V* m, const KemSet& set, const Use& use) {
  if (set.weight != 0) {
    for (int i = 0; i < set.n; ++i) use(i, trits::to_signed(m[i]));
    return;
  }
  V sum{};
  for (int i = 0; i < set.n; ++i) sum += m[i];
  const V offset = trits::mod3<V>(sum * static_cast<std::uint16_t>(2 * set.n % 3));
  V prefix{};
  V before{};
  for (int i = 0; i < set.n; ++i) {
    prefix += m[i] + offset;
    const V now = trits::to_signed(trits::mod3(prefix));
    use(i, now - before);
    before = now;
  }
}

/// SHA3-256 into 16 rows. Keccak's words take 64 bits, so each pass serves every fourth lane.
template <class V>
[[gnu::noinline]] void hash(V* digest, const V* words, int bytes, int count) {
  using Quads = Vector<std::uint64_t, sizeof(V)>;
  for (int i = 0; i < 16; ++i) digest[i] = V{};
  for (int shift = 0; shift < 16 * smaller(count, 4); shift += 16) {
    Quads part[keccak::kDigestWords];
    keccak::sha3_256(part, bytes, [&](int word) __attribute__((noinline)) {
      Quads joined{};
      for (int i = 0; i < 4; ++i) joined |= (reinterpret_cast<Quads>(words[4 * word + i]) >> shift & 0xffff) << 16 * i;
      return joined;
    });
    for (int i = 0; i < 16; ++i) digest[i] |= reinterpret_cast<V>((part[i / 4] >> 16 * (i % 4) & 0xffff) << shift);
  }
}

}  // namespace
}  // namespace gpucrypt::ntru_lanes
