#include "primitives/mlkem/plain.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "base/libcrypto.hpp"
#include "base/secret.hpp"

namespace gpucrypt::mlkem::plain {
namespace {

// Each coefficient is below q.
using Polynomial = std::array<std::uint16_t, kN>;
using Vector = std::array<Polynomial, kMaxK>;

SecretBytes hash(const char* name, std::size_t bytes, std::initializer_list<ByteView> parts) {
  const ErrorQueueGuard guard;
  const Owned<EVP_MD, EVP_MD_free> function(EVP_MD_fetch(own_library_context(), name, nullptr));
  const Owned<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
  SecretBytes digest(bytes);
  const auto absorb = [&](ByteView part) { return EVP_DigestUpdate(context.get(), part.data(), part.size()) == 1; };
  const auto squeeze = [&] {
    return (EVP_MD_get_flags(function.get()) & EVP_MD_FLAG_XOF) != 0
               ? EVP_DigestFinalXOF(context.get(), digest.data(), bytes)
               : EVP_DigestFinal_ex(context.get(), digest.data(), nullptr);
  };
  if (!function || !context || EVP_DigestInit_ex(context.get(), function.get(), nullptr) != 1 ||
      !std::ranges::all_of(parts, absorb) || squeeze() != 1) {
    throw_crypto_failure(std::string("compute ") + name);
  }
  return digest;
}

ByteView bytes_at(const std::uint8_t* first, int count = kSeedBytes) {
  return {first, static_cast<std::size_t>(count)};
}
std::array<std::uint8_t, 1> one_byte(int value) { return {static_cast<std::uint8_t>(value)}; }

// floor(x / q) for x < 2^26. The reciprocal is too large by under 2^12 / q, which adds less than 1 / q.
std::uint32_t quotient(std::uint32_t x) {
  constexpr std::uint64_t kReciprocal = (std::uint64_t{1} << 38) / kQ + 1;
  return static_cast<std::uint32_t>(opaque(x * kReciprocal) >> 38);
}
std::uint16_t mod_q(std::uint32_t x) { return static_cast<std::uint16_t>(x - kQ * quotient(x)); }

constexpr auto kRoots = [] {
  std::array<std::uint32_t, kN / 2> roots{};
  for (int i = 0; i < kN / 2; ++i) roots[i] = root_of_unity(i);
  return roots;
}();

Polynomial add(Polynomial f, const Polynomial& g) {
  for (int i = 0; i < kN; ++i) f[i] = mod_q(f[i] + g[i]);
  return f;
}

Polynomial subtract(Polynomial f, const Polynomial& g) {
  for (int i = 0; i < kN; ++i) f[i] = mod_q(f[i] + kQ - g[i]);
  return f;
}

// Algorithm 9.
Polynomial ntt(Polynomial f) {
  int i = 1;
  for (int length = 128; length >= 2; length >>= 1) {
    for (int start = 0; start < kN; start += 2 * length, ++i) {
      for (int j = start; j < start + length; ++j) {
        const std::uint16_t t = mod_q(kRoots[i] * f[j + length]);
        f[j + length] = mod_q(f[j] + kQ - t);
        f[j] = mod_q(f[j] + t);
      }
    }
  }
  return f;
}

// Algorithm 10.
Polynomial inverse_ntt(Polynomial f) {
  int i = 127;
  for (int length = 2; length <= 128; length *= 2) {
    for (int start = 0; start < kN; start += 2 * length, --i) {
      for (int j = start; j < start + length; ++j) {
        const std::uint16_t t = f[j];
        f[j] = mod_q(t + f[j + length]);
        f[j + length] = mod_q(kRoots[i] * (f[j + length] + kQ - t));
      }
    }
  }
  for (std::uint16_t& coefficient : f) coefficient = mod_q(coefficient * kInverseOf128);
  return f;
}

// The sum of entry(j) * g[j], by algorithms 11 and 12. Pairs 2i and 2i + 1 are taken mod X^2 -+ root 64 + i.
template <class Entry>
Polynomial inner_product(const Set& set, const Entry& entry, const Vector& g) {
  Polynomial sum{};
  for (int j = 0; j < set.k; ++j) {
    const Polynomial f = entry(j);
    for (int i = 0; i < kN; i += 2) {
      const std::uint32_t gamma = (i & 2) == 0 ? kRoots[64 + (i >> 2)] : kQ - kRoots[64 + (i >> 2)];
      sum[i] = mod_q(sum[i] + f[i] * g[j][i] + mod_q(f[i + 1] * g[j][i + 1]) * gamma);
      sum[i + 1] = mod_q(sum[i + 1] + f[i] * g[j][i + 1] + f[i + 1] * g[j][i]);
    }
  }
  return sum;
}

// `count` bits from `position` on.
std::uint32_t bits_at(const std::uint8_t* bytes, int position, int count) {
  std::uint32_t window = 0;
  for (int i = (position + count - 1) >> 3; i >= position >> 3; --i) window = window << 8 | bytes[i];
  return window >> (position & 7) & ((1U << count) - 1);
}

// Algorithms 5 and 6, for polynomial number `index` of the string.
void encode(std::uint8_t* bytes, int index, int d, const Polynomial& f) {
  bytes += index * d * kBytesPerBit;
  std::uint32_t window = 0;
  int held = 0;
  for (const std::uint32_t coefficient : f) {
    window |= coefficient << held;
    for (held += d; held >= 8; held -= 8, window >>= 8) *bytes++ = static_cast<std::uint8_t>(window);
  }
}

Polynomial decode(const std::uint8_t* bytes, int index, int d) {
  Polynomial f;
  for (int i = 0; i < kN; ++i) f[i] = mod_q(bits_at(bytes, (index * kN + i) * d, d));
  return f;
}

// Section 4.2.1.
Polynomial compress(Polynomial f, int d) {
  constexpr std::uint32_t kHalf = kQ / 2;
  for (std::uint16_t& x : f) x = quotient((std::uint32_t{x} << d) + kHalf) & ((1U << d) - 1);
  return f;
}

Polynomial decompress(Polynomial f, int d) {
  for (std::uint16_t& y : f) y = (y * kQ + (1 << (d - 1))) >> d;
  return f;
}

// Algorithm 7. OpenSSL 3.0 cannot squeeze twice, so a stream that is too short is made again.
Polynomial matrix_entry(const std::uint8_t* rho, int row, int column) {
  for (int candidates = 336;; candidates *= 2) {
    const SecretBytes stream = hash("SHAKE128", candidates * 3 >> 1, {bytes_at(rho), one_byte(column), one_byte(row)});
    Polynomial entry;
    int found = 0;
    for (int i = 0; i < candidates; ++i) {
      entry[found] = bits_at(stream.data(), 12 * i, 12);
      if (entry[found] < kQ) ++found;
      if (found == kN) return entry;
    }
  }
}

// Algorithm 8, on the output of PRF.
Polynomial noise(const std::uint8_t* seed, int nonce, int eta) {
  const SecretBytes stream = hash("SHAKE256", 2 * eta * kBytesPerBit, {bytes_at(seed), one_byte(nonce)});
  Polynomial f;
  for (int i = 0; i < kN; ++i) {
    std::uint32_t sum = kQ;
    for (int j = 2 * i * eta; j < (2 * i + 1) * eta; ++j)
      sum += bits_at(stream.data(), j, 1) - bits_at(stream.data(), j + eta, 1);
    f[i] = mod_q(sum);
  }
  return f;
}

// Algorithm 14.
void encrypt(const Set& set, std::uint8_t* ciphertext, const std::uint8_t* public_key, const std::uint8_t* message,
             const std::uint8_t* r) {
  Vector y;
  for (int i = 0; i < set.k; ++i) y[i] = ntt(noise(r, i, set.eta1));
  for (int i = 0; i < set.k; ++i) {
    const auto entry = [&](int j) { return matrix_entry(public_key + set.vector_bytes, j, i); };
    const Polynomial u = add(inverse_ntt(inner_product(set, entry, y)), noise(r, set.k + i, kEta2));
    encode(ciphertext, i, set.du, compress(u, set.du));
  }
  const auto t = [&](int j) { return decode(public_key, j, 12); };
  const Polynomial mu = decompress(decode(message, 0, 1), 1);
  const Polynomial v = add(add(inverse_ntt(inner_product(set, t, y)), noise(r, 2 * set.k, kEta2)), mu);
  encode(ciphertext + set.k * set.du * kBytesPerBit, 0, set.dv, compress(v, set.dv));
}

// Algorithm 15.
SecretBytes decrypt(const Set& set, const std::uint8_t* secret_vector, const std::uint8_t* ciphertext) {
  Vector u;
  for (int i = 0; i < set.k; ++i) u[i] = ntt(decompress(decode(ciphertext, i, set.du), set.du));
  const Polynomial v = decompress(decode(ciphertext + set.k * set.du * kBytesPerBit, 0, set.dv), set.dv);
  const auto s = [&](int j) { return decode(secret_vector, j, 12); };
  SecretBytes message(kSeedBytes);
  encode(message.data(), 0, 1, compress(subtract(v, inverse_ntt(inner_product(set, s, u))), 1));
  return message;
}

// The standard's G.
SecretBytes two_seeds(ByteView first, ByteView second) { return hash("SHA3-512", 2 * kSeedBytes, {first, second}); }

}  // namespace

SecretBytes hash_of_key(ByteView public_key) { return hash("SHA3-256", kSeedBytes, {public_key}); }

void generate(const Set& set, const GenerateItem& item) {
  const SecretBytes seeds = two_seeds(bytes_at(item.d), one_byte(set.k));
  const std::uint8_t* rho = seeds.data();
  const std::uint8_t* sigma = rho + kSeedBytes;
  declassify_bytes(bytes_at(rho));
  Vector s;
  for (int i = 0; i < set.k; ++i) s[i] = ntt(noise(sigma, i, set.eta1));
  for (int i = 0; i < set.k; ++i) {
    const auto entry = [&](int j) { return matrix_entry(rho, i, j); };
    encode(item.public_key, i, 12, add(inner_product(set, entry, s), ntt(noise(sigma, set.k + i, set.eta1))));
    encode(item.s, i, 12, s[i]);
  }
  std::copy_n(rho, kSeedBytes, item.public_key + set.vector_bytes);
  std::ranges::copy(hash_of_key(bytes_at(item.public_key, set.public_key_bytes)), item.key_hash);
}

void encapsulate(const Set& set, const EncapsulateItem& item) {
  const SecretBytes key_hash = hash_of_key(bytes_at(item.public_key, set.public_key_bytes));
  const SecretBytes secret_and_r = two_seeds(bytes_at(item.randomness), key_hash);
  encrypt(set, item.ciphertext, item.public_key, item.randomness, &secret_and_r[kSeedBytes]);
  std::copy_n(secret_and_r.data(), kSeedBytes, item.secret);
}

void decapsulate(const Set& set, const DecapsulateItem& item) {
  const ByteView ciphertext = bytes_at(item.ciphertext, set.ciphertext_bytes);
  const SecretBytes message = decrypt(set, item.s, item.ciphertext);
  const SecretBytes secret_and_r = two_seeds(message, bytes_at(item.hash_and_z));
  const SecretBytes rejection = hash("SHAKE256", kSeedBytes, {bytes_at(item.hash_and_z + kSeedBytes), ciphertext});
  SecretBytes again(ciphertext.size());
  encrypt(set, again.data(), item.public_key, message.data(), &secret_and_r[kSeedBytes]);
  const Mask genuine = mask_if_same(ciphertext, again);
  for (int i = 0; i < kSeedBytes; ++i)
    item.secret[i] = static_cast<std::uint8_t>(choose(genuine, secret_and_r[i], rejection[i]));
}

}  // namespace gpucrypt::mlkem::plain
